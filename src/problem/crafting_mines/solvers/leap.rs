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

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch};

use super::marks::Marks;
use super::search::{Search, Shortcut, Work};
use crate::grid::{Direction, Grid, Point};
use crate::problem::Answer;

/// The rows in a band of the summary.
const BAND: usize = 16;

/// The cost of one leap with its visit to the heap, and the cells that one more nanosecond covers.
const LEAP_WORK: Work = 20;
const CELLS_A_NANOSECOND: usize = 8;

/// The cost of one row of a staircase.
const STAIR_WORK: Work = 3;

pub(super) struct Leap {
    simd_level: Level,
    heap: BinaryHeap<Reverse<Landing>>,
    settled: Marks,
    /// For each band, the columns in which a corridor runs through it. Empty until it is needed.
    through_band: Vec<u64>,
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
        let (heap, settled, through_band) = Default::default();
        Self { simd_level, heap, settled, through_band, work: 0, proven_cells: 0 }
    }

    fn begin(&mut self, grid: &Grid) {
        self.settled.reset(grid.open_bits());
        self.through_band.clear();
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
            for direction in Direction::ALL {
                let next = at.step(direction);
                if direction as u32 == back || !is_open(grid, next) {
                    continue;
                }
                let end = match direction {
                    Direction::Left => Point::new(end_in_row::<false>(grid, next), at.y),
                    Direction::Right => Point::new(end_in_row::<true>(grid, next), at.y),
                    Direction::Up => Point::new(at.x, self.end_in_column::<false>(grid, next)),
                    Direction::Down => Point::new(at.x, self.end_in_column::<true>(grid, next)),
                };
                let end = match direction {
                    Direction::Up | Direction::Down => {
                        end_of_staircase(grid, end, direction.offset().1)
                    }
                    Direction::Left | Direction::Right => end,
                };
                self.work += if end.x != at.x { end.y.abs_diff(at.y) * STAIR_WORK } else { 0 };
                let (length, back) = (at.manhattan(end), direction.opposite() as usize);
                self.work += LEAP_WORK + length / CELLS_A_NANOSECOND;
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

impl Leap {
    /// The row at which a leap through the open cell `first` ends.
    #[inline(always)]
    fn end_in_column<const IS_DOWNWARD: bool>(&mut self, grid: &Grid, first: Point) -> usize {
        let (step, stride) = (if IS_DOWNWARD { 1 } else { -1 }, grid.open_bits().stride());
        let (column, bit) = (first.x / 64, 1 << (first.x % 64));
        let mut at = first;
        loop {
            let is_band_entrance = at.y % BAND == if IS_DOWNWARD { 0 } else { BAND - 1 };
            if is_band_entrance && at.y.abs_diff(first.y) >= BAND / 2 {
                if self.through_band.is_empty() {
                    dispatch!(self.simd_level, _simd => summarise(grid, &mut self.through_band));
                }
                let mut band = at.y / BAND;
                while band < grid.height() / BAND
                    && self.through_band[band * stride + column] & bit != 0
                {
                    band = band.wrapping_add_signed(step);
                    at = at.shifted(0, step * BAND as isize);
                }
            }
            if !is_open(grid, at) {
                return at.y.wrapping_add_signed(-step);
            }
            if is_open(grid, at.shifted(-1, 0))
                || is_open(grid, at.shifted(1, 0))
                || grid.target_bits().words()[at.y * stride + column] & bit != 0
            {
                return at.y;
            }
            at = at.shifted(0, step);
        }
    }
}

/// The column at which a leap through the open cell `first` ends.
#[inline(always)]
fn end_in_row<const IS_RIGHTWARD: bool>(grid: &Grid, first: Point) -> usize {
    let (open, stride) = (grid.open_bits().words(), grid.open_bits().stride());
    let word = |index: usize| open.get(index).copied().unwrap_or(0);
    let (mut column, shift) = (first.x / 64, first.x % 64);
    let mut ahead = if IS_RIGHTWARD { u64::MAX << shift } else { u64::MAX >> (63 - shift) };
    while column < stride {
        let index = first.y * stride + column;
        let beside = word(index.wrapping_sub(stride)) | word(index + stride);
        let stops = (beside | grid.target_bits().words()[index] | !open[index]) & ahead;
        if stops != 0 {
            let bit = if IS_RIGHTWARD { stops.trailing_zeros() } else { stops.ilog2() } as usize;
            let (x, is_wall) = (column * 64 + bit, usize::from(open[index] >> bit & 1 == 0));
            return if IS_RIGHTWARD { x - is_wall } else { x + is_wall };
        }
        (column, ahead) = (column.wrapping_add_signed(if IS_RIGHTWARD { 1 } else { -1 }), u64::MAX);
    }
    if IS_RIGHTWARD { grid.width() - 1 } else { 0 }
}

/// Goes on from `first`, which was entered by a step of `dy` rows, for as long as the corridor is a
/// staircase. Returns a cell that is entered in the same direction.
#[inline(always)]
fn end_of_staircase(grid: &Grid, first: Point, dy: isize) -> Point {
    let dx = if is_open(grid, first.shifted(1, 0)) { 1 } else { -1 };
    let (open, diamonds) = (grid.open_bits().words(), grid.target_bits().words());
    let row_bits = 64 * grid.open_bits().stride();
    // A stair is two open cells between two walls. `bit` is the place of its left wall in the words.
    let is_stair = |bit: usize| {
        let four_cells = |words: &[u64]| match bit % 64 {
            shift @ ..=60 => words[bit / 64] >> shift & 0b1111,
            shift => (words[bit / 64] >> shift | words[bit / 64 + 1] << (64 - shift)) & 0b1111,
        };
        four_cells(open) == 0b0110 && four_cells(diamonds) == 0
    };
    let left_wall = first.x.wrapping_sub(if dx == 1 { 1 } else { 2 });
    if left_wall >= grid.width().saturating_sub(3) || is_open(grid, first.shifted(dx, -dy)) {
        return first;
    }
    let columns_ahead = if dx == 1 { grid.width() - 4 - left_wall } else { left_wall };
    let rows_ahead = if dy == 1 { grid.height() - 1 - first.y } else { first.y };
    let (first_bit, step) = (first.y * row_bits + left_wall, dy * row_bits as isize + dx);
    let rows = 0..columns_ahead.min(rows_ahead) as isize + 1;
    let stairs = rows.take_while(|row| is_stair(first_bit.wrapping_add_signed(row * step))).count();
    // The two cells of a stair are plain corridor only if the next row has the next stair.
    let passed = stairs.saturating_sub(1) as isize;
    first.shifted(passed * dx, passed * dy)
}

/// Writes a row of words for each whole band: the columns that are open and without a diamond all
/// through the band, and have only walls on both sides.
#[inline(always)]
fn summarise(grid: &Grid, through_band: &mut Vec<u64>) {
    let stride = grid.open_bits().stride();
    through_band.resize(grid.height() / BAND * stride, u64::MAX);
    // The columns that have an open cell in the band, with a word of walls at either end.
    let mut any_open = vec![0; stride + 2];
    for (band, through) in through_band.chunks_exact_mut(stride).enumerate() {
        any_open.fill(0);
        for y in band * BAND..(band + 1) * BAND {
            let cells = grid.open_bits().row(y).iter().zip(grid.target_bits().row(y));
            for ((through, any), (open, diamonds)) in
                through.iter_mut().zip(&mut any_open[1..]).zip(cells)
            {
                (*through, *any) = (*through & open & !diamonds, *any | open);
            }
        }
        for (through, &[left, own, right]) in through.iter_mut().zip(any_open.array_windows()) {
            *through &= !(own << 1 | left >> 63 | own >> 1 | right << 63);
        }
    }
}

#[inline(always)]
fn is_open(grid: &Grid, at: Point) -> bool {
    let open = grid.open_bits();
    open.contains(at) && open.words()[at.y * open.stride() + at.x / 64] >> (at.x % 64) & 1 == 1
}
