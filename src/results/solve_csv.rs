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
    /// The place of its contestant among those of the case, from 0.
    pub(crate) contestant: usize,
    /// Empty unless `gen` wrote the file, and nobody has changed it since.
    pub(crate) family: &'static str,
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
    /// Past the solver's limits or the time limit, contradicted by `--verify`, or a program's run
    /// that gave no answer.
    Error,
}

/// What is known of a case that could be read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measures {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) targets: u32,
    /// `None` for a program, which does its own parsing.
    pub(crate) parse_ns: Option<u64>,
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

    /// Whether it has no answer, or one that failed its check.
    #[inline]
    pub(crate) fn is_failure(&self) -> bool {
        self.answer().is_none() || matches!(self.check, Some(Check::Fail | Check::Unreadable))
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
    /// Writes its row, with the name of its `contestant`.
    pub(crate) fn write(
        &self,
        contestant: &str,
        row: &mut RowWriter<impl Write>,
    ) -> io::Result<()> {
        let target = self.answer().and_then(Answer::target);
        row.text(&self.file);
        row.number(self.case);
        row.name(self.problem.map_or("", Problem::name));
        row.text(contestant);
        row.name(Status::OF_SOLVE[self.outcome.index()].0);
        row.number(self.answer().and_then(Answer::cost));
        row.number(target.map(|target| target.x));
        row.number(target.map(|target| target.y));
        row.number(self.measures.map(|measures| measures.width));
        row.number(self.measures.map(|measures| measures.height));
        row.number(self.measures.map(|measures| measures.targets));
        row.number(self.measures.and_then(|measures| measures.parse_ns));
        row.number(self.measures.map(|measures| measures.solve_ns));
        row.name(self.check.map_or("", Check::name));
        row.text(self.message().as_deref().unwrap_or(""));
        row.name(self.family);
        row.end()
    }

    /// As much of a record as a resumed run needs. `None` if [`Self::write`] cannot have made
    /// `row`.
    pub(crate) fn of_row(row: CaseRow, contestant: usize) -> Option<Self> {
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
        let parse_ns = row.parse_ns;
        let measures =
            row.time_ns.map(|solve_ns| Measures { parse_ns, solve_ns, ..Measures::default() });
        let problem = Problem::named(&row.problem).ok();
        let family = problem.and_then(|it| it.families().find(|family| family.name == row.family));
        let message = Some(row.message).filter(|message| !message.is_empty());
        Some(Self {
            file: row.file.into(),
            case: row.case,
            problem,
            contestant,
            family: family.map_or("", |family| family.name),
            outcome,
            measures,
            check,
            diagnostic: message.map(|message| Diagnostic::general(message).into()),
        })
    }
}
