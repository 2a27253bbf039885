//! Looks into a failure: sees whether it repeats, shrinks it, saves it, and names its mistake.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Error, Result};

use super::case_source::{CaseBatch, CaseSource};
use super::diagnosis::Diagnosis;
use super::diff_tester::DiffTester;
use super::fault::{Failure, Fault};
use super::search::is_time_up;
use super::statements::statements;
use crate::exec::contestant::Contestant;
use crate::exec::{Cases, ResourceLimits};
use crate::problem::Mistake;
use crate::results::{OutputGuard, SavedTest};
use crate::support::deadline;
use crate::testgen::shrink;

/// By default shrinking gets the time of this many runs of the failing program, within these
/// bounds. Every step of a time-out has to wait one out, so that gets a number of time limits.
const RUNS_TO_SHRINK: u32 = 300;
const LEAST_SHRINK_TIME: Duration = Duration::from_secs(5);
const MOST_SHRINK_TIME: Duration = Duration::from_secs(60);
const TIME_LIMITS_TO_SHRINK: u32 = 15;

/// A failure that this many further runs do not show again did not repeat.
const REPEATS_TRIED: u32 = 3;

/// A failure on more cells than this is first looked for in so many of the run's next batches,
/// where they are much smaller. That is far quicker than shrinking a large grid.
const LARGE_CELLS: usize = 2500;
const SMALLER_BATCHES_TRIED: u64 = 40;

/// A shrunk time-out must still be running at this multiple of the time limit, which is when a
/// program is killed. One that is only just over the limit would pass on another day.
const TIME_OUT_MARGIN: f64 = 1.49;

/// The nanoseconds that the plainest solver may take over the answers that are saved.
const SAVED_ANSWER_EFFORT: u64 = 200_000_000;

pub(crate) struct FailureAnalysis<'a> {
    tester: &'a DiffTester<'a>,
    /// The run's cases and the number of the batch that failed, if it came from a stress run.
    origin: Option<(&'a CaseSource, u64)>,
    /// The smallest one so far.
    failure: Failure,
    diagnosis: Diagnosis,
}

/// Whether a failure shows again when its input is run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repetition {
    Reliable,
    /// Some further runs showed it, and some did not.
    Unreliable,
    /// None of this many further runs showed it, so it was not shrunk.
    Never(u32),
}

pub(crate) struct FailureReport {
    pub(crate) failure: Failure,
    pub(crate) repetition: Repetition,
    /// The time that shrinking had, if it was not enough.
    pub(crate) stopped_after: Option<Duration>,
    /// Each contestant's name, and what it makes of the input.
    pub(crate) statements: Vec<(String, String)>,
    pub(crate) mistakes: Vec<&'static Mistake>,
    /// Where the input is, and whether its answer is beside it.
    pub(crate) saved: Option<(PathBuf, bool)>,
    /// Where the input is as it was before it was shrunk.
    pub(crate) unshrunk: Option<PathBuf>,
    /// What went wrong on the way. The rest of the report still holds.
    pub(crate) trouble: Option<Error>,
}

impl<'a> FailureAnalysis<'a> {
    pub(crate) fn new(
        tester: &'a DiffTester<'a>,
        origin: Option<(&'a CaseSource, u64)>,
        failure: Failure,
    ) -> Self {
        Self { diagnosis: Diagnosis::new(tester, &failure), tester, origin, failure }
    }

    /// Does everything, and saves the input as `failure.in` in `folder`.
    pub(crate) fn report(
        mut self,
        shrink_time: Option<Duration>,
        guard: &mut OutputGuard,
        folder: &Path,
    ) -> FailureReport {
        let mut trouble = None;
        let mut note = |error| _ = trouble.get_or_insert(error);
        // If shrinking is interrupted, this much is safe.
        let whole = self.save(guard, folder).map_err(&mut note).ok();
        let (input, budget) =
            (self.failure.cases.input(), shrink_time.unwrap_or_else(|| self.usual_shrink_time()));
        let (repetition, is_finished) =
            self.shrink(budget).map_err(&mut note).unwrap_or((Repetition::Reliable, true));

        let (mut saved, mut unshrunk) =
            (whole.map(|(saved, has_answer)| (saved.path, has_answer)), None);
        if let Some((whole, _)) = saved.take_if(|_| self.failure.cases.input() != input)
            && let Ok((shrunk, has_answer)) = self.save(guard, folder).map_err(&mut note)
        {
            unshrunk = if shrunk.path == whole { shrunk.earlier } else { Some(whole) };
            saved = Some((shrunk.path, has_answer));
        }
        let is_diagnosable = repetition == Repetition::Reliable;
        let mistakes = is_diagnosable
            .then(|| self.diagnosis.confirmed(self.tester, self.origin, &self.failure.fault));
        FailureReport {
            statements: statements(self.tester, &self.failure)
                .map_err(&mut note)
                .unwrap_or_default(),
            mistakes: mistakes.transpose().map_err(&mut note).ok().flatten().unwrap_or_default(),
            stopped_after: (!is_finished).then_some(budget),
            failure: self.failure,
            repetition,
            saved,
            unshrunk,
            trouble,
        }
    }

    pub(super) fn into_failure(self) -> Failure {
        self.failure
    }

    /// Shrinks the failure if it repeats. Also returns false if `budget` ended the shrinking.
    pub(super) fn shrink(&mut self, budget: Duration) -> Result<(Repetition, bool)> {
        let mut misses = 0;
        while self.repeated()?.is_none() {
            misses += 1;
            if misses == REPEATS_TRIED {
                return Ok((Repetition::Never(misses), true));
            }
        }
        let end = Instant::now().checked_add(budget);
        let is_finished = match deadline::until(end, || self.shrink_until(end)) {
            Err(error) if is_time_up(&error) => false,
            other => other?,
        };
        let is_reliable = misses == 0 && self.repeated()?.is_some();
        Ok((if is_reliable { Repetition::Reliable } else { Repetition::Unreliable }, is_finished))
    }

    fn shrink_until(&mut self, end: Option<Instant>) -> Result<bool> {
        self.look_among_smaller_batches()?;
        let problem = self.failure.cases.problem();
        let grids = self.failure.cases.to_symbols();
        shrink(&problem.widest_rules(), grids, self.failure.culprit, end, &mut |candidate| {
            let cases = problem.cases_of(candidate);
            Ok(cases.rejection()?.is_none() && self.adopt_if_failing(cases)?)
        })
    }

    fn look_among_smaller_batches(&mut self) -> Result<()> {
        let Some((source @ CaseSource::Random(_), first)) = self.origin else { return Ok(()) };
        for number in (first + 1..).take(SMALLER_BATCHES_TRIED as usize) {
            let cells = self.failure.cases.largest_size().area();
            if cells <= LARGE_CELLS
                || source.generator().is_some_and(|it| 4 * it.smallest_size().area() > cells)
            {
                break;
            }
            if let Some(batch) = source
                .ordinary_batch(number)?
                .filter(|batch| 4 * batch.cases.largest_size().area() <= cells)
            {
                self.adopt_if_failing(batch.cases)?;
            }
        }
        Ok(())
    }

    /// Makes `cases` the failure, if they fail in the same way.
    fn adopt_if_failing(&mut self, cases: Cases) -> Result<bool> {
        let failure =
            self.retest(&CaseBatch::thorough(cases))?.filter(|failure| self.has_margin(failure));
        Ok(failure.map(|failure| self.failure = failure).is_some())
    }

    fn has_margin(&self, failure: &Failure) -> bool {
        let (Some(limits), Some(run)) = (self.time_out_limits(), &failure.run) else { return true };
        let execution = &run.result.execution;
        let own_time =
            execution.time(limits.clock).min(execution.wall.saturating_sub(execution.waited));
        own_time.max(execution.cpu) >= limits.time.mul_f64(TIME_OUT_MARGIN)
    }

    /// The limits of the program, if the failure is its time-out.
    fn time_out_limits(&self) -> Option<ResourceLimits> {
        match self.failure.fault {
            Fault::Program(index, _) if self.failure.is_time_out() => {
                match self.tester.contestants[index] {
                    Contestant::Program(tester) => Some(tester.limits()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn repeated(&mut self) -> Result<Option<Failure>> {
        let expected = self.failure.run.as_ref().and_then(|run| run.expected.clone());
        let expected = expected.filter(|_| self.failure.cases.built_in().is_none());
        self.retest(&CaseBatch { expected, ..CaseBatch::thorough(self.failure.cases.clone()) })
    }

    /// The failure of `batch`, if it is of the same kind.
    fn retest(&mut self, batch: &CaseBatch) -> Result<Option<Failure>> {
        let result = self.tester.test(batch, Some(&self.failure.fault))?;
        if result.is_time_up {
            return Err(deadline::TimeUp.into());
        }
        self.diagnosis.observe(&batch.cases, &result)?;
        Ok(result.failure.filter(|failure| failure.fault == self.failure.fault))
    }

    fn usual_shrink_time(&self) -> Duration {
        let run_time =
            self.failure.run.as_ref().map_or(Duration::ZERO, |run| run.result.execution.wall);
        match self.time_out_limits() {
            Some(limits) => (TIME_LIMITS_TO_SHRINK * limits.time).max(LEAST_SHRINK_TIME),
            None => (RUNS_TO_SHRINK * run_time).clamp(LEAST_SHRINK_TIME, MOST_SHRINK_TIME),
        }
    }

    /// Also tells whether the answer was saved, which it is unless a reference is too slow for it.
    fn save(&self, guard: &mut OutputGuard, folder: &Path) -> Result<(SavedTest, bool)> {
        let cases = &self.failure.cases;
        let answer = match (
            cases.built_in(),
            self.failure.run.as_ref().and_then(|run| run.expected.clone()),
        ) {
            (Some((problem, grids)), _) => {
                let effort = SAVED_ANSWER_EFFORT / grids.len() as u64;
                let answers: Result<Vec<_>, _> =
                    grids.iter().map(|grid| problem.trusted_answer(grid, effort)).collect();
                answers.ok().map(|answers| problem.outputs(&answers))
            }
            (None, Some(expected)) => Some(expected),
            (None, None) => {
                self.tester.oracle.test_patiently(cases).ok().flatten().map(|test| test.expected)
            }
        };
        Ok((
            guard.save_test(folder, "failure", &cases.input(), answer.as_deref())?,
            answer.is_some(),
        ))
    }
}
