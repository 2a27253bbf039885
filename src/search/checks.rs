//! Differential testing of one batch: every contestant answers it, until one of them fails.

use std::time::Duration;

use anyhow::Result;
use twox_hash::XxHash3_64;

use super::agreement::{Agreement, Doubt, Role};
use super::batch::{CaseBatch, CheckLevel};
use super::failure::{Failure, FailureKind, ProgramRun, run_program};
use super::metamorphic::SolverAnswer;
use crate::exec::{Tester, Verdict};
use crate::grid::Grid;
use crate::problem::{AUTO, Problem, REFERENCE};
use crate::support::deadline;
use crate::task::{CaseSize, Cases, Contestant, NoAnswer, Oracle, ReadySolver, SolverFactory};

/// The reference may take the time limit for a random edit, and always this long.
const MIN_MUTANT_TIME: Duration = Duration::from_secs(2);

pub(crate) struct DiffTester<'a> {
    pub(crate) contestants: Vec<Contestant<'a>>,
    /// For each contestant. Those past its end are [`Role::Tested`].
    pub(crate) roles: Vec<Role>,
    pub(crate) oracle: Oracle,
    pub(crate) agreement: Agreement,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(crate) max_case_time: Option<Duration>,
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
    /// The last program's run, if it did not fail.
    pub(super) run: Option<ProgramRun>,
    /// Whether the thread's deadline cut it short.
    pub(super) is_time_up: bool,
}

impl<'a> DiffTester<'a> {
    pub(crate) fn new(contestants: Vec<Contestant<'a>>, oracle: Oracle) -> Self {
        let agreement = Agreement::new(oracle.task.clone());
        let role = |contestant: &Contestant| match contestant.program() {
            Some(tester) => Role::of_named(&oracle.task, tester.program()),
            None => Role::Tested,
        };
        let roles = contestants.iter().map(role).collect();
        Self { contestants, roles, oracle, agreement, max_case_time: None }
    }

    pub(crate) fn role(&self, contestant: usize) -> &Role {
        self.roles.get(contestant).unwrap_or(&Role::Tested)
    }

    /// With a `focus`, only that fault is looked for, among the contestants that it involves.
    pub(super) fn test(
        &self,
        batch: &CaseBatch,
        focus: Option<&FailureKind>,
    ) -> Result<BatchResult> {
        let task = &self.oracle.task;
        let group = match batch.group {
            None if task.tests.group_settings().len() > 1 => self.group_of(&batch.cases)?,
            group => group.unwrap_or(0),
        };
        let mut result = match self.test_contestants(batch, group, focus) {
            // Validators are often looser than their problems, so an edit may crash the reference.
            Err(error) if batch.group.is_some() && !batch.is_given => {
                let doubt = self.agreement.doubt_of(error, &batch.cases, group)?;
                BatchResult { doubt: Some(doubt), ..BatchResult::default() }
            }
            result => result?,
        };
        result.group = Some(group);
        let Some(failure) = &mut result.failure else { return Ok(result) };
        failure.generated = batch.generated.clone();
        failure.group = group;
        failure.is_given = batch.is_given;
        if let Some(index) = failure.kind.program().filter(|_| !batch.is_given) {
            if *self.role(index) == Role::Accepted {
                failure.message = self.agreement.disagreement(&failure.message, group);
            } else if let Some(blamed) = self.contestants[index].program() {
                let expected = failure.run.as_ref().and_then(|run| run.expected.clone());
                result.doubt =
                    self.agreement.check(&batch.cases, group, blamed.program(), expected)?;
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
        let task = &self.oracle.task;
        let suits_all =
            |group: &usize| self.roles.iter().all(|role| *role == Role::Done || role.takes(*group));
        let preferred = (0..task.tests.secret_groups()).filter(suits_all);
        let groups = preferred.chain(0..task.tests.group_settings().len());
        Ok(task.group_among(&cases.input(), groups)?.unwrap_or(0))
    }

    /// The failure of `cases` under the rules of their own group, if it is a true one.
    pub(crate) fn true_failure(&self, cases: &Cases) -> Result<Option<Failure>> {
        let result = self.test(&CaseBatch::thorough(cases.clone()), None)?;
        result.doubt.into_iter().for_each(|doubt| self.agreement.note(doubt));
        Ok(result.failure)
    }

    fn test_contestants(
        &self,
        batch: &CaseBatch,
        group: usize,
        focus: Option<&FailureKind>,
    ) -> Result<BatchResult> {
        let mut result = self.test_solvers(batch, focus);
        if result.failure.is_some()
            || result.is_time_up
            || self.programs(focus).next().is_none() && !batch.is_mutant
        {
            return Ok(result);
        }
        // A crash or a broken limit shows without the right output, which may be slow to get.
        let is_output_checked =
            focus.is_none_or(|kind| kind.verdict() == Some(Verdict::WrongAnswer));
        let task = &self.oracle.task;
        let flags = task.tests.group_settings()[group].check_flags.clone();
        let is_smallest = batch.generated.as_ref().is_some_and(|it| it.is_smallest);
        let test = match &batch.expected {
            Some(expected) => Some(batch.cases.test(expected.clone(), flags)),
            None if batch.is_mutant => self.oracle.test_within(
                &batch.cases,
                flags,
                task.stated_limits.time.max(MIN_MUTANT_TIME),
            )?,
            None if is_output_checked => self.oracle.test(&batch.cases, flags, is_smallest)?,
            None => None,
        };
        result.answer = test.as_ref().map(|test| XxHash3_64::oneshot(&test.expected));
        if test.is_none() && is_output_checked {
            result.counts.unanswered = 1;
            return Ok(result);
        }
        if batch.cases.built_in().is_none() {
            batch.cases.sizes().for_each(|size| result.counts.add_case(size));
        }
        result.counts.compared = result.counts.cases;
        result.counts.checked = result.counts.cases;
        for (index, tester) in
            self.programs(focus).filter(|&(index, _)| self.role(index).takes(group))
        {
            result.counts.contestants[index].answered += result.counts.cases;
            match run_program(index, tester, &batch.cases, test.as_ref())? {
                Ok(run) => result.run = Some(run),
                Err(failure) => {
                    return Ok(BatchResult { failure: Some(*failure), run: None, ..result });
                }
            }
        }
        Ok(result)
    }

    /// The first failure of the solvers on `cases`, with every check.
    pub(crate) fn solver_failure(&self, cases: &Cases) -> Option<Failure> {
        self.test_solvers(&CaseBatch::thorough(cases.clone()), None).failure
    }

    /// Tests only the solvers. A user's own problem has none.
    fn test_solvers(&self, batch: &CaseBatch, focus: Option<&FailureKind>) -> BatchResult {
        let counts = StressCounts::new(self.contestants.len());
        let mut result = BatchResult { counts, ..BatchResult::default() };
        let Some((problem, grids)) = batch.cases.built_in() else { return result };
        let solvers = self.involved(focus).filter_map(|(index, who)| {
            who.solver().map(|factory| (index, factory, factory.build()))
        });
        let max_case_time = self.max_case_time.filter(|_| focus.is_none());
        let has_programs = self.programs(focus).next().is_some();
        let solvers = solvers.collect();
        let mut checks = SolverChecks { problem, solvers, has_programs, max_case_time, focus };
        for (failing_case, grid) in grids.iter().enumerate() {
            let check_level =
                batch.check_levels.get(failing_case).copied().unwrap_or(CheckLevel::Full);
            let checked = checks.check(grid, check_level, &mut result.counts);
            if let Err(Interruption::TimeUp) = checked {
                return BatchResult { is_time_up: true, ..result };
            }
            result.counts.add_case(CaseSize::Grid(grid.size()));
            if let Err(Interruption::Failure(kind, message)) = checked {
                let cases = Cases::BuiltIn(problem, grids[..=failing_case].to_vec());
                result.failure = Some(Failure {
                    kind,
                    cases,
                    failing_case,
                    message,
                    run: None,
                    generated: None,
                    group: 0,
                    is_given: false,
                });
                break;
            }
        }
        result
    }

    fn involved(
        &self,
        focus: Option<&FailureKind>,
    ) -> impl Iterator<Item = (usize, Contestant<'_>)> {
        let all = self.contestants.iter().copied().enumerate();
        all.filter(move |&(index, _)| focus.is_none_or(|kind| kind.involves(index)))
    }

    fn programs(&self, focus: Option<&FailureKind>) -> impl Iterator<Item = (usize, &Tester)> {
        self.involved(focus).filter_map(|(index, contestant)| Some((index, contestant.program()?)))
    }
}

/// The estimated nanoseconds that the `reference` solver may take for a case.
const DEFAULT_BUDGET: u64 = 250_000;
const FULL_BUDGET: u64 = 50_000_000;

/// The solvers among the contestants. They are built once for a batch, and keep their state.
struct SolverChecks<'a> {
    pub(super) problem: Problem,
    /// Each one's place among all contestants.
    pub(super) solvers: Vec<(usize, SolverFactory<'a>, ReadySolver)>,
    has_programs: bool,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(super) max_case_time: Option<Duration>,
    /// If there is one, only this fault is looked for, and that thoroughly.
    focus: Option<&'a FailureKind>,
}

/// Why the checks of a case did not pass.
pub(super) enum Interruption {
    Failure(FailureKind, String),
    TimeUp,
}

impl SolverChecks<'_> {
    pub(super) fn check(
        &mut self,
        grid: &Grid,
        check_level: CheckLevel,
        counts: &mut StressCounts,
    ) -> Result<(), Interruption> {
        let mut first: Option<(usize, SolverAnswer)> = None;
        let mut is_compared = false;
        for &mut (index, factory, ref mut solver) in &mut self.solvers {
            let name = factory.name;
            let own_counts = &mut counts.contestants[index];
            if !is_affordable(factory, grid, check_level) {
                continue;
            }
            if self.max_case_time.is_some_and(|max_case_time| {
                name != AUTO && estimated_ns(factory, grid) > max_case_time
            }) {
                own_counts.spared += 1;
                continue;
            }
            let answer = match solver.solve(grid) {
                Ok(answer) => answer,
                Err(NoAnswer::TimeUp) => {
                    own_counts.ran_out_of_time = true;
                    return Err(Interruption::TimeUp);
                }
                Err(NoAnswer::Refused(_)) => continue,
                Err(NoAnswer::Panicked(panic)) => {
                    return Err(Interruption::Failure(
                        FailureKind::Panic(index),
                        format!("{name} {panic}"),
                    ));
                }
            };
            own_counts.answered += 1;
            is_compared = first.is_some();
            let is_thorough = self.focus.is_some();
            let (other, claim) = first.get_or_insert((
                index,
                SolverAnswer { solver: factory, grid, answer, is_thorough },
            ));
            if claim.answer != answer {
                let message = format!(
                    "{} says {}, and {name} says {answer}",
                    claim.solver.name, claim.answer
                );
                return Err(Interruption::Failure(
                    FailureKind::Disagreement(*other, index),
                    message,
                ));
            }
        }
        counts.compared += u64::from(is_compared);
        // Where nobody else could answer, the plan is all that there is to check against.
        let is_alone = !is_compared && !self.has_programs;
        if let Some((index, claim)) =
            first.filter(|_| check_level > CheckLevel::Answers || is_alone)
        {
            self.examine(FailureKind::Plan(index), &claim, |claim| claim.check_plan(self.problem))?;
            self.examine(FailureKind::Turning(index), &claim, SolverAnswer::check_turning)?;
            self.examine(
                FailureKind::WallRemoval(index),
                &claim,
                SolverAnswer::check_wall_removal,
            )?;
            counts.examined += 1;
            counts.checked += u64::from(!is_compared);
        }
        counts.checked += u64::from(is_compared);
        Ok(())
    }

    fn examine<'c>(
        &self,
        kind: FailureKind,
        claim: &SolverAnswer<'c>,
        check: impl Fn(&SolverAnswer<'c>) -> Option<String>,
    ) -> Result<(), Interruption> {
        let complaint =
            self.focus.is_none_or(|focus| *focus == kind).then(|| check(claim)).flatten();
        // A check that was cut short says nothing about the solver, whatever it returned.
        deadline::check().or(Err(Interruption::TimeUp))?;
        complaint.map_or(Ok(()), |complaint| {
            Err(Interruption::Failure(kind, format!("{} {complaint}", claim.solver.name)))
        })
    }
}

/// `reference` can take many seconds at full size, so it plays only where it is quick.
pub(crate) fn is_affordable(solver: SolverFactory, grid: &Grid, check_level: CheckLevel) -> bool {
    let budget = if check_level == CheckLevel::Full { FULL_BUDGET } else { DEFAULT_BUDGET };
    solver.name != REFERENCE || estimated_ns(solver, grid) <= Duration::from_nanos(budget)
}

fn estimated_ns(solver: SolverFactory, grid: &Grid) -> Duration {
    Duration::from_nanos((solver.estimated_ns)(grid))
}

#[derive(Clone, Default)]
pub(crate) struct StressCounts {
    pub(crate) cases: u64,
    /// In the order of the contestants.
    pub(crate) contestants: Vec<ContestantCounts>,
    /// The cases whose plan was replayed, and which had the metamorphic checks.
    pub(crate) examined: u64,
    /// The cases in which some answer was compared with another.
    pub(crate) compared: u64,
    /// The cases that had either kind of check.
    pub(crate) checked: u64,
    /// The given tests that were checked to their end.
    pub(crate) given: u64,
    /// The valid edits of them.
    pub(super) mutants: u64,
    /// The inputs that were left out, because the reference was too slow for them.
    pub(crate) unanswered: u64,
    /// The size of the largest case.
    pub(crate) largest: Option<CaseSize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ContestantCounts {
    pub(crate) answered: u64,
    /// The cases that it was left out of, because each would have taken much of the run's time.
    pub(crate) spared: u64,
    /// Whether it was still working on a case when the time was up.
    pub(crate) ran_out_of_time: bool,
}

impl StressCounts {
    pub(super) fn new(contestants: usize) -> Self {
        Self { contestants: vec![ContestantCounts::default(); contestants], ..Self::default() }
    }

    pub(super) fn add_case(&mut self, size: CaseSize) {
        self.cases += 1;
        self.note_size(size);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.cases += other.cases;
        self.examined += other.examined;
        self.compared += other.compared;
        self.checked += other.checked;
        self.given += other.given;
        self.mutants += other.mutants;
        self.unanswered += other.unanswered;
        other.largest.into_iter().for_each(|size| self.note_size(size));
        self.contestants.resize(
            self.contestants.len().max(other.contestants.len()),
            ContestantCounts::default(),
        );
        for (ours, theirs) in self.contestants.iter_mut().zip(&other.contestants) {
            ours.answered += theirs.answered;
            ours.spared += theirs.spared;
            ours.ran_out_of_time |= theirs.ran_out_of_time;
        }
    }

    /// Whether any answer was held against something, so that "no disagreement" means anything.
    pub(crate) fn has_checked(&self) -> bool {
        self.checked > 0
    }

    fn note_size(&mut self, size: CaseSize) {
        if self.largest.is_none_or(|largest| largest.amount() < size.amount()) {
            self.largest = Some(size);
        }
    }
}
