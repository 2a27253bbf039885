//! Sums up the CSVs of `solve`, `judge` and `bench` in one HTML page.
//!
//! A first pass over each CSV fills summaries of bounded size. Where several solvers or programs
//! ran on one problem, a second pass joins their rows case by case, as `compare` does. The
//! summaries then describe themselves in the terms of [`view`], which is all that the template knows.

mod bench;
mod case_list;
mod chart;
mod gaps;
mod labels;
mod matchup;
mod page;
mod pictures;
mod sections;
mod series;
mod sources;
mod text;
mod totals;
mod view;

use std::cell::RefCell;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::compare::{Event, ResultCsv};
use crate::results::read::CsvKind;
use bench::BenchRun;
use case_list::CaseList;
use page::Page;
use series::ProblemResults;
use sources::{Faults, ReportedCsv};
use totals::CaseTotals;

/// What has been read so far.
#[derive(Default)]
pub(crate) struct Report {
    sources: Vec<ReportedCsv>,
    faults: Faults,
    cases: CaseList,
    solve: CaseTotals,
    judge: CaseTotals,
    problems: ProblemResults,
    benchmarks: Vec<BenchRun>,
}

impl Report {
    /// Reads all that can be read of the CSVs at `paths`. The page names the rest.
    pub(crate) fn of(paths: &[&Path], observe: &dyn Fn(Event)) -> Result<Self> {
        let faults = RefCell::new(Faults::default());
        let observe = |event: Event| {
            if let Event::Fault(fault) = event {
                faults.borrow_mut().add(fault);
            }
            observe(event);
        };
        let mut report = Self { problems: ProblemResults::new(paths.len() > 1), ..Self::default() };
        for path in paths {
            if let Err(fault) = ResultCsv::open(path).and_then(|csv| report.read(csv, &observe)) {
                observe(Event::Fault(&fault));
            }
        }
        report.faults = faults.take();
        report.problems.match_up(&report.sources, &mut report.cases)?;
        Ok(report)
    }

    pub(crate) fn rows(&self) -> u64 {
        self.sources.iter().map(|source| source.rows).sum()
    }

    /// Whether some row or file could not be read.
    pub(crate) fn has_faults(&self) -> bool {
        self.faults.count > 0
    }

    pub(crate) fn write_html(&self, out: &mut impl Write) -> Result<()> {
        Ok(out.write_all(Page::of(self)?.html()?.as_bytes())?)
    }

    fn read(&mut self, csv: ResultCsv, observe: &dyn Fn(Event)) -> Result<()> {
        let (source, mut rows) = (self.sources.len(), 0);
        if csv.kind == CsvKind::Bench {
            let samples = csv.samples(observe)?.inspect(|_| rows += 1);
            self.benchmarks.extend(BenchRun::all_in(&csv.name, samples));
        } else {
            let totals = if csv.kind == CsvKind::Solve { &mut self.solve } else { &mut self.judge };
            for row in csv.cases(observe)? {
                rows += 1;
                totals.add(&row);
                self.cases.add(csv.kind, source, &row);
                self.problems.add(csv.kind, source, row);
            }
        }
        self.sources.push(ReportedCsv { csv, rows });
        self.problems.finish_source(&self.sources);
        Ok(())
    }
}
