//! Dijkstra's search that leaps along straight and diagonal corridors.
//!
//! # The idea
//!
//! A cell with a wall on either side and no diamond offers no choice, so the search need not stop
//! on it. Along a row, a few word operations find where 64 such cells end:
//!
//! ```text
//!    above   0000000100
//!    row     1111111111       stops = above | below | diamonds | !row
//!    below   0000000000
//!    stops   0000000100       the leap ends at the first stop
//! ```
//!
//! For columns there is a summary with a bit for each column of each band of 16 rows, which says
//! that a corridor runs straight through the band. It is made when a long column is first met.
//!
//! A staircase, the corridor that runs diagonally, is leapt along too, at one test for each row.
//!
//! Every cell at which a leap ends goes through a heap, so this search is slow on open ground.
//!
//! # Why it is right
//!
//! A shortest route that enters a corridor leaves it at the other end, and no diamond is
//! leapt over. So the graph of the leaps has the distances of the map. The heap is ordered by
//! (distance, column, row), so the first diamond that leaves it is the answer.

mod corridors;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::Level;

use super::marks::Marks;
use super::search::{Search, Shortcut, Work};
use crate::grid::{Direction, Grid, Point};
use crate::problem::Answer;
use corridors::Corridors;

/// The cost of one leap with its visit to the heap, and the cells that one more nanosecond covers.
const LEAP_WORK: Work = 28;
const CELLS_A_NANOSECOND: usize = 8;

/// The cost of one row of a staircase.
const STAIR_WORK: Work = 3;

pub(super) struct Leap {
    corridors: Corridors,
    heap: BinaryHeap<Reverse<Landing>>,
    settled: Marks,
    work: Work,
    proven_cells: usize,
}

/// The end of a leap.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Landing {
    /// The distance from the start, the column and the row, in 32, 16 and 16 bits.
    key: u64,
    length: u32,
    /// The direction that leads back, as an index into `Direction::ALL`. The start has none.
    back: u32,
}

impl Landing {
    #[inline(always)]
    fn new(distance: usize, at: Point, length: usize, back: usize) -> Self {
        let key = (distance as u64) << 32 | (at.x as u64) << 16 | at.y as u64;
        Self { key, length: length as u32, back: back as u32 }
    }
}

impl Search for Leap {
    const BITS_A_CELL: usize = 2;

    fn new(simd_level: Level) -> Self {
        let (heap, settled) = Default::default();
        Self { corridors: Corridors::new(simd_level), heap, settled, work: 0, proven_cells: 0 }
    }

    fn begin(&mut self, grid: &Grid) {
        self.settled.reset(grid.open_bits());
        self.corridors.reset();
        self.heap.clear();
        self.heap.push(Reverse(Landing::new(0, grid.start(), 1, Direction::ALL.len())));
        (self.work, self.proven_cells) = (0, 0);
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let (stop, stride) = (self.work + budget, grid.open_bits().stride());
        while self.work <= stop {
            let Some(Reverse(Landing { key, length, back })) = self.heap.pop() else {
                return Some(Answer::Unreachable);
            };
            let distance = (key >> 32) as usize;
            let at = Point::new((key >> 16) as u16 as usize, key as u16 as usize);
            let (index, bit) = (at.y * stride + at.x / 64, 1 << (at.x % 64));
            if grid.target_bits().words()[index] & bit != 0 {
                return Some(Answer::at(at, distance));
            }
            if self.settled.word(index) & bit != 0 {
                continue;
            }
            self.settled.add(index, bit);
            // This leap is part of a shortest route to a cell that is no farther than the answer.
            self.proven_cells += length as usize;
            for direction in
                Direction::ALL.into_iter().filter(|&direction| direction as u32 != back)
            {
                let Some(end) = self.corridors.end(grid, at, direction) else { continue };
                let (length, back) = (at.manhattan(end), direction.opposite() as usize);
                let stairs = at.x.abs_diff(end.x).min(at.y.abs_diff(end.y));
                self.work += LEAP_WORK + length / CELLS_A_NANOSECOND + stairs * STAIR_WORK;
                self.heap.push(Reverse(Landing::new(distance + length, end, length, back)));
            }
        }
        None
    }
}

impl Shortcut for Leap {
    fn trial_work(grid: &Grid) -> Work {
        2 * LEAP_WORK + (grid.width() + grid.height()) / 4
    }

    fn work(&self) -> Work {
        self.work
    }

    /// The answer is at least as far as the nearest landing in the heap.
    fn proven_cells(&mut self) -> usize {
        self.proven_cells.max(self.heap.peek().map_or(0, |landing| (landing.0.key >> 32) as usize))
    }
}
