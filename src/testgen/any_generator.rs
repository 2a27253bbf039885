//! The generator of a built-in problem or of a user's own, behind one interface.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use anyhow::Result;

use super::generator::{Extent, Generator, family_in_turn};
use super::own::{OwnGenerator, Rejections};
use super::shape::Shape;
use crate::exec::{AnyProblem, Cases};
use crate::generators::Family;
use crate::grid::Size;
use crate::support::deadline::{self, TimeUp};

/// A case of more cells than this can take seconds to make.
const SLOW_CELLS: usize = 1 << 20;

#[derive(Clone)]
pub(crate) enum AnyGenerator {
    BuiltIn(Arc<Generator>),
    Own(Arc<OwnGenerator>),
}

impl AnyGenerator {
    pub(crate) fn new(problem: &AnyProblem, shape: &Shape, seed: u64) -> Result<Self> {
        Ok(match problem {
            AnyProblem::BuiltIn(problem) => {
                Self::BuiltIn(Generator::new(*problem, shape, seed)?.into())
            }
            AnyProblem::Own(problem) => {
                Self::Own(OwnGenerator::new(problem.clone(), shape, seed)?.into())
            }
        })
    }

    /// One input of the requested cases, each given by its number from 1 and its extent. It may
    /// hold only the first of them: see [`OwnGenerator::cases`]. It keeps to the thread's deadline.
    pub(crate) fn cases(&self, requests: &[(u64, Extent)]) -> Result<Cases> {
        let is_small = |&(_, extent): &(u64, Extent)| matches!(extent, Extent::About(side) if side * side <= SLOW_CELLS);
        let is_quick = self.largest_size().area() <= SLOW_CELLS
            || self.smallest_size().area() <= SLOW_CELLS && requests.iter().all(is_small);
        let Some(end) = deadline::current().filter(|_| !is_quick) else {
            return self.make(requests);
        };
        // A family cannot be interrupted. So a huge grid is made on another thread, which is left
        // to finish by itself if the deadline comes first.
        let (generator, requests, (sender, receiver)) =
            (self.clone(), requests.to_vec(), mpsc::channel());
        thread::Builder::new().spawn(move || {
            sender.send(deadline::until(Some(end), || generator.make(&requests))).is_ok()
        })?;
        receiver.recv_timeout(end.saturating_duration_since(Instant::now())).or(Err(TimeUp))?
    }

    fn make(&self, requests: &[(u64, Extent)]) -> Result<Cases> {
        match self {
            Self::BuiltIn(generator) => {
                let mut grids = Vec::with_capacity(requests.len());
                for &(number, extent) in requests {
                    deadline::check()?;
                    grids.push(generator.case_of(number, extent));
                }
                Ok(Cases::BuiltIn(generator.problem(), grids))
            }
            Self::Own(generator) => {
                Ok(Cases::Own(generator.problem.clone(), generator.cases(requests)?))
            }
        }
    }

    pub(crate) fn problem(&self) -> AnyProblem {
        match self {
            Self::BuiltIn(generator) => AnyProblem::BuiltIn(generator.problem()),
            Self::Own(generator) => AnyProblem::Own(generator.problem.clone()),
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        match self {
            Self::BuiltIn(generator) => generator.seed(),
            Self::Own(generator) => generator.seed,
        }
    }

    /// The families that take turns.
    pub(crate) fn families(&self) -> &[&'static Family] {
        match self {
            Self::BuiltIn(generator) => generator.families(),
            Self::Own(generator) => &generator.families,
        }
    }

    /// The family whose turn the `number`th case is.
    pub(crate) fn family_of(&self, number: u64) -> &'static Family {
        family_in_turn(self.families(), self.seed(), number)
    }

    /// The size with the most cells that a case can have.
    pub(crate) fn largest_size(&self) -> Size {
        match self {
            Self::BuiltIn(generator) => generator.largest_size(),
            Self::Own(generator) => generator.sizes.largest(),
        }
    }

    /// The size with the fewest cells that a case can have.
    pub(crate) fn smallest_size(&self) -> Size {
        match self {
            Self::BuiltIn(generator) => generator.smallest_size(),
            Self::Own(generator) => generator.sizes.smallest(),
        }
    }

    /// Keeps later cases of a user's problem to `most_cells`, for a reference that is slow.
    /// A built-in problem needs no reference.
    pub(crate) fn limit_cells(&self, most_cells: usize) {
        if let Self::Own(generator) = self {
            generator.limit_cells(most_cells);
        }
    }

    /// What the validator has made of the candidates so far, if it has rejected most of them.
    pub(crate) fn many_rejections(&self) -> Option<Rejections> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Own(generator) => Some(generator.rejections()).filter(Rejections::are_most),
        }
    }
}
