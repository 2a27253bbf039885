//! Where results are written: rows, CSVs and run files, with sharding, resuming and merging.

mod bench_csv;
mod case_row;
mod csv_reader;
mod csv_writer;
mod fingerprint;
pub(crate) mod grading;
mod judge_csv;
mod kind;
pub(crate) mod output;
mod provenance;
mod result_csv;
mod resume;
mod run_file;
mod run_log;
mod shard;
mod solve_csv;

pub(crate) use bench_csv::{NotTimed, Sample, SampleColumns, SampleRow, StopReason};
pub(crate) use case_row::{CaseColumns, CaseRow};
pub(crate) use csv_reader::{CsvReader, Row};
pub(crate) use csv_writer::{RowBuffer, RowWriter};
pub(crate) use fingerprint::Checkpoint;
pub(crate) use judge_csv::{JudgeRow, NoVerdict, Usage};
pub(crate) use kind::{CsvKind, Status};
pub(crate) use output::{AtomicFile, Output, OutputGuard, OutputKind};
pub(crate) use provenance::{CaseDescription, Proof, Provenance};
pub(crate) use result_csv::{ReadEvent, ResultCsv};
pub(crate) use resume::{RunStart, whole_lines};
pub(crate) use run_file::{RowsPerInput, RunFile, RunNotes, RunPlan};
pub(crate) use run_log::RunLog;
pub(crate) use shard::{Selection, Shard};
pub use solve_csv::Record;
pub(crate) use solve_csv::{Measures, Outcome};
