//! A CSV of results that can be read several times, even if it came through a pipe.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result};
use rawzip::{FileReader, RangeReader};

use super::bench_csv::{SampleColumns, SampleRow};
use super::case_row::{CaseColumns, CaseRow};
use super::csv_reader::{CsvReader, Row};
use super::kind::CsvKind;
use super::run_file::RunFile;
use crate::support::files::{STDIN_NAME, is_standard_stream};
use crate::support::units::path_text;

pub(crate) struct ResultCsv {
    pub(crate) path: PathBuf,
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) kind: CsvKind,
    /// What its run file says. `Err` if that is there but cannot be read.
    pub(crate) run: Result<Option<RunFile>>,
    /// A temporary file with the contents of a pipe.
    copy: Option<Arc<FileReader>>,
}

impl ResultCsv {
    /// Opens `path`, or standard input for `-`, and finds out which command wrote it.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut csv = Self::of_any_kind(path)?;
        let header = csv.reader()?;
        csv.kind = CsvKind::of(&|name| header.has(name)).with_context(|| {
            format!(
                "{}: the first row is not a header of solve (with `status` and `solver`), \
                 judge (`verdict`, `wall_ns`) or bench (`workload`, `contestant`)",
                csv.name
            )
        })?;
        Ok(csv)
    }

    /// Opens a CSV that may have lost columns, and so need not show its kind.
    pub(crate) fn of_any_kind(path: &Path) -> Result<Self> {
        let name = if is_standard_stream(path) { STDIN_NAME.into() } else { path_text(path) };
        let copy = copy_of_pipe(path).with_context(|| format!("cannot read {name}"))?;
        let run = if copy.is_some() {
            Ok(None)
        } else {
            RunFile::path(path).is_file().then(|| RunFile::load(path)).transpose()
        };
        Ok(Self { path: path.to_owned(), name: name.into(), kind: CsvKind::Solve, run, copy })
    }

    /// What to say if its run did not reach its end.
    pub(crate) fn shortfall(&self) -> Option<String> {
        Some(format!("the run of {} {}", self.name, self.summary()?.shortfall()?))
    }

    pub(super) fn came_through_pipe(&self) -> bool {
        self.copy.is_some()
    }

    pub(crate) fn summary(&self) -> Option<&RunFile> {
        self.run.as_ref().ok()?.as_ref()
    }

    /// The rows of a CSV of `solve` or `judge`. Those that cannot be read go to `observe`.
    pub(crate) fn cases<'a>(
        &self,
        observe: &'a dyn Fn(ReadEvent),
    ) -> Result<impl Iterator<Item = CaseRow> + use<'a>> {
        let csv = self.reader()?;
        let columns = CaseColumns::complete(&csv, self.kind)?;
        // Without a `program` column, only the run file knows the command.
        let command = self.summary().and_then(|run| run.option("exec")).map(str::to_owned);
        let command = command.filter(|_| self.kind == CsvKind::Judge && !csv.has("program"));
        let read = move |row: &Row| {
            let mut row = columns.read(row)?;
            row.contestant.extend(command.as_deref());
            Ok(row)
        };
        Ok(rows(csv, read, observe))
    }

    /// The rows of a CSV of `bench`. Those that cannot be read go to `observe`.
    pub(crate) fn samples<'a>(
        &self,
        observe: &'a dyn Fn(ReadEvent),
    ) -> Result<impl Iterator<Item = SampleRow> + use<'a>> {
        let csv = self.reader()?;
        let columns = SampleColumns::find(&csv)?;
        Ok(rows(csv, move |row| columns.read(row), observe))
    }

    pub(crate) fn reader(&self) -> Result<CsvReader> {
        match &self.copy {
            Some(file) => CsvReader::new(&self.name, RangeReader::new(file.clone(), 0..u64::MAX)),
            None => CsvReader::open(&self.path),
        }
    }
}

fn rows<T>(
    mut csv: CsvReader,
    read: impl Fn(&Row) -> Result<T>,
    observe: &dyn Fn(ReadEvent),
) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || {
        loop {
            match csv.next_row()?.and_then(|row| read(&row)) {
                Ok(row) => {
                    observe(ReadEvent::Row);
                    return Some(row);
                }
                Err(fault) => observe(ReadEvent::RowError(&fault)),
            }
        }
    })
}

/// `None` for a regular file, which can simply be opened again.
fn copy_of_pipe(path: &Path) -> io::Result<Option<Arc<FileReader>>> {
    let mut pipe: Box<dyn Read> = match is_standard_stream(path) {
        true => Box::new(io::stdin()),
        false if fs::metadata(path)?.is_file() => return Ok(None),
        false => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    Ok(Some(Arc::new(copy.into())))
}

/// What happens while CSVs are read.
pub(crate) enum ReadEvent<'a> {
    /// A row was read.
    Row,
    /// A row or a whole file could not be read, and is left out.
    RowError(&'a Error),
}
