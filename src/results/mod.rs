//! Where results are written: rows, CSVs and run files, with sharding, resuming and merging.

mod csv_reader;
mod csv_writer;
mod fingerprint;
mod live;
mod merge;
pub(crate) mod output;
pub(crate) mod read;
mod record;
mod recorder;
mod result_file;
mod resume;
mod run;
mod run_file;
mod shard;
mod solve_row;

pub(crate) use csv_reader::{CsvReader, Row};
pub(crate) use csv_writer::{RowBuffer, RowWriter, unguard};
pub(crate) use fingerprint::{BytesRead, Hashing, InputHasher};
pub(crate) use live::{LiveOutput, Published};
pub(crate) use merge::merge;
pub(crate) use output::{AtomicFile, Output, OutputGuard, OutputKind, SavedTest};
pub use record::Record;
pub(crate) use record::{Check, Measures, Outcome, UNREADABLE_ANSWER};
pub(crate) use result_file::ResultFile;
pub(crate) use run::{RowsPerInput, Run, RunRequest};
pub(crate) use shard::{Selection, Shard};
