//! The sections about `bench`. Each CSV is a run of its own, and is never pooled with another.

use anyhow::Result;

use super::chart::{self, Bar, Figure, MOST_SERIES};
use super::labels::shortened;
use super::sources::Source;
use super::sweeps::{Sweep, sweeps};
use super::text::{self, ABSENT};
use super::view::{Cell, Part, Section, Total};
use crate::commands::compare::{
    Change, ChangeKind, ContestantTimings, Estimate, Timings, Trend, WorkloadTimings,
};
use crate::results::read::{NotTimed, StopReason};
use crate::support::units::{counted, factor, nanoseconds};

/// These limits are shared by all sections, and keep the page small.
const MOST_SECTIONS: usize = 24;
const MOST_ROWS: usize = 600;
const MOST_CHARTS: usize = 72;

const CHARTS_PER_SECTION: usize = 12;

pub(super) struct BenchRun {
    pub(super) source: usize,
    pub(super) timings: Timings,
}

/// What the page still has room for.
struct Room {
    rows: usize,
    charts: usize,
}

pub(super) fn part(runs: &[BenchRun], sources: &[Source]) -> Result<Option<Part>> {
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
    let names = shortened(&runs.iter().map(|it| &*sources[it.source].csv.name).collect::<Vec<_>>());
    let (mut sections, mut room) = (Vec::new(), Room { rows: MOST_ROWS, charts: MOST_CHARTS });
    for (index, new) in runs.iter().enumerate() {
        // A run is set beside the first one with which it has anything in common.
        let changes = |old: &BenchRun| Change::between(&old.timings, &new.timings);
        let mut earlier = runs[..index].iter().map(changes).zip(&names);
        let is_shared = |change: &Change| change.old.is_some() && change.new.is_some();
        if let Some((changes, old)) = earlier.find(|(changes, _)| changes.iter().any(is_shared)) {
            sections.push(side_by_side([old, &names[index]], &changes, &mut room)?);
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
        sections.push(problem_section(title, &workloads.collect::<Vec<_>>(), &mut room)?);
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

fn problem_section(
    title: String,
    workloads: &[&WorkloadTimings],
    room: &mut Room,
) -> Result<Section> {
    let entries = workloads.iter().flat_map(|&it| it.contestants.iter().map(move |who| (it, who)));
    let shown: Vec<_> = entries.clone().take(room.rows).collect();
    room.rows -= shown.len();
    let mut contestants: Vec<&str> = Vec::new();
    for (_, contestant) in &shown {
        if !contestants.contains(&&*contestant.name) {
            contestants.push(&contestant.name);
        }
    }
    let labels = shortened(&contestants);
    let row = |&(workload, contestant): &(&WorkloadTimings, &ContestantTimings)| {
        let index = contestants.iter().position(|&it| it == contestant.name).unwrap_or(0);
        let mut row =
            vec![Cell::plain(text::name(&workload.name)), Cell::series(index, &labels[index])];
        row.extend(figures_of(workload, contestant));
        row
    };
    let rows = shown.iter().map(row).collect();

    let charted: Vec<_> = contestants
        .iter()
        .copied()
        .zip(labels.iter().map(String::as_str))
        .take(MOST_SERIES)
        .collect();
    let (figures, uncharted) =
        charts(&workloads[..workloads.len().min(MOST_ROWS)], &charted, room)?;
    let omissions = [
        rows_omission(entries.count() - shown.len()),
        (uncharted > 0).then(|| format!("Left out: {}.", counted(uncharted as u64, "chart"))),
        (contestants.len() > MOST_SERIES)
            .then(|| format!("Only the first {MOST_SERIES} contestants are in the charts.")),
    ];
    Ok(Section {
        title,
        explanation:
            "Median time per case. A ratio is against the first contestant that was timed \
                      on the workload, and counts parsing only where a program is compared, whose \
                      time includes it."
                .to_owned(),
        columns: vec!["Workload", "Contestant", "Parse", "Solve", "Ratio", "Result"],
        name_columns: 2,
        rows,
        figures,
        omissions: omissions.into_iter().flatten().collect(),
    })
}

/// The cells under Parse, Solve, Ratio and Result.
fn figures_of(workload: &WorkloadTimings, contestant: &ContestantTimings) -> [Cell; 4] {
    let ratio = workload.ratio(contestant);
    let result = match (&contestant.samples, ratio) {
        (Err(not_timed), _) => not_timed_cell(not_timed),
        (Ok(_), Some(ratio)) => trend_cell(ratio.trend()),
        (Ok(_), None) => Cell::default(),
    };
    let mut ratio_cell = Cell::plain(ratio.map_or(ABSENT.to_owned(), |it| text::ratio(it.median)));
    if let Some((low, high)) = ratio.and_then(|ratio| ratio.interval) {
        ratio_cell = ratio_cell.with_remark(format!("{} to {}", factor(low), factor(high)));
    }
    [median_cell(contestant.parsing()), median_cell(contestant.solving()), ratio_cell, result]
}

/// A line chart for each sweep and a bar chart for each other workload, and how many had no room.
/// `contestants` has the name and the label of each.
fn charts(
    workloads: &[&WorkloadTimings],
    contestants: &[(&str, &str)],
    room: &mut Room,
) -> Result<(Vec<Figure>, usize)> {
    let has_program = workloads.iter().flat_map(|it| &it.contestants).any(|it| it.is_program());
    let (measure, time): (_, fn(&ContestantTimings) -> _) = match has_program {
        true => ("Time to parse and solve a case", ContestantTimings::total),
        false => ("Time to solve a case", ContestantTimings::solving),
    };
    let time = |workload: &WorkloadTimings, name: &str| {
        workload.contestants.iter().find(|it| it.name == name).and_then(time)
    };
    let sweeps = sweeps(workloads);
    let is_step = |it: &WorkloadTimings| {
        sweeps.iter().flat_map(|sweep| &sweep.steps).any(|(_, step)| step.name == it.name)
    };
    let others: Vec<_> = workloads.iter().filter(|it| !is_step(it)).collect();
    let allowed = room.charts.min(CHARTS_PER_SECTION);
    let uncharted = (sweeps.len() + others.len()).saturating_sub(allowed);

    let mut figures = Vec::new();
    for Sweep { name, quantity, steps } in sweeps.iter().take(allowed) {
        let line = |&(name, label)| {
            let point = |&(value, workload)| Some((value, time(workload, name)?.median));
            (label, steps.iter().filter_map(point).collect())
        };
        let lines: Vec<_> = contestants.iter().map(line).collect();
        figures.extend(chart::sweep(name, measure, quantity, &lines)?);
    }
    let bars = others.iter().take(allowed.saturating_sub(sweeps.len())).map(|workload| {
        let bar = |(color, &(name, label)): (usize, &(&str, &str))| {
            Some(Bar { label: label.to_owned(), color, time: time(workload, name)? })
        };
        (workload.name.clone(), contestants.iter().enumerate().filter_map(bar).collect())
    });
    figures.extend(chart::bars(measure, &bars.collect::<Vec<_>>(), &[])?);
    room.charts -= figures.len();
    Ok((figures, uncharted))
}

/// The old and the new run, which are called `names`, with the changes between them.
fn side_by_side(names: [&str; 2], changes: &[Change], room: &mut Room) -> Result<Section> {
    let shown = &changes[..changes.len().min(room.rows)];
    room.rows -= shown.len();
    let labels = shortened(&shown.iter().map(|it| &*it.contestant).collect::<Vec<_>>());
    let place = |change: &Change| format!("{}, {}", change.problem, change.workload);
    let (mut rows, mut bars) = (Vec::new(), Vec::<(String, Vec<Bar>)>::new());
    for (change, label) in shown.iter().zip(&labels) {
        let sides = [&change.old, &change.new];
        let mut row = vec![Cell::plain(text::name(&place(change))), Cell::plain(label)];
        row.extend(sides.map(|side| match side {
            Some(Err(not_timed)) => Cell::plain(not_timed.reason.name()),
            timed => median_cell(timed.clone().and_then(Result::ok)),
        }));
        row.push(Cell::plain(change.ratio().map_or(ABSENT.to_owned(), text::ratio)));
        row.push(match change.kind() {
            ChangeKind::Timed(trend) => trend_cell(trend),
            kind => Cell::plain(kind.label()),
        });
        rows.push(row);

        if bars.last().is_none_or(|(title, _)| *title != place(change)) {
            bars.push((place(change), Vec::new()));
        }
        if let (Some((_, bars)), [Some(Ok(old)), Some(Ok(new))]) = (bars.last_mut(), sides)
            && bars.len() < 2 * MOST_SERIES
        {
            let bar = |color, time| Bar { label: label.clone(), color, time };
            bars.extend([bar(0, *old), bar(1, *new)]);
        }
    }
    bars.truncate(room.charts.min(CHARTS_PER_SECTION));
    let figures = chart::bars("Time to parse and solve a case", &bars, &names)?;
    room.charts -= figures.len();
    let [old, new] = names;
    Ok(Section {
        title: format!("{old} against {new}"),
        explanation: format!(
            "Median time to parse and solve a case in the old run, {old}, and the new run, {new}."
        ),
        columns: vec!["Workload", "Contestant", "Old", "New", "Ratio", "Result"],
        name_columns: 2,
        rows,
        figures,
        omissions: rows_omission(changes.len() - shown.len()).into_iter().collect(),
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

fn not_timed_cell(NotTimed { reason, message, .. }: &NotTimed) -> Cell {
    let tone = if *reason == StopReason::Failed { "bad" } else { "" };
    Cell { tone, ..Cell::plain(reason.name()).with_remark(text::message(message)) }
}
