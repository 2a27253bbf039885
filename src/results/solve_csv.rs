//! The CSV of `solve`: the result of one case, and its row.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use super::case_row::CaseRow;
use super::csv_writer::RowWriter;
use super::kind::Status;
use crate::input::parse::Diagnostic;
use crate::input::{Check, UNREADABLE_ANSWER};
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
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measures {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) targets: u32,
    pub(crate) parse_ns: u64,
    pub(crate) solve_ns: u64,
}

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
    /// Its place in [`Status::OF_SOLVE`].
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Answered(Answer::Solved { .. }) => 0,
            Self::Answered(Answer::Unreachable) => 1,
            Self::Invalid => 2,
            Self::Error => 3,
        }
    }
}

impl Record {
    pub(crate) fn write(&self, row: &mut RowWriter<impl Write>) -> io::Result<()> {
        let (answer, measures) = (self.answer(), self.measures);
        let target = answer.and_then(Answer::target);
        row.text(&self.file);
        row.number(self.case);
        row.text(self.problem.map_or("", Problem::name));
        row.text(self.solver);
        row.text(Status::OF_SOLVE[self.outcome.index()].0);
        row.number(answer.and_then(Answer::cost));
        row.number(target.map(|target| target.x));
        row.number(target.map(|target| target.y));
        row.number(measures.map(|measures| measures.width));
        row.number(measures.map(|measures| measures.height));
        row.number(measures.map(|measures| measures.targets));
        row.number(measures.map(|measures| measures.parse_ns));
        row.number(measures.map(|measures| measures.solve_ns));
        row.text(self.check.map_or("", Check::name));
        row.text(&self.message().unwrap_or_default());
        row.end()
    }

    /// As much of a record as a resumed run needs. `None` if [`Self::write`] cannot have made
    /// `row`.
    pub(crate) fn of_row(row: CaseRow) -> Option<Self> {
        let outcome = match (row.answer(), row.status) {
            (Some(answer), _) => Outcome::Answered(answer),
            (None, Status::InvalidInput) => Outcome::Invalid,
            (None, Status::SolverError) => Outcome::Error,
            (None, _) => return None,
        };
        let is_unreadable = row.message.starts_with(UNREADABLE_ANSWER);
        let check = row.check.map(|check| {
            if check == Check::Fail && is_unreadable { Check::Unreadable } else { check }
        });
        let measures = row.time_ns.map(|solve_ns| Measures { solve_ns, ..Measures::default() });
        let (file, case, problem) = (row.file.into(), row.case, Problem::named(&row.problem).ok());
        Some(Self { file, case, problem, solver: "", outcome, measures, check, diagnostic: None })
    }
}
