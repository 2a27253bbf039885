//! The rules taken literally: measure the distance to every cell, then choose among the diamonds.

use std::collections::VecDeque;

use crate::grid::{Cell, Grid};
use crate::problem::{Answer, BeyondLimits};
use crate::support::{deadline, memory};

const MAX_CELLS: usize = 1 << 26;

/// The cells that are visited between two looks at the deadline.
const CELLS_BETWEEN_CHECKS: usize = 1 << 15;

pub(super) fn solve(grid: &Grid) -> Result<Answer, BeyondLimits> {
    if grid.area() > MAX_CELLS {
        return Err(BeyondLimits::new("2^26 cells"));
    }
    let _lease = memory::lease(grid.area() * size_of::<Option<u32>>())?;
    let mut blocks: Vec<Option<u32>> = vec![None; grid.area()];
    blocks[grid.index(grid.start())] = Some(0);
    let mut queue = VecDeque::from([(grid.start(), 0)]);
    let mut visited = 0;
    while let Some((at, so_far)) = queue.pop_front() {
        visited += 1;
        if visited % CELLS_BETWEEN_CHECKS == 0 {
            deadline::check()?;
        }
        for next in at.neighbours() {
            if grid.cell(next) != Cell::Wall && blocks[grid.index(next)].is_none() {
                blocks[grid.index(next)] = Some(so_far + 1);
                queue.push_back((next, so_far + 1));
            }
        }
    }
    let reached = grid.targets().filter_map(|at| Some((blocks[grid.index(at)]?, at)));
    Ok(match reached.min_by_key(|&(blocks, at)| (blocks, at.x, at.y)) {
        Some((cost, at)) => Answer::Solved { cost, target: Some(at) },
        None => Answer::Unreachable,
    })
}
