//! Looks for the failure that a search has found in other inputs. On the way, it finds out whether
//! the failing program's outputs all fit a known mistake.

use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::batch::{CaseBatch, Provenance};
use super::checks::{BatchResult, DiffTester};
use super::failure::{Failure, FailureKind};
use super::sources::Origin;
use crate::exec::{ExitReason, MistakeMatcher, ResourceLimits, Verdict};
use crate::problem::Mistake;
use crate::support::deadline::TimeUp;
use crate::task::Cases;

/// One wrong answer can fit a mistake by chance. So a mistake must also fit the outputs for up to
/// this many further batches, or for as many as take this long.
const CONFIRMING_BATCHES: usize = 200;
const CONFIRMING_TIME: Duration = Duration::from_secs(3);

/// It may be used on any thread.
pub(crate) struct FailureAnalysis<'a> {
    pub(super) tester: &'a DiffTester<'a>,
    /// `None` if the failure was not found in a numbered batch.
    pub(super) origin: Option<Origin<'a>>,
    kind: FailureKind,
    /// That of the failure as it was found.
    pub(super) group: usize,
    /// The limits of the program, if the failure is its time-out.
    pub(super) time_out_limits: Option<ResourceLimits>,
    /// `None` once no known mistake is left, or unless it is a built-in problem's wrong answer.
    matcher: Mutex<Option<MistakeMatcher>>,
}

impl<'a> FailureAnalysis<'a> {
    pub(crate) fn new(
        tester: &'a DiffTester,
        origin: Option<Origin<'a>>,
        failure: &Failure,
    ) -> Self {
        let program = failure.kind.program().and_then(|index| tester.contestants[index].program());
        let is_wrong_answer = failure.kind.verdict() == Some(Verdict::WrongAnswer);
        let problem = failure.cases.format().built_in().filter(|_| is_wrong_answer);
        Self {
            tester,
            origin,
            kind: failure.kind.clone(),
            group: failure.group,
            time_out_limits: program.filter(|_| failure.is_time_out()).map(|it| it.limits()),
            matcher: Mutex::new(program.zip(problem).map(|(it, of)| it.mistake_matcher(of))),
        }
    }

    /// Whether `failure` shows again on its own input.
    pub(super) fn repeats(&self, failure: &Failure) -> Result<bool> {
        // It has been confirmed already, as a given test is.
        let batch = CaseBatch::valid(failure.cases.clone(), failure.group, Provenance::Given);
        let batch = CaseBatch { expected: failure.reference_output(), ..batch };
        Ok(self.same_failure(&batch)?.is_some())
    }

    /// The failure of `batch`, if it can take the other's place. A time-out must not be a close one.
    pub(super) fn replacement(&self, batch: &CaseBatch) -> Result<Option<Failure>> {
        Ok(self.same_failure(batch)?.filter(|failure| {
            let timed = self.time_out_limits.zip(failure.execution());
            timed.is_none_or(|(limits, run)| run.is_clearly_too_slow(limits))
        }))
    }

    /// The known mistakes that fit the program's outputs so far, and those for the rest of the run:
    /// right for the batches before the one that failed, and whatever it prints for some later ones.
    pub(crate) fn mistakes(&self) -> Result<Vec<&'static Mistake>> {
        if let Some(Origin { source, batch: failed }) = self.origin {
            let began = Instant::now();
            let is_open = |_: &u64| self.matcher.lock().is_some();
            let later = (failed + 1..source.batch_count(u64::MAX)).take(CONFIRMING_BATCHES);
            for number in later.take_while(|it| is_open(it) && began.elapsed() <= CONFIRMING_TIME) {
                // A later file that cannot be read is no part of this failure.
                let Ok(Some(batch)) = source.batch(number) else { continue };
                self.observe_run(&batch.cases, &self.tester.test(&batch, Some(&self.kind))?)?;
            }
            // Edits are not kept, so they cannot be looked at again.
            let earlier =
                if source.edit_counts().is_some_and(|it| it.made > 0) { 0 } else { failed };
            for number in (0..earlier).take_while(is_open) {
                if let Some(batch) = source.batch(number)? {
                    self.observe(&batch.cases, None)?;
                }
            }
        }
        Ok(self.matcher.lock().as_ref().map(MistakeMatcher::matches).unwrap_or_default())
    }

    /// The failure of `batch`, if it is of the same kind.
    fn same_failure(&self, batch: &CaseBatch) -> Result<Option<Failure>> {
        let result = self.tester.test(batch, Some(&self.kind))?;
        if result.is_time_up {
            return Err(TimeUp.into());
        }
        self.observe_run(&batch.cases, &result)?;
        self.tester.agreement.note(result.doubt);
        Ok(result.failure.filter(|failure| failure.kind == self.kind))
    }

    /// A run that does not finish rules out every known mistake.
    fn observe_run(&self, cases: &Cases, result: &BatchResult) -> Result<()> {
        let passed = result.run.as_ref().map(|run| &run.result.execution);
        let run = passed.or(result.failure.as_ref().and_then(Failure::execution));
        match run.filter(|run| run.exit_reason == ExitReason::Finished) {
            Some(run) => self.observe(cases, Some(&run.stdout))?,
            None => *self.matcher.lock() = None,
        }
        Ok(())
    }

    /// Keeps the mistakes that would have printed `output` for `cases`, or else the right output.
    fn observe(&self, cases: &Cases, output: Option<&[u8]>) -> Result<()> {
        let mut slot = self.matcher.lock();
        if let Some((matcher, (problem, grids))) = slot.as_mut().zip(cases.built_in()) {
            let right = problem.answers(grids)?;
            matcher.observe(grids, &right, output.unwrap_or(&problem.outputs(&right)));
        }
        slot.take_if(|matcher| matcher.remaining().next().is_none());
        Ok(())
    }
}
