//! Sets a stress run up, and tests batch after batch on every core, until one fails or the run's
//! budget is spent.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::agreement::Role;
use super::batch::{Provenance, StressCounts};
use super::checks::{BatchResult, DiffTester};
use super::edits::EditedTests;
use super::failure::Failure;
use super::sources::{
    AllGrids, EditCounts, GeneratedInputs, GivenTests, InputSource, Origin, RandomCases,
};
use crate::exec::Tool;
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::support::deadline::{self, TimeUp};
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::MAX_TIME;
use crate::task::{Contestant, Oracle, Task, is_time_up};
use crate::testgen::{CaseGenerator, Enumeration, Shape, mutator_for};

/// How long a run takes if nothing else ends it.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

const DEFAULT_EXHAUSTIVE_SIZE: Size = Size::new(3, 3);

/// No one case should use more than this part of a run's time, in a solver or in a reference.
const PARTS_OF_THE_TIME: u32 = 10;

/// A reference and a solver may always take this long.
const MIN_REFERENCE_TIME: Duration = Duration::from_secs(1);
const MIN_SOLVER_TIME: Duration = Duration::from_millis(250);

/// A reference that takes this many time limits on a tiny case has hung.
const TIME_LIMITS_TO_HANG: u32 = 3;

/// A thread may be this many batches ahead of the first that is not done.
const BATCHES_AHEAD: usize = 1024;

/// Gets the counts so far, and the share of the run that is done.
type Progress<'a> = &'a (dyn Fn(&StressCounts, f64) + Sync);
type Warn<'a> = &'a (dyn Fn(String) + Sync);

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
    /// Whether that batch is an edit that failed. The source has not learnt of it.
    has_failed_edit: bool,
}

/// A failure that a run has found.
pub(crate) struct Finding {
    /// The number of its batch, from 0.
    pub(crate) batch: u64,
    pub(crate) failure: Failure,
}

impl StressRun<'_> {
    /// Makes it a test of the problem's own submissions, each by what is expected of it.
    pub(crate) fn expect_of_submissions(&mut self) {
        let role = |&contestant| Role::of_submission(self.tester.task(), contestant);
        self.tester.roles = self.tester.contestants.iter().map(role).collect();
    }

    /// The next failure. To go on after one, give the tester the [`Self::roles_after`] it.
    pub(crate) fn search(
        &mut self,
        jobs: usize,
        progress: Progress,
        warn: Warn,
    ) -> Result<Option<Finding>> {
        let now = Instant::now();
        let began = now.checked_sub(self.spent).unwrap_or(now);
        while self.tester.roles.iter().any(|role| *role != Role::Done) {
            let finding = self.test_batches(jobs, began, progress, warn)?;
            self.spent = began.elapsed();
            if let Some(finding) = finding {
                if self.role_if_expected(&finding.failure).is_none() {
                    return Ok(Some(finding));
                }
                self.tester.roles = self.roles_after(&finding.failure);
                continue;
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

    /// If `failure` is a submission's, on a given test that it may fail, its role from now on: it
    /// stays for the groups that it must pass.
    fn role_if_expected(&self, failure: &Failure) -> Option<Role> {
        let task = self.tester.task();
        let index = failure.kind.program().filter(|&it| self.tester.roles[it] == Role::Unbroken)?;
        let submission = task.submission(self.tester.contestants[index].name())?;
        let group = &task.tests.group_settings()[failure.group].name;
        let is_expected =
            failure.provenance == Provenance::Given && !submission.expectation.must_pass(group);
        is_expected.then(|| Role::partial(task, submission).unwrap_or(Role::Done))
    }

    /// The roles that leave the program of `failure` out of the rest of the search.
    pub(crate) fn roles_after(&self, failure: &Failure) -> Vec<Role> {
        let mut roles = self.tester.roles.clone();
        let Some(index) = failure.kind.program() else { return vec![Role::Done; roles.len()] };
        // If it is the reference that is wrong, each of the others would show the same input again.
        if roles[index] == Role::Accepted && failure.provenance != Provenance::Given {
            roles.iter_mut().filter(|it| **it == Role::Accepted).for_each(|it| *it = Role::Done);
        }
        roles[index] = self.role_if_expected(failure).unwrap_or(Role::Done);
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
        progress: Progress,
        warn: Warn,
    ) -> Result<Option<Finding>> {
        let first = self.next;
        // Once a batch has failed, those after it are no longer needed.
        let first_unwanted = AtomicU64::new(u64::MAX);
        // The time may end during one batch after another thread has seen a later one fail.
        let findings = Mutex::new(Vec::new());
        let test = |index: usize| {
            let batch = first + index as u64;
            if batch >= first_unwanted.load(Ordering::Relaxed) {
                return Err(TimeUp.into());
            }
            let mut result =
                deadline::until(Some(self.end(began)), || self.test_batch(batch, warn));
            if !matches!(result, Ok(BatchResult { failure: None, .. })) {
                first_unwanted.fetch_min(batch, Ordering::Relaxed);
            }
            if let Some(failure) = result.as_mut().ok().and_then(|it| it.failure.take()) {
                findings.lock().push(Finding { batch, failure });
            }
            result
        };

        let mut next = first;
        let mut passed = self.passed.clone();
        let mut last = StressCounts::default();
        let batches = self.source.batch_count(self.cases);
        // With a generator, `--cases` counts its inputs, however many cases each holds.
        let counts_cases = self.source.generator().is_none_or(|it| it.program().is_none());
        let take_in = |result: Result<BatchResult>| {
            let result = match result {
                Err(error) if is_time_up(&error) => return Ok(Flow::Break(())),
                result => result?,
            };
            if result.is_time_up || findings.lock().iter().any(|it| it.batch == next) {
                last = result.counts;
                return Ok(Flow::Break(()));
            }
            self.source.learn(next, &result);
            self.tester.agreement.note(result.doubt);
            passed.add(&result.counts);
            next += 1;
            let of_time = self.time.map_or(0.0, |time| began.elapsed().div_duration_f64(time));
            let of_cases = match self.source.edit_counts().is_some_and(|edits| edits.made > 0) {
                true => passed.cases as f64 / self.cases as f64,
                false => next as f64 / batches as f64,
            };
            progress(&passed, of_time.max(of_cases));
            let has_enough = counts_cases && passed.cases >= self.cases;
            Ok(if has_enough { Flow::Break(()) } else { Flow::Continue(()) })
        };
        let sources = (batches - first).try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: BATCHES_AHEAD * jobs }.map(test, take_in)?;

        self.next = next;
        self.counts = passed.clone();
        self.counts.add(&last);
        self.passed = passed;
        let finding = findings.into_inner().into_iter().min_by_key(|it| it.batch);
        self.has_failed_edit = finding.iter().any(|it| it.failure.provenance == Provenance::Mutant);
        Ok(finding)
    }

    /// What became of the edits, with the one that failed.
    pub(crate) fn edit_counts(&self) -> Option<EditCounts> {
        let mut edits = self.source.edit_counts()?;
        if self.has_failed_edit {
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

    fn test_batch(&self, number: u64, warn: Warn) -> Result<BatchResult> {
        deadline::check()?;
        let Some(mut batch) = self.source.batch(number)? else { return Ok(BatchResult::default()) };
        batch.warnings.drain(..).for_each(warn);
        if let Some(size) = self.source.batch_size() {
            let wanted = self.cases - number * size;
            if wanted < batch.cases.len() as u64 {
                let fewest = batch.cases.format().cases_per_input().min;
                batch.cases = batch.cases.resized(fewest.max(wanted as usize));
            }
        }
        let mut result = self.tester.test(&batch, None)?;
        let was_too_slow = result.counts.unanswered > 0;
        let is_given = batch.provenance == Provenance::Given;
        result.counts.given = u64::from(is_given && !was_too_slow && !result.is_time_up);
        if let Some(generator) = self.source.generator() {
            if was_too_slow && let Provenance::Generated { size, .. } = batch.provenance {
                generator.program().inspect(|program| program.keep_below(size));
            }
            generator.limit_cells(self.tester.oracle.max_cells());
        }
        Ok(result)
    }
}

pub(crate) struct StressPlan<'a> {
    pub(crate) task: Arc<Task>,
    pub(crate) contestants: Vec<Contestant<'a>>,
    /// A solver that was asked for by name is given every case, however long it takes.
    pub(crate) are_solvers_named: bool,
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
        let task = self.task;
        task.ensure_answerable()?;
        let is_endless = matches!(self.choice, CaseChoice::Random { .. }) && self.cases.is_none();
        let time = self.time.or(is_endless.then_some(DEFAULT_TIME));
        let has_programs = self.contestants.iter().any(|it| it.program().is_some());
        let source = self.choice.into_source(&task, has_programs)?;

        let time_limit = task.limits().time;
        let time_a_case = time.map(|time| time / PARTS_OF_THE_TIME);
        let oracle = match source.generator() {
            Some(generator) => Oracle::new(
                task,
                time_a_case.unwrap_or(time_limit).max(MIN_REFERENCE_TIME),
                TIME_LIMITS_TO_HANG * time_limit.max(MIN_REFERENCE_TIME),
                generator.sizes.map(|sizes| sizes.min),
            ),
            // These inputs were chosen by the user, so they are all worth waiting for.
            None => Oracle::new(task, Tool::DEFAULT_TIME, Tool::DEFAULT_TIME, None),
        };
        let max_case_time =
            time_a_case.filter(|_| !self.are_solvers_named).map(|time| time.max(MIN_SOLVER_TIME));
        let counts = StressCounts::new(self.contestants.len());
        Ok(StressRun {
            tester: DiffTester { max_case_time, ..DiffTester::new(self.contestants, oracle) },
            source,
            cases: self.cases.unwrap_or(u64::MAX),
            time,
            spent: Duration::ZERO,
            next: 0,
            passed: counts.clone(),
            counts,
            has_failed_edit: false,
        })
    }
}

impl CaseChoice {
    fn into_source(self, task: &Arc<Task>, has_programs: bool) -> Result<Box<dyn InputSource>> {
        let built_in = task.format.built_in();
        Ok(match self {
            Self::Random { shape, seed } => {
                let contest = built_in.filter(|_| has_programs && task.generator.is_none());
                ensure!(
                    contest.is_none_or(|problem| shape.is_within_contest(problem)),
                    "a program gets only what the contest could send, and this shape is beyond \
                     its limits"
                );
                let generator = CaseGenerator::new(task, &shape, seed)?.within_memory();
                match generator.sizes {
                    Some(sizes) => {
                        Box::new(RandomCases::new(generator, sizes, &shape, has_programs)?)
                    }
                    None => Box::new(GeneratedInputs(generator)),
                }
            }
            Self::Exhaustive(size) => {
                let problem = built_in.context("--exhaustive needs a built-in problem")?;
                let max_targets =
                    if has_programs { problem.format().contest.targets } else { usize::MAX };
                let all = Enumeration::up_to(size.unwrap_or(DEFAULT_EXHAUSTIVE_SIZE), max_targets)?;
                Box::new(AllGrids::new(problem, all, has_programs))
            }
            Self::Files { inputs, seed } => {
                let given = GivenTests { task: task.clone(), inputs };
                match mutator_for(task) {
                    Some(mutator) => Box::new(EditedTests::new(given, mutator, seed)),
                    None => Box::new(given),
                }
            }
        })
    }
}
