//! Reads the CSVs into summaries of bounded size.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;

use super::benchmarks::Benchmarks;
use super::case_list::{CaseList, Listing};
use super::group::{Group, groups};
use super::packages::PackageRun;
use super::series::SeriesList;
use super::text;
use crate::cli::table::Cell;
use crate::exec::Clock;
use crate::input::Check;
use crate::results::grading::Standing;
use crate::results::{CaseRow, CsvKind, ReadEvent, ResultCsv, Status};
use crate::support::units::{bytes, grouped, whole_nanoseconds};

const LISTED_FAULTS: usize = 10;

#[derive(Default)]
pub(super) struct Report {
    pub(super) sources: Vec<Source>,
    pub(super) faults: Faults,
    pub(super) cases: CaseList,
    pub(super) solve: Totals,
    pub(super) judge: Totals,
    pub(super) groups: Vec<Group>,
    /// The rows that are in no group, because the page has no room for more.
    pub(super) rows_left_out: u64,
    pub(super) packages: Vec<PackageRun>,
    /// How many of the failed runs are those of a package's submissions.
    pub(super) failures_of_submissions: u64,
    pub(super) benchmarks: Benchmarks,
}

/// A CSV that was read.
pub(super) struct Source {
    pub(super) csv: Rc<ResultCsv>,
    pub(super) rows: u64,
}

/// The rows and files that could not be read.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) count: u64,
    pub(super) first: Vec<String>,
}

impl Report {
    /// Reads all that can be read of the CSVs at `paths`. The page names the rest.
    pub(super) fn of(paths: &[&Path], observe: &dyn Fn(ReadEvent)) -> Result<Self> {
        let faults = RefCell::new(Faults::default());
        let observe = |event: ReadEvent| {
            if let ReadEvent::RowError(fault) = event {
                let mut faults = faults.borrow_mut();
                faults.count += 1;
                if faults.first.len() < LISTED_FAULTS {
                    faults.first.push(text::message(&format!("{fault:#}")));
                }
            }
            observe(event);
        };
        let mut report = Self::default();
        let mut series = SeriesList::new(paths.len() > 1);
        for path in paths {
            let csv = ResultCsv::open(path).map(Rc::new);
            if let Err(fault) = csv.and_then(|csv| report.read(csv, &mut series, &observe)) {
                observe(ReadEvent::RowError(&fault));
            }
        }
        report.faults = faults.take();
        report.packages = PackageRun::all_in(report.sources.iter().map(|source| &source.csv))?;
        report.groups = groups(series.finished, &mut report.cases)?;
        report.rows_left_out = series.rows_left_out;
        Ok(report)
    }

    pub(super) fn rows(&self) -> u64 {
        self.sources.iter().map(|source| source.rows).sum()
    }

    /// Whether each case of this `kind` has only one row, because one contestant was run on it.
    pub(super) fn has_one_series(&self, kind: CsvKind) -> bool {
        let has_submissions = kind == CsvKind::Judge && self.submissions().next().is_some();
        !has_submissions && self.groups.iter().all(|it| it.kind != kind || it.members.len() == 1)
    }

    /// The packages' own submissions.
    pub(super) fn submissions(&self) -> impl Iterator<Item = &Standing> {
        let packages = self.packages.iter().map(|package| &package.standings);
        packages.filter(|it| it.has_submissions).flat_map(|it| &it.programs)
    }

    fn read(
        &mut self,
        csv: Rc<ResultCsv>,
        series: &mut SeriesList,
        observe: &dyn Fn(ReadEvent),
    ) -> Result<()> {
        let mut rows = 0;
        if csv.kind == CsvKind::Bench {
            self.benchmarks.add(&csv.name, csv.samples(observe)?.inspect(|_| rows += 1));
        } else {
            let totals = if csv.kind == CsvKind::Solve { &mut self.solve } else { &mut self.judge };
            let package = csv.summary().and_then(|run| run.notes.grading.as_ref());
            let has_submissions = package.is_some_and(|package| package.has_submissions);
            for mut row in csv.cases(observe)? {
                rows += 1;
                // A package's section sets its submissions side by side, so they need no series.
                if !has_submissions {
                    series.add(&csv, &row);
                }
                if package.is_some_and(|package| package.clock == Clock::Cpu) {
                    row.time_ns = row.cpu_ns;
                }
                let listing = match package.is_some_and(|package| package.expects_failure(&row)) {
                    true => Listing::Expected(row.status),
                    false => Listing::Ended(row.status),
                };
                self.failures_of_submissions += u64::from(has_submissions && listing.is_failure());
                totals.add(listing, &row);
                self.cases.add(&csv, listing, &row);
            }
            series.finish_csv();
        }
        self.sources.push(Source { csv, rows });
        Ok(())
    }
}

/// What all rows of `solve`, or all rows of `judge`, add up to.
#[derive(Default)]
pub(super) struct Totals {
    pub(super) rows: u64,
    pub(super) failed: u64,
    /// The rows of `--check` that had no answer file.
    pub(super) unchecked: u64,
    /// The files that could not be read to their end.
    pub(super) invalid: u64,
    solved: u64,
    unreachable: u64,
    skipped: u64,
    /// The failures that a package expects, which do not count as `failed`.
    expected: u64,
    checked: u64,
    parse_ns: u64,
    time_ns: u64,
    slowest_ns: Option<u64>,
    peak_memory: Option<u64>,
}

impl Totals {
    fn add(&mut self, listing: Listing, row: &CaseRow) {
        self.rows += 1;
        self.failed += u64::from(listing.is_failure());
        self.expected += u64::from(matches!(listing, Listing::Expected(_)));
        self.solved += u64::from(row.status == Status::Solved);
        self.unreachable += u64::from(row.status == Status::Unreachable);
        self.skipped += u64::from(row.status == Status::Skipped);
        self.invalid += u64::from(matches!(row.status, Status::InvalidInput | Status::Unjudged));
        self.checked += u64::from(row.check.is_some_and(|check| check != Check::Missing));
        self.unchecked += u64::from(row.check == Some(Check::Missing));
        self.parse_ns = self.parse_ns.saturating_add(row.parse_ns.unwrap_or(0));
        self.time_ns = self.time_ns.saturating_add(row.time_ns.unwrap_or(0));
        self.slowest_ns = self.slowest_ns.max(row.time_ns);
        self.peak_memory = self.peak_memory.max(row.memory_bytes);
    }

    /// A case has several rows unless there is `one_contestant` on each problem.
    pub(super) fn of_solve(&self, one_contestant: bool) -> Vec<(&'static str, Cell)> {
        let parsing = format!("+ {} parsing", whole_nanoseconds(self.parse_ns));
        vec![
            (if one_contestant { "Cases" } else { "Results" }, Cell::count(self.rows)),
            ("Failed", self.failures()),
            ("Solved", self.portion(self.solved)),
            ("Unreachable", self.portion(self.unreachable)),
            ("Answers checked", self.portion(self.checked)),
            ("Time solving", Cell::time(Some(self.time_ns)).with_remark(parsing)),
        ]
    }

    pub(super) fn of_judge(&self) -> Vec<(&'static str, Cell)> {
        let skipped = (self.skipped > 0).then(|| format!("{} skipped", grouped(self.skipped)));
        vec![
            ("Runs", Cell { remark: skipped, ..Cell::count(self.rows) }),
            ("Failed", self.failures()),
            ("Accepted", self.portion(self.rows - self.failed - self.expected - self.skipped)),
            ("Slowest", Cell::time(self.slowest_ns)),
            ("Peak memory", Cell::optional(self.peak_memory.map(bytes)).on_page()),
            ("Total time", Cell::time(Some(self.time_ns))),
        ]
    }

    fn failures(&self) -> Cell {
        let remark = match self.expected {
            0 => self.portion(self.failed).remark,
            expected => Some(format!("besides {} expected", grouped(expected))),
        };
        Cell { remark, ..Cell::failures(self.failed) }
    }

    /// `count`, with its share of the rows.
    fn portion(&self, count: u64) -> Cell {
        Cell { remark: (count > 0).then(|| text::share(count, self.rows)), ..Cell::count(count) }
    }
}
