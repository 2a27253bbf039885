//! The codes of the cells of the start's colour, worked out a block at a time when the search
//! first comes to it. So a short search touches little of a large map.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64, u16x32};

use crate::grid::{Bitmap, Grid, Point, set_bits};
use crate::support::memory;

/// A hop is two steps. These are the columns and rows by which it can move.
pub(super) const HOPS: [(isize, isize); 8] =
    [(0, -2), (-1, -1), (1, -1), (-2, 0), (2, 0), (-1, 1), (1, 1), (0, 2)];

/// The code of a cell whose block has not been worked out yet.
const UNKNOWN: u16 = 0;
/// The code of a cell that is a diamond or lies next to one.
pub(super) const NEAR_DIAMOND: u16 = 1;
/// The code of any other cell is this, plus a bit for each hop that is open.
pub(super) const KNOWN: u16 = 1 << 8;

/// A block's side, which makes its rows a word each.
const SIDE: usize = 64;
const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// Cells are counted in rows of an odd length, so that every other one has the start's colour.
/// Half that count is a cell's number.
#[derive(Default)]
pub(super) struct Codes {
    codes: Vec<u16>,
    stride: usize,
    colour: usize,
    /// The top left corner and the even height of each block that has codes.
    blocks: Vec<(Point, usize)>,
}

impl Codes {
    /// Forgets the last map. True if the hops have new lengths.
    pub(super) fn reset(&mut self, grid: &Grid) -> bool {
        while let Some((corner, height)) = self.blocks.pop() {
            (0..height).for_each(|y| self.row_mut(corner.x, corner.y + y).fill(UNKNOWN));
        }
        // The spare cache line keeps a column from falling into one set of the cache.
        let stride = grid.width().next_multiple_of(SIDE) + SIDE + 1;
        let is_new = std::mem::replace(&mut self.stride, stride) != stride;
        self.colour = (grid.start().x + grid.start().y) % 2;
        memory::zeroed_at_least(&mut self.codes, stride * grid.height().next_multiple_of(2) / 2);
        is_new
    }

    #[inline(always)]
    pub(super) fn all_mut(&mut self) -> &mut [u16] {
        &mut self.codes
    }

    /// The number of blocks whose codes have been worked out.
    pub(super) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The number of the first cell of the start's colour from `point` on.
    pub(super) fn number(&self, point: Point) -> usize {
        (point.y * self.stride + point.x + 1 - self.colour) / 2
    }

    pub(super) fn point(&self, number: usize) -> Point {
        let count = 2 * number + self.colour;
        Point::new(count % self.stride, count / self.stride)
    }

    pub(super) fn hop_length(&self, hop: usize) -> isize {
        (HOPS[hop].1 * self.stride as isize + HOPS[hop].0) / 2
    }

    /// The code of a cell, after working out those of its block if need be.
    pub(super) fn get_or_compute(&mut self, simd_level: Level, grid: &Grid, number: usize) -> u16 {
        if self.codes[number] == UNKNOWN {
            let Point { x, y } = self.point(number);
            let corner = Point::new(x / SIDE * SIDE, y / SIDE * SIDE);
            let height = (grid.height() - corner.y).min(SIDE).next_multiple_of(2);
            dispatch!(simd_level, simd => self.write_block(simd, grid, corner, height));
            self.blocks.push((corner, height));
        }
        self.codes[number]
    }

    #[inline(always)]
    fn write_block<S: Simd>(&mut self, simd: S, grid: &Grid, corner: Point, height: usize) {
        let open = Surroundings::of(grid.open_bits(), corner);
        let mut hops = [[0; SIDE]; HOPS.len()];
        for y in 0..SIDE {
            let at = |dx, dy| open.at(y, dx, dy);
            let up = at(0, -1);
            let left = at(-1, 0);
            let right = at(1, 0);
            let down = at(0, 1);
            let midpoints =
                [up, up | left, up | right, left, right, down | left, down | right, down];
            for ((rows, midpoint), (dx, dy)) in hops.iter_mut().zip(midpoints).zip(HOPS) {
                rows[y] = midpoint & at(dx, dy);
            }
        }

        // The colours alternate, so the cells of two rows fit between each other in one word.
        let none = u8x64::splat(simd, 0);
        for pair in 0..height / 2 {
            let [even, odd] =
                [2 * pair + self.colour, 2 * pair + 1 - self.colour].map(|y| y % SIDE);
            let mut bytes = none;
            for (hop, rows) in hops.iter().enumerate() {
                let cells =
                    mask8x64::from_bitmask(simd, rows[even] & EVEN_BITS | rows[odd] & !EVEN_BITS);
                bytes |= cells.select(u8x64::splat(simd, 1 << hop), none);
            }
            let both = bytes.bitcast::<u16x32<S>>();
            let known = u16x32::splat(simd, KNOWN);
            let first = both & 0xFF | known;
            let second = both >> 8 | known;
            let (first, second) =
                if cfg!(target_endian = "big") { (second, first) } else { (first, second) };
            first.store_slice(self.row_mut(corner.x, corner.y + even));
            second.store_slice(self.row_mut(corner.x, corner.y + odd));
        }

        let diamonds = Surroundings::of(grid.target_bits(), corner);
        for y in (0..height).filter(|_| !diamonds.is_empty) {
            let at = |dx, dy| diamonds.at(y, dx, dy);
            let near = at(0, -1) | at(-1, 0) | at(0, 0) | at(1, 0) | at(0, 1);
            let ours = EVEN_BITS << ((y + self.colour) % 2);
            set_bits(near & ours)
                .for_each(|x| self.row_mut(corner.x, corner.y + y)[x / 2] = NEAR_DIAMOND);
        }
    }

    #[inline(always)]
    fn row_mut(&mut self, x: usize, y: usize) -> &mut [u16] {
        let first = self.number(Point::new(x, y));
        &mut self.codes[first..first + SIDE / 2]
    }
}

/// The words of a block, and of the blocks to its left and right, with two more rows at each end.
struct Surroundings {
    columns: [[u64; SIDE + 4]; 3],
    is_empty: bool,
}

impl Surroundings {
    #[inline(always)]
    fn of(bitmap: &Bitmap, corner: Point) -> Self {
        let index = corner.x / SIDE;
        let stride = bitmap.stride();
        let top = corner.y.saturating_sub(2);
        let bottom = bitmap.height().min(corner.y + SIDE + 2);
        let mut columns = [[0; SIDE + 4]; 3];
        let mut any = 0;
        for (column, index) in columns.iter_mut().zip([index.wrapping_sub(1), index, index + 1]) {
            if index < stride {
                let rows = bitmap.words()[top * stride..bottom * stride].chunks_exact(stride);
                for (word, row) in column[top + 2 - corner.y..].iter_mut().zip(rows) {
                    *word = row[index];
                    any |= *word;
                }
            }
        }
        Self { columns, is_empty: any == 0 }
    }

    /// For each cell of the block's row `y`, the one that lies `dx` to the right and `dy` down.
    #[inline(always)]
    fn at(&self, y: usize, dx: isize, dy: isize) -> u64 {
        let word = |column: usize| self.columns[column][(y + 2).wrapping_add_signed(dy)];
        match dx {
            0 => word(1),
            ..0 => word(1) << -dx | word(0) >> (64 + dx),
            _ => word(1) >> dx | word(2) << (64 - dx),
        }
    }
}
