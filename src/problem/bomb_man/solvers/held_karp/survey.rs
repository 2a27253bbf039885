//! A first look at a small grid: whether it leads to every crate, and how best to sweep it.

use std::hint::select_unpredictable;

use crate::grid::Grid;
use crate::problem::bomb_man::solvers::layout::{Floor, neighbours};

/// The longest side of a grid that is swept.
pub(super) const SMALL_SIDE: usize = 32;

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
    /// Surveys `grid`, which `floor` has loaded. False if walls keep some crate out of reach.
    pub(super) fn take(&mut self, grid: &Grid, floor: &Floor) -> bool {
        self.is_roomy = 3 * grid.open_bits().count() >= 2 * grid.area();
        if self.is_roomy {
            self.order.clear();
            self.radius = 0;
            return reaches_all_targets(grid);
        }
        self.order_cells(floor);
        floor.crates.iter().all(|&cell| self.unvisited[cell] == 0)
    }

    /// A breadth-first search through floor and crates alike, without a branch on the walls.
    fn order_cells(&mut self, floor: &Floor) {
        self.unvisited.clone_from(&floor.open);
        self.order.resize(floor.open.len(), 0);
        let (unvisited, order) = (&mut self.unvisited[..], &mut self.order[..]);
        (unvisited[floor.start], order[0]) = (0, floor.start as u32);
        let (mut head, mut tail, mut ring_end, mut radius) = (0, 1, 1, 0);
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

/// Floods a roomy grid, whose rows are a word each, down and up until every crate is reached or
/// nothing changes.
fn reaches_all_targets(grid: &Grid) -> bool {
    let (open, targets) = (grid.open_bits().words(), grid.target_bits().words());
    let mut reached = [0; SMALL_SIDE];
    reached[grid.start().y] = 1 << grid.start().x;
    loop {
        let (before, mut carried) = (reached, 0);
        for y in (0..open.len()).chain((0..open.len()).rev()) {
            // A carry fills each run to the right. To the left it spreads three cells a visit.
            let seeds = (reached[y] | carried) & open[y];
            carried = ((open[y] + seeds) ^ open[y]) & open[y] | seeds;
            reached[y] = (0..3).fold(carried, |cells, _| cells | cells >> 1 & open[y]);
        }
        let has_all = targets.iter().zip(reached).all(|(targets, reached)| targets & !reached == 0);
        if has_all || reached == before {
            return has_all;
        }
    }
}
