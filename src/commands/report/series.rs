//! Sorts the rows of `solve` and `judge` into series: one solver or program on one problem in one
//! run.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::chart::BySize;
use crate::commands::compare::{ByFamily, Entry};
use crate::results::{CaseRow, CsvKind, ResultCsv, Status};
use crate::support::stats::Distribution;

/// The tables of one page have room for so many series.
pub(super) const MAX_LISTED_SERIES: usize = 500;

#[derive(Default)]
pub(super) struct SeriesList {
    /// Whether there are several CSVs, whose series may or may not belong together.
    has_several_csvs: bool,
    /// The series of the CSVs that have been read, and of the one that is being read.
    pub(super) finished: Vec<Series>,
    unfinished: Vec<Series>,
    /// The rows that are in no series, because the page has no room for more.
    pub(super) rows_left_out: u64,
}

#[derive(Default)]
pub(super) struct Series {
    /// The rows of `judge` name no problem.
    pub(super) problem: String,
    pub(super) contestant: String,
    /// The CSVs that its rows are in. There is at least one.
    pub(super) csvs: Vec<Rc<ResultCsv>>,
    /// Whether it is an outside program, whose parsing is not timed apart from its solving.
    pub(super) is_program: bool,
    pub(super) overall: Tally,
    pub(super) families: ByFamily<Tally>,
    pub(super) unreachable: u64,
    /// Like the other distributions, this has only the cases that did not fail.
    pub(super) cpu_times: Distribution,
    pub(super) memory: Distribution,
    pub(super) answers: Distribution,
    pub(super) by_size: BySize,
    /// By a hash of each case's name, a hash of its size. They tell which other CSVs have the case.
    pub(super) cases: HashMap<u64, u64>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) rows: u64,
    pub(super) failed: u64,
    /// Of the cases that did not fail.
    pub(super) times: Distribution,
}

impl SeriesList {
    pub(super) fn new(has_several_csvs: bool) -> Self {
        Self { has_several_csvs, ..Self::default() }
    }

    pub(super) fn add(&mut self, csv: &Rc<ResultCsv>, row: &CaseRow) {
        if !has_contestant(csv.kind, row) {
            return;
        }
        let place = self.unfinished.iter().position(|series| series.has_row(row));
        let place = place.unwrap_or(self.unfinished.len());
        if place == self.unfinished.len() && place < MAX_LISTED_SERIES {
            self.unfinished.push(Series {
                problem: row.problem.clone(),
                contestant: row.contestant.clone(),
                csvs: vec![csv.clone()],
                is_program: row.parse_ns.is_none(),
                ..Series::default()
            });
        }
        let Some(series) = self.unfinished.get_mut(place) else { return self.rows_left_out += 1 };
        series.add(row);
        if self.has_several_csvs {
            let size = FxBuildHasher.hash_one((row.size, row.targets));
            series.cases.insert(Entry::key_of(csv.kind, row) as u64, size);
        }
    }

    /// Files the series of the CSV that has just been read with those of the earlier ones.
    pub(super) fn finish_csv(&mut self) {
        for new in std::mem::take(&mut self.unfinished) {
            match self.finished.iter().position(|series| series.is_continued_by(&new)) {
                Some(index) => self.finished[index].merge(new),
                None if self.finished.len() < MAX_LISTED_SERIES => self.finished.push(new),
                None => self.rows_left_out += new.overall.rows,
            }
        }
    }
}

/// In `solve`, bad input has one row for all contestants, and is the failure of none of them.
pub(super) fn has_contestant(kind: CsvKind, row: &CaseRow) -> bool {
    let is_named = !row.problem.is_empty() && !row.contestant.is_empty();
    kind == CsvKind::Judge || is_named && row.status != Status::InvalidInput
}

impl Series {
    /// The first of its CSVs.
    pub(super) fn csv(&self) -> &Rc<ResultCsv> {
        &self.csvs[0]
    }

    pub(super) fn is_in(&self, csv: &Rc<ResultCsv>) -> bool {
        self.csvs.iter().any(|own| Rc::ptr_eq(own, csv))
    }

    /// Whether `row`, which is from one of its CSVs, is its own.
    pub(super) fn has_row(&self, row: &CaseRow) -> bool {
        self.contestant == row.contestant && self.problem == row.problem
    }

    pub(super) fn has_problem_of(&self, other: &Self) -> bool {
        self.csv().kind == other.csv().kind && self.problem == other.problem
    }

    /// Whether the two are in one CSV, or else share most cases of the smaller one, and their run
    /// files do not show other contents or another problem.
    pub(super) fn has_corpus_of(&self, other: &Self) -> bool {
        if other.csvs.iter().any(|csv| self.is_in(csv)) {
            return true;
        }
        let runs = self.csv().summary().zip(other.csv().summary());
        let differ = runs.is_some_and(|(ours, theirs)| {
            let problems = ours.option("problem").zip(theirs.option("problem"));
            ours.has_other_contents_than(theirs) || problems.is_some_and(|(a, b)| a != b)
        });
        let shared = other.cases.iter().filter(|&(case, size)| self.cases.get(case) == Some(size));
        !differ && 2 * shared.count() > self.cases.len().min(other.cases.len())
    }

    /// Whether `later` is more of the same run, and not a second run to be set beside it.
    fn is_continued_by(&self, later: &Self) -> bool {
        let is_other_shard = |csv: &Rc<ResultCsv>| match csv.summary().zip(later.csv().summary()) {
            Some((ours, theirs)) => ours.is_other_shard_than(theirs),
            // Two people's programs can have the same command, so `judge` needs the run files.
            None => csv.kind == CsvKind::Solve,
        };
        self.has_problem_of(later)
            && self.contestant == later.contestant
            && self.csvs.iter().all(is_other_shard)
            && later.cases.keys().all(|case| !self.cases.contains_key(case))
    }

    fn add(&mut self, row: &CaseRow) {
        self.overall.add(row);
        self.families.entry("", &row.family).add(row);
        if row.status.is_failure() {
            return;
        }
        self.unreachable += u64::from(row.status == Status::Unreachable);
        self.cpu_times.extend(row.cpu_ns);
        self.memory.extend(row.memory_bytes);
        self.answers.extend(row.cost());
        if let Some(((width, height), time)) = row.size.zip(row.time_ns) {
            self.by_size.add(width.saturating_mul(height), time);
        }
    }

    fn merge(&mut self, other: Self) {
        self.csvs.extend(other.csvs);
        self.overall.merge(&other.overall);
        for entry in other.families.iter() {
            self.families.entry("", &entry.family).merge(&entry.figures);
        }
        self.unreachable += other.unreachable;
        self.cpu_times.merge(&other.cpu_times);
        self.memory.merge(&other.memory);
        self.answers.merge(&other.answers);
        self.by_size.merge(&other.by_size);
        self.cases.extend(other.cases);
    }
}

impl Tally {
    fn add(&mut self, row: &CaseRow) {
        self.rows += 1;
        match row.status.is_failure() {
            true => self.failed += 1,
            false => self.times.extend(row.time_ns),
        }
    }

    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.failed += other.failed;
        self.times.merge(&other.times);
    }
}
