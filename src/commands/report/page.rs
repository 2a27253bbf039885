//! All that `templates/report.html` is given.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use askama::Template;

use super::case_list::{ListedCase, Listing};
use super::labels::series_labels;
use super::pictures::{CasePicture, pictures, show_command};
use super::sources::ReportedCsv;
use super::view::Part;
use super::{Report, bench, gaps, sections, text};
use crate::results::read::CsvKind;
use crate::support::units::{counted, grouped};

const LISTED_SOURCES: usize = 100;
const LISTED_BENCH_FAILURES: usize = 5;

/// In bytes. Commands and pictures are added only as far as the page stays below this size.
const LARGEST_PAGE: usize = 4_800_000;
/// The markup around a command, or around a picture with its caption, takes less than this.
const COMMAND_MARKUP: usize = 60;
const PICTURES_MARKUP: usize = 100_000;

#[derive(Template)]
#[template(path = "report.html")]
pub(super) struct Page<'a> {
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

impl<'a> Page<'a> {
    pub(super) fn of(report: &'a Report) -> Result<Self> {
        let (sources, groups) = (&report.sources, &report.problems.groups);
        let mut parts = Vec::new();
        for (kind, rows, totals) in [
            (CsvKind::Solve, report.solve.rows, report.solve.of_solve()),
            (CsvKind::Judge, report.judge.rows, report.judge.of_judge()),
        ] {
            let mut part =
                Part { command: kind.command(), totals, sections: vec![], omission: None };
            for group in groups.iter().filter(|group| group.kind == kind) {
                part.sections.extend(sections::of(group, sources)?);
            }
            parts.extend((rows > 0).then_some(part));
        }
        parts.extend(bench::part(&report.benchmarks)?);

        let mut labels = HashMap::new();
        for group in groups {
            for (series, label) in group.series.iter().zip(series_labels(group, sources)) {
                let key = |&source| (source, &*group.problem, &*series.contestant);
                labels.extend(series.sources.iter().map(|source| (key(source), label.clone())));
            }
        }
        let (gaps, listed) = (gaps::gaps(report), report.cases.listed());
        Ok(Self { report, gaps, parts, listed, commands: vec![], pictures: vec![], labels })
    }

    /// Renders the page once to see how much room is left, and again with commands and pictures.
    pub(super) fn html(mut self) -> Result<String> {
        let sources = &self.report.sources;
        let mut room = LARGEST_PAGE.saturating_sub(self.render()?.len());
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
        let (failed, all) = (solve.failed + judge.failed, solve.rows + judge.rows);
        let (disagreements, bench_failures) = (cases.disagreements(), self.bench_failure_count());
        let findings = [
            (disagreements > 0)
                .then(|| format!("Answers differ on {}", counted(disagreements, "case"))),
            (failed > 0).then(|| format!("{} of {} failed", grouped(failed), counted(all, "case"))),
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
            _ if self.gaps.is_empty() => format!("No failure in {}", counted(all, "case")),
            _ => format!("Incomplete results for {}", counted(all, "case")),
        }
    }

    fn bench_failure_count(&self) -> u64 {
        bench::failures(&self.report.benchmarks).count() as u64
    }

    /// For the first failures in a benchmark: the contestant, the workload and the cause.
    fn bench_failures(&self) -> Vec<(String, String, String)> {
        let failures = bench::failures(&self.report.benchmarks).take(LISTED_BENCH_FAILURES);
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

    fn command(&self, index: &usize) -> Option<&str> {
        self.commands.get(*index)?.as_deref()
    }

    fn command_of(&self, case: &ListedCase) -> Option<String> {
        show_command(case, &self.report.sources)
    }
}
