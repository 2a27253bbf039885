//! Bomb man's solvers.

mod dijkstra;
mod held_karp;
mod reference;
mod tree;

pub(super) use held_karp::{HeldKarp, MAX_CRATES, MAX_SIDE};

use fearless_simd::Level;

use crate::grid::Grid;
use crate::problem::{AUTO, Answer, REFERENCE, Solver, SolverInfo};

/// To place a bomb and set it off at once.
const BOMB_SECONDS: u8 = 2;

const HELD_KARP: SolverInfo = SolverInfo {
    name: "held-karp",
    about: "vectorised dynamic programming over sets of crates; no limit of its own",
    effort: |grid| 500 + 10 * grid.area() as u64 + 20 * crate_sets(grid),
    build_on: |level| Box::new(HeldKarp::on(level)),
};

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the fastest: held-karp, or a formula where a small grid has no loop",
        build_on: auto,
        ..HELD_KARP
    },
    SolverInfo {
        name: REFERENCE,
        about: "the literal rules, waiting bomb included; cells x cells x 2^crates up to 2^28",
        effort: |grid| 30 * (grid.area() as u64).pow(2) * crate_sets(grid),
        build_on: |_| Box::new(reference::solve),
    },
    SolverInfo {
        name: "dijkstra",
        about: "the textbook search over (cell, destroyed crates); cells x 2^crates up to 2^29",
        effort: |grid| 10 * grid.area() as u64 * crate_sets(grid),
        build_on: |_| Box::new(dijkstra::Dijkstra::default()),
    },
    HELD_KARP,
];

fn auto(level: Level) -> Box<dyn Solver> {
    let mut table = HeldKarp::on(level);
    Box::new(move |grid: &Grid| match tree::seconds(level, grid) {
        Some(seconds) => Ok(Answer::of_cost(Some(seconds))),
        None => table.solve(grid),
    })
}

fn crate_sets(grid: &Grid) -> u64 {
    1 << grid.target_count().min(MAX_CRATES)
}
