//! The library's way to stress a solver of one's own.

use std::fmt;
use std::time::Duration;

use super::analysis::FailureAnalysis;
use super::run::{CaseChoice, Finding, StressPlan};
use crate::grid::Grid;
use crate::problem::{Problem, Solver};
use crate::support::error::Error;
use crate::support::pipeline::all_cores;
use crate::task::{Contestant, Task};
use crate::testgen::Shape;

const DEFAULT_CASES: u64 = 2000;
const SHRINK_TIME: Duration = Duration::from_secs(30);

/// What the solver under test is called in messages.
const SOLVER_NAME: &str = "your solver";

/// Compares a solver of your own with gridmill's on random cases, and shrinks the first failure,
/// as `gridmill stress` does. A panic in the solver is a failure too, and a refusal is not.
///
/// ```
/// use gridmill::{Answer, Grid, Problem, Stress};
///
/// let pessimist = || |_: &Grid| Ok(Answer::Unreachable);
/// let failure = Stress::new(Problem::named("crafting-mines")?, pessimist).run()?.unwrap();
/// let grid = failure.grids().last().unwrap();
/// assert_eq!(grid.width() * grid.height(), 2, "{failure}");
/// # Ok::<(), gridmill::Error>(())
/// ```
#[must_use]
pub struct Stress<'a> {
    problem: Problem,
    build: Box<dyn Fn() -> Box<dyn Solver> + Sync + 'a>,
    shape: Shape,
    seed: u64,
    cases: u64,
    jobs: usize,
}

/// A small input on which a solver fails. It displays as what went wrong, and then the input.
#[derive(Clone)]
pub struct Counterexample {
    problem: Problem,
    grids: Vec<Grid>,
    message: String,
}

impl<'a> Stress<'a> {
    /// A run of 2,000 cases of every family and size, with seed 1, on all cores.
    ///
    /// `build` makes a solver, which then answers up to 64 cases in a row.
    pub fn new<S: Solver + 'static>(problem: Problem, build: impl Fn() -> S + Sync + 'a) -> Self {
        let build = Box::new(move || Box::new(build()) as Box<dyn Solver>);
        let shape = Shape::default();
        Self { problem, build, shape, seed: 1, cases: DEFAULT_CASES, jobs: all_cores() }
    }

    /// Generates only cases of this shape.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Generates other cases. The same seed finds the same failure with any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops after this many cases.
    pub fn cases(self, cases: u64) -> Self {
        Self { cases, ..self }
    }

    /// Uses this many threads, and at least one.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    /// The first failure, shrunk. `None` if the solver agrees on every case that it takes.
    ///
    /// # Errors
    ///
    /// If the shape is impossible, the threads cannot be started, or the solver took no case.
    pub fn run(&self) -> Result<Option<Counterexample>, Error> {
        self.search().map_err(Error::with_causes)
    }

    fn search(&self) -> anyhow::Result<Option<Counterexample>> {
        let auto = Contestant::listed(self.problem.auto());
        let plan = StressPlan {
            task: Task::built_in(self.problem),
            contestants: vec![auto, Contestant::custom(SOLVER_NAME, &*self.build)],
            are_solvers_named: true,
            choice: CaseChoice::Random { shape: self.shape.clone(), seed: self.seed },
            cases: Some(self.cases),
            time: None,
        };
        let mut run = plan.prepare()?;
        let Some(Finding { batch, mut failure }) = run.search(self.jobs, &|_, _| {}, &drop)? else {
            let is_compared = run.counts.contestants.iter().all(|it| it.answered > 0);
            anyhow::ensure!(is_compared, "the solver answered no case, so nothing was checked");
            return Ok(None);
        };
        let analysis = FailureAnalysis::new(&run.tester, Some(run.origin(batch)), &failure);
        analysis.shrink(&mut failure, SHRINK_TIME, self.jobs)?;
        let grids = failure.cases.built_in().map(|(_, grids)| grids.to_vec()).unwrap_or_default();
        Ok(Some(Counterexample { problem: self.problem, grids, message: failure.message }))
    }
}

impl Counterexample {
    /// The failure shows on the last of these. There are several only if it takes the state that
    /// the earlier ones leave in the solver.
    pub fn grids(&self) -> &[Grid] {
        &self.grids
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, on this input:\n{}", self.message, self.problem.input(&self.grids))
    }
}

/// It is the same as the display, so that a failed assertion shows the input as a grid.
impl fmt::Debug for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
