//! What the commands share: their context, their common options, and the terminal.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod allocator;
mod args;
mod console;
mod context;
pub(crate) mod failure;
mod packages;
mod programs;
mod summary;
pub(crate) mod table;
pub(crate) mod values;

pub(crate) use args::{
    CommandLine, InputArgs, Patterns, ProgramArgs, ReferenceArgs, ResultArgs, ShapeArgs,
    TaskInputArgs, ToolArgs, ValidatorArgs,
};
pub(crate) use console::{
    BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, PLAIN, Unit, breakdown, name_mistakes,
};
pub(crate) use context::{Context, Exit};
pub(crate) use packages::PackagePart;
pub(crate) use summary::{JsonArgs, Summary};
