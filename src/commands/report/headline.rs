//! What the top of the page says: what was found, and what the CSVs do not cover.

use std::collections::BTreeSet;

use super::series::MAX_LISTED_SERIES;
use super::summary::{Report, Source};
use super::text;
use crate::results::grading::Conclusion;
use crate::results::{CsvKind, RunFile, StopReason};
use crate::support::order::distinct;
use crate::support::units::{counted, grouped};

/// More CSVs than this with the same gap are counted instead of named.
const NAMED_CSVS: usize = 3;
/// The most errors of a run, and programs that could not be built, that are named.
const NAMED_ERRORS: usize = 100;

/// The clauses of a sentence. In each `pattern`, `{}` stands for what the clause is about.
#[derive(Default)]
struct Clauses(Vec<String>);

impl Clauses {
    fn add(&mut self, subject: Option<String>, pattern: &str) {
        self.0.extend(subject.map(|subject| pattern.replacen("{}", &subject, 1)));
    }

    /// Adds a clause about `count` of `noun`, unless there is none.
    fn count(&mut self, count: u64, noun: &str, pattern: &str) {
        self.add((count > 0).then(|| counted(count, noun)), pattern);
    }

    /// Adds that `part` of `whole` are in this `state`, unless none is.
    fn share(&mut self, part: u64, whole: &str, state: &str) {
        self.0.extend((part > 0).then(|| format!("{} of {whole} {state}", grouped(part))));
    }
}

impl Report {
    /// What was found. The page follows it with the [gaps](Self::gaps).
    pub(super) fn headline(&self) -> String {
        let Self { solve, judge, benchmarks, .. } = self;
        let noun = match (solve.rows, judge.rows) {
            (_, 0) if self.has_one_series(CsvKind::Solve) => "case",
            (0, _) if self.has_one_series(CsvKind::Judge) => "file",
            (0, _) => "run",
            _ => "result",
        };
        let rows = counted(solve.rows + judge.rows, noun);
        let has_submissions = self.submissions().next().is_some();
        let submissions = counted(self.submissions().count() as u64, "submission");
        let unexpected = self.submissions().filter(|it| it.conclusion.is_unexpected());
        let not_judged =
            self.packages.iter().map(|it| it.standings.count(Conclusion::is_not_judged));
        let program = if has_submissions { "submission" } else { "program" };
        let bench_failures = benchmarks.stops(StopReason::Failed).len() as u64;

        let mut findings = Clauses::default();
        findings.share(unexpected.count() as u64, &submissions, "not as expected");
        findings.count(not_judged.sum(), program, "{} not judged");
        findings.count(self.cases.disagreements(), "case", "Answers differ on {}");
        // A submission is a finding only as a whole, so its single failures are not counted again.
        findings.share(solve.failed + judge.failed - self.failures_of_submissions, &rows, "failed");
        findings.count(bench_failures, "failure", "{} in the benchmark");
        match solve.rows + judge.rows {
            _ if !findings.0.is_empty() => findings.0.join("; "),
            0 if self.rows() == 0 => "No results".to_owned(),
            0 => counted(benchmarks.samples().count() as u64, "benchmark sample"),
            _ if !self.gaps().is_empty() => format!("Incomplete results for {rows}"),
            _ if has_submissions => format!("{submissions} as expected"),
            _ => format!("No failure in {rows}"),
        }
    }

    /// What the CSVs do not cover, so that a partial run never looks clean. Each gap is a clause,
    /// such as `the run of a.csv was interrupted`.
    pub(super) fn gaps(&self) -> Vec<String> {
        let mut gaps = self.gaps_in_runs();
        let unchecked = "{} could not be checked, as the answer file is missing";
        gaps.count(self.solve.unchecked, "case", unchecked);
        let invalid = "{} had bad input, and any cases after it were not read";
        gaps.count(self.solve.invalid, "file", invalid);
        gaps.count(self.judge.invalid, "run", "{} could not be judged");
        let uneven = self.groups.iter().map(|group| group.uneven_cases).sum();
        gaps.count(uneven, "case", "some solver or program was not run on {}");
        for (reason, pattern) in [
            (StopReason::Refused, "solvers refused the cases of {}"),
            (StopReason::OutOfTime, "the time ran out for {}"),
        ] {
            gaps.count(self.benchmarks.stops(reason).len() as u64, "benchmark timing", pattern);
        }
        let room = format!("the tables have room for {MAX_LISTED_SERIES} solvers and programs");
        gaps.count(self.rows_left_out, "row", &(room + ", which leaves out {}"));
        gaps.share(self.faults.count, "the rows or files", "could not be read");
        gaps.0
    }

    /// The CSVs of `solve` and `judge` that have no run file, if there are any.
    pub(super) fn without_run_file(&self) -> Option<String> {
        self.csvs_with(&|it| it.csv.kind != CsvKind::Bench && matches!(it.csv.run, Ok(None)))
    }

    /// The gaps that the run files tell of.
    fn gaps_in_runs(&self) -> Clauses {
        let runs: Vec<&RunFile> = self.sources.iter().filter_map(|it| it.csv.summary()).collect();
        let errors: BTreeSet<_> = runs.iter().flat_map(|run| &run.notes.errors).collect();
        let mut gaps =
            Clauses(errors.iter().take(NAMED_ERRORS).map(|it| text::message(it)).collect());

        let unbuilt: BTreeSet<_> = runs.iter().flat_map(|run| &run.notes.unbuilt).collect();
        let named: Vec<_> = unbuilt.iter().take(NAMED_ERRORS).map(|it| text::name(it)).collect();
        let pattern = "{} could not be built: ".to_owned() + &named.join(", ");
        gaps.count(unbuilt.len() as u64, "program", &pattern);
        gaps.count(
            self.submissions().filter(|it| it.conclusion == Conclusion::Undecided).count() as u64,
            "submission",
            "it takes all tests to tell whether the package is right about {}",
        );
        let is_ungraded = |run: &RunFile| {
            run.finished && run.option("package").is_some() && run.notes.standings.is_none()
        };
        gaps.add(
            self.csvs_with(&|it| it.csv.summary().is_some_and(is_ungraded)),
            "the run file of {} does not say what the package expects; judge it again",
        );
        for cause in distinct(runs.iter().filter_map(|run| run.shortfall())) {
            gaps.add(
                self.csvs_with(&|it| it.csv.summary().and_then(RunFile::shortfall) == Some(cause)),
                &format!("the run of {{}} {cause}"),
            );
        }
        gaps.add(
            self.csvs_with(&|it| it.csv.summary().and_then(|run| run.rows) > Some(it.rows)),
            "rows that the run wrote are missing from {}",
        );
        gaps.add(
            self.csvs_with(&|it| it.csv.run.is_err()),
            "the run file of {} cannot be read, so the run may not have finished",
        );
        gaps.count(missing_shards(&runs), "shard", "the run is missing {}");
        gaps
    }

    /// Names the CSVs that have this `gap`, if any has.
    fn csvs_with(&self, gap: &dyn Fn(&Source) -> bool) -> Option<String> {
        let sources = self.sources.iter().filter(|source| gap(source));
        let names: Vec<_> = sources.map(|source| text::name(&source.csv.name)).collect();
        match names.len() {
            0 => None,
            1..=NAMED_CSVS => Some(names.join(" and ")),
            count => Some(counted(count as u64, "CSV")),
        }
    }
}

fn missing_shards(runs: &[&RunFile]) -> u64 {
    let mut missing = 0;
    for (index, run) in runs.iter().enumerate().filter(|(_, run)| run.shard.count > 1) {
        // The first shard of each run does the counting for all.
        if !runs[..index].iter().any(|earlier| earlier.is_sibling_of(run)) {
            let siblings = runs.iter().filter(|other| other.is_sibling_of(run));
            let present = distinct(siblings.map(|other| other.shard.index));
            missing += u64::from(run.shard.count) - present.len() as u64;
        }
    }
    missing
}
