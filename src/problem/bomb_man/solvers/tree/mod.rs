//! The answer by formula, where exactly one route leads to each cell.
//!
//! # The idea
//!
//! A crate in a tree can be approached only from the start's side, so the site of its bomb is
//! fixed. The best walk goes out and back along each branch that leads to a site, except that it
//! ends at the farthest one:
//!
//! ```text
//!     x.Y...x       the routes to the 3 sites cover 5 steps, and the farthest is 3 away:
//!     ###.###       2 * 5 - 3 steps and 3 bombs make 13 seconds
//!     ###x###
//! ```
//!
//! # Why it is right
//!
//! Every walk must visit every site, and a depth-first walk visits a site before the cells behind
//! its crates.

mod large;
mod small;

use fearless_simd::Level;

use super::BOMB_SECONDS;
use crate::grid::Grid;
use crate::problem::Answer;

pub(super) struct TreeFormula {
    level: Level,
    large: large::TreeSearch,
}

impl TreeFormula {
    pub(super) fn on(level: Level) -> Self {
        Self { level, large: large::TreeSearch::default() }
    }

    /// The answer for a grid with crates, unless a loop may matter.
    pub(super) fn answer(&mut self, grid: &Grid) -> Option<Answer> {
        if grid.width().max(grid.height()) <= small::SIDE {
            small::seconds(self.level, grid).map(|seconds| Answer::of_cost(Some(seconds)))
        } else {
            self.large.answer(grid)
        }
    }
}

/// The formula, from the steps that the routes to all sites cover and those to the farthest.
#[inline(always)]
fn tour_seconds(covered: u32, farthest: u32, sites: u32) -> u32 {
    2 * covered - farthest + u32::from(BOMB_SECONDS) * sites
}
