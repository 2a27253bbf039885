//! Guesses which numbers refer to the items that a count counts, such as the vertices of a graph or
//! the positions that queries ask about.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::edit::{Edit, Items, doubt};
use super::layout::{Column, Field, Layout, Scalar, Section};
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
/// Only this many sets are tried for a doubtful dimension, since each costs many candidates.
const DOUBTFUL_CHOICES: usize = 2;
/// A bound without a list is doubtful in a text of more sections, where many columns fit it.
const FEW_SECTIONS: usize = 3;
/// A bound on coordinates can be huge, and must not fall by one at a time. So it is divided into
/// as many blocks as the text has words, or into this many if that is more.
const MIN_BLOCKS: usize = 16;
/// A column is more likely the type of a query, or a weight, if its numbers go up to no more than
/// this, and no more than one in so many of the items.
const MAX_TYPE: usize = 4;
const TYPE_SHARE: usize = 3;

/// The edits that drop what the counts of `layouts` count.
pub(super) fn edits<'a>(text: &'a Text, layouts: &'a [Layout]) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    let mut seen = Vec::new();
    let mut others = 0;
    for (rank, layout) in layouts.iter().enumerate() {
        for counts in count_groups(layout, rank == 0) {
            // Most layouts agree on most counts.
            let dimension = Dimension::of(text, layout, &counts);
            if others < MAX_OTHER_DIMENSIONS && !seen.contains(&dimension) {
                seen.push(dimension.clone());
                others += usize::from(rank > 0);
                let plain = Renumbering::new(text, layout, counts, dimension);
                edits.extend(dimension_edits(&plain, others));
            }
        }
    }
    // Queries may refer to the characters of a string whose length is not stated.
    for line in (0..text.line_count().min(STRING_LINES)).filter(|&line| text.width(line) == 1) {
        let word = text.words_of(line).start;
        if text.number(word).is_none() {
            let list = List::new(line..line + 1, Entries::Characters(0));
            let dimension = Dimension::of_list(list, text.word(word).len(), None);
            let plain = Renumbering::new(text, &layouts[0], Vec::new(), dimension);
            edits.extend(dimension_edits(&plain, 1));
        }
    }
    edits
}

/// The edits that drop the items of `plain`, to which nothing refers yet. Its `rank` is 0 if it is
/// of the likeliest layout.
fn dimension_edits<'a>(plain: &Renumbering<'a>, rank: usize) -> Vec<Edit<'a>> {
    let Renumbering { text, layout, ref counts, ref dimension, .. } = *plain;
    let items = dimension.items;
    let has_lists = !dimension.lists.is_empty();
    let bytes = dimension.lists.iter().map(|list| text.bytes_of(list.lines.clone()).len());
    let is_minor = bytes.sum::<usize>() < text.bytes.len() / MINOR_SHARE;
    let of_group = if counts.len() > 1 { doubt::SLIGHT } else { 1 };
    let doubt = (1 + rank) * of_group * if is_minor { doubt::SMALL } else { 1 };
    let line = counts.is_empty().then(|| dimension.lists[0].lines.start);
    let key = FxBuildHasher.hash_one((layout.rules(), counts, line));
    let mut edits = if has_lists { dimension.clone().edits(text, key, doubt) } else { Vec::new() };

    let is_likely = rank == 0 && (has_lists || layout.sections.len() <= FEW_SECTIONS);
    let choices = choices(layout, counts, items).into_iter().enumerate();
    for (index, (name, columns)) in choices.filter(|it| is_likely || it.0 < DOUBTFUL_CHOICES) {
        // The less likely number of the first item comes second.
        let doubts: &[_] = if index < LIKELY_CHOICES { &[1, doubt::SMALL] } else { &[1] };
        for (guess, of_base) in plain.referred_to_by(&columns).into_iter().zip(doubts) {
            for guess in guess.treatments() {
                let dangling = guess.dangling;
                let key = (key, name, guess.base, dangling);
                let apply = move |gone: &Items| without(&guess, gone);
                let mut edit = Edit::new(key, doubt * (1 + index) * of_base, items, apply);
                if !has_lists {
                    edit.shortest_block = items / text.word_count().max(MIN_BLOCKS);
                    edit.is_shortening = dangling != Dangling::Moves;
                }
                edits.push(edit);
            }
        }
    }
    // Success says little about the lists of other counts, but much about the headers on the way.
    let is_counted = |it: &Section| counts.iter().any(|&count| it.uses(count));
    let is_relied_on = |it: &Section| it.size().is_none() && !it.is_run() || is_counted(it);
    let end = layout.sections.iter().rposition(is_counted).map_or(0, |last| last + 1);
    let sections = layout.sections[..end].iter().enumerate().filter(|it| is_relied_on(it.1));
    let rules: Vec<_> = sections.map(|(index, section)| (index, section.rule)).collect();
    edits.iter_mut().for_each(|edit| edit.rules.clone_from(&rules));
    edits
}

/// The text without the items `gone`, if any are left.
fn without(guess: &Renumbering, gone: &Items) -> Option<Vec<u8>> {
    let Renumbering { text, layout, .. } = *guess;
    if gone.len() >= guess.dimension.items {
        return None;
    }
    let mut draft = Draft::new(text);
    // The lists that lose entries may be referred to in their turn, as edges are by queries.
    for (count, lost) in guess.drop(gone, &mut draft) {
        let dimension = Dimension::of(text, layout, &[count]);
        let is_free =
            |it: &&Column| !it.is_alone && !it.is_count && !guess.has_references(it.field);
        let is_later = |it: &&Column| !layout.sections[it.field.section].uses(count);
        let columns = layout.columns.iter().filter(is_free).filter(is_later);
        let columns: Vec<_> = columns.filter(|it| fits(it, dimension.items)).collect();
        let plain = Renumbering::new(text, layout, vec![count], dimension);
        plain.referred_to_by(&columns)[0].drop(&lost, &mut draft);
    }
    Some(draft.finish())
}

/// The sets of numbers to lower together. Each is a count, or else a bound on other numbers.
fn count_groups(layout: &Layout, is_likeliest: bool) -> Vec<Vec<Field>> {
    let mut scalars = layout.scalars.clone();
    scalars.retain(|it| if it.is_count { it.value > 0 } else { it.value > 1 && is_likeliest });
    let mut groups: Vec<_> = scalars.iter().map(|it| vec![it.field]).collect();
    // Equal counts may have to stay equal, and together they need no guess of which counts what.
    for &Scalar { value, .. } in scalars.iter().filter(|_| is_likeliest) {
        for with_bounds in [false, true] {
            let equal =
                scalars.iter().filter(|it| it.value == value && (it.is_count || with_bounds));
            let group: Vec<_> = equal.map(|it| it.field).collect();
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

/// A set of columns, after a number that names it from one text to the next.
type Choice<'a> = (usize, Vec<&'a Column>);

/// Sets of the columns that may refer to `items` items, the likeliest first.
fn choices<'a>(layout: &'a Layout, counts: &[Field], items: usize) -> Vec<Choice<'a>> {
    let reaches = |it: &Column, low: usize| {
        it.numbers.iter().any(|&number| (low as i64) < number && number <= items as i64)
    };
    let start = counts.first().map_or(0, |first| first.section);
    let mut columns: Vec<_> = layout.columns.iter().filter(|it| reaches(it, 0)).collect();
    columns.retain(|it| it.field.section >= start && !counts.contains(&it.field) && !it.is_count);
    let is_spread = |it: &Column| reaches(it, (items / TYPE_SHARE).min(MAX_TYPE));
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
        // An edge has its two ends first, and then its weight.
        &|it| !it.is_alone && it.field.position < 2,
        // Coordinates take turns to refer to rows and to columns.
        &|it| !it.is_alone && it.field.position % 2 == 0,
        &|it| !it.is_alone && it.field.position % 2 == 1,
    ];
    let mut choices: Vec<Choice> = Vec::new();
    for (name, test) in tests.into_iter().enumerate() {
        let chosen: Vec<_> = columns.iter().copied().filter(|it| test(it)).collect();
        if !chosen.is_empty() && !choices.iter().any(|other| other.1 == chosen) {
            choices.push((name, chosen));
        }
    }
    choices
}
