//! Runs other people's programs, and rules on what they do.
//!
//! A [`Tester`] runs the program under test on a [`Test`] and gives a verdict. `judge`, `stress`,
//! `bench` and `hunt` all go through it. A [`Tool`] runs a program that is trusted, such as a
//! reference solution, whose failure is an error and never a verdict.

mod any_problem;
mod checker;
mod comparison;
pub(crate) mod contestant;
mod crash_report;
mod error_output;
mod input_format;
mod mistake_matcher;
mod own_problem;
pub(crate) mod process;
mod program;
mod test_file;
mod tester;
mod tool;
pub(crate) mod verdict;

pub(crate) use any_problem::{AnyProblem, Cases};
pub(crate) use checker::Checker;
pub(crate) use comparison::quoted;
pub(crate) use input_format::InputFormat;
pub(crate) use mistake_matcher::MistakeMatcher;
pub(crate) use own_problem::OwnProblem;
pub(crate) use process::{Clock, Execution, ExitReason, ResourceLimits};
pub(crate) use program::Program;
pub(crate) use test_file::TestFile;
pub(crate) use tester::{Comparator, RunDefaults, Test, TestResult, Tester};
pub(crate) use tool::{Tool, ToolError, ToolRole};
pub(crate) use verdict::{FailureKind, Ruling, Verdict};
