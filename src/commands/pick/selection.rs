//! Which cases of which files are wanted.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::cli::{Context, Patterns, values};
use crate::input::corpus::{Corpus, Input};
use crate::results::{CaseColumns, CaseDescription, CaseRow, ResultCsv};
use crate::support::order::Order;
use crate::task::InputFormat;

/// The files to pick from, each with its wanted cases.
pub(super) struct Sources {
    pub(super) corpus: Arc<Corpus>,
    /// What rows want of each of the corpus's PATHs. It is empty if there is no CSV.
    by_path: Vec<WantedCases>,
    /// What is wanted of every input if there is no CSV.
    pub(super) of_every_input: WantedCases,
    /// Whether the cases are wanted for their results, and not just named by a list.
    pub(super) has_results: bool,
}

#[derive(clap::Args)]
pub(super) struct RowFilter {
    /// Keep only the rows that are failures, such as wrong answers and time-outs
    #[arg(long, requires = "results", conflicts_with = "paths")]
    failed: bool,

    /// Keep only the N slowest cases. If several solvers or programs ran a case, its longest time
    /// counts
    #[arg(long, value_name = "N", value_parser = values::count())]
    #[arg(requires = "results", conflicts_with = "paths")]
    slowest: Option<u64>,
}

impl Sources {
    /// The cases with these `numbers` in every input, or all cases if there are no numbers.
    pub(super) fn numbered(corpus: Arc<Corpus>, numbers: &[u64]) -> Self {
        let numbered = numbers.iter().map(|&number| WantedCase { number, description: None });
        let wanted = WantedCases { is_all: numbers.is_empty(), numbered: numbered.collect() };
        Self { corpus, by_path: Vec::new(), of_every_input: wanted.sorted(), has_results: false }
    }

    /// The cases that the rows of `results` name.
    pub(super) fn from_results(
        results: &ResultCsv,
        filter: &RowFilter,
        format: &InputFormat,
        context: &Context,
    ) -> Result<Self> {
        let console = &context.console;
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
        let mut slowest = filter.slowest.map(|max| SlowestRows { max, ..SlowestRows::default() });
        while let Some(row) = csv.next_row() {
            match (row.and_then(|row| columns.read(&row)), &mut slowest) {
                (Err(error), _) => console.error(format_args!("{error:#}")),
                (Ok(CaseRow { file, case: Some(0), .. }), _) => {
                    console
                        .error(format_args!("{file}: a row names case 0, but cases count from 1"));
                }
                (Ok(row), _) if filter.failed && !row.status.is_failure() => {}
                (Ok(row), None) => files.add(&row),
                (Ok(row), Some(slowest)) => slowest.offer(row),
            }
        }
        for slow in slowest.into_iter().flat_map(SlowestRows::into_csv_order) {
            files.add(&slow.row);
        }
        // No path would mean standard input.
        let corpus = match files.paths.is_empty() {
            true => Arc::default(),
            false => context.find(&files.paths, &Patterns::default(), format)?,
        };
        context.outputs().protect_corpus(corpus.clone(), true);
        Ok(Self {
            corpus,
            by_path: files.cases.into_iter().map(WantedCases::sorted).collect(),
            of_every_input: WantedCases::default(),
            has_results: columns.tell_failures() || columns.have_times(),
        })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Input, &WantedCases)> {
        self.corpus.inputs_by_path().enumerate().flat_map(|(path, inputs)| {
            let wanted = self.by_path.get(path).unwrap_or(&self.of_every_input);
            inputs.iter().map(move |input| (input, wanted))
        })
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
        self.numbered.order_by_key(|case| case.number);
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

/// The slowest rows so far. A case that has several rows, one for each program, counts once.
#[derive(Default)]
struct SlowestRows {
    max: u64,
    offered: u64,
    /// It holds at most twice as many rows as are wanted.
    rows: Vec<SlowRow>,
}

struct SlowRow {
    position: u64,
    row: CaseRow,
}

impl SlowestRows {
    fn offer(&mut self, row: CaseRow) {
        self.offered += 1;
        if row.time_ns.is_some() {
            self.rows.push(SlowRow { position: self.offered, row });
        }
        if self.rows.len() as u64 / 2 >= self.max {
            self.drop_the_faster();
        }
    }

    /// Of equally slow rows, the earlier stays.
    fn drop_the_faster(&mut self) {
        self.rows.order_by_key(|slow| (Reverse(slow.row.time_ns), slow.position));
        let mut seen = HashSet::new();
        self.rows.retain(|SlowRow { row, .. }| {
            (seen.len() as u64) < self.max && seen.insert((row.file.clone(), row.case))
        });
    }

    fn into_csv_order(mut self) -> Vec<SlowRow> {
        self.drop_the_faster();
        self.rows.order_by_key(|slow| slow.position);
        self.rows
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
