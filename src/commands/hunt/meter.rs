//! Measures how slow a program or a solver is on an input, and checks its answer while doing so.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::exec::{Tester, Verdict};
use crate::grid::Grid;
use crate::problem::Answer;
use crate::search::{DiffTester, Failure, FailureKind, ProgramRun};
use crate::support::deadline::{self, TimeUp};
use crate::task::{Attempt, Cases, NoAnswer, ReadySolver};

/// A solver repeats a quick input for about this long, so that the clock's grain does not matter.
const MIN_TIMING: Duration = Duration::from_micros(300);

/// What one input costs.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// The CPU time of the program or solver that is hunted.
    pub(super) time: Duration,
    /// The CPU time of the solver that it is compared with, if there is one.
    pub(super) against: Option<Duration>,
}

impl Cost {
    /// What the hunt maximises: the time, or its ratio to the other solver's.
    pub(super) fn score(self) -> f64 {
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

/// What a hunt is after.
pub(super) struct Quarry<'a> {
    /// Its first contestant is the hunted one. The second, if any, is a solver that must agree.
    pub(super) tester: DiffTester<'a>,
    /// Whether the second contestant is timed too.
    pub(super) is_ratio: bool,
    /// Counts the inputs whose output could not be checked.
    pub(super) unchecked: AtomicU64,
}

impl Quarry<'_> {
    /// Whether the accepted submissions differ on `input`, so that the program is not to blame.
    pub(super) fn is_disputed(&self, input: &Cases) -> Result<bool> {
        let Some(hunted) = self.tester.contestants[0].program() else { return Ok(false) };
        let doubt = self.tester.agreement.check(input, 0, hunted, None)?;
        let is_disputed = doubt.is_some();
        self.tester.agreement.note(doubt);
        Ok(is_disputed)
    }

    /// The program's CPU time, if it passes. One that just breaks the limit costs all its time.
    fn run(&self, program: &Tester, cases: &Cases, is_checked: bool) -> Result<Measurement> {
        let oracle = &self.tester.oracle;
        let can_check = oracle.can_answer() && cases.largest_size().amount() <= oracle.max_cells();
        let test = match is_checked && can_check {
            true => oracle.test(cases, oracle.task.check_flags(None), false)?,
            false => None,
        };
        self.unchecked.fetch_add(u64::from(is_checked && test.is_none()), Ordering::Relaxed);
        let run = ProgramRun::of(program, cases, test.as_ref())?;
        let execution = &run.result.execution;
        let cost = |time| Measurement::Cost(Cost { time, against: None });
        Ok(match run.result.ruling.verdict {
            _ if run.result.ruling.is_accepted() => cost(execution.cpu),
            Verdict::TimeLimit if execution.is_clearly_too_slow(program.limits()) => {
                Measurement::TimeOut
            }
            Verdict::TimeLimit => cost(execution.cpu.max(execution.time(program.limits().clock))),
            // A package may have other rules for the input's group, or no answer for it.
            _ if !oracle.task.tests.inputs.is_empty() && oracle.can_answer() => {
                let failure = self.tester.true_failure(cases)?;
                failure.map_or(Measurement::Refused, |it| Measurement::Failure(it.into()))
            }
            _ => Measurement::Failure(run.into_failure(0, program, cases).into()),
        })
    }

    /// Has `stress` find the solvers' fault again, in the form in which it can be shrunk.
    fn solver_failure(&self, cases: &Cases) -> Measurement {
        let failure = self.tester.solver_failure(cases).unwrap_or_else(|| {
            let message =
                "a solver that had seen earlier inputs panicked or disagreed with the other";
            Failure::new(FailureKind::Disagreement(0, 1), cases.clone(), 0, message.to_owned())
        });
        Measurement::Failure(failure.into())
    }
}

/// One thread's means of measuring. Its solvers keep their memory from one input to the next.
pub(super) struct Meter<'a> {
    quarry: &'a Quarry<'a>,
    /// The solver that is hunted, unless it is a program.
    hunted: Option<ReadySolver>,
    second: Option<ReadySolver>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(quarry: &'a Quarry) -> Self {
        let solver = |index: usize| Some(quarry.tester.contestants.get(index)?.solver()?.build());
        Self { quarry, hunted: solver(0), second: solver(1) }
    }

    /// Measures `cases` once. An input that is measured again need not have its answer checked.
    pub(super) fn measure(&mut self, cases: &Cases, is_checked: bool) -> Result<Measurement> {
        let Quarry { tester, is_ratio, unchecked } = self.quarry;
        let grids = cases.built_in().map_or(&[][..], |(_, grids)| grids);
        let time_limit = tester.task().limits().time;
        let (answers, time) = match (tester.contestants[0].program(), &mut self.hunted) {
            (Some(program), _) => match self.quarry.run(program, cases, is_checked)? {
                Measurement::Cost(cost) => (None, cost.time),
                other => return Ok(other),
            },
            (None, None) => return Ok(Measurement::Refused),
            (None, Some(solver)) => match time_solver(solver, grids, time_limit)? {
                Ok((answers, time)) => (Some(answers), time),
                Err(NoAnswer::TimeUp) => return Ok(Measurement::TimeOut),
                Err(NoAnswer::Refused(_)) => return Ok(Measurement::Refused),
                Err(NoAnswer::Panicked(_)) => return Ok(self.quarry.solver_failure(cases)),
            },
        };
        let mut against = None;
        let is_needed = *is_ratio || is_checked && answers.is_some();
        if let Some(second) = self.second.as_mut().filter(|_| is_needed) {
            match time_solver(second, grids, time_limit)? {
                Ok((right, time)) if answers.is_none_or(|answers| answers == right) => {
                    against = is_ratio.then_some(time);
                }
                Ok(_) | Err(NoAnswer::Panicked(_)) => return Ok(self.quarry.solver_failure(cases)),
                Err(_) if *is_ratio => return Ok(Measurement::Refused),
                Err(_) => _ = unchecked.fetch_add(1, Ordering::Relaxed),
            }
        }
        Ok(Measurement::Cost(Cost { time, against }))
    }
}

/// The solver's answers and its time for them.
type Timing = Result<(Vec<Answer>, Duration), NoAnswer>;

/// It is an error if the thread's own deadline, which ends the whole hunt, comes first.
fn time_solver(
    solver: &mut ReadySolver,
    grids: &[Grid],
    limit: Duration,
) -> Result<Timing, TimeUp> {
    let end = Instant::now().checked_add(limit.saturating_add(limit / 2));
    let Attempt { answers, time } = solver.run(grids, 1, end);
    let mut timing = answers.map(|answers| (answers.to_vec(), time));
    let passes = (MIN_TIMING.as_nanos() / time.as_nanos().max(1)) as u32;
    if passes > 0
        && let Ok((answers, _)) = timing
    {
        let again = solver.run(grids, passes.into(), None);
        timing = again.answers.map(|_| (answers, again.time / passes));
    }
    if let Err(NoAnswer::TimeUp) = timing {
        // The final measurements have no deadline that an interruption could end.
        if deadline::is_cut_short() { Err(TimeUp) } else { deadline::check() }?;
    }
    Ok(timing)
}
