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
mod work;

use crate::problem::{AUTO, REFERENCE, SolverInfo};
pub(super) use auto::best_tour;
pub(crate) use work::WorkMeter;
pub(super) use work::{MAX_CRATES, MAX_SIDE};
use work::{distance_work, for_each_set, search_work, table_work};

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the fastest: a formula where there is no loop, or the best of the others",
        estimated_ns: |grid| distance_work(grid) + auto::expected_work(grid.target_count()),
        build_on: |level| Box::new(auto::Auto::on(level)),
    },
    SolverInfo {
        name: REFERENCE,
        about: "the literal rules, waiting bomb included; cells x cells x 2^crates up to 2^28",
        estimated_ns: |grid| for_each_set(grid.target_count(), 30 * (grid.area() as u64).pow(2)),
        build_on: |_| Box::new(reference::solve),
    },
    SolverInfo {
        name: "dijkstra",
        about: "the textbook search over (cell, destroyed crates); cells x 2^crates up to 2^29",
        estimated_ns: |grid| for_each_set(grid.target_count(), 10 * grid.area() as u64),
        build_on: |_| Box::new(dijkstra::Dijkstra::default()),
    },
    SolverInfo {
        name: "held-karp",
        about: "vectorised dynamic programming over sets of crates; up to 20 crates",
        estimated_ns: |grid| distance_work(grid) + table_work(grid.target_count()),
        build_on: |level| Box::new(held_karp::HeldKarp::on(level)),
    },
    SolverInfo {
        name: "branch-and-bound",
        about: "a search pruned by a Lagrangian bound; up to 256 MB and 20 billion steps",
        estimated_ns: |grid| distance_work(grid) + search_work(grid.target_count()),
        build_on: |level| Box::new(branch_and_bound::BranchAndBound::on(level)),
    },
];
