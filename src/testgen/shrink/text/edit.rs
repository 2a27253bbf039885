//! What all edits have in common: each acts on a choice among some items, such as the entries of a
//! list or the numbers of a column, and is tried on large blocks of them before small ones.

use std::hash::{BuildHasher, Hash};

use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::layout::Layout;

/// An edit's items are never split into more blocks than this.
pub(super) const MAX_BLOCKS: usize = 512;

type Apply<'a> = Box<dyn Fn(&Items) -> Option<Vec<u8>> + Sync + 'a>;

pub(super) struct Edit<'a> {
    /// Identifies the edit from one text to the next, so that its results can be remembered.
    pub(super) key: u64,
    /// Grows with how unlikely the edit is to help. The likeliest have 1.
    pub(super) doubt: usize,
    pub(super) items: usize,
    pub(super) max_blocks: usize,
    /// For an edit that drops items, the layout that it relies on.
    pub(super) layout: Option<&'a Layout>,
    pub(super) drops: bool,
    pub(super) apply: Apply<'a>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(
        key: impl Hash,
        doubt: usize,
        items: usize,
        apply: impl Fn(&Items) -> Option<Vec<u8>> + Sync + 'a,
    ) -> Self {
        let (key, apply) = (FxBuildHasher.hash_one(key), Box::new(apply));
        Self { key, doubt, items, max_blocks: MAX_BLOCKS, layout: None, drops: true, apply }
    }

    /// The blocks of items to try in the `pass`th pass, or `None` after the last pass.
    pub(super) fn blocks(&self, pass: u32) -> Option<Vec<Range<usize>>> {
        let (items, half) = (self.items, self.items / 2);
        let mut blocks: Vec<_> = match pass {
            0 if !self.drops => std::iter::once(0..items).collect(),
            // Programs are quick on a short start of a list, and one success saves many halvings.
            0 => [1, 4, 32, 1024]
                .into_iter()
                .filter(|&kept| kept < half)
                .map(|kept| kept..items)
                .chain([half..items, 0..half])
                .collect(),
            // Small changes tell whether the edit can give a valid text at all. They are in several
            // places, since a border or a grid's only exit cannot go.
            PROBING_PASS => {
                let single = [items.saturating_sub(1), half, 1].map(|at| at..at + 1);
                single.into_iter().chain(std::iter::once(half / 2..half / 2 + 2)).collect()
            }
            _ => {
                // Powers of two keep a length even, or a multiple of four, if it has to be.
                let length = items.checked_next_power_of_two()?.checked_shr(pass)?;
                let length = if pass == PROBING_PASS + 1 { length.max(1) } else { length };
                if length == 0 || items / length > self.max_blocks {
                    return None;
                }
                // From the end, since later entries tend to depend on earlier ones.
                let ends = (1..=items).rev().step_by(length);
                ends.map(|end| end.saturating_sub(length)..end).collect()
            }
        };
        blocks.retain(|block| !block.is_empty() && block.end <= items);
        Some(blocks)
    }
}

/// The pass that is only for an edit that has not yet given a valid text.
pub(super) const PROBING_PASS: u32 = 1;

/// A set of items, which are numbered from 0.
#[derive(Default)]
pub(super) struct Items {
    /// Ranges in order and apart, each with the number of items in those before it.
    ranges: Vec<(Range<usize>, usize)>,
}

impl Items {
    /// Adds a range that starts no earlier than any before it.
    pub(super) fn push(&mut self, range: Range<usize>) {
        match self.ranges.last_mut() {
            Some((last, _)) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => self.ranges.push((range, self.len())),
        }
    }

    pub(super) fn with(&self, more: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut ranges: Vec<_> = self.ranges().chain(more).collect();
        ranges.sort_by_key(|range| range.start);
        let mut union = Self::default();
        ranges.into_iter().for_each(|range| union.push(range));
        union
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.ranges.iter().map(|(range, _)| range.clone())
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.last().map_or(0, |(range, before)| before + range.len())
    }

    /// How many of the items are less than `end`.
    pub(super) fn below(&self, end: usize) -> usize {
        let started = &self.ranges[..self.ranges.partition_point(|(range, _)| range.start < end)];
        started.last().map_or(0, |(range, before)| before + range.end.min(end) - range.start)
    }

    pub(super) fn contains(&self, item: usize) -> bool {
        let next = self.ranges.partition_point(|(range, _)| range.end <= item);
        self.ranges.get(next).is_some_and(|(range, _)| range.start <= item)
    }
}
