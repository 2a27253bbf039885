//! Looks into a failure: sees whether it repeats, and shrinks it.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::batches::{CaseBatch, CaseSource};
use super::checks::DiffTester;
use super::diagnosis::Diagnosis;
use super::failure::{Failure, FailureKind};
use crate::exec::{ResourceLimits, Tester};
use crate::support::deadline;
use crate::task::{Cases, is_time_up};
use crate::testgen::shrink;

/// By default shrinking gets the time of this many runs of the failing program, within these
/// bounds. Every step of a time-out has to wait one out, so that gets a number of time limits.
const RUNS_TO_SHRINK: u32 = 300;
const MIN_SHRINK_TIME: Duration = Duration::from_secs(5);
const MAX_SHRINK_TIME: Duration = Duration::from_secs(60);
const TIME_LIMITS_TO_SHRINK: u32 = 15;

/// A failure that this many further runs do not show again did not repeat.
const REPEATS_TRIED: u32 = 3;

/// A failure on more cells than this is first looked for in so many of the run's next batches,
/// where they are much smaller. That is far quicker than shrinking a large grid.
const LARGE_CELLS: usize = 2500;
const SMALLER_BATCHES_TRIED: u64 = 40;

pub(crate) struct FailureAnalysis<'a> {
    pub(super) tester: &'a DiffTester<'a>,
    /// The run's cases and the number of the batch that failed, if it came from a stress run.
    pub(super) origin: Option<(&'a CaseSource, u64)>,
    /// The smallest one so far.
    pub(super) failure: Failure,
    pub(super) diagnosis: Diagnosis,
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
        origin: Option<(&'a CaseSource, u64)>,
        failure: Failure,
    ) -> Self {
        Self { diagnosis: Diagnosis::new(tester, &failure), tester, origin, failure }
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
        let is_reliable = misses == 0 && (deadline::is_cut_short() || self.repeated()?.is_some());
        Ok((if is_reliable { Repetition::Reliable } else { Repetition::Unreliable }, is_finished))
    }

    fn shrink_until(&mut self, end: Option<Instant>) -> Result<bool> {
        self.look_among_smaller_batches()?;
        let (format, task) = (self.failure.cases.format(), &self.tester.oracle.task);
        let Some(rules) = format.widest_rules() else { return Ok(true) };
        shrink(
            &rules,
            self.failure.cases.to_symbols(),
            self.failure.failing_case,
            end,
            &mut |candidate| {
                let cases = format.of_symbols(candidate);
                Ok(task.accepts(&cases)? && self.adopt_if_failing(cases)?)
            },
        )
    }

    fn look_among_smaller_batches(&mut self) -> Result<()> {
        let Some((source @ CaseSource::Random(_), first)) = self.origin else { return Ok(()) };
        for number in (first + 1..).take(SMALLER_BATCHES_TRIED as usize) {
            let cells = self.failure.cases.largest_size().area();
            if cells <= LARGE_CELLS
                || source.generator().is_some_and(|it| 4 * it.sizes.min.area() > cells)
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
        run.result.execution.is_clearly_too_slow(limits)
    }

    /// The limits of the program, if the failure is its time-out.
    fn time_out_limits(&self) -> Option<ResourceLimits> {
        match self.failure.kind {
            FailureKind::Program(index, _) if self.failure.is_time_out() => {
                self.tester.contestants[index].program().map(Tester::limits)
            }
            _ => None,
        }
    }

    fn repeated(&mut self) -> Result<Option<Failure>> {
        let expected = self.failure.reference_output();
        self.retest(&CaseBatch { expected, ..CaseBatch::thorough(self.failure.cases.clone()) })
    }

    /// The failure of `batch`, if it is of the same kind.
    fn retest(&mut self, batch: &CaseBatch) -> Result<Option<Failure>> {
        let result = self.tester.test(batch, Some(&self.failure.kind))?;
        if result.is_time_up {
            return Err(deadline::TimeUp.into());
        }
        self.diagnosis.observe(&batch.cases, &result)?;
        Ok(result.failure.filter(|failure| failure.kind == self.failure.kind))
    }

    pub(super) fn default_shrink_time(&self) -> Duration {
        let run_time =
            self.failure.run.as_ref().map_or(Duration::ZERO, |run| run.result.execution.wall);
        match self.time_out_limits() {
            Some(limits) => (TIME_LIMITS_TO_SHRINK * limits.time).max(MIN_SHRINK_TIME),
            None => (RUNS_TO_SHRINK * run_time).clamp(MIN_SHRINK_TIME, MAX_SHRINK_TIME),
        }
    }
}
