//! What can go wrong in a stress run.

use anyhow::Result;

use super::batch::Generated;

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
    /// Whether the input is a test that the user or the problem gave.
    pub(crate) is_given: bool,
    /// What happened, in a line.
    pub(crate) message: String,
    /// The run, if it is a program that fails.
    pub(crate) run: Option<ProgramRun>,
    /// How the user's generator made the input, unless it has been edited since.
    pub(crate) generated: Option<Generated>,
}

/// What a program did with a batch.
pub(crate) struct ProgramRun {
    /// `None` if its output was not checked.
    pub(crate) expected: Option<Vec<u8>>,

    pub(crate) result: TestResult,
}

impl Failure {
    /// The first two solvers disagreed on `cases` or one panicked, and new ones of their kind do
    /// not.
    pub(crate) fn unrepeated(cases: &Cases) -> Self {
        let message =
            "a solver that had seen earlier inputs panicked or disagreed with the other".to_owned();
        Self {
            kind: FailureKind::Disagreement(0, 1),
            cases: cases.clone(),
            failing_case: 0,
            message,
            run: None,
            generated: None,
            group: 0,
            is_given: false,
        }
    }

    /// The lines of a program's standard error that show why it crashed.
    pub(crate) fn details(&self) -> &[String] {
        self.run.as_ref().map_or(&[], |run| &run.result.ruling.details)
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

/// Runs the `index`th contestant, which is a program, on `cases`. Without a `test`, which holds
/// their right output, any output passes.
pub(crate) fn run_program(
    index: usize,
    tester: &Tester,
    cases: &Cases,
    test: Option<&Test>,
) -> Result<Result<ProgramRun, Box<Failure>>> {
    let result = match test {
        Some(test) => tester.test(test)?,
        None => match cases.built_in() {
            // Only a whole test is divided into the runs that the contest would make.
            Some((problem, grids)) if grids.len() > cases.format().cases_per_input().max => {
                let expected = problem.outputs(&problem.answers(grids)?);
                tester.test(&cases.test(expected, CheckFlags::default()))?
            }
            _ => tester.run_unchecked(&cases.input())?,
        },
    };
    let run = ProgramRun { expected: test.map(|test| test.expected.clone()), result };
    let ruling = &run.result.ruling;
    if ruling.is_accepted() {
        return Ok(Ok(run));
    }
    Ok(Err(Box::new(Failure {
        kind: FailureKind::Program(index, ruling.kind()),
        cases: cases.clone(),
        failing_case: ruling.case.unwrap_or(1).clamp(1, cases.len()) - 1,
        message: format!("{} gets {}: {}", tester.program(), ruling.verdict.name(), ruling.message),
        run: Some(run),
        generated: None,
        group: 0,
        is_given: false,
    })))
}
