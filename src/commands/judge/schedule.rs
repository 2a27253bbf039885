//! Decides which of a program's runs are needed, and how long each may go on.
//!
//! A run is skipped only if no verdict there could matter: the group has stopped counting at an
//! earlier failure, every verdict is permitted, and every verdict that is required has been seen.
//!
//! The ICPC format orders tests by name, letter by letter, while a corpus is in natural order. So
//! a failure must be earlier in both orders. The rows are then the same with any number of jobs.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use crate::cli::HUNG_AFTER;
use crate::exec::Verdict;
use crate::input::corpus::Corpus;
use crate::results::JudgeRow;
use crate::results::grading::{Expectation, GradingRecord, Requirement, TestName};

/// It serves one pass over the inputs.
pub(super) struct Schedule<'a> {
    pub(super) record: &'a GradingRecord,
    /// For each input.
    tests: Vec<ScheduledTest<'a>>,
    /// For each program.
    programs: Vec<ScheduledProgram<'a>>,
    /// Whether each program stops at its first failure that is not expected of it.
    fail_fast: bool,
    /// Whether the pass makes only the runs from which the time limit is derived.
    is_timing: bool,
}

struct ScheduledTest<'a> {
    name: &'a TestName,
    /// `None` if its group goes on after a failure.
    position: Option<Position>,
}

#[derive(Clone, Copy)]
struct Position {
    group: usize,
    /// Among the tests of that group.
    rank: usize,
}

struct ScheduledProgram<'a> {
    expectation: &'a Expectation,
    failures: Mutex<Vec<Failure>>,
    /// The input at which `--fail-fast` stops it, as far as is known.
    last_input: AtomicUsize,
    /// The input on which it has got no verdict, after which no other can matter.
    given_up_at: AtomicUsize,
}

struct Failure {
    input: usize,
    verdict: Verdict,
    time: Duration,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(
        record: &'a GradingRecord,
        corpus: &Corpus,
        fail_fast: bool,
        is_timing: bool,
    ) -> Self {
        let mut positions = HashMap::new();
        for (number, group) in record.groups.all().into_iter().enumerate() {
            for (rank, test) in group.tests().enumerate().filter(|_| group.rules.stops_at_failure) {
                positions.insert(&test.name, Position { group: number, rank });
            }
        }
        let tests = corpus.inputs.iter().map(|input| {
            let name = record.test(&input.name());
            ScheduledTest { name, position: positions.get(&name.test).copied() }
        });
        let programs = record.entrants.iter().map(|entrant| ScheduledProgram {
            expectation: &entrant.expectation,
            failures: Mutex::default(),
            last_input: AtomicUsize::new(usize::MAX),
            given_up_at: AtomicUsize::new(usize::MAX),
        });
        Self { record, tests: tests.collect(), programs: programs.collect(), fail_fast, is_timing }
    }

    /// Takes note of the `row` of a run as soon as it is known, so that later ones need not start.
    pub(super) fn note(&self, input: usize, row: &JudgeRow) {
        let Some((ruling, usage)) = row.outcome.as_ref().ok().filter(|_| row.is_failure()) else {
            return;
        };
        let program = &self.programs[row.program];
        let verdict = ruling.verdict;
        program.failures.lock().push(Failure {
            input,
            verdict,
            time: usage.time(self.record.clock),
        });
        if self.fail_fast && !program.expectation.permits(self.tests[input].name, verdict) {
            program.last_input.fetch_min(input, Ordering::Relaxed);
        }
    }

    /// Skips the program's runs after `input`.
    pub(super) fn give_up(&self, program: usize, input: usize) {
        self.programs[program].given_up_at.fetch_min(input, Ordering::Relaxed);
    }

    /// Whether `--fail-fast` has stopped the program before `input`, so that it gets no row.
    pub(super) fn has_stopped(&self, program: usize, input: usize) -> bool {
        input > self.programs[program].last_input.load(Ordering::Relaxed)
    }

    /// Whether a run must wait for the next pass, because the time limit is not known yet. It is
    /// pointless to go on timing a program that has hung.
    pub(super) fn postpones(&self, program: usize, input: usize) -> bool {
        let ScheduledProgram { expectation, failures, .. } = &self.programs[program];
        let is_timed = |input: usize| expectation.must_be_quick_on(self.tests[input].name);
        let has_hung = |it: &Failure| it.verdict == Verdict::TimeLimit && is_timed(it.input);
        self.is_timing && (!is_timed(input) || failures.lock().iter().any(has_hung))
    }

    /// Whether a run gets the row `skipped`.
    pub(super) fn skips(&self, program: usize, input: usize) -> bool {
        let ScheduledProgram { expectation, failures, given_up_at, .. } = &self.programs[program];
        if input > given_up_at.load(Ordering::Relaxed) {
            return true;
        }
        let ScheduledTest { name, position: Some(position) } = self.tests[input] else {
            return false;
        };
        if !Verdict::ALL.into_iter().all(|verdict| expectation.permits(name, verdict)) {
            return false;
        }
        let failures = failures.lock();
        let earlier = || failures.iter().filter(|failure| failure.input < input);
        let stops_group = |failure: &Failure| {
            let failed_at = self.tests[failure.input].position;
            failed_at.is_some_and(|at| at.group == position.group && at.rank < position.rank)
        };
        let is_met = |requirement: &Requirement| {
            requirement.required.is_empty()
                || earlier().any(|it| requirement.is_met_by(self.tests[it.input].name, it.verdict))
        };
        earlier().any(stops_group) && expectation.covering(name).all(is_met)
    }

    /// The time beyond which a run is `TLE`.
    pub(super) fn time_limit(&self) -> Duration {
        if self.is_timing { HUNG_AFTER } else { self.record.time_limit }
    }

    /// How long a run may go on. A submission that must time out gets longer than the limit, until
    /// one of its runs has shown that it is clear of the safety margin.
    pub(super) fn time(&self, program: usize, input: usize) -> Duration {
        let ScheduledProgram { expectation, failures, .. } = &self.programs[program];
        let limit = self.time_limit();
        let must_be_slow = |input: usize| expectation.must_be_slow_on(self.tests[input].name);
        if !must_be_slow(input) {
            return limit;
        }
        let longer = limit.mul_f64(self.record.margins.above);
        // A program that sleeps is stopped with less CPU time than the limit.
        let is_clear = |it: &Failure| {
            it.verdict == Verdict::TimeLimit
                && must_be_slow(it.input)
                && !(limit..longer).contains(&it.time)
        };
        if failures.lock().iter().any(is_clear) { limit } else { longer }
    }
}
