//! Reads the CSVs of `solve`, `judge` and `bench` for the commands that analyse them.
//!
//! Such a CSV may have been through a spreadsheet or a database since it was written, so columns
//! are found by name. Resuming and merging need a CSV exactly as it was written, and do not use
//! these readers.

mod case_row;
mod run_summary;
mod sample_row;
mod status;

use anyhow::{Result, bail};

use super::csv_reader::CsvReader;
pub(crate) use case_row::{CaseColumns, CaseRow};
pub(crate) use run_summary::RunSummary;
pub(crate) use sample_row::{NotTimed, Sample, SampleColumns, SampleRow, StopReason};
pub(crate) use status::Status;

/// The command that wrote a CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CsvKind {
    Solve,
    Judge,
    Bench,
}

impl CsvKind {
    /// Goes by pairs of columns, since a user may have added a `status` or `verdict` of their own.
    pub(crate) fn of(csv: &CsvReader) -> Result<Self> {
        let has = |columns: [&str; 2]| columns.iter().all(|column| csv.has(column));
        Ok(if has(["workload", "contestant"]) {
            Self::Bench
        } else if has(["verdict", "wall_ns"]) {
            Self::Judge
        } else if has(["status", "solver"]) {
            Self::Solve
        } else {
            bail!(
                "{}: the first row is not a header of solve (with `status` and `solver`), \
                 judge (`verdict`, `wall_ns`) or bench (`workload`, `contestant`)",
                csv.name()
            )
        })
    }

    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Solve => "solve",
            Self::Judge => "judge",
            Self::Bench => "bench",
        }
    }
}
