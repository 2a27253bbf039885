//! Reads the CSVs into summaries, and gives `templates/report.html` all that it shows.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use askama::Template;

use super::benchmarks::{self, BenchRun};
use super::case_list::{CaseList, ListedCase, Listing};
use super::case_table::{CaseEntry, CaseTable};
use super::packages::{self, PackageRun};
use super::pictures::{CasePicture, pictures, show_command};
use super::series::{MAX_LISTED_SERIES, ProblemResults, ReportedCsv, RowErrors, series_labels};
use super::view::{CaseTotals, Part, Section};
use super::{sections, text};
use crate::exec::Clock;
use crate::results::grading::{Conclusion, Standing};
use crate::results::{CsvKind, ReadEvent, ResultCsv, StopReason};
use crate::support::units::{counted, grouped};

const LISTED_SOURCES: usize = 100;
const LISTED_OBJECTIONS: usize = 100;
const LISTED_BENCH_FAILURES: usize = 5;

/// In bytes. Commands and pictures are added only as far as the page stays below this size.
const MAX_PAGE_BYTES: usize = 4_800_000;
/// The markup around a command, or around a picture with its caption, takes less than this.
const COMMAND_MARKUP: usize = 80;
const PICTURES_MARKUP: usize = 100_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    gaps: Vec<String>,
    parts: Vec<Part>,
    listed: Vec<&'a ListedCase>,
    /// For each of `listed`, as far as there is room.
    commands: Vec<Option<String>>,
    pictures: Vec<CasePicture<'a>>,
    /// The label of each series, by its CSV, its problem and its contestant.
    labels: HashMap<(usize, &'a str, &'a str), String>,
}

/// What is wrong with one program of a package.
struct Objection {
    label: &'static str,
    name: String,
    cause: String,
}

impl<'a> Page<'a> {
    pub(super) fn of(report: &'a Report) -> Result<Self> {
        let sources = &report.sources;
        let groups = &report.problems.groups;
        let mut parts = Vec::new();
        for (kind, rows, totals) in [
            (
                CsvKind::Solve,
                report.solve.rows,
                report.solve.of_solve(report.has_one_series(CsvKind::Solve)),
            ),
            (CsvKind::Judge, report.judge.rows, report.judge.of_judge()),
        ] {
            let mut sections = Vec::new();
            if kind == CsvKind::Judge {
                sections = packages::sections(&report.packages, sources);
            }
            sections.extend(sections::of(kind, groups, sources)?);
            if rows > 0 || !sections.is_empty() {
                parts.push(Part { command: kind.command(), totals, sections, omission: None });
            }
        }
        parts.extend(benchmarks::part(&report.benchmarks)?);
        for Part { sections, .. } in &mut parts {
            *sections = sections.drain(..).map(Section::without_empty_columns).collect();
        }

        let mut labels = HashMap::new();
        for group in groups {
            for (series, label) in group.series.iter().zip(series_labels(group, sources)) {
                let key = |&source| (source, &*group.problem, &*series.contestant);
                labels.extend(series.sources.iter().map(|source| (key(source), label.clone())));
            }
        }
        let gaps = gaps(report);
        let listed = report.cases.listed();
        Ok(Self { report, gaps, parts, listed, commands: vec![], pictures: vec![], labels })
    }

    /// Renders the page once to see how much room is left, and again with commands and pictures.
    pub(super) fn html(mut self) -> Result<String> {
        let sources = &self.report.sources;
        let mut room = MAX_PAGE_BYTES.saturating_sub(self.render()?.len());
        for case in &self.listed {
            let command = show_command(case, sources);
            let size = command.as_ref().map_or(0, |it| text::size_in_html(it) + COMMAND_MARKUP);
            self.commands.push(command.filter(|_| size <= room));
            room = room.checked_sub(size).unwrap_or(room);
        }
        self.pictures = pictures(&self.listed, sources, room.saturating_sub(PICTURES_MARKUP));
        Ok(self.render()?)
    }

    /// What was found. The template follows it with the [`gaps`].
    fn headline(&self) -> String {
        let Report { solve, judge, cases, benchmarks, .. } = self.report;
        let failed = solve.failed + judge.failed;
        let all = solve.rows + judge.rows;
        let has_one_series = |kind| self.report.has_one_series(kind);
        let noun = match (solve.rows, judge.rows) {
            (_, 0) if has_one_series(CsvKind::Solve) => "case",
            (0, _) if has_one_series(CsvKind::Judge) => "file",
            (0, _) => "run",
            _ => "result",
        };
        let disagreements = cases.disagreements();
        let bench_failures = self.bench_failure_count();
        // A submission is a finding only as a whole, so its single failures are not counted again.
        let failed = failed - self.report.failures_of_submissions;
        let submissions = self.report.submissions().count() as u64;
        let unexpected =
            self.report.submissions().filter(|it| it.conclusion.is_unexpected()).count() as u64;
        let programs = self.report.packages.iter().map(|package| &package.standings);
        let not_judged: u64 = programs.map(|it| it.count(Conclusion::is_not_judged)).sum();
        let findings = [
            (unexpected > 0).then(|| {
                let all = counted(submissions, "submission");
                format!("{} of {all} not as expected", grouped(unexpected))
            }),
            (not_judged > 0).then(|| {
                let noun = if submissions > 0 { "submission" } else { "program" };
                format!("{} not judged", counted(not_judged, noun))
            }),
            (disagreements > 0)
                .then(|| format!("Answers differ on {}", counted(disagreements, "case"))),
            (failed > 0).then(|| format!("{} of {} failed", grouped(failed), counted(all, noun))),
            (bench_failures > 0)
                .then(|| format!("{} in the benchmark", counted(bench_failures, "failure"))),
        ];
        let findings: Vec<String> = findings.into_iter().flatten().collect();
        let contestants = benchmarks.iter().flat_map(|run| run.timings.entries());
        let samples = contestants.flat_map(|(_, it)| it.samples.iter().flatten()).count() as u64;
        match all {
            _ if !findings.is_empty() => findings.join("; "),
            _ if self.parts.is_empty() => "No results".to_owned(),
            0 => counted(samples, "benchmark sample"),
            _ if !self.gaps.is_empty() => format!("Incomplete results for {}", counted(all, noun)),
            _ if submissions == 0 => format!("No failure in {}", counted(all, noun)),
            _ => format!("{} as expected", counted(submissions, "submission")),
        }
    }

    /// The first submissions that are not as their packages expect, or that were not judged.
    fn objections(&self) -> Vec<Objection> {
        let mut objections = Vec::new();
        for PackageRun { standings, .. } in &self.report.packages {
            for Standing { program, conclusion, .. } in &standings.programs {
                let (label, cause) = match conclusion {
                    Conclusion::NotJudged(cause) => ("not judged", cause),
                    Conclusion::Unexpected(cause) if standings.has_submissions => {
                        ("not as expected", cause)
                    }
                    _ => continue,
                };
                let name = match self.report.packages.len() {
                    1 => text::name(program),
                    _ => text::name(&format!("{}: {program}", standings.problem)),
                };
                objections.push(Objection { label, name, cause: text::message(cause) });
            }
        }
        objections.truncate(LISTED_OBJECTIONS);
        objections
    }

    /// The CSVs of `solve` and `judge` that have no run file, if there are any.
    fn without_run_file(&self) -> Option<String> {
        let lacks = |csv: &ResultCsv| csv.kind != CsvKind::Bench && matches!(csv.run, Ok(None));
        names(&self.report.sources, |source| lacks(&source.csv))
    }

    fn bench_failure_count(&self) -> u64 {
        benchmarks::failures(&self.report.benchmarks).count() as u64
    }

    /// For the first failures in a benchmark: the contestant, the workload and the cause.
    fn bench_failures(&self) -> Vec<(String, String, String)> {
        let failures = benchmarks::failures(&self.report.benchmarks).take(LISTED_BENCH_FAILURES);
        let described = failures.map(|(workload, contestant, failure)| {
            let place = text::name(&format!("{}, {}", workload.problem, workload.name));
            (text::name(&contestant.name), place, text::message(&failure.message))
        });
        described.collect()
    }

    fn listed_sources(&self) -> &[ReportedCsv] {
        self.report.sources.get(..LISTED_SOURCES).unwrap_or(&self.report.sources)
    }

    /// What the table of cases can be filtered by.
    fn listings(&self) -> BTreeSet<Listing> {
        self.listed.iter().map(|case| case.listing).collect()
    }

    /// Who ran `case`. A disagreement is nobody's, and its message names those involved.
    fn contestant(&self, case: &ListedCase) -> String {
        let key = (case.source, &*case.row.problem, &*case.row.contestant);
        match self.labels.get(&key) {
            _ if case.listing == Listing::Disagreement => String::new(),
            Some(label) => label.clone(),
            None => text::label(&case.row.contestant),
        }
    }

    fn case_table(&self) -> CaseTable<'_> {
        CaseTable::of(self.listed.iter().enumerate().map(|(index, &case)| CaseEntry {
            case,
            contestant: self.contestant(case),
            picture: self.pictures.iter().position(|picture| picture.shows(case)),
            command: self.commands.get(index).and_then(Option::as_deref),
        }))
    }

    fn command_of(&self, case: &ListedCase) -> Option<String> {
        show_command(case, &self.report.sources)
    }
}

/// More CSVs than this with the same gap are counted instead of named.
const NAMED_SOURCES: usize = 3;

/// What the CSVs do not cover. The headline says it, so that a partial run never looks clean. Each
/// gap is a clause, such as `the run of a.csv was interrupted`.
pub(super) fn gaps(report: &Report) -> Vec<String> {
    let Report { sources, faults, solve, judge, problems, benchmarks, .. } = report;
    let is_cut = |it: &ReportedCsv| it.csv.summary().and_then(|run| run.rows) > Some(it.rows);
    let matchups = problems.groups.iter().flat_map(|group| &group.matchup);
    let untimed = |reason| {
        let contestants = benchmarks.iter().flat_map(|run| run.timings.entries());
        let stopped = contestants.filter_map(|(_, contestant)| contestant.samples.as_ref().err());
        stopped.filter(|not_timed| not_timed.reason == reason).count() as u64
    };
    let clause = |count: u64, noun: &str, words: &dyn Fn(String) -> String| {
        (count > 0).then(|| words(counted(count, noun)))
    };
    let shortfall = |stopped_at_failure: bool| {
        let cause = |it: &ReportedCsv| {
            it.csv
                .summary()
                .filter(|run| run.notes.stopped_at_failure == stopped_at_failure)?
                .shortfall()
        };
        Some(format!(
            "the run of {} {}",
            names(sources, |it| cause(it).is_some())?,
            sources.iter().find_map(cause)?
        ))
    };
    let runs = sources.iter().filter_map(|source| source.csv.summary());
    let unbuilt: BTreeSet<_> = runs.clone().flat_map(|run| &run.notes.unbuilt).collect();
    let errors: BTreeSet<_> = runs.flat_map(|run| &run.notes.errors).collect();
    let errors = errors.into_iter().take(LISTED_SOURCES).map(|error| text::message(error));
    let named: Vec<_> = unbuilt.iter().take(LISTED_SOURCES).map(|it| text::name(it)).collect();
    let undecided = report.submissions().filter(|it| it.conclusion == Conclusion::Undecided);
    let lacks_expectations = |it: &ReportedCsv| {
        let finished = it.csv.summary().filter(|run| run.finished);
        finished.is_some_and(|run| run.option("package").is_some() && run.notes.standings.is_none())
    };
    let gaps = [
        clause(unbuilt.len() as u64, "program", &|programs| {
            format!("{programs} could not be built: {}", named.join(", "))
        }),
        clause(undecided.count() as u64, "submission", &|submissions| {
            format!("it takes all tests to tell whether the package is right about {submissions}")
        }),
        names(sources, lacks_expectations).map(|names| {
            format!("the run file of {names} does not say what the package expects; judge it again")
        }),
        shortfall(false),
        shortfall(true),
        names(sources, is_cut)
            .map(|names| format!("rows that the run wrote are missing from {names}")),
        names(sources, |it| it.csv.run.is_err()).map(|names| {
            format!("the run file of {names} cannot be read, so the run may not have finished")
        }),
        clause(missing_shards(sources), "shard", &|shards| format!("the run is missing {shards}")),
        clause(solve.unchecked, "case", &|cases| {
            format!("{cases} could not be checked, as the answer file is missing")
        }),
        clause(solve.invalid, "file", &|files| {
            format!("{files} had bad input, and any cases after it were not read")
        }),
        clause(judge.invalid, "run", &|runs| format!("{runs} could not be judged")),
        clause(matchups.map(|it| it.uneven_cases).sum(), "case", &|cases| {
            format!("some solver or program was not run on {cases}")
        }),
        clause(untimed(StopReason::Refused), "benchmark timing", &|timings| {
            format!("solvers refused the cases of {timings}")
        }),
        clause(untimed(StopReason::OutOfTime), "benchmark timing", &|timings| {
            format!("the time ran out for {timings}")
        }),
        clause(problems.rows_left_out, "row", &|rows| {
            format!(
                "the tables have room for {MAX_LISTED_SERIES} solvers and programs, which leaves \
                 out {rows}"
            )
        }),
        (faults.count > 0)
            .then(|| format!("{} of the rows or files could not be read", grouped(faults.count))),
    ];
    errors.chain(gaps.into_iter().flatten()).collect()
}

/// The CSVs that `have_gap`, or `None` if there is none.
fn names(sources: &[ReportedCsv], have_gap: impl Fn(&ReportedCsv) -> bool) -> Option<String> {
    let names: Vec<_> = sources.iter().filter(|it| have_gap(it)).map(|it| &it.csv.name).collect();
    match names.len() {
        0 => None,
        1..=NAMED_SOURCES => {
            Some(names.iter().map(|name| text::name(name)).collect::<Vec<_>>().join(" and "))
        }
        count => Some(counted(count as u64, "CSV")),
    }
}

fn missing_shards(sources: &[ReportedCsv]) -> u64 {
    let runs: Vec<_> = sources.iter().filter_map(|source| source.csv.summary()).collect();
    let mut missing = 0;
    for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.shard.count > 1) {
        // The first shard of each run does the counting for all.
        if !runs[..index].iter().any(|earlier| earlier.is_sibling_of(run)) {
            let siblings = runs.iter().filter(|other| other.is_sibling_of(run));
            let present: BTreeSet<u32> = siblings.map(|other| other.shard.index).collect();
            missing += u64::from(run.shard.count) - present.len() as u64;
        }
    }
    missing
}

/// What has been read so far.
#[derive(Default)]
pub(crate) struct Report {
    sources: Vec<ReportedCsv>,
    faults: RowErrors,
    cases: CaseList,
    solve: CaseTotals,
    judge: CaseTotals,
    problems: ProblemResults,
    packages: Vec<PackageRun>,
    benchmarks: Vec<BenchRun>,
    /// How many of the failed runs are those of a package's submissions.
    failures_of_submissions: u64,
}

impl Report {
    /// Reads all that can be read of the CSVs at `paths`. The page names the rest.
    pub(crate) fn of(paths: &[&Path], observe: &dyn Fn(ReadEvent)) -> Result<Self> {
        let faults = RefCell::new(RowErrors::default());
        let observe = |event: ReadEvent| {
            if let ReadEvent::RowError(fault) = event {
                faults.borrow_mut().add(fault);
            }
            observe(event);
        };
        let mut report = Self { problems: ProblemResults::new(paths.len() > 1), ..Self::default() };
        for path in paths {
            if let Err(fault) = ResultCsv::open(path).and_then(|csv| report.read(csv, &observe)) {
                observe(ReadEvent::RowError(&fault));
            }
        }
        report.faults = faults.take();
        report.packages = PackageRun::all_in(&report.sources)?;
        report.problems.match_up(&report.sources, &mut report.cases)?;
        Ok(report)
    }

    pub(crate) fn rows(&self) -> u64 {
        self.sources.iter().map(|source| source.rows).sum()
    }

    /// Whether each case of this `kind` has only one row, because one contestant was run on it.
    fn has_one_series(&self, kind: CsvKind) -> bool {
        (kind == CsvKind::Solve || self.submissions().next().is_none())
            && self
                .problems
                .groups
                .iter()
                .all(|group| group.kind != kind || group.series.len() == 1)
    }

    /// The packages' own submissions.
    fn submissions(&self) -> impl Iterator<Item = &Standing> {
        let packages = self.packages.iter().map(|package| &package.standings);
        packages.filter(|it| it.has_submissions).flat_map(|it| &it.programs)
    }

    /// Whether some row or file could not be read.
    pub(crate) fn has_faults(&self) -> bool {
        self.faults.count > 0
    }

    pub(crate) fn write_html(&self, out: &mut impl Write) -> Result<()> {
        Ok(out.write_all(Page::of(self)?.html()?.as_bytes())?)
    }

    fn read(&mut self, csv: ResultCsv, observe: &dyn Fn(ReadEvent)) -> Result<()> {
        let source = self.sources.len();
        let mut rows = 0;
        if csv.kind == CsvKind::Bench {
            let samples = csv.samples(observe)?.inspect(|_| rows += 1);
            self.benchmarks.extend(BenchRun::all_in(&csv.name, samples));
        } else {
            let totals = if csv.kind == CsvKind::Solve { &mut self.solve } else { &mut self.judge };
            let package = csv.summary().and_then(|run| run.notes.grading.as_ref());
            let has_submissions = package.is_some_and(|package| package.has_submissions);
            for mut row in csv.cases(observe)? {
                rows += 1;
                // A package's section sets its submissions side by side, so they need no series.
                if !has_submissions {
                    self.problems.add(csv.kind, source, &row);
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
                self.cases.add(csv.kind, source, listing, &row);
            }
        }
        self.sources.push(ReportedCsv { csv, rows });
        self.problems.finish_source(&self.sources);
        Ok(())
    }
}
