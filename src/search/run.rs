//! Sets a stress run up, and tests batch after batch on every core, until one fails or the run's
//! budget is spent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::checks::{BatchResult, DiffTester, StressCounts};
use super::failure::Failure;
use super::sources::{AllGrids, GeneratedInputs, GivenTests, InputSource, Origin, RandomCases};
use crate::exec::{Tester, Tool};
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::support::deadline;
use crate::support::pipeline::{Flow, Pipeline};

use crate::task::{Contestant, Oracle, Task, is_time_up};
use crate::testgen::{CaseGenerator, Enumeration, Shape};

/// A stress run that is ready to begin.
pub(crate) struct StressRun<'a> {
    pub(crate) tester: DiffTester<'a>,
    pub(crate) source: Box<dyn InputSource>,
    /// The most cases to test.
    pub(crate) cases: u64,
    /// The longest that the search may take.
    pub(crate) time: Option<Duration>,
}

/// The first failure of a run.
pub(crate) struct Finding {
    /// The number of its batch, from 0.
    pub(crate) batch: u64,
    pub(crate) failure: Failure,
}

impl StressRun<'_> {
    /// Calls `progress` with the counts so far, and with the share of the run that is done.
    pub(crate) fn search(
        &self,
        jobs: usize,
        mut progress: impl FnMut(&StressCounts, f64) + Send,
        warn: &(dyn Fn(String) + Sync),
    ) -> Result<(StressCounts, Option<Finding>)> {
        let began = Instant::now();
        let end = self.time.map(|time| began + time);
        // Once a batch has failed, those after it are no longer needed.
        let first_unwanted = AtomicU64::new(u64::MAX);
        // The time may end during one batch after another thread has seen a later one fail.
        let failures = Mutex::new(BTreeMap::new());
        let test = |(): &mut (), batch: usize| {
            let batch = batch as u64;
            let is_wanted = batch < first_unwanted.load(Ordering::Relaxed);
            let result = is_wanted.then(|| deadline::until(end, || self.test_batch(batch, warn)));
            let mut result =
                result.filter(|result| !result.as_ref().is_err_and(is_time_up)).transpose();
            if !matches!(result, Ok(Some(BatchResult { failure: None, .. }))) {
                first_unwanted.fetch_min(batch, Ordering::Relaxed);
            }
            if let Ok(Some(result)) = &mut result {
                failures.lock().extend(result.failure.take().map(|failure| (batch, failure)));
            }
            (batch, result)
        };

        let mut counts = StressCounts::new(self.tester.contestants.len());
        let batches = self.source.batch_count(self.cases);
        let sources = batches.try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: 1024 * jobs }.map(
            || (),
            test,
            |(batch, result)| {
                let Some(result) = result? else { return Ok(Flow::Break(())) };
                counts.add(&result.counts);
                counts.batches += u64::from(!result.is_time_up);
                let of_time = self.time.map_or(0.0, |time| began.elapsed().div_duration_f64(time));
                progress(&counts, of_time.max((batch + 1) as f64 / batches as f64));
                let has_failed = failures.lock().contains_key(&batch);
                // With a generator, `--cases` counts its inputs, however many cases each holds.
                let has_enough = counts.cases >= self.cases
                    && self.source.generator().is_none_or(|it| it.program().is_none());
                let is_over = has_failed || result.is_time_up || has_enough;
                Ok(if is_over { Flow::Break(()) } else { Flow::Continue(()) })
            },
        )?;
        let finding = failures.into_inner().pop_first();
        Ok((counts, finding.map(|(batch, failure)| Finding { batch, failure })))
    }

    /// How many cases it takes to get to the end of `batch`.
    pub(crate) fn cases_through(&self, batch: u64) -> u64 {
        self.cases.min((batch + 1).saturating_mul(self.source.batch_size().unwrap_or(1)))
    }

    pub(crate) fn origin(&self, batch: u64) -> Origin<'_> {
        Origin { source: &*self.source, batch }
    }

    fn test_batch(&self, number: u64, warn: &dyn Fn(String)) -> Result<BatchResult> {
        deadline::check()?;
        let mut batch = self.source.batch(number)?;
        batch.warnings.drain(..).for_each(warn);
        if let Some(size) = self.source.batch_size() {
            let wanted = self.cases_through(number) - number * size;
            if wanted < batch.cases.len() as u64 {
                let fewest = batch.cases.format().cases_per_input().min;
                batch.cases = batch.cases.resized(fewest.max(wanted as usize));
            }
        }
        let result = self.tester.test(&batch, None);
        if let Some(generator) = self.source.generator() {
            let was_too_slow = result.as_ref().is_ok_and(|result| result.counts.unanswered > 0);
            if let Some((program, generated)) = generator.program().zip(batch.generated)
                && was_too_slow
            {
                program.keep_below(generated.size);
            }
            generator.limit_cells(self.tester.oracle.max_cells());
        }
        result
    }
}

/// How long a run takes if nothing else ends it.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

const DEFAULT_EXHAUSTIVE_SIZE: Size = Size::new(3, 3);

/// No one case should use more than this part of a run's time, in a solver or in a reference.
const PARTS_OF_THE_TIME: u32 = 10;

/// A reference may always take this long.
const MIN_REFERENCE_TIME: Duration = Duration::from_secs(1);

/// A reference that takes this many time limits on a tiny case has hung.
const TIME_LIMITS_TO_HANG: u32 = 3;

pub(crate) struct StressPlan<'a> {
    pub(crate) task: Arc<Task>,
    /// The solvers that were named, if any.
    pub(crate) solvers: &'a [&'a str],
    pub(crate) programs: &'a [Tester],
    pub(crate) choice: CaseChoice,
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
}

/// Which cases to test.
#[derive(Clone)]
pub(crate) enum CaseChoice {
    Random {
        shape: Shape,
        seed: u64,
    },
    /// Every grid up to a size.
    Exhaustive(Option<Size>),
    Files(Vec<Input>),
}

impl<'a> StressPlan<'a> {
    pub(crate) fn prepare(self) -> Result<StressRun<'a>> {
        let task = &self.task;
        let has_programs = !self.programs.is_empty();
        let contestants = Contestant::line_up(task, self.solvers, |_| true, self.programs)?;
        task.ensure_answerable()?;
        let is_endless = matches!(self.choice, CaseChoice::Random { .. });
        let ensure_sendable = |shape: &Shape| {
            ensure!(
                !has_programs
                    || task
                        .format
                        .built_in()
                        .is_none_or(|problem| shape.is_within_contest(problem)),
                "a program gets only what the contest could send, and this shape is beyond its \
                 limits"
            );
            Ok(())
        };
        let source: Box<dyn InputSource> = match self.choice {
            CaseChoice::Random { shape, seed } => {
                if task.generator.is_none() {
                    ensure_sendable(&shape)?;
                }
                let generator = CaseGenerator::new(task, &shape, seed)?.within_memory();
                match generator.sizes {
                    Some(sizes) => {
                        Box::new(RandomCases::new(generator, sizes, &shape, has_programs)?)
                    }
                    None => Box::new(GeneratedInputs(generator)),
                }
            }
            CaseChoice::Exhaustive(size) => {
                let built_in =
                    task.format.built_in().context("--exhaustive needs a built-in problem")?;
                let size = size.unwrap_or(DEFAULT_EXHAUSTIVE_SIZE);
                let max_targets =
                    if has_programs { built_in.format().contest.targets } else { usize::MAX };
                let all = Enumeration::up_to(size, max_targets)?;
                Box::new(AllGrids::new(built_in, all, has_programs))
            }
            CaseChoice::Files(inputs) => Box::new(GivenTests { task: task.clone(), inputs }),
        };

        let time = self.time.or((is_endless && self.cases.is_none()).then_some(DEFAULT_TIME));
        let time_limit = task.limits().time;
        let oracle = match source.generator() {
            Some(generator) => Oracle::new(
                task.clone(),
                time.map_or(time_limit, |time| time / PARTS_OF_THE_TIME).max(MIN_REFERENCE_TIME),
                TIME_LIMITS_TO_HANG * time_limit.max(MIN_REFERENCE_TIME),
                generator.sizes.map(|sizes| sizes.min),
            ),
            // These inputs were chosen by the user, so they are all worth waiting for.
            None => Oracle::new(task.clone(), Tool::DEFAULT_TIME, Tool::DEFAULT_TIME, None),
        };
        // A solver that was asked for by name is given every case, however long it takes.
        let max_case_time = time
            .filter(|_| self.solvers.is_empty())
            .map(|time| (time / PARTS_OF_THE_TIME).max(MIN_REFERENCE_TIME / 4));
        let cases = self.cases.unwrap_or(u64::MAX);
        Ok(StressRun {
            tester: DiffTester { contestants, oracle, max_case_time },
            source,
            cases,
            time,
        })
    }
}
