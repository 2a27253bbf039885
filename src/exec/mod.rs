//! Runs other people's programs, and rules on what they do.
//!
//! A [`Tester`] runs the program under test on a [`Test`] and gives a verdict. `judge`, `stress`,
//! `bench` and `hunt` all go through it. A [`Tool`] runs a program that is trusted, such as a
//! reference solution, whose failure is an error and never a verdict.

mod checker;
mod comparison;
mod crash_report;
mod error_output;
mod mistake_matcher;
pub(crate) mod process;
mod program;
mod tester;
mod tool;
pub(crate) mod verdict;

pub(crate) use checker::Checker;
pub(crate) use comparison::{LetterCase, Mismatch, Test, quoted};
pub(crate) use mistake_matcher::MistakeMatcher;
pub(crate) use process::{Clock, Execution, ExitReason, ResourceLimits};
pub(crate) use program::Program;
pub(crate) use tester::{Comparison, TestResult, Tester};
pub(crate) use tool::{Tool, ToolError, ToolRole};
pub(crate) use verdict::{Ruling, Verdict};
