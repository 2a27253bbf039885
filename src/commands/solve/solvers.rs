//! Which solver a batch uses for each problem.

use crate::problem::Problem;
use crate::problem::{AUTO, Solver, SolverInfo};
use crate::support::error::Error;

type Build<'a> = Box<dyn Fn() -> Box<dyn Solver + 'a> + Sync + 'a>;

pub(crate) struct SolverChoice<'a> {
    name: &'static str,
    /// By problem.
    chosen: Vec<Chosen<'a>>,
}

enum Chosen<'a> {
    Listed(&'static SolverInfo),
    Custom(Build<'a>),
    /// The name is that of another problem's solver.
    Lacking(Error),
}

impl Default for SolverChoice<'_> {
    fn default() -> Self {
        Self::named(AUTO)
    }
}

impl<'a> SolverChoice<'a> {
    pub(crate) fn named(name: &'static str) -> Self {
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

    /// The listed solver whose estimates of effort stand for the chosen one's.
    pub(super) fn yardstick(&self, problem: Problem) -> &'static SolverInfo {
        match self.chosen[problem.index()] {
            Chosen::Listed(info) => info,
            Chosen::Custom(_) | Chosen::Lacking(_) => problem.auto(),
        }
    }
}
