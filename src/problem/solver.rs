//! What it takes to be a solver.

use std::fmt;

use fearless_simd::Level;

use crate::grid::{Grid, Point};
use crate::support::deadline::TimeUp;

/// The result of one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// The goal can be reached.
    Solved {
        /// The least that it costs: seconds, or blocks.
        cost: u32,
        /// The chosen target, in a problem that asks for one.
        target: Option<Point>,
    },
    /// The goal cannot be reached.
    Unreachable,
}

impl Answer {
    /// The least cost, if the goal can be reached.
    pub fn cost(self) -> Option<u32> {
        match self {
            Self::Solved { cost, .. } => Some(cost),
            Self::Unreachable => None,
        }
    }

    pub(crate) fn target(self) -> Option<Point> {
        match self {
            Self::Solved { target, .. } => target,
            Self::Unreachable => None,
        }
    }

    /// The answer of a problem that chooses no target.
    pub(crate) fn of_cost(cost: Option<u32>) -> Self {
        cost.map_or(Self::Unreachable, |cost| Self::Solved { cost, target: None })
    }

    pub(crate) fn at(target: Point, cost: usize) -> Self {
        Self::Solved { cost: cost as u32, target: Some(target) }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solved { cost, target: Some(target) } => write!(f, "{cost} at {target}"),
            Self::Solved { cost, target: None } => write!(f, "{cost}"),
            Self::Unreachable => f.write_str("unreachable"),
        }
    }
}

/// A solver's refusal of a case that is too large for it, or takes it too long.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
pub struct BeyondLimits {
    /// `None` if it was the caller's time limit that ended the work.
    limit: Option<String>,
    /// What the solver had proved of the answer by then, such as `"between 2 and 5 seconds"`.
    bounds: Option<String>,
}

impl BeyondLimits {
    /// `limit` is the most that the solver takes, such as `"8 crates"`.
    pub fn new(limit: impl Into<String>) -> Self {
        Self { limit: Some(limit.into()), bounds: None }
    }

    /// Adds the `lower` and `upper` bound that the solver had proved, which count `unit`s.
    pub(crate) fn with_bounds(self, lower: u32, upper: u32, unit: &str) -> Self {
        Self { bounds: Some(format!("between {lower} and {upper} {unit}s")), ..self }
    }

    /// Whether the solver stopped at its thread's [deadline](crate::support::deadline).
    pub(crate) fn is_time_up(&self) -> bool {
        self.limit.is_none()
    }

    fn reason(&self) -> String {
        self.followed_by_bounds(match &self.limit {
            Some(limit) => format!("beyond this solver's limit of {limit}"),
            None => TimeUp.to_string(),
        })
    }

    /// `cause`, and then what the solver had proved, if anything.
    pub(crate) fn followed_by_bounds(&self, cause: String) -> String {
        match &self.bounds {
            Some(bounds) => format!("{cause}; the answer is {bounds}"),
            None => cause,
        }
    }
}

impl From<TimeUp> for BeyondLimits {
    fn from(_: TimeUp) -> Self {
        Self { limit: None, bounds: None }
    }
}

/// Solves the cases of one problem. Each thread builds its own, so it can keep scratch memory.
pub trait Solver {
    /// The exact answer for `grid`.
    ///
    /// # Errors
    ///
    /// If the case is larger than this solver takes.
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits>;
}

impl<F: FnMut(&Grid) -> Result<Answer, BeyondLimits>> Solver for F {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        self(grid)
    }
}

/// A solver's entry in its problem's list.
pub(crate) struct SolverInfo {
    pub(crate) name: &'static str,
    /// The method and the limits, in a line.
    pub(crate) about: &'static str,
    /// Roughly the nanoseconds that a case can take, to size batches and to spare slow solvers.
    pub(crate) estimated_ns: fn(&Grid) -> u64,
    /// Builds it for a set of vector instructions, which a plain solver ignores.
    pub(crate) build_on: fn(Level) -> Box<dyn Solver>,
}

impl SolverInfo {
    /// Builds it for the best vector instructions of this machine.
    pub(crate) fn build(&self) -> Box<dyn Solver> {
        (self.build_on)(Level::new())
    }
}

/// The name of every problem's default and fastest solver.
pub(crate) const AUTO: &str = "auto";

/// The name of every problem's plainest solver, which can be very slow.
pub(crate) const REFERENCE: &str = "reference";
