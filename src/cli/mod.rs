//! What the commands share: their context, their common options, and the terminal.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod allocator;
mod args;
mod console;
mod contest;
mod context;
pub(crate) mod failure;
mod open;
mod programs;
pub(crate) mod standings;
mod summary;
pub(crate) mod table;
mod time_limit;
pub(crate) mod values;

pub(crate) use args::{
    CommandLine, InputArgs, Patterns, ProgramArgs, ReferenceArgs, ResultArgs, ShapeArgs,
    TaskInputArgs, ToolArgs, ValidatorArgs,
};
pub(crate) use console::{
    BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, PLAIN, Unit, breakdown, name_mistakes,
};
pub(crate) use contest::ProblemSummary;
pub(crate) use context::{Context, Exit};
pub(crate) use open::{Opened, Purpose, Request, ensure_no_sources};
pub(crate) use summary::{JsonArgs, Summary};
pub(crate) use time_limit::{HUNG_AFTER, TimedRun};
