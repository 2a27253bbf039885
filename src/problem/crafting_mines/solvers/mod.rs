//! Crafting Mines' solvers. Each file or folder opens with its idea and why it is right.
//!
//! `auto` is in [`portfolio`], and [`search`] has the traits through which it runs the others.

mod bfs;
mod crawl;
mod lean_bfs;
mod leap;
mod portfolio;
mod reference;
mod search;
mod sweep;
mod tile_astar;
mod tile_bfs;
mod tiles;
mod walkers;

use crate::grid::Grid;
use crate::problem::{AUTO, REFERENCE, SolverInfo};
use search::Search;

pub(super) const ALL: &[SolverInfo] = &[
    SolverInfo {
        name: AUTO,
        about: "the default: leap, sweep, walkers or crawl while one proves faster than lean-bfs, \
             so that no map is slow",
        estimated_ns: |grid| estimated_ns(grid, 1),
        build_on: portfolio::Portfolio::solver,
    },
    SolverInfo {
        name: REFERENCE,
        about: "measures the distance to every cell, then chooses; up to 2^26 cells",
        estimated_ns: |grid| estimated_ns(grid, 20),
        build_on: |_| Box::new(reference::solve),
    },
    SolverInfo {
        name: "bfs",
        about: "the textbook breadth-first search; no limit of its own",
        estimated_ns: |grid| estimated_ns(grid, 10),
        build_on: |_| Box::new(bfs::TextbookBfs::default()),
    },
    SolverInfo {
        name: "lean-bfs",
        about: "the textbook search with less set-up and fewer branches, never slow; no limit of \
             its own",
        estimated_ns: |grid| estimated_ns(grid, 3),
        build_on: lean_bfs::LeanBfs::solver,
    },
    SolverInfo {
        name: "crawl",
        about: "breadth first, two steps at a time and without branches, good in mazes; no limit of \
             its own",
        estimated_ns: |grid| estimated_ns(grid, 3),
        build_on: crawl::Crawl::solver,
    },
    SolverInfo {
        name: "tile-astar",
        about: "A* from the diamonds over 8x8 bit tiles, good on open ground; no limit of its own",
        estimated_ns: |grid| estimated_ns(grid, 2),
        build_on: tile_astar::TileAStar::solver,
    },
    SolverInfo {
        name: "tile-bfs",
        about: "breadth first over 8x8 bit tiles, good on the family percolation; no limit of its own",
        estimated_ns: |grid| estimated_ns(grid, 4),
        build_on: tile_bfs::TileBfs::solver,
    },
    SolverInfo {
        name: "leap",
        about: "Dijkstra that leaps along straight and diagonal corridors, slow elsewhere; no limit \
             of its own",
        estimated_ns: |grid| estimated_ns(grid, 60),
        build_on: leap::Leap::solver,
    },
    SolverInfo {
        name: "sweep",
        about: "A* by passes over rows of bits, best on open ground and slow in mazes; no limit of \
             its own",
        estimated_ns: |grid| estimated_ns(grid, 20),
        build_on: sweep::Sweep::solver,
    },
    SolverInfo {
        name: "walkers",
        about: "Dijkstra over the junctions of a maze on a lattice, and crawl on any other map; no \
             limit of its own",
        estimated_ns: |grid| estimated_ns(grid, 20),
        build_on: walkers::solver,
    },
];

fn estimated_ns(grid: &Grid, per_cell: u64) -> u64 {
    200 + per_cell * grid.area() as u64
}
