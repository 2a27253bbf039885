//! A flood fill from the diamonds, which proves that the start can reach none of them.
//!
//! A search from the start learns that only by visiting everything else. This fill measures no
//! distances, so it takes a whole run of open cells in a word at once, and it is done as soon as it
//! has filled the pockets around the diamonds. If it meets the start, it has nothing more to say.

use std::collections::VecDeque;

use fearless_simd::{Level, dispatch};

use crate::grid::{Grid, runs_through};
use crate::problem::crafting_mines::solvers::search::{Marks, Work, next_nonzero};

/// The cost of taking one word from the queue.
const WORD_WORK: Work = 15;

#[derive(Default)]
pub(super) struct Enclosure {
    filled: Marks,
    /// The index and the column of a word, and the cells at which the fill enters it.
    queue: VecDeque<(u32, u32, u64)>,
    /// The diamonds in the words before this one have joined the fill.
    next_word: usize,
    has_met_start: bool,
    work: Work,
}

impl Enclosure {
    /// Forgets the last map. The rest of the set-up waits for the first step.
    pub(super) fn reset(&mut self) {
        self.has_met_start = false;
        self.work = 0;
    }

    /// Fills until its work on this map adds up to `total`. Returns true if that shows that every
    /// diamond is cut off from the start.
    pub(super) fn is_proven(&mut self, simd_level: Level, grid: &Grid, total: Work) -> bool {
        let open = grid.open_bits().words();
        let stride = grid.open_bits().stride();
        let start = grid.start();
        if self.has_met_start || self.work + WORD_WORK > total {
            return false;
        }
        if self.work == 0 {
            self.filled.reset(grid.open_bits());
            self.queue.clear();
            self.next_word = 0;
        }
        dispatch!(simd_level, _simd => {
            while self.work < total && !self.has_met_start {
                self.work += WORD_WORK;
                let (index, column, seeds) = match self.queue.pop_front() {
                    Some((index, column, seeds)) => (index as usize, column as usize, seeds),
                    None => {
                        let diamonds = grid.target_bits().words();
                        let Some(index) = next_nonzero(diamonds, self.next_word) else { return true };
                        self.next_word = index + 1;
                        (index, index % stride, diamonds[index])
                    }
                };
                let cells = runs_through(open[index] & !self.filled.word(index), seeds);
                if cells == 0 {
                    continue;
                }
                self.filled.add(index, cells);
                self.has_met_start =
                    index == start.y * stride + start.x / 64 && cells >> (start.x % 64) & 1 == 1;
                for (next, column, seeds) in [
                    (index.wrapping_sub(stride), column, cells),
                    (index + stride, column, cells),
                    (index.wrapping_sub(1), column.wrapping_sub(1), cells << 63),
                    (index + 1, column + 1, cells >> 63),
                ] {
                    let is_inside = next < open.len() && column < stride;
                    if is_inside && seeds & open[next] & !self.filled.word(next) != 0 {
                        self.queue.push_back((next as u32, column as u32, seeds));
                    }
                }
            }
            false
        })
    }
}
