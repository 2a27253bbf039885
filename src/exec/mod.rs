//! Runs other people's programs, and rules on what they do.
//!
//! A [`Tester`] runs the program under test on a [`Test`] and gives a verdict. `judge`, `stress`,
//! `bench` and `hunt` all go through it. A [`Tool`] runs a program that is trusted, such as a
//! reference solution, whose failure is an error and never a verdict. Either may be given
//! as a source file, which is built when it is first needed.

mod cache;
mod checker;
mod comparison;
mod compiler;
mod crash_report;
mod error_output;
mod executable;
mod files;
mod java;
mod language;
mod mistake_matcher;
pub(crate) mod process;
mod program;
mod source;
mod tester;
mod tool;
pub(crate) mod verdict;

pub(crate) use checker::Checker;
pub(crate) use comparison::{CheckFlags, LetterCase, Mismatch, Test, WordRules, quoted};
pub(crate) use compiler::{BuildError, COMPILE_TIME};
pub(crate) use executable::Identity;
pub(crate) use language::is_source_name;
pub(crate) use mistake_matcher::MistakeMatcher;
pub(crate) use process::{Clock, Execution, ExitReason, ResourceLimits};
pub(crate) use program::{FileWriting, LanguageSettings, OutputRule, Program, Streams};
pub(crate) use tester::{Comparison, TestResult, Tester};
pub(crate) use tool::{Convention, Tool, ToolError, ToolRole};
pub(crate) use verdict::{Ruling, Verdict};
