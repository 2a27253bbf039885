//! What can go wrong in a stress run.

use anyhow::Result;

use super::batch::Provenance;
use crate::exec::process::Execution;
use crate::exec::verdict::RunOutcome;
use crate::exec::{CheckFlags, Test, TestResult, Tester, Verdict};
use crate::task::Cases;

/// A kind of failure, with the contestants that it involves. Shrinking keeps it the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    Panic(usize),
    Disagreement(usize, usize),
    /// The best plan breaks a rule, or does not achieve this solver's answer.
    Plan(usize),
    /// Turning or mirroring the grid changes this solver's cost.
    Turning(usize),
    /// Removing a wall raises this solver's cost.
    WallRemoval(usize),
    /// A program gets a verdict other than `AC`.
    Program(usize, RunOutcome),
}

impl FailureKind {
    pub(crate) fn involves(&self, contestant: usize) -> bool {
        match *self {
            Self::Disagreement(first, second) => contestant == first || contestant == second,
            Self::Panic(one)
            | Self::Plan(one)
            | Self::Turning(one)
            | Self::WallRemoval(one)
            | Self::Program(one, _) => contestant == one,
        }
    }

    /// The contestant that fails, if it is a program.
    pub(crate) fn program(&self) -> Option<usize> {
        if let Self::Program(index, _) = *self { Some(index) } else { None }
    }

    /// The verdict, if it is a program that fails.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        if let Self::Program(_, kind) = self { Some(kind.verdict) } else { None }
    }
}

/// An input on which something went wrong.
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    pub(crate) cases: Cases,
    /// The index of the case on which it shows, as far as that is known.
    pub(crate) failing_case: usize,
    /// The group of the problem's tests that the input belongs to.
    pub(super) group: usize,
    pub(crate) provenance: Provenance,
    /// What happened, in a line.
    pub(crate) message: String,
    /// The run, if it is a program that fails.
    pub(crate) run: Option<ProgramRun>,
}

impl Failure {
    pub(crate) fn new(
        kind: FailureKind,
        cases: Cases,
        failing_case: usize,
        message: String,
    ) -> Self {
        Self {
            kind,
            cases,
            failing_case,
            group: 0,
            provenance: Provenance::Made,
            message,
            run: None,
        }
    }

    pub(crate) fn execution(&self) -> Option<&Execution> {
        self.run.as_ref().map(|run| &run.result.execution)
    }

    /// The right output, if a reference or an answer file has given it.
    pub(crate) fn reference_output(&self) -> Option<Vec<u8>> {
        self.run.as_ref()?.expected.clone().filter(|_| !self.cases.format().is_solvable())
    }

    pub(crate) fn is_time_out(&self) -> bool {
        self.kind.verdict() == Some(Verdict::TimeLimit)
    }
}

/// What a program did with a batch.
pub(crate) struct ProgramRun {
    /// `None` if its output was not checked.
    pub(super) expected: Option<Vec<u8>>,
    pub(crate) result: TestResult,
}

impl ProgramRun {
    /// Runs a program on `cases`. Without a `test`, which has their right output, any output passes.
    pub(crate) fn of(tester: &Tester, cases: &Cases, test: Option<&Test>) -> Result<Self> {
        let result = match (test, cases.built_in()) {
            (Some(test), _) => tester.test(test)?,
            // Only a whole test is divided into the runs that the contest would make.
            (None, Some((problem, grids)))
                if grids.len() > cases.format().cases_per_input().max =>
            {
                let expected = problem.outputs(&problem.answers(grids)?);
                tester.test(&cases.test(expected, CheckFlags::default()))?
            }
            (None, _) => tester.run_unchecked(&cases.input())?,
        };
        Ok(Self { expected: test.map(|test| test.expected.clone()), result })
    }

    /// The failure of the `index`th contestant, whose run on `cases` was not accepted.
    pub(crate) fn into_failure(self, index: usize, tester: &Tester, cases: &Cases) -> Failure {
        let ruling = &self.result.ruling;
        let kind = FailureKind::Program(index, ruling.kind());
        let failing_case = ruling.case.unwrap_or(1).clamp(1, cases.len()) - 1;
        let message = complaint(tester, &self.result);
        Failure { run: Some(self), ..Failure::new(kind, cases.clone(), failing_case, message) }
    }
}

/// The words for a run that was not accepted.
pub(super) fn complaint(tester: &Tester, TestResult { ruling, .. }: &TestResult) -> String {
    format!("{} gets {}: {}", tester.program(), ruling.verdict.name(), ruling.message)
}
