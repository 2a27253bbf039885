//! Makes tests: turns a seed and a shape into cases, files and suites, and shrinks or mutates
//! cases.

mod case_generator;
mod coverage;
mod enumeration;
mod extremes;
mod generator;
mod mutate;
mod own;
mod program;
mod repair;
mod shape;
mod shrink;
mod suite;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use case_generator::{CaseGenerator, unique_numbers};
pub(crate) use coverage::Coverage;
pub(crate) use enumeration::Enumeration;
pub(crate) use extremes::Extremes;
pub(crate) use generator::Extent;
pub use generator::Generator;
pub(crate) use mutate::{GridMutator, Mutant, Mutator, mutator_for};
#[cfg(fuzzing)]
pub use own::fuzzing::try_problem_file;
pub(crate) use own::own_families;
pub(crate) use program::ProgramGenerator;
pub use shape::Shape;
pub(crate) use shrink::{TextJudge, first_found, shrink_grids, shrink_text};
pub(crate) use suite::suite;
