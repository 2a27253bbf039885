//! A* from the start, in which one pass over the rows takes all steps toward the diamonds at once.
//!
//! # The idea
//!
//! Suppose that the diamonds lie right of and below the start. Call a step right or down *forward*,
//! and a step left or up *backward*. A route with `k` backward steps to a cell that lies `dx` to
//! the right and `dy` down is `dx + dy + 2k` blocks long, so only the backward steps need counting.
//!
//! Keep a bit for each cell that has been reached. Pass `k` goes through the rows from the top, and
//! adds what one more backward step and then any number of forward steps can reach. Steps down cost
//! nothing extra, because the row above is already done. Steps right are one addition, whose carry
//! runs to the end of each stretch of open cells:
//!
//! ```text
//!    open                     0111110111        (the lowest bit is on the left)
//!    seeds                    0010000000        from above, and one step back from the last pass
//!    open + seeds             0100001111
//!    open & !(open + seeds)   0011110000
//! ```
//!
//! Open ground needs few backward steps, and a pass visits only the blocks of the map that have
//! changed. In a maze there is a pass for every few cells, and this search is slow.
//!
//! Diamonds in the other three quadrants around the start get a sweep of their own on a mirror
//! image of the map. A quadrant's *bound* is the Manhattan distance of its nearest diamond plus
//! twice the number of its next pass, and the quadrant with the least bound goes next.
//!
//! # Why it is right
//!
//! By induction, after pass `k` the reached cells are those that have a route with at most `k`
//! backward steps. So the pass that first reaches a diamond gives its exact distance, and the
//! diamonds of a quadrant that are not reached yet are at least its bound away. The search ends
//! when every bound is above the best distance found, so it has seen all diamonds that tie.

mod blocks;
mod mirror;
mod quadrant;

use fearless_simd::{Level, dispatch};

use super::search::{Candidate, Search, Shortcut, Work, answer_of, next_nonzero};
use crate::grid::{Grid, Point};
use crate::problem::Answer;
use mirror::{BAND, Mirror};
use quadrant::Quadrant;

pub(super) struct Sweep {
    simd_level: Level,
    /// The first `count` are those with diamonds. The nearest is first, so that most maps use only
    /// the memory of the first.
    quadrants: [Quadrant; 4],
    count: usize,
    best: Option<Candidate>,
    /// For each band of rows, whether it has a diamond. The blocks of other bands need no search
    /// for one.
    diamond_bands: Vec<bool>,
    work: Work,
}

impl Search for Sweep {
    const BITS_A_CELL: usize = 10;

    fn new(simd_level: Level) -> Self {
        let quadrants = Default::default();
        Self { simd_level, quadrants, count: 0, best: None, diamond_bands: Vec::new(), work: 0 }
    }

    fn begin(&mut self, grid: &Grid) {
        self.diamond_bands.clear();
        self.diamond_bands.resize(grid.height().div_ceil(BAND), false);
        let distances =
            dispatch!(self.simd_level, _simd => find_diamonds(grid, &mut self.diamond_bands));
        let mut order = [0, 1, 2, 3];
        order.sort_unstable_by_key(|&number| distances[number]);
        self.count = 0;
        self.best = None;
        self.work = 0;
        for number in order.into_iter().filter(|&number| distances[number] != usize::MAX) {
            let mirror = Mirror::new(grid, number & LEFT != 0, number & ABOVE != 0);
            self.quadrants[self.count].begin(mirror, distances[number]);
            self.count += 1;
        }
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let stop = self.work + budget;
        let quadrants = &mut self.quadrants[..self.count];
        dispatch!(self.simd_level, simd => loop {
            let next = quadrants.iter_mut().min_by_key(|quadrant| quadrant.bound())?;
            let bound = next.bound();
            if next.has_reached_all() || self.best.is_some_and(|(blocks, _)| blocks < bound) {
                return Some(answer_of(self.best));
            }
            if self.work > stop {
                return None;
            }
            self.work += next.advance(simd, grid, &self.diamond_bands, stop - self.work, &mut self.best);
        })
    }
}

impl Shortcut for Sweep {
    fn trial_work(grid: &Grid) -> Work {
        grid.area() / 64 + 400
    }

    fn work(&self) -> Work {
        self.work
    }

    /// The least bound is no more than the answer. The quadrants' sweeps overlap, so their counts
    /// cannot be added.
    fn proven_cells(&mut self) -> usize {
        let quadrants = &mut self.quadrants[..self.count];
        let bound = quadrants.iter().map(Quadrant::bound).min().unwrap_or(0);
        let mut max = 0;
        dispatch!(self.simd_level, simd => for quadrant in quadrants {
            max = max.max(quadrant.cells_within(simd, bound, &mut self.work));
        });
        max
    }
}

/// The bits of a quadrant's number. The start's own column counts as right, and its row as below.
const LEFT: usize = 1;
const ABOVE: usize = 2;

/// Marks the bands that have a diamond, and returns the least Manhattan distance to a diamond in
/// each quadrant, or `usize::MAX` if it has none.
/// Only two diamonds of a row can be the nearest, so many diamonds cost no more than few.
#[inline(always)]
fn find_diamonds(grid: &Grid, diamond_bands: &mut [bool]) -> [usize; 4] {
    let diamonds = grid.target_bits();
    let start = grid.start();
    let middle = start.x / 64;
    let rightward = u64::MAX << (start.x % 64);
    let mut nearest = [usize::MAX; 4];
    let mut next_row = 0;
    while let Some(index) = next_nonzero(diamonds.words(), next_row * diamonds.stride()) {
        let y = index / diamonds.stride();
        diamond_bands[y / BAND] = true;
        let row = diamonds.row(y);
        let part =
            |column: usize, side: u64| row[column] & if column == middle { side } else { u64::MAX };
        let right = (middle..row.len()).find_map(|column| {
            let cells = part(column, rightward);
            (cells != 0).then(|| column * 64 + cells.trailing_zeros() as usize)
        });
        let left = (0..middle + 1).rev().find_map(|column| {
            Some(column * 64 + part(column, !rightward).checked_ilog2()? as usize)
        });
        for (side, x) in [(0, right), (LEFT, left)] {
            let min = &mut nearest[side | if y < start.y { ABOVE } else { 0 }];
            *min = x.map_or(*min, |x| start.manhattan(Point::new(x, y)).min(*min));
        }
        next_row = y + 1;
    }
    nearest
}
