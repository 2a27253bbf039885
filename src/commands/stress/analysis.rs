//! Looks into a failure: sees whether it repeats, and shrinks it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use parking_lot::Mutex;

use super::batches::{CaseBatch, CaseSource};
use super::checks::{BatchResult, DiffTester};
use super::diagnosis::Diagnosis;
use super::failure::{Failure, FailureKind};
use crate::exec::{CheckFlags, ResourceLimits, Tester, ToolError};
use crate::support::deadline;
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Cases, is_time_up};
use crate::testgen::{TextJudge, shrink_grids, shrink_text};

/// By default shrinking gets the time of this many runs of the failing program, within these
/// bounds. Every step of a time-out has to wait one out, so that gets a number of time limits.
const RUNS_TO_SHRINK: u32 = 300;
const MIN_SHRINK_TIME: Duration = Duration::from_secs(5);
const MAX_SHRINK_TIME: Duration = Duration::from_secs(60);
const TIME_LIMITS_TO_SHRINK: u32 = 15;

/// Editing a text takes many more runs than shrinking a grid does.
const TEXT_SHRINK_TIME: Duration = Duration::from_secs(45);

/// This many inputs of a user's generator are tried in a round, spread over the sizes up to that of
/// the failure. Their numbers start far above those of the run itself.
const SEEDS_A_ROUND: usize = 200;
const FIRST_SHRINKING_NUMBER: u64 = 1 << 62;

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
    /// The first time that the reference or the checker failed on an edited text.
    pub(super) trouble: Option<Error>,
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
        Self { diagnosis: Diagnosis::new(tester, &failure), tester, origin, failure, trouble: None }
    }

    /// Shrinks the failure if it repeats. Also returns false if `budget` ended the shrinking.
    pub(super) fn shrink(&mut self, budget: Duration, jobs: usize) -> Result<(Repetition, bool)> {
        let mut misses = 0;
        while self.repeated()?.is_none() {
            misses += 1;
            if misses == REPEATS_TRIED {
                return Ok((Repetition::Never(misses), true));
            }
        }
        let end = Instant::now().checked_add(budget);
        let is_finished = match deadline::until(end, || self.shrink_until(end, jobs)) {
            Err(error) if is_time_up(&error) => false,
            other => other?,
        };
        let is_reliable = misses == 0 && (deadline::is_cut_short() || self.repeated()?.is_some());
        Ok((if is_reliable { Repetition::Reliable } else { Repetition::Unreliable }, is_finished))
    }

    fn shrink_until(&mut self, end: Option<Instant>, jobs: usize) -> Result<bool> {
        self.look_among_smaller_batches()?;
        let (format, task) = (self.failure.cases.format(), &self.tester.oracle.task);
        let can_edit = format.has_cases() || !task.validators.is_empty();
        // Edits get further than other seeds do, so they are left most of the time.
        let seeds_end = end.map(|end| {
            if can_edit { end - end.saturating_duration_since(Instant::now()) / 3 * 2 } else { end }
        });
        match self.try_smaller_sizes(seeds_end, jobs) {
            Err(error) if can_edit && is_time_up(&error) => {}
            other => other?,
        }
        let Some(rules) = format.widest_rules() else {
            return if can_edit { self.edit_text(jobs) } else { Ok(()) }.map(|()| true);
        };
        shrink_grids(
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

    /// Has the user's generator make inputs, small sizes first, for as long as a shorter one fails.
    fn try_smaller_sizes(&mut self, end: Option<Instant>, jobs: usize) -> Result<()> {
        let Some(generator) = self.origin.and_then(|(source, _)| source.program()) else {
            return Ok(());
        };
        for first in (FIRST_SHRINKING_NUMBER..).step_by(SEEDS_A_ROUND) {
            let (largest, length) = (
                self.failure.generated.as_ref().map_or(0, |it| it.size),
                self.failure.cases.input().len(),
            );
            let sizes = &generator.sizes()
                [..generator.sizes().partition_point(|&size| size <= largest).max(1)];
            let (retest, mut found) = (self.retester(), None);
            let attempt = |(): &mut (), index: usize| {
                deadline::until(end, || {
                    let batch = CaseBatch::generated(
                        generator,
                        first + index as u64,
                        sizes[index * sizes.len() / SEEDS_A_ROUND],
                    )?;
                    if batch.cases.input().len() < length {
                        retest.smaller_failure(batch)
                    } else {
                        Ok(None)
                    }
                })
            };
            Pipeline { jobs, sources: SEEDS_A_ROUND, window: jobs }.map(
                || (),
                attempt,
                |failure| {
                    found = failure?;
                    Ok(if found.is_some() { Flow::Break(()) } else { Flow::Continue(()) })
                },
            )?;
            let Some(failure) = found else { break };
            self.failure = failure;
        }
        Ok(())
    }

    fn edit_text(&mut self, jobs: usize) -> Result<()> {
        // This finds the flags that suit the input, and shows whether the validators work at all.
        self.tester.oracle.task.accepts(&self.failure.cases)?;
        let judge = EditedTexts { retest: self.retester(), trouble: Mutex::default() };
        let result = shrink_text(&self.failure.cases.input(), &judge, jobs, &mut |failure| {
            self.failure = failure
        });
        self.trouble = judge.trouble.into_inner();
        result
    }

    fn retester(&self) -> Retester<'a> {
        let flags = self.failure.run.as_ref().and_then(|run| run.flags.clone());
        Retester {
            tester: self.tester,
            kind: self.failure.kind.clone(),
            flags,
            time_out_limits: self.time_out_limits(),
        }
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
        let failure = self
            .retest(CaseBatch::thorough(cases))?
            .filter(|failure| self.retester().has_margin(failure));
        Ok(failure.map(|failure| self.failure = failure).is_some())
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
        self.retest(CaseBatch { expected, ..CaseBatch::thorough(self.failure.cases.clone()) })
    }

    /// The failure of `batch`, if it is of the same kind.
    fn retest(&mut self, mut batch: CaseBatch) -> Result<Option<Failure>> {
        let result = self.retester().test(&mut batch)?;
        self.diagnosis.observe(&batch.cases, &result)?;
        Ok(result.failure.filter(|failure| failure.kind == self.failure.kind))
    }

    pub(super) fn default_shrink_time(&self) -> Duration {
        let run_time =
            self.failure.run.as_ref().map_or(Duration::ZERO, |run| run.result.execution.wall);
        let time = match self.time_out_limits() {
            Some(limits) => (TIME_LIMITS_TO_SHRINK * limits.time).max(MIN_SHRINK_TIME),
            None => (RUNS_TO_SHRINK * run_time).clamp(MIN_SHRINK_TIME, MAX_SHRINK_TIME),
        };
        if self.failure.cases.format().has_cases() { time } else { time.max(TEXT_SHRINK_TIME) }
    }
}

/// Looks for one kind of failure in other inputs, on any thread.
struct Retester<'a> {
    tester: &'a DiffTester<'a>,
    kind: FailureKind,
    flags: Option<CheckFlags>,
    /// The limits of the program, if the failure is its time-out.
    time_out_limits: Option<ResourceLimits>,
}

impl Retester<'_> {
    fn test(&self, batch: &mut CaseBatch) -> Result<BatchResult> {
        batch.flags = self.flags.clone();
        let result = self.tester.test(batch, Some(&self.kind))?;
        if result.is_time_up { Err(deadline::TimeUp.into()) } else { Ok(result) }
    }

    /// The failure of `batch`, if it can take the place of the one that is being shrunk.
    fn smaller_failure(&self, mut batch: CaseBatch) -> Result<Option<Failure>> {
        Ok(self
            .test(&mut batch)?
            .failure
            .filter(|failure| failure.kind == self.kind && self.has_margin(failure)))
    }

    fn has_margin(&self, failure: &Failure) -> bool {
        let (Some(limits), Some(run)) = (self.time_out_limits, failure.execution()) else {
            return true;
        };
        run.is_clearly_too_slow(limits)
    }
}

/// Answers the questions of the text shrinker.
struct EditedTexts<'a> {
    retest: Retester<'a>,
    trouble: Mutex<Option<Error>>,
}

impl TextJudge for EditedTexts<'_> {
    type Failure = Failure;

    fn is_valid(&self, text: &[u8]) -> Result<bool> {
        self.retest.tester.oracle.task.accepts_any_text(text)
    }

    fn failure(&self, text: &[u8]) -> Result<Option<Failure>> {
        match self.retest.smaller_failure(CaseBatch::thorough(Cases::Text(Arc::new(text.to_vec()))))
        {
            // Validators are often looser than their problems, and that should not end the
            // shrinking.
            Err(error) if error.is::<ToolError>() && !is_time_up(&error) => {
                self.trouble.lock().get_or_insert(error);
                Ok(None)
            }
            other => other,
        }
    }
}
