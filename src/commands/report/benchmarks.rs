//! The sections about `bench`. Each CSV is a run of its own, and is never pooled with another.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::chart::{self, Bar, Figure, MAX_SERIES};
use super::text::{self, shortened};
use super::view::{Part, Section, Total, charted, columns, uncharted};
use crate::cli::table::Cell;
use crate::commands::compare::{Change, ContestantTimings, Timings, WorkloadTimings};
use crate::results::{NotTimed, SampleRow, StopReason};
use crate::support::order::Order;
use crate::support::stats::geometric_mean;
use crate::support::units::counted;

/// These limits are shared by all sections, and keep the page small.
const MAX_SECTIONS: usize = 24;
const MAX_ROWS: usize = 600;
const MAX_CHARTS: usize = 72;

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
        let mut runs = vec![Vec::new()];
        let mut starts = HashMap::<_, usize>::new();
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

    let has_more_runs = runs.len() > MAX_SECTIONS;
    let runs = &runs[..runs.len().min(MAX_SECTIONS)];
    let names = shortened(&runs.iter().map(|it| &*it.name).collect::<Vec<_>>());
    let mut sections = Vec::new();
    let mut room = Room { rows: MAX_ROWS, charts: MAX_CHARTS };
    for (index, new) in runs.iter().enumerate() {
        // A run is set beside the first one with which it has anything in common.
        let changes = |old: &BenchRun| Change::between(&old.timings, &new.timings);
        let mut earlier = runs[..index].iter().map(changes).zip(&names);
        let is_shared = |change: &Change| change.old.is_some() && change.new.is_some();
        if let Some((changes, old)) = earlier.find(|(changes, _)| changes.iter().any(is_shared)) {
            sections.push(two_runs([old, &names[index]], &changes, &mut room)?);
        }
    }
    let problems = runs.iter().zip(&names).flat_map(|(run, name)| {
        run.timings.problems().into_iter().map(move |problem| (run, name, problem))
    });
    let has_more = has_more_runs || problems.clone().count() > MAX_SECTIONS;
    for (run, name, problem) in problems.take(MAX_SECTIONS) {
        let mut title = text::label(problem);
        if runs.len() > 1 {
            title += &format!(" in {name}");
        }
        let workloads = run.timings.workloads.iter().filter(|it| it.problem == problem);
        sections.push(one_run(title, &workloads.collect::<Vec<_>>(), &mut room)?);
    }
    let omission =
        has_more.then(|| format!("Only the first {MAX_SECTIONS} benchmarks are shown below."));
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

/// Who is faster by the geometric mean of `ratios`, each of which is of one `noun`.
fn speed_sentence(
    name: &str,
    baseline: &str,
    ratios: impl Iterator<Item = f64>,
    noun: &str,
) -> Option<String> {
    let ratios: Vec<_> = ratios.collect();
    let sentence = text::who_is_faster(name, baseline, geometric_mean(&ratios)?);
    let count = counted(ratios.len() as u64, noun);
    Some(format!("{sentence}, in the geometric mean of {count}."))
}

fn rows_omission(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("Left out: {} of the table.", counted(rows as u64, "row")))
}

/// The table and the charts of one problem in one run.
fn one_run(title: String, workloads: &[&WorkloadTimings], room: &mut Room) -> Result<Section> {
    let entries = workloads.iter().flat_map(|&it| it.contestants.iter().map(move |who| (it, who)));
    let mut seen = HashSet::new();
    let names = entries.clone().map(|(_, who)| who.name.as_str());
    let contestants: Vec<&str> = names.filter(|&name| seen.insert(name)).take(MAX_ROWS).collect();
    let labels = shortened(&contestants);
    let index_of = |who: &ContestantTimings| contestants.iter().position(|&it| it == who.name);
    let winners = workloads.iter().filter_map(|workload| fastest(workload));
    let failing = entries.clone().map(|(_, who)| who).filter(|who| has_failed(who));
    let preferred = failing.chain(winners).filter_map(index_of);
    let charted = charted(contestants.len(), std::iter::once(0).chain(preferred));

    // If the table has no room for every row, it keeps those of failures and winners.
    let mut shown: Vec<_> = entries.clone().enumerate().collect();
    shown.order_by_key(|&(_, (_, who))| {
        (!has_failed(who), index_of(who).is_none_or(|index| !charted.contains(&index)))
    });
    shown.truncate(room.rows);
    shown.order_by_key(|&(place, _)| place);
    room.rows -= shown.len();
    let row = |&(_, (workload, who)): &(usize, (&WorkloadTimings, &ContestantTimings))| {
        let name = match index_of(who) {
            Some(index) => Cell::series(index, &labels[index], &charted),
            None => Cell::plain(text::label(&who.name)),
        };
        let mut row = vec![Cell::plain(text::name(&workload.name)), name];
        row.extend(workload.cells(who).map(Cell::on_page));
        row
    };
    let rows = shown.iter().map(row).collect();

    let named: Vec<_> = charted.iter().map(|&it| (contestants[it], labels[it].as_str())).collect();
    let charts = charts(&workloads[..workloads.len().min(MAX_ROWS)], &named, room)?;
    let omissions = [
        rows_omission(entries.count() - shown.len()),
        (charts.left_out > 0)
            .then(|| format!("Left out: {}.", counted(charts.left_out as u64, "chart"))),
        uncharted(contestants.len()),
    ];
    let conclusion = |&(name, label): &(&str, &str)| {
        // Only the workloads on which the first contestant is the baseline can be pooled.
        let compared = workloads
            .iter()
            .filter(|it| it.baseline().is_some_and(|first| first.name == contestants[0]));
        let ratios = compared.filter_map(|it| {
            Some(it.ratio(it.contestants.iter().find(|who| who.name == name)?)?.median)
        });
        speed_sentence(label, &labels[0], ratios, "workload")
    };
    Ok(Section {
        title,
        conclusions: named.iter().filter_map(conclusion).collect(),
        explanation:
            "Median time for a case. The ratio is against the workload's first contestant that \
             was timed. It includes parsing only if one of the two is a program, whose parsing \
             cannot be timed apart."
                .to_owned(),
        columns: columns(&["Workload", "Contestant", "Parse", "Solve", "Ratio", "Result"]),
        name_columns: 2,
        rows,
        leading_figures: charts.sweeps,
        figures: charts.bars,
        omissions: omissions.into_iter().flatten().collect(),
    })
}

fn has_failed(contestant: &ContestantTimings) -> bool {
    contestant.samples.as_ref().is_err_and(|it| it.reason == StopReason::Failed)
}

fn fastest(workload: &WorkloadTimings) -> Option<&ContestantTimings> {
    let timed = workload.contestants.iter().filter(|who| who.samples.is_ok());
    // The baseline has no ratio of its own.
    let ratios = timed.map(|who| (who, workload.ratio(who).map_or(1.0, |ratio| ratio.median)));
    ratios.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(who, _)| who)
}

struct Charts {
    /// A line chart for each sweep.
    sweeps: Vec<Figure>,
    /// A bar chart for each other workload.
    bars: Vec<Figure>,
    /// How many had no room.
    left_out: usize,
}

/// `contestants` has the name and the label of each.
fn charts(
    workloads: &[&WorkloadTimings],
    contestants: &[(&str, &str)],
    room: &mut Room,
) -> Result<Charts> {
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
    let left_out = (sweeps.len() + others.len()).saturating_sub(allowed);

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
    let bars = chart::bars(measure, &bars.collect::<Vec<_>>(), &[])?;
    room.charts -= figures.len() + bars.len();
    Ok(Charts { sweeps: figures, bars, left_out })
}

/// The old and the new run, which are called `names`, with the changes between them.
fn two_runs(names: [&str; 2], changes: &[Change], room: &mut Room) -> Result<Section> {
    let shown = &changes[..changes.len().min(room.rows)];
    room.rows -= shown.len();
    let labels = shortened(&shown.iter().map(|it| &*it.contestant).collect::<Vec<_>>());
    let place = |change: &Change| format!("{}, {}", change.problem, change.workload);
    let mut rows = Vec::new();
    let mut bars = Vec::<(String, Vec<Bar>)>::new();
    for (change, label) in shown.iter().zip(&labels) {
        let sides = [&change.old, &change.new];
        let mut row = vec![Cell::plain(text::name(&place(change))), Cell::plain(label)];
        row.extend(change.cells(None).map(Cell::on_page));
        rows.push(row);

        if bars.last().is_none_or(|(title, _)| *title != place(change)) {
            bars.push((place(change), Vec::new()));
        }
        if let (Some((_, bars)), [Some(Ok(old)), Some(Ok(new))]) = (bars.last_mut(), sides)
            && bars.len() < 2 * MAX_SERIES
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
        conclusions: Vec::from_iter(speed_sentence(
            new,
            old,
            changes.iter().filter_map(Change::ratio),
            "timing",
        )),
        explanation: format!(
            "Median time to parse and solve a case in the old run, {old}, and the new run, {new}."
        ),
        columns: columns(&["Workload", "Contestant", "Old", "New", "Ratio", "Change", "Result"]),
        name_columns: 2,
        rows,
        figures,
        omissions: rows_omission(changes.len() - shown.len()).into_iter().collect(),
        ..Section::default()
    })
}

pub(super) struct Sweep<'a> {
    /// What the workloads' names have in common.
    pub(super) name: String,
    /// What is swept: `cells`, `crates`, `diamonds`, or a generator's `size`.
    pub(super) quantity: String,
    /// In rising order of that quantity.
    pub(super) steps: Vec<(u64, &'a WorkloadTimings)>,
}

/// A workload's name, taken apart at one swept quantity.
struct Step {
    rest: String,
    quantity: String,
    value: u64,
}

/// The workloads that are steps of `--sweep-size` or `--sweep-targets`. The CSV has no column for
/// this, but a generated workload is named for its shape, as in `noise 20x20 8 crates`. Workloads
/// whose names differ only in one such part are a sweep.
fn sweeps<'a>(workloads: &[&'a WorkloadTimings]) -> Vec<Sweep<'a>> {
    let mut sweeps: Vec<Sweep> = Vec::new();
    for parse in [size_step, targets_step, generator_step] {
        for &workload in workloads {
            let words: Vec<&str> = workload.name.split(' ').collect();
            let Some(Step { rest, quantity, value }) = parse(&words) else { continue };
            match sweeps.iter_mut().find(|it| it.name == rest && it.quantity == quantity) {
                Some(sweep) => sweep.steps.push((value, workload)),
                None => sweeps.push(Sweep { name: rest, quantity, steps: vec![(value, workload)] }),
            }
        }
    }
    sweeps.retain(|sweep| sweep.steps.len() > 1);
    sweeps.iter_mut().for_each(|sweep| sweep.steps.order_by_key(|&(value, _)| value));
    sweeps
}

/// `WxH`, which directly follows the family.
fn size_step(words: &[&str]) -> Option<Step> {
    let (width, height) = words.get(1)?.split_once('x')?;
    let value = width.parse::<u64>().ok()?.checked_mul(height.parse().ok()?)?;
    Some(Step {
        rest: [&words[..1], &words[2..]].concat().join(" "),
        quantity: "cells".into(),
        value,
    })
}

/// A number with a noun, which follows the family or the size.
fn targets_step(words: &[&str]) -> Option<Step> {
    (1..=2).find_map(|at| {
        let value = words.get(at)?.parse().ok()?;
        let noun = words.get(at + 1)?;
        let rest = [&words[..at], &words[at + 2..]].concat().join(" ");
        Some(Step { rest, quantity: format!("{}s", noun.trim_end_matches('s')), value })
    })
}

/// `generator size 100`, which is the workload of a user's generator.
fn generator_step(words: &[&str]) -> Option<Step> {
    let [name, "size", value] = words else { return None };
    Some(Step { rest: (*name).to_owned(), quantity: "size".into(), value: value.parse().ok()? })
}
