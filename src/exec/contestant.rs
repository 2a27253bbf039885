//! Whatever answers cases in `stress` and `bench`: one of our solvers, or someone's program.

use crate::exec::Tester;
use crate::problem::{Problem, Solver, SolverInfo};
use crate::support::error::Error;

#[derive(Clone, Copy)]
pub(crate) enum Contestant<'a> {
    Solver(&'static SolverInfo),
    Program(&'a Tester),
}

impl<'a> Contestant<'a> {
    /// The named solvers of `problem`, and then the programs.
    pub(crate) fn line_up(
        problem: Problem,
        solvers: &[&str],
        testers: &'a [Tester],
    ) -> Result<Vec<Self>, Error> {
        let solvers = solvers.iter().map(|name| problem.solver_info(name).map(Self::Solver));
        solvers.chain(testers.iter().map(|tester| Ok(Self::Program(tester)))).collect()
    }

    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Solver(info) => info.name,
            Self::Program(tester) => tester.program().typed(),
        }
    }

    /// A new instance of its solver, or `None` for a program.
    pub(crate) fn solver(self) -> Option<Box<dyn Solver>> {
        match self {
            Self::Solver(info) => Some(info.build()),
            Self::Program(_) => None,
        }
    }

    pub(crate) fn is_program(self) -> bool {
        matches!(self, Self::Program(_))
    }
}
