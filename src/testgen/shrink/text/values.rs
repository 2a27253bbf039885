//! Makes numbers smaller and strings plainer. That shortens the text a little, and often lets more
//! entries be dropped.

use std::ops::Range;

use super::edit::{Edit, Items};
use super::layout::{Field, Layout, Row};
use super::trials::weight;
use super::words::{Draft, Text, integer, sample};

/// A way to move a number toward 0, and how unlikely it is to help.
type Lowering = (fn(i64) -> i64, usize);

/// Each can be repeated only a few times for each digit, so that no number falls slowly.
const LOWERINGS: [Lowering; 6] = [
    (|size| size.min(1), 4),
    (|_| 0, 6),
    (i64::isqrt, 8),
    (|size| if size < 10 { size } else { size / 10 }, 12),
    (|size| size - size / 2, 16),
    (just_below, 32),
];

/// The next smaller number, or for a large one the next smaller round number.
fn just_below(size: i64) -> i64 {
    let unit = if size <= 20 { 1 } else { 10_i64.pow((size - 1).ilog10()) };
    (size - 1).max(0) / unit * unit
}

/// Some columns of a layout, whose words are the items of an edit.
#[derive(Clone)]
struct Group<'a> {
    text: &'a Text<'a>,
    layout: &'a Layout,
    columns: Vec<Field>,
}

impl<'a> Group<'a> {
    fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.columns.iter().flat_map(|field| {
            let section = &self.layout.sections[field.section];
            section.lines.clone().map(|line| section.column(self.text, line, field.position))
        })
    }

    /// Replaces each word for which `change` writes a new spelling. It gets the word's index too.
    fn changed(&self, mut change: impl FnMut(usize, &[u8], &mut Vec<u8>)) -> Option<Vec<u8>> {
        let (mut draft, mut new, mut has_changed) = (Draft::new(self.text), Vec::new(), false);
        for (index, word) in self.spans().flatten().enumerate() {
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
            let (whole, fraction) = old.split_at(memchr::memchr(b'.', old).unwrap_or(old.len()));
            if chosen.contains(index)
                && let Some(value) = integer(whole)
            {
                new.extend_from_slice(itoa::Buffer::new().format(lower(value)).as_bytes());
                new.extend_from_slice(fraction);
            }
        })
    }

    /// Moves the numbers as near to 0 as they can be in the same order and with the same signs, with
    /// gaps of up to `gap` between them.
    fn ranked(&self, all: &Items, gap: i64) -> Option<Vec<u8>> {
        let numbers = self.spans().flatten().filter_map(|word| self.text.number(word));
        let mut sizes: Vec<i64> = numbers.map(i64::abs).chain([0]).collect();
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
        let numbers = self.spans().flatten().filter_map(|word| self.text.number(word));
        let least = numbers.filter(|&value| value > 0).min()?;
        self.lowered(all, |value| if value >= least { value - least + 1 } else { value })
    }

    fn number_edits(&self, key: (usize, usize), doubt: usize, edits: &mut Vec<Edit<'a>>) {
        let items = self.spans().map(|span| span.len()).sum();
        let mut add =
            |name: usize,
             more: usize,
             is_whole: bool,
             apply: Box<dyn Fn(&Self, &Items) -> Option<Vec<u8>> + Sync>| {
                let group = self.clone();
                let mut edit =
                    Edit::new(("numbers", key, name), doubt * more, items, move |chosen| {
                        apply(&group, chosen)
                    });
                edit.drops = false;
                // Parts of a group are tried with the columns that they are in.
                if is_whole || self.columns.len() > 1 {
                    edit.max_blocks = 0;
                }
                edits.push(edit);
            };
        add(10, 3, true, Box::new(|group, all| group.ranked(all, 1)));
        add(11, 6, true, Box::new(|group, all| group.ranked(all, 2)));
        add(12, 8, true, Box::new(Self::shifted));
        for (name, (lower, more)) in LOWERINGS.into_iter().enumerate() {
            add(
                name,
                more,
                false,
                Box::new(move |group, chosen| {
                    group.lowered(chosen, |value| value.signum() * lower(value.abs()))
                }),
            );
        }
    }

    /// The edit that turns characters into `plain`.
    fn character_edit(self, key: (usize, usize), plain: u8) -> Edit<'a> {
        let items = self.spans().flatten().map(|word| self.text.word(word).len()).sum();
        let edit = Edit::new(("characters", key), 16, items, move |chosen| {
            let mut at = 0;
            self.changed(|_, old, new| {
                new.extend(
                    old.iter()
                        .zip(at..)
                        .map(|(&byte, at)| if chosen.contains(at) { plain } else { byte }),
                );
                at += old.len();
            })
        });
        Edit { drops: false, ..edit }
    }
}

pub(super) fn edits<'a>(text: &'a Text, layout: &'a Layout) -> Vec<Edit<'a>> {
    let group = |columns| Group { text, layout, columns };
    let (mut edits, mut everywhere) = (Vec::new(), Vec::new());
    for (index, section) in layout.sections.iter().enumerate() {
        let mut in_section = Vec::new();
        for position in 0..=section.last_column() {
            let (field, key) = (Field { section: index, position }, (index, position));
            let lines = sample(section.lines.clone(), 32);
            let words = lines.flat_map(|line| sample(section.column(text, line, position), 32));
            let words: Vec<_> = words.map(|word| text.word(word)).collect();
            let is_decimal =
                |word: &[u8]| word.split(|&byte| byte == b'.').next().and_then(integer).is_some();
            let is_string =
                matches!(section.rule.row, Row::Characters { position: it, .. } if it == position);
            if is_string || words.iter().any(|word| integer(word).is_none()) {
                let bytes =
                    words.iter().flat_map(|word| sample(0..word.len(), 64).map(|at| word[at]));
                let plain = match words.iter().all(|word| is_decimal(word)) {
                    true => Some(b'0'),
                    false => bytes.min_by_key(|&byte| weight(byte)),
                };
                edits.extend(plain.map(|plain| group(vec![field]).character_edit(key, plain)));
            }
            if !is_string && words.iter().any(|word| is_decimal(word)) {
                // The layout may be wrong about a count.
                let is_count = layout.is_count(field);
                group(vec![field]).number_edits(key, if is_count { 8 } else { 1 }, &mut edits);
                in_section.extend((!is_count).then_some(field));
            }
        }
        everywhere.extend_from_slice(&in_section);
        if in_section.len() > 1 {
            group(in_section).number_edits((index, usize::MAX), 1, &mut edits);
        }
    }
    group(everywhere).number_edits((usize::MAX, 0), 1, &mut edits);
    edits
}
