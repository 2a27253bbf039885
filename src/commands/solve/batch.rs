//! [`Batch`], which is `solve` for users of the library.

use std::path::PathBuf;

use super::cases::Settings;
use super::chunk::Wanted;
use super::lineup::Lineups;
use super::progress::Progress;
use super::stage::SolveStage;
use crate::input::corpus::{Corpus, Filter};
use crate::input::{Families, Hashing};
use crate::problem::{Problem, Solver};
use crate::results::{Record, Selection};
use crate::support::error::Error;
use crate::support::pipeline::{Flow, all_cores};
use crate::task::PACKAGE_LAYOUTS;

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
    lineups: Lineups<'a>,
}

impl<'a> Batch<'a> {
    /// A batch of what `paths` hold, for the fastest solvers on all cores.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(Into::into).collect();
        Self { paths, jobs: all_cores(), lineups: Lineups::default() }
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
        self.lineups.replace(problem, move || Box::new(build()));
        self
    }

    /// Calls `each` with every case's record, in input order. Bad input is a record too.
    ///
    /// # Errors
    ///
    /// If the paths hold no input, or the threads cannot be started.
    pub fn run(&self, mut each: impl FnMut(&Record) + Send) -> Result<(), Error> {
        let corpus = Corpus::find(&self.paths, &Filter::default().with_layouts(PACKAGE_LAYOUTS));
        corpus.ensure_inputs()?;
        let stage = SolveStage {
            inputs: &corpus.inputs,
            selection: &Selection::default(),
            lineups: &self.lineups,
            families: &Families::default(),
            settings: Settings::default(),
            wanted: Wanted { records: true, times: true, ..Wanted::default() },
            hashing: Hashing::default(),
            jobs: self.jobs,
            progress: &Progress::default(),
            profile: None,
        };
        let outcome = stage.run(&mut |chunk| {
            chunk.records.iter().for_each(&mut each);
            Ok(Flow::Continue(()))
        });
        outcome.map_err(Error::with_causes)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
    use crate::grid::Grid;
    use crate::problem::{Answer, BeyondLimits};

    #[test]
    fn a_solver_of_the_callers_gets_each_case_of_its_problem_once() {
        let folder = tempfile::tempdir().unwrap();
        let widths = || (0..3000).map(|case| 2 + case % 90);
        let bombs = widths().map(|width| format!("1 {width}\nY{}x\n", ".".repeat(width - 2)));
        std::fs::write(folder.path().join("1.in"), bombs.collect::<String>()).unwrap();
        std::fs::write(folder.path().join("2.in"), "3 1 0 0\nS-*\n").unwrap();

        let built = AtomicUsize::new(0);
        let calls = AtomicUsize::new(0);
        let by_width = |grid: &Grid| {
            calls.fetch_add(1, Relaxed);
            match grid.width() {
                91 => Err(BeyondLimits::new("90 columns")),
                width => Ok(Answer::Solved { cost: 1000 + width as u32, target: None }),
            }
        };
        let build = || {
            built.fetch_add(1, Relaxed);
            &by_width
        };
        let mut results = Vec::new();
        let batch =
            Batch::new([folder.path()]).jobs(3).solver(Problem::named("bomb-man").unwrap(), build);
        batch
            .run(|record| {
                results.push(record.answer().and_then(Answer::cost).ok_or(record.message()))
            })
            .unwrap();

        let expected = widths().map(|width| match width {
            91 => Err(Some("beyond this solver's limit of 90 columns".to_owned())),
            _ => Ok(1000 + width as u32),
        });
        assert_eq!(results, expected.chain([Ok(2)]).collect::<Vec<_>>());
        assert_eq!(calls.load(Relaxed), 3000);
        assert!((1..=3).contains(&built.load(Relaxed)));
    }
}
