//! Makes tests: turns a seed and a shape into cases, files and suites, and shrinks or mutates cases.

mod any_generator;
mod coverage;
mod enumeration;
mod extremes;
mod files;
mod folder;
mod generator;
mod mutate;
mod own;
mod repair;
mod shape;
mod shrink;
mod spread;
mod suite;
#[cfg(test)]
mod tests;
mod unique;

pub(crate) use any_generator::AnyGenerator;
pub(crate) use coverage::Coverage;
pub(crate) use enumeration::Enumeration;
pub(crate) use extremes::Extremes;
pub(crate) use files::FilePlan;
pub(crate) use folder::{ANSWER_EXTENSIONS, Folder, FolderPlan};
pub(crate) use generator::Extent;
pub use generator::Generator;
pub(crate) use mutate::Mutator;
#[cfg(fuzzing)]
pub use own::fuzzing::try_problem_file;
pub(crate) use own::{Rejections, own_families};
pub use shape::Shape;
pub(crate) use shrink::shrink;
pub(crate) use spread::AnswerSpread;
pub(crate) use suite::suite;
pub(crate) use unique::unique_numbers;
