//! Breadth-first search of a map that fits into one vector.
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
//! Nothing is stored and nothing has to be cleared, so there is next to no set-up.
//!
//! # Why it is right
//!
//! After `r` steps the reached cells are those within `r` blocks of the start. The first time that
//! they include any diamonds, all of those are `r` blocks away.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

use crate::grid::{Bitmap, Grid, Point};
use crate::problem::Answer;

const SIDE: usize = 16;

pub(super) fn fits(grid: &Grid) -> bool {
    grid.width().max(grid.height()) <= SIDE
}

/// The answer for a map that [`fits`].
#[inline(always)]
pub(super) fn solve<S: Simd>(simd: S, grid: &Grid) -> Answer {
    let (open, diamonds) = (load(simd, grid.open_bits()), load(simd, grid.target_bits()));
    let (start, none) = (grid.start(), u16x16::splat(simd, 0));
    let is_start_row = u16x16::from_fn(simd, |y| y as u16).simd_eq(start.y as u16);
    let mut reached = is_start_row.select(u16x16::splat(simd, 1 << start.x), none);
    let mut blocks = 0;
    while (reached & diamonds).simd_eq(none).all_true() {
        let (up, down) = (reached.slide::<1>(none), none.slide::<15>(reached));
        let next = (reached | reached << 1 | reached >> 1 | up | down) & open;
        if next.simd_eq(reached).all_true() {
            return Answer::Unreachable;
        }
        (reached, blocks) = (next, blocks + 1);
    }
    let found = (reached & diamonds).to_array();
    let x = found.iter().fold(0, |any, row| any | row).trailing_zeros();
    let rows = (reached & diamonds & (1 << x)).simd_ne(none).to_bitmask();
    Answer::at(Point::new(x as usize, rows.trailing_zeros() as usize), blocks)
}

#[inline(always)]
fn load<S: Simd>(simd: S, bitmap: &Bitmap) -> u16x16<S> {
    let rows = bitmap.words();
    u16x16::from_fn(simd, |y| rows.get(y).map_or(0, |&row| row as u16))
}
