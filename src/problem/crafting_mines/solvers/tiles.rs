//! A map cut into tiles of 8x8 cells, a word each.
//!
//! ```text
//!    0  1  2  3  4  5  6  7       a step right is  << 1,  left  >> 1
//!    8  9 10 11 12 13 14 15       a step down is   << 8,  up    >> 8
//!    .  .  .  .  .  .  .  .
//!   56 57 58 59 60 61 62 63
//! ```
//!
//! Unlike a word that holds 64 cells of one row, a tile serves every direction equally well.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u64x2};

use crate::grid::{Bitmap, Grid, Point};
use crate::support::memory;

pub(super) const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
pub(super) const RIGHT_EDGE: u64 = LEFT_EDGE << 7;
pub(super) const TOP_EDGE: u64 = 0xFF;

/// Tiles are cut this many at a time.
const BATCH: usize = 16;

/// The neighbours of `cells` that lie in the same tile.
#[inline(always)]
pub(super) fn neighbours_within(cells: u64) -> u64 {
    (cells & !RIGHT_EDGE) << 1 | (cells & !LEFT_EDGE) >> 1 | cells << 8 | cells >> 8
}

/// The neighbours of `cells` that lie in the tiles above, to the left, to the right and below.
#[inline(always)]
pub(super) fn neighbours_beyond(cells: u64) -> [u64; 4] {
    [cells << 56, (cells & LEFT_EDGE) << 7, (cells & RIGHT_EDGE) >> 7, cells >> 56]
}

/// Where a map lies among the tiles: the start is the top left cell of its tile, there is a row
/// of empty tiles above and below, and a column of empty cells keeps the rows apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// Tiles in a row.
    pub(super) stride: usize,
    rows: usize,
    left_margin: usize,
    top_margin: usize,
}

impl Frame {
    pub(super) fn of(grid: &Grid) -> Self {
        let left_margin = 8 - grid.start().x % 8;
        let top_margin = 8 + (8 - grid.start().y % 8) % 8;
        // An odd stride spreads a column of tiles over the whole cache.
        let stride = (left_margin + grid.width()).div_ceil(8) | 1;
        Self { stride, rows: (top_margin + grid.height()).div_ceil(8) + 1, left_margin, top_margin }
    }

    fn tile_count(self) -> usize {
        self.stride * self.rows + BATCH
    }

    /// The tile of `point`, and its bit there.
    pub(super) fn locate(self, point: Point) -> (usize, u64) {
        let x = point.x + self.left_margin;
        let y = point.y + self.top_margin;
        (y / 8 * self.stride + x / 8, 1 << (y % 8 * 8 + x % 8))
    }

    pub(super) fn point(self, tile: usize, bit: usize) -> Point {
        let x = tile % self.stride * 8 + bit % 8;
        let y = tile / self.stride * 8 + bit / 8;
        Point::new(x - self.left_margin, y - self.top_margin)
    }

    /// The tiles above, to the left, to the right and below.
    #[inline(always)]
    pub(super) fn around(self, tile: usize) -> [usize; 4] {
        [tile - self.stride, tile - 1, tile + 1, tile + self.stride]
    }

    /// Replaces `tiles` with those of `bitmap`.
    pub(super) fn cut(self, simd_level: Level, bitmap: &Bitmap, tiles: &mut Vec<u64>) {
        tiles.reserve_exact(self.tile_count().saturating_sub(tiles.len()));
        memory::prefer_huge_pages(tiles);
        tiles.resize(self.tile_count(), 0);
        dispatch!(simd_level, simd => self.cut_with(simd, bitmap, tiles));
    }

    #[inline(always)]
    fn cut_with<S: Simd>(self, simd: S, bitmap: &Bitmap, tiles: &mut [u64]) {
        let none = u64x2::splat(simd, 0);
        for tile_row in 0..self.rows {
            let rows: [&[u64]; 8] = std::array::from_fn(|line| {
                let y = (tile_row * 8 + line).wrapping_sub(self.top_margin);
                if y < bitmap.height() { bitmap.row(y) } else { &[] }
            });
            let mut earlier = [none; 8];
            for batch in 0..self.stride.div_ceil(BATCH) {
                let mut lines = [u8x16::splat(simd, 0); 8];
                for line in 0..8 {
                    let words = match rows[line].get(batch * 2..) {
                        Some([first, second, ..]) => u64x2::load_array(simd, [*first, *second]),
                        Some([last]) => u64x2::load_array(simd, [*last, 0]),
                        _ => none,
                    };
                    let carried = earlier[line].slide::<1>(words) >> (64 - self.left_margin) as u32;
                    lines[line] = (words << self.left_margin as u32 | carried).bitcast();
                    earlier[line] = words;
                }
                // What spills past the row is empty, and the next row overwrites it.
                let out = &mut tiles[tile_row * self.stride + batch * BATCH..][..BATCH];
                for (pair, bytes) in out
                    .chunks_exact_mut(2)
                    .zip(perfect_shuffle(perfect_shuffle(perfect_shuffle(lines))))
                {
                    bytes.bitcast::<u64x2<S>>().store_slice(pair);
                }
            }
        }
    }
}

/// Interleaves the two halves of 128 bytes. Three such shuffles turn 8 lines of 16 bytes into 16
/// tiles.
#[inline(always)]
fn perfect_shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [u8x16<S>; 8]) -> [u8x16<S>; 8] {
    let (a, e) = a.interleave(e);
    let (b, f) = b.interleave(f);
    let (c, g) = c.interleave(g);
    let (d, h) = d.interleave(h);
    [a, e, b, f, c, g, d, h]
}
