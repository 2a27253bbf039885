//! The sections about `bench`. Each CSV is a run of its own, and is never pooled with another.

mod one_run;
mod sweeps;
mod two_runs;

use std::collections::HashMap;

use anyhow::Result;

use super::labels::shortened;
use super::text::{self, ABSENT};
use super::view::{Cell, Part, Total};
use crate::commands::compare::{
    Change, ContestantTimings, Estimate, Timings, Trend, WorkloadTimings,
};
use crate::results::read::{NotTimed, SampleRow, StopReason};
use crate::support::units::{counted, nanoseconds};

/// These limits are shared by all sections, and keep the page small.
const MOST_SECTIONS: usize = 24;
const MOST_ROWS: usize = 600;
const MOST_CHARTS: usize = 72;

const CHARTS_PER_SECTION: usize = 12;

pub(super) struct BenchRun {
    /// Its CSV's name, with a number if it is not the first run in that CSV.
    pub(super) name: String,
    pub(super) timings: Timings,
}

impl BenchRun {
    /// The runs among the `rows` of the CSV called `name`. There are several if CSVs were
    /// concatenated, which shows in a contestant's starting on a workload a second time.
    pub(super) fn all_in(name: &str, rows: impl Iterator<Item = SampleRow>) -> Vec<Self> {
        let (mut runs, mut starts) = (vec![Vec::new()], HashMap::<_, usize>::new());
        for row in rows {
            let key = [&row.problem, &row.workload, &row.contestant].map(String::clone);
            let starts = starts.entry(key).or_default();
            *starts += usize::from(row.result.as_ref().map_or(true, |sample| sample.round == 1));
            runs.resize_with(runs.len().max(*starts), Vec::new);
            runs[starts.saturating_sub(1)].push(row);
        }
        let run = |(number, rows): (usize, Vec<SampleRow>)| {
            let name = if number == 1 { name.to_owned() } else { format!("{name} ({number})") };
            Self { name, timings: rows.into_iter().collect() }
        };
        (1..).zip(runs).map(run).collect()
    }
}

/// What the page still has room for.
struct Room {
    rows: usize,
    charts: usize,
}

pub(super) fn part(runs: &[BenchRun]) -> Result<Option<Part>> {
    let contestants = || runs.iter().flat_map(|run| run.timings.entries()).map(|(_, it)| it);
    if contestants().next().is_none() {
        return Ok(None);
    }
    let samples = || contestants().flat_map(|it| it.samples.iter().flatten());
    let cases = samples().fold(0, |sum: u64, sample| sum.saturating_add(sample.cases));
    let time = samples().map(|sample| sample.total() * sample.cases as f64).sum::<f64>();
    let totals = vec![
        Total::new("Samples", Cell::count(samples().count() as u64)),
        Total::new("Failed", Cell::failures(failures(runs).count() as u64)),
        Total::new("Cases timed", Cell::count(cases)),
        Total::new("Time measured", Cell::time(Some(time as u64))),
    ];

    let has_more_runs = runs.len() > MOST_SECTIONS;
    let runs = &runs[..runs.len().min(MOST_SECTIONS)];
    let names = shortened(&runs.iter().map(|it| &*it.name).collect::<Vec<_>>());
    let (mut sections, mut room) = (Vec::new(), Room { rows: MOST_ROWS, charts: MOST_CHARTS });
    for (index, new) in runs.iter().enumerate() {
        // A run is set beside the first one with which it has anything in common.
        let changes = |old: &BenchRun| Change::between(&old.timings, &new.timings);
        let mut earlier = runs[..index].iter().map(changes).zip(&names);
        let is_shared = |change: &Change| change.old.is_some() && change.new.is_some();
        if let Some((changes, old)) = earlier.find(|(changes, _)| changes.iter().any(is_shared)) {
            sections.push(two_runs::section([old, &names[index]], &changes, &mut room)?);
        }
    }
    let problems = runs.iter().zip(&names).flat_map(|(run, name)| {
        run.timings.problems().into_iter().map(move |problem| (run, name, problem))
    });
    let has_more = has_more_runs || problems.clone().count() > MOST_SECTIONS;
    for (run, name, problem) in problems.take(MOST_SECTIONS) {
        let mut title = text::label(problem);
        if runs.len() > 1 {
            title += &format!(" in {name}");
        }
        let workloads = run.timings.workloads.iter().filter(|it| it.problem == problem);
        sections.push(one_run::section(title, &workloads.collect::<Vec<_>>(), &mut room)?);
    }
    let omission =
        has_more.then(|| format!("Only the first {MOST_SECTIONS} benchmarks are shown below."));
    Ok(Some(Part { command: "bench", totals, sections, omission }))
}

/// Each contestant that failed on a workload, with the cause.
pub(super) fn failures(
    runs: &[BenchRun],
) -> impl Iterator<Item = (&WorkloadTimings, &ContestantTimings, &NotTimed)> {
    let entries = runs.iter().flat_map(|run| run.timings.entries());
    entries.filter_map(|(workload, contestant)| {
        let failure =
            contestant.samples.as_ref().err().filter(|it| it.reason == StopReason::Failed);
        Some((workload, contestant, failure?))
    })
}

fn rows_omission(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("Left out: {} of the table.", counted(rows as u64, "row")))
}

fn median_cell(time: Option<Estimate>) -> Cell {
    Cell::plain(time.map_or(ABSENT.to_owned(), |time| nanoseconds(time.median)))
}

fn trend_cell(trend: Trend) -> Cell {
    let tone = match trend {
        Trend::Faster => "good",
        Trend::Slower => "",
        Trend::NoClearDifference | Trend::TooFewRounds => "note",
    };
    Cell { tone, ..Cell::plain(trend.label()) }
}
