//! Makes numbers smaller and strings plainer. That shortens the text a little, and often lets more
//! entries be dropped.

use std::collections::BTreeSet;

use super::trials::weight;
use crate::testgen::text::{
    Column, Dimension, Draft, Edit, Field, Items, Layout, Scale, Text, doubt, integer, sample,
};

/// The plainest character of a column is looked for in this many of each string.
const CHARACTERS_SAMPLED: usize = 64;

/// Numbers up to this one fall by 1, and larger ones to the next round number.
const SMALL_NUMBER: i64 = 20;

/// Words are renamed only in a text of at most this many.
const MAX_RENAMED_WORDS: usize = 200;

/// A way to move a number toward 0.
struct Lowering {
    name: &'static str,
    lower: fn(i64) -> i64,
    doubt: usize,
}

/// Each can be repeated only a few times for each digit, so that no number falls slowly.
const LOWERINGS: [Lowering; 6] = [
    Lowering { name: "one", lower: |size| size.min(1), doubt: doubt::SOME },
    Lowering { name: "zero", lower: |_| 0, doubt: doubt::FAIR },
    Lowering { name: "root", lower: i64::isqrt, doubt: doubt::STRONG },
    Lowering { name: "tenth", lower: without_last_digit, doubt: doubt::GREAT },
    Lowering { name: "half", lower: |size| size - size / 2, doubt: doubt::SEVERE },
    Lowering { name: "next", lower: just_below, doubt: doubt::UTMOST },
];

fn without_last_digit(size: i64) -> i64 {
    if size < 10 { size } else { size / 10 }
}

/// The next smaller number, or for a large one the next smaller round number.
fn just_below(size: i64) -> i64 {
    let unit = if size <= SMALL_NUMBER { 1 } else { 10_i64.pow((size - 1).ilog10()) };
    (size - 1).max(0) / unit * unit
}

fn whole_part(word: &[u8]) -> &[u8] {
    &word[..memchr::memchr(b'.', word).unwrap_or(word.len())]
}

/// Some columns of a layout, whose words are the items of an edit.
#[derive(Clone)]
struct Group<'a> {
    text: &'a Text<'a>,
    layout: &'a Layout,
    columns: Vec<Field>,
}

/// Changes the chosen words of a group.
type Change = dyn Fn(&Group, &Items) -> Option<Vec<u8>> + Sync;

impl<'a> Group<'a> {
    fn words(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().flat_map(|&field| self.layout.words(self.text, field))
    }

    fn numbers(&self) -> impl Iterator<Item = i64> {
        self.words().filter_map(|word| self.text.number(word))
    }

    /// Replaces each word for which `change` writes a new spelling. It gets the word's index too.
    fn changed(&self, mut change: impl FnMut(usize, &[u8], &mut Vec<u8>)) -> Option<Vec<u8>> {
        let mut draft = Draft::new(self.text);
        let mut new = Vec::new();
        let mut has_changed = false;
        for (index, word) in self.words().enumerate() {
            new.clear();
            change(index, self.text.word(word), &mut new);
            if !new.is_empty() && new != self.text.word(word) {
                draft.replace(word, &new);
                has_changed = true;
            }
        }
        has_changed.then(|| draft.finish())
    }

    /// Lowers the whole part of the `chosen` numbers.
    fn lowered(&self, chosen: &Items, lower: impl Fn(i64) -> i64) -> Option<Vec<u8>> {
        self.changed(|index, old, new| {
            let (whole, fraction) = old.split_at(whole_part(old).len());
            if chosen.contains(index)
                && let Some(value) = integer(whole)
            {
                new.extend_from_slice(itoa::Buffer::new().format(lower(value)).as_bytes());
                new.extend_from_slice(fraction);
            }
        })
    }

    /// Moves the numbers as near to 0 as they can be in the same order and with the same signs,
    /// with gaps of up to `gap` between them.
    fn ranked(&self, all: &Items, gap: i64) -> Option<Vec<u8>> {
        let mut sizes: Vec<i64> = self.numbers().map(i64::abs).chain([0]).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let mut ranks = vec![0];
        for pair in sizes.windows(2) {
            ranks.push(ranks[ranks.len() - 1] + gap.min(pair[1] - pair[0]));
        }
        self.lowered(all, |value| {
            sizes.binary_search(&value.abs()).map_or(value, |at| value.signum() * ranks[at])
        })
    }

    /// Moves the positive numbers down by the same amount, until the least is 1.
    fn shifted(&self, all: &Items) -> Option<Vec<u8>> {
        let least = self.numbers().filter(|&value| value > 0).min()?;
        self.lowered(all, |value| if value >= least { value - least + 1 } else { value })
    }

    fn number_edits(&self) -> Vec<Edit<'a>> {
        let items = self.words().count();
        let edit = |name: &str, doubt, change: Box<Change>| {
            let group = self.clone();
            let apply = move |chosen: &Items| change(&group, chosen);
            Edit { shortest_block: items, ..Edit::new((&self.columns, name), doubt, items, apply) }
        };
        let mut edits = vec![
            edit("ranks", doubt::SMALL, Box::new(|group, all| group.ranked(all, 1))),
            edit("gaps", doubt::FAIR, Box::new(|group, all| group.ranked(all, 2))),
            edit("shift", doubt::STRONG, Box::new(|group, all| group.shifted(all))),
        ];
        for Lowering { name, lower, doubt } in LOWERINGS {
            let signed = move |value: i64| value.signum() * lower(value.abs());
            let whole =
                edit(name, doubt, Box::new(move |group, chosen| group.lowered(chosen, signed)));
            // Parts of a group are tried with the columns that they are in.
            edits.push(if self.columns.len() > 1 {
                whole
            } else {
                Edit { shortest_block: 1, ..whole }
            });
        }
        edits
    }

    /// The edit that turns characters into `plain`.
    fn character_edit(self, plain: u8) -> Edit<'a> {
        let items = self.words().map(|word| self.text.word(word).len()).sum();
        Edit::new(("characters", self.columns[0]), doubt::SEVERE, items, move |chosen| {
            let mut at = 0;
            self.changed(|_, old, new| {
                let changed = |(&byte, at)| if chosen.contains(at) { plain } else { byte };
                new.extend(old.iter().zip(at..).map(changed));
                at += old.len();
            })
        })
    }
}

/// The edit that drops entries of a counted list, and adds their numbers in `column` to a
/// neighbour's. That keeps a sum which overflows.
fn merging<'a>(text: &'a Text, layout: &Layout, column: Field) -> Option<Edit<'a>> {
    let size = layout.sections[column.section].size().filter(|it| it.scale == Scale::SAME)?;
    let dimension = Dimension::of(text, layout, &[size.count]);
    let words: Vec<_> = layout.words(text, column).collect();
    (words.len() == dimension.items).then_some(())?;
    Some(Edit::new(("merge", column), doubt::GREAT, words.len(), move |gone| {
        let mut draft = Draft::new(text);
        dimension.drop(text, gone, &mut draft);
        for entries in gone.ranges() {
            let kept = *words.get(entries.start.checked_sub(1).unwrap_or(entries.end))?;
            let add = |sum: i64, &word: &usize| sum.checked_add(text.number(word)?);
            draft.set(kept, words[entries].iter().try_fold(text.number(kept)?, add)?);
        }
        Some(draft.finish())
    }))
}

/// The edit that gives each distinct word a short name, the same wherever the word occurs.
fn renaming<'a>(text: &'a Text) -> Edit<'a> {
    let is_name = |word: &&[u8]| word.len() > 1 && word.iter().any(u8::is_ascii_alphabetic);
    let words = (0..text.word_count()).map(|word| text.word(word));
    let names = Vec::from_iter(BTreeSet::from_iter(words.clone().filter(is_name)));
    Edit::new("names", doubt::GREAT, names.len(), move |chosen| {
        let mut draft = Draft::new(text);
        let mut free = (b'a'..=b'z')
            .filter(|letter| words.clone().all(|word| !word.eq_ignore_ascii_case(&[*letter])));
        let letter = |name| if chosen.contains(name) { free.next() } else { None };
        let letters: Vec<_> = (0..names.len()).map(letter).collect();
        for (at, word) in words.clone().enumerate() {
            if let Some(letter) = names.binary_search(&word).ok().and_then(|name| letters[name]) {
                let is_capital = word[0].is_ascii_uppercase();
                draft.replace(at, &[if is_capital { letter.to_ascii_uppercase() } else { letter }]);
            }
        }
        Some(draft.finish())
    })
}

pub(super) fn edits<'a>(text: &'a Text, layout: &'a Layout) -> Vec<Edit<'a>> {
    let group = |columns| Group { text, layout, columns };
    let mut edits = Vec::new();
    let mut numeric = Vec::new();
    for Column { field, is_count, numbers, strings, .. } in &layout.columns {
        let strings = strings.iter().map(|&word| text.word(word));
        let has_fractions =
            strings.clone().any(|word| word.contains(&b'.') && integer(whole_part(word)).is_some());
        let bytes =
            strings.flat_map(|word| sample(0..word.len(), CHARACTERS_SAMPLED).map(|at| word[at]));
        let plain = if has_fractions { Some(b'0') } else { bytes.min_by_key(|&byte| weight(byte)) };
        edits.extend(plain.map(|plain| group(vec![*field]).character_edit(plain)));
        if (has_fractions || !numbers.is_empty()) && !is_count {
            numeric.push(*field);
        }
    }
    // Numbers that are compared with each other must often fall together.
    let sections = numeric.chunk_by(|a, b| a.section == b.section);
    for columns in [&numeric[..]].into_iter().chain(sections).chain(numeric.chunks(1)) {
        edits.extend(group(columns.to_vec()).number_edits());
    }
    edits.extend((text.word_count() <= MAX_RENAMED_WORDS).then(|| renaming(text)));
    edits.iter_mut().for_each(|edit| (edit.drops, edit.is_shortening) = (false, false));
    edits.extend(numeric.into_iter().filter_map(|column| merging(text, layout, column)));
    edits
}
