//! Where a case is solved: the traits [`Rules`](rules::Rules) and [`Solver`], and a folder for each
//! problem.

mod bomb_man;
#[cfg(test)]
mod conformance;
mod crafting_mines;
mod format;
mod grid_rules;
mod own;
mod registry;
mod rules;
mod solver;

pub(crate) use format::{Field, Format, SizeLimits, Symbols, write_number};
pub(crate) use grid_rules::{GridRules, LegalSizes, NumberRule, Piece};
pub(crate) use own::{GridFormat, HeaderField, HeaderPart, ProblemFile};
pub use registry::Problem;
pub(crate) use rules::{Annotations, Mistake, Role};
pub(crate) use solver::{AUTO, REFERENCE, SolverInfo};
pub use solver::{Answer, BeyondLimits, Solver};
