//! Measures a tree of up to 32x32 cells with bit operations.
//!
//! Each row is a lane of 32 bits, so the whole grid is four vectors. Peeling off the dead ends
//! leaves the routes to the crates, and one flood over those finds the sites and the distance.
//! What the peeling leaves is a tree if the flood reaches all of it, and it has one pair of
//! neighbours fewer than cells.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::tour_seconds;
use crate::grid::{Bitmap, Grid};

pub(super) const SIDE: usize = 32;

/// The answer for a small grid with crates, if the routes to them form one tree.
pub(super) fn seconds(level: Level, grid: &Grid) -> Option<u32> {
    dispatch!(level, simd => {
        if has_pairs_of_a_tree(grid.open_bits()) { measure(simd, grid) } else { None }
    })
}

/// Whether there is one pair of open neighbours fewer than open cells. This quick test rules out
/// nearly all grids that are not trees.
#[inline(always)]
fn has_pairs_of_a_tree(open: &Bitmap) -> bool {
    let (mut cells, mut pairs, mut above) = (0, 0, 0);
    for &row in open.words() {
        cells += row.count_ones();
        pairs += (row & row >> 1).count_ones() + (row & above).count_ones();
        above = row;
    }
    pairs + 1 == cells
}

#[inline(always)]
fn measure<S: Simd>(simd: S, grid: &Grid) -> Option<u32> {
    let mut start = [0; SIDE];
    start[grid.start().y] = 1 << grid.start().x;
    let (start, crates) = (Cells::of(simd, &start), Cells::of(simd, grid.target_bits().words()));

    let none = Cells::of(simd, &[]);
    let mut routes = Cells::of(simd, grid.open_bits().words());
    loop {
        let before = routes;
        for _ in 0..8 {
            let [up, left, right, down] = routes.shifted();
            let has_two_neighbours = up & down | left & right | (up | down) & (left | right);
            routes = routes & (has_two_neighbours | crates | start);
        }
        if (before ^ routes).is_empty() {
            break;
        }
    }

    // Rings of equal distance, gathered by that distance modulo 4.
    let (mut rings, mut ring, mut unreached) = ([none; 4], start, routes ^ start);
    let mut passed = 0;
    while !ring.is_empty() {
        for gathered in &mut rings {
            *gathered = *gathered | ring;
            passed += u32::from(!ring.is_empty());
            ring = ring.neighbours() & unreached;
            unreached = unreached ^ ring;
        }
    }
    let (mut sites, mut on_a_route) = (none, none);
    for (index, &ring) in rings.iter().enumerate() {
        sites = sites | ring & (rings[(index + 1) % 4] & crates).neighbours();
        on_a_route = on_a_route | ring & rings[(index + 1) % 4].neighbours();
    }
    // The last ring holds only crates, and their sites are one step nearer.
    (unreached.is_empty() && routes.pairs() + 1 == routes.count())
        .then(|| tour_seconds(on_a_route.count() - 1, passed - 2, sites.count()))
}

/// A set of cells: a lane for each row.
#[derive(Clone, Copy)]
struct Cells<S: Simd>([u32x8<S>; SIDE / 8]);

impl<S: Simd> Cells<S> {
    #[inline(always)]
    fn of(simd: S, rows: &[u64]) -> Self {
        let mut lanes = [0; SIDE];
        lanes.iter_mut().zip(rows).for_each(|(lane, &row)| *lane = row as u32);
        let [a, b, c, d] = bytemuck::cast::<_, [[u32; 8]; 4]>(lanes);
        Self([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)])
    }

    /// The cells moved up, left, right and down.
    #[inline(always)]
    fn shifted(self) -> [Self; 4] {
        let [a, b, c, d] = self.0;
        let none = u32x8::splat(a.simd, 0);
        [
            Self([a.slide::<1>(b), b.slide::<1>(c), c.slide::<1>(d), d.slide::<1>(none)]),
            Self([a >> 1, b >> 1, c >> 1, d >> 1]),
            Self([a << 1, b << 1, c << 1, d << 1]),
            Self([none.slide::<7>(a), a.slide::<7>(b), b.slide::<7>(c), c.slide::<7>(d)]),
        ]
    }

    #[inline(always)]
    fn neighbours(self) -> Self {
        let [up, left, right, down] = self.shifted();
        up | left | right | down
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        let [a, b, c, d] = self.0;
        (a | b | c | d).simd_eq(0).all_true()
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.0.iter().flat_map(|rows| rows.as_slice()).map(|row| row.count_ones()).sum()
    }

    /// How many pairs of neighbours there are.
    #[inline(always)]
    fn pairs(self) -> u32 {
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
