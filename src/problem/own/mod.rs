//! A user's own problem, as a problem file in TOML describes it.

mod file;
mod format;
#[cfg(test)]
mod tests;

pub(crate) use file::ProblemFile;
pub(crate) use format::{GridFormat, HeaderField, HeaderPart};
