//! Measures for how long this process was suspended, by Ctrl-Z or by a scheduler.
//!
//! A process cannot catch `SIGSTOP`, and a frozen cgroup gets no signal at all. So a loop that
//! should wake up at every [`TICK`] checks the clock, and counts any long gap as a suspension.

use std::time::{Duration, Instant};

use rustix::event::Timespec;

/// The longest that a loop which watches a program may sleep. In this time a runaway program can
/// touch some tens of megabytes.
pub(super) const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// Shorter gaps are normal on a busy machine. Mistaking one for a suspension only costs a rerun.
const MIN_GAP: Duration = Duration::from_millis(100);

pub(super) struct SuspensionMeter {
    last_tick: Instant,
    total: Duration,
}

impl SuspensionMeter {
    pub(super) fn start() -> Self {
        Self { last_tick: Instant::now(), total: Duration::ZERO }
    }

    /// Counts the time since the last call if it was long, or if the caller knows that the program
    /// is suspended. Returns the total so far.
    pub(super) fn tick(&mut self, is_suspended: bool) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.last_tick, now);
        if is_suspended || gap > MIN_GAP {
            self.total += gap;
        }
        self.total
    }
}
