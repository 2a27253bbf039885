//! Whatever answers cases in `stress`, `hunt` and `bench`: a solver, or someone's program.
//!
//! A solver is always run through a [`ReadySolver`], and a program through a [`Tester`].

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::description::Task;
use super::panics::caught;
use crate::exec::Tester;
use crate::grid::Grid;
use crate::problem::{AUTO, Answer, BeyondLimits, Solver, SolverInfo};
use crate::support::cpu_clock::CpuTimer;
use crate::support::deadline::{self, TimeUp};

#[derive(Clone, Copy)]
pub(crate) enum Contestant<'a> {
    Solver(SolverFactory<'a>),
    Program(&'a Tester),
}

/// Builds a solver for each thread that needs one: one of ours, or a library user's own.
#[derive(Clone, Copy)]
pub(crate) struct SolverFactory<'a> {
    pub(crate) name: &'a str,
    /// Roughly the nanoseconds that a case can take. It is 0 for a user's solver, which is
    /// therefore never left out of a case.
    pub(crate) estimated_ns: fn(&Grid) -> u64,
    origin: SolverOrigin<'a>,
}

#[derive(Clone, Copy)]
enum SolverOrigin<'a> {
    Listed(&'static SolverInfo),
    Custom(&'a (dyn Fn() -> Box<dyn Solver> + Sync)),
}

impl SolverFactory<'_> {
    pub(crate) fn build(self) -> ReadySolver {
        let (solver, is_listed) = match self.origin {
            SolverOrigin::Listed(info) => (info.build(), true),
            SolverOrigin::Custom(build) => (build(), false),
        };
        ReadySolver { solver, is_listed, answers: Vec::new() }
    }
}

/// A solver on one thread. It keeps its memory from one case to the next.
pub(crate) struct ReadySolver {
    solver: Box<dyn Solver>,
    is_listed: bool,
    answers: Vec<Answer>,
}

/// Why a solver gave no answer.
pub(crate) enum NoAnswer {
    /// Its own time limit or the thread's deadline came first.
    TimeUp,
    Refused(BeyondLimits),
    Panicked(String),
}

/// What a solver did with some cases.
pub(crate) struct Attempt<'a> {
    /// Those of every pass, one after another.
    pub(crate) answers: Result<&'a [Answer], NoAnswer>,
    pub(crate) time: Duration,
}

impl ReadySolver {
    pub(crate) fn solve(&mut self, grid: &Grid) -> Result<Answer, NoAnswer> {
        NoAnswer::of(caught(|| self.solver.solve(grid)))
    }

    /// Goes through `grids` so many times, or until `deadline`.
    pub(crate) fn run(
        &mut self,
        grids: &[Grid],
        passes: u64,
        deadline: Option<Instant>,
    ) -> Attempt<'_> {
        self.answers.clear();
        self.answers.reserve(grids.len() * passes as usize);
        // A library user's solver may wait for other threads, so only the wall clock suits it.
        let timer = CpuTimer::start(self.is_listed);
        let solve_all = || {
            for grid in (0..passes).flat_map(|_| grids) {
                self.answers.push(self.solver.solve(black_box(grid))?);
            }
            Ok(())
        };
        let outcome = deadline::until(deadline, || caught(solve_all));
        Attempt {
            time: timer.elapsed(),
            answers: NoAnswer::of(outcome).map(|()| &self.answers[..]),
        }
    }
}

impl NoAnswer {
    fn of<T>(outcome: Result<Result<T, BeyondLimits>, String>) -> Result<T, Self> {
        let refused = |refusal: BeyondLimits| {
            if refusal.is_time_up() { Self::TimeUp } else { Self::Refused(refusal) }
        };
        outcome.map_err(Self::Panicked)?.map_err(refused)
    }
}

impl<'a> Contestant<'a> {
    /// One of our solvers.
    pub(crate) fn listed(info: &'static SolverInfo) -> Self {
        let origin = SolverOrigin::Listed(info);
        Self::Solver(SolverFactory { name: info.name, estimated_ns: info.estimated_ns, origin })
    }

    /// A library user's solver.
    pub(crate) fn custom(name: &'a str, build: &'a (dyn Fn() -> Box<dyn Solver> + Sync)) -> Self {
        Self::Solver(SolverFactory {
            name,
            estimated_ns: |_| 0,
            origin: SolverOrigin::Custom(build),
        })
    }

    /// The `named` solvers of `task`, and then the programs. Without names, the solvers are all
    /// that are `wanted`, but beside a program only the fastest.
    pub(crate) fn line_up(
        task: &Task,
        named: &[&str],
        wanted: fn(&&str) -> bool,
        testers: &'a [Tester],
    ) -> Result<Vec<Self>> {
        let mut contestants = Vec::new();
        if task.format.is_solvable() || !named.is_empty() || testers.is_empty() {
            let problem = task.solvers()?;
            let names = match (named, testers) {
                ([], []) => problem.solvers().filter(wanted).collect(),
                ([], _) => vec![AUTO],
                _ => named.to_vec(),
            };
            for name in names {
                contestants.push(Self::listed(problem.solver_info(name)?));
            }
        }
        contestants.extend(testers.iter().map(Self::Program));
        Ok(contestants)
    }

    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Solver(factory) => factory.name,
            Self::Program(tester) => tester.program().typed(),
        }
    }

    /// `None` for a program.
    pub(crate) fn solver(self) -> Option<SolverFactory<'a>> {
        if let Self::Solver(factory) = self { Some(factory) } else { None }
    }

    /// `None` for a solver.
    pub(crate) fn program(self) -> Option<&'a Tester> {
        if let Self::Program(tester) = self { Some(tester) } else { None }
    }
}

/// The contestants' names, with `(2)` and so on after those that repeat.
pub(crate) fn distinct_names(contestants: &[Contestant]) -> Vec<String> {
    let name = |(index, contestant): (usize, &Contestant)| {
        let name = contestant.name();
        match contestants[..index].iter().filter(|other| other.name() == name).count() {
            0 => name.to_owned(),
            earlier => format!("{name} ({})", earlier + 1),
        }
    };
    contestants.iter().enumerate().map(name).collect()
}

/// Whether `error` only says that the thread's deadline has passed.
pub(crate) fn is_time_up(error: &anyhow::Error) -> bool {
    // An interruption also kills the programs that are running.
    deadline::is_cut_short()
        || error.is::<TimeUp>()
        || error.downcast_ref().is_some_and(BeyondLimits::is_time_up)
}
