//! The figures of `bench`, in a table for each problem.

use std::fmt::Write;

use super::rounds::{Measurements, WorkloadDetails};
use crate::cli::table::{Cell, Table};
use crate::cli::{BOLD, DIM, breakdown};
use crate::commands::compare::{Estimate, Trend, WorkloadTimings, trend_style};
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

pub(super) fn text(Measurements { timings, details }: &Measurements) -> String {
    let section = |problem: &str| {
        let all = timings.workloads.iter().zip(details);
        section(problem, &all.filter(|(it, _)| it.problem == problem).collect::<Vec<_>>())
    };
    timings.problems().into_iter().map(section).collect::<Vec<_>>().join("\n")
}

fn section(problem: &str, workloads: &[Measured]) -> String {
    let mut table = Table::default();
    table.row(HEADINGS.map(|heading| (DIM, heading)));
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
        "Where time or memory ran short, only the first cases were timed; --time allows more.",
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
            .map(|text| Cell::plain(text.unwrap_or_default()));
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
