//! The result of one case.

use std::sync::Arc;
use std::time::Duration;

use crate::input::parse::Diagnostic;
use crate::problem::{Answer, Problem};

/// The result of one case, or of a file that could not be read: one row of `solve`'s CSV.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) file: Arc<str>,
    pub(crate) case: Option<u64>,
    pub(crate) problem: Option<Problem>,
    pub(crate) solver: &'static str,
    pub(crate) outcome: Outcome,
    pub(crate) measures: Option<Measures>,
    pub(crate) check: Option<Check>,
    pub(crate) diagnostic: Option<Box<Diagnostic>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Answered(Answer),
    /// Bad input, or past the product's limits.
    Invalid,
    /// Past the solver's limits or the time limit, or contradicted by `--verify`.
    Error,
}

/// What is known of a case that could be read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measures {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) targets: u32,
    pub(crate) parse_ns: u64,
    pub(crate) solve_ns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Pass,
    Fail,
    /// There is no answer file.
    Missing,
    /// The answer file cannot be read, which fails the case and is trouble too.
    Unreadable,
}

/// How the diagnostic of a [`Check::Unreadable`] begins.
pub(crate) const UNREADABLE_ANSWER: &str = "the answer file ";

impl Record {
    /// The file's path as it was given or found.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The case's number in its file, from 1; `None` for a fault of the whole file.
    pub fn case(&self) -> Option<u64> {
        self.case
    }

    /// The problem, if the file was read far enough to tell.
    pub fn problem(&self) -> Option<Problem> {
        self.problem
    }

    /// The answer. Where there is none, [`Self::message`] says why.
    pub fn answer(&self) -> Option<Answer> {
        match self.outcome {
            Outcome::Answered(answer) => Some(answer),
            Outcome::Invalid | Outcome::Error => None,
        }
    }

    /// What is wrong with the case, if anything.
    pub fn message(&self) -> Option<String> {
        self.diagnostic.as_ref().map(ToString::to_string)
    }

    /// The time that the solver took for this case alone.
    pub fn solve_time(&self) -> Duration {
        Duration::from_nanos(self.measures.map_or(0, |measures| measures.solve_ns))
    }

    /// Appends what the contest's judge expects for this case, if it has an answer.
    #[inline]
    pub(crate) fn write_answer(&self, out: &mut Vec<u8>) {
        if let (Some(problem), Some(case), Some(answer)) = (self.problem, self.case, self.answer())
        {
            problem.rules().write_answer(case, answer, out);
        }
    }
}

impl Outcome {
    /// The statuses, in the order of [`Self::index`].
    pub(crate) const NAMES: [&str; 4] = ["solved", "unreachable", "invalid", "error"];

    pub(crate) fn index(self) -> usize {
        match self {
            Self::Answered(Answer::Solved { .. }) => 0,
            Self::Answered(Answer::Unreachable) => 1,
            Self::Invalid => 2,
            Self::Error => 3,
        }
    }
}

impl Check {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail | Self::Unreadable => "fail",
            Self::Missing => "missing",
        }
    }
}
