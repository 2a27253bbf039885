//! Solves a corpus: streaming, in parallel across and within files, in order, in bounded memory.

mod answer_files;
mod check;
mod solvers;
mod stage;
mod tally;

use std::path::PathBuf;

pub(crate) use answer_files::AnswerFiles;
pub(crate) use solvers::SolverChoice;
pub(crate) use stage::{Chunk, Job};
pub(crate) use tally::Tally;

use crate::input::corpus::{Corpus, Filter};
use crate::problem::Problem;
use crate::problem::Solver;
use crate::results::Record;
use crate::results::Selection;
use crate::support::error::Error;
use crate::support::pipeline::{Flow, all_cores};

/// Solves every case in some files, folders and archives, as `gridmill solve` does.
///
/// ```
/// use gridmill::Batch;
///
/// let mut answers = Vec::new();
/// Batch::new(["samples/bomb-man"]).jobs(2).run(|record| answers.extend(record.answer()))?;
/// assert_eq!(answers.len(), 6);
/// assert_eq!(answers[3].cost(), Some(64));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[must_use]
pub struct Batch<'a> {
    paths: Vec<PathBuf>,
    jobs: usize,
    solvers: SolverChoice<'a>,
}

impl<'a> Batch<'a> {
    /// A batch of what `paths` hold, for the fastest solvers on all cores.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(Into::into).collect();
        Self { paths, jobs: all_cores(), solvers: SolverChoice::default() }
    }

    /// Uses this many threads, and at least one.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }

    /// Solves the cases of `problem` with a solver of your own. Each thread calls `build` once.
    pub fn solver<S: Solver + 'a>(
        mut self,
        problem: Problem,
        build: impl Fn() -> S + Sync + 'a,
    ) -> Self {
        self.solvers.replace(problem, move || Box::new(build()));
        self
    }

    /// Calls `each` with every case's record, in input order. Bad input is a record too.
    ///
    /// # Errors
    ///
    /// If the paths hold no input, or the threads cannot be started.
    pub fn run(&self, mut each: impl FnMut(&Record) + Send) -> Result<(), Error> {
        let corpus = Corpus::find(&self.paths, &Filter::default());
        corpus.ensure_inputs()?;
        let job = Job {
            inputs: &corpus.inputs,
            selection: &Selection::default(),
            problem: None,
            solvers: &self.solvers,
            check: false,
            verify: false,
        };
        let outcome = job.run(self.jobs, |chunk| {
            chunk.records.iter().for_each(&mut each);
            Ok(Flow::Continue(()))
        });
        outcome.map_err(|error| Error::new(format!("{error:#}")))
    }
}
