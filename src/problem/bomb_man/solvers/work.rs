//! What Bomb man's solvers share: their limits, estimates of their work, and a count of it that
//! looks at the deadline as it grows.

use crate::grid::Grid;
use crate::problem::solver::BeyondLimits;
use crate::support::deadline::{self, TimeUp};

/// The work between two looks at the deadline.
const POLL_INTERVAL: u64 = 500_000;

/// A count of work. Its unit is about a nanosecond on a current processor, but the count depends
/// only on the case, so a limit on it gives the same result on every machine.
#[derive(Default)]
pub(crate) struct WorkMeter {
    done: u64,
    last_poll: u64,
}

impl WorkMeter {
    #[inline]
    pub(super) fn done(&self) -> u64 {
        self.done
    }

    /// Counts `work`, and fails soon after this thread's deadline has passed.
    #[inline]
    pub(crate) fn add(&mut self, work: usize) -> Result<(), TimeUp> {
        self.done += work as u64;
        if self.done - self.last_poll < POLL_INTERVAL {
            return Ok(());
        }
        self.last_poll = self.done;
        deadline::check()
    }
}

/// A set of crates is a 64-bit word, of which one bit is kept to stand for walls.
pub(crate) const MAX_CRATES: usize = 63;

pub(crate) const MAX_SIDE: usize = 256;

/// The time to place a bomb and set it off at once.
pub(crate) const BOMB_SECONDS: u8 = 2;

/// Refuses a grid that is larger than any solver takes, or has more than `max_crates`.
#[inline]
pub(crate) fn check_size(grid: &Grid, max_crates: usize) -> Result<(), BeyondLimits> {
    if grid.target_count() > max_crates || grid.width().max(grid.height()) > MAX_SIDE {
        return Err(BeyondLimits::new(format!("{max_crates} crates and sides of {MAX_SIDE}")));
    }
    Ok(())
}

/// `work` for every set of `crates`. It stops at about a day, so that sums of it cannot overflow.
#[inline]
pub(crate) fn for_each_set(crates: usize, work: u64) -> u64 {
    work.saturating_mul(1 << crates.min(MAX_CRATES)).min(1 << 46)
}

pub(crate) fn distance_work(grid: &Grid) -> u64 {
    500 + (grid.area() * (4 + grid.target_count())) as u64
}

/// The work of a table whose rows are one vector each.
#[inline]
pub(crate) fn table_work(crates: usize) -> u64 {
    for_each_set(crates, crates as u64)
}

/// The usual work of the pruned search, which was fitted to its times on 20x20 grids.
pub(crate) fn search_work(crates: usize) -> u64 {
    20_000 + 10 * (crates as u64).pow(4)
}
