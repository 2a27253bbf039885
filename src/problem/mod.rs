//! Where a case is solved: the traits [`Rules`] and [`Solver`], and a folder for each problem.

mod annotations;
mod bomb_man;
#[cfg(test)]
mod conformance;
mod crafting_mines;
mod format;
mod grid_rules;
mod mistake;
pub(crate) mod own;
mod registry;
mod solver;

use crate::generators::Catalogue;
use crate::grid::Grid;
pub(crate) use annotations::{Annotations, Mark, Role};
pub(crate) use format::{Field, Format, SizeLimits, Symbols, write_number};
pub(crate) use grid_rules::{GridRules, LegalSizes, NumberRule, Piece};
pub(crate) use mistake::{EdgeCase, Mistake};
pub use registry::Problem;
pub(crate) use solver::{AUTO, REFERENCE, SolverInfo};
pub use solver::{Answer, BeyondLimits, Solver};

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

    /// Works out a best plan and plays it under the literal rules. Returns what the plan achieves,
    /// or the rule that it breaks.
    fn replayed_answer(&self, grid: &Grid) -> Result<Answer, String>;

    /// The same, with the plan described for drawing.
    fn annotated_plan(&self, grid: &Grid) -> Result<(Answer, Annotations), String>;

    fn catalogue(&self) -> &'static Catalogue;

    fn mistakes(&self) -> &'static [Mistake];

    /// Its edge cases beyond those that every problem has.
    fn edge_cases(&self) -> &'static [EdgeCase];
}
