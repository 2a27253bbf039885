//! The rules played literally: every action takes a second, and the waiting bomb is in the state.

use std::collections::VecDeque;

use super::work::WorkMeter;
use crate::grid::{Cell, Grid, Point};
use crate::problem::{Answer, BeyondLimits};
use crate::support::memory;

const MAX_STATES: u128 = 1 << 28;
const WORK_PER_STATE: usize = 100;

#[derive(Clone, Copy)]
struct State {
    at: Point,
    bomb: Option<Point>,
    /// A bit for each crate that still stands.
    standing: usize,
}

pub(super) fn solve(grid: &Grid) -> Result<Answer, BeyondLimits> {
    let cells = grid.area();
    let states = (cells as u128 * (cells as u128 + 1)) << grid.target_count().min(64);
    if states > MAX_STATES {
        return Err(BeyondLimits::new("2^28 for cells x cells x 2^crates"));
    }
    let crates: Vec<Point> = grid.targets().collect();
    let crate_bit = |cell| crates.iter().position(|&at| at == cell).map_or(0, |index| 1 << index);
    let number = |state: State| {
        let bomb = state.bomb.map_or(cells, |site| grid.index(site));
        (state.standing * (cells + 1) + bomb) * cells + grid.index(state.at)
    };

    let _lease = memory::lease(states as usize)?;
    let mut seen = vec![false; states as usize];
    let first = State { at: grid.start(), bomb: None, standing: (1 << crates.len()) - 1 };
    seen[number(first)] = true;
    let mut queue = VecDeque::from([(first, 0)]);
    let mut work = WorkMeter::default();
    while let Some((state, seconds)) = queue.pop_front() {
        work.add(WORK_PER_STATE)?;
        if state.standing == 0 {
            return Ok(Answer::of_cost(Some(seconds)));
        }
        let mut act = |next: State| {
            if !std::mem::replace(&mut seen[number(next)], true) {
                queue.push_back((next, seconds + 1));
            }
        };
        for at in state.at.neighbours() {
            if grid.cell(at) != Cell::Wall && state.standing & crate_bit(at) == 0 {
                act(State { at, ..state });
            }
        }
        match state.bomb {
            None => act(State { bomb: Some(state.at), ..state }),
            Some(site) => {
                let destroyed: usize = site.neighbours().map(crate_bit).iter().sum();
                act(State { bomb: None, standing: state.standing & !destroyed, ..state });
            }
        }
    }
    Ok(Answer::Unreachable)
}
