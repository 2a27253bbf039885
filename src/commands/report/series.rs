//! Sorts the rows of `solve` and `judge` into series: one solver or program on one problem in one
//! run. The series that ran on the same corpus form a group, and are compared case by case.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use anyhow::{Error, Result};
use rustc_hash::FxBuildHasher;

use super::case_list::CaseList;
use super::chart::BySize;
use super::text::{self, shortened};
use crate::commands::compare::{ByFamily, CaseComparison, Entry, join};
use crate::results::{CaseRow, CsvKind, ReadEvent, ResultCsv, Status};
use crate::support::files::allow_open_files;
use crate::support::stats::Distribution;

/// The tables of one page have room for so many series.
pub(super) const MAX_LISTED_SERIES: usize = 500;

#[derive(Default)]
pub(super) struct ProblemResults {
    /// Filled by [`Self::match_up`].
    pub(super) groups: Vec<ProblemGroup>,
    /// The rows that are in no series, because the page has no room for more.
    pub(super) rows_left_out: u64,
    /// The series of the CSVs that have been read, and of the one that is being read.
    finished: Vec<Series>,
    unfinished: Vec<Series>,
    /// Whether there are several CSVs, whose series may or may not belong together.
    has_several_csvs: bool,
}

/// The series of one problem on one corpus. The rows of `judge` name no problem.
pub(super) struct ProblemGroup {
    pub(super) kind: CsvKind,
    pub(super) problem: String,
    pub(super) series: Vec<Series>,
    /// `None` if there is only one series.
    pub(super) matchup: Option<Matchup>,
}

pub(super) struct Series {
    kind: CsvKind,
    problem: String,
    pub(super) contestant: String,
    /// The CSVs that its rows are in.
    pub(super) sources: Vec<usize>,
    /// Whether it is an outside program, whose parsing is not timed apart from its solving.
    pub(super) is_program: bool,
    pub(super) rows: u64,
    pub(super) failed: u64,
    pub(super) unreachable: u64,
    /// Like the other distributions, this has only the cases that did not fail.
    pub(super) times: Distribution,
    pub(super) cpu_times: Distribution,
    pub(super) memory: Distribution,
    pub(super) answers: Distribution,
    pub(super) by_size: BySize,
    pub(super) families: ByFamily<FamilyResults>,
    /// By a hash of each case's name, a hash of its size. They tell which other CSVs have the case.
    cases: HashMap<u64, u64>,
}

#[derive(Default)]
pub(super) struct FamilyResults {
    pub(super) rows: u64,
    pub(super) failed: u64,
    pub(super) times: Distribution,
}

impl FamilyResults {
    pub(super) fn mean(&self) -> Option<u64> {
        self.times.sum()?.checked_div(self.times.count())
    }
}

impl ProblemResults {
    pub(super) fn new(has_several_csvs: bool) -> Self {
        Self { has_several_csvs, ..Self::default() }
    }

    pub(super) fn add(&mut self, kind: CsvKind, source: usize, row: &CaseRow) {
        if !has_contestant(kind, row) {
            return;
        }
        let place = self.unfinished.iter().position(|series| series.has_row(row));
        let place = place.unwrap_or(self.unfinished.len());
        if place == self.unfinished.len() && place < MAX_LISTED_SERIES {
            self.unfinished.push(Series::new(kind, source, row));
        }
        let Some(series) = self.unfinished.get_mut(place) else { return self.rows_left_out += 1 };
        series.add(row);
        if self.has_several_csvs {
            let size = FxBuildHasher.hash_one((row.size, row.targets));
            series.cases.insert(Entry::key_of(kind, row) as u64, size);
        }
    }

    /// Files the series of the last of `sources` with those of the earlier ones.
    pub(super) fn finish_source(&mut self, sources: &[ReportedCsv]) {
        for new in std::mem::take(&mut self.unfinished) {
            match self.finished.iter().position(|it| it.is_continued_by(&new, sources)) {
                Some(index) => self.finished[index].merge(new),
                None if self.finished.len() < MAX_LISTED_SERIES => self.finished.push(new),
                None => self.rows_left_out += new.rows,
            }
        }
    }

    /// Forms the groups, compares their series case by case, and adds the disagreements to `cases`.
    pub(super) fn match_up(&mut self, sources: &[ReportedCsv], cases: &mut CaseList) -> Result<()> {
        for series in std::mem::take(&mut self.finished) {
            let is_its_group = |group: &&mut ProblemGroup| {
                (group.kind, &group.problem) == (series.kind, &series.problem)
                    && group.series.iter().any(|other| other.has_corpus_of(&series, sources))
            };
            match self.groups.iter_mut().find(is_its_group) {
                Some(group) => group.series.push(series),
                None => self.groups.push(ProblemGroup {
                    kind: series.kind,
                    problem: series.problem.clone(),
                    series: vec![series],
                    matchup: None,
                }),
            }
        }
        for group in &mut self.groups {
            group.series.iter_mut().for_each(|series| series.cases = HashMap::new());
            if group.series.len() > 1 {
                group.matchup = Some(Matchup::of(group, sources, cases)?);
            }
        }
        Ok(())
    }
}

/// In `solve`, bad input has one row for all contestants, and is the failure of none of them.
fn has_contestant(kind: CsvKind, row: &CaseRow) -> bool {
    kind == CsvKind::Judge
        || row.status != Status::InvalidInput
            && !row.problem.is_empty()
            && !row.contestant.is_empty()
}

impl Series {
    fn new(kind: CsvKind, source: usize, first: &CaseRow) -> Self {
        Self {
            kind,
            problem: first.problem.clone(),
            contestant: first.contestant.clone(),
            sources: vec![source],
            is_program: first.parse_ns.is_none(),
            rows: 0,
            failed: 0,
            unreachable: 0,
            times: Distribution::default(),
            cpu_times: Distribution::default(),
            memory: Distribution::default(),
            answers: Distribution::default(),
            by_size: BySize::default(),
            families: ByFamily::default(),
            cases: HashMap::new(),
        }
    }

    fn has_row(&self, row: &CaseRow) -> bool {
        self.contestant == row.contestant && self.problem == row.problem
    }

    fn add(&mut self, row: &CaseRow) {
        let family = self.families.entry("", &row.family);
        self.rows += 1;
        family.rows += 1;
        if row.status.is_failure() {
            self.failed += 1;
            family.failed += 1;
            return;
        }
        family.times.extend(row.time_ns);
        self.unreachable += u64::from(row.status == Status::Unreachable);
        self.times.extend(row.time_ns);
        self.cpu_times.extend(row.cpu_ns);
        self.memory.extend(row.memory_bytes);
        self.answers.extend(row.cost());
        if let Some(((width, height), time)) = row.size.zip(row.time_ns) {
            self.by_size.add(width.saturating_mul(height), time);
        }
    }

    /// Whether `later` is more of the same run, and not a second run to be set beside it.
    fn is_continued_by(&self, later: &Self, sources: &[ReportedCsv]) -> bool {
        let theirs = sources[later.sources[0]].csv.summary();
        let is_other_shard = |&source: &usize| match sources[source].csv.summary().zip(theirs) {
            Some((ours, theirs)) => ours.is_other_shard_than(theirs),
            // Two people's programs can have the same command, so `judge` needs the run files.
            None => self.kind == CsvKind::Solve,
        };
        (self.kind, &self.problem, &self.contestant)
            == (later.kind, &later.problem, &later.contestant)
            && self.sources.iter().all(is_other_shard)
            && later.cases.keys().all(|case| !self.cases.contains_key(case))
    }

    /// Whether the two are in one CSV, or else share most cases of the smaller one, and their run
    /// files do not show other contents or another problem.
    fn has_corpus_of(&self, other: &Self, sources: &[ReportedCsv]) -> bool {
        if self.sources.iter().any(|source| other.sources.contains(source)) {
            return true;
        }
        let [ours, theirs] = [self, other].map(|it| sources[it.sources[0]].csv.summary());
        let differ = ours.zip(theirs).is_some_and(|(ours, theirs)| {
            let problems = ours.option("problem").zip(theirs.option("problem"));
            ours.has_other_contents_than(theirs) || problems.is_some_and(|(a, b)| a != b)
        });
        let shared = other.cases.iter().filter(|&(case, size)| self.cases.get(case) == Some(size));
        !differ && 2 * shared.count() > self.cases.len().min(other.cases.len())
    }

    fn merge(&mut self, other: Self) {
        self.sources.extend(other.sources);
        self.rows += other.rows;
        self.failed += other.failed;
        self.unreachable += other.unreachable;
        self.times.merge(&other.times);
        self.cpu_times.merge(&other.cpu_times);
        self.memory.merge(&other.memory);
        self.answers.merge(&other.answers);
        self.by_size.merge(&other.by_size);
        for entry in other.families.iter() {
            let family = self.families.entry("", &entry.family);
            family.rows += entry.figures.rows;
            family.failed += entry.figures.failed;
            family.times.merge(&entry.figures.times);
        }
        self.cases.extend(other.cases);
    }
}

impl ProblemGroup {
    /// The series that the others are compared with: the first that got any case right.
    pub(super) fn baseline(&self) -> usize {
        self.series.iter().position(|it| it.failed < it.rows).unwrap_or(0)
    }

    /// The families of the fullest series. There are none if no case has one.
    pub(super) fn families(&self) -> Vec<&str> {
        let lists = self.series.iter().map(|series| series.families.entries());
        let fullest = lists.max_by_key(|entries| entries.len()).unwrap_or_default();
        fullest.iter().map(|entry| entry.family.as_str()).collect()
    }

    /// The time of a series as a multiple of the baseline's, on one `family` or on all cases.
    pub(super) fn ratio(&self, series: usize, family: Option<&str>) -> Option<f64> {
        let comparison = &self.matchup.as_ref()?.comparisons[series];
        match family {
            _ if series == self.baseline() => Some(1.0),
            Some(family) => comparison.families.get(family)?.times.ratio(),
            None => comparison.times.ratio(),
        }
    }

    /// The fastest of the series that never fail, on one `family` or on all cases.
    pub(super) fn fastest(&self, family: Option<&str>) -> Option<usize> {
        let is_right = |series: &Series| match family {
            Some(family) => series.families.get(family).is_some_and(|it| it.failed == 0),
            None => series.failed == 0,
        };
        let right = (0..self.series.len()).filter(|&index| is_right(&self.series[index]));
        let ratios = right.filter_map(|index| Some((index, self.ratio(index, family)?)));
        ratios.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}

/// How the series of one group compare.
pub(super) struct Matchup {
    /// For each series, how it compares with the baseline. The baseline's own is empty.
    pub(super) comparisons: Vec<CaseComparison>,
    /// How many cases some series has and another lacks.
    pub(super) uneven_cases: u64,
}

impl Matchup {
    /// Also adds the cases on which two answers differ to `cases`.
    fn of(group: &ProblemGroup, sources: &[ReportedCsv], cases: &mut CaseList) -> Result<Self> {
        let baseline = group.baseline();
        let comparisons = group.series.iter().map(|_| CaseComparison::default()).collect();
        let mut matchup = Self { comparisons, uneven_cases: 0 };
        let labels = series_labels(group, sources);
        // The series that are in the same CSVs share one reading of them.
        let mut seen = HashSet::new();
        let csvs = group.series.iter().map(|series| &series.sources[..]);
        let distinct: Vec<_> = csvs.clone().filter(|&csvs| seen.insert(csvs)).collect();
        let stream_of: Vec<_> =
            csvs.filter_map(|csvs| distinct.iter().position(|&it| it == csvs)).collect();
        let mut streams: Vec<_> = distinct.iter().map(|it| entries(group, it, sources)).collect();
        allow_open_files(streams.len());
        join(&mut streams, &stream_of, &mut |entries| {
            matchup.uneven_cases += u64::from(entries.iter().any(Option::is_none));
            for (index, comparison) in matchup.comparisons.iter_mut().enumerate() {
                if index != baseline {
                    comparison.add(entries[baseline].as_deref(), entries[index].as_deref());
                }
            }
            // An answer that its own run has found wrong is listed as that already.
            let answered = (entries.iter().enumerate())
                .filter_map(|(index, entry)| Some((index, &entry.as_ref()?.row)))
                .filter(|(_, row)| row.answer().is_some() && !row.status.is_failure());
            if let Some((index, first)) = answered.clone().next()
                && answered.clone().any(|(_, row)| !row.has_same_result(first))
            {
                cases.add_disagreement(group.series[index].sources[0], first, || {
                    let says =
                        answered.map(|(by, row)| format!("{} says {}", labels[by], row.result()));
                    says.collect::<Vec<_>>().join("; ")
                });
            }
            Ok(())
        })?;
        Ok(matchup)
    }
}

/// Reads the rows again of those series of `group` that are in exactly these `csvs`. The first pass
/// has reported whatever cannot be read.
fn entries<'a>(
    group: &'a ProblemGroup,
    csvs: &'a [usize],
    sources: &'a [ReportedCsv],
) -> impl Iterator<Item = Entry> {
    let ignore: &dyn Fn(ReadEvent) = &|_| ();
    let rows = csvs.iter().flat_map(move |&it| sources[it].csv.cases(ignore)).flatten();
    rows.filter(|row| has_contestant(group.kind, row)).zip(0..).filter_map(
        move |(row, position)| {
            let run = group.series.iter().position(|it| it.has_row(&row) && it.sources == csvs)?;
            Some(Entry::new(group.kind, run, 0, position, row))
        },
    )
}

const LISTED_FAULTS: usize = 10;

/// A CSV that was read.
pub(super) struct ReportedCsv {
    pub(super) csv: ResultCsv,
    pub(super) rows: u64,
}

/// The rows and files that could not be read.
#[derive(Default)]
pub(super) struct RowErrors {
    pub(super) count: u64,
    pub(super) first: Vec<String>,
}

impl RowErrors {
    pub(super) fn add(&mut self, fault: &Error) {
        self.count += 1;
        if self.first.len() < LISTED_FAULTS {
            self.first.push(text::message(&format!("{fault:#}")));
        }
    }
}

/// A name for each series of `group`: its contestant's, and its CSV's too where that is needed.
pub(super) fn series_labels(group: &ProblemGroup, sources: &[ReportedCsv]) -> Vec<String> {
    let contestants: Vec<&str> = group.series.iter().map(|it| &*it.contestant).collect();
    let csvs: Vec<&str> = group.series.iter().map(|it| &*sources[it.sources[0]].csv.name).collect();
    let short_contestants = shortened(&contestants);
    let short_csvs = shortened(&csvs);
    let label = |index: usize| {
        let contestant = &short_contestants[index];
        let csv = &short_csvs[index];
        let is_unique = contestants.iter().filter(|&&it| it == contestants[index]).count() == 1;
        match contestant.is_empty() {
            true => csv.clone(),
            false if is_unique => contestant.clone(),
            false => format!("{contestant} · {csv}"),
        }
    };
    (0..contestants.len()).map(label).collect()
}
