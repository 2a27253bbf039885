//! Times contestants against each other, so that the figures can be trusted.
//!
//! A workload is warmed up and then timed in rounds. Each round takes one sample of every
//! contestant, in an order that rotates, so whatever else the machine does affects all alike.
//! Every timed answer is checked. The statistics are those of [`super::compare`].

mod baseline;
mod budget;
mod builder;
mod load;
mod plan;
mod rounds;
mod timer;
mod warm_up;
mod workload;

use std::io::{self, Write};

use anyhow::Result;

use super::compare::Timings;
use crate::exec::Tester;
use crate::exec::contestant::Contestant;
use crate::problem::{AUTO, Problem, REFERENCE};
use crate::results::RowWriter;
use crate::results::read::SampleRow;
use crate::support::error::Error;
use crate::support::pipeline::{Flow, Pipeline};
pub(crate) use baseline::Baseline;
pub(crate) use budget::TimeBudget;
pub use builder::{Bench, BenchResult};
pub(crate) use load::Loader;
pub(crate) use plan::{GenerationPlan, USUAL_SEED};
pub(crate) use rounds::WorkloadDetails;
pub(crate) use workload::Workload;

/// Workloads, each with the contestants that are to be timed on it.
pub(crate) struct Benchmark<'a> {
    entries: Vec<(Workload, Vec<Contestant<'a>>)>,
}

/// All that a benchmark found.
#[derive(Default)]
pub(crate) struct Measurements {
    /// What the CSV records.
    pub(crate) timings: Timings,
    /// For each workload of `timings`, what only the table shows.
    pub(crate) details: Vec<WorkloadDetails>,
}

impl<'a> Benchmark<'a> {
    /// Times the named `solvers` and the programs of `testers`. Without names, all solvers but
    /// the slow reference are timed, or beside a program only the fastest.
    pub(crate) fn new(
        workloads: Vec<Workload>,
        solvers: &[&str],
        testers: &'a [Tester],
    ) -> Result<Self, Error> {
        let line_up = |problem: Problem| {
            let solvers = match (solvers, testers) {
                ([], []) => problem.solvers().filter(|&name| name != REFERENCE).collect(),
                ([], _) => vec![AUTO],
                (named, _) => named.to_vec(),
            };
            Contestant::line_up(problem, &solvers, testers)
        };
        Self::with(workloads, |workload| match workload.built_in() {
            Some(problem) => line_up(problem),
            None => Ok(testers.iter().map(Contestant::Program).collect()),
        })
    }

    fn with(
        workloads: Vec<Workload>,
        contestants: impl Fn(&Workload) -> Result<Vec<Contestant<'a>>, Error>,
    ) -> Result<Self, Error> {
        let mut entries: Vec<(Workload, _)> = Vec::new();
        for workload in workloads {
            // The CSV could not tell two workloads of one name apart.
            if entries.iter().all(|(earlier, _)| earlier.identity() != workload.identity()) {
                let contestants = contestants(&workload)?;
                entries.push((workload, contestants));
            }
        }
        Ok(Self { entries })
    }

    pub(crate) fn workload_count(&self) -> usize {
        self.entries.len()
    }

    /// Times `jobs` workloads at a time, and calls `progress` after each.
    pub(crate) fn run(
        &self,
        budget: TimeBudget,
        jobs: usize,
        progress: impl Fn() + Sync,
    ) -> Result<Measurements> {
        let measure = |(): &mut (), index: usize| {
            let (workload, contestants) = &self.entries[index];
            let turns_left = (self.entries.len() - index).div_ceil(jobs);
            rounds::measure(workload, contestants, budget, turns_left as u32)
        };
        let mut measurements = Measurements::default();
        let pipeline = Pipeline { jobs, sources: self.entries.len(), window: usize::MAX };
        pipeline.map(
            || (),
            measure,
            |measured| {
                let (timings, details) = measured?;
                measurements.timings.workloads.push(timings);
                measurements.details.push(details);
                progress();
                Ok(Flow::Continue(()))
            },
        )?;
        Ok(measurements)
    }
}

impl Measurements {
    pub(crate) fn write_csv<W: Write>(&self, out: W) -> io::Result<W> {
        let mut rows = RowWriter::new(out);
        rows.verbatim(SampleRow::COLUMNS)?;
        self.timings.rows().try_for_each(|row| row.write(&mut rows))?;
        rows.into_inner()
    }
}
