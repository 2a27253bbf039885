//! Which cases of which files are wanted.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, ensure};

use crate::cli::{Context, Patterns};
use crate::input::corpus::{Corpus, Input};
use crate::results::{CaseColumns, CaseDescription, CaseRow, ResultCsv};
use crate::task::InputFormat;

/// The files to pick from, each with its wanted cases.
pub(crate) struct Sources {
    pub(super) corpus: Arc<Corpus>,
    wanted: Wanted,
    /// Whether the cases are wanted for their results, and not just named by a list.
    pub(super) has_results: bool,
}

enum Wanted {
    FromEveryInput(WantedCases),
    /// For each of the corpus's PATHs.
    ByPath(Vec<WantedCases>),
}

/// Which rows of a CSV are kept. The default keeps all.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowFilter {
    pub(crate) failed: bool,
    pub(crate) slowest: Option<u64>,
}

impl Sources {
    /// The cases with these `numbers` in every input, or all cases if there are no numbers.
    pub(crate) fn numbered(corpus: Arc<Corpus>, numbers: &[u64]) -> Self {
        let numbered = numbers.iter().map(|&number| WantedCase { number, description: None });
        let wanted = WantedCases { is_all: numbers.is_empty(), numbered: numbered.collect() };
        Self { corpus, wanted: Wanted::FromEveryInput(wanted.sorted()), has_results: false }
    }

    /// The cases that the rows of `results` name.
    pub(super) fn from_results(
        results: &ResultCsv,
        filter: RowFilter,
        format: &InputFormat,
        context: &Context,
    ) -> Result<Self> {
        let on_error = |error: Error| context.console.error(format_args!("{error:#}"));
        let mut csv = results.reader()?;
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
                (Err(error), _) => on_error(error),
                (Ok(row), _) if row.case == Some(0) => {
                    on_error(anyhow!("{}: a row names case 0, but cases count from 1", row.file));
                }
                (Ok(row), _) if filter.failed && !row.status.is_failure() => {}
                (Ok(row), None) => files.add(&row),
                (Ok(row), Some(slowest)) => {
                    if let Some(time) = row.time_ns {
                        slowest.offer((time, Reverse(position)), (row.file.clone(), row.case), row);
                    }
                }
            }
        }
        for row in slowest.into_iter().flat_map(SlowestRows::into_csv_order) {
            files.add(&row);
        }
        // No path would mean standard input.
        let corpus = match files.paths.is_empty() {
            true => Arc::default(),
            false => context.find(&files.paths, &Patterns::default(), format)?,
        };
        context.outputs().protect_corpus(corpus.clone(), true);
        let wanted = Wanted::ByPath(files.cases.into_iter().map(WantedCases::sorted).collect());
        Ok(Self { corpus, wanted, has_results: columns.tell_failures() || columns.have_times() })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Input, &WantedCases)> {
        self.corpus.inputs_by_path().enumerate().flat_map(|(path, inputs)| {
            let numbers = match &self.wanted {
                Wanted::FromEveryInput(numbers) => numbers,
                Wanted::ByPath(by_path) => &by_path[path],
            };
            inputs.iter().map(move |input| (input, numbers))
        })
    }

    /// The wanted cases, if they are the same for every input.
    pub(super) fn numbers_for_all(&self) -> Option<&WantedCases> {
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
    cases: Vec<WantedCases>,
    indices: HashMap<PathBuf, usize>,
}

impl WantedFiles {
    fn add(&mut self, row: &CaseRow) {
        let index = *self.indices.entry(row.file.clone().into()).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            self.cases.push(WantedCases::default());
            self.paths.len() - 1
        });
        let cases = &mut self.cases[index];
        match row.case {
            Some(number) => {
                cases.numbered.push(WantedCase { number, description: CaseDescription::of(row) });
            }
            None => cases.is_all = true,
        }
    }
}

/// The wanted cases of one file.
#[derive(Default)]
pub(super) struct WantedCases {
    pub(super) is_all: bool,
    /// Those that were asked for by their numbers. A case is here once for each row that names it.
    numbered: Vec<WantedCase>,
}

pub(super) struct WantedCase {
    number: u64,
    pub(super) description: Option<CaseDescription>,
}

impl WantedCases {
    /// The same cases by rising numbers, as the queries below need them.
    fn sorted(mut self) -> Self {
        self.numbered.sort_unstable_by_key(|case| case.number);
        self
    }

    /// Whether a row describes each of the cases.
    pub(super) fn are_described(&self) -> bool {
        !self.is_all && self.numbered.iter().all(|case| case.description.is_some())
    }

    /// The requests for the case with this `number`.
    pub(super) fn with_number(&self, number: u64) -> &[WantedCase] {
        let start = self.numbered.partition_point(|case| case.number < number);
        let end = self.numbered.partition_point(|case| case.number <= number);
        &self.numbered[start..end]
    }

    /// The lowest case above `number` that was asked for by its number.
    pub(super) fn first_after(&self, number: u64) -> Option<u64> {
        let next = self.numbered.partition_point(|case| case.number <= number);
        self.numbered.get(next).map(|case| case.number)
    }
}

/// A file, and a case of it or `None` for all.
type RowTarget = (String, Option<u64>);

/// A row's time, and its position in the CSV. Of equally slow rows, the earlier ranks higher.
type Rank = (u64, Reverse<u64>);

/// The slowest rows so far. A case that has several rows, one for each program, counts once.
struct SlowestRows {
    max: u64,
    ranking: BTreeSet<(Rank, RowTarget)>,
    ranks: HashMap<RowTarget, (Rank, CaseRow)>,
}

impl SlowestRows {
    pub(super) fn new(max: u64) -> Self {
        Self { max, ranking: BTreeSet::new(), ranks: HashMap::new() }
    }

    pub(super) fn offer(&mut self, rank: Rank, target: RowTarget, row: CaseRow) {
        let is_full = self.ranking.len() as u64 == self.max;
        if is_full && self.ranking.first().is_some_and(|(lowest, _)| *lowest > rank)
            || self.ranks.get(&target).is_some_and(|(earlier, _)| *earlier > rank)
        {
            return;
        }
        if let Some((earlier, _)) = self.ranks.insert(target.clone(), (rank, row)) {
            self.ranking.remove(&(earlier, target.clone()));
        } else if is_full && let Some((_, fastest)) = self.ranking.pop_first() {
            self.ranks.remove(&fastest);
        }
        self.ranking.insert((rank, target));
    }

    fn into_csv_order(self) -> impl Iterator<Item = CaseRow> {
        let mut rows = Vec::from_iter(self.ranks.into_values());
        rows.sort_unstable_by_key(|&((_, Reverse(position)), _)| position);
        rows.into_iter().map(|(_, row)| row)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn holds_exactly_the_numbers_that_were_added(added in prop::collection::vec(1..20_u64, 0..30)) {
            let numbered = added.iter().map(|&number| WantedCase { number, description: None });
            let numbers = WantedCases { is_all: false, numbered: numbered.collect() }.sorted();
            for case in 1..22 {
                prop_assert_eq!(!numbers.with_number(case).is_empty(), added.contains(&case));
                let next = added.iter().copied().filter(|&later| later > case).min();
                prop_assert_eq!(numbers.first_after(case), next);
            }
        }
    }
}
