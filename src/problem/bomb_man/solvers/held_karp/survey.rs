//! A first look at a small grid: whether it leads to every crate, and how best to sweep it.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch};

use crate::grid::Grid;
use crate::problem::bomb_man::solvers::layout::{Cells, Floor, neighbours};

#[derive(Default)]
pub(super) struct Survey {
    /// At most a third of a roomy grid is wall. Its routes are nearly straight, so it is scanned
    /// row by row and needs no order.
    pub(super) is_roomy: bool,
    /// Otherwise, the cells that can be reached, nearest to the start first.
    pub(super) order: Vec<u32>,
    /// How far the last of them is from the start.
    pub(super) radius: u32,
    unvisited: Vec<u8>,
}

impl Survey {
    /// Surveys `grid`, and has `floor` load it. False if walls keep some crate out of reach.
    pub(super) fn take(&mut self, level: Level, grid: &Grid, floor: &mut Floor) -> bool {
        self.is_roomy = 3 * grid.open_bits().count() >= 2 * grid.area();
        if self.is_roomy {
            self.order.clear();
            self.radius = 0;
            floor.load(grid);
            return dispatch!(level, simd => reaches_all_crates(simd, grid));
        }
        // No route leads through a dead end, and in a maze they are much of the floor.
        let routes = dispatch!(level, simd => {
            let [start, crates, open] = Cells::of_grid(simd, grid);
            open.without_dead_ends(start | crates).rows()
        });
        floor.load_part(grid, &routes[..grid.height()]);
        self.order_cells(floor);
        floor.crates.iter().all(|&cell| self.unvisited[cell] == 0)
    }

    /// A breadth-first search through floor and crates alike, without a branch on the walls.
    fn order_cells(&mut self, floor: &Floor) {
        self.unvisited.clone_from(&floor.open);
        self.order.resize(floor.open.len(), 0);
        let unvisited = &mut self.unvisited[..];
        let order = &mut self.order[..];
        unvisited[floor.start] = 0;
        order[0] = floor.start as u32;
        let mut head = 0;
        let mut tail = 1;
        let mut ring_end = 1;
        let mut radius = 0;
        while head < tail {
            for next in neighbours(order[head] as usize, floor.stride) {
                order[tail] = next as u32;
                tail += usize::from(std::mem::take(&mut unvisited[next]));
            }
            head += 1;
            radius += u32::from(head == ring_end);
            ring_end = select_unpredictable(head == ring_end, tail, ring_end);
        }
        self.order.truncate(tail);
        self.radius = radius;
    }
}

/// Floods a small grid until every crate is reached or nothing changes.
#[inline(always)]
fn reaches_all_crates<S: Simd>(simd: S, grid: &Grid) -> bool {
    let [mut reached, crates, open] = Cells::of_grid(simd, grid);
    loop {
        let before = reached;
        for _ in 0..8 {
            reached = reached | reached.neighbours() & open;
        }
        let has_all = (crates & reached ^ crates).is_empty();
        if has_all || (before ^ reached).is_empty() {
            return has_all;
        }
    }
}
