//! Looks into a failure: sees whether it repeats, and shrinks it.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::CaseBatch;
use super::checks::DiffTester;
use super::failure::Failure;
use super::shrinkers::{Retester, shrinkers};
use super::sources::Origin;
use crate::problem::Mistake;
use crate::support::deadline;
use crate::task::is_time_up;

/// By default shrinking gets the time of this many runs of the failing program, within these
/// bounds. Every step of a time-out has to wait one out, so that gets a number of time limits.
const RUNS_TO_SHRINK: u32 = 300;
const MIN_SHRINK_TIME: Duration = Duration::from_secs(5);
const MAX_SHRINK_TIME: Duration = Duration::from_secs(60);
const TIME_LIMITS_TO_SHRINK: u32 = 15;

/// Editing a text takes many more runs than shrinking a grid does.
const TEXT_SHRINK_TIME: Duration = Duration::from_secs(45);

/// A failure that this many further runs do not show again did not repeat.
const REPEATS_TRIED: u32 = 3;

/// The last shrinker edits the input, and gets furthest. So one before it gets only one of this many
/// parts of the time.
const PARTS_OF_THE_TIME: u32 = 3;

pub(crate) struct FailureAnalysis<'a> {
    pub(crate) tester: &'a DiffTester<'a>,
    /// `None` if the failure was not found in a numbered batch.
    origin: Option<Origin<'a>>,
    /// The smallest one so far.
    pub(crate) failure: Failure,
    retester: Retester<'a>,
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

impl<'a> FailureAnalysis<'a> {
    pub(crate) fn new(
        tester: &'a DiffTester<'a>,
        origin: Option<Origin<'a>>,
        failure: Failure,
    ) -> Self {
        Self { retester: Retester::new(tester, &failure), tester, origin, failure }
    }

    /// Shrinks the failure if it repeats. Also returns false if `budget` ended the shrinking.
    pub(crate) fn shrink(&mut self, budget: Duration, jobs: usize) -> Result<(Repetition, bool)> {
        let mut misses = 0;
        while !self.repeats()? {
            misses += 1;
            if misses == REPEATS_TRIED {
                return Ok((Repetition::Never(misses), true));
            }
        }
        let began = Instant::now();
        let shrinkers = shrinkers(&self.tester.oracle.task, &self.failure, self.origin);
        let mut is_finished = true;
        for (index, shrinker) in shrinkers.iter().enumerate() {
            let time =
                if index + 1 == shrinkers.len() { budget } else { budget / PARTS_OF_THE_TIME };
            let shrink = || shrinker.shrink(&mut self.failure, &self.retester, jobs);
            is_finished = match deadline::until(began.checked_add(time), shrink) {
                Err(error) if is_time_up(&error) => false,
                other => other.map(|()| true)?,
            };
        }
        let is_reliable = misses == 0 && (deadline::is_cut_short() || self.repeats()?);
        Ok((if is_reliable { Repetition::Reliable } else { Repetition::Unreliable }, is_finished))
    }

    fn repeats(&self) -> Result<bool> {
        let expected = self.failure.reference_output();
        // It has been confirmed already, as a given test is.
        let batch = CaseBatch {
            expected,
            is_given: true,
            ..CaseBatch::edited(self.failure.cases.clone(), self.failure.group)
        };
        Ok(self.retester.same_failure(batch)?.is_some())
    }

    /// The known mistakes that fit all the outputs of the failing program.
    pub(crate) fn mistakes(&self) -> Result<Vec<&'static Mistake>> {
        self.retester.diagnosis.lock().confirmed(self.tester, self.origin, &self.failure.kind)
    }

    pub(crate) fn default_shrink_time(&self) -> Duration {
        let run_time =
            self.failure.run.as_ref().map_or(Duration::ZERO, |run| run.result.execution.wall);
        let time = match self.retester.time_out_limits {
            Some(limits) => (TIME_LIMITS_TO_SHRINK * limits.time).max(MIN_SHRINK_TIME),
            None => (RUNS_TO_SHRINK * run_time).clamp(MIN_SHRINK_TIME, MAX_SHRINK_TIME),
        };
        if self.failure.cases.format().has_cases() { time } else { time.max(TEXT_SHRINK_TIME) }
    }
}
