//! A set of the cells of a small grid, which fits into four vectors.
//!
//! Each row is a lane of 32 bits, and row `y` is in vector `y % 4`. So the rows above and below a
//! vector are another vector, and a step needs only two of the slow shifts across lanes.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::grid::Grid;

/// The longest side of a small grid.
pub(crate) const SMALL_SIDE: usize = 32;

#[inline]
pub(crate) fn is_small(grid: &Grid) -> bool {
    grid.width().max(grid.height()) <= SMALL_SIDE
}

#[derive(Clone, Copy)]
pub(crate) struct Cells<S: Simd>([u32x8<S>; 4]);

impl<S: Simd> Cells<S> {
    #[inline(always)]
    pub(crate) fn of(simd: S, rows: &[u64]) -> Self {
        let mut lanes = [[0; 8]; 4];
        for (y, &row) in rows.iter().enumerate().take(SMALL_SIDE) {
            lanes[y % 4][y / 4] = row as u32;
        }
        let [a, b, c, d] = lanes;
        Self([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }

    /// The start, the crates and the open cells.
    #[inline(always)]
    pub(crate) fn of_grid(simd: S, grid: &Grid) -> [Self; 3] {
        let mut start = [0; SMALL_SIDE];
        start[grid.start().y] = 1 << grid.start().x;
        let crates = grid.target_bits().words();
        let open = grid.open_bits().words();
        [Self::of(simd, &start), Self::of(simd, crates), Self::of(simd, open)]
    }

    #[inline(always)]
    pub(crate) fn rows(self) -> [u64; SMALL_SIDE] {
        std::array::from_fn(|y| self.0[y % 4][y / 4].into())
    }

    /// The cells moved up, left, right and down.
    #[inline(always)]
    fn shifted(self) -> [Self; 4] {
        let [a, b, c, d] = self.0;
        let none = u32x8::splat(a.simd, 0);
        [
            Self([b, c, d, a.slide::<1>(none)]),
            Self([a >> 1, b >> 1, c >> 1, d >> 1]),
            Self([a << 1, b << 1, c << 1, d << 1]),
            Self([none.slide::<7>(d), a, b, c]),
        ]
    }

    #[inline(always)]
    pub(crate) fn neighbours(self) -> Self {
        let [up, left, right, down] = self.shifted();
        up | left | right | down
    }

    /// These cells without the dead ends that hold none of `kept`.
    #[inline(always)]
    pub(crate) fn without_dead_ends(mut self, kept: Self) -> Self {
        loop {
            let mut before = self;
            for _ in 0..8 {
                let [up, left, right, down] = self.shifted();
                let has_two_neighbours = up & down | left & right | (up | down) & (left | right);
                before = self;
                self = self & (has_two_neighbours | kept);
            }
            if (before ^ self).is_empty() {
                return self;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        let [a, b, c, d] = self.0;
        (a | b | c | d).simd_eq(0).all_true()
    }

    #[inline(always)]
    pub(crate) fn count(self) -> u32 {
        let [a, b, c, d] = self.0;
        (a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()).reduce_sum()
    }

    /// How many pairs of neighbours there are.
    #[inline(always)]
    pub(crate) fn pairs(self) -> u32 {
        let [up, left, ..] = self.shifted();
        (self & up).count() + (self & left).count()
    }
}

macro_rules! row_by_row {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> std::ops::$name for Cells<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self([e, f, g, h]): Self) -> Self {
                let [a, b, c, d] = self.0;
                Self([a.$method(e), b.$method(f), c.$method(g), d.$method(h)])
            }
        }
    )*};
}

row_by_row!(BitAnd bitand, BitOr bitor, BitXor bitxor);
