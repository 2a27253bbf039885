//! Which solver a batch uses for each problem.

use crate::grid::Grid;
use crate::problem::{AUTO, Problem, Solver, SolverInfo};
use crate::support::error::Error;

type Build<'a> = Box<dyn Fn() -> Box<dyn Solver + 'a> + Sync + 'a>;

pub(super) struct SolverChoice<'a> {
    name: &'static str,
    /// By problem.
    chosen: Vec<Chosen<'a>>,
}

enum Chosen<'a> {
    Listed(&'static SolverInfo),
    Custom(Build<'a>),
    /// The chosen name is that of a solver that only another problem has.
    Lacking(Error),
}

impl Default for SolverChoice<'_> {
    fn default() -> Self {
        Self::named(AUTO)
    }
}

impl<'a> SolverChoice<'a> {
    pub(super) fn named(name: &'static str) -> Self {
        let choose = |problem: Problem| {
            problem.solver_info(name).map_or_else(Chosen::Lacking, Chosen::Listed)
        };
        Self { name, chosen: Problem::all().map(choose).collect() }
    }

    pub(super) fn replace(
        &mut self,
        problem: Problem,
        build: impl Fn() -> Box<dyn Solver + 'a> + Sync + 'a,
    ) {
        self.chosen[problem.index()] = Chosen::Custom(Box::new(build));
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn build(&self, problem: Problem) -> Result<Box<dyn Solver + 'a>, Error> {
        match &self.chosen[problem.index()] {
            Chosen::Listed(info) => Ok(info.build()),
            Chosen::Custom(build) => Ok(build()),
            Chosen::Lacking(error) => Err(error.clone()),
        }
    }

    pub(super) fn is_built_in(&self, problem: Problem) -> bool {
        !matches!(self.chosen[problem.index()], Chosen::Custom(_))
    }

    /// Roughly the nanoseconds that `grid` takes. A solver that is not built in has no estimate of
    /// its own, and is taken to be like `auto`.
    #[inline]
    pub(super) fn effort(&self, problem: Problem, grid: &Grid) -> u64 {
        let info = match self.chosen[problem.index()] {
            Chosen::Listed(info) => info,
            Chosen::Custom(_) | Chosen::Lacking(_) => problem.auto(),
        };
        (info.effort)(grid)
    }
}
