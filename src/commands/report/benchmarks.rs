//! The sections about `bench`. Each CSV is a run of its own, and is never pooled with another.

use std::collections::HashMap;

use anyhow::Result;

use super::chart::{self, BarChart, Color, PALETTE, Trace};
use super::sweeps::sweeps;
use super::text::{self, shortened};
use super::view::{Part, Section, colors, fitting};
use crate::cli::table::Cell;
use crate::commands::compare::{Change, ContestantTimings, Timings, WorkloadTimings};
use crate::results::{Sample, SampleRow, StopReason};
use crate::support::order::distinct;
use crate::support::stats::geometric_mean;
use crate::support::units::counted;

/// These limits are shared by all sections, and keep the page small.
const MAX_SECTIONS: usize = 24;
const MAX_ROWS: usize = 600;
const MAX_CHARTS: usize = 72;

const CHARTS_PER_SECTION: usize = 12;

#[derive(Default)]
pub(super) struct Benchmarks {
    runs: Vec<Run>,
}

struct Run {
    /// Its CSV's name, with a number if it is not the first run in that CSV.
    name: String,
    timings: Timings,
}

/// A contestant that was not timed on a workload.
pub(super) struct Stop<'a> {
    pub(super) contestant: &'a str,
    /// The problem and the workload.
    pub(super) place: String,
    pub(super) message: &'a str,
}

/// What the page still has room for.
struct Room {
    rows: usize,
    charts: usize,
}

/// A contestant in the section of one run.
struct Contestant<'a> {
    name: &'a str,
    label: String,
    /// `None` if the charts have no room for it.
    color: Option<Color>,
}

impl Benchmarks {
    /// Adds the runs among the `rows` of the CSV called `name`. There are several if CSVs were
    /// concatenated, which shows in a contestant's starting on a workload a second time.
    pub(super) fn add(&mut self, name: &str, rows: impl Iterator<Item = SampleRow>) {
        let mut runs = vec![Vec::new()];
        let mut starts = HashMap::<_, usize>::new();
        for row in rows {
            let key = [&row.problem, &row.workload, &row.contestant].map(String::clone);
            let starts = starts.entry(key).or_default();
            *starts += usize::from(row.result.as_ref().map_or(true, |sample| sample.round == 1));
            runs.resize_with(runs.len().max(*starts), Vec::new);
            runs[starts.saturating_sub(1)].push(row);
        }
        for (number, rows) in (1..).zip(runs) {
            let name = if number == 1 { name.to_owned() } else { format!("{name} ({number})") };
            self.runs.push(Run { name, timings: rows.into_iter().collect() });
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&WorkloadTimings, &ContestantTimings)> {
        self.runs.iter().flat_map(|run| run.timings.entries())
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.entries().flat_map(|(_, contestant)| contestant.samples.iter().flatten())
    }

    /// The contestants that were not timed for this `reason`.
    pub(super) fn stops(&self, reason: StopReason) -> Vec<Stop<'_>> {
        let stops = self.entries().filter_map(|(workload, contestant)| {
            let message =
                &contestant.samples.as_ref().err().filter(|it| it.reason == reason)?.message;
            let place = format!("{}, {}", workload.problem, workload.name);
            Some(Stop { contestant: &contestant.name, place, message })
        });
        stops.collect()
    }

    pub(super) fn part(&self) -> Result<Option<Part>> {
        if self.entries().next().is_none() {
            return Ok(None);
        }
        let cases = self.samples().map(|sample| sample.cases).fold(0, u64::saturating_add);
        let time: f64 = self.samples().map(|sample| sample.total() * sample.cases as f64).sum();
        let totals = vec![
            ("Samples", Cell::count(self.samples().count() as u64)),
            ("Failed", Cell::failures(self.stops(StopReason::Failed).len() as u64)),
            ("Cases timed", Cell::count(cases)),
            ("Time measured", Cell::time(Some(time as u64))),
        ];

        let runs = &self.runs[..self.runs.len().min(MAX_SECTIONS)];
        let names = shortened(runs.iter().map(|run| &*run.name));
        let mut sections = Vec::new();
        let mut room = Room { rows: MAX_ROWS, charts: MAX_CHARTS };
        for (index, new) in runs.iter().enumerate() {
            // A run is set beside the first one with which it has anything in common.
            for (old, old_name) in runs[..index].iter().zip(&names) {
                let changes = Change::between(&old.timings, &new.timings);
                if changes.iter().any(|change| change.old.is_some() && change.new.is_some()) {
                    sections.push(two_runs(old_name, &names[index], &changes, &mut room)?);
                    break;
                }
            }
        }
        let mut problems = runs.iter().zip(&names).flat_map(|(run, name)| {
            run.timings.problems().into_iter().map(move |problem| (run, name, problem))
        });
        for (run, name, problem) in problems.by_ref().take(MAX_SECTIONS) {
            let mut title = text::label(problem);
            if runs.len() > 1 {
                title += &format!(" in {name}");
            }
            let workloads = run.timings.workloads.iter().filter(|it| it.problem == problem);
            sections.push(one_run(title, &workloads.collect::<Vec<_>>(), &mut room)?);
        }
        let omission = (self.runs.len() > MAX_SECTIONS || problems.next().is_some())
            .then(|| format!("Only the first {MAX_SECTIONS} benchmarks are shown below."));
        Ok(Some(Part { command: "bench", totals, sections, omission }))
    }
}

/// Who is faster by the geometric mean of `ratios`, each of which is of one `noun`.
fn speed_sentence(name: &str, baseline: &str, ratios: Vec<f64>, noun: &str) -> Option<String> {
    let sentence = text::who_is_faster(name, baseline, geometric_mean(&ratios)?);
    Some(format!("{sentence}, in the geometric mean of {}.", counted(ratios.len() as u64, noun)))
}

/// The table and the charts of one problem in one run.
fn one_run(title: String, workloads: &[&WorkloadTimings], room: &mut Room) -> Result<Section> {
    let columns = ["Workload", "Contestant", "Parse", "Solve", "Ratio", "Result"];
    let mut section = Section::new(title, 2, &columns);
    section.explanation += "Median time for a case. The ratio is against the workload's first \
                            contestant that was timed. It includes parsing only if one of the two \
                            is a program, whose parsing cannot be timed apart.";
    let contestants = contestants(workloads);
    let known = |who: &ContestantTimings| contestants.iter().find(|it| it.name == who.name);
    let entries = workloads.iter().flat_map(|&it| it.contestants.iter().map(move |who| (it, who)));

    // If the table has no room for every row, it keeps those of failures and winners.
    let shown = fitting(entries.clone(), room.rows, |&(_, who)| {
        (!has_failed(who), known(who).is_none_or(|it| it.color.is_none()))
    });
    room.rows -= shown.len();
    for (workload, who) in shown {
        let name = match known(who) {
            Some(contestant) => Cell::contestant(&contestant.label, contestant.color),
            None => Cell::plain(text::label(&who.name)),
        };
        let mut row = vec![Cell::plain(text::name(&workload.name)), name];
        row.extend(workload.cells(who).map(Cell::on_page));
        section.rows.push(row);
    }
    section.mention_missing_rows(entries.count());
    add_charts(&mut section, &workloads[..workloads.len().min(MAX_ROWS)], &contestants, room)?;
    section.mention_uncharted(contestants.len());

    // Only the workloads on which the first contestant is the baseline can be pooled.
    let first = &contestants[0];
    let pooled =
        workloads.iter().filter(|it| it.baseline().is_some_and(|it| it.name == first.name));
    for Contestant { name, label, .. } in contestants.iter().filter(|it| it.color.is_some()) {
        let ratios = pooled.clone().filter_map(|it| Some(it.ratio(timings_of(name, it)?)?.median));
        section.conclusions.extend(speed_sentence(
            label,
            &first.label,
            ratios.collect(),
            "workload",
        ));
    }
    Ok(section)
}

/// In the order of their first rows. The first, the failing and the fastest get colours first.
fn contestants<'a>(workloads: &[&'a WorkloadTimings]) -> Vec<Contestant<'a>> {
    let all = workloads.iter().flat_map(|&workload| &workload.contestants);
    let mut names = distinct(all.clone().map(|who| who.name.as_str()));
    names.truncate(MAX_ROWS);
    let winners = workloads.iter().filter_map(|workload| fastest(workload));
    let notable = all.filter(|who| has_failed(who)).chain(winners);
    let mut preferred = vec![0];
    preferred.extend(notable.filter_map(|who| names.iter().position(|&name| name == who.name)));

    let labels = shortened(names.iter().copied());
    let described = labels.into_iter().zip(colors(names.len(), preferred)).zip(names);
    described.map(|((label, color), name)| Contestant { name, label, color }).collect()
}

fn timings_of<'a>(name: &str, workload: &'a WorkloadTimings) -> Option<&'a ContestantTimings> {
    workload.contestants.iter().find(|who| who.name == name)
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

/// A line chart for each sweep, and a bar chart for each other workload.
fn add_charts(
    section: &mut Section,
    workloads: &[&WorkloadTimings],
    contestants: &[Contestant],
    room: &mut Room,
) -> Result<()> {
    let has_program = workloads.iter().flat_map(|it| &it.contestants).any(|it| it.is_program());
    let measure =
        if has_program { "Time to parse and solve a case" } else { "Time to solve a case" };
    let time = |who: &Contestant, workload: &WorkloadTimings| {
        let timings = timings_of(who.name, workload)?;
        if has_program { timings.total() } else { timings.solving() }
    };
    let sweeps = sweeps(workloads);
    let mut others = workloads.to_vec();
    others.retain(|workload| !sweeps.iter().any(|sweep| sweep.has(workload)));
    let allowed = room.charts.min(CHARTS_PER_SECTION);
    if let left_out @ 1.. = (sweeps.len() + others.len()).saturating_sub(allowed) {
        section.omissions.push(format!("Left out: {}.", counted(left_out as u64, "chart")));
    }

    for sweep in sweeps.iter().take(allowed) {
        let lines = contestants.iter().filter_map(|who| {
            let point = |&(value, workload)| Some((value as f64, time(who, workload)?.median));
            Some(Trace::new(&who.label, who.color?, sweep.steps.iter().filter_map(point).collect()))
        });
        section.leading_figures.extend(chart::sweep(sweep, measure, lines.collect())?);
    }
    let mut charts = Vec::new();
    for workload in others.iter().take(allowed.saturating_sub(sweeps.len())) {
        let bars = (contestants.iter())
            .filter_map(|who| Some(Trace::new(&who.label, who.color?, time(who, workload)?)));
        charts.push(BarChart { title: workload.name.clone(), bars: bars.collect() });
    }
    section.figures = chart::bars(measure, &charts, &[])?;
    room.charts -= section.leading_figures.len() + section.figures.len();
    Ok(())
}

/// The runs called `old` and `new`, with the `changes` between them.
fn two_runs(old: &str, new: &str, changes: &[Change], room: &mut Room) -> Result<Section> {
    let columns = ["Workload", "Contestant", "Old", "New", "Ratio", "Change", "Result"];
    let mut section = Section::new(format!("{old} against {new}"), 2, &columns);
    let ratios = changes.iter().filter_map(Change::ratio).collect();
    section.conclusions.extend(speed_sentence(new, old, ratios, "timing"));
    section.explanation = format!(
        "Median time to parse and solve a case in the old run, {old}, and the new run, {new}."
    );

    let shown = &changes[..changes.len().min(room.rows)];
    room.rows -= shown.len();
    let labels = shortened(shown.iter().map(|change| &*change.contestant));
    let mut charts: Vec<BarChart> = Vec::new();
    for (change, label) in shown.iter().zip(&labels) {
        let place = format!("{}, {}", change.problem, change.workload);
        let mut row = vec![Cell::plain(text::name(&place)), Cell::plain(label)];
        row.extend(change.cells(None).map(Cell::on_page));
        section.rows.push(row);

        if charts.last().is_none_or(|chart| chart.title != place) {
            charts.push(BarChart { title: place, bars: Vec::new() });
        }
        if let (Some(Ok(old)), Some(Ok(new))) = (&change.old, &change.new)
            && let Some(BarChart { bars, .. }) = charts.last_mut()
            && bars.len() < 2 * PALETTE.len()
        {
            bars.extend([Trace::new(label, PALETTE[0], *old), Trace::new(label, PALETTE[1], *new)]);
        }
    }
    section.mention_missing_rows(changes.len());
    charts.truncate(room.charts.min(CHARTS_PER_SECTION));
    section.figures = chart::bars("Time to parse and solve a case", &charts, &[old, new])?;
    room.charts -= section.figures.len();
    Ok(section)
}
