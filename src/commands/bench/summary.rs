//! The figures of `bench`: a table for each problem, or JSON.

use std::io;

use serde::Serialize;

use super::rounds::{Measurements, WorkloadDetails};
use crate::cli::table::{self, Cell, Table};
use crate::cli::{BOLD, Console, DIM, Summary, breakdown};
use crate::commands::compare::{Change, Estimate, Trend, WorkloadTimings, changes_text};
use crate::results::SampleRow;
use crate::support::order::distinct;
use crate::support::stats::geometric_mean;
use crate::support::units::{counted, grouped, multiple, printable, whole_nanoseconds};

const HEADINGS: [&str; 10] = [
    "workload",
    "contestant",
    "cases",
    "parse",
    "solve",
    "spread",
    "slowest",
    "ratio",
    "95% interval",
    "",
];

#[derive(Serialize)]
pub(super) struct BenchSummary<'a> {
    pub(super) workloads: Vec<WorkloadFigures<'a>>,
    pub(super) baseline: Option<&'a [Change]>,
    pub(super) jobs: usize,
    pub(super) elapsed_ns: u64,
    #[serde(skip)]
    pub(super) threshold: f64,
}

#[derive(Serialize)]
pub(super) struct WorkloadFigures<'a> {
    problem: &'a str,
    name: &'a str,
    #[serde(flatten)]
    details: &'a WorkloadDetails,
    contestants: Vec<ContestantFigures<'a>>,
    #[serde(skip)]
    timings: &'a WorkloadTimings,
}

#[derive(Serialize)]
struct ContestantFigures<'a> {
    name: &'a str,
    status: &'static str,
    message: Option<&'a str>,
    parse_ns: Option<Estimate>,
    solve_ns: Option<Estimate>,
    slowest_ns: Option<u64>,
    ratio: Option<Estimate>,
    trend: Option<&'static str>,
}

impl Summary for BenchSummary<'_> {
    fn show(&self, console: &Console) -> io::Result<()> {
        let problems = distinct(self.workloads.iter().map(|workload| workload.problem));
        let sections: Vec<_> = problems.iter().map(|it| section(it, &self.workloads)).collect();
        let mut text = sections.join("\n");
        if let Some(changes) = self.baseline {
            text += "\n";
            text += &changes_text("Against the baseline", changes, Some(self.threshold));
        }
        table::print_or_say(&text, console)?;
        console.say(format_args!(
            "{} in {} with {}, {} settled within 2%",
            counted(self.workloads.len() as u64, "workload"),
            whole_nanoseconds(self.elapsed_ns),
            counted(self.jobs as u64, "job"),
            self.workloads.iter().filter(|workload| workload.details.is_settled).count()
        ));
        Ok(())
    }
}

impl<'a> WorkloadFigures<'a> {
    pub(super) fn all(Measurements { timings, details }: &'a Measurements) -> Vec<Self> {
        timings.workloads.iter().zip(details).map(|(it, details)| Self::of(it, details)).collect()
    }

    fn of(timings: &'a WorkloadTimings, details: &'a WorkloadDetails) -> Self {
        let mut contestants = Vec::new();
        for (contestant, slowest) in timings.contestants.iter().zip(&details.slowest) {
            let not_timed = contestant.samples.as_ref().err();
            let ratio = timings.ratio(contestant);
            contestants.push(ContestantFigures {
                name: &contestant.name,
                status: not_timed.map_or(SampleRow::TIMED, |it| it.reason.name()),
                message: not_timed.map(|it| it.message.as_str()),
                parse_ns: contestant.parsing(),
                solve_ns: contestant.solving(),
                slowest_ns: not_timed.is_none().then_some(slowest.as_nanos() as u64),
                ratio,
                trend: ratio.map(|ratio| ratio.trend().label()),
            });
        }
        Self { problem: &timings.problem, name: &timings.name, details, contestants, timings }
    }

    /// The row of the contestant with this `index`.
    fn row(&self, index: usize) -> Vec<Cell> {
        let figures = &self.contestants[index];
        let title = if index == 0 { self.name } else { "" };
        let mut cells = vec![(BOLD, title).into(), Cell::plain(figures.name)];
        let [parse, solve, ratio, result] = self.timings.cells(&self.timings.contestants[index]);
        if let Some(message) = figures.message {
            cells.push((result.style, message).into());
            return cells;
        }
        let &WorkloadDetails { cases, left_out, .. } = self.details;
        let cases = Cell::plain(match left_out {
            0 => grouped(cases),
            _ => format!("{} of {}", grouped(cases), grouped(cases + left_out)),
        });
        let solving = figures.solve_ns.filter(|it| it.interval.is_some());
        let spread = Cell::optional(solving.map(|it| format!("±{:.1}%", 100.0 * it.spread)));
        let slowest = Cell::optional(figures.slowest_ns.map(whole_nanoseconds));
        let interval = Cell::optional(ratio.remark.clone());
        cells.extend([cases, parse, solve, spread, slowest, ratio, interval, result]);
        cells
    }
}

/// The table of those of `all` workloads that are of this `problem`. They have the same contestants.
fn section(problem: &str, all: &[WorkloadFigures]) -> String {
    let workloads: Vec<_> = all.iter().filter(|workload| workload.problem == problem).collect();
    let mut table = Table::headed(DIM, HEADINGS);
    for workload in &workloads {
        (0..workload.contestants.len()).for_each(|index| table.row(workload.row(index)));
    }
    let mut text = format!("{BOLD}{}{BOLD:#}: median time per case\n", printable(problem));
    text += &table.fitted_text("  ", 2, |column| (2..HEADINGS.len() - 1).contains(&column));
    text.extend((1..workloads[0].contestants.len()).filter_map(|at| conclusion(&workloads, at)));

    let contestants = || workloads.iter().flat_map(|workload| &workload.timings.contestants);
    if contestants().any(|it| it.is_program()) {
        text += "  A program's time includes starting its process, reading and parsing, and its \
                 slowest is a whole file.\n";
        if contestants().any(|it| it.parsing().is_some()) {
            text += "  In a ratio with a program, a solver's time includes parsing.\n";
        }
    }
    if workloads.iter().any(|it| it.details.left_out > 0 && it.timings.baseline().is_some()) {
        text += "  Where time or memory ran short, a random sample of the cases was timed; --time \
                 allows more.\n";
    }
    text
}

/// How the contestant with this `index` did against the first, where both were timed.
fn conclusion(workloads: &[&WorkloadFigures], index: usize) -> Option<String> {
    let compared = workloads.iter().filter(|it| it.contestants[0].solve_ns.is_some());
    let ratios: Vec<Estimate> = compared.filter_map(|it| it.contestants[index].ratio).collect();
    if ratios.len() < 2 {
        return None;
    }
    let mean = geometric_mean(&ratios.iter().map(|it| it.median).collect::<Vec<_>>())?;
    let counts = Trend::ALL.map(|trend| {
        let count = ratios.iter().filter(|ratio| ratio.trend() == trend).count();
        (count as u64, trend.label(), trend.style())
    });
    let [name, first] = [index, 0].map(|index| printable(workloads[0].contestants[index].name));
    Some(format!(
        "  {name} takes {} the time of {first} in the geometric mean of {}: {}\n",
        multiple(mean),
        counted(ratios.len() as u64, "workload"),
        breakdown(counts)
    ))
}
