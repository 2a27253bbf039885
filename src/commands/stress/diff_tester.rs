//! Differential testing of one batch: every contestant answers it, until one of them fails.

use std::time::Duration;

use anyhow::Result;

use super::case_source::{CaseBatch, CheckLevel};
use super::counts::StressCounts;
use super::fault::{Failure, Fault, ProgramRun};
use super::oracle::Oracle;
use super::solver_checks::{Interruption, SolverChecks};
use crate::exec::contestant::Contestant;
use crate::exec::{Cases, Test, Tester, Verdict};

pub(crate) struct DiffTester<'a> {
    pub(crate) contestants: Vec<Contestant<'a>>,
    pub(crate) oracle: Oracle,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(crate) patience: Option<Duration>,
}

/// What became of a batch.
pub(super) struct BatchResult {
    pub(super) counts: StressCounts,
    pub(super) failure: Option<Failure>,
    /// The last program's run, if it did not fail.
    pub(super) run: Option<ProgramRun>,
    /// Whether the thread's deadline cut it short.
    pub(super) is_time_up: bool,
}

impl DiffTester<'_> {
    /// With a `focus`, only that fault is looked for, among the contestants that it involves.
    pub(super) fn test(&self, batch: &CaseBatch, focus: Option<&Fault>) -> Result<BatchResult> {
        let mut result = self.test_solvers(batch, focus);
        let mut programs = self.programs(focus).peekable();
        if result.failure.is_some() || result.is_time_up || programs.peek().is_none() {
            return Ok(result);
        }
        // A crash or a broken limit shows without the right output, which may be slow to get.
        let is_output_checked =
            focus.is_none_or(|fault| fault.verdict() == Some(Verdict::WrongAnswer));
        let test = match &batch.expected {
            Some(expected) => Some(Test::raw(batch.cases.input(), expected.clone())),
            None if is_output_checked => self.oracle.test(&batch.cases)?,
            None => None,
        };
        if test.is_none() && is_output_checked {
            return Ok(result);
        }
        if batch.cases.built_in().is_none() {
            batch.cases.sizes().for_each(|size| result.counts.add_case(size));
        }
        result.counts.compared = result.counts.cases;
        for (index, tester) in programs {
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
    fn test_solvers(&self, batch: &CaseBatch, focus: Option<&Fault>) -> BatchResult {
        let counts = StressCounts::new(self.contestants.len());
        let mut result = BatchResult { counts, failure: None, run: None, is_time_up: false };
        let Some((problem, grids)) = batch.cases.built_in() else { return result };
        let solvers = self.involved(focus).filter_map(|(index, who)| {
            who.solver().map(|factory| (index, factory, factory.build()))
        });
        let patience = self.patience.filter(|_| focus.is_none());
        let mut checks = SolverChecks { problem, solvers: solvers.collect(), patience, focus };
        for (culprit, grid) in grids.iter().enumerate() {
            let check_level = batch.check_levels.get(culprit).copied().unwrap_or(CheckLevel::Full);
            let checked = checks.check(grid, check_level, &mut result.counts);
            if let Err(Interruption::TimeUp) = checked {
                return BatchResult { is_time_up: true, ..result };
            }
            result.counts.add_case(grid.size());
            if let Err(Interruption::Fault(fault, message)) = checked {
                let cases = Cases::BuiltIn(problem, grids[..=culprit].to_vec());
                result.failure = Some(Failure { fault, cases, culprit, message, run: None });
                break;
            }
        }
        result
    }

    fn involved(&self, focus: Option<&Fault>) -> impl Iterator<Item = (usize, Contestant<'_>)> {
        let all = self.contestants.iter().copied().enumerate();
        all.filter(move |&(index, _)| focus.is_none_or(|fault| fault.involves(index)))
    }

    fn programs(&self, focus: Option<&Fault>) -> impl Iterator<Item = (usize, &Tester)> {
        self.involved(focus).filter_map(|(index, contestant)| match contestant {
            Contestant::Program(tester) => Some((index, tester)),
            _ => None,
        })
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
        None => tester.run_unchecked(&cases.input())?,
    };
    let run = ProgramRun { expected: test.map(|test| test.expected.clone()), result };
    let ruling = &run.result.ruling;
    if ruling.is_accepted() {
        return Ok(Ok(run));
    }
    Ok(Err(Box::new(Failure {
        fault: Fault::Program(index, ruling.kind()),
        cases: cases.clone(),
        culprit: ruling.case.unwrap_or(1).clamp(1, cases.len()) - 1,
        message: format!("{} gets {}: {}", tester.program(), ruling.verdict.name(), ruling.message),
        run: Some(run),
    })))
}
