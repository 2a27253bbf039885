//! Bomb man's solvers.

mod auto;
mod branch_and_bound;
mod dijkstra;
mod held_karp;
mod layout;
mod reference;
#[cfg(test)]
mod tests;
mod tree;

pub(super) use auto::best_tour;

use crate::grid::Grid;
use crate::problem::{AUTO, BeyondLimits, REFERENCE, SolverInfo};

/// A set of crates is a 64-bit word, of which one bit is kept to stand for walls.
pub(super) const MAX_CRATES: usize = 63;
pub(super) const MAX_SIDE: usize = 256;

/// The time to place a bomb and set it off at once.
const BOMB_SECONDS: u8 = 2;

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the fastest: a formula where there is no loop, or the best of the others",
        effort: |grid| distance_work(grid) + auto::expected_work(grid.target_count()),
        build_on: |level| Box::new(auto::Auto::on(level)),
    },
    SolverInfo {
        name: REFERENCE,
        about: "the literal rules, waiting bomb included; cells x cells x 2^crates up to 2^28",
        effort: |grid| for_each_set(grid.target_count(), 30 * (grid.area() as u64).pow(2)),
        build_on: |_| Box::new(reference::solve),
    },
    SolverInfo {
        name: "dijkstra",
        about: "the textbook search over (cell, destroyed crates); cells x 2^crates up to 2^29",
        effort: |grid| for_each_set(grid.target_count(), 10 * grid.area() as u64),
        build_on: |_| Box::new(dijkstra::Dijkstra::default()),
    },
    SolverInfo {
        name: "held-karp",
        about: "vectorised dynamic programming over sets of crates; up to 20 crates",
        effort: |grid| distance_work(grid) + table_work(grid.target_count()),
        build_on: |level| Box::new(held_karp::HeldKarp::on(level)),
    },
    SolverInfo {
        name: "branch-and-bound",
        about: "a search pruned by a Lagrangian bound; up to 256 MB and 20 billion steps",
        effort: |grid| distance_work(grid) + search_work(grid.target_count()),
        build_on: |level| Box::new(branch_and_bound::BranchAndBound::on(level)),
    },
];

/// Refuses a grid that is larger than any solver takes, or has more than `most_crates`.
#[inline]
fn check_size(grid: &Grid, most_crates: usize) -> Result<(), BeyondLimits> {
    if grid.target_count() > most_crates || grid.width().max(grid.height()) > MAX_SIDE {
        return Err(BeyondLimits::new(format!("{most_crates} crates and sides of {MAX_SIDE}")));
    }
    Ok(())
}

/// `work` for every set of `crates`. It stops at about a day, so that sums of it cannot overflow.
#[inline]
fn for_each_set(crates: usize, work: u64) -> u64 {
    work.saturating_mul(1 << crates.min(MAX_CRATES)).min(1 << 46)
}

fn distance_work(grid: &Grid) -> u64 {
    500 + (grid.area() * (4 + grid.target_count())) as u64
}

/// The work of a table whose rows are one vector each.
#[inline]
fn table_work(crates: usize) -> u64 {
    for_each_set(crates, crates as u64)
}

/// The usual work of the pruned search, which was fitted to its times on 20x20 grids.
fn search_work(crates: usize) -> u64 {
    20_000 + 10 * (crates as u64).pow(4)
}
