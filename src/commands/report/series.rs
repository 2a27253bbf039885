//! Sorts the rows of `solve` and `judge` by problem, and within it into series: one solver or
//! program in one run. The series of one problem are then compared case by case.

use std::collections::HashSet;

use anyhow::{Error, Result};

use super::case_list::CaseList;
use super::chart::{BySize, MAX_SERIES};
use super::text::{self, shortened};
use crate::commands::compare::{CaseComparison, Entry, join};
use crate::results::{CaseRow, CsvKind, ReadEvent, ResultCsv, Status};
use crate::support::stats::Distribution;

pub(super) const MAX_PROBLEMS: usize = 6;

#[derive(Default)]
pub(super) struct ProblemResults {
    pub(super) groups: Vec<ProblemGroup>,
    /// The rows that are in no series, because the page has no room for more.
    pub(super) rows_left_out: u64,
    /// The series of the CSV that is being read.
    unfinished: Vec<ProblemGroup>,
    /// Whether there are several CSVs, whose series may have to be pooled.
    may_pool: bool,
}

/// The series of one problem. The rows of `judge` name no problem, and so form one group.
pub(super) struct ProblemGroup {
    pub(super) kind: CsvKind,
    pub(super) problem: String,
    pub(super) series: Vec<Series>,
    /// `None` if there is only one series.
    pub(super) matchup: Option<Matchup>,
}

#[derive(Default)]
pub(super) struct Series {
    pub(super) contestant: String,
    /// The CSVs that its rows are in.
    pub(super) sources: Vec<usize>,
    pub(super) rows: u64,
    pub(super) failed: u64,
    pub(super) unreachable: u64,
    /// Like the other distributions, this has only the cases that did not fail.
    pub(super) times: Distribution,
    pub(super) cpu_times: Distribution,
    pub(super) memory: Distribution,
    pub(super) answers: Distribution,
    pub(super) by_size: BySize,
    /// Hashes of its cases, to tell whether another CSV repeats one of them.
    cases: HashSet<u64>,
}

impl ProblemResults {
    pub(super) fn new(may_pool: bool) -> Self {
        Self { may_pool, ..Self::default() }
    }

    pub(super) fn add(&mut self, kind: CsvKind, source: usize, row: CaseRow) {
        // A file that could not be read may have neither a problem nor a solver.
        if kind == CsvKind::Solve && (row.problem.is_empty() || row.contestant.is_empty()) {
            return;
        }
        let series = group_of(&mut self.unfinished, kind, &row.problem).and_then(|group| {
            let new = || Series::new(row.contestant.clone(), source);
            find_or_add(&mut group.series, MAX_SERIES, |it| it.contestant == row.contestant, new)
        });
        let Some(series) = series else { return self.rows_left_out += 1 };
        series.add(&row);
        if self.may_pool && kind == CsvKind::Solve {
            series.cases.insert(Entry::new(kind, 0, 0, row).key as u64);
        }
    }

    /// Files the series of the last of `sources` with those of the earlier ones.
    pub(super) fn finish_source(&mut self, sources: &[ReportedCsv]) {
        for ProblemGroup { kind, problem, series, .. } in std::mem::take(&mut self.unfinished) {
            for new in series {
                let Some(group) = group_of(&mut self.groups, kind, &problem) else {
                    self.rows_left_out += new.rows;
                    continue;
                };
                match group.series.iter().position(|it| it.is_continued_by(&new, kind, sources)) {
                    Some(index) => group.series[index].merge(new),
                    None if group.series.len() < MAX_SERIES => group.series.push(new),
                    None => self.rows_left_out += new.rows,
                }
            }
        }
    }

    /// Compares the series of each problem case by case, and adds their disagreements to `cases`.
    pub(super) fn match_up(&mut self, sources: &[ReportedCsv], cases: &mut CaseList) -> Result<()> {
        self.groups
            .iter_mut()
            .flat_map(|it| &mut it.series)
            .for_each(|it| it.cases = HashSet::new());
        for group in self.groups.iter_mut().filter(|group| group.series.len() > 1) {
            group.matchup = Some(Matchup::of(group, sources, cases)?);
        }
        Ok(())
    }
}

impl Series {
    fn new(contestant: String, source: usize) -> Self {
        Self { contestant, sources: vec![source], ..Self::default() }
    }

    fn add(&mut self, row: &CaseRow) {
        self.rows += 1;
        if row.status.is_failure() {
            self.failed += 1;
            return;
        }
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
    fn is_continued_by(&self, later: &Self, kind: CsvKind, sources: &[ReportedCsv]) -> bool {
        let is_other_shard =
            |&source: &usize| sources[source].is_other_shard_than(&sources[later.sources[0]]);
        self.contestant == later.contestant
            && match kind {
                // Two people's programs can have the same command, so it takes run files to tell.
                CsvKind::Judge => self.sources.iter().all(is_other_shard),
                _ => later.cases.iter().all(|case| !self.cases.contains(case)),
            }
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
        self.cases.extend(other.cases);
    }
}

fn group_of<'a>(
    groups: &'a mut Vec<ProblemGroup>,
    kind: CsvKind,
    problem: &str,
) -> Option<&'a mut ProblemGroup> {
    // The group of `judge` does not count toward the limit.
    let judged = groups.iter().filter(|group| group.kind == CsvKind::Judge).count();
    let limit = if kind == CsvKind::Judge { usize::MAX } else { MAX_PROBLEMS + judged };
    let new = || ProblemGroup { kind, problem: problem.into(), series: Vec::new(), matchup: None };
    find_or_add(groups, limit, |group| group.kind == kind && group.problem == problem, new)
}

/// `None` if the item is new and there are `limit` already.
fn find_or_add<T>(
    items: &mut Vec<T>,
    limit: usize,
    is_it: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> Option<&mut T> {
    let index = items.iter().position(is_it).unwrap_or(items.len());
    if index == items.len() && index < limit {
        items.push(new());
    }
    items.get_mut(index)
}

/// How the series of one problem compare.
pub(super) struct Matchup {
    /// The series that the others are compared with: the first that got any case right.
    pub(super) baseline: usize,
    /// For each series, how it compares with the baseline. The baseline's own is empty.
    pub(super) comparisons: Vec<CaseComparison>,
    /// How many cases some series has and another lacks.
    pub(super) uneven_cases: u64,
}

impl Matchup {
    /// Also adds the cases on which two answers differ to `cases`.
    pub(super) fn of(
        group: &ProblemGroup,
        sources: &[ReportedCsv],
        cases: &mut CaseList,
    ) -> Result<Self> {
        let baseline = group.series.iter().position(|it| it.failed < it.rows).unwrap_or(0);
        let comparisons = group.series.iter().map(|_| CaseComparison::default()).collect();
        let mut matchup = Self { baseline, comparisons, uneven_cases: 0 };
        let labels = series_labels(group, sources);
        let mut runs: Vec<_> = group.series.iter().map(|it| entries(group, it, sources)).collect();
        join(&mut runs, &mut |entries| {
            matchup.uneven_cases += u64::from(entries.iter().any(Option::is_none));
            for (index, comparison) in matchup.comparisons.iter_mut().enumerate() {
                if index != baseline {
                    comparison.add(entries[baseline].as_deref(), entries[index].as_deref());
                }
            }
            let answered = (entries.iter().enumerate())
                .filter_map(|(index, entry)| Some((index, &entry.as_ref()?.row)))
                .filter(|(_, row)| row.answer().is_some());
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

/// Reads the rows of `series` again. The first pass has reported whatever cannot be read.
fn entries<'a>(
    group: &'a ProblemGroup,
    series: &'a Series,
    sources: &'a [ReportedCsv],
) -> impl Iterator<Item = Entry> {
    let ignore: &dyn Fn(ReadEvent) = &|_| ();
    let rows = series.sources.iter().flat_map(move |&it| sources[it].csv.cases(ignore)).flatten();
    rows.filter(|row| row.problem == group.problem && row.contestant == series.contestant)
        .zip(0..)
        .map(|(row, position)| Entry::new(group.kind, 0, position, row))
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

impl ReportedCsv {
    /// Whether the two are different shards of one run.
    fn is_other_shard_than(&self, other: &Self) -> bool {
        let runs = self.csv.summary().zip(other.csv.summary());
        runs.is_some_and(|(ours, theirs)| ours.is_sibling_of(theirs) && ours.shard != theirs.shard)
    }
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
