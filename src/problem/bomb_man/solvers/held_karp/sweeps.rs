//! The distances between all sites of a small grid, with the gates closed.
//!
//! Each cell holds a row of its distances to the sites, and takes one more than the least of its
//! neighbours' rows, until none changes. How soon that is depends on the order of the cells:
//!
//! - In a roomy grid, a line of cells is scanned to the right and back, which carries distances
//!   along all of it in a register. Lines are scanned again only when one beside them has changed.
//! - Elsewhere, sweeping toward the start and then away from it settles any tree, and any route
//!   that bends once around the start. More winding routes take more sweeps.
//!
//! The number of passes is limited to what breadth-first searches would cost, and those take over
//! if it does not suffice. So the time is linear on every grid.

use fearless_simd::Simd;

use super::row::{Lane, min, relaxed, with_changes};
use super::survey::Survey;
use crate::grid::low_bits;
use crate::problem::bomb_man::solvers::layout::{CrateLayout, Floor, SMALL_SIDE, neighbours};

/// Searching from one crate costs about as much as this many passes over the grid.
const PASSES_PER_CRATE: usize = 4;

/// Fills `cells`, and the rows of `matrix` that belong to sites. A route may begin or end on a
/// gate, but passes through none. Returns false if it has given up.
#[inline(always)]
pub(super) fn measure<S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &mut CrateLayout,
    survey: &mut Survey,
    cells: &mut [[L; N]],
    matrix: &mut [[L; N]; N],
) -> bool {
    let gates = &layout.crates[layout.lone_count..];
    if !gates.is_empty() {
        gates.iter().for_each(|gate| layout.floor.open[gate.cell] = 0);
        survey.order.retain(|&cell| layout.floor.open[cell as usize] == 1);
    }
    cells.fill([L::FAR; N]);
    for (lane, site) in layout.sites.iter().enumerate().skip(gates.len()) {
        cells[site.cell][lane] = 0.into();
    }
    for (lane, gate) in gates.iter().enumerate() {
        for beside in gate.sites.map(usize::from) {
            if beside >= gates.len() {
                cells[layout.sites[beside].cell][lane] = 1.into();
            }
        }
    }

    let floor = &layout.floor;
    let passes = PASSES_PER_CRATE * layout.crates.len();
    let is_settled = if survey.is_roomy {
        // Distances spread from the lines of the sites. The others hold nothing yet.
        let lines = layout
            .sites
            .iter()
            .fold(0, |lines, site| lines | 1 << (site.cell as u32 / floor.stride as u32));
        scan_lines(simd, floor, cells, lines, passes)
    } else {
        sweep_to_and_fro(simd, floor, &survey.order, cells, passes)
    };

    for (row, site) in matrix.iter_mut().zip(&layout.sites) {
        *row = cells[site.cell];
    }
    for (lane, gate) in gates.iter().enumerate() {
        let stride = small_stride(floor);
        matrix[lane] = from_neighbours(simd, around_mut(cells, gate.cell as u32, stride), stride);
        matrix[lane][lane] = 0.into();
        for beside in gate.sites {
            matrix[lane][usize::from(beside)] = 1.into();
        }
    }
    is_settled
}

/// Returns whether the distances have settled within as many scans as `passes` over all lines.
#[inline(always)]
fn scan_lines<S: Simd, L: Lane, const N: usize>(
    simd: S,
    floor: &Floor,
    cells: &mut [[L; N]],
    first_lines: u64,
    passes: usize,
) -> bool {
    // Walls have infinite cost, so the scan needs no branch.
    let mut tolls = [L::FAR; (SMALL_SIDE + 1) * (SMALL_SIDE + 2)];
    for (toll, &open) in tolls.iter_mut().zip(&floor.open) {
        *toll = if open == 1 { 1.into() } else { L::FAR };
    }
    let stride = floor.stride;
    let none = [0.into(); N];
    let all_lines = low_bits(cells.len() / stride - 2) << 1;
    let mut stale = first_lines;
    let mut unscanned = first_lines;
    let mut is_downward = true;
    let mut ahead = all_lines;
    for _ in 0..passes * all_lines.count_ones() as usize {
        if stale == 0 {
            break;
        }
        if stale & ahead == 0 {
            is_downward = !is_downward;
            ahead = all_lines;
        }
        let y = if is_downward { (stale & ahead).trailing_zeros() } else { (stale & ahead).ilog2() }
            as usize;
        ahead = if is_downward { !low_bits(y + 1) } else { low_bits(y) };
        stale ^= 1 << y;

        let (above, rest) = cells[(y - 1) * stride..].split_at_mut(stride);
        let (line, below) = rest.split_at_mut(stride - 1);
        let tolls = &tolls[y * stride..][..line.len()];
        let mut carried = [L::FAR; N];
        let mut changes = none;
        for (((cell, &toll), above), below) in
            line.iter_mut().zip(tolls).zip(&*above).zip(&below[1..])
        {
            let across = relaxed(simd, cell, toll, &min(simd, above, below));
            changes = with_changes(simd, &changes, cell, &across);
            carried = relaxed(simd, &across, toll, &carried);
            *cell = carried;
        }
        if changes != none || unscanned >> y & 1 == 1 {
            for (cell, &toll) in line.iter_mut().zip(tolls).rev() {
                carried = relaxed(simd, cell, toll, &carried);
                *cell = carried;
            }
            unscanned &= !(1 << y);
            stale |= 0b101 << (y - 1) & all_lines;
        }
    }
    stale == 0
}

/// Returns whether the distances have settled within `passes`.
#[inline(always)]
fn sweep_to_and_fro<S: Simd, L: Lane, const N: usize>(
    simd: S,
    floor: &Floor,
    order: &[u32],
    cells: &mut [[L; N]],
    passes: usize,
) -> bool {
    for _ in 0..passes / 2 {
        if !(sweep(simd, floor, cells, order.iter().rev())
            && sweep(simd, floor, cells, order.iter()))
        {
            return true;
        }
    }
    false
}

/// Returns whether any distance got shorter.
#[inline(always)]
fn sweep<'a, S: Simd, L: Lane, const N: usize>(
    simd: S,
    floor: &Floor,
    cells: &mut [[L; N]],
    order: impl Iterator<Item = &'a u32>,
) -> bool {
    let none = [0.into(); N];
    let mut changes = none;
    let stride = small_stride(floor);
    for &cell in order {
        let around = around_mut(cells, cell, stride);
        let row = from_neighbours(simd, around, stride);
        changes = with_changes(simd, &changes, &around[usize::from(stride)], &row);
        around[usize::from(stride)] = row;
    }
    changes != none
}

/// The row of the middle cell of `around`, improved by a step from each of its neighbours.
#[inline(always)]
fn from_neighbours<S: Simd, L: Lane, const N: usize>(
    simd: S,
    around: &[[L; N]],
    stride: u8,
) -> [L; N] {
    let middle = usize::from(stride);
    let [up, left, right, down] = neighbours(middle, middle);
    let vertical = min(simd, &around[up], &around[down]);
    let horizontal = min(simd, &around[left], &around[right]);
    relaxed(simd, &around[middle], 1.into(), &min(simd, &vertical, &horizontal))
}

/// The stride of a small grid, in a form that shows the compiler its range.
#[inline(always)]
fn small_stride(floor: &Floor) -> u8 {
    (floor.stride as u8).max(2)
}

/// The entries from the cell above `cell` to the one below it. One bounds check then covers all of
/// its neighbours.
#[inline(always)]
fn around_mut<T>(cells: &mut [T], cell: u32, stride: u8) -> &mut [T] {
    &mut cells[(cell - u32::from(stride)) as usize..][..2 * usize::from(stride) + 1]
}
