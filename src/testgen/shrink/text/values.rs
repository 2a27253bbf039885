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

/// A way to move numbers toward 0.
#[derive(Clone, Copy)]
enum Lowering {
    /// As near as they can be in the same order and with the same signs, with gaps up to this wide.
    Ranks(i64),
    /// All the positive ones by the same amount, until the least is 1.
    Shift,
    /// Each by itself, as its size says.
    Each(fn(i64) -> i64),
}

/// With their doubts. Each can be repeated only a few times for each digit, so that no number falls
/// slowly.
const LOWERINGS: [(Lowering, usize); 9] = [
    (Lowering::Ranks(1), doubt::SMALL),
    (Lowering::Ranks(2), doubt::FAIR),
    (Lowering::Shift, doubt::STRONG),
    (Lowering::Each(|size| size.min(1)), doubt::SOME),
    (Lowering::Each(|_| 0), doubt::FAIR),
    (Lowering::Each(i64::isqrt), doubt::STRONG),
    (Lowering::Each(|size| if size < 10 { size } else { size / 10 }), doubt::GREAT),
    (Lowering::Each(|size| size - size / 2), doubt::SEVERE),
    (Lowering::Each(just_below), doubt::UTMOST),
];

/// The next smaller number, or for a large one the next smaller round number.
fn just_below(size: i64) -> i64 {
    let unit = if size <= SMALL_NUMBER { 1 } else { 10_i64.pow((size - 1).ilog10()) };
    (size - 1).max(0) / unit * unit
}

/// Gives each of `numbers` its value after [`Lowering::Ranks`].
fn ranking(numbers: Vec<i64>, gap: i64) -> impl Fn(i64) -> i64 {
    let mut sizes: Vec<_> = numbers.into_iter().map(i64::abs).chain([0]).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let mut ranks = vec![0];
    for pair in sizes.windows(2) {
        ranks.push(ranks[ranks.len() - 1] + gap.min(pair[1] - pair[0]));
    }
    move |value| sizes.binary_search(&value.abs()).map_or(value, |at| value.signum() * ranks[at])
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
    fn lowered(&self, chosen: &Items, lowering: Lowering) -> Option<Vec<u8>> {
        let lower: &dyn Fn(i64) -> i64 = match lowering {
            Lowering::Ranks(gap) => &ranking(self.numbers().collect(), gap),
            Lowering::Shift => {
                let least = self.numbers().filter(|&value| value > 0).min()?;
                &move |value| if value >= least { value - least + 1 } else { value }
            }
            Lowering::Each(lower) => &move |value| value.signum() * lower(value.abs()),
        };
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

    fn number_edits(self) -> impl Iterator<Item = Edit<'a>> {
        let items = self.words().count();
        LOWERINGS.into_iter().enumerate().map(move |(name, (lowering, doubt))| {
            let group = self.clone();
            let apply = move |chosen: &Items| group.lowered(chosen, lowering);
            // Parts of a group are tried with the columns that they are in.
            let has_parts = self.columns.len() <= 1 && matches!(lowering, Lowering::Each(_));
            let shortest_block = if has_parts { 1 } else { items };
            Edit { shortest_block, ..Edit::new((&self.columns, name), doubt, items, apply) }
        })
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
