//! Runs a program on a test, and rules on the run.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::checker::Checker;
use super::comparison::{LetterCase, Test, first_difference};
use super::mistake_matcher::MistakeMatcher;
use super::process::{Execution, ExitReason, ResourceLimits, Runner};
use super::program::Program;
use super::tool::Tool;
use super::verdict::Ruling;
use crate::problem::Problem;
use crate::support::units::duration;

/// An output may be this many bytes longer than twice the expected one.
const SPARE_OUTPUT: usize = 8 << 20;

/// How an output is compared with the expected one.
#[derive(Clone)]
pub(crate) enum Comparison {
    /// The words must be the same. Spaces and line ends do not matter.
    Words(LetterCase),
    /// Another program decides.
    Checker(Arc<Checker>),
}

impl Comparison {
    pub(crate) fn checker(&self) -> Option<&Tool> {
        if let Self::Checker(checker) = self { Some(&checker.tool) } else { None }
    }
}

/// A program under test, with its limits and the comparison that its outputs must pass.
pub(crate) struct Tester {
    program: Program,
    limits: ResourceLimits,
    comparison: Comparison,
    runner: Runner,
}

pub(crate) struct TestResult {
    pub(crate) execution: Execution,
    pub(crate) ruling: Ruling,
}

impl Tester {
    pub(crate) fn new(
        program: Program,
        limits: ResourceLimits,
        comparison: Comparison,
    ) -> Result<Self> {
        if let Comparison::Checker(checker) = &comparison {
            checker.tool.prepare()?;
        }
        Ok(Self { runner: Runner::new(&program)?, program, limits, comparison })
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        self.limits
    }

    /// Runs the program on `test`. Whatever the program does gets a verdict. An error means that
    /// there is none: the program cannot start, the checker failed, or gridmill was interrupted.
    pub(crate) fn test(&self, test: &Test) -> Result<TestResult> {
        self.test_within(test, self.limits.time)
    }

    /// Like [`Self::test`], with `time` in place of the usual time limit.
    pub(crate) fn test_within(&self, test: &Test, time: Duration) -> Result<TestResult> {
        let limits = ResourceLimits { time, ..self.limits };
        let output_limit = 2 * test.expected.len() + SPARE_OUTPUT;
        let execution = self.run(&test.input, limits, output_limit)?;
        let output = &execution.stdout;
        let mismatch = match &self.comparison {
            _ if execution.exit_reason != ExitReason::Finished => None,
            &Comparison::Words(letter_case) => first_difference(test, output, letter_case),
            Comparison::Checker(_) if test.is_confirmed && *output == test.expected => None,
            Comparison::Checker(checker) => checker.check(test, output, self.limits.time)?,
        };
        let mut ruling = Ruling::on(&execution, limits, output_limit, mismatch);
        if let Some(caveat) = test.caveat.as_ref().filter(|_| !ruling.is_accepted()) {
            ruling.message += &format!("; {caveat}");
        }
        Ok(TestResult { execution, ruling })
    }

    /// Runs the program on an `input` whose right output is not known, so any output is accepted.
    pub(crate) fn run_unchecked(&self, input: &[u8]) -> Result<TestResult> {
        let output_limit = 2 * input.len() + SPARE_OUTPUT;
        let execution = self.run(input, self.limits, output_limit)?;
        Ok(TestResult {
            ruling: Ruling::on(&execution, self.limits, output_limit, None),
            execution,
        })
    }

    fn run(&self, input: &[u8], limits: ResourceLimits, output_limit: usize) -> Result<Execution> {
        let execution = self.runner.run(&self.program, input, limits, output_limit)?;
        ensure!(
            !execution.was_starved(limits),
            "`{}` gets no verdict: it was within its CPU time, but spent {} of its {} waiting for a core; \
             use fewer --jobs, or a machine that is less busy",
            self.program,
            duration(execution.waited),
            duration(execution.wall)
        );
        Ok(execution)
    }
    /// A matcher for this program's outputs, which compares them as [`Self::test`] does.
    pub(crate) fn mistake_matcher(&self, problem: Problem) -> MistakeMatcher {
        let mut matcher = MistakeMatcher::all(problem);
        match self.comparison {
            Comparison::Words(letter_case) => matcher.letter_case = letter_case,
            // What a checker accepts need not be our answer, so a difference proves no mistake.
            Comparison::Checker(_) => matcher.dismiss(),
        }
        matcher
    }
}
