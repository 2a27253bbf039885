//! The cases that contestants are timed on.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use crate::exec::Test;
use crate::grid::Grid;
use crate::problem::Problem;
use crate::support::deadline::TimeUp;
use crate::testgen::{Extent, Generator};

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
    Generated(Arc<Generator>),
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
    /// A case of a built-in problem, whose right answer is still to be worked out.
    Grid(Problem, Grid),
    File(TimedFile),
}

impl Workload {
    pub(super) fn generated(name: String, generator: Generator) -> Self {
        let problem = generator.problem().name().to_owned();
        Self { problem, name, source: Source::Generated(Arc::new(generator)), unloaded: 0 }
    }

    /// The problem's name and its own, by which a baseline is matched.
    pub(super) fn identity(&self) -> (&str, &str) {
        (&self.problem, &self.name)
    }

    /// The problem, if it is one that has solvers.
    pub(super) fn built_in(&self) -> Option<Problem> {
        match &self.source {
            Source::Generated(generator) => Some(generator.problem()),
            Source::Grids(problem, _) => Some(*problem),
            Source::Files(_) => None,
        }
    }

    pub(super) fn item_count(&self) -> usize {
        match &self.source {
            Source::Generated(generator) => {
                (GENERATED_CELLS / generator.largest_size().area()).clamp(1, GENERATED_CASES)
            }
            Source::Grids(_, grids) => grids.len(),
            Source::Files(files) => files.len(),
        }
    }

    pub(super) fn case_count(&self) -> u64 {
        self.unloaded
            + match &self.source {
                Source::Files(files) => files.iter().map(|file| file.cases).sum(),
                _ => self.item_count() as u64,
            }
    }

    /// A generated case is made only now, so that those there is no time for cost nothing.
    pub(super) fn item(&self, index: usize, deadline: Instant) -> Result<Item, TimeUp> {
        Ok(match &self.source {
            Source::Generated(generator) => {
                Item::Grid(generator.problem(), generate(generator, index as u64 + 1, deadline)?)
            }
            Source::Grids(problem, grids) => Item::Grid(*problem, grids[index].clone()),
            Source::Files(files) => Item::File(files[index].clone()),
        })
    }
}

/// A generator cannot be interrupted, and a huge grid takes it seconds. So such a grid is made
/// on another thread, which is left to finish by itself if the deadline comes first.
fn generate(generator: &Arc<Generator>, number: u64, deadline: Instant) -> Result<Grid, TimeUp> {
    if generator.largest_size().area() <= GENERATED_CELLS / 4 {
        return Ok(generator.case_of(number, Extent::Full));
    }
    let (generator, (sender, receiver)) = (generator.clone(), mpsc::channel());
    std::thread::spawn(move || sender.send(generator.case_of(number, Extent::Full)).is_ok());
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).map_err(|_| TimeUp)
}
