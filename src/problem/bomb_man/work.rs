//! Counts a search's work, and looks at the deadline as the count grows.

use crate::support::deadline::{self, TimeUp};

/// The work between two looks at the deadline.
const POLL_INTERVAL: u64 = 500_000;

/// A count of work. Its unit is about a nanosecond on a current processor, but the count depends
/// only on the case, so a limit on it gives the same result on every machine.
#[derive(Default)]
pub(super) struct WorkMeter {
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
    pub(super) fn add(&mut self, work: usize) -> Result<(), TimeUp> {
        self.done += work as u64;
        if self.done - self.last_poll < POLL_INTERVAL {
            return Ok(());
        }
        self.last_poll = self.done;
        deadline::check()
    }
}
