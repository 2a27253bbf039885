//! Runs a program on a test, and rules on the run.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::checker::Checker;
use super::comparison::{LetterCase, first_difference};
use super::mistake_matcher::MistakeMatcher;
use super::process::{Execution, ExitReason, ResourceLimits, Runner};
use super::program::Program;
use super::verdict::Ruling;
use crate::grid::Grid;
use crate::problem::{Answer, Problem};

/// An output may be this many bytes longer than twice the expected one.
const SPARE_OUTPUT: usize = 8 << 20;

/// One input, and the output that it should give.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) input: Vec<u8>,
    pub(crate) expected: Vec<u8>,
    /// If the problem is a built-in one, a message can name the case that is wrong.
    pub(crate) problem: Option<Problem>,
}

impl Test {
    /// The file that the contest would send for `grids`, whose right answers are `answers`.
    pub(crate) fn of(problem: Problem, grids: &[Grid], answers: &[Answer]) -> Self {
        let input = problem.input(grids).into_bytes();
        Self { input, expected: problem.outputs(answers), problem: Some(problem) }
    }

    /// A test of a problem whose format gridmill does not know.
    pub(crate) fn raw(input: Vec<u8>, expected: Vec<u8>) -> Self {
        Self { input, expected, problem: None }
    }
}

/// How an output is compared with the expected one.
#[derive(Clone)]
pub(crate) enum Comparator {
    /// The words must be the same. Spaces and line ends do not matter.
    Words,
    /// The same, and neither does the case of ASCII letters.
    WordsIgnoringCase,
    /// Another program decides.
    Checker(Arc<Checker>),
}

/// The settings that a problem file gives, for options that the command line leaves out.
#[derive(Clone, Default)]
pub(crate) struct RunDefaults {
    pub(crate) time_limit: Option<Duration>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) checker: Option<Program>,
}

/// A program under test, with its limits and the comparison that its outputs must pass.
pub(crate) struct Tester {
    program: Program,
    limits: ResourceLimits,
    comparator: Comparator,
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
        comparator: Comparator,
    ) -> Result<Self> {
        Ok(Self { runner: Runner::new(&program)?, program, limits, comparator })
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
        let execution = self.runner.run(&self.program, &test.input, limits, output_limit)?;
        let output = &execution.stdout;
        let mismatch = match &self.comparator {
            _ if execution.exit_reason != ExitReason::Finished => None,
            Comparator::Words => first_difference(test, output, LetterCase::Exact),
            Comparator::WordsIgnoringCase => first_difference(test, output, LetterCase::Ignored),
            Comparator::Checker(checker) => checker.check(test, output, self.limits.time)?,
        };
        let ruling = Ruling::on(&execution, limits, output_limit, mismatch);
        Ok(TestResult { execution, ruling })
    }

    /// Runs the program on an `input` whose right output is not known, so any output is accepted.
    pub(crate) fn run_unchecked(&self, input: &[u8]) -> Result<TestResult> {
        let output_limit = 2 * input.len() + SPARE_OUTPUT;
        let execution = self.runner.run(&self.program, input, self.limits, output_limit)?;
        Ok(TestResult {
            ruling: Ruling::on(&execution, self.limits, output_limit, None),
            execution,
        })
    }

    /// A matcher for this program's outputs, which compares them as [`Self::test`] does.
    pub(crate) fn mistake_matcher(&self, problem: Problem) -> MistakeMatcher {
        let mut matcher = MistakeMatcher::all(problem);
        match self.comparator {
            Comparator::Words => {}
            Comparator::WordsIgnoringCase => matcher.letter_case = LetterCase::Ignored,
            // What a checker accepts need not be our answer, so a difference proves no mistake.
            Comparator::Checker(_) => matcher.dismiss(),
        }
        matcher
    }
}
