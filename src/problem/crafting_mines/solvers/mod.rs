//! Crafting Mines' solvers.

mod bfs;
mod crawl;
mod portfolio;
mod reference;
mod search;
mod tile_astar;
mod tile_bfs;
mod tiles;

pub(super) use search::MAX_SIDE;
use search::Search;

use crate::grid::Grid;
use crate::problem::{AUTO, REFERENCE, SolverInfo};

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the fastest: crawl, tile-astar and tile-bfs in turns, favouring the one that suits the map",
        effort: |grid| effort(grid, 1),
        build_on: portfolio::Portfolio::solver,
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
        build_on: |_| Box::new(bfs::TextbookBfs::default()),
    },
    SolverInfo {
        name: "crawl",
        about: "breadth first, two steps at a time and without branches, best in mazes; no limit of its own",
        effort: |grid| effort(grid, 3),
        build_on: crawl::Crawl::solver,
    },
    SolverInfo {
        name: "tile-astar",
        about: "A* from the diamonds over 8x8 bit tiles, best on open ground; no limit of its own",
        effort: |grid| effort(grid, 2),
        build_on: tile_astar::TileAStar::solver,
    },
    SolverInfo {
        name: "tile-bfs",
        about: "breadth first over 8x8 bit tiles, best in straight corridors; no limit of its own",
        effort: |grid| effort(grid, 4),
        build_on: tile_bfs::TileBfs::solver,
    },
];

fn effort(grid: &Grid, per_cell: u64) -> u64 {
    200 + per_cell * grid.area() as u64
}
