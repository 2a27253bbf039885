//! The contestants of a run: for each problem, who answers its cases, and in which order.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::exec::Tester;
use crate::grid::Grid;
use crate::problem::{AUTO, Problem, Solver, SolverInfo};
use crate::results::Record;
use crate::task::{Contestant, distinct_names};

/// A batch may take this many times longer than `auto` would, by the solvers' own estimates. Those
/// are for the worst case, and smaller batches would make a solver look slower than it is.
const SOLVER_ALLOWANCE: u64 = 64;

/// The same for programs, which take a millisecond to start.
const PROGRAM_ALLOWANCE: u64 = 256;

type Build<'a> = Box<dyn Fn() -> Box<dyn Solver + 'a> + Sync + 'a>;

pub(super) struct Lineups<'a> {
    /// By [`Problem::index`].
    pub(super) by_problem: Vec<Lineup<'a>>,
    /// What the rows say if their problem is unknown.
    first_name: &'static str,
}

/// The contestants on one problem. A case has a row for each: first the solvers, then the programs.
pub(super) struct Lineup<'a> {
    pub(super) problem: Problem,
    pub(super) names: Vec<String>,
    /// There is at least one.
    pub(super) solvers: Vec<ChosenSolver<'a>>,
    pub(super) programs: &'a [Tester],
    /// How long the programs together took on the latest case, in nanoseconds.
    programs_ns: AtomicU64,
}

pub(super) enum ChosenSolver<'a> {
    Listed(&'static SolverInfo),
    /// A library user's own.
    Custom(Build<'a>),
}

impl Default for Lineups<'_> {
    fn default() -> Self {
        Self::new(&[], &[])
    }
}

impl<'a> Lineups<'a> {
    /// Each problem gets those of the `solvers` that it has, or else `auto`, and all `programs`.
    pub(super) fn new(solvers: &[&'static str], programs: &'a [Tester]) -> Self {
        let line_up = |problem: Problem| {
            let mut listed: Vec<_> =
                solvers.iter().filter_map(|name| problem.solver_info(name).ok()).collect();
            if listed.is_empty() {
                listed.push(problem.auto());
            }
            let mut contestants: Vec<_> = listed.iter().copied().map(Contestant::listed).collect();
            contestants.extend(programs.iter().map(Contestant::Program));
            // Until a program has run, it is taken to be slow.
            let programs_ns = if programs.is_empty() { 0 } else { 1_000_000_000 };
            Lineup {
                problem,
                names: distinct_names(&contestants),
                solvers: listed.into_iter().map(ChosenSolver::Listed).collect(),
                programs,
                programs_ns: AtomicU64::new(programs_ns),
            }
        };
        Self {
            by_problem: Problem::all().map(line_up).collect(),
            first_name: solvers.first().copied().unwrap_or(AUTO),
        }
    }

    /// Puts a library user's solver in the place of those of `problem`.
    pub(super) fn replace(
        &mut self,
        problem: Problem,
        build: impl Fn() -> Box<dyn Solver + 'a> + Sync + 'a,
    ) {
        self.by_problem[problem.index()].solvers = vec![ChosenSolver::Custom(Box::new(build))];
    }

    /// The names in the rows of a case of `problem`.
    pub(super) fn names(&self, problem: Problem) -> &[String] {
        &self.by_problem[problem.index()].names
    }

    /// The name of the contestant of `record`.
    pub(super) fn name(&self, record: &Record) -> &str {
        record.problem.map_or(self.first_name, |problem| &self.names(problem)[record.contestant])
    }

    /// Whether some problem has more than one contestant.
    pub(super) fn has_rivals(&self) -> bool {
        self.by_problem.iter().any(|lineup| lineup.names.len() > 1)
    }

    /// Whether all contestants are gridmill's own solvers, which have no side effects.
    pub(super) fn are_built_in(&self) -> bool {
        self.by_problem.iter().all(|lineup| {
            lineup.programs.is_empty() && lineup.solvers.iter().all(ChosenSolver::is_listed)
        })
    }
}

impl Lineup<'_> {
    /// How much of a batch `grid` takes up, in nanoseconds of `auto`.
    #[inline]
    pub(super) fn load(&self, grid: &Grid) -> u64 {
        let auto = self.problem.auto();
        let mut load = (auto.estimated_ns)(grid);
        for solver in &self.solvers {
            if let ChosenSolver::Listed(info) = solver
                && !std::ptr::eq(*info, auto)
            {
                load = load.saturating_add((info.estimated_ns)(grid) / SOLVER_ALLOWANCE);
            }
        }
        load.saturating_add(self.programs_ns.load(Relaxed) / PROGRAM_ALLOWANCE)
    }

    pub(super) fn note_time_of_programs(&self, time: Duration) {
        self.programs_ns.store(time.as_nanos() as u64, Relaxed);
    }
}

impl<'a> ChosenSolver<'a> {
    pub(super) fn build(&self) -> Box<dyn Solver + 'a> {
        match self {
            Self::Listed(info) => info.build(),
            Self::Custom(build) => build(),
        }
    }

    pub(super) fn is_listed(&self) -> bool {
        matches!(self, Self::Listed(_))
    }
}
