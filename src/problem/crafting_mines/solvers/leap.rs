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

use super::search::{Marks, Search, Shortcut, Work};
use crate::grid::{Direction, Grid, Point};
use crate::problem::Answer;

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
        Self {
            corridors: Corridors::new(simd_level),
            heap: Default::default(),
            settled: Default::default(),
            work: 0,
            proven_cells: 0,
        }
    }

    fn begin(&mut self, grid: &Grid) {
        self.settled.reset(grid.open_bits());
        self.corridors.reset();
        self.heap.clear();
        self.heap.push(Reverse(Landing::new(0, grid.start(), 1, Direction::ALL.len())));
        self.work = 0;
        self.proven_cells = 0;
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let stop = self.work + budget;
        let stride = grid.open_bits().stride();
        while self.work <= stop {
            let Some(Reverse(Landing { key, length, back })) = self.heap.pop() else {
                return Some(Answer::Unreachable);
            };
            let distance = (key >> 32) as usize;
            let at = Point::new((key >> 16) as u16 as usize, key as u16 as usize);
            let index = at.y * stride + at.x / 64;
            let bit = 1 << (at.x % 64);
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
                let length = at.manhattan(end);
                let back = direction.opposite() as usize;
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

/// The rows in a band of the summary.
const BAND: usize = 16;

struct Corridors {
    simd_level: Level,
    /// For each band, the columns in which a corridor runs through it. Empty until it is needed.
    through_band: Vec<u64>,
}

impl Corridors {
    pub(super) fn new(simd_level: Level) -> Self {
        Self { simd_level, through_band: Vec::new() }
    }

    /// Forgets the last map.
    pub(super) fn reset(&mut self) {
        self.through_band.clear();
    }

    /// Where a leap from `from` ends, unless there is a wall in that direction. Its last step is in
    /// the same direction as its first.
    #[inline(always)]
    pub(super) fn end(&mut self, grid: &Grid, from: Point, direction: Direction) -> Option<Point> {
        let first = from.step(direction);
        is_open(grid, first).then(|| match direction {
            Direction::Left => Point::new(end_in_row::<false>(grid, first), from.y),
            Direction::Right => Point::new(end_in_row::<true>(grid, first), from.y),
            Direction::Up | Direction::Down => {
                let dy = direction.offset().1;
                end_of_staircase(grid, Point::new(from.x, self.end_in_column(grid, first, dy)), dy)
            }
        })
    }

    /// The row at which a leap through the open cell `first` ends, if each step adds `dy`.
    #[inline(always)]
    fn end_in_column(&mut self, grid: &Grid, first: Point, dy: isize) -> usize {
        let open = grid.open_bits().words();
        let diamonds = grid.target_bits().words();
        let stride = grid.open_bits().stride();
        let column = first.x / 64;
        let bit = 1 << (first.x % 64);
        // One of the two cells beside the column may lie in another word.
        let (other_column, other_bit) = match first.x % 64 {
            0 if column > 0 => (column - 1, 1 << 63),
            63 if column + 1 < stride => (column + 1, 1),
            _ => (column, 0),
        };
        let band_entrance = if dy == 1 { 0 } else { BAND - 1 };
        let mut y = first.y;
        loop {
            if y % BAND == band_entrance && y.abs_diff(first.y) >= BAND / 4 {
                if self.through_band.is_empty() {
                    dispatch!(self.simd_level, _simd => summarise(grid, &mut self.through_band));
                }
                while y / BAND < grid.height() / BAND
                    && self.through_band[y / BAND * stride + column] & bit != 0
                {
                    y = y.wrapping_add_signed(dy * BAND as isize);
                }
            }
            if y >= grid.height() || open[y * stride + column] & bit == 0 {
                return y.wrapping_add_signed(-dy);
            }
            let index = y * stride + column;
            let beside =
                open[index] & (bit << 1 | bit >> 1) | open[y * stride + other_column] & other_bit;
            if beside | diamonds[index] & bit != 0 {
                return y;
            }
            y = y.wrapping_add_signed(dy);
        }
    }
}

/// The column at which a leap through the open cell `first` ends.
#[inline(always)]
fn end_in_row<const IS_RIGHTWARD: bool>(grid: &Grid, first: Point) -> usize {
    let open = grid.open_bits().words();
    let stride = grid.open_bits().stride();
    let word = |index: usize| open.get(index).copied().unwrap_or(0);
    let mut column = first.x / 64;
    let shift = first.x % 64;
    let mut ahead = if IS_RIGHTWARD { u64::MAX << shift } else { u64::MAX >> (63 - shift) };
    while column < stride {
        let index = first.y * stride + column;
        let beside = word(index.wrapping_sub(stride)) | word(index + stride);
        let stops = (beside | grid.target_bits().words()[index] | !open[index]) & ahead;
        if stops != 0 {
            let bit = if IS_RIGHTWARD { stops.trailing_zeros() } else { stops.ilog2() } as usize;
            let x = column * 64 + bit;
            let is_wall = usize::from(open[index] >> bit & 1 == 0);
            return if IS_RIGHTWARD { x - is_wall } else { x + is_wall };
        }
        column = column.wrapping_add_signed(if IS_RIGHTWARD { 1 } else { -1 });
        ahead = u64::MAX;
    }
    if IS_RIGHTWARD { grid.width() - 1 } else { 0 }
}

/// Goes on from `first`, which was entered by a step of `dy` rows, for as long as the corridor is a
/// staircase. Returns a cell that is entered in the same direction.
#[inline(always)]
fn end_of_staircase(grid: &Grid, first: Point, dy: isize) -> Point {
    let dx = if is_open(grid, first.shifted(1, 0)) { 1 } else { -1 };
    let open = grid.open_bits().words();
    let diamonds = grid.target_bits().words();
    let row_bits = 64 * grid.open_bits().stride();
    // A stair is two open cells between two walls. `bit` is the place of its left wall in the
    // words.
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
    let first_bit = first.y * row_bits + left_wall;
    let step = dy * row_bits as isize + dx;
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
    through_band.resize(grid.height() / BAND * stride, 0);
    // The columns that have an open cell in the band, with a word of walls at either end.
    let mut any_open = vec![0; stride + 2];
    for (band, through) in through_band.chunks_exact_mut(stride).enumerate() {
        // Four words at a time make a vector, and the rest go one by one.
        let (fours, ones) = through.as_chunks_mut::<4>();
        let (any_fours, any_ones) = any_open[1..=stride].as_chunks_mut::<4>();
        let first = band * BAND * stride;
        for (index, (through, any)) in fours.iter_mut().zip(any_fours).enumerate() {
            (*through, *any) = combine_band(grid, first + 4 * index);
        }
        for (index, (through, any)) in ones.iter_mut().zip(any_ones).enumerate() {
            ([*through], [*any]) = combine_band(grid, first + 4 * fours.len() + index);
        }
        for (through, &[left, own, right]) in through.iter_mut().zip(any_open.array_windows()) {
            *through &= !(own << 1 | left >> 63 | own >> 1 | right << 63);
        }
    }
}

/// For `N` words from the index `first`, and those below them in the band: the columns that are
/// floor in all rows, and those that are open in any.
#[inline(always)]
fn combine_band<const N: usize>(grid: &Grid, first: usize) -> ([u64; N], [u64; N]) {
    let mut all = [u64::MAX; N];
    let mut any = [0; N];
    for index in (0..BAND).map(|row| first + row * grid.open_bits().stride()) {
        let open = &grid.open_bits().words()[index..index + N];
        let diamonds = &grid.target_bits().words()[index..index + N];
        for word in 0..N {
            all[word] &= open[word] & !diamonds[word];
            any[word] |= open[word];
        }
    }
    (all, any)
}

#[inline(always)]
fn is_open(grid: &Grid, at: Point) -> bool {
    let open = grid.open_bits();
    open.contains(at) && open.words()[at.y * open.stride() + at.x / 64] >> (at.x % 64) & 1 == 1
}
