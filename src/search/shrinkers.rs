//! The ways to replace a failure by a smaller one of the same kind.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::batch::CaseBatch;
use super::checks::DiffTester;
use super::diagnosis::FailureDiagnosis;
use super::failure::{Failure, FailureKind};
use super::sources::Origin;
use crate::exec::{ResourceLimits, Tester};
use crate::problem::GridRules;
use crate::support::deadline::{self, TimeUp};
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Cases, Task};
use crate::testgen::{ProgramGenerator, TextJudge, shrink_grids, shrink_text};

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

pub(super) trait Shrinker {
    /// Replaces `failure` by ever smaller ones. It fails if the thread's deadline comes first.
    fn shrink(&self, failure: &mut Failure, retester: &Retester, jobs: usize) -> Result<()>;
}

/// The shrinkers that suit `failure`, in the order in which to use them.
pub(super) fn shrinkers<'a>(
    task: &Task,
    failure: &Failure,
    origin: Option<Origin<'a>>,
) -> Vec<Box<dyn Shrinker + 'a>> {
    let mut shrinkers: Vec<Box<dyn Shrinker>> = Vec::new();
    if let Some(origin) = origin
        && let Some(generator) = origin.source.generator()
    {
        shrinkers.push(match generator.program() {
            Some(program) => Box::new(SmallerSizes(program)),
            None => Box::new(LaterBatches(origin)),
        });
    }
    match failure.cases.format().widest_rules() {
        Some(rules) => shrinkers.push(Box::new(GridEdits(rules))),
        None if task.validators.is_empty() => {}
        None => shrinkers.push(Box::new(TextEdits)),
    }
    shrinkers
}

/// Has the user's generator make inputs, small sizes first, for as long as a shorter one fails.
struct SmallerSizes<'a>(&'a ProgramGenerator);

impl Shrinker for SmallerSizes<'_> {
    fn shrink(&self, failure: &mut Failure, retester: &Retester, jobs: usize) -> Result<()> {
        let end = deadline::current();
        for first in (FIRST_SHRINKING_NUMBER..).step_by(SEEDS_A_ROUND) {
            let largest = failure.generated.as_ref().map_or(0, |it| it.size);
            let length = failure.cases.input().len();
            let sizes = self.0.sizes();
            let sizes = &sizes[..sizes.partition_point(|&size| size <= largest).max(1)];
            let attempt = |index: usize| {
                let size = sizes[index * sizes.len() / SEEDS_A_ROUND];
                let batch = CaseBatch::generated(self.0, first + index as u64, size)?;
                if batch.cases.input().len() < length {
                    retester.replacement(batch)
                } else {
                    Ok(None)
                }
            };
            let mut found = None;
            Pipeline { jobs, sources: SEEDS_A_ROUND, window: jobs }.map(
                || (),
                |(), index| deadline::until(end, || attempt(index)),
                |smaller| {
                    found = smaller?;
                    Ok(if found.is_some() { Flow::Break(()) } else { Flow::Continue(()) })
                },
            )?;
            let Some(smaller) = found else { break };
            *failure = smaller;
        }
        Ok(())
    }
}

/// Tries those of the search's next batches that have at most a quarter of the cells.
struct LaterBatches<'a>(Origin<'a>);

impl Shrinker for LaterBatches<'_> {
    fn shrink(&self, failure: &mut Failure, retester: &Retester, _: usize) -> Result<()> {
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
                retester.adopt_if_failing(CaseBatch::thorough(batch.cases), failure)?;
            }
        }
        Ok(())
    }
}

struct GridEdits(GridRules);

impl Shrinker for GridEdits {
    fn shrink(&self, failure: &mut Failure, retester: &Retester, _: usize) -> Result<()> {
        let format = failure.cases.format();
        shrink_grids(&self.0, failure.cases.to_symbols(), failure.failing_case, &mut |grids| {
            let cases = format.of_symbols(grids);
            match retester.tester.oracle.task.accepts(&cases)? {
                true => retester.adopt_if_failing(CaseBatch::thorough(cases), failure),
                false => Ok(false),
            }
        })
    }
}

struct TextEdits;

impl Shrinker for TextEdits {
    fn shrink(&self, failure: &mut Failure, retester: &Retester, jobs: usize) -> Result<()> {
        shrink_text(&failure.cases.input(), retester, jobs, &mut |smaller| *failure = smaller)
    }
}

impl TextJudge for Retester<'_> {
    type Failure = Failure;

    fn group(&self, text: &[u8]) -> Result<Option<usize>> {
        let task = &self.tester.oracle.task;
        let others = if text.len() > LONG_TEXT { 1 } else { task.tests.secret_groups() };
        task.group_of_edited(text, [self.group].into_iter().chain(0..others))
    }

    fn failure(&self, text: &[u8], group: usize) -> Result<Option<Failure>> {
        self.replacement(CaseBatch::edited(Cases::Text(Arc::new(text.to_vec())), group))
    }
}

/// Looks for one kind of failure in other inputs, on any thread.
pub(super) struct Retester<'a> {
    tester: &'a DiffTester<'a>,
    kind: FailureKind,
    /// That of the first failure.
    group: usize,
    /// The limits of the program, if the failure is its time-out.
    pub(super) time_out_limits: Option<ResourceLimits>,
    pub(super) diagnosis: Mutex<FailureDiagnosis>,
}

impl<'a> Retester<'a> {
    pub(super) fn new(tester: &'a DiffTester<'a>, failure: &Failure) -> Self {
        let time_out_limits = match failure.kind {
            FailureKind::Program(index, _) if failure.is_time_out() => {
                tester.contestants[index].program().map(Tester::limits)
            }
            _ => None,
        };
        Self {
            tester,
            kind: failure.kind.clone(),
            group: failure.group,
            time_out_limits,
            diagnosis: Mutex::new(FailureDiagnosis::new(tester, failure)),
        }
    }

    /// The failure of `batch`, if it is of the same kind.
    pub(super) fn same_failure(&self, batch: CaseBatch) -> Result<Option<Failure>> {
        let result = self.tester.test(&batch, Some(&self.kind))?;
        if result.is_time_up {
            return Err(TimeUp.into());
        }
        self.diagnosis.lock().observe(&batch.cases, &result)?;
        result.doubt.into_iter().for_each(|doubt| self.tester.agreement.note(doubt));
        Ok(result.failure.filter(|failure| failure.kind == self.kind))
    }

    /// The same, if it can take the other's place. A time-out must not be a close one.
    fn replacement(&self, batch: CaseBatch) -> Result<Option<Failure>> {
        Ok(self.same_failure(batch)?.filter(|failure| {
            let timed = self.time_out_limits.zip(failure.execution());
            timed.is_none_or(|(limits, run)| run.is_clearly_too_slow(limits))
        }))
    }

    /// Makes `batch` the `failure`, if it fails in the same way.
    fn adopt_if_failing(&self, batch: CaseBatch, failure: &mut Failure) -> Result<bool> {
        let smaller = self.replacement(batch)?;
        Ok(smaller.map(|smaller| *failure = smaller).is_some())
    }
}
