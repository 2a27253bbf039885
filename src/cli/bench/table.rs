//! The figures of `bench`, a table for each problem.

use std::cmp::Ordering;
use std::fmt::Write;
use std::time::Duration;

use anstyle::Style;

use crate::cli::console::{BAD, BOLD, DIM, DOUBTFUL, GOOD};
use crate::cli::page::TextTable;
use crate::cli::summary::breakdown;
use crate::commands::bench::{Baseline, Change, Comparison, Lane, Race, Withdrawal};
use crate::problem::Problem;
use crate::support::units::{counted, duration, grouped, printable};

const HEADINGS: [&str; 9] = [
    "workload",
    "contestant",
    "cases",
    "parse",
    "solve",
    "spread",
    "slowest",
    "ratio",
    "95% interval",
];
const PLAIN: Style = Style::new();

pub(super) fn text(races: &[Race], baseline: Option<&Baseline>) -> String {
    let mut text = String::new();
    for problem in Problem::all() {
        let races: Vec<&Race> = races.iter().filter(|race| race.problem == problem).collect();
        let Some(first) = races.first() else { continue };
        let mut table = TextTable::default();
        table.row(
            HEADINGS
                .into_iter()
                .chain(baseline.map(|_| "baseline"))
                .chain([""])
                .map(|text| (DIM, text)),
        );
        for race in &races {
            race.lanes
                .iter()
                .enumerate()
                .for_each(|(index, lane)| table.row(row(race, index, lane, baseline)));
        }
        let figures = 2..HEADINGS.len() + usize::from(baseline.is_some());
        let _ = writeln!(
            text,
            "{BOLD}{problem}{BOLD:#}: median time a case\n{}",
            table.text("  ", |column| figures.contains(&column))
        );
        (1..first.lanes.len()).for_each(|index| text += &conclusion(&races, index));
        if first.lanes.iter().any(|lane| lane.contestant.is_program()) {
            text += "  A program's time includes starting its process, reading and parsing, and its slowest is a\n  \
                     whole file. In the ratio beside it, a solver's time includes parsing.\n";
        }
        if races.iter().any(|race| race.left_out > 0) {
            text += "  Where time or memory ran short, only the first cases were timed; --time allows more.\n";
        }
        text.push('\n');
    }
    text.trim_end().to_owned() + "\n"
}

fn row(
    race: &Race,
    index: usize,
    lane: &Lane,
    baseline: Option<&Baseline>,
) -> Vec<(Style, String)> {
    let workload = if index == 0 { race.workload.clone() } else { String::new() };
    let mut cells = vec![(BOLD, workload), (PLAIN, lane.name.clone())];
    match &lane.samples {
        Err(Withdrawal::Refused(cause)) => {
            return [cells, vec![(DOUBTFUL, cause.clone())]].concat();
        }
        Err(Withdrawal::Failed(cause)) => return [cells, vec![(BAD, cause.clone())]].concat(),
        Ok(_) => {}
    }
    let time = |nanoseconds: f64| duration(Duration::from_nanos(nanoseconds.round() as u64));
    let (parsing, solving) =
        (lane.estimate(|sample| sample.parsing()), lane.estimate(|sample| Some(sample.solving())));
    let comparison = race.compare(lane).filter(|_| index > 0);
    let total = (race.left_out > 0).then(|| format!(" of {}", grouped(race.cases + race.left_out)));
    let figures = [
        Some(grouped(race.cases) + &total.unwrap_or_default()),
        parsing.map(|estimate| time(estimate.median)),
        solving.map(|estimate| time(estimate.median)),
        solving
            .filter(|estimate| estimate.interval.is_some())
            .map(|estimate| format!("±{:.1}%", 100.0 * estimate.spread)),
        Some(duration(lane.slowest)),
        comparison.map(|Comparison(ratio)| factor(ratio.median) + "x"),
        comparison
            .and_then(|Comparison(ratio)| ratio.interval)
            .map(|(low, high)| format!("{} to {}", factor(low), factor(high))),
    ];
    cells.extend(figures.map(|figure| (PLAIN, figure.unwrap_or_default())));
    cells.extend(baseline.map(|baseline| match baseline.change(race, lane) {
        Some(Change { growth, is_within_noise }) => {
            (if is_within_noise { DIM } else { PLAIN }, format!("{:+.0}%", 100.0 * growth))
        }
        None => (DIM, "none".to_owned()),
    }));
    let (style, word) = comparison.map_or((PLAIN, ""), |comparison| verdict(comparison.ordering()));
    cells.push((style, word.to_owned()));
    cells
}

fn verdict(ordering: Option<Ordering>) -> (Style, &'static str) {
    match ordering {
        Some(Ordering::Less) => (GOOD, "faster"),
        Some(Ordering::Greater) => (PLAIN, "slower"),
        Some(Ordering::Equal) => (DIM, "no clear difference"),
        None => (DOUBTFUL, "too few rounds"),
    }
}

/// How the `index`th contestant did against the first, over all workloads.
fn conclusion(races: &[&Race], index: usize) -> String {
    let comparisons: Vec<Comparison> =
        races.iter().filter_map(|race| race.compare(&race.lanes[index])).collect();
    if comparisons.len() < 2 {
        return String::new();
    }
    let logarithms = comparisons.iter().map(|Comparison(ratio)| ratio.median.ln());
    let mean = factor((logarithms.sum::<f64>() / comparisons.len() as f64).exp());
    let counts = [Some(Ordering::Less), Some(Ordering::Greater), Some(Ordering::Equal), None].map(
        |ordering| {
            let (style, word) = verdict(ordering);
            (
                comparisons.iter().filter(|comparison| comparison.ordering() == ordering).count()
                    as u64,
                word,
                style,
            )
        },
    );
    let [ours, theirs] = [index, 0].map(|index| printable(&races[0].lanes[index].name));
    let workloads = counted(comparisons.len() as u64, "workload");
    format!(
        "  {ours} takes {mean}x the time of {theirs} in the geometric mean of {workloads}: {}\n",
        breakdown(counts)
    )
}

/// In about three digits.
fn factor(ratio: f64) -> String {
    let decimals = (2.0 - ratio.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{ratio:.decimals$}")
}
