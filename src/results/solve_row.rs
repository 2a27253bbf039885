//! Writes a [`Record`] as a row of `solve`'s CSV, and reads it back for `--resume`.

use std::io::{self, Write};

use csv::StringRecord;
use serde::Deserialize;

use super::csv_writer::{RowWriter, unguard};
use super::record::{Check, Measures, Outcome, Record, UNREADABLE_ANSWER};
use crate::grid::Point;
use crate::input::parse::Diagnostic;
use crate::problem::{Answer, Problem};

#[derive(Deserialize)]
struct RowCells<'a> {
    file: &'a str,
    case: Option<u64>,
    problem: &'a str,
    solver: &'a str,
    status: &'a str,
    answer: Option<u32>,
    x: Option<usize>,
    y: Option<usize>,
    width: Option<u32>,
    height: Option<u32>,
    targets: Option<u32>,
    parse_ns: Option<u64>,
    solve_ns: Option<u64>,
    check: &'a str,
    message: &'a str,
}

impl Record {
    pub(crate) const COLUMNS: [&str; 15] = [
        "file", "case", "problem", "solver", "status", "answer", "x", "y", "width", "height",
        "targets", "parse_ns", "solve_ns", "check", "message",
    ];

    pub(crate) fn write(&self, row: &mut RowWriter<impl Write>) -> io::Result<()> {
        let (answer, measures) = (self.answer(), self.measures);
        let target = answer.and_then(Answer::target);
        row.text(&self.file);
        row.number(self.case);
        row.text(self.problem.map_or("", Problem::name));
        row.text(self.solver);
        row.text(Outcome::NAMES[self.outcome.index()]);
        row.number(answer.and_then(Answer::cost));
        row.number(target.map(|target| target.x));
        row.number(target.map(|target| target.y));
        row.number(measures.map(|measures| measures.width));
        row.number(measures.map(|measures| measures.height));
        row.number(measures.map(|measures| measures.targets));
        row.number(measures.map(|measures| measures.parse_ns));
        row.number(measures.map(|measures| measures.solve_ns));
        row.text(self.check.map_or("", Check::name));
        row.text(&self.message().unwrap_or_default());
        row.end()
    }

    /// `None` if `row` is not one that [`Self::write`] makes.
    pub(crate) fn read(row: &StringRecord) -> Option<Self> {
        let cells: RowCells = row.deserialize(None).ok()?;
        let target = cells.x.zip(cells.y).map(|(x, y)| Point::new(x, y));
        let solved = Answer::Solved { cost: cells.answer.unwrap_or_default(), target };
        let outcomes = [
            Outcome::Answered(solved),
            Outcome::Answered(Answer::Unreachable),
            Outcome::Invalid,
            Outcome::Error,
        ];
        let message = unguard(cells.message);
        let failed =
            if message.starts_with(UNREADABLE_ANSWER) { Check::Unreadable } else { Check::Fail };
        let problem = Problem::all().find(|problem| problem.name() == cells.problem);
        let measures = || {
            let (width, height, targets) = (cells.width?, cells.height?, cells.targets?);
            Some(Measures {
                width,
                height,
                targets,
                parse_ns: cells.parse_ns?,
                solve_ns: cells.solve_ns?,
            })
        };
        Some(Self {
            file: unguard(cells.file).into(),
            case: cells.case,
            problem,
            solver: problem
                .and_then(|problem| problem.solvers().find(|&name| name == cells.solver))
                .unwrap_or_default(),
            outcome: outcomes
                .into_iter()
                .find(|outcome| Outcome::NAMES[outcome.index()] == cells.status)?,
            measures: measures(),
            check: [Check::Pass, failed, Check::Missing]
                .into_iter()
                .find(|check| check.name() == cells.check),
            diagnostic: (!message.is_empty()).then(|| Diagnostic::general(message).into()),
        })
    }
}
