//! Crafting Mines' solvers.

mod bfs;
mod reference;
mod tiled;

use crate::grid::Grid;
use crate::problem::{AUTO, REFERENCE, SolverInfo};
use tiled::{Strategy, Tiled};

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the fastest: tile-astar and tile-bfs in turns, favouring the one that suits the map",
        effort: |grid| effort(grid, 1),
        build_on: |level| Box::new(Tiled::on(level, Strategy::Both)),
    },
    SolverInfo {
        name: REFERENCE,
        about: "measures the way to every cell, then chooses; up to 2^26 cells",
        effort: |grid| effort(grid, 20),
        build_on: |_| Box::new(reference::solve),
    },
    SolverInfo {
        name: "bfs",
        about: "the textbook breadth-first search; no limit of its own",
        effort: |grid| effort(grid, 10),
        build_on: |_| Box::new(bfs::Bfs::default()),
    },
    SolverInfo {
        name: "tile-astar",
        about: "A* from the diamonds over 8x8 bit tiles, best on open ground; up to 2^22 diamonds",
        effort: |grid| effort(grid, 2),
        build_on: |level| Box::new(Tiled::on(level, Strategy::AStar)),
    },
    SolverInfo {
        name: "tile-bfs",
        about: "breadth first over 8x8 bit tiles, best in corridors; no limit of its own",
        effort: |grid| effort(grid, 4),
        build_on: |level| Box::new(Tiled::on(level, Strategy::Bfs)),
    },
];

fn effort(grid: &Grid, per_cell: u64) -> u64 {
    200 + per_cell * grid.area() as u64
}
