//! Compares the contestants of a run, by problem and family: who is faster, and by how much.
//!
//! It keeps only sums, so its memory does not grow with the number of cases.

use serde::Serialize;

use crate::cli::table::{Cell, Table};
use crate::cli::{BAD, BOLD, DIM};
use crate::commands::compare::{ByFamily, Trend, family_label};
use crate::results::Record;
use crate::support::order::Order;
use crate::support::stats::PairedTimes;
use crate::support::units::{grouped, multiple, nanoseconds, ratio_interval};

const HEADINGS: [&str; 8] =
    ["family", "contestant", "cases", "time", "ratio", "95% interval", "fastest on", ""];

/// The contestants on one problem.
#[derive(Default)]
pub(super) struct Rivals {
    /// The times of the latest case so far, by contestant. One that failed has none.
    case: Vec<Option<Time>>,
    /// The sums of each contestant, by family.
    by_family: ByFamily<Vec<Sums>>,
    overall: Vec<Sums>,
}

/// In nanoseconds.
#[derive(Clone, Copy)]
struct Time {
    /// `None` for a program.
    parse: Option<u64>,
    solve: u64,
}

#[derive(Clone, Default)]
struct Sums {
    cases: u64,
    failed: u64,
    /// The cases on which no other contestant was faster.
    wins: u64,
    time: u64,
    /// Its times and the first contestant's, on the cases that both got right.
    against_first: PairedTimes,
}

/// How the contestants did on the cases of one family.
#[derive(Serialize)]
pub(super) struct FamilyFigures<'a> {
    name: &'a str,
    contestants: Vec<Figures<'a>>,
}

/// How one contestant did on some cases.
#[derive(Serialize)]
pub(super) struct Figures<'a> {
    name: &'a str,
    cases: u64,
    failed: u64,
    fastest_on: u64,
    mean_ns: Option<u64>,
    ratio: Option<f64>,
    interval: Option<(f64, f64)>,
    trend: Option<&'static str>,
}

impl Rivals {
    /// Takes the next row of a problem that has so many `contestants`.
    pub(super) fn add(&mut self, record: &Record, contestants: usize) {
        // A file that cannot be read is nobody's failure.
        let Some(measures) = record.measures else { return };
        self.case.truncate(record.contestant);
        self.case.push(
            (!record.is_failure())
                .then_some(Time { parse: measures.parse_ns, solve: measures.solve_ns }),
        );
        if self.case.len() < contestants {
            return;
        }
        let times = self.case.iter().flatten();
        let has_program = times.clone().any(|time| time.parse.is_none());
        let best = times.map(|time| time.counted(has_program)).min();
        for all in [self.by_family.entry("", record.family), &mut self.overall] {
            all.resize(contestants, Sums::default());
            for (sums, &time) in all.iter_mut().zip(&self.case) {
                sums.wins +=
                    u64::from(time.is_some_and(|it| Some(it.counted(has_program)) == best));
                sums.add(time, self.case[0]);
            }
        }
    }

    /// The figures of all cases together, for the contestants with these `names`.
    pub(super) fn overall<'a>(&self, names: &'a [String]) -> Vec<Figures<'a>> {
        figures(&self.overall, names)
    }

    /// The figures of each family. There are none if no case has a known family.
    pub(super) fn families<'a>(&'a self, names: &'a [String]) -> Vec<FamilyFigures<'a>> {
        let entries = self.by_family.entries().iter();
        let mut families: Vec<_> = entries
            .map(|it| FamilyFigures { name: &it.family, contestants: figures(&it.figures, names) })
            .collect();
        families.order_by_key(|family| family.name);
        families
    }
}

impl Time {
    /// A program's time includes its parsing, so `beside_program` a solver's does too.
    fn counted(self, beside_program: bool) -> u64 {
        self.solve.saturating_add(self.parse.filter(|_| beside_program).unwrap_or(0))
    }
}

impl Sums {
    fn add(&mut self, own: Option<Time>, first: Option<Time>) {
        self.cases += 1;
        let Some(own) = own else { return self.failed += 1 };
        self.time = self.time.saturating_add(own.solve);
        let Some(first) = first else { return };
        self.against_first.add(first.counted(own.parse.is_none()), own.solve);
    }
}

fn figures<'a>(all: &[Sums], names: &'a [String]) -> Vec<Figures<'a>> {
    let of = |(place, sums): (usize, &Sums)| {
        let interval = sums.against_first.interval().filter(|_| place > 0);
        Figures {
            name: &names[place],
            cases: sums.cases,
            failed: sums.failed,
            fastest_on: sums.wins,
            mean_ns: sums.time.checked_div(sums.cases - sums.failed),
            ratio: sums.against_first.ratio().filter(|_| place > 0),
            interval,
            trend: interval.map(|interval| Trend::of_ratio(interval).label()),
        }
    };
    all.iter().enumerate().map(of).collect()
}

/// The table of one problem.
pub(super) fn table(problem: &str, families: &[FamilyFigures], overall: &[Figures]) -> String {
    let mut table = Table::headed(DIM, HEADINGS);
    let families = families.iter().map(|it| (family_label(it.name), &it.contestants[..]));
    for (family, contestants) in families.chain([("all", overall)]) {
        for (place, figures) in contestants.iter().enumerate() {
            table.row(figures.cells(if place == 0 { family } else { "" }));
        }
    }
    format!(
        "{BOLD}{problem}{BOLD:#}: mean time per case, and its ratio to that of {}\n{}",
        overall[0].name,
        table.fitted_text("  ", 2, |column| (2..HEADINGS.len() - 1).contains(&column))
    )
}

impl Figures<'_> {
    fn cells(&self, family: &str) -> [Cell; HEADINGS.len()] {
        let result = match self.failed {
            0 => self.interval.map(Trend::of_ratio).map(Cell::from).unwrap_or_default(),
            failed => Cell::from((BAD, format!("{} failed", grouped(failed)))),
        };
        [
            Cell::from((BOLD, family)),
            Cell::plain(self.name),
            Cell::plain(grouped(self.cases)),
            Cell::optional(self.mean_ns.map(|time| nanoseconds(time as f64))),
            Cell::optional(self.ratio.map(multiple)),
            Cell::optional(self.interval.map(ratio_interval)),
            Cell::plain(format!("{:.0}%", 100.0 * self.fastest_on as f64 / self.cases as f64)),
            result,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Answer;
    use crate::results::{Measures, Outcome};

    /// Each case is its family, and the times of two solvers and a program. A time of 0 is a failure.
    fn rivals(cases: &[(&'static str, [u64; 3])]) -> Rivals {
        let mut rivals = Rivals::default();
        for &(family, times) in cases {
            for (contestant, solve_ns) in times.into_iter().enumerate() {
                let parse_ns = (contestant < 2).then_some(10);
                let answered = Outcome::Answered(Answer::Unreachable);
                let record = Record {
                    file: "a.in".into(),
                    case: Some(1),
                    problem: None,
                    contestant,
                    family,
                    outcome: if solve_ns == 0 { Outcome::Error } else { answered },
                    measures: Some(Measures { parse_ns, solve_ns, ..Measures::default() }),
                    check: None,
                    diagnostic: None,
                };
                rivals.add(&record, times.len());
            }
        }
        rivals
    }

    #[test]
    fn a_ratio_is_of_the_cases_that_both_got_right_and_counts_parsing_beside_a_program() {
        let names = ["a", "b", "program"].map(String::from);
        let rivals =
            rivals(&[("maze", [10, 30, 40]), ("maze", [90, 0, 50]), ("open", [20, 10, 0])]);
        let families = rivals.families(&names);
        let maze = &families[0].contestants;
        assert_eq!(
            maze.iter().map(|it| it.ratio).collect::<Vec<_>>(),
            [None, Some(3.0), Some(0.75)]
        );
        let overall = rivals.overall(&names);
        let counts: Vec<_> =
            overall.iter().map(|it| (it.failed, it.fastest_on, it.mean_ns)).collect();
        assert_eq!(counts, [(0, 1, Some(40)), (1, 1, Some(20)), (1, 1, Some(45))]);
    }

    #[test]
    fn only_a_steady_difference_is_called_one() {
        let names = ["a", "b", "program"].map(String::from);
        let cases = [[100, 200, 20], [100, 210, 220]].repeat(16);
        let rivals = rivals(&cases.into_iter().map(|times| ("", times)).collect::<Vec<_>>());
        let trends: Vec<_> = rivals.overall(&names).iter().map(|it| it.trend).collect();
        assert_eq!(trends, [None, Some("slower"), Some("no clear difference")]);
        assert!(rivals.families(&names).is_empty());
    }
}
