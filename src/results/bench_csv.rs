//! The CSV of `bench`. A row is one sample of one contestant, or the reason why it has none.
//!
//! A reader that knows only the first seven columns needs numbers in every row, and would take
//! any row for a sample. So the row of a contestant that was not timed has numbers too, but its
//! workload has the status appended, as in `maze (failed)`, which keeps it apart from the samples.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use super::csv_reader::{Column, CsvReader, Row};
use super::csv_writer::RowWriter;

pub(crate) struct SampleRow {
    pub(crate) problem: String,
    pub(crate) workload: String,
    pub(crate) contestant: String,
    pub(crate) result: Result<Sample, NotTimed>,
}

/// One timing of one contestant. The times are for all of its cases together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// From 1. The contestants' samples of one round were taken at nearly the same time.
    pub(crate) round: u64,
    pub(crate) cases: u64,
    /// `None` for an outside program, whose parsing cannot be told from its solving.
    pub(crate) parse: Option<Duration>,
    pub(crate) solve: Duration,
}

/// Why a contestant has no samples on a workload.
#[derive(Clone, Debug)]
pub(crate) struct NotTimed {
    pub(crate) reason: StopReason,
    pub(crate) message: String,
    /// How long the attempt took that ended this way.
    pub(crate) after: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StopReason {
    /// It gave a wrong answer, or a program got some other verdict than AC.
    Failed,
    /// A case is beyond the solver's limits.
    Refused,
    /// The benchmark's time ran out first.
    OutOfTime,
}

impl StopReason {
    pub(crate) const ALL: [Self; 3] = [Self::Failed, Self::Refused, Self::OutOfTime];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Refused => "refused",
            Self::OutOfTime => "out of time",
        }
    }

    fn workload_suffix(self) -> String {
        format!(" ({})", self.name())
    }
}

impl Sample {
    /// In nanoseconds per case, like [`Self::solving`] and [`Self::total`].
    pub(crate) fn parsing(&self) -> Option<f64> {
        self.parse.map(|time| self.per_case(time))
    }

    pub(crate) fn solving(&self) -> f64 {
        self.per_case(self.solve)
    }

    pub(crate) fn total(&self) -> f64 {
        self.solving() + self.parsing().unwrap_or_default()
    }

    fn per_case(&self, time: Duration) -> f64 {
        time.as_nanos().max(1) as f64 / self.cases as f64
    }
}

impl SampleRow {
    /// The status of a row that is a sample.
    pub(crate) const TIMED: &str = "timed";

    pub(crate) const COLUMNS: [&str; 9] = [
        "problem",
        "workload",
        "contestant",
        "round",
        "cases",
        "parse_ns",
        "solve_ns",
        "status",
        "message",
    ];

    pub(crate) fn write(&self, row: &mut RowWriter<impl Write>) -> io::Result<()> {
        let (sample, suffix, status, message) = match &self.result {
            Ok(sample) => (*sample, String::new(), Self::TIMED, ""),
            Err(NotTimed { reason, message, after }) => {
                let attempt = Sample { round: 0, cases: 1, parse: None, solve: *after };
                (attempt, reason.workload_suffix(), reason.name(), message.as_str())
            }
        };
        row.text(&self.problem);
        row.text(&format!("{}{suffix}", self.workload));
        row.text(&self.contestant);
        row.number(Some(sample.round));
        row.number(Some(sample.cases));
        row.number(sample.parse.map(|time| time.as_nanos()));
        row.number(Some(sample.solve.as_nanos()));
        row.text(status);
        row.text(message);
        row.end()
    }
}

/// Where the values of a [`SampleRow`] are in one CSV.
pub(crate) struct SampleColumns {
    problem: Column,
    workload: Column,
    contestant: Column,
    round: Column,
    cases: Column,
    parse_ns: Column,
    solve_ns: Column,
    status: Column,
    message: Column,
}

impl SampleColumns {
    pub(crate) fn find(csv: &CsvReader) -> Result<Self> {
        Ok(Self {
            problem: csv.column("problem")?,
            workload: csv.column("workload")?,
            contestant: csv.column("contestant")?,
            round: csv.optional_column("round")?,
            cases: csv.column("cases")?,
            parse_ns: csv.column("parse_ns")?,
            solve_ns: csv.column("solve_ns")?,
            status: csv.optional_column("status")?,
            message: csv.optional_column("message")?,
        })
    }

    pub(crate) fn read(&self, row: &Row) -> Result<SampleRow> {
        let status = row.word(self.status);
        let workload = row.text(self.workload);
        let solve = Duration::from_nanos(row.required_number(self.solve_ns)?);
        let reason = StopReason::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&status));
        let (workload, result) = match reason {
            Some(reason) => {
                let message = row.text(self.message).into_owned();
                let workload =
                    workload.strip_suffix(&reason.workload_suffix()).unwrap_or(&workload);
                (workload, Err(NotTimed { reason, message, after: solve }))
            }
            None => {
                let cases = row.required_number(self.cases)?;
                if cases == 0 {
                    return Err(row.fault(self.cases, "is too few for a sample"));
                }
                let round = row.number(self.round)?.unwrap_or_default();
                let parse = row.number(self.parse_ns)?.map(Duration::from_nanos);
                (&*workload, Ok(Sample { round, cases, parse, solve }))
            }
        };
        Ok(SampleRow {
            problem: row.word(self.problem).into_owned(),
            workload: workload.to_owned(),
            contestant: row.text(self.contestant).into_owned(),
            result,
        })
    }
}
