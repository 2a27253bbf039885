//! Measures how slow a program or a solver is on an input, and checks its answer while doing so.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::exec::Tester;
use crate::grid::Grid;
use crate::problem::Answer;
use crate::search::{DiffTester, Failure, run_program};
use crate::support::deadline::{self, TimeUp};
use crate::task::{Attempt, Cases, Contestant, NoAnswer, ReadySolver, SolverFactory};

/// A solver repeats a quick input for about this long, so that the clock's grain does not matter.
const MIN_TIMING: Duration = Duration::from_micros(300);

/// What one input costs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// The CPU time of the program or solver that is hunted.
    pub(crate) time: Duration,
    /// The CPU time of the solver that it is compared with, if there is one.
    pub(crate) against: Option<Duration>,
}

impl Cost {
    /// What the hunt maximises: the time, or its ratio to the other solver's.
    pub(crate) fn score(self) -> f64 {
        let nanoseconds = |time: Duration| time.as_nanos().max(1) as f64;
        nanoseconds(self.time) / self.against.map_or(1.0, nanoseconds)
    }

    /// Noise only ever adds time, so of several measurements the shortest are the truest.
    pub(super) fn min(self, other: Self) -> Self {
        Self { time: self.time.min(other.time), against: self.against.min(other.against) }
    }
}

pub(super) enum Measurement {
    Cost(Cost),
    /// The hunted program or solver took one and a half times the limit.
    TimeOut,
    /// It gave a wrong answer, crashed or broke another limit.
    Failure(Box<Failure>),
    /// A solver refused the input, so it has no cost.
    Refused,
}

/// One thread's means of measuring. Its solvers keep their memory from one input to the next.
pub(super) struct Meter<'a> {
    tester: &'a DiffTester<'a>,
    time_limit: Duration,
    /// The solver that is hunted, unless it is a program.
    hunted: Option<ReadySolver>,
    /// A second solver, whose answers the hunted one must match.
    second: Option<ReadySolver>,
    /// Whether the second solver is timed too.
    is_ratio: bool,
    /// Counts the inputs whose output could not be checked.
    unchecked: &'a AtomicU64,
}

impl<'a> Meter<'a> {
    /// The first of `tester`'s contestants is hunted, and the second, if any, is the second solver.
    pub(super) fn new(
        tester: &'a DiffTester<'a>,
        time_limit: Duration,
        is_ratio: bool,
        unchecked: &'a AtomicU64,
    ) -> Self {
        let solver = |index: usize| {
            tester.contestants.get(index).and_then(|it| it.solver()).map(SolverFactory::build)
        };
        Self { tester, time_limit, hunted: solver(0), second: solver(1), is_ratio, unchecked }
    }

    /// Measures `cases` once. An input that is measured again need not have its answer `checked`.
    pub(super) fn measure(&mut self, cases: &Cases, is_checked: bool) -> Result<Measurement> {
        let grids = cases.built_in().map_or(&[][..], |(_, grids)| grids);
        let (answers, time) = match (self.tester.contestants[0], &mut self.hunted) {
            (Contestant::Program(program), _) => match self.run(program, cases, is_checked)? {
                Ok(time) => (None, time),
                Err(other) => return Ok(other),
            },
            (_, None) => return Ok(Measurement::Refused),
            (_, Some(solver)) => match time_solver(solver, grids, self.time_limit)? {
                Ok((answers, time)) => (Some(answers), time),
                Err(NoAnswer::TimeUp) => return Ok(Measurement::TimeOut),
                Err(NoAnswer::Refused(_)) => return Ok(Measurement::Refused),
                Err(NoAnswer::Panicked(_)) => return Ok(self.failure_of(cases)),
            },
        };
        let is_needed = self.is_ratio || is_checked && answers.is_some();
        let second = self.second.as_mut().filter(|_| is_needed);
        let against =
            match second.map(|solver| time_solver(solver, grids, self.time_limit)).transpose()? {
                Some(Ok((right, _))) if answers.is_some_and(|answers| answers != right) => {
                    return Ok(self.failure_of(cases));
                }
                Some(Err(NoAnswer::Panicked(_))) => return Ok(self.failure_of(cases)),
                Some(Ok((_, time))) => Some(time).filter(|_| self.is_ratio),
                Some(_) if self.is_ratio => return Ok(Measurement::Refused),
                Some(_) => {
                    self.unchecked.fetch_add(1, Ordering::Relaxed);
                    None
                }
                None => None,
            };
        Ok(Measurement::Cost(Cost { time, against }))
    }

    /// The program's CPU time, if it passes. One that just breaks the limit costs all its time.
    fn run(
        &self,
        program: &Tester,
        cases: &Cases,
        is_checked: bool,
    ) -> Result<Result<Duration, Measurement>> {
        let oracle = &self.tester.oracle;
        let can_check = oracle.can_answer() && cases.largest_size().amount() <= oracle.max_cells();
        let test = if is_checked && can_check {
            oracle.test(cases, oracle.task.check_flags(None), false)?
        } else {
            None
        };
        self.unchecked.fetch_add(u64::from(is_checked && test.is_none()), Ordering::Relaxed);
        Ok(match run_program(0, program, cases, test.as_ref())? {
            Ok(run) => Ok(run.result.execution.cpu),
            Err(failure) => match failure.execution().filter(|_| failure.is_time_out()) {
                Some(run) if run.is_clearly_too_slow(program.limits()) => Err(Measurement::TimeOut),
                Some(run) => Ok(run.cpu.max(run.time(program.limits().clock))),
                // A package may have other rules for the input's group, or no answer for it.
                None if !oracle.task.tests.inputs.is_empty() && oracle.can_answer() => {
                    Err(match self.tester.true_failure(cases)? {
                        Some(failure) => Measurement::Failure(Box::new(failure)),
                        None => Measurement::Refused,
                    })
                }
                None => Err(Measurement::Failure(failure)),
            },
        })
    }

    /// Has `stress` find the solvers' fault again, in the form in which it can be shrunk.
    fn failure_of(&mut self, cases: &Cases) -> Measurement {
        let failure = self.tester.solver_failure(cases);
        Measurement::Failure(Box::new(failure.unwrap_or_else(|| Failure::unrepeated(cases))))
    }
}

/// The solver's answers and its time for them.
type Timing = Result<(Vec<Answer>, Duration), NoAnswer>;

/// It is an error if the thread's own deadline, which ends the whole hunt, comes first.
fn time_solver(
    solver: &mut ReadySolver,
    grids: &[Grid],
    time_limit: Duration,
) -> Result<Timing, TimeUp> {
    let Attempt { answers, time } =
        solver.run(grids, 1, Instant::now().checked_add(time_limit.saturating_add(time_limit / 2)));
    let answers = answers.map(<[Answer]>::to_vec);
    let timing =
        answers.and_then(|answers| match (MIN_TIMING.as_nanos() / time.as_nanos().max(1)) as u32 {
            0 => Ok((answers, time)),
            passes => {
                let again = solver.run(grids, passes.into(), None);
                again.answers.map(|_| (answers, again.time / passes))
            }
        });
    if let Err(NoAnswer::TimeUp) = timing {
        // The final measurements have no deadline that an interruption could end.
        if deadline::is_cut_short() { Err(TimeUp) } else { deadline::check() }?;
    }
    Ok(timing)
}
