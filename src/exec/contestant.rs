//! Whatever answers cases in `stress`, `hunt` and `bench`: a solver, or someone's program.

use crate::exec::Tester;
use crate::grid::Grid;
use crate::problem::{Problem, Solver, SolverInfo};
use crate::support::error::Error;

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
    pub(crate) effort: fn(&Grid) -> u64,
    origin: SolverOrigin<'a>,
}

#[derive(Clone, Copy)]
enum SolverOrigin<'a> {
    Listed(&'static SolverInfo),
    Custom(&'a (dyn Fn() -> Box<dyn Solver> + Sync)),
}

impl SolverFactory<'_> {
    pub(crate) fn build(self) -> Box<dyn Solver> {
        match self.origin {
            SolverOrigin::Listed(info) => info.build(),
            SolverOrigin::Custom(build) => build(),
        }
    }
}

impl<'a> Contestant<'a> {
    /// One of our solvers.
    pub(crate) fn listed(info: &'static SolverInfo) -> Self {
        let origin = SolverOrigin::Listed(info);
        Self::Solver(SolverFactory { name: info.name, effort: info.effort, origin })
    }

    /// A library user's solver.
    pub(crate) fn custom(name: &'a str, build: &'a (dyn Fn() -> Box<dyn Solver> + Sync)) -> Self {
        Self::Solver(SolverFactory { name, effort: |_| 0, origin: SolverOrigin::Custom(build) })
    }

    /// The named solvers of `problem`, and then the programs.
    pub(crate) fn line_up(
        problem: Problem,
        solvers: &[&str],
        testers: &'a [Tester],
    ) -> Result<Vec<Self>, Error> {
        let solvers = solvers.iter().map(|name| problem.solver_info(name).map(Self::listed));
        solvers.chain(testers.iter().map(|tester| Ok(Self::Program(tester)))).collect()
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

    pub(crate) fn is_program(self) -> bool {
        matches!(self, Self::Program(_))
    }
}
