//! The rows of `bench`: for each problem, the contestants' times on each workload.

use anyhow::Result;

use super::chart::{self, MOST_SERIES};
use super::distribution::Distribution;
use super::groups::Groups;
use super::text;
use super::view::{Cell, Part, Section, Total};
use crate::results::csv::reader::{Column, CsvReader, Row};

const CHARTED_WORKLOADS: usize = 12;

pub(super) struct Columns {
    problem: Column,
    workload: Column,
    contestant: Column,
    cases: Column,
    parse_ns: Column,
    solve_ns: Column,
}

impl Columns {
    pub(super) fn find(table: &CsvReader) -> Result<Self> {
        Ok(Self {
            problem: table.column("problem")?,
            workload: table.column("workload")?,
            contestant: table.column("contestant")?,
            cases: table.column("cases")?,
            parse_ns: table.column("parse_ns")?,
            solve_ns: table.column("solve_ns")?,
        })
    }
}

#[derive(Default)]
pub(super) struct Tally {
    samples: u64,
    cases: u64,
    nanoseconds: u64,
    problems: Groups<Problem, 6>,
}

#[derive(Default)]
struct Problem {
    /// Each one's place in a [`Workload`].
    contestants: Groups<(), MOST_SERIES>,
    workloads: Groups<Workload, 100>,
}

/// Each contestant's time per case, sample by sample.
type Workload = [Distribution; MOST_SERIES];

impl Tally {
    pub(super) fn add(&mut self, row: &Row, columns: &Columns) -> Result<()> {
        let cases = row.required_number(columns.cases)?;
        // An outside program's time includes its parsing, so only the sums compare fairly.
        let parse_ns = row.number(columns.parse_ns)?.unwrap_or(0);
        let time = row.required_number(columns.solve_ns)?.saturating_add(parse_ns);
        let Some(time_per_case) = time.saturating_add(cases / 2).checked_div(cases) else {
            return Err(row.fault(columns.cases, "is too few for a sample"));
        };

        self.samples += 1;
        self.cases = self.cases.saturating_add(cases);
        self.nanoseconds = self.nanoseconds.saturating_add(time);
        if let Some(problem) = self.problems.admit(&row.word(columns.problem))
            && let Some(contestant) = problem.contestants.place(&row.word(columns.contestant))
            && let Some(workload) = problem.workloads.admit(&row.word(columns.workload))
        {
            workload[contestant].add(time_per_case);
        }
        Ok(())
    }

    pub(super) fn part(&self) -> Result<Option<Part>> {
        if self.samples == 0 {
            return Ok(None);
        }
        let totals = vec![
            Total::new("Samples", Cell::count(self.samples)),
            Total::new("Cases timed", Cell::count(self.cases)),
            Total::new("Time measured", Cell::time(Some(self.nanoseconds))),
        ];
        let sections = self.problems.iter().map(section).collect::<Result<_>>()?;
        let omission = self.problems.omission("problems of bench");
        Ok(Some(Part { command: "bench", totals, sections, omission }))
    }
}

fn section((name, Problem { contestants, workloads }): (&str, &Problem)) -> Result<Section> {
    let names: Vec<_> = contestants.iter().map(|(name, ())| name).collect();
    let mut columns = vec![Cell::plain("Workload")];
    columns.extend(names.iter().enumerate().map(|(index, name)| Cell::series(index, name)));

    let rows = workloads.iter().map(|(name, workload)| {
        let medians = workload.iter().take(names.len()).map(Distribution::median);
        let field: Vec<_> = medians.clone().flatten().collect();
        let mut row = vec![Cell::plain(text::name(name))];
        row.extend(medians.map(|median| Cell::time(median).ranked(median, &field)));
        row
    });
    let rows: Vec<_> = rows.collect();

    let charted = workloads.iter().take(CHARTED_WORKLOADS);
    let charted: Vec<_> = charted.map(|(name, workload)| (name, &workload[..])).collect();
    let uncharted = (rows.len() > charted.len())
        .then(|| format!("Only the first {CHARTED_WORKLOADS} workloads have a chart."));
    let omissions =
        [contestants.omission("contestants"), workloads.omission("workloads"), uncharted];
    Ok(Section {
        title: text::label(name),
        explanation: "Median time to parse and solve a case. \
                      In the charts, a bar runs from the fastest sample to the slowest.",
        columns,
        rows,
        figures: chart::races(&names, &charted)?,
        omissions: omissions.into_iter().flatten().collect(),
    })
}
