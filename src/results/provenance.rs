//! Tells whether a file is still the one that a CSV's rows were made from. `pick` and `report` ask
//! before they hand out or draw a case.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, bail};

use super::case_row::CaseRow;
use super::fingerprint::{InputRecord, plain_spelling};
use super::load::{InputRecords, input_records};
use super::result_csv::ResultCsv;
use super::run_file::RunFile;
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::problem::{Answer, Problem};

/// What is known of the files that the rows of one CSV name.
pub(crate) struct Provenance<'a> {
    csv: &'a ResultCsv,
    /// What the run read of each input, by the input's path.
    records: HashMap<String, InputRecord>,
    /// Whether some input has changed, and the run file cannot tell which.
    has_unknown_change: bool,
}

/// How a case of a file is shown to be the one that its row is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Proof {
    /// The file has the hash that the run recorded, which settles it for every case.
    Hash,
    /// There is no hash, so each case must fit the [`CaseDescription`] in its row.
    Description,
}

impl<'a> Provenance<'a> {
    /// The relative paths of `csv` start at `folder`.
    pub(crate) fn new(csv: &'a ResultCsv, folder: &Path) -> Self {
        let mut provenance = Self { csv, records: HashMap::new(), has_unknown_change: false };
        let by_path = |record: InputRecord| {
            let path = folder.join(&*record.file);
            (plain_spelling(&path.to_string_lossy()).into_owned(), record)
        };
        match csv.summary().and_then(|_| input_records(&csv.path, folder).ok()) {
            Some(InputRecords::Known(all)) => {
                provenance.records.extend(all.into_iter().map(by_path))
            }
            Some(InputRecords::SomeChanged) => provenance.has_unknown_change = true,
            Some(InputRecords::Unknown) | None => {}
        }
        provenance
    }

    /// Fails, with the cause, if no case of `input` can be taken for a row's own.
    pub(crate) fn of(&self, input: &Input) -> Result<Proof> {
        let csv = &self.csv.name;
        if self.has_unknown_change {
            bail!("some input or answer file has changed since the run of {csv}");
        }
        match self.records.get(&*plain_spelling(&input.name())) {
            Some(record) if !input.is_stream() && record.describes(input) => Ok(Proof::Hash),
            Some(_) => bail!("the file has changed since the run of {csv}"),
            None if self.is_newer(input) => bail!("the file has changed since {csv} was written"),
            None => Ok(Proof::Description),
        }
    }

    fn is_newer(&self, input: &Input) -> bool {
        // Results that come through a pipe have no date.
        if input.is_stream() || self.csv.came_through_pipe() {
            return false;
        }
        // A CSV may have been saved again since the run, which its run file has not.
        let results = [self.csv.path.clone(), RunFile::path(&self.csv.path)];
        let written = results.iter().filter_map(|path| fs::metadata(path).ok()?.modified().ok());
        last_change(input.file()) > written.min()
    }
}

/// When the file was last written or, where the system records that, moved into its place.
fn last_change(path: &Path) -> Option<SystemTime> {
    let found = fs::metadata(path).ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let seconds = found.ctime().try_into().ok()?;
        let moved = std::time::Duration::new(seconds, found.ctime_nsec() as u32);
        found.modified().ok().max(SystemTime::UNIX_EPOCH.checked_add(moved))
    }
    #[cfg(not(unix))]
    found.modified().ok()
}

/// What a row of `solve` says of its case.
#[derive(Clone, Copy)]
pub(crate) struct CaseDescription {
    /// The width and the height.
    size: (u64, u64),
    targets: u64,
    /// `None` if the row is a failure, whose answer may be wrong.
    answer: Option<Answer>,
}

impl CaseDescription {
    /// `None` for a row of `judge`, and for one that has lost these columns.
    pub(crate) fn of(row: &CaseRow) -> Option<Self> {
        let answer = row.answer().filter(|_| !row.status.is_failure());
        Some(Self { size: row.size?, targets: row.targets?, answer })
    }

    /// Solves `grid` if its size and its number of targets fit.
    pub(crate) fn fits(&self, problem: Problem, grid: &Grid) -> bool {
        self.size == (grid.width() as u64, grid.height() as u64)
            && self.targets == grid.target_count() as u64
            && self
                .answer
                .is_none_or(|answer| problem.auto().build().solve(grid).ok() == Some(answer))
    }
}
