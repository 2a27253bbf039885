//! Checks that need no second solver: replaying a plan, and the metamorphic checks, which change
//! the grid in a way whose effect on the answer is known. Each gives a complaint that reads on
//! from the solver's name.

use crate::generators::StableRng;
use crate::grid::{Cell, Grid, Symmetry};
use crate::problem::{Answer, Problem};
use crate::task::{NoAnswer, SolverFactory, caught};

/// A thorough check removes up to this many walls, one at a time.
const WALLS_TRIED: usize = 16;

/// A solver's answer to a case.
pub(super) struct SolverAnswer<'a> {
    pub(super) solver: SolverFactory<'a>,
    pub(super) grid: &'a Grid,
    pub(super) answer: Answer,
    /// Whether to try every variation of the grid instead of one.
    pub(super) is_thorough: bool,
}

impl SolverAnswer<'_> {
    /// The best plan, played by the literal rules, achieves the answer.
    pub(super) fn check_plan(&self, problem: Problem) -> Option<String> {
        match caught(|| problem.rules().replayed_answer(self.grid)).flatten() {
            Ok(played) if played == self.answer => None,
            Ok(played) => Some(format!("says {}, but the best plan gives {played}", self.answer)),
            Err(fault) => Some(format!("says {}, but {fault}", self.answer)),
        }
    }

    /// Turning or mirroring the grid keeps the cost.
    pub(super) fn check_turning(&self) -> Option<String> {
        let count = if self.is_thorough { Symmetry::ALL.len() } else { 1 };
        self.rng().sample(Symmetry::ALL.len() - 1, count).find_map(|index| {
            let symmetry = Symmetry::ALL[index + 1];
            let other = self.differs(&symmetry.of_grid(self.grid), |other| {
                other.cost() != self.answer.cost()
            })?;
            Some(format!("says {}, but {other} when the grid is {}", self.answer, symmetry.name()))
        })
    }

    /// Removing a wall never raises the cost.
    pub(super) fn check_wall_removal(&self) -> Option<String> {
        let cost = |answer: Answer| answer.cost().unwrap_or(u32::MAX);
        let walls = self.grid.open_bits().inverted();
        self.rng().cells(&walls, if self.is_thorough { WALLS_TRIED } else { 1 }).find_map(|wall| {
            let mut opened = self.grid.clone();
            opened.set(wall, Cell::Floor);
            let other = self.differs(&opened, |other| cost(other) > cost(self.answer))?;
            Some(format!("says {}, but {other} without the wall at {wall}", self.answer))
        })
    }

    /// What the solver makes of `variation`, if that `is_wrong` or a panic.
    fn differs(&self, variation: &Grid, is_wrong: impl Fn(Answer) -> bool) -> Option<String> {
        match self.solver.build().solve(variation) {
            Ok(answer) => is_wrong(answer).then(|| answer.to_string()),
            Err(NoAnswer::Panicked(panic)) => Some(panic),
            Err(_) => None,
        }
    }

    /// The grid alone decides which variation is tried, so that a failure can be repeated.
    fn rng(&self) -> StableRng {
        StableRng::new(
            self.grid.open_bits().count() as u64,
            self.grid.index(self.grid.start()) as u64,
        )
    }
}
