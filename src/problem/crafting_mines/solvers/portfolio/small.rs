//! Breadth-first search of a map that fits into the processor's registers.
//!
//! # The idea
//!
//! A map of up to 16x16 cells is 16 lanes of 16 bits. All reached cells take a step at once: left
//! and right by shifting the bits, up and down by shifting the lanes.
//!
//! ```text
//!    open     reached    next
//!    1111      0000      0100
//!    1101      0100      1100      next = (reached | its four shifts) & open
//!    0111      0000      0100
//! ```
//!
//! A map of up to 32x32 cells takes two vectors of 32-bit lanes, one for the even rows and one for
//! the odd. Nothing is stored and nothing has to be cleared, so there is next to no set-up.
//!
//! # Why it is right
//!
//! After `r` steps the reached cells are those within `r` blocks of the start. The first time that
//! they include any diamonds, all of those are `r` blocks away.
//!
//! Every step reaches at least one cell, and costs about as much as a cell of the textbook search.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x16};

use crate::grid::{Bitmap, Grid, Point};
use crate::problem::Answer;

const LANES: usize = 16;

pub(super) fn fits(grid: &Grid) -> bool {
    grid.size().long_side() <= 2 * LANES
}

/// The answer for a map that [`fits`].
#[inline(always)]
pub(super) fn solve<S: Simd>(simd: S, grid: &Grid) -> Answer {
    match grid.size().long_side() {
        ..=LANES => search::<S, u16x16<S>, 1>(simd, grid, |row| row as u16),
        _ => search::<S, u32x16<S>, 2>(simd, grid, |row| row as u32),
    }
}

/// The rows of `bits` in an array of fixed length, which can be loaded without a test for each.
#[inline(always)]
fn padded(bits: &Bitmap) -> [u64; 2 * LANES] {
    let mut rows = [0; 2 * LANES];
    rows[..bits.words().len()].copy_from_slice(bits.words());
    rows
}

/// Row `y` is in lane `y / N` of vector `y % N`.
#[inline(always)]
fn search<S: Simd, V: SimdInt<S, Element: Into<u64>>, const N: usize>(
    simd: S,
    grid: &Grid,
    narrow: impl Fn(u64) -> V::Element,
) -> Answer {
    let start = grid.start();
    let none = V::splat(simd, narrow(0));
    let [mut open, mut diamonds, mut reached] = [[none; N]; 3];
    let open_rows = padded(grid.open_bits());
    let diamond_rows = padded(grid.target_bits());
    for index in 0..N {
        open[index] = V::from_fn(simd, |lane| narrow(open_rows[N * lane + index]));
        diamonds[index] = V::from_fn(simd, |lane| narrow(diamond_rows[N * lane + index]));
        let rows = V::from_fn(simd, |lane| narrow((N * lane + index) as u64));
        let is_start_row = rows.simd_eq(V::splat(simd, narrow(start.y as u64)));
        reached[index] = is_start_row.select(V::splat(simd, narrow(1 << start.x)), none);
    }
    for blocks in 1.. {
        let last = reached;
        let mut added = none;
        let mut found = none;
        for (index, own) in last.into_iter().enumerate() {
            let above = match index {
                0 => none.slide::<{ LANES - 1 }>(last[N - 1]),
                _ => last[index - 1],
            };
            let below = if index + 1 < N { last[index + 1] } else { last[0].slide::<1>(none) };
            reached[index] = (own | own << 1 | own >> 1 | above | below) & open[index];
            added |= reached[index] ^ own;
            found |= reached[index] & diamonds[index];
        }
        if added.simd_eq(none).all_true() {
            break;
        }
        if !found.simd_eq(none).all_true() {
            let columns = found.as_slice().iter().fold(0, |any, &row| any | row.into());
            let x = columns.trailing_zeros() as usize;
            let mut y = usize::MAX;
            for index in 0..N {
                let in_column = reached[index] & diamonds[index] & narrow(1 << x);
                let lane = in_column.simd_ne(none).to_bitmask().trailing_zeros() as usize;
                y = y.min(N * lane + index);
            }
            return Answer::at(Point::new(x, y), blocks);
        }
    }
    Answer::Unreachable
}
