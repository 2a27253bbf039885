//! Runs a program on a test, and rules on the run.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use twox_hash::XxHash3_64;

use super::checker::Checker;
use super::comparison::{Decision, Test, WordRules, first_difference};
use super::executable::{Executable, Identity, Use};
use super::mistake_matcher::MistakeMatcher;
use super::process::{Execution, ExitReason, ResourceLimits, lowered_stack};
use super::program::Program;
use super::tool::{Tool, ToolError};
use super::verdict::{Ruling, waiting};
use crate::problem::Problem;
use crate::support::units::bytes;

/// An output may be this many bytes longer than twice the expected one.
const SPARE_OUTPUT: usize = 8 << 20;

/// A wrong output is remembered only up to this size, so a run with a longer one is repeated.
const MAX_REMEMBERED_OUTPUT: usize = 1 << 20;

/// How an output is compared with the expected one.
#[derive(Clone)]
pub(crate) enum Comparison {
    /// Word by word. A test's own flags fill in what these rules leave at the default.
    Words(WordRules),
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
    /// Why the true time limit may be higher. A time-out is then an error, and no verdict.
    time_doubt: Option<String>,
    comparison: Comparison,
    /// The most bytes that it may print, if the problem says.
    output_limit: Option<usize>,
    executable: Executable,
    /// The results of [`Self::test_once`], by a hash of the test. A run in progress holds its lock.
    results: Mutex<HashMap<u64, Arc<Mutex<Option<TestResult>>>>>,
}

#[derive(Clone)]
pub(crate) struct TestResult {
    pub(crate) execution: Execution,
    pub(crate) ruling: Ruling,
}

impl TestResult {
    /// Turns a run that was given more time into `TLE`, if it took longer than `limits` allow.
    pub(crate) fn apply_time_limit(&mut self, limits: ResourceLimits) {
        if self.execution.time(limits.clock) > limits.time {
            self.execution.exit_reason = ExitReason::TimeLimit;
        }
        if self.execution.exit_reason == ExitReason::TimeLimit {
            self.ruling = Ruling::on(&self.execution, limits, 0, Decision::default());
        }
    }

    /// Adds the run on the `next` part of the same test. The first failure counts. The limits apply
    /// to each run, so the times and the memory are the largest of any.
    fn append(&mut self, next: Self) {
        let whole = &mut self.execution;
        whole.stdout.push(b'\n');
        whole.stdout.extend(next.execution.stdout);
        whole.wall = whole.wall.max(next.execution.wall);
        whole.cpu = whole.cpu.max(next.execution.cpu);
        whole.memory = whole.memory.max(next.execution.memory);
        whole.exit_reason = next.execution.exit_reason;
        if self.ruling.is_accepted() {
            whole.stderr = next.execution.stderr;
            self.ruling = next.ruling;
        }
    }
}

impl Tester {
    /// Builds `program` if it is a source.
    pub(crate) fn new(
        program: Program,
        limits: ResourceLimits,
        output_limit: Option<usize>,
        comparison: Comparison,
    ) -> Result<Self> {
        let executable = Executable::new(&program, limits.memory, Use::Tested)?;
        let results = Mutex::default();
        Ok(Self {
            program,
            limits,
            time_doubt: None,
            comparison,
            output_limit,
            executable,
            results,
        })
    }

    pub(crate) fn set_time_limit(&mut self, time: Duration, doubt: Option<String>) {
        self.time_doubt = doubt;
        self.limits.time = time;
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.executable.identity
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        self.limits
    }

    /// Runs the program on `test`. Whatever the program does gets a verdict. An error means that
    /// there is none: the program cannot start, the checker failed, or gridmill was interrupted.
    pub(crate) fn test(&self, test: &Test) -> Result<TestResult> {
        self.test_within(test, self.limits.time)
    }

    /// Like [`Self::test_within`], but a test that equals an earlier one gets that one's result. Packages
    /// often have a test in several groups. An accepted result lacks the program's output.
    pub(crate) fn test_once(&self, test: &Test, time: Duration) -> Result<TestResult> {
        let mut hasher = XxHash3_64::new();
        (&test.input, &test.expected, &test.flags.arguments).hash(&mut hasher);
        let slot = self.results.lock().entry(hasher.finish()).or_default().clone();
        let mut slot = slot.lock();
        if let Some(result) = &*slot {
            return Ok(result.clone());
        }
        let mut result = self.test_within(test, time)?;
        if result.ruling.is_accepted() {
            (result.execution.stdout, result.execution.stderr) = Default::default();
        }
        *slot = (result.execution.stdout.len() <= MAX_REMEMBERED_OUTPUT).then(|| result.clone());
        Ok(result)
    }

    /// Like [`Self::test`], with `time` in place of the usual time limit.
    pub(crate) fn test_within(&self, test: &Test, time: Duration) -> Result<TestResult> {
        let mut parts = test.parts.iter();
        let mut whole = self.test_part(parts.next().unwrap_or(test), time)?;
        for part in parts {
            // Naming a known mistake takes every output, so a wrong answer does not end the test.
            if whole.execution.exit_reason != ExitReason::Finished {
                break;
            }
            whole.append(self.test_part(part, time)?);
        }
        Ok(whole)
    }

    /// Makes one run of the program, and rules on it.
    fn test_part(&self, test: &Test, time: Duration) -> Result<TestResult> {
        let decide = |output: &[u8]| match &self.comparison {
            Comparison::Words(rules) => {
                let mismatch = first_difference(test, output, rules.over(test.flags.words));
                Ok(Decision { mismatch, ..Decision::default() })
            }
            Comparison::Checker(_) if test.is_confirmed && output == test.expected => {
                Ok(Decision::default())
            }
            Comparison::Checker(checker) => checker.check(test, output, time.max(self.limits.time)),
        };
        let mut result = self.run(&test.input, time, test.expected.len(), &decide)?;
        let ruling = &mut result.ruling;
        if test.cases_before > 0 && !ruling.is_accepted() && ruling.case.is_none() {
            ruling.message += &format!(", in the run from case {}", test.cases_before + 1);
        }
        Ok(result)
    }

    /// Runs the program on an `input` whose right output is not known, so any output is accepted.
    pub(crate) fn run_unchecked(&self, input: &[u8]) -> Result<TestResult> {
        self.run(input, self.limits.time, input.len(), &|_| Ok(Decision::default()))
    }

    /// `expected_bytes` is about how much it should print.
    fn run(
        &self,
        input: &[u8],
        time: Duration,
        expected_bytes: usize,
        decide: &dyn Fn(&[u8]) -> Result<Decision, ToolError>,
    ) -> Result<TestResult> {
        let limits = ResourceLimits { time, ..self.limits };
        let output_limit = self.output_limit.unwrap_or(2 * expected_bytes + SPARE_OUTPUT);
        let execution =
            self.executable.run(&self.executable.arguments, input, limits, output_limit)?;
        if let Some(doubt) = self.doubt(&execution, limits) {
            bail!("`{}` gets no verdict: {doubt}", self.program);
        }
        let decision = match execution.exit_reason {
            ExitReason::Finished => decide(&execution.stdout)?,
            _ => Decision::default(),
        };
        Ok(TestResult { ruling: Ruling::on(&execution, limits, output_limit, decision), execution })
    }

    /// Why the way in which `run` ended may not be the program's own doing.
    fn doubt(&self, run: &Execution, limits: ResourceLimits) -> Option<String> {
        if run.was_starved(limits) {
            return Some(format!(
                "it was within its time limit, but spent {}; use fewer --jobs, or a machine that \
                 is less busy",
                waiting(run)
            ));
        }
        if run.exit_reason == ExitReason::TimeLimit {
            return self.time_doubt.as_ref().map(|doubt| format!("it timed out, but {doubt}"));
        }
        let stack = lowered_stack(limits.memory).filter(|&stack| run.may_have_overflowed(stack))?;
        Some(format!(
            "it crashed, perhaps because the system limits its stack to {}; raise the hard limit \
             that `ulimit -Hs` shows",
            bytes(stack)
        ))
    }

    /// A matcher for this program's outputs, which compares them as [`Self::test`] does.
    pub(crate) fn mistake_matcher(&self, problem: Problem) -> MistakeMatcher {
        let mut matcher = MistakeMatcher::all(problem);
        match self.comparison {
            Comparison::Words(rules) => matcher.rules = rules,
            // What a checker accepts need not be our answer, so a difference proves no mistake.
            Comparison::Checker(_) => matcher.dismiss(),
        }
        matcher
    }
}
