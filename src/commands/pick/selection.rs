//! Which cases of which files are wanted.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, ensure};

use super::case_numbers::CaseNumbers;
use super::slowest::SlowestRows;
use crate::input::corpus::{Corpus, Filter, Input, Recognition};
use crate::results::CsvReader;
use crate::results::read::CaseColumns;

/// The files to pick from, each with its wanted cases.
pub(crate) struct Sources {
    pub(crate) corpus: Corpus,
    wanted: Wanted,
}

enum Wanted {
    FromEveryInput(CaseNumbers),
    /// For each of the corpus's PATHs.
    ByPath(Vec<CaseNumbers>),
}

/// Which rows of a CSV are kept. The default keeps all.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowFilter {
    pub(crate) failed: bool,
    pub(crate) slowest: Option<u64>,
}

impl Sources {
    /// The cases with these `numbers` in every input, or all cases if there are no numbers.
    pub(crate) fn numbered(corpus: Corpus, numbers: &[u64]) -> Self {
        let mut wanted = CaseNumbers::default();
        if numbers.is_empty() {
            wanted.add(None);
        }
        numbers.iter().for_each(|&number| wanted.add(Some(number)));
        Self { corpus, wanted: Wanted::FromEveryInput(wanted.sorted()) }
    }

    /// The cases that the rows of `csv` name. `complain` is told of each row that cannot be read.
    pub(crate) fn from_results(
        csv: &Path,
        filter: RowFilter,
        recognition: Recognition,
        mut complain: impl FnMut(Error),
    ) -> Result<Self> {
        let mut csv = CsvReader::open(csv)?;
        let columns = CaseColumns::find(&csv)?;
        ensure!(
            !filter.failed || columns.tell_failures(),
            "{}: --failed needs a column `status`, `check` or `verdict`",
            csv.name()
        );
        ensure!(
            filter.slowest.is_none() || columns.have_times(),
            "{}: --slowest needs a column `solve_ns` or `wall_ns`",
            csv.name()
        );

        let mut files = WantedFiles::default();
        let mut slowest = filter.slowest.map(SlowestRows::new);
        let mut position = 0;
        while let Some(row) = csv.next_row() {
            position += 1;
            match (row.and_then(|row| columns.read(&row)), &mut slowest) {
                (Err(error), _) => complain(error),
                (Ok(row), _) if row.case == Some(0) => {
                    complain(anyhow!("{}: a row names case 0, but cases count from 1", row.file));
                }
                (Ok(row), _) if filter.failed && !row.status.is_failure() => {}
                (Ok(row), None) => files.add(row.file, row.case),
                (Ok(row), Some(slowest)) => {
                    if let Some(time) = row.time_ns {
                        slowest.offer((time, Reverse(position)), (row.file, row.case));
                    }
                }
            }
        }
        for (file, case) in slowest.into_iter().flat_map(SlowestRows::into_csv_order) {
            files.add(file, case);
        }
        let corpus = Corpus::find_with(&files.paths, &Filter::default(), recognition);
        let numbers = files.numbers.into_iter().map(CaseNumbers::sorted).collect();
        Ok(Self { corpus, wanted: Wanted::ByPath(numbers) })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Input, &CaseNumbers)> {
        self.corpus.inputs_by_path().enumerate().flat_map(|(path, inputs)| {
            let numbers = match &self.wanted {
                Wanted::FromEveryInput(numbers) => numbers,
                Wanted::ByPath(by_path) => &by_path[path],
            };
            inputs.iter().map(move |input| (input, numbers))
        })
    }

    /// The wanted cases, if they are the same for every input.
    pub(super) fn numbers_for_all(&self) -> Option<&CaseNumbers> {
        match &self.wanted {
            Wanted::FromEveryInput(numbers) => Some(numbers),
            Wanted::ByPath(_) => None,
        }
    }
}

/// The files that rows have named, in the order of their first rows.
#[derive(Default)]
struct WantedFiles {
    paths: Vec<PathBuf>,
    numbers: Vec<CaseNumbers>,
    indices: HashMap<PathBuf, usize>,
}

impl WantedFiles {
    fn add(&mut self, file: String, case: Option<u64>) {
        let index = *self.indices.entry(file.into()).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            self.numbers.push(CaseNumbers::default());
            self.paths.len() - 1
        });
        self.numbers[index].add(case);
    }
}
