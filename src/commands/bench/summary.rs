//! The figures of `bench`: a table for each problem, or JSON.

use std::fmt::Write;
use std::io;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::rounds::{Measurements, WorkloadDetails};
use crate::cli::table::{self, Cell, Table};
use crate::cli::{BOLD, Console, DIM, Summary, breakdown};
use crate::commands::compare::{
    Change, Estimate, Trend, WorkloadTimings, changes_text, trend_style,
};
use crate::results::SampleRow;
use crate::support::stats::geometric_mean;
use crate::support::units::{counted, duration, factor, grouped, printable};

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

type Measured<'a> = (&'a WorkloadTimings, &'a WorkloadDetails);

#[derive(Serialize)]
pub(super) struct BenchSummary<'a> {
    #[serde(rename = "workloads", serialize_with = "serialize_workloads")]
    pub(super) measurements: &'a Measurements,
    pub(super) baseline: Option<&'a [Change]>,
    pub(super) jobs: usize,
    pub(super) elapsed_ns: u64,
    #[serde(skip)]
    pub(super) threshold: f64,
    #[serde(skip)]
    pub(super) is_stdout_taken: bool,
}

#[derive(Serialize)]
struct WorkloadFigures<'a> {
    problem: &'a str,
    name: &'a str,
    cases: u64,
    left_out: u64,
    settled: bool,
    contestants: Vec<ContestantFigures<'a>>,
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
        let mut text = tables(self.measurements);
        if let Some(changes) = self.baseline {
            text += "\n";
            text += &changes_text("Against the baseline", changes, Some(self.threshold));
        }
        table::print_or_say(&text, self.is_stdout_taken, console)?;
        let details = &self.measurements.details;
        console.say(format_args!(
            "{} in {} with {}, {} settled within 2%",
            counted(details.len() as u64, "workload"),
            duration(Duration::from_nanos(self.elapsed_ns)),
            counted(self.jobs as u64, "job"),
            details.iter().filter(|details| details.is_settled).count()
        ));
        Ok(())
    }
}

fn serialize_workloads<S: Serializer>(all: &Measurements, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(all.timings.workloads.iter().zip(&all.details).map(figures))
}

fn figures((workload, details): Measured<'_>) -> WorkloadFigures<'_> {
    let mut contestants = Vec::new();
    for (contestant, slowest) in workload.contestants.iter().zip(&details.slowest) {
        let not_timed = contestant.samples.as_ref().err();
        let ratio = workload.ratio(contestant);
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
    WorkloadFigures {
        problem: &workload.problem,
        name: &workload.name,
        cases: details.cases,
        left_out: details.left_out,
        settled: details.is_settled,
        contestants,
    }
}

fn tables(Measurements { timings, details }: &Measurements) -> String {
    let section = |problem: &str| {
        let all = timings.workloads.iter().zip(details);
        section(problem, &all.filter(|(it, _)| it.problem == problem).collect::<Vec<_>>())
    };
    timings.problems().into_iter().map(section).collect::<Vec<_>>().join("\n")
}

fn section(problem: &str, workloads: &[Measured]) -> String {
    let mut table = Table::headed(DIM, HEADINGS);
    for &measured in workloads {
        (0..measured.0.contestants.len()).for_each(|index| table.row(row(measured, index)));
    }
    let mut text = format!("{BOLD}{}{BOLD:#}: median time per case\n", printable(problem));
    text += &table.fitted_text("  ", 2, |column| (2..HEADINGS.len() - 1).contains(&column));
    let contestants = workloads.first().map_or(0, |(it, _)| it.contestants.len());
    text.extend((1..contestants).filter_map(|index| conclusion(workloads, index)));

    let mut note = |applies: bool, note: &str| {
        if applies {
            let _ = writeln!(text, "  {note}");
        }
    };
    let contestants = || workloads.iter().flat_map(|(it, _)| &it.contestants);
    let has_program = contestants().any(|it| it.is_program());
    note(
        has_program,
        "A program's time includes starting its process, reading and parsing, and its slowest is \
         a whole file.",
    );
    note(
        has_program && contestants().any(|it| it.parsing().is_some()),
        "In a ratio with a program, a solver's time includes parsing.",
    );
    note(
        workloads.iter().any(|(it, details)| details.left_out > 0 && it.baseline().is_some()),
        "Where time or memory ran short, a random sample of the cases was timed; --time allows more.",
    );
    text
}

fn row((workload, details): Measured, index: usize) -> Vec<Cell> {
    let contestant = &workload.contestants[index];
    let title = if index == 0 { &workload.name } else { "" };
    let mut cells = vec![(BOLD, title).into(), Cell::plain(&contestant.name)];
    let [parse, solve, ratio, result] = workload.cells(contestant);
    if let Some(message) = &result.remark {
        cells.push((result.style, message).into());
        return cells;
    }
    let cases = match details.left_out {
        0 => grouped(details.cases),
        left_out => format!("{} of {}", grouped(details.cases), grouped(details.cases + left_out)),
    };
    let spread = contestant
        .solving()
        .filter(|it| it.interval.is_some())
        .map(|it| format!("±{:.1}%", 100.0 * it.spread));
    let [cases, spread, slowest, interval] =
        [Some(cases), spread, Some(duration(details.slowest[index])), ratio.remark.clone()]
            .map(Cell::optional);
    cells.extend([cases, parse, solve, spread, slowest, ratio, interval, result]);
    cells
}

/// How the contestant with this `index` did against the first, where both were timed.
fn conclusion(workloads: &[Measured], index: usize) -> Option<String> {
    let ratios: Vec<Estimate> = (workloads.iter())
        .filter(|(it, _)| it.contestants[0].samples.is_ok())
        .filter_map(|(it, _)| it.ratio(&it.contestants[index]))
        .collect();
    if ratios.len() < 2 {
        return None;
    }
    let mean = geometric_mean(&ratios.iter().map(|it| it.median).collect::<Vec<_>>())?;
    let counts = Trend::ALL.map(|trend| {
        let count = ratios.iter().filter(|ratio| ratio.trend() == trend).count();
        (count as u64, trend.label(), trend_style(trend))
    });
    let [name, first] = [index, 0].map(|index| printable(&workloads[0].0.contestants[index].name));
    Some(format!(
        "  {name} takes {}x the time of {first} in the geometric mean of {}: {}\n",
        factor(mean),
        counted(ratios.len() as u64, "workload"),
        breakdown(counts)
    ))
}
