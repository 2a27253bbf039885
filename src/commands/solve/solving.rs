//! Solves and times a batch of cases with each solver.
//!
//! A solver goes through the whole batch before the next solver, or the next repetition, begins,
//! as it does in `bench`. Taking one case at a time gives wrong times in both directions. Just
//! after reading a file, the solver's code is no longer in the processor's caches. And when a case
//! is solved twice in a row, the branch predictor has learned it. Both affect some solvers far more
//! than others.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::cases::{ParsedCases, Row, Settings};
use super::lineup::Lineups;
use super::progress::CurrentCase;
use super::stopwatch::{Lap, Stopwatch};
use super::summary::SLOWEST_NAMED;
use crate::grid::Grid;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::results::Outcome;
use crate::support::deadline;
use crate::support::stats::Smallest;
use crate::support::units::duration;

/// So many of a solver's slowest cases are measured again, as far as the stopwatch's budget allows.
const SLOWEST_KEPT: usize = 10;

/// A case that the summary may name is measured again whatever the budget, if that should take less
/// than this many nanoseconds. A delay hardly changes a longer time.
const QUICK_NS: u64 = 1_000_000;

/// The first case of a batch meets cold caches, so its first time is nearly always too long. Among
/// thousands of batches, a delay then also hits the second attempt of some. So such a case gets a
/// third attempt if it still ranks among the slowest.
const REPEATS_OF_FIRST_CASE: usize = 2;

/// One worker's solvers and clock.
pub(super) struct Solvers<'a, 's> {
    lineups: &'a Lineups<'s>,
    settings: Settings,
    /// By problem. They are built when its first case comes.
    by_problem: Vec<Vec<WorkingSolver<'s>>>,
    /// `None` if no times are needed.
    stopwatch: Option<Stopwatch>,
    current: Arc<CurrentCase>,
    /// How many batches there have been.
    batches: usize,
}

struct WorkingSolver<'s> {
    solver: Box<dyn Solver + 's>,
    is_listed: bool,
    /// Its longest times so far, in nanoseconds.
    slowest: Smallest<Reverse<u64>, (), SLOWEST_KEPT>,
}

/// One solver's turn at the cases of its problem in a batch.
struct Turn<'a, 's> {
    working: &'a mut WorkingSolver<'s>,
    /// The solver's place among the contestants.
    contestant: usize,
    batch: &'a mut ParsedCases,
    /// The places of the cases in `batch`.
    places: &'a [usize],
    time_limit: Option<Duration>,
    current: &'a CurrentCase,
}

impl<'a, 's> Solvers<'a, 's> {
    pub(super) fn new(
        lineups: &'a Lineups<'s>,
        settings: Settings,
        wants_times: bool,
        current: Arc<CurrentCase>,
    ) -> Self {
        let is_timed = wants_times || settings.time_limit.is_some() || settings.extra_attempts > 0;
        Self {
            lineups,
            settings,
            by_problem: lineups.by_problem.iter().map(|_| Vec::new()).collect(),
            stopwatch: is_timed.then(Stopwatch::new),
            current,
            batches: 0,
        }
    }

    /// Enters the solvers' answers and times for the cases at `range` of `batch`.
    pub(super) fn solve(&mut self, batch: &mut ParsedCases, range: Range<usize>) {
        let Settings { time_limit, extra_attempts, .. } = self.settings;
        self.batches += 1;
        for (index, solvers) in self.by_problem.iter_mut().enumerate() {
            let places: Vec<_> =
                range.clone().filter(|&place| batch.cases[place].lineup == Some(index)).collect();
            if places.is_empty() {
                continue;
            }
            if solvers.is_empty() {
                solvers.extend(self.lineups.by_problem[index].solvers.iter().map(|chosen| {
                    let is_listed = chosen.is_listed();
                    WorkingSolver { solver: chosen.build(), is_listed, slowest: Default::default() }
                }));
            }
            for pass in 0..=extra_attempts {
                for step in 0..solvers.len() {
                    // The order rotates, so that no solver always finds the caches as another
                    // has left them.
                    let contestant = (self.batches + step) % solvers.len();
                    let mut turn = Turn {
                        working: &mut solvers[contestant],
                        contestant,
                        batch,
                        places: &places,
                        time_limit,
                        current: &self.current,
                    };
                    let Some(stopwatch) = &mut self.stopwatch else {
                        turn.solve_untimed();
                        continue;
                    };
                    turn.solve_timed(stopwatch, pass == 0);
                    if pass == extra_attempts {
                        turn.settle_times(stopwatch, pass == 0);
                    }
                }
            }
        }
    }
}

impl Turn<'_, '_> {
    fn solve_untimed(&mut self) {
        for &place in self.places {
            let case = &self.batch.cases[place];
            let row = &mut self.batch.rows[case.rows.start + self.contestant];
            self.current.set(case.input, row.record.case);
            enter(self.working.solver.solve(&self.batch.grids[place]), row, None);
        }
    }

    /// Solves each case once. A pass that is not the first can only shorten the times.
    fn solve_timed(&mut self, stopwatch: &mut Stopwatch, is_first: bool) {
        let load = self.places.iter().map(|&place| self.batch.cases[place].load);
        // Under a time limit, a preemption must be noticed even in the smallest batch.
        let load = load.fold(self.time_limit.map_or(0, |_| u64::MAX), u64::saturating_add);
        stopwatch.start(self.working.is_listed, load);
        for &place in self.places {
            let case = &self.batch.cases[place];
            let row = &mut self.batch.rows[case.rows.start + self.contestant];
            if !is_first && row.record.answer().is_none() {
                continue;
            }
            self.current.set(case.input, row.record.case);
            let grid = &self.batch.grids[place];
            let (answer, lap) =
                attempt(&mut *self.working.solver, grid, self.time_limit, stopwatch);
            if is_first || answer.is_ok() {
                row.note_time(lap.time);
                row.is_doubtful = lap.is_doubtful(case.load);
                enter(answer, row, self.time_limit);
            }
        }
    }

    /// Marks the slowest cases. If they were `timed_once`, it first solves them again, and also
    /// those with a doubtful time: among many quick cases, the longest times are those of the few
    /// that an interrupt happened to hit.
    fn settle_times(&mut self, stopwatch: &mut Stopwatch, timed_once: bool) {
        let ParsedCases { cases, grids, rows } = self.batch;
        let WorkingSolver { solver, is_listed, slowest } = self.working;
        let row_of = |place: usize| cases[place].rows.start + self.contestant;
        let mut suspects = self.places.to_vec();
        suspects.retain(|&place| {
            let row = &rows[row_of(place)];
            row.is_doubtful || slowest.would_rank(&Reverse(row.time_ns()), SLOWEST_KEPT)
        });
        suspects.sort_by_key(|&place| Reverse(rows[row_of(place)].time_ns()));
        for place in suspects {
            let row = &mut rows[row_of(place)];
            // A library user's solver may have side effects, so it is never asked twice.
            let may_repeat = timed_once && *is_listed && row.record.answer().is_some();
            let repeats = if place == self.places[0] { REPEATS_OF_FIRST_CASE } else { 1 };
            for _ in 0..repeats {
                let ranks_among = |count| slowest.would_rank(&Reverse(row.time_ns()), count);
                let cost = row.time_ns().min(cases[place].load);
                let is_due = cost < QUICK_NS && ranks_among(SLOWEST_NAMED)
                    || (row.is_doubtful || ranks_among(SLOWEST_KEPT)) && stopwatch.can_afford(cost);
                if !(may_repeat && is_due) {
                    break;
                }
                self.current.set(cases[place].input, row.record.case);
                stopwatch.start(true, cases[place].load);
                let (answer, lap) =
                    attempt(&mut **solver, &grids[place], self.time_limit, stopwatch);
                stopwatch.charge(lap);
                row.is_doubtful = false;
                if answer.is_ok() {
                    row.note_time(lap.time);
                }
            }
            slowest.offer(Reverse(row.time_ns()), || row.is_slow = true);
        }
        // A solver looks at its deadline only now and then, so it may finish a little too late.
        let Some(limit) = self.time_limit else { return };
        for &place in self.places {
            let row = &mut rows[row_of(place)];
            if row.record.answer().is_some() && row.record.solve_time() >= limit {
                row.fail(time_limit_message(limit));
            }
        }
    }
}

/// Solves `grid` within `limit`, in one lap of the stopwatch.
#[inline]
fn attempt(
    solver: &mut dyn Solver,
    grid: &Grid,
    limit: Option<Duration>,
    stopwatch: &mut Stopwatch,
) -> (Result<Answer, BeyondLimits>, Lap) {
    let Some(limit) = limit else { return (solver.solve(grid), stopwatch.lap()) };
    let mut within_limit = || {
        let end = stopwatch.lap_began().checked_add(limit);
        (deadline::until(end, || solver.solve(grid)), stopwatch.lap())
    };
    match within_limit() {
        // The deadline is by the wall clock, so it can pass while the thread is not running. A
        // case that had less than half of its time gets one more attempt.
        (Err(refusal), lap) if refusal.is_time_up() && lap.time < limit / 2 => within_limit(),
        outcome => outcome,
    }
}

#[inline]
fn enter(answer: Result<Answer, BeyondLimits>, row: &mut Row, limit: Option<Duration>) {
    match answer {
        Ok(answer) => row.record.outcome = Outcome::Answered(answer),
        Err(refusal) => row.fail(explain(&refusal, limit)),
    }
}

fn explain(refusal: &BeyondLimits, limit: Option<Duration>) -> String {
    match limit.filter(|_| refusal.is_time_up()) {
        Some(limit) => refusal.followed_by_bounds(time_limit_message(limit)),
        None => refusal.to_string(),
    }
}

pub(super) fn time_limit_message(limit: Duration) -> String {
    format!("reached the time limit of {}", duration(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_that_ran_out_of_time_keeps_the_bounds_that_were_proved() {
        let refusal = BeyondLimits::from(deadline::TimeUp).with_bounds(212, 215, "second");
        assert_eq!(
            explain(&refusal, Some(Duration::from_millis(500))),
            "reached the time limit of 500 ms; the answer is between 212 and 215 seconds"
        );
    }
}
