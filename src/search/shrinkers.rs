//! The ways to replace a failure by a smaller one of the same kind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::analysis::FailureAnalysis;
use super::batch::{CaseBatch, Provenance};
use super::failure::Failure;
use super::sources::Origin;
use crate::problem::GridRules;
use crate::support::deadline;
use crate::task::{Cases, is_time_up};
use crate::testgen::{ProgramGenerator, TextJudge, first_found, shrink_grids, shrink_text};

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

/// This many inputs of a user's generator are tried in a round, spread over the sizes up to that of
/// the failure. Their numbers start far above those of the run itself.
const SEEDS_A_ROUND: usize = 200;
const FIRST_SHRINKING_NUMBER: u64 = 1 << 62;

/// A failure on more cells than this is first looked for in so many of the run's next batches,
/// where they are much smaller. That is far quicker than shrinking a large grid.
const LARGE_CELLS: usize = 2500;
const SMALLER_BATCHES_TRIED: u64 = 40;

/// An edited text of more bytes than this is validated only for the likeliest groups. Most are
/// invalid, and trying every group would take seconds.
const LONG_TEXT: usize = 2000;

/// How the shrinking of a failure went.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Shrinking {
    pub(crate) repetition: Repetition,
    pub(crate) ran_out_of_time: bool,
}

/// Whether a failure shows again when its input is run again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Repetition {
    #[default]
    Reliable,
    /// Some further runs showed it, and some did not.
    Unreliable,
    /// None of this many further runs showed it, so it was not shrunk.
    Never(u32),
}

impl FailureAnalysis<'_> {
    /// Replaces `failure`, if it repeats, by the smallest that can be found in `time`.
    pub(crate) fn shrink(
        &self,
        failure: &mut Failure,
        time: Duration,
        jobs: usize,
    ) -> Result<Shrinking> {
        let mut shrinking = Shrinking::default();
        let mut misses = 0;
        while !self.repeats(failure)? {
            misses += 1;
            if misses == REPEATS_TRIED {
                return Ok(Shrinking { repetition: Repetition::Never(misses), ..shrinking });
            }
        }
        let began = Instant::now();
        let shrinkers = self.shrinkers(failure);
        for (index, shrinker) in shrinkers.iter().enumerate() {
            let time = if index + 1 == shrinkers.len() { time } else { time / PARTS_OF_THE_TIME };
            let shrink = || shrinker.shrink(failure, self, jobs);
            shrinking.ran_out_of_time = match deadline::until(began.checked_add(time), shrink) {
                Ok(()) => false,
                Err(error) if is_time_up(&error) => true,
                Err(error) => return Err(error),
            };
        }
        if misses > 0 || !deadline::is_cut_short() && !self.repeats(failure)? {
            shrinking.repetition = Repetition::Unreliable;
        }
        Ok(shrinking)
    }

    pub(crate) fn default_shrink_time(&self, failure: &Failure) -> Duration {
        let run_time = failure.execution().map_or(Duration::ZERO, |run| run.wall);
        let time = match self.time_out_limits {
            Some(limits) => (TIME_LIMITS_TO_SHRINK * limits.time).max(MIN_SHRINK_TIME),
            None => (RUNS_TO_SHRINK * run_time).clamp(MIN_SHRINK_TIME, MAX_SHRINK_TIME),
        };
        if failure.cases.format().has_cases() { time } else { time.max(TEXT_SHRINK_TIME) }
    }

    /// The shrinkers that suit `failure`, in the order in which to use them.
    fn shrinkers(&self, failure: &Failure) -> Vec<Box<dyn Shrinker + '_>> {
        let mut shrinkers: Vec<Box<dyn Shrinker>> = Vec::new();
        if let Some(origin) = self.origin
            && let Some(generator) = origin.source.generator()
        {
            shrinkers.push(match generator.program() {
                Some(program) => Box::new(SmallerSizes(program)),
                None => Box::new(LaterBatches(origin)),
            });
        }
        match failure.cases.format().widest_rules() {
            Some(rules) => shrinkers.push(Box::new(GridEdits(rules))),
            None if self.tester.task().validators.is_empty() => {}
            None => shrinkers.push(Box::new(TextEdits)),
        }
        shrinkers
    }

    /// Makes `cases` the `failure`, if they fail in the same way.
    fn adopt_if_failing(&self, cases: Cases, failure: &mut Failure) -> Result<bool> {
        let smaller = self.replacement(&CaseBatch::new(cases))?;
        Ok(smaller.map(|smaller| *failure = smaller).is_some())
    }
}

pub(super) trait Shrinker {
    /// Replaces `failure` by ever smaller ones. It fails if the thread's deadline comes first.
    fn shrink(&self, failure: &mut Failure, analysis: &FailureAnalysis, jobs: usize) -> Result<()>;
}

/// Has the user's generator make inputs, small sizes first, for as long as a shorter one fails.
struct SmallerSizes<'a>(&'a ProgramGenerator);

impl Shrinker for SmallerSizes<'_> {
    fn shrink(&self, failure: &mut Failure, analysis: &FailureAnalysis, jobs: usize) -> Result<()> {
        for first in (FIRST_SHRINKING_NUMBER..).step_by(SEEDS_A_ROUND) {
            let Provenance::Generated { size: largest, .. } = failure.provenance else { break };
            let length = failure.cases.input().len();
            let sizes = self.0.sizes();
            let sizes = &sizes[..sizes.partition_point(|&size| size <= largest).max(1)];
            let attempt = |index: usize| {
                let size = sizes[index * sizes.len() / SEEDS_A_ROUND];
                let batch = CaseBatch::generated(self.0, first + index as u64, size)?;
                if batch.cases.input().len() < length {
                    analysis.replacement(&batch)
                } else {
                    Ok(None)
                }
            };
            let Some((_, smaller)) = first_found(SEEDS_A_ROUND, jobs, &attempt)? else { break };
            *failure = smaller;
        }
        Ok(())
    }
}

/// Tries those of the search's next batches that have at most a quarter of the cells.
struct LaterBatches<'a>(Origin<'a>);

impl Shrinker for LaterBatches<'_> {
    fn shrink(&self, failure: &mut Failure, analysis: &FailureAnalysis, _: usize) -> Result<()> {
        let Origin { source, batch: failed } = self.0;
        let fewest = source.generator().and_then(|it| it.sizes).map_or(0, |it| it.min.area());
        let numbers = failed + 1..=failed + SMALLER_BATCHES_TRIED;
        for number in numbers.filter(|&number| !source.is_extreme(number)) {
            let cells = failure.cases.largest_size().amount();
            if cells <= LARGE_CELLS || fewest > cells / 4 {
                break;
            }
            if let Some(batch) = source.batch(number)?
                && batch.cases.largest_size().amount() <= cells / 4
            {
                analysis.adopt_if_failing(batch.cases, failure)?;
            }
        }
        Ok(())
    }
}

struct GridEdits(GridRules);

impl Shrinker for GridEdits {
    fn shrink(&self, failure: &mut Failure, analysis: &FailureAnalysis, _: usize) -> Result<()> {
        let format = failure.cases.format();
        shrink_grids(&self.0, failure.cases.to_symbols(), failure.failing_case, &mut |grids| {
            let cases = format.of_symbols(grids);
            Ok(analysis.tester.task().accepts(&cases)?
                && analysis.adopt_if_failing(cases, failure)?)
        })
    }
}

struct TextEdits;

impl Shrinker for TextEdits {
    fn shrink(&self, failure: &mut Failure, analysis: &FailureAnalysis, jobs: usize) -> Result<()> {
        shrink_text(&failure.cases.input(), analysis, jobs, &mut |smaller| *failure = smaller)
    }
}

impl TextJudge for FailureAnalysis<'_> {
    type Failure = Failure;

    fn group(&self, text: &[u8]) -> Result<Option<usize>> {
        let task = self.tester.task();
        let others = if text.len() > LONG_TEXT { 1 } else { task.tests.secret_groups() };
        task.group_of_edited(text, [self.group].into_iter().chain(0..others))
    }

    fn failure(&self, text: &[u8], group: usize) -> Result<Option<Failure>> {
        let cases = Cases::Text(Arc::new(text.to_vec()));
        self.replacement(&CaseBatch::valid(cases, group, Provenance::Made))
    }
}
