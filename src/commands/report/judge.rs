//! The rows of `judge`. They do not name the program, so each CSV stands for one.

use anyhow::Result;

use super::cases::{Case, Cases, Runner};
use super::chart::{self, MOST_SERIES, Unit};
use super::distribution::Distribution;
use super::groups::Groups;
use super::outcome::Outcome;
use super::text;
use super::view::{Cell, Part, Section, Total};
use crate::results::csv::reader::{Column, CsvReader, Row};
use crate::support::units::bytes;

const VERDICTS: [(&str, Outcome); 7] = [
    ("AC", Outcome::Accepted),
    ("WA", Outcome::WrongAnswer),
    ("TLE", Outcome::TimeLimit),
    ("MLE", Outcome::MemoryLimit),
    ("OLE", Outcome::OutputLimit),
    ("RE", Outcome::RuntimeError),
    ("", Outcome::InvalidInput),
];

pub(super) struct Columns {
    program: String,
    file: Column,
    verdict: Column,
    wall_ns: Column,
    cpu_ns: Column,
    memory_bytes: Column,
    message: Column,
}

impl Columns {
    pub(super) fn find(table: &CsvReader) -> Result<Self> {
        Ok(Self {
            program: table.name().to_owned(),
            file: table.column("file")?,
            verdict: table.column("verdict")?,
            wall_ns: table.column("wall_ns")?,
            cpu_ns: table.optional_column("cpu_ns")?,
            memory_bytes: table.optional_column("memory_bytes")?,
            message: table.optional_column("message")?,
        })
    }
}

#[derive(Default)]
pub(super) struct Tally {
    all: Runs,
    programs: Groups<Runs, MOST_SERIES>,
}

#[derive(Default)]
struct Runs {
    count: u64,
    failed: u64,
    wall: Distribution,
    cpu: Distribution,
    memory: Distribution,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row, columns: &Columns, cases: &mut Cases) -> Result<()> {
        let outcome = row.choice(columns.verdict, &VERDICTS)?;
        let wall = row.number(columns.wall_ns)?;
        let cpu = row.number(columns.cpu_ns)?;
        let memory = row.number(columns.memory_bytes)?;

        for runs in std::iter::once(&mut self.all).chain(self.programs.admit(&columns.program)) {
            runs.count += 1;
            runs.failed += u64::from(outcome.is_failure());
            runs.wall.extend(wall);
            runs.cpu.extend(cpu);
            runs.memory.extend(memory);
        }
        cases.add(Runner::Judge, outcome, wall, || Case {
            outcome,
            file: text::name(&row.text(columns.file)),
            number: None,
            problem: String::new(),
            solver: text::label(&columns.program),
            size: None,
            answer: None,
            time: wall,
            message: text::message(&row.text(columns.message)),
        });
        Ok(())
    }

    pub(super) fn part(&self) -> Result<Option<Part>> {
        let Runs { count, failed, ref wall, ref memory, .. } = self.all;
        if count == 0 {
            return Ok(None);
        }
        let totals = vec![
            Total::new("Runs", Cell::count(count)),
            Total::new("Failed", Cell::failures(failed).with_share(failed, count)),
            Total::new("Accepted", Cell::count(count - failed).with_share(count - failed, count)),
            Total::new("Slowest", Cell::time(wall.max())),
            Total::new("Peak memory", Cell::measure(memory.max(), bytes)),
            Total::new("Wall time", Cell::time(wall.sum())),
        ];
        Ok(Some(Part { command: "judge", totals, sections: vec![self.section()?], omission: None }))
    }

    fn section(&self) -> Result<Section> {
        let programs = self.programs.iter();
        let medians: Vec<_> = programs.clone().filter_map(|(_, runs)| runs.wall.median()).collect();
        let rows = programs.clone().enumerate().map(|(index, (name, runs))| {
            vec![
                Cell::series(index, name),
                Cell::failures(runs.failed),
                Cell::time(runs.wall.median()).ranked(runs.wall.median(), &medians),
                Cell::time(runs.wall.percentile(99)),
                Cell::time(runs.wall.max()),
                Cell::measure(runs.memory.max(), bytes),
                Cell::count(runs.count),
            ]
        });
        let columns = ["CSV", "Failed", "Median", "99%", "Slowest", "Peak memory", "Runs"];

        let spread = |title, unit, measure: fn(&Runs) -> &Distribution| {
            let series = programs.clone().map(|(name, runs)| (name, measure(runs)));
            chart::spread(title, unit, &series.collect::<Vec<_>>())
        };
        let figures = [
            spread("Wall time", Unit::Nanoseconds, |runs| &runs.wall)?,
            spread("CPU time", Unit::Nanoseconds, |runs| &runs.cpu)?,
            spread("Memory", Unit::Bytes, |runs| &runs.memory)?,
        ];
        Ok(Section {
            title: "Programs".to_owned(),
            explanation: "Wall time of a run on one file. Each CSV stands for one program.",
            columns: columns.map(Cell::plain).into(),
            rows: rows.collect(),
            figures: figures.into_iter().flatten().collect(),
            omissions: self.programs.omission("CSVs").into_iter().collect(),
        })
    }
}
