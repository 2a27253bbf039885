//! Guesses which numbers refer to the items that a count counts, such as the vertices of a graph or
//! the positions that queries ask about.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::edit::{Edit, doubt};
use super::layout::{Column, Field, Layout, Section};
use super::lists::{Dimension, Entries, List};
use super::renumber::{Dangling, Renumbering};
use super::words::{Draft, Text};

/// Beyond those of the likeliest layout, this many different dimensions are tried.
const MAX_OTHER_DIMENSIONS: usize = 10;
/// A string that queries refer to is in one of the first so many lines.
const STRING_LINES: usize = 4;
/// Lists with less than one in this many of the text's bytes are less worth shortening.
const MINOR_SHARE: usize = 8;
/// This many of the likeliest sets of columns are tried as numbered both from 0 and from 1.
const LIKELY_CHOICES: usize = 3;

/// The edits that drop what the counts of `layouts` count.
pub(super) fn edits<'a>(text: &'a Text, layouts: &'a [Layout]) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    let mut seen = Vec::new();
    let mut others = 0;
    for (rank, layout) in layouts.iter().enumerate() {
        for counts in count_groups(text, layout, rank) {
            // Most layouts agree on most counts.
            let dimension = Dimension::of(text, layout, &counts);
            if others < MAX_OTHER_DIMENSIONS && !seen.contains(&dimension) {
                seen.push(dimension.clone());
                others += usize::from(rank > 0);
                edits.extend(dimension_edits(text, layout, &counts, dimension, others));
            }
        }
    }
    // Queries may refer to the characters of a string whose length is not stated.
    for line in (0..text.line_count().min(STRING_LINES)).filter(|&line| text.width(line) == 1) {
        let word = text.words_of(line).start;
        if text.number(word).is_none() {
            let lists = vec![List::new(line..line + 1, Entries::Characters(0))];
            let dimension = Dimension { items: text.word(word).len(), counts: Vec::new(), lists };
            edits.extend(dimension_edits(text, &layouts[0], &[], dimension, 1));
        }
    }
    edits
}

/// The edits that drop items of `dimension`. Its `rank` is 0 if it is of the likeliest layout.
fn dimension_edits<'a>(
    text: &'a Text,
    layout: &'a Layout,
    counts: &[Field],
    dimension: Dimension,
    rank: usize,
) -> Vec<Edit<'a>> {
    let items = dimension.items;
    let has_lists = !dimension.lists.is_empty();
    let bytes = dimension.lists.iter().map(|list| text.bytes_of(list.lines.clone()).len());
    let is_minor = bytes.sum::<usize>() < text.bytes.len() / MINOR_SHARE;
    let doubt = (1 + rank) * counts.len().clamp(1, 2) * if is_minor { doubt::SMALL } else { 1 };
    let all_rules: Vec<_> = layout.sections.iter().map(|section| section.rule).collect();
    let key = FxBuildHasher.hash_one((
        all_rules,
        counts,
        if counts.is_empty() { dimension.lists[0].lines.start } else { 0 },
    ));
    let mut edits = if has_lists { dimension.clone().edits(text, key, doubt) } else { Vec::new() };
    let most_choices = match rank {
        0 if has_lists || layout.sections.len() <= 3 => usize::MAX,
        _ => 2,
    };
    let choices = choices(layout, counts, items).into_iter().enumerate();
    for (index, (name, columns)) in choices.take(most_choices) {
        let guesses = renumberings(text, layout, counts, &dimension, &columns);
        for (later, guess) in guesses.take(if index < LIKELY_CHOICES { 2 } else { 1 }).enumerate() {
            for dangling in guess.treatments() {
                let key = (key, name, guess.base, dangling);
                let doubt = doubt * (1 + index) * (1 + 2 * later);
                let mut edit = edit(Renumbering { dangling, ..guess.clone() }, key, doubt);
                // A bound on coordinates can be huge, and must not fall by one at a time.
                edit.shortest_block = if has_lists { 1 } else { items / text.word_count().max(16) };
                edit.is_shortening = has_lists || dangling != Dangling::Moves;
                edits.push(edit);
            }
        }
    }
    let last = layout.sections.iter().rposition(|it| counts.iter().any(|&count| it.uses(count)));
    let sections = layout.sections.iter().enumerate().take(last.map_or(0, |last| last + 1));
    // Success says little about the lists of other counts, but much about the headers on the way.
    let is_relied_on = |it: &Section| {
        it.size().is_none() && !it.is_run() || counts.iter().any(|&count| it.uses(count))
    };
    let rules: Vec<_> =
        sections.filter(|it| is_relied_on(it.1)).map(|it| (it.0, it.1.rule)).collect();
    edits.iter_mut().for_each(|edit| edit.rules.clone_from(&rules));
    edits
}

fn edit<'a>(guess: Renumbering<'a>, key: impl std::hash::Hash, doubt: usize) -> Edit<'a> {
    let text = guess.text;
    let layout = guess.layout;
    let items = guess.dimension.items;
    Edit::new(key, doubt, items, move |gone| {
        (gone.len() < items).then_some(())?;
        let mut draft = Draft::new(text);
        // The lists that lose entries may be referred to in their turn, as edges are by queries.
        for (count, lost) in guess.drop(gone, &mut draft) {
            let dimension = Dimension::of(text, layout, &[count]);
            let is_free = |field: Field| guess.masks[field.section] >> field.position & 1 == 0;
            let columns = layout
                .columns
                .iter()
                .filter(|it| !it.is_alone && !layout.is_count(it.field) && is_free(it.field));
            let is_later = |it: &&Column| !layout.sections[it.field.section].uses(count);
            let columns: Vec<_> =
                columns.filter(is_later).filter(|it| fits(it, dimension.items)).collect();
            renumberings(text, layout, &[count], &dimension, &columns)
                .next()?
                .drop(&lost, &mut draft);
        }
        Some(draft.finish())
    })
}

/// The sets of numbers to lower together. Each is a count, or else a bound on other numbers.
fn count_groups(text: &Text, layout: &Layout, rank: usize) -> Vec<Vec<Field>> {
    let mut fields = layout.fields(text);
    fields.retain(|&(field, value)| match layout.is_count(field) {
        true => value > 0,
        false => value > 1 && rank == 0,
    });
    let mut groups: Vec<_> = fields.iter().map(|field| vec![field.0]).collect();
    // Equal counts may have to stay equal, and together they need no guess of which counts what.
    for &(_, value) in fields.iter().filter(|_| rank == 0) {
        let equal: Vec<_> = fields.iter().filter(|it| it.1 == value).map(|it| it.0).collect();
        for group in [equal.iter().copied().filter(|&it| layout.is_count(it)).collect(), equal] {
            if group.len() > 1 && !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    groups
}

/// Whether every number of `column` could refer to one of `items` items, or to none.
fn fits(column: &Column, items: usize) -> bool {
    column.numbers.iter().all(|number| (-1..=items as i64).contains(number))
}

/// Sets of the columns that may refer to `items` items, the likeliest first, each with a number
/// that names it.
fn choices<'a>(
    layout: &'a Layout,
    counts: &[Field],
    items: usize,
) -> Vec<(usize, Vec<&'a Column>)> {
    let reaches = |it: &Column, low: usize| {
        it.numbers.iter().any(|&number| (low as i64) < number && number <= items as i64)
    };
    let mut columns: Vec<_> = layout.columns.iter().filter(|it| reaches(it, 0)).collect();
    columns.retain(|it| {
        counts.first().is_none_or(|first| it.field.section >= first.section)
            && !counts.contains(&it.field)
            && !layout.is_count(it.field)
    });
    // A column of only the smallest numbers is more likely the type of a query, or a weight.
    let is_spread = |it: &Column| reaches(it, (items / 3).min(4));
    let first_list = columns.iter().find(|it| !it.is_alone).map(|it| it.field.section);
    let tests: [&dyn Fn(&Column) -> bool; 10] = [
        &|it| !it.is_alone && fits(it, items) && is_spread(it),
        &|it| fits(it, items) && is_spread(it),
        &|it| it.is_alone,
        // Queries of different types mix references and other numbers in one column.
        &|it| is_spread(it) && (it.is_alone || it.field.position > 0),
        &|it| Some(it.field.section) == first_list,
        &|it| Some(it.field.section) != first_list,
        &|_| true,
        &|it| !it.is_alone && it.field.position < 2,
        // Coordinates take turns to refer to rows and to columns.
        &|it| !it.is_alone && it.field.position % 2 == 0,
        &|it| !it.is_alone && it.field.position % 2 == 1,
    ];
    let mut choices: Vec<(usize, Vec<&Column>)> = Vec::new();
    for (name, test) in tests.into_iter().enumerate() {
        let chosen: Vec<_> = columns.iter().copied().filter(|it| test(it)).collect();
        if !chosen.is_empty() && !choices.iter().any(|other| other.1 == chosen) {
            choices.push((name, chosen));
        }
    }
    choices
}

/// The guesses that `columns` refer to items that are numbered from 0 or from 1, the likelier
/// first.
fn renumberings<'a>(
    text: &'a Text,
    layout: &'a Layout,
    counts: &[Field],
    dimension: &Dimension,
    columns: &[&Column],
) -> impl Iterator<Item = Renumbering<'a>> {
    let mut masks = vec![0_u8; layout.sections.len()];
    columns.iter().for_each(|it| masks[it.field.section] |= 1 << it.field.position);
    let numbers = columns.iter().filter(|it| !it.is_alone).flat_map(|it| &it.numbers).copied();
    let least = numbers.clone().min();
    let bases: &[i64] = match (numbers.clone().any(|it| it == dimension.items as i64), least) {
        (true, _) => &[1],
        (false, Some(..=0)) => &[0, 1],
        (false, _) => &[1, 0],
    };
    bases.iter().map(move |&base| {
        let counts = counts.to_vec();
        let masks = masks.clone();
        let none = least.filter(|&it| it < base);
        let dimension = dimension.clone();
        let dangling = Dangling::Moves;
        Renumbering { text, layout, counts, dimension, masks, base, none, dangling }
    })
}
