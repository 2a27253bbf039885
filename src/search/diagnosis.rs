//! Names the known mistake that a failing program makes, if its outputs all fit one.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::checks::{BatchResult, DiffTester};
use super::failure::{Failure, FailureKind};
use super::sources::Origin;
use crate::exec::{ExitReason, MistakeMatcher, Verdict};
use crate::problem::Mistake;
use crate::task::Cases;

/// One wrong answer can fit a mistake by chance. So a mistake must also fit the outputs for up to
/// this many further batches, or for as many as take this long.
const CONFIRMING_BATCHES: u64 = 200;
const CONFIRMING_TIME: Duration = Duration::from_secs(3);

/// `None` once no known mistake is left, or if the failure is not a built-in problem's wrong
/// answer.
pub(super) struct FailureDiagnosis(Option<MistakeMatcher>);

impl FailureDiagnosis {
    pub(super) fn new(tester: &DiffTester, failure: &Failure) -> Self {
        Self(match (&failure.kind, failure.cases.built_in()) {
            (&FailureKind::Program(index, ref kind), Some((problem, _)))
                if kind.verdict == Verdict::WrongAnswer =>
            {
                tester.contestants[index].program().map(|program| program.mistake_matcher(problem))
            }
            _ => None,
        })
    }

    /// Keeps the mistakes that would have printed what the program printed for `cases`.
    pub(super) fn observe(&mut self, cases: &Cases, result: &BatchResult) -> Result<()> {
        let run = result
            .run
            .as_ref()
            .or(result.failure.as_ref().and_then(|failure| failure.run.as_ref()));
        let execution = run.map(|run| &run.result.execution);
        match (&mut self.0, cases.built_in(), execution) {
            (Some(matcher), Some((problem, grids)), Some(run))
                if run.exit_reason == ExitReason::Finished =>
            {
                matcher.observe(grids, &problem.answers(grids)?, &run.stdout);
            }
            _ => self.0 = None,
        }
        self.0.take_if(|matcher| matcher.remaining().next().is_none());
        Ok(())
    }

    /// The mistakes that also fit the program's outputs for the rest of the run: right for the
    /// batches before the one that failed, and whatever it prints for some later ones.
    pub(super) fn confirmed(
        &mut self,
        tester: &DiffTester,
        origin: Option<Origin>,
        kind: &FailureKind,
    ) -> Result<Vec<&'static Mistake>> {
        if let Some(Origin { source, batch: failed }) = origin {
            let began = Instant::now();
            for later in
                (failed + 1..source.batch_count(u64::MAX)).take(CONFIRMING_BATCHES as usize)
            {
                if self.0.is_none() || began.elapsed() > CONFIRMING_TIME {
                    break;
                }
                // A later file that cannot be read is no part of this failure.
                let Ok(Some(batch)) = source.batch(later) else { continue };
                self.observe(&batch.cases, &tester.test(&batch, Some(kind))?)?;
            }
            // Edits are not kept, so they cannot be looked at again.
            for earlier in
                (0..failed).filter(|_| source.edit_counts().is_none_or(|it| it.made == 0))
            {
                let Some(matcher) = &mut self.0 else { break };
                if let Some(batch) = source.batch(earlier)?
                    && let Some((problem, grids)) = batch.cases.built_in()
                {
                    let right = problem.answers(grids)?;
                    matcher.observe(grids, &right, &problem.outputs(&right));
                }
                self.0.take_if(|matcher| matcher.remaining().next().is_none());
            }
        }
        Ok(self.0.as_ref().map(MistakeMatcher::matches).unwrap_or_default())
    }
}
