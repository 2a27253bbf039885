//! The table and the charts of one problem in one benchmark run.

use anyhow::Result;

use super::sweeps::{Sweep, sweeps};
use super::{CHARTS_PER_SECTION, MOST_ROWS, Room, median_cell, rows_omission, trend_cell};
use crate::commands::compare::{ContestantTimings, WorkloadTimings};
use crate::commands::report::chart::{self, Bar, Figure, MOST_SERIES};
use crate::commands::report::labels::shortened;
use crate::commands::report::text::{self, ABSENT};
use crate::commands::report::view::{Cell, Section};
use crate::results::read::{NotTimed, StopReason};
use crate::support::units::{counted, factor};

pub(super) fn section(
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

fn not_timed_cell(NotTimed { reason, message, .. }: &NotTimed) -> Cell {
    let tone = if *reason == StopReason::Failed { "bad" } else { "" };
    Cell { tone, ..Cell::plain(reason.name()).with_remark(text::message(message)) }
}
