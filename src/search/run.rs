//! Sets a stress run up, and tests batch after batch on every core, until one fails or the run's
//! budget is spent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::agreement::Role;
use super::checks::{BatchResult, DiffTester, StressCounts};
use super::edits::EditedTests;
use super::failure::Failure;
use super::sources::{
    AllGrids, EditCounts, GeneratedInputs, GivenTests, InputSource, Origin, RandomCases,
};
use crate::exec::{Tester, Tool};
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::support::deadline::{self, TimeUp};
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::MAX_TIME;
use crate::task::{Contestant, Oracle, Submission, Task, is_time_up};
use crate::testgen::{CaseGenerator, Enumeration, Shape, mutator_for};

/// A stress run that is ready to begin.
pub(crate) struct StressRun<'a> {
    pub(crate) tester: DiffTester<'a>,
    pub(crate) source: Box<dyn InputSource>,
    /// The most cases to test.
    pub(crate) cases: u64,
    /// The longest that the search may take.
    pub(crate) time: Option<Duration>,
    /// The time of the search so far, which leaves out that of shrinking.
    spent: Duration,
    /// The first batch that has not passed.
    next: u64,
    /// Those of the batches before it.
    passed: StressCounts,
    /// The same, with those of the batch that failed or that the time ended in.
    pub(crate) counts: StressCounts,
}

/// A failure that a run has found.
pub(crate) struct Finding {
    /// The number of its batch, from 0.
    pub(crate) batch: u64,
    pub(crate) failure: Failure,
}

impl StressRun<'_> {
    /// The next failure. To go on after one, give the tester the [`Self::roles_after`] it.
    /// `progress` gets the counts so far, and the share of the run that is done.
    pub(crate) fn search(
        &mut self,
        jobs: usize,
        mut progress: impl FnMut(&StressCounts, f64) + Send,
        warn: &(dyn Fn(String) + Sync),
    ) -> Result<Option<Finding>> {
        let now = Instant::now();
        let began = now.checked_sub(self.spent).unwrap_or(now);
        while (0..self.tester.contestants.len()).any(|index| *self.tester.role(index) != Role::Done)
        {
            let finding = self.test_batches(jobs, began, &mut progress, warn)?;
            self.spent = began.elapsed();
            if let Some(finding) = finding {
                if self.is_expected(&finding.failure) {
                    self.tester.roles = self.roles_after(&finding.failure);
                    continue;
                }
                return Ok(Some(finding));
            }
            if self.next < self.source.batch_count(self.cases) || self.counts.cases >= self.cases {
                break;
            }
            if self.time.is_none() && self.cases == u64::MAX {
                self.time = Some(self.spent + DEFAULT_TIME);
            }
            match deadline::until(Some(self.end(began)), || self.source.extend()) {
                Ok(true) => {}
                Err(error) if !is_time_up(&error) => return Err(error),
                _ => break,
            }
        }
        Ok(None)
    }

    /// Whether it is a submission's failure on a given test that the submission may fail.
    fn is_expected(&self, failure: &Failure) -> bool {
        let group = &self.tester.oracle.task.tests.group_settings()[failure.group];
        failure.is_given
            && failure.kind.program().is_some_and(|index| {
                *self.tester.role(index) == Role::Unbroken
                    && self
                        .submission(index)
                        .is_some_and(|it| !it.expectation.must_pass(&group.name))
            })
    }

    fn submission(&self, contestant: usize) -> Option<&Submission> {
        self.tester.oracle.task.submission(self.tester.contestants[contestant].name())
    }

    /// The roles that leave the program of `failure` out of the rest of the search. After an expected
    /// failure it stays for the groups that it must pass.
    pub(crate) fn roles_after(&self, failure: &Failure) -> Vec<Role> {
        let mut roles = self.tester.roles.clone();
        let Some(index) = failure.kind.program() else { return vec![Role::Done; roles.len()] };
        let submission = self.submission(index).filter(|_| self.is_expected(failure));
        let rest = submission.and_then(|it| Role::partial(&self.tester.oracle.task, it));
        let role = std::mem::replace(&mut roles[index], rest.unwrap_or(Role::Done));
        // If it is the reference that is wrong, each of the others would show the same input again.
        if role == Role::Accepted && !failure.is_given {
            roles.iter_mut().filter(|it| **it == Role::Accepted).for_each(|it| *it = Role::Done);
        }
        roles
    }

    /// Only work that has a deadline notices an interruption, so every search has one.
    fn end(&self, began: Instant) -> Instant {
        began + self.time.unwrap_or(MAX_TIME)
    }

    /// Tests the batches that the source has so far, up to the first that fails.
    fn test_batches(
        &mut self,
        jobs: usize,
        began: Instant,
        progress: &mut (impl FnMut(&StressCounts, f64) + Send),
        warn: &(dyn Fn(String) + Sync),
    ) -> Result<Option<Finding>> {
        let first = self.next;
        // Once a batch has failed, those after it are no longer needed.
        let first_unwanted = AtomicU64::new(u64::MAX);
        // The time may end during one batch after another thread has seen a later one fail.
        let failures = Mutex::new(BTreeMap::new());
        let test = |(): &mut (), index: usize| {
            let batch = first + index as u64;
            if batch >= first_unwanted.load(Ordering::Relaxed) {
                return Err(TimeUp.into());
            }
            let mut result =
                deadline::until(Some(self.end(began)), || self.test_batch(batch, warn));
            if !matches!(result, Ok(BatchResult { failure: None, .. })) {
                first_unwanted.fetch_min(batch, Ordering::Relaxed);
            }
            if let Ok(result) = &mut result {
                failures.lock().extend(result.failure.take().map(|failure| (batch, failure)));
            }
            result
        };

        let mut next = first;
        let mut passed = self.passed.clone();
        let mut last = StressCounts::default();
        let batches = self.source.batch_count(self.cases);
        let sources = (batches - first).try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: 1024 * jobs }.map(
            || (),
            test,
            |result| {
                let result = match result {
                    Err(error) if is_time_up(&error) => return Ok(Flow::Break(())),
                    result => result?,
                };
                if result.is_time_up || failures.lock().contains_key(&next) {
                    last = result.counts;
                    return Ok(Flow::Break(()));
                }
                self.source.learn(next, &result);
                result.doubt.into_iter().for_each(|doubt| self.tester.agreement.note(doubt));
                passed.add(&result.counts);
                next += 1;
                let of_time = self.time.map_or(0.0, |time| began.elapsed().div_duration_f64(time));
                let is_growing = self.source.edit_counts().is_some_and(|edits| edits.made > 0);
                let of_cases = if is_growing {
                    passed.cases as f64 / self.cases as f64
                } else {
                    next as f64 / batches as f64
                };
                progress(&passed, of_time.max(of_cases));
                // With a generator, `--cases` counts its inputs, however many cases each holds.
                let has_enough = passed.cases >= self.cases
                    && self.source.generator().is_none_or(|it| it.program().is_none());
                Ok(if has_enough { Flow::Break(()) } else { Flow::Continue(()) })
            },
        )?;
        self.next = next;
        self.counts = passed.clone();
        self.counts.add(&last);
        self.passed = passed;
        let finding = failures.into_inner().pop_first();
        Ok(finding.map(|(batch, failure)| Finding { batch, failure }))
    }

    /// What became of the edits. The source has not learnt of one that failed, so that is added.
    pub(crate) fn edit_counts(&self) -> Option<EditCounts> {
        let mut edits = self.source.edit_counts()?;
        if self.counts.mutants > self.passed.mutants {
            edits.made += 1;
            edits.valid += 1;
            edits.different_answers = edits.different_answers.max(1);
        }
        Some(edits)
    }

    /// A number of cases that is enough to get to the end of `batch`.
    pub(crate) fn cases_through(&self, batch: u64) -> u64 {
        let by_batches = (batch + 1).saturating_mul(self.source.batch_size().unwrap_or(1));
        // A given test may hold any number of cases.
        let counted = if self.source.edit_counts().is_some() { self.counts.cases } else { 0 };
        self.cases.min(by_batches.max(counted))
    }

    pub(crate) fn origin(&self, batch: u64) -> Origin<'_> {
        Origin { source: &*self.source, batch }
    }

    fn test_batch(&self, number: u64, warn: &dyn Fn(String)) -> Result<BatchResult> {
        deadline::check()?;
        let Some(mut batch) = self.source.batch(number)? else { return Ok(BatchResult::default()) };
        batch.warnings.drain(..).for_each(warn);
        if let Some(size) = self.source.batch_size() {
            let wanted = self.cases_through(number) - number * size;
            if wanted < batch.cases.len() as u64 {
                let fewest = batch.cases.format().cases_per_input().min;
                batch.cases = batch.cases.resized(fewest.max(wanted as usize));
            }
        }
        let mut result = self.tester.test(&batch, None)?;
        let was_too_slow = result.counts.unanswered > 0;
        result.counts.mutants = u64::from(batch.is_mutant);
        result.counts.given = u64::from(batch.is_given && !was_too_slow && !result.is_time_up);
        if let Some(generator) = self.source.generator() {
            if let Some((program, generated)) = generator.program().zip(batch.generated)
                && was_too_slow
            {
                program.keep_below(generated.size);
            }
            generator.limit_cells(self.tester.oracle.max_cells());
        }
        Ok(result)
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
    /// Whether the programs are the problem's own submissions, and none was named.
    pub(crate) are_submissions: bool,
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
    /// These inputs, and then edits of them if those can be validated.
    Files {
        inputs: Vec<Input>,
        seed: u64,
    },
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
            CaseChoice::Files { inputs, seed } => {
                let given = GivenTests { task: task.clone(), inputs };
                match mutator_for(task) {
                    Some(mutator) => Box::new(EditedTests::new(given, mutator, seed)),
                    None => Box::new(given),
                }
            }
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
        let counts = StressCounts::new(contestants.len());
        let mut tester = DiffTester::new(contestants, oracle);
        tester.max_case_time = max_case_time;
        if self.are_submissions {
            let role = |contestant: &Contestant| match contestant.program() {
                Some(_) => task
                    .submission(contestant.name())
                    .map_or(Role::Done, |it| Role::of_submission(task, it)),
                None => Role::Tested,
            };
            tester.roles = tester.contestants.iter().map(role).collect();
        }
        Ok(StressRun {
            tester,
            source,
            cases: self.cases.unwrap_or(u64::MAX),
            time,
            spent: Duration::ZERO,
            next: 0,
            passed: counts.clone(),
            counts,
        })
    }
}
