//! Differential testing of one batch: every contestant answers it, until one of them fails.

use std::time::Duration;

use anyhow::Result;
use twox_hash::XxHash3_64;

use super::agreement::{Agreement, Doubt, Role};
use super::batch::{CaseBatch, CheckLevel, Provenance, StressCounts};
use super::failure::{Failure, FailureKind, ProgramRun};
use super::solver_checks::{Interruption, SolverChecks};
use crate::exec::{Test, Tester, Verdict};
use crate::task::{CaseSize, Cases, Contestant, Oracle, Task};

/// The reference may take the time limit for a random edit, and always this long.
const MIN_MUTANT_TIME: Duration = Duration::from_secs(2);

pub(crate) struct DiffTester<'a> {
    pub(crate) contestants: Vec<Contestant<'a>>,
    /// For each contestant.
    pub(crate) roles: Vec<Role>,
    pub(crate) oracle: Oracle,
    pub(crate) agreement: Agreement,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(super) max_case_time: Option<Duration>,
}

/// What became of a batch.
#[derive(Default)]
pub(crate) struct BatchResult {
    /// `None` if the validators reject it.
    pub(super) group: Option<usize>,
    /// A hash of its right output, if that is known.
    pub(super) answer: Option<u64>,
    pub(super) doubt: Option<Doubt>,
    pub(super) counts: StressCounts,
    pub(super) failure: Option<Failure>,
    /// The last run of a program that passed.
    pub(super) run: Option<ProgramRun>,
    /// Whether the thread's deadline cut it short.
    pub(super) is_time_up: bool,
}

/// The only fault to look for, if there is one. Only the contestants that it involves take part.
type Focus<'a> = Option<&'a FailureKind>;

impl<'a> DiffTester<'a> {
    pub(crate) fn new(contestants: Vec<Contestant<'a>>, oracle: Oracle) -> Self {
        let agreement = Agreement::new(oracle.task.clone());
        let roles = contestants.iter().map(|&it| Role::of_named(&oracle.task, it)).collect();
        Self { contestants, roles, oracle, agreement, max_case_time: None }
    }

    pub(crate) fn task(&self) -> &Task {
        &self.oracle.task
    }

    /// The failure of `cases` under the rules of their own group, if it is a true one.
    pub(crate) fn true_failure(&self, cases: &Cases) -> Result<Option<Failure>> {
        let result = self.test(&CaseBatch::new(cases.clone()), None)?;
        self.agreement.note(result.doubt);
        Ok(result.failure)
    }

    /// The first failure of the solvers on `cases`, with every check.
    pub(crate) fn solver_failure(&self, cases: &Cases) -> Option<Failure> {
        self.test_solvers(&CaseBatch::new(cases.clone()), None).failure
    }

    pub(super) fn test(&self, batch: &CaseBatch, focus: Focus) -> Result<BatchResult> {
        let group = batch.group.map_or_else(|| self.group_of(&batch.cases), Ok)?;
        let is_given = batch.provenance == Provenance::Given;
        let mut result = match self.test_contestants(batch, group, focus) {
            // Validators are often looser than their problems, so an edit may crash the reference.
            Err(error) if batch.group.is_some() && !is_given => {
                let doubt = self.agreement.doubt_of(error, &batch.cases, group)?;
                BatchResult { doubt: Some(doubt), ..BatchResult::default() }
            }
            result => result?,
        };
        result.group = Some(group);
        let Some(failure) = &mut result.failure else { return Ok(result) };
        failure.provenance = batch.provenance.clone();
        failure.group = group;
        if let Some(index) = failure.kind.program().filter(|_| !is_given) {
            if self.roles[index] == Role::Accepted {
                failure.message = self.agreement.disagreement(&failure.message, group);
            } else if let Some(blamed) = self.contestants[index].program() {
                let expected = failure.run.as_ref().and_then(|run| run.expected.clone());
                result.doubt = self.agreement.check(&batch.cases, group, blamed, expected)?;
            }
        }
        if result.doubt.is_some() {
            result.failure = None;
            result.answer = None;
        }
        Ok(result)
    }

    /// A group that `cases` belong to. One that every contestant must pass is preferred, or else a
    /// submission that only has to pass a small group would never be tested.
    fn group_of(&self, cases: &Cases) -> Result<usize> {
        let task = self.task();
        let all = 0..task.tests.group_settings().len();
        if all.len() == 1 {
            return Ok(0);
        }
        let suits_all =
            |group: &usize| self.roles.iter().all(|role| *role == Role::Done || role.takes(*group));
        let preferred = (0..task.tests.secret_groups()).filter(suits_all);
        Ok(task.group_among(&cases.input(), preferred.chain(all))?.unwrap_or(0))
    }

    fn test_contestants(
        &self,
        batch: &CaseBatch,
        group: usize,
        focus: Focus,
    ) -> Result<BatchResult> {
        let mut result = self.test_solvers(batch, focus);
        // Later edits are chosen by the answers to the earlier ones.
        let needs_answer =
            self.programs(focus).next().is_some() || batch.provenance == Provenance::Mutant;
        if result.failure.is_some() || result.is_time_up || !needs_answer {
            return Ok(result);
        }
        // A crash or a broken limit shows without the right output, which may be slow to get.
        let is_checked = focus.is_none_or(|kind| kind.verdict() == Some(Verdict::WrongAnswer));
        let test = self.with_right_output(batch, group, is_checked)?;
        result.answer = test.as_ref().map(|test| XxHash3_64::oneshot(&test.expected));
        let counts = &mut result.counts;
        if test.is_none() && is_checked {
            counts.unanswered = 1;
            return Ok(result);
        }
        if batch.cases.built_in().is_none() {
            batch.cases.sizes().for_each(|size| counts.add_case(size));
        }
        counts.checked = counts.cases;
        for (index, tester) in self.programs(focus).filter(|it| self.roles[it.0].takes(group)) {
            counts.contestants[index].answered += counts.cases;
            let run = ProgramRun::of(tester, &batch.cases, test.as_ref())?;
            if !run.result.ruling.is_accepted() {
                let failure = Some(run.into_failure(index, tester, &batch.cases));
                return Ok(BatchResult { failure, run: None, ..result });
            }
            result.run = Some(run);
        }
        Ok(result)
    }

    /// `None` if the reference is too slow, or would have to be asked and nothing `is_checked`.
    fn with_right_output(
        &self,
        batch: &CaseBatch,
        group: usize,
        is_checked: bool,
    ) -> Result<Option<Test>> {
        let CaseBatch { cases, provenance, expected, .. } = batch;
        let flags = self.task().tests.group_settings()[group].check_flags.clone();
        let is_smallest = matches!(provenance, Provenance::Generated { is_smallest: true, .. });
        match expected {
            Some(expected) => Ok(Some(cases.test(expected.clone(), flags))),
            None if *provenance == Provenance::Mutant => {
                let time = self.task().stated_limits.time.max(MIN_MUTANT_TIME);
                self.oracle.test_within(cases, flags, time)
            }
            None if is_checked => self.oracle.test(cases, flags, is_smallest),
            None => Ok(None),
        }
    }

    /// Tests only the solvers. A user's own problem has none.
    fn test_solvers(&self, batch: &CaseBatch, focus: Focus) -> BatchResult {
        let counts = StressCounts::new(self.contestants.len());
        let mut result = BatchResult { counts, ..BatchResult::default() };
        let Some((problem, grids)) = batch.cases.built_in() else { return result };
        let solvers = self.involved(focus).filter_map(|(index, it)| Some((index, it.solver()?)));
        let mut checks = SolverChecks {
            problem,
            solvers: solvers.map(|(index, factory)| (index, factory, factory.build())).collect(),
            has_programs: self.programs(focus).next().is_some(),
            max_case_time: self.max_case_time.filter(|_| focus.is_none()),
            focus,
        };
        for (case, grid) in grids.iter().enumerate() {
            let check_level = batch.check_levels.get(case).copied().unwrap_or(CheckLevel::Full);
            let checked = checks.check(grid, check_level, &mut result.counts);
            if let Err(Interruption::TimeUp) = checked {
                return BatchResult { is_time_up: true, ..result };
            }
            result.counts.add_case(CaseSize::Grid(grid.size()));
            if let Err(Interruption::Failure(kind, message)) = checked {
                let failure = Failure::new(kind, batch.cases.resized(case + 1), case, message);
                return BatchResult { failure: Some(failure), ..result };
            }
        }
        result
    }

    fn involved(&self, focus: Focus) -> impl Iterator<Item = (usize, Contestant<'_>)> {
        let all = self.contestants.iter().copied().enumerate();
        all.filter(move |&(index, _)| focus.is_none_or(|kind| kind.involves(index)))
    }

    fn programs(&self, focus: Focus) -> impl Iterator<Item = (usize, &Tester)> {
        self.involved(focus).filter_map(|(index, contestant)| Some((index, contestant.program()?)))
    }
}
