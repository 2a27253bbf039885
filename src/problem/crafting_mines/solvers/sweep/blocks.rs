//! The bits of the blocks, and the step that a pass takes on one block.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::mirror::{Block, LAG, LANES, LINES, Line, STRIP_LAG};
use crate::support::memory;

/// A bit for each cell of each block.
#[derive(Default)]
pub(super) struct Blocks {
    words: Vec<u64>,
}

/// The words in a cache line.
const ALIGNMENT: usize = 8;

impl Blocks {
    /// Makes room for `count` blocks. New memory is zero, and costs nothing until it is touched.
    pub(super) fn reserve(&mut self, count: usize) {
        memory::zeroed_at_least(&mut self.words, count * LINES * LANES + ALIGNMENT);
    }

    /// The blocks, placed so that no vector straddles two cache lines.
    #[inline(always)]
    pub(super) fn all(&mut self) -> &mut [Block] {
        let skipped = self.words.as_ptr().align_offset(ALIGNMENT * size_of::<u64>());
        let words = self.words.get_mut(skipped.min(ALIGNMENT)..).unwrap_or_default();
        words.as_chunks_mut().0.as_chunks_mut().0
    }
}

/// Where a step has reached new cells in a block. That decides which blocks have to be visited.
pub(super) struct Changes {
    pub(super) anywhere: bool,
    top: bool,
    bottom: bool,
    left: bool,
    right: bool,
}

impl Changes {
    pub(super) fn of_cell(line: usize, lane: usize, bit: u64) -> Self {
        let left = (lane, bit) == (0, 1);
        let right = (lane, bit) == (LANES - 1, 1 << 63);
        Self { anywhere: true, top: line < LAG, bottom: line >= LINES - LAG, left, right }
    }

    /// Adds the blocks that a forward step from the new cells of `block` can enter to this pass,
    /// and those that a backward step can enter to the next.
    #[inline(always)]
    pub(super) fn schedule(
        &self,
        block: usize,
        strip_len: usize,
        this_pass: &mut BlockSet,
        next_pass: &mut BlockSet,
    ) {
        next_pass.insert(block);
        if self.bottom {
            this_pass.insert(block + 1);
        }
        if self.top {
            next_pass.insert(block - 1);
        }
        // The first and the last lane are rows apart, so a block borders on two in each strip.
        if self.right {
            this_pass.insert(block + strip_len - 1);
            this_pass.insert(block + strip_len);
        }
        if self.left {
            next_pass.insert(block - strip_len);
            next_pass.insert(block - strip_len + 1);
        }
    }
}

/// Takes one backward step, unless this is the first pass, and then all forward steps in `block`.
///
/// The blocks before it must be up to date with this pass, and the blocks after it with the last
/// pass. Then forward steps start from new cells, and backward steps only from old ones.
#[inline(always)]
pub(super) fn step<S: Simd>(
    simd: S,
    reached: &mut [Block],
    open: &Block,
    block: usize,
    strip_len: usize,
    is_first_pass: bool,
) -> Changes {
    let (before, rest) = reached.as_flattened_mut().split_at_mut(block * LINES);
    let (own, after) = rest.split_at_mut(LINES + LAG);
    let left_strip = &before[(block - strip_len) * LINES + STRIP_LAG..][..LINES];
    let right_strip = &after[(strip_len - 1) * LINES - STRIP_LAG - LAG..][..LINES];
    let load = |line: &Line| u64x4::load_array_ref(simd, line);

    let none = u64x4::splat(simd, 0);
    let may_step_back = u64x4::splat(simd, if is_first_pass { 0 } else { u64::MAX });
    let mut two_above = load(&before[before.len() - 2]);
    let mut above = load(&before[before.len() - 1]);
    let mut added = [none; LINES / LAG];
    for (pair, added) in added.iter_mut().enumerate() {
        for line in [LAG * pair, LAG * pair + 1] {
            let old = load(&own[line]);
            let open = load(&open[line]);
            let to_the_right = load(&own[line + LAG]).slide::<1>(load(&right_strip[line]));
            let to_the_left = load(&left_strip[line]).slide::<3>(two_above);
            let backward = old >> 1 | to_the_right << 63 | load(&own[line + 1]);
            let seeds = (old | backward & may_step_back | to_the_left >> 63 | above) & open;
            let new = seeds | open & !(open + seeds);
            new.store_array(&mut own[line]);
            *added |= new ^ old;
            two_above = above;
            above = new;
        }
    }
    let mut all = none;
    for added in added {
        all |= added;
    }
    Changes {
        anywhere: all.simd_ne(none).any_true(),
        top: added[0].simd_ne(none).any_true(),
        bottom: added[LINES / LAG - 1].simd_ne(none).any_true(),
        left: all[0] & 1 != 0,
        right: all[LANES - 1] >> 63 != 0,
    }
}

/// A set of blocks, which is emptied from the lowest number up.
#[derive(Default)]
pub(super) struct BlockSet {
    words: Vec<u64>,
    /// All members are in `words[first..end]`.
    first: usize,
    end: usize,
}

impl BlockSet {
    pub(super) fn reset(&mut self, count: usize) {
        self.words.clear();
        self.words.resize(count.div_ceil(64), 0);
        self.first = usize::MAX;
        self.end = 0;
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, block: usize) {
        self.words[block / 64] |= 1 << (block % 64);
        self.first = self.first.min(block / 64);
        self.end = self.end.max(block / 64 + 1);
    }

    #[inline(always)]
    pub(super) fn pop_first(&mut self) -> Option<usize> {
        while self.first < self.end {
            let word = &mut self.words[self.first];
            if *word != 0 {
                let block = self.first * 64 + word.trailing_zeros() as usize;
                *word &= *word - 1;
                return Some(block);
            }
            self.first += 1;
        }
        self.first = usize::MAX;
        self.end = 0;
        None
    }

    /// How many words emptying it has to look at. Zero if it is new or has been emptied.
    #[inline(always)]
    pub(super) fn span(&self) -> usize {
        self.end.saturating_sub(self.first)
    }
}
