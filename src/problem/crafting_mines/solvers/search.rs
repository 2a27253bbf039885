//! A search that can be paused, so that several can take turns.

use fearless_simd::Level;

use crate::grid::Grid;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::memory;

/// A queue entry of the crawl has room for the cells of this side, and no more.
pub(crate) const MAX_SIDE: usize = 16_384;

pub(super) trait Search: Sized + 'static {
    /// Roughly the memory that it needs for each cell.
    const BITS_A_CELL: usize;

    /// A search that uses the vector instructions of `level`.
    fn on(level: Level) -> Self;

    /// Forgets the last map. This one has a diamond.
    fn begin(&mut self, grid: &Grid);

    /// Does about `budget` of its own steps, unless it has the answer sooner.
    fn run(&mut self, grid: &Grid, budget: usize) -> Option<Answer>;

    /// A solver that runs this search to its end.
    fn solver(level: Level) -> Box<dyn Solver> {
        let mut search = Self::on(level);
        Box::new(move |grid: &Grid| {
            if grid.width().max(grid.height()) > MAX_SIDE {
                return Err(BeyondLimits::new(format!("sides of {MAX_SIDE}")));
            }
            if grid.target_count() == 0 {
                return Ok(Answer::Unreachable);
            }
            let lease = memory::lease(grid.area() * Self::BITS_A_CELL / 8)?;
            search.begin(grid);
            let answer = search.run(grid, usize::MAX);
            if lease.is_some() {
                search = Self::on(level);
            }
            Ok(answer.unwrap_or(Answer::Unreachable))
        })
    }
}
