//! What all edits have in common: each acts on a choice among some items, such as the entries of a
//! list or the numbers of a column, and is tried on large blocks of them before small ones.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::layout::Rule;

/// An edit's items are never split into more blocks than this.
const MAX_BLOCKS: usize = 512;

/// How unlikely an edit is to help. One that is twice as doubtful waits for twice as many tries.
pub(crate) mod doubt {
    pub(crate) const SLIGHT: usize = 2;
    pub(crate) const SMALL: usize = 3;
    pub(crate) const SOME: usize = 4;
    pub(crate) const FAIR: usize = 6;
    pub(crate) const STRONG: usize = 8;
    pub(crate) const GREAT: usize = 12;
    pub(crate) const SEVERE: usize = 16;
    pub(crate) const UTMOST: usize = 32;
}

/// The first pass over a list tries to keep only this many of its entries.
const SHORT_STARTS: [usize; 4] = [1, 4, 32, 1024];

/// Items to try at once, as two ranges. The second is usually empty.
pub(crate) type Block = [Range<usize>; 2];

type Apply<'a> = Box<dyn Fn(&Items) -> Option<Vec<u8>> + Sync + 'a>;

pub(crate) struct Edit<'a> {
    /// Identifies the edit from one text to the next, so that its results can be remembered.
    pub(crate) key: u64,
    /// Grows with how unlikely the edit is to help. The likeliest have 1.
    pub(crate) doubt: usize,
    pub(crate) items: usize,
    pub(crate) shortest_block: usize,
    /// The rules that it relies on, each with the index of its section.
    pub(crate) rules: Vec<(usize, Rule)>,
    /// Whether it drops its items. Otherwise it only changes them.
    pub(crate) drops: bool,
    /// Whether it drops some of the text. Otherwise it only makes numbers or words smaller.
    pub(crate) is_shortening: bool,
    pub(crate) apply: Apply<'a>,
}

impl<'a> Edit<'a> {
    pub(crate) fn new(
        key: impl Hash,
        doubt: usize,
        items: usize,
        apply: impl Fn(&Items) -> Option<Vec<u8>> + Sync + 'a,
    ) -> Self {
        Self {
            key: FxBuildHasher.hash_one(key),
            doubt,
            items,
            shortest_block: 1,
            rules: Vec::new(),
            drops: true,
            is_shortening: true,
            apply: Box::new(apply),
        }
    }

    /// The blocks of items to try in the `pass`th pass, or `None` after the last pass. Until the
    /// edit `was_valid`, that is, gave a valid text, little is spent on it.
    pub(crate) fn blocks(&self, pass: u32, was_valid: bool) -> Option<Vec<Block>> {
        let items = self.items;
        let half = self.items / 2;
        let block = |range| [range, 0..0];
        let mut blocks: Vec<_> = match (pass, self.drops, was_valid) {
            (0, false, _) => vec![block(0..items)],
            (1, false, _) => Vec::new(),
            // Programs are quick on a short start of a list, and one success saves many halvings.
            (0, true, _) => {
                let rests = SHORT_STARTS.into_iter().filter(|&it| it < half).map(|it| it..items);
                rests.chain([half..items, 0..half]).map(block).collect()
            }
            // Small changes tell whether the guess is right at all. They are in several places,
            // since a border or a grid's only exit cannot go.
            (1, true, false) => {
                let single = [items.saturating_sub(1), half, 1].map(|at| block(at..at + 1));
                single.into_iter().chain([block(half / 2..half / 2 + 2)]).collect()
            }
            // Cutting both ends keeps a palindrome, and keeps the middle where it is.
            (1, true, true) => {
                let cuts = [items / 4, items / 16, 1].into_iter().filter(|&cut| cut < half);
                cuts.map(|cut| [0..cut, items - cut..items]).collect()
            }
            (_, true, false) => return None,
            _ => {
                // Powers of two keep a length even, or a multiple of four, if it has to be.
                let length = items.checked_next_power_of_two()?.checked_shr(pass)?;
                let length = if pass == 2 { length.max(1) } else { length };
                if length < self.shortest_block.max(1) || items / length > MAX_BLOCKS {
                    return None;
                }
                // From the end, since later entries tend to depend on earlier ones.
                let ends = (1..=items).rev().step_by(length);
                ends.map(|end| block(end.saturating_sub(length)..end)).collect()
            }
        };
        blocks.retain(|[first, _]| first.len() >= self.shortest_block.max(1) && first.end <= items);
        Some(blocks)
    }
}

/// A set of items, which are numbered from 0.
#[derive(Default)]
pub(crate) struct Items {
    /// Ranges in order and apart, each with the number of items in those before it.
    ranges: Vec<(Range<usize>, usize)>,
}

impl Items {
    pub(crate) fn of(range: Range<usize>) -> Self {
        Self::default().with([range])
    }

    /// Adds a range that starts no earlier than any before it.
    pub(crate) fn push(&mut self, range: Range<usize>) {
        match self.ranges.last_mut() {
            Some((last, _)) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => self.ranges.push((range, self.len())),
        }
    }

    pub(crate) fn with(&self, more: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut ranges: Vec<_> = self.ranges().chain(more).filter(|it| !it.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        let mut union = Self::default();
        ranges.into_iter().for_each(|range| union.push(range));
        union
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.ranges.iter().map(|(range, _)| range.clone())
    }

    pub(crate) fn len(&self) -> usize {
        self.ranges.last().map_or(0, |(range, before)| before + range.len())
    }

    /// How many of the items are less than `end`.
    pub(crate) fn below(&self, end: usize) -> usize {
        let started = &self.ranges[..self.ranges.partition_point(|(range, _)| range.start < end)];
        started.last().map_or(0, |(range, before)| before + range.end.min(end) - range.start)
    }

    pub(crate) fn contains(&self, item: usize) -> bool {
        let next = self.ranges.partition_point(|(range, _)| range.end <= item);
        self.ranges.get(next).is_some_and(|(range, _)| range.start <= item)
    }
}
