//! The two traits of the core: [`Rules`] for a problem and [`Solver`] for a way to solve it.

mod annotations;
mod bomb_man;
#[cfg(test)]
mod conformance;
mod crafting_mines;
mod format;
mod mistake;
mod registry;
mod solver;

pub(crate) use annotations::{Annotations, Mark, Role};
pub(crate) use format::{Field, Format, SizeLimits, Symbols, write_number};
pub(crate) use mistake::{EdgeCase, Mistake};
pub use registry::Problem;
pub(crate) use solver::{AUTO, REFERENCE, SolverInfo};
pub use solver::{Answer, BeyondLimits, Solver};

use crate::generators::Catalogue;
use crate::grid::{Direction, Grid};

/// One action of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Step(Direction),
    /// Leave a charge on one's own cell.
    Arm,
    /// Set the charge off.
    Fire,
}

/// All that the commands know of a problem.
pub(crate) trait Rules: Sync {
    fn name(&self) -> &'static str;

    /// The task, in a line.
    fn about(&self) -> &'static str;

    fn format(&self) -> &'static Format;

    /// [`AUTO`] comes first, and then the others from the plainest to the cleverest.
    fn solvers(&self) -> &'static [SolverInfo];

    /// Appends what the contest's judge expects for the `case`th case of a file, from 1.
    fn write_answer(&self, case: u64, answer: Answer, out: &mut Vec<u8>);

    /// How many words an answer has that begins with `first`; `None` if none begins so.
    fn answer_words(&self, first: &str) -> Option<usize>;

    /// The moves of a best solution; `None` if the goal cannot be reached.
    fn plan(&self, grid: &Grid) -> Result<Option<Vec<Move>>, BeyondLimits>;

    /// Plays `plan` under the literal rules, and returns what it achieves or the rule it breaks.
    fn replay(&self, grid: &Grid, plan: &[Move]) -> Result<Answer, String>;

    /// Tells a sound `plan` in the problem's own terms.
    fn annotate(&self, grid: &Grid, plan: &[Move]) -> Annotations;

    fn catalogue(&self) -> &'static Catalogue;

    fn mistakes(&self) -> &'static [Mistake];

    /// Its edges beyond those that every problem has.
    fn edge_cases(&self) -> &'static [EdgeCase];

    /// What a best plan achieves when it is played.
    fn replayed_answer(&self, grid: &Grid) -> Result<Answer, String> {
        match self.plan(grid).map_err(|refusal| refusal.to_string())? {
            Some(plan) => self.replay(grid, &plan),
            None => Ok(Answer::Unreachable),
        }
    }
}
