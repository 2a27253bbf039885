//! The rows of `solve`: a section for each problem, with its solvers side by side.

use std::cmp::Reverse;

use anyhow::Result;

use super::cases::{Case, Cases, Runner};
use super::chart::{self, BySize, MOST_SERIES, Unit};
use super::distribution::Distribution;
use super::groups::Groups;
use super::outcome::Outcome;
use super::text;
use super::view::{Cell, Part, Section, Total};
use crate::results::csv::reader::{Column, CsvReader, Row};

const STATUSES: [(&str, Outcome); 4] = [
    ("solved", Outcome::Solved),
    ("unreachable", Outcome::Unreachable),
    ("invalid", Outcome::InvalidInput),
    ("error", Outcome::SolverError),
];

/// Whether the answer was the expected one, if that is known.
const CHECKS: [(&str, Option<bool>); 4] =
    [("pass", Some(true)), ("fail", Some(false)), ("missing", None), ("", None)];

pub(super) struct Columns {
    file: Column,
    case: Column,
    problem: Column,
    solver: Column,
    status: Column,
    answer: Column,
    width: Column,
    height: Column,
    parse_ns: Column,
    solve_ns: Column,
    check: Column,
    message: Column,
}

impl Columns {
    pub(super) fn find(table: &CsvReader) -> Result<Self> {
        Ok(Self {
            file: table.column("file")?,
            case: table.column("case")?,
            problem: table.column("problem")?,
            solver: table.column("solver")?,
            status: table.column("status")?,
            answer: table.column("answer")?,
            width: table.column("width")?,
            height: table.column("height")?,
            parse_ns: table.column("parse_ns")?,
            solve_ns: table.column("solve_ns")?,
            check: table.column("check")?,
            message: table.optional_column("message")?,
        })
    }
}

#[derive(Default)]
pub(super) struct Tally {
    counts: Counts,
    checked: u64,
    parse_ns: u64,
    solve_ns: u64,
    problems: Groups<Solvers, 6>,
}

type Solvers = Groups<Solver, MOST_SERIES>;

#[derive(Default)]
struct Solver {
    counts: Counts,
    times: Distribution,
    answers: Distribution,
    by_size: BySize,
}

#[derive(Default)]
struct Counts {
    all: u64,
    solved: u64,
    unreachable: u64,
    failed: u64,
}

impl Counts {
    fn add(&mut self, outcome: Outcome) {
        self.all += 1;
        self.solved += u64::from(outcome == Outcome::Solved);
        self.unreachable += u64::from(outcome == Outcome::Unreachable);
        self.failed += u64::from(outcome.is_failure());
    }
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row, columns: &Columns, cases: &mut Cases) -> Result<()> {
        let status = row.choice(columns.status, &STATUSES)?;
        let check = row.choice(columns.check, &CHECKS)?;
        let number = row.number(columns.case)?;
        let answer = row.number(columns.answer)?;
        let size = row.number(columns.width)?.zip(row.number(columns.height)?);
        let parse_ns = row.number(columns.parse_ns)?;
        // A case that was turned down has no time to compare.
        let time = row.number(columns.solve_ns)?.filter(|_| !status.is_failure());
        let (problem, solver) = (row.word(columns.problem), row.word(columns.solver));
        let is_wrong = check == Some(false) && !status.is_failure();
        let outcome = if is_wrong { Outcome::WrongAnswer } else { status };

        self.counts.add(outcome);
        self.checked += u64::from(check.is_some());
        self.parse_ns = self.parse_ns.saturating_add(parse_ns.unwrap_or(0));
        self.solve_ns = self.solve_ns.saturating_add(time.unwrap_or(0));
        cases.add(Runner::Solve, outcome, time, || Case {
            outcome,
            file: text::name(&row.text(columns.file)),
            number,
            problem: text::label(&problem),
            solver: text::label(&solver),
            size,
            answer,
            time,
            message: text::message(&row.text(columns.message)),
        });

        // A file that could not be read may have neither a problem nor a solver.
        if !problem.is_empty()
            && !solver.is_empty()
            && let Some(solvers) = self.problems.admit(&problem)
            && let Some(solver) = solvers.admit(&solver)
        {
            solver.counts.add(outcome);
            solver.times.extend(time);
            solver.answers.extend(answer);
            if let Some(((width, height), time)) = size.zip(time) {
                solver.by_size.add(width.saturating_mul(height), time);
            }
        }
        Ok(())
    }

    pub(super) fn part(&self) -> Result<Option<Part>> {
        let Counts { all, solved, unreachable, failed } = self.counts;
        if all == 0 {
            return Ok(None);
        }
        let portion = |count| Cell::count(count).with_share(count, all);
        let totals = vec![
            Total::new("Cases", Cell::count(all)),
            Total::new("Failed", Cell::failures(failed).with_share(failed, all)),
            Total::new("Solved", portion(solved)),
            Total::new("Unreachable", portion(unreachable)),
            Total::new("Answers checked", portion(self.checked)),
            Total::new(
                "Time solving",
                Cell {
                    remark: Some(format!("+ {} parsing", text::time(self.parse_ns))),
                    ..Cell::time(Some(self.solve_ns))
                },
            ),
        ];
        let sections = self.problems.iter().map(section).collect::<Result<_>>()?;
        let omission = self.problems.omission("problems of solve");
        Ok(Some(Part { command: "solve", totals, sections, omission }))
    }
}

fn section((problem, solvers): (&str, &Solvers)) -> Result<Section> {
    let medians: Vec<_> = solvers.iter().filter_map(|(_, solver)| solver.times.median()).collect();
    let rows = solvers.iter().enumerate().map(|(index, (name, Solver { counts, times, .. }))| {
        vec![
            Cell::series(index, name),
            Cell::failures(counts.failed),
            Cell::time(times.median()).ranked(times.median(), &medians),
            Cell::time(times.percentile(99)),
            Cell::time(times.max()),
            Cell::time(times.sum()),
            Cell::count(counts.unreachable),
            Cell::count(counts.all),
        ]
    });
    let columns = ["Solver", "Failed", "Median", "99%", "Slowest", "Total", "Unreachable", "Cases"];

    let times: Vec<_> = solvers.iter().map(|(name, solver)| (name, &solver.times)).collect();
    let by_size: Vec<_> = solvers.iter().map(|(name, solver)| (name, &solver.by_size)).collect();
    // Solvers that ran on one corpus share its answers, which must not count twice.
    let answers = solvers.iter().map(|(name, solver)| (name, &solver.answers)).enumerate();
    let fullest = answers.min_by_key(|(_, (_, answers))| Reverse(answers.count()));
    let figures = [
        chart::spread("Time per case", Unit::Nanoseconds, &times)?,
        chart::growth(&by_size)?,
        fullest.map_or(Ok(None), |(index, series)| chart::answers(index, series))?,
    ];
    Ok(Section {
        title: text::label(problem),
        explanation: "Time to solve a case, without parsing it.",
        columns: columns.map(Cell::plain).into(),
        rows: rows.collect(),
        figures: figures.into_iter().flatten().collect(),
        omissions: solvers.omission("solvers").into_iter().collect(),
    })
}
