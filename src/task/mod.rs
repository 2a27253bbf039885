//! One description of a problem, which every command that makes or runs tests works on.
//!
//! ```text
//! a built-in name ─┐          Task
//! a problem file ──┤            format       reads, writes and draws an input
//! a package ───────┼───────▶    generator    a program that makes inputs
//! `--raw` ─────────┤            validators   say whether an input is a legal test
//! flags, on top ───┘            reference    gives the right output, where no solver does
//!                               comparison   words, or a checker
//!                               limits
//!                               tests        its own, in groups and with settings for each
//!                               submissions  with what is expected of each
//! ```
//!
//! A part may be absent, and a program among them is prepared only when a command first uses it.

mod contestant;
mod description;
mod format;
mod oracle;
mod own_tests;
mod package;
mod panics;
mod reader;
mod record;
mod rule_file;
mod source;
mod validation;

pub(crate) use contestant::{
    Attempt, Contestant, NoAnswer, ReadySolver, SolverFactory, distinct_names, is_time_up,
};
pub(crate) use description::{Concern, DEFAULT_LIMITS, DerivedLimit, Submission, Task};
pub(crate) use format::{CaseSize, Cases, InputFormat};
pub(crate) use oracle::{Oracle, TestFile};
pub(crate) use own_tests::InvalidInput;
pub(crate) use package::PACKAGE_LAYOUTS;
pub(crate) use panics::caught;
pub(crate) use reader::read_answer_file;
pub(crate) use source::TaskSource;
