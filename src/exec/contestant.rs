//! Whatever answers cases in `stress` and `bench`: one of our solvers, or someone's program.

use crate::exec::process::Runner;
use crate::problem::Problem;
use crate::problem::SolverInfo;
use crate::support::error::Error;

#[derive(Clone, Copy)]
pub(crate) enum Contestant<'a> {
    Solver(&'static SolverInfo),
    Program(&'a Runner),
}

impl<'a> Contestant<'a> {
    /// The named solvers of `problem`, and then the programs.
    pub(crate) fn line_up(
        problem: Problem,
        solvers: &[&str],
        runners: &'a [Runner],
    ) -> Result<Vec<Self>, Error> {
        let solvers = solvers.iter().map(|name| problem.solver_info(name).map(Self::Solver));
        solvers.chain(runners.iter().map(|runner| Ok(Self::Program(runner)))).collect()
    }

    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Solver(info) => info.name,
            Self::Program(runner) => runner.program().typed(),
        }
    }

    pub(crate) fn is_program(self) -> bool {
        matches!(self, Self::Program(_))
    }
}
