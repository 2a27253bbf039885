//! What became of one program on one file, and its row in the CSV of `judge`.

use std::io::{self, Write};
use std::time::Duration;

use super::RowWriter;
use super::case_row::CaseRow;
use super::kind::Status;
use crate::exec::{Clock, Execution, Program, Ruling};
use crate::input::parse::Diagnostic;

/// An accepted row's message is one of these and a number, if the checker gave it a score.
const SCORE: &str = "score ";
const SCORE_MULTIPLIER: &str = "score multiplier ";

#[derive(Clone)]
pub(crate) struct JudgeRow {
    pub(crate) file: String,
    /// The program's position on the command line, from 0.
    pub(crate) program: usize,
    pub(crate) outcome: Result<(Ruling, Usage), NoVerdict>,
    /// Whether it is from an earlier run, and so is in the CSV already.
    pub(crate) is_kept: bool,
}

#[derive(Clone)]
pub(crate) enum NoVerdict {
    /// The file cannot be read.
    Invalid(Diagnostic),
    /// Why this run of a submission cannot be ruled on, such as that the checker crashed.
    Unjudged(String),
    /// See [`Status::Skipped`].
    Skipped,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) memory: u64,
}

impl Usage {
    pub(crate) fn of(execution: &Execution) -> Self {
        Self { wall: execution.wall, cpu: execution.cpu, memory: execution.memory }
    }

    pub(crate) fn time(&self, clock: Clock) -> Duration {
        clock.choose(self.wall, self.cpu)
    }
}

impl JudgeRow {
    pub(crate) const SUSPECT_ANSWER_FILE: &str =
        "; gridmill agrees with the program, so check the answer file";

    /// Whether it has a verdict other than `AC`.
    pub(crate) fn is_failure(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|(ruling, _)| !ruling.is_accepted())
    }

    /// Whether it is a failure that the answer file is not to blame for.
    pub(crate) fn is_programs_fault(&self) -> bool {
        let is_suspect = |ruling: &Ruling| ruling.message.ends_with(Self::SUSPECT_ANSWER_FILE);
        self.is_failure() && self.outcome.as_ref().is_ok_and(|(ruling, _)| !is_suspect(ruling))
    }

    pub(crate) fn write(
        &self,
        row: &mut RowWriter<impl Write>,
        program: &Program,
    ) -> io::Result<()> {
        let (verdict, usage, message, case) = match &self.outcome {
            Ok((ruling, usage)) => {
                (ruling.verdict.name(), Some(usage), message_of(ruling), ruling.case)
            }
            Err(NoVerdict::Invalid(fault)) => ("", None, fault.to_string(), None),
            Err(NoVerdict::Unjudged(cause)) => ("", None, [Status::UNJUDGED, cause].concat(), None),
            Err(NoVerdict::Skipped) => {
                (Status::SKIPPED, None, "not run, after a failure in this group".to_owned(), None)
            }
        };
        row.text(&self.file);
        row.text(verdict);
        row.number(usage.map(|usage| usage.wall.as_nanos()));
        row.number(usage.map(|usage| usage.cpu.as_nanos()));
        row.number(usage.map(|usage| usage.memory));
        row.text(&message);
        row.text(program.typed());
        row.number(case);
        row.end()
    }

    /// Returns `None` if [`Self::write`] cannot have made `row`.
    pub(crate) fn of_row(row: CaseRow, program: usize) -> Option<Self> {
        let outcome = match row.status.verdict() {
            None if row.status == Status::Skipped => Err(NoVerdict::Skipped),
            None => Err(match row.message.strip_prefix(Status::UNJUDGED) {
                Some(cause) => NoVerdict::Unjudged(cause.to_owned()),
                None => NoVerdict::Invalid(Diagnostic::general(row.message)),
            }),
            Some(verdict) => {
                let [wall, cpu] = [row.time_ns?, row.cpu_ns?].map(Duration::from_nanos);
                let mut ruling =
                    Ruling::new(verdict, row.message, row.case.map(|case| case as usize));
                let number_after = |label| ruling.message.strip_prefix(label)?.parse().ok();
                if ruling.is_accepted() {
                    ruling.score = number_after(SCORE);
                    ruling.score_multiplier = number_after(SCORE_MULTIPLIER);
                }
                Ok((ruling, Usage { wall, cpu, memory: row.memory_bytes? }))
            }
        };
        Some(Self { file: row.file, program, outcome, is_kept: true })
    }
}

fn message_of(ruling: &Ruling) -> String {
    match (ruling.score, ruling.score_multiplier) {
        (Some(score), _) => format!("{SCORE}{score}"),
        (_, Some(share)) => format!("{SCORE_MULTIPLIER}{share}"),
        _ => ruling.message.clone(),
    }
}
