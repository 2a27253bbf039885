//! Times one case after another, so that a busy machine does not make a quick case look slow.
//!
//! The wall clock is cheap to read, but it runs on while the thread is preempted. The thread's CPU
//! clock does not, but reading it is a system call that costs as much as a small case. So every
//! case is timed by the wall clock, and the CPU clock is read only once a batch and after each
//! long case. What the wall clock gained on the CPU clock in between is taken off that long case:
//! the cases before it were too short to hide a preemption.
//!
//! Some delays count as CPU time, such as interrupts and refilling the caches after a preemption.
//! A case that may have suffered one is solved again, within a small budget.

use std::time::{Duration, Instant};

use crate::support::cpu_clock::thread_cpu_time;

/// A case that takes less is not worth a look at the CPU clock, or a second attempt.
const LONG: Duration = Duration::from_micros(20);

/// The two clocks differ by less than this if the thread ran all the time.
const CLOCK_NOISE: Duration = Duration::from_micros(2);

/// A time that is this many times the solver's own estimate is suspect.
const SUSPECT_FACTOR: u64 = 4;

/// Second attempts may add one part in this many to the time of solving.
const BUDGET_DIVISOR: i64 = 50;

/// The budget at the start, in nanoseconds. A thread's first case pays for cold caches and for
/// fresh memory, so it is often worth a second attempt.
const FIRST_BUDGET: i64 = 200_000;

/// The two clocks, so that tests can set them.
pub(super) trait Clocks {
    fn wall(&self) -> Instant;

    /// The time for which this thread has run, if the system tells.
    fn cpu(&self) -> Option<Duration>;
}

pub(crate) struct SystemClocks;

pub(super) struct Stopwatch<C = SystemClocks> {
    clocks: C,
    lap_began: Instant,
    /// The latest reading of both clocks. `None` if the wall clock alone is used.
    mark: Option<(Instant, Duration)>,
    /// The budget for second attempts, in nanoseconds times [`BUDGET_DIVISOR`].
    budget: i64,
}

/// The time of one attempt at a case.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    pub(super) time: Duration,
    was_preempted: bool,
}

impl Lap {
    /// Whether it may include a delay, for a case that should take `estimated_ns` nanoseconds.
    #[inline]
    pub(super) fn is_doubtful(self, estimated_ns: u64) -> bool {
        let is_outlier = self.time.as_nanos() as u64 / SUSPECT_FACTOR > estimated_ns;
        self.was_preempted || self.time >= LONG && is_outlier
    }
}

impl Stopwatch {
    pub(super) fn new() -> Self {
        Self::on(SystemClocks)
    }
}

impl<C: Clocks> Stopwatch<C> {
    fn on(clocks: C) -> Self {
        let lap_began = clocks.wall();
        Self { clocks, lap_began, mark: None, budget: FIRST_BUDGET * BUDGET_DIVISOR }
    }

    /// Begins the first lap of a batch. A solver that is not built in may wait for other threads,
    /// so it is timed by the wall clock alone.
    ///
    /// A batch that should take only `estimated_ns` nanoseconds, such as one small file, is not
    /// worth a system call. If a case in it turns out long after all, it is an outlier and is
    /// solved again.
    pub(super) fn start(&mut self, is_built_in: bool, estimated_ns: u64) {
        let is_worth_a_mark =
            is_built_in && estimated_ns >= LONG.as_nanos() as u64 / SUSPECT_FACTOR;
        self.set_mark(is_worth_a_mark.then(|| self.clocks.cpu()).flatten());
    }

    pub(super) fn lap_began(&self) -> Instant {
        self.lap_began
    }

    /// Ends a lap and begins the next.
    #[inline]
    pub(super) fn lap(&mut self) -> Lap {
        let now = self.clocks.wall();
        let time = now - std::mem::replace(&mut self.lap_began, now);
        let lap = match self.mark {
            Some(mark) if time >= LONG => self.without_preemption(time, mark),
            _ => Lap { time, was_preempted: false },
        };
        self.budget = self.budget.saturating_add(lap.time.as_nanos() as i64);
        lap
    }

    /// Whether the budget has room for a second attempt of so many nanoseconds.
    pub(super) fn can_afford(&self, cost: u64) -> bool {
        u64::try_from(self.budget / BUDGET_DIVISOR).is_ok_and(|left| left >= cost)
    }

    /// Takes a second attempt out of the budget.
    pub(super) fn charge(&mut self, lap: Lap) {
        let cost = (lap.time.as_nanos() as i64).saturating_mul(BUDGET_DIVISOR);
        self.budget = self.budget.saturating_sub(cost);
    }

    fn without_preemption(&mut self, time: Duration, (wall, cpu): (Instant, Duration)) -> Lap {
        let elapsed = self.lap_began - wall;
        let cpu_now = self.clocks.cpu();
        self.set_mark(cpu_now);
        match cpu_now.map(|now| elapsed.saturating_sub(now.saturating_sub(cpu))) {
            Some(lost) if lost > CLOCK_NOISE && lost < time => {
                Lap { time: time - lost, was_preempted: true }
            }
            // More was lost than this lap took, so its share is unknown.
            Some(lost) => Lap { time, was_preempted: lost > CLOCK_NOISE },
            None => Lap { time, was_preempted: false },
        }
    }

    /// The wall clock is read last, because a system call is a likely place to be preempted.
    fn set_mark(&mut self, cpu: Option<Duration>) {
        self.lap_began = self.clocks.wall();
        self.mark = cpu.map(|cpu| (self.lap_began, cpu));
    }
}

impl Clocks for SystemClocks {
    #[inline]
    fn wall(&self) -> Instant {
        Instant::now()
    }

    fn cpu(&self) -> Option<Duration> {
        thread_cpu_time()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct SetClocks {
        wall: Cell<Instant>,
        cpu: Cell<Duration>,
    }

    impl Clocks for SetClocks {
        fn wall(&self) -> Instant {
            self.wall.get()
        }

        fn cpu(&self) -> Option<Duration> {
            Some(self.cpu.get())
        }
    }

    fn started(is_built_in: bool) -> Stopwatch<SetClocks> {
        let clocks = SetClocks { wall: Instant::now().into(), cpu: Cell::default() };
        let mut stopwatch = Stopwatch::on(clocks);
        stopwatch.start(is_built_in, u64::MAX);
        stopwatch
    }

    /// A lap in which the thread runs and is preempted for so many microseconds.
    fn lap(stopwatch: &mut Stopwatch<SetClocks>, running: u64, preempted: u64) -> Lap {
        stopwatch.clocks.wall.update(|wall| wall + Duration::from_micros(running + preempted));
        stopwatch.clocks.cpu.update(|cpu| cpu + Duration::from_micros(running));
        stopwatch.lap()
    }

    #[test]
    fn a_preemption_is_taken_off_the_case_that_it_hit() {
        let mut stopwatch = started(true);
        for (running, preempted) in [(5, 0), (7, 0), (6, 8000), (5, 0), (900, 0), (70, 4000)] {
            let lap = lap(&mut stopwatch, running, preempted);
            assert_eq!(lap.time, Duration::from_micros(running));
            assert_eq!(lap.is_doubtful(running * 1000 / 2), preempted > 0);
        }
    }

    #[test]
    fn second_attempts_cost_a_few_percent_even_if_every_estimate_is_too_low() {
        let mut stopwatch = started(true);
        let mut again = 0;
        for _ in 0..10_000 {
            let first = lap(&mut stopwatch, 100, 0);
            if first.is_doubtful(1000) && stopwatch.can_afford(1000) {
                let second = lap(&mut stopwatch, 100, 0);
                stopwatch.charge(second);
                again += 1;
            }
        }
        assert!((190..=210).contains(&again), "{again}");
    }

    #[test]
    fn a_tiny_batch_that_takes_long_is_solved_again() {
        let mut stopwatch = started(true);
        stopwatch.start(true, 1000);
        let lap = lap(&mut stopwatch, 1, 8000);
        assert!(lap.is_doubtful(1000) && stopwatch.can_afford(1000));
    }

    #[test]
    fn a_solver_that_is_not_built_in_is_timed_by_the_wall_clock() {
        let mut stopwatch = started(false);
        let lap = lap(&mut stopwatch, 5, 8000);
        assert_eq!(lap.time, Duration::from_micros(8005));
    }
}
