//! An exact search for up to 63 crates, pruned by a Lagrangian ng-route bound.
//!
//! # The idea
//!
//! A state is a [site](super::layout) that has just been bombed, and the set of standing crates,
//! one bit each in a word. There are far too many states to visit, so the search drops every state
//! whose cost, plus a lower bound on the rest, cannot beat the best tour found so far.
//!
//! The bound comes from an easier game. A *relaxed walk* goes from site to site, and each of its
//! bombs is *credited* with some of the crates beside it. It need not take every crate once: it
//! only has to collect as many credits as there are crates. Two things keep it close to a real
//! tour:
//!
//! - Each crate has a price, its *multiplier*. The walk earns that with each credit, and the bound
//!   adds the prices of all standing crates back. Crates that the walk avoids are made dearer.
//! - Each site *remembers* a few crates near it. A crate cannot be credited again for as long as
//!   every site since its bomb has remembered it. This is known as an ng-route.
//!
//! ```text
//!   standing            1 0 1 1 0 0 1 0 1     five credits are still to be collected
//!   site 7's memory     . 1 . 1 1 . 1 . .
//!   remembered as gone    1   0 1   0         bound = walk[5][site 7][1010] + the five prices
//! ```
//!
//! The solver works in [`rounds`]. Each improves the [`multipliers`], [searches](search) with a
//! limited number of states for each count of standing crates, and enlarges the [`memories`] where
//! relaxed walks took a crate twice. Each round takes about twice the work of the one before, until
//! the lower bound meets the best tour.
//!
//! # Why it is right
//!
//! **Every result is a real tour.** The search walks through open gates only, and through lone
//! crates, whose bombs can be brought forward at no cost.
//!
//! **A best tour survives.** Of all best ways to finish from a state, call that one the *earliest*
//! whose first bomb comes soonest, then its second, and so on. Each of its legs, from one bomb to
//! the next, is a shortest walk through the gates that are open by then. What follows its first
//! bomb is the earliest tour of the next state. The prunings keep it, or something as good:
//!
//! 1. *Detours.* It takes no detour that lasts as long as bombing through the gates in between,
//!    since that would bring a bomb forward at no cost. So the distances may leave those out.
//! 2. *Forced bombs.* A standing crate forces a bomb at a site beside it if every standing crate
//!    that could share a bomb with it is beside that site too. No shortest walk of one of its legs
//!    passes such a site: a bomb there would cost two seconds, and make the later bomb on that
//!    crate needless, which saves two. Destroying crates sooner only opens gates sooner.
//! 3. *Dominance.* Of two states with the same standing crates, one is dropped if the other can
//!    walk to its site and still be no later.
//! 4. *Width.* A tour through a state that was cut off costs at least that state's estimate. So the
//!    least such estimate, or else the best tour, is a lower bound on the answer.
//!
//! **The bound is admissible.** The earliest tour is itself a relaxed walk, if each bomb is
//! credited with what it really destroys. For each of its legs the [`legs`] of the relaxation hold
//! one that is no longer: the route through no gate, or else the route whose last gate is the same,
//! with all gates before that one open. Such a leg claims only crates to be gone that really are:
//! that gate, those beside and under the previous site, and by rule 2 those that would have forced
//! a bomb on the way. So a site remembers only destroyed crates, and no real credit is ever
//! forbidden. The tour credits each standing crate exactly once, so the prices cancel, whatever
//! they are. Hence the cheapest relaxed walk plus the prices is at most the tour's cost.
//!
//! **Nothing is rounded away.** Costs and prices are whole ticks of 1/64 second, and are only added
//! and compared. A tour takes whole seconds, so a state is kept exactly if its estimate is at most
//! one second below the best tour, and a lower bound may be rounded up to a whole second.

mod bound;
mod distances;
mod legs;
mod memories;
mod multipliers;
mod rounds;
mod search;

use fearless_simd::Level;

use super::layout::{CrateLayout, Distances, Tour};
use super::work::MAX_CRATES;
use super::work::{WorkMeter, check_size};
use crate::grid::Grid;
use crate::problem::{Answer, BeyondLimits, Solver};
use distances::SiteGraph;
use rounds::Rounds;
use search::Progress;

/// The most work that a case gets.
const MAX_WORK: u64 = 20_000_000_000;

pub(super) struct BranchAndBound {
    level: Level,
    layout: CrateLayout,
    distances: Distances,
}

impl Solver for BranchAndBound {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        self.solve_within(grid, MAX_WORK)
    }
}

impl BranchAndBound {
    /// A solver that uses the vector instructions of `level`.
    pub(super) fn on(level: Level) -> Self {
        Self { level, layout: CrateLayout::default(), distances: Distances::default() }
    }

    /// The answer, unless it takes more than `most_work`.
    pub(super) fn solve_within(
        &mut self,
        grid: &Grid,
        most_work: u64,
    ) -> Result<Answer, BeyondLimits> {
        if grid.target_count() == 0 {
            return Ok(Answer::of_cost(Some(0)));
        }
        Ok(Answer::of_cost(self.settle(grid, most_work)?.map(|progress| progress.upper)))
    }

    /// The bomb sites of a best solution for a grid with crates, if there is one.
    pub(super) fn tour(&mut self, grid: &Grid) -> Result<Option<Tour>, BeyondLimits> {
        let settled = self.settle(grid, MAX_WORK)?;
        Ok(settled.map(|it| self.layout.tour(grid, it.tour.into_iter().map(usize::from))))
    }

    /// Makes the bounds meet. Returns `None` if some crate is out of reach.
    fn settle(&mut self, grid: &Grid, most_work: u64) -> Result<Option<Progress>, BeyondLimits> {
        check_size(grid, MAX_CRATES)?;
        let Self { level, layout, distances } = self;
        let mut work = WorkMeter::default();
        layout.floor.load(grid);
        if !(layout.choose_sites() && distances.measure(layout, &mut work)?) {
            return Ok(None);
        }
        let graph = SiteGraph::new(layout, distances, &mut work)?;
        let mut progress = Progress::new();
        let outcome = Rounds::new(*level, &graph, &mut progress, work, most_work).run();
        let refusal = match outcome {
            _ if progress.is_settled() => return Ok(Some(progress)),
            Ok(()) => BeyondLimits::new("256 MB and 20 billion steps of search"),
            Err(time_up) => time_up.into(),
        };
        Err(if progress.has_tour() {
            refusal.with_bounds(progress.lower, progress.upper, "second")
        } else {
            refusal
        })
    }
}
