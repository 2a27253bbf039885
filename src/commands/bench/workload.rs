//! The cases that contestants are timed on.

use std::sync::Arc;

use anyhow::Result;

use crate::exec::{Cases, Test};
use crate::grid::Grid;
use crate::problem::Problem;
use crate::testgen::{AnyGenerator, Extent};

/// A generated workload has about this many cells, in at most this many cases. With only a few
/// small cases, the processor would learn their branches.
const GENERATED_CELLS: usize = 4_000_000;
const GENERATED_CASES: usize = 200;

pub(crate) struct Workload {
    /// What the table and the CSV call the problem.
    pub(super) problem: String,
    /// A family with its shape, or a path.
    pub(super) name: String,
    pub(super) source: Source,
    /// How many more cases were read than there was room for.
    pub(super) unloaded: u64,
}

pub(super) enum Source {
    Generated(AnyGenerator),
    Grids(Problem, Vec<Grid>),
    /// Inputs and expected outputs as plain bytes. Only programs can be timed on them.
    Files(Vec<TimedFile>),
}

/// What a program is given in one run.
#[derive(Clone)]
pub(super) struct TimedFile {
    pub(super) test: Arc<Test>,
    pub(super) cases: u64,
}

/// The step by which the warm-up goes through a workload.
pub(super) enum Item {
    /// The cases of the smallest legal input, whose right output is still to be worked out.
    Cases(Cases),
    File(TimedFile),
}

impl Workload {
    pub(super) fn generated(name: String, generator: AnyGenerator) -> Self {
        let problem = generator.problem().name().to_owned();
        Self { problem, name, source: Source::Generated(generator), unloaded: 0 }
    }

    /// The problem's name and its own, by which a baseline is matched.
    pub(super) fn identity(&self) -> (&str, &str) {
        (&self.problem, &self.name)
    }

    /// The problem, if it is one that has solvers.
    pub(super) fn built_in(&self) -> Option<Problem> {
        match &self.source {
            Source::Generated(generator) => generator.problem().built_in(),
            Source::Grids(problem, _) => Some(*problem),
            Source::Files(_) => None,
        }
    }

    pub(super) fn item_count(&self) -> usize {
        match &self.source {
            Source::Generated(generator) => {
                let cases =
                    (GENERATED_CELLS / generator.largest_size().area()).min(GENERATED_CASES);
                (cases / cases_per_item(generator)).max(1)
            }
            Source::Grids(_, grids) => grids.len(),
            Source::Files(files) => files.len(),
        }
    }

    pub(super) fn case_count(&self) -> u64 {
        self.unloaded
            + match &self.source {
                Source::Files(files) => files.iter().map(|file| file.cases).sum(),
                Source::Grids(_, grids) => grids.len() as u64,
                Source::Generated(it) => (self.item_count() * cases_per_item(it)) as u64,
            }
    }

    /// A generated case is made only now, so that those there is no time for cost nothing.
    /// Generating keeps to the thread's deadline.
    pub(super) fn item(&self, index: usize) -> Result<Item> {
        Ok(match &self.source {
            Source::Generated(generator) => {
                let count = cases_per_item(generator);
                let request = |case| ((index * count + case) as u64, Extent::Full);
                Item::Cases(generator.cases(&(1..=count).map(request).collect::<Vec<_>>())?)
            }
            Source::Grids(problem, grids) => {
                Item::Cases(Cases::BuiltIn(*problem, vec![grids[index].clone()]))
            }
            Source::Files(files) => Item::File(files[index].clone()),
        })
    }
}

fn cases_per_item(generator: &AnyGenerator) -> usize {
    generator.problem().contest_rules().cases.least.max(1)
}
