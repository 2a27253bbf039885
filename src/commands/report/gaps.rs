//! What the CSVs do not cover. The headline says it, so that a partial run never looks clean.

use std::collections::BTreeSet;

use super::chart::MOST_SERIES;
use super::series::MOST_PROBLEMS;
use super::sources::ReportedCsv;
use super::{Report, text};
use crate::results::read::StopReason;
use crate::support::units::{counted, grouped};

/// More CSVs than this with the same gap are counted instead of named.
const NAMED_SOURCES: usize = 3;

/// Each gap as a clause, such as `the run of a.csv was interrupted`.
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
    let gaps = [
        names(sources, |it| it.csv.summary().is_some_and(|run| !run.is_finished))
            .map(|names| format!("the run of {names} was interrupted before its end")),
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
                "only the first {MOST_PROBLEMS} problems and {MOST_SERIES} solvers or programs of \
                 each are compared, which leaves out {rows}"
            )
        }),
        (faults.count > 0)
            .then(|| format!("{} of the rows or files could not be read", grouped(faults.count))),
    ];
    gaps.into_iter().flatten().collect()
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
