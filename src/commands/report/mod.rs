//! Sums up the CSVs of `solve`, `judge` and `bench` in one HTML page.
//!
//! Rows stream into tallies of bounded size, one module for each kind of CSV. Each tally then
//! describes itself in the terms of [`view`], which is all that the template knows.

mod bench;
mod cases;
mod chart;
mod distribution;
mod groups;
mod judge;
mod outcome;
mod page;
mod solve;
mod text;
mod view;

use std::io::Write;
use std::path::Path;

use anyhow::{Error, Result, bail};
use askama::Template;

use crate::results::csv::reader::{CsvReader, Row};
use cases::Cases;
use page::{Page, Source, Sources};

/// What has been read so far.
#[derive(Default)]
pub(crate) struct Report {
    sources: Sources,
    cases: Cases,
    solve: solve::Tally,
    judge: judge::Tally,
    bench: bench::Tally,
}

/// How far [`Report::read`] has come.
pub(crate) enum Event<'a> {
    /// A row was counted.
    Row,
    /// A row or the whole file could not be read, and is left out.
    Fault(&'a Error),
}

impl Report {
    /// Adds all that can be read of the CSV at `path`. The page names the rest.
    pub(crate) fn read(&mut self, path: &Path, mut observe: impl FnMut(Event)) {
        let read = CsvReader::open(path).and_then(|table| self.read_table(table, &mut observe));
        if let Err(error) = read {
            observe(Event::Fault(&error));
            self.sources.add_fault(&error);
        }
    }

    pub(crate) fn rows(&self) -> u64 {
        self.sources.rows()
    }

    /// Whether some row or file could not be read.
    pub(crate) fn has_faults(&self) -> bool {
        self.sources.fault_count > 0
    }

    pub(crate) fn write_html(&self, out: &mut impl Write) -> Result<()> {
        let parts = [self.solve.part()?, self.judge.part()?, self.bench.part()?];
        Ok(Page::new(&self.sources, &self.cases, parts.into_iter().flatten()).write_into(out)?)
    }

    fn read_table(&mut self, mut table: CsvReader, observe: &mut impl FnMut(Event)) -> Result<()> {
        let layout = Layout::of(&table)?;
        let mut source = Source { name: text::name(table.name()), kind: layout.kind(), rows: 0 };
        while let Some(row) = table.next_row() {
            match row.and_then(|row| self.add(&row, &layout)) {
                Ok(()) => {
                    source.rows += 1;
                    observe(Event::Row);
                }
                Err(error) => {
                    observe(Event::Fault(&error));
                    self.sources.add_fault(&error);
                }
            }
        }
        self.sources.files.push(source);
        Ok(())
    }

    fn add(&mut self, row: &Row, layout: &Layout) -> Result<()> {
        match layout {
            Layout::Solve(columns) => self.solve.add(row, columns, &mut self.cases),
            Layout::Judge(columns) => self.judge.add(row, columns, &mut self.cases),
            Layout::Bench(columns) => self.bench.add(row, columns),
        }
    }
}

/// Which command wrote a CSV, and where its columns are.
enum Layout {
    Solve(Box<solve::Columns>),
    Judge(judge::Columns),
    Bench(bench::Columns),
}

impl Layout {
    /// Goes by pairs of columns, since a user may have added a `status` or `verdict` of their own.
    fn of(table: &CsvReader) -> Result<Self> {
        let has = |columns: [&str; 2]| columns.iter().all(|column| table.has(column));
        Ok(if has(["workload", "contestant"]) {
            Self::Bench(bench::Columns::find(table)?)
        } else if has(["verdict", "wall_ns"]) {
            Self::Judge(judge::Columns::find(table)?)
        } else if has(["status", "solver"]) {
            Self::Solve(solve::Columns::find(table)?.into())
        } else {
            bail!(
                "{}: the first row is not a header of solve (with `status` and `solver`), \
                 judge (`verdict`, `wall_ns`) or bench (`workload`, `contestant`)",
                table.name()
            )
        })
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Solve(_) => "solve",
            Self::Judge(_) => "judge",
            Self::Bench(_) => "bench",
        }
    }
}
