//! Divides `--time` among the workloads, so that the whole run ends when it should.

use std::time::{Duration, Instant};

use crate::support::deadline::is_cut_short;

/// How far a run may go past its time, to finish a case or to reach enough rounds for a verdict.
const GRACE: Duration = Duration::from_millis(600);

/// However many workloads share the time, a solver is not given up on sooner than this.
const MIN_ALLOWANCE: Duration = Duration::from_millis(100);

/// The time of a whole run, which covers reading, generating and solving as well as timing.
#[derive(Clone, Copy)]
pub(crate) struct TimeBudget {
    end: Instant,
}

/// The time of one workload.
#[derive(Clone, Copy)]
pub(super) struct TimeShare {
    /// When it should end.
    pub(super) planned_end: Instant,
    /// When it must end: the planned end, and its part of the grace period.
    pub(super) latest_end: Instant,
    pub(super) budget: TimeBudget,
}

impl TimeBudget {
    pub(crate) fn starting_now(time: Duration) -> Self {
        // Any longer, and adding it to an instant could overflow.
        Self { end: Instant::now() + time.min(Duration::from_secs(u32::MAX.into())) }
    }

    /// The moment after which nothing more is started.
    pub(super) fn cutoff(self) -> Instant {
        self.end + GRACE
    }

    pub(super) fn is_used_up(self) -> bool {
        Instant::now() >= self.cutoff() || is_cut_short()
    }

    /// The first of `parts` equal parts of the time that is left.
    pub(super) fn share(self, parts: u32) -> TimeShare {
        let [planned_end, latest_end] = [self.end, self.cutoff()].map(|end| part_until(end, parts));
        TimeShare { planned_end, latest_end, budget: self }
    }
}

impl TimeShare {
    /// The deadline of the first of `tasks` tasks of unknown length. Each gets an equal part of
    /// what is left, so that one slow solver cannot use up the time of the others.
    pub(super) fn deadline_for_one_of(self, tasks: usize) -> Instant {
        let fair = part_until(self.latest_end, tasks as u32);
        fair.max(Instant::now() + MIN_ALLOWANCE).min(self.budget.cutoff())
    }

    pub(super) fn time_left(self) -> Duration {
        self.planned_end.saturating_duration_since(Instant::now())
    }
}

/// When the first of `parts` equal parts of the time from now until `end` is over.
fn part_until(end: Instant, parts: u32) -> Instant {
    let now = Instant::now();
    now + end.saturating_duration_since(now) / parts.max(1)
}
