//! The distances between all sites, with the gates closed.
//!
//! Each cell holds a row of its distances to the sites, and takes one more than the least of its
//! neighbours' rows. Sweeping toward the start and then away from it settles any tree, and any
//! way that bends once around the start. More winding ways take more sweeps.

use fearless_simd::Simd;

use super::layout::Layout;
use super::row::{Lane, least, relaxed, with_changes};

/// Fills `cells`, and the rows of `matrix` that belong to sites. A way may begin or end on a
/// gate, but passes through none.
#[inline(always)]
pub(super) fn measure<S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &Layout,
    cells: &mut [[L; N]],
    matrix: &mut [[L; N]; N],
) {
    let gates = &layout.crates[layout.lone_count..];
    cells.fill([L::FAR; N]);
    for (lane, site) in layout.sites.iter().enumerate().skip(gates.len()) {
        cells[site.cell][lane] = 0.into();
    }
    for (lane, gate) in gates.iter().enumerate() {
        for beside in gate.lanes.map(usize::from) {
            if beside >= gates.len() {
                cells[layout.sites[beside].cell][lane] = 1.into();
            }
        }
    }

    sweep(simd, layout, cells, layout.order.iter().rev());
    while sweep(simd, layout, cells, layout.order.iter())
        && sweep(simd, layout, cells, layout.order.iter().rev())
    {}

    for (row, site) in matrix.iter_mut().zip(&layout.sites) {
        *row = cells[site.cell];
    }
    for (lane, gate) in gates.iter().enumerate() {
        matrix[lane] = from_neighbours(simd, layout, cells, gate.cell);
        matrix[lane][lane] = 0.into();
        for beside in gate.lanes {
            matrix[lane][usize::from(beside)] = 1.into();
        }
    }
}

/// Whether any distance got shorter.
#[inline(always)]
fn sweep<'a, S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &Layout,
    cells: &mut [[L; N]],
    order: impl Iterator<Item = &'a u32>,
) -> bool {
    let none = [0.into(); N];
    let mut changes = none;
    for &cell in order {
        let cell = cell as usize;
        let row = from_neighbours(simd, layout, cells, cell);
        changes = with_changes(simd, &changes, &cells[cell], &row);
        cells[cell] = row;
    }
    changes != none
}

#[inline(always)]
fn from_neighbours<S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &Layout,
    cells: &[[L; N]],
    cell: usize,
) -> [L; N] {
    let [up, left, right, down] = layout.neighbours(cell);
    let vertical = least(simd, &cells[up], &cells[down]);
    let horizontal = least(simd, &cells[left], &cells[right]);
    relaxed(simd, &cells[cell], 1.into(), &least(simd, &vertical, &horizontal))
}
