//! Which rows of a corpus belong to this run.
//!
//! Small inputs are assigned to the shards whole, and large ones case by case. The assignment
//! depends only on positions, so `merge` can repeat it without the corpus. It is part of the run
//! file's format.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::input::corpus::Input;

/// An input is split if it is larger than a shard's share of the bytes divided by this.
const SPLIT_DIVISOR: u64 = 64;

/// The `index`th of `count` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl Shard {
    pub(super) fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.is_valid());
        shard.ok_or("expected I/N with I from 1 to N, such as 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The default selects everything. Inputs and rows count from 0 here.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub(crate) shard: Shard,
    /// The inputs that are assigned case by case, in rising order.
    pub(crate) split: Vec<usize>,
    /// By input, the first row that an earlier run has not done. It is 0 past the list's end.
    first_rows: Vec<u64>,
}

/// The first row to do of an input that is done.
const NO_ROW: u64 = u64::MAX;

impl Selection {
    pub(crate) fn new(shard: Shard, split: Vec<usize>) -> Self {
        Self { shard, split, first_rows: Vec::new() }
    }

    pub(super) fn of_shard(shard: Shard, inputs: &[Input], may_split: bool) -> Self {
        let mut split = Vec::new();
        if may_split && shard.count > 1 {
            let sizes: Vec<Option<u64>> = inputs.iter().map(Input::size).collect();
            let total =
                sizes.iter().flatten().fold(0, |total: u64, &size| total.saturating_add(size));
            let max = total / (SPLIT_DIVISOR * u64::from(shard.count));
            split.extend(
                (0..inputs.len()).filter(|&index| sizes[index].is_none_or(|size| size > max)),
            );
            // Rows are told apart by name, so a file that is named twice stays whole.
            let mut names = HashSet::new();
            let repeated: HashSet<_> =
                split.iter().filter_map(|&index| names.replace(inputs[index].name())).collect();
            split.retain(|&index| !repeated.contains(&inputs[index].name()));
        }
        Self::new(shard, split)
    }

    /// Leaves out the first so many `rows` of `input`. The input itself is still read.
    pub(super) fn skip_rows(&mut self, input: usize, rows: u64) {
        self.first_rows.resize(self.first_rows.len().max(input + 1), 0);
        self.first_rows[input] = rows.min(NO_ROW - 1);
    }

    pub(super) fn skip_input(&mut self, input: usize) {
        self.skip_rows(input, 0);
        self.first_rows[input] = NO_ROW;
    }

    #[inline]
    fn first_row(&self, input: usize) -> u64 {
        self.first_rows.get(input).copied().unwrap_or(0)
    }

    /// Whether any row of `input` may be left to do.
    pub(crate) fn has_input(&self, input: usize) -> bool {
        self.first_row(input) != NO_ROW && self.shares(input)
    }

    /// Whether any row of `input` may belong to this shard, done or not.
    pub(super) fn shares(&self, input: usize) -> bool {
        self.is_split(input) || self.owner(input, 0) == self.shard.index
    }

    #[inline]
    pub(crate) fn has_row(&self, input: usize, row: u64) -> bool {
        row >= self.first_row(input) && self.owner(input, row) == self.shard.index
    }

    pub(super) fn is_split(&self, input: usize) -> bool {
        self.split.binary_search(&input).is_ok()
    }

    /// The shard that a row belongs to.
    #[inline]
    pub(crate) fn owner(&self, input: usize, row: u64) -> u32 {
        let count = u64::from(self.shard.count);
        if count == 1 {
            return 1;
        }
        // This is a round robin in which each round begins at a pseudo-random shard, so that hard
        // cases at a regular interval do not all go to the same one.
        let turn =
            |item: u64| item % count + ((item / count).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32);
        let position = turn(input as u64) + if self.is_split(input) { turn(row) } else { 0 };
        (position % count) as u32 + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_assignment_never_changes() {
        let selection = Selection::new(Shard { index: 1, count: 3 }, vec![1]);
        let inputs: Vec<u32> = (0..12).map(|input| selection.owner(input, 0)).collect();
        let rows: Vec<u32> = (0..12).map(|row| selection.owner(1, row)).collect();
        assert_eq!(inputs, [1, 2, 3, 1, 2, 3, 3, 1, 2, 1, 2, 3]);
        assert_eq!(rows, [2, 3, 1, 2, 3, 1, 1, 2, 3, 2, 3, 1]);
        assert_eq!(selection.owner(2, 7), selection.owner(2, 0));
    }
}
