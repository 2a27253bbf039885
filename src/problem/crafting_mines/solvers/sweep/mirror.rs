//! The map as a sweep sees it: mirrored so that forward is right and down, and cut into blocks.
//!
//! A *strip* is four words wide, one for each lane of a vector. The carry out of a word is needed
//! by the word to its right, so the four cannot do the same row at the same time. Instead each lane
//! runs two rows behind the lane to its left. One vector is a *line*, and 16 lines are a *block*:
//!
//! ```text
//!               lane 0    lane 1    lane 2    lane 3
//!    line 6     row 6     row 4     row 2     row 0
//!    line 7     row 7     row 5     row 3     row 1
//!    line 8     row 8     row 6     row 4     row 2      row 6 of lane 0 was done in line 6
//! ```
//!
//! Blocks are numbered down each strip, and strip after strip. Empty blocks surround the map.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{mask64x4, u64x4};

use crate::grid::{Bitmap, Grid, Point};

pub(super) const LANES: usize = 4;

/// The rows by which a lane runs behind the one to its left, and the last lane behind the first.
pub(super) const LAG: usize = 2;
pub(super) const STRIP_LAG: usize = LAG * (LANES - 1);

/// The lines in a block.
pub(super) const LINES: usize = 16;

/// The rows of the map for which a sweep notes together whether they have a diamond.
pub(super) const BAND: usize = 8;

pub(super) type Line = [u64; LANES];
pub(super) type Block = [Line; LINES];

#[derive(Clone, Copy, Default)]
pub(super) struct Mirror {
    flips_x: bool,
    flips_y: bool,
    /// The words in a row of the map, and its rows.
    stride: usize,
    height: usize,
    /// The start, in the mirror image.
    start: Point,
    /// The blocks in a strip, of which the first is empty.
    pub(super) strip_len: usize,
}

impl Mirror {
    pub(super) fn new(grid: &Grid, flips_x: bool, flips_y: bool) -> Self {
        let stride = grid.open_bits().stride();
        let height = grid.height();
        let strip_len = (height + STRIP_LAG).div_ceil(LINES) + 1;
        let mirror = Self { flips_x, flips_y, stride, height, start: grid.start(), strip_len };
        Self { start: mirror.reflect(grid.start()), ..mirror }
    }

    /// The number of blocks, with the empty ones.
    pub(super) fn block_count(&self) -> usize {
        (self.stride.div_ceil(LANES) + 2) * self.strip_len + 1
    }

    /// `distance`, or else more than any route's length if so many forward steps leave the map.
    pub(super) fn horizon(&self, distance: usize) -> usize {
        let far_corner = Point::new(64 * self.stride, self.height);
        if distance as isize >= self.advance_to(far_corner) { 1 << 30 } else { distance }
    }

    /// Turns a point of the map into one of the mirror image, or back.
    #[inline(always)]
    pub(super) fn reflect(&self, Point { x, y }: Point) -> Point {
        let x = if self.flips_x { self.stride * 64 - 1 - x } else { x };
        Point::new(x, if self.flips_y { self.height - 1 - y } else { y })
    }

    /// The start's block, line, lane and bit.
    pub(super) fn locate_start(&self) -> (usize, usize, usize, u64) {
        let Point { x, y } = self.start;
        let strip = x / 64 / LANES;
        let lane = x / 64 % LANES;
        let line = y + LAG * lane;
        ((strip + 1) * self.strip_len + 1 + line / LINES, line % LINES, lane, 1 << (x % 64))
    }

    /// The first cell of a block's first line, or `None` for an empty block around the map.
    #[inline(always)]
    pub(super) fn corner(&self, block: usize) -> Option<Point> {
        let strip = (block / self.strip_len).checked_sub(1)?;
        let y = (block % self.strip_len).checked_sub(1)? * LINES;
        (strip * LANES < self.stride).then_some(Point::new(strip * LANES * 64, y))
    }

    /// The forward steps minus the backward steps of any route from the start to `point`.
    #[inline(always)]
    pub(super) fn advance_to(&self, point: Point) -> isize {
        point.x.wrapping_add(point.y).wrapping_sub(self.start.x + self.start.y) as isize
    }

    /// The bands of the map in which the block at `corner` has rows.
    #[inline(always)]
    pub(super) fn bands(&self, corner: Point) -> RangeInclusive<usize> {
        let ends = [corner.y.saturating_sub(STRIP_LAG), (corner.y + LINES).min(self.height) - 1];
        let [a, b] = ends.map(|y| self.reflect(Point::new(0, y)).y / BAND);
        a.min(b)..=a.max(b)
    }

    /// Writes the cells of `bitmap` that lie in the block at `corner`.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, simd: S, bitmap: &Bitmap, corner: Point, block: &mut Block) {
        let words = bitmap.words();
        let stride = self.stride as isize;
        let column = (corner.x / 64) as isize;
        let y = corner.y as isize - STRIP_LAG as isize;
        let column = if self.flips_x { stride - column - LANES as isize } else { column };
        let (y, step) =
            if self.flips_y { (self.height as isize - 1 - y, -stride) } else { (y, stride) };
        let mut first = y * stride + column;

        // Each row's four words are loaded together, even if some of them belong to other rows.
        let none = u64x4::splat(simd, 0);
        let mut rows = [none; LINES + STRIP_LAG];
        for row in &mut rows {
            let word = |lane| words.get((first as usize).wrapping_add(lane)).copied().unwrap_or(0);
            *row = match words.get(first as usize..).and_then(<[u64]>::first_chunk) {
                Some(four) => u64x4::load_array_ref(simd, four),
                None if first <= -(LANES as isize) || first >= words.len() as isize => none,
                None => u64x4::from_fn(simd, word),
            };
            first += step;
        }
        let lane = u64x4::from_fn(simd, |lane| lane as u64);
        let is_inside = lane.simd_lt((self.stride - corner.x / 64) as u64);
        let (is_even, is_left): (mask64x4<S>, _) = ((lane & 1).simd_eq(0), lane.simd_lt(2));
        for (line, rows) in block.iter_mut().zip(rows.array_windows::<{ STRIP_LAG + 1 }>()) {
            let [a, b, c, d] = [rows[0], rows[LAG], rows[2 * LAG], rows[3 * LAG]];
            let words = match self.flips_x {
                false => is_left.select(is_even.select(d, c), is_even.select(b, a)),
                true => is_left
                    .select(is_even.select(a, b), is_even.select(c, d))
                    .reverse()
                    .reverse_bits(),
            };
            (words & is_inside.select(!none, none)).store_array(line);
        }
    }
}

/// The cell at a place in the block at `corner`. Above the map its row wraps around.
#[inline(always)]
pub(super) fn cell_at(corner: Point, line: usize, lane: usize, bit: usize) -> Point {
    Point::new(corner.x + 64 * lane + bit, (corner.y + line).wrapping_sub(LAG * lane))
}
