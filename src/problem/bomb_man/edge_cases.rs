//! The edge cases that a good test set of Bomb man includes.

use crate::grid::{Grid, Point};
use crate::problem::EdgeCase;

pub(super) const ALL: &[EdgeCase] = &[
    EdgeCase {
        name: "four crates around one cell",
        holds: |grid, answer| {
            let is_ringed = |site: Point| site.neighbours().iter().all(|&at| grid.is_target(at));
            answer.cost().is_some() && grid.open_bits().ones().any(is_ringed)
        },
    },
    EdgeCase {
        name: "a crate that can be reached only through another",
        holds: |grid, answer| answer.cost().is_some() && has_hidden_crate(grid),
    },
];

/// Whether some crate cannot be bombed until another has been destroyed.
pub(super) fn has_hidden_crate(grid: &Grid) -> bool {
    let free = grid.floor_bits().region(grid.start());
    grid.targets().any(|target| !target.neighbours().iter().any(|&at| free.get(at)))
}
