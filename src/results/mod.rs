//! Where results are written: rows, CSVs and run files, with sharding, resuming and merging.

mod bench_csv;
mod case_row;
mod csv_reader;
mod csv_writer;
mod fingerprint;
pub(crate) mod grading;
mod judge_csv;
mod kind;
mod load;
pub(crate) mod output;
mod provenance;
mod result_csv;
mod resume;
mod run_file;
mod run_log;
mod run_plan;
mod shard;
mod solve_csv;
mod stored_rows;
mod tools;

pub(crate) use bench_csv::{NotTimed, Sample, SampleColumns, SampleRow, StopReason};
pub(crate) use case_row::{CaseColumns, CaseRow};
pub(crate) use csv_reader::{CsvReader, whole_lines};
pub(crate) use csv_writer::{RowBuffer, RowWriter};
pub(crate) use judge_csv::{JudgeRow, NoVerdict, Usage};
pub(crate) use kind::{CsvKind, Status};
pub(crate) use load::RunRows;
pub(crate) use output::{AtomicFile, Output, OutputGuard, OutputKind};
pub(crate) use provenance::{CaseDescription, Proof, Provenance};
pub(crate) use result_csv::{ReadEvent, ResultCsv};
pub(crate) use run_file::{RunFile, RunNotes};
pub(crate) use run_log::RunLog;
pub(crate) use run_plan::{Changes, RunPlan, RunStart};
pub(crate) use shard::{Selection, Shard};
pub use solve_csv::Record;
pub(crate) use solve_csv::{Measures, Outcome};
