//! Decides which of a submission's runs are needed, and how long each may go on.
//!
//! A run is skipped only if no verdict there could matter: the group has stopped counting at an
//! earlier failure, every verdict is permitted, and every verdict that is required has been seen.
//!
//! The ICPC format orders tests by name, letter by letter, while a corpus is in natural order. So
//! a failure must be earlier in both orders. The rows are then the same with any number of jobs.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;

use crate::exec::Verdict;
use crate::input::corpus::Corpus;
use crate::results::grading::{Expectation, GradingRecord, Requirement, TestName};

/// The default is for a problem without groups, where every run is needed.
#[derive(Default)]
pub(super) struct Schedule<'a> {
    /// For each input.
    tests: Vec<ScheduledTest<'a>>,
    /// For each program.
    programs: Vec<ScheduledProgram<'a>>,
    /// How many times the time limit a submission must take, if it must time out.
    margin: f64,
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
}

struct Failure {
    input: usize,
    verdict: Verdict,
    time: Duration,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(record: &'a GradingRecord, corpus: &Corpus) -> Self {
        let mut positions = HashMap::new();
        for (number, group) in record.groups.all().into_iter().enumerate() {
            for (rank, test) in group.tests().enumerate().filter(|_| group.rules.stops_at_failure) {
                positions.insert(&test.name, Position { group: number, rank });
            }
        }
        let names = corpus.inputs.iter().map(|input| &record.tests[&*input.name()]);
        let test = |name: &'a TestName| ScheduledTest {
            name,
            position: positions.get(&name.test).copied(),
        };
        let expectations = record.entrants.iter().map(|entrant| &entrant.expectation);
        let program = |expectation| ScheduledProgram { expectation, failures: Mutex::default() };
        Self {
            tests: names.map(test).collect(),
            programs: expectations.map(program).collect(),
            margin: record.margins.map_or(1.0, |margins| margins.above.max(1.0)),
        }
    }

    /// Takes note of a run as soon as it has ended, so that later ones need not start.
    pub(super) fn note(&self, program: usize, input: usize, verdict: Verdict, time: Duration) {
        if let Some(program) = self.programs.get(program).filter(|_| verdict != Verdict::Accepted) {
            program.failures.lock().push(Failure { input, verdict, time });
        }
    }

    /// Whether this verdict is no finding, because it is `AC` or the package allows it.
    pub(super) fn permits(&self, program: usize, input: usize, verdict: Verdict) -> bool {
        match self.programs.get(program) {
            Some(program) => program.expectation.permits(self.tests[input].name, verdict),
            None => verdict == Verdict::Accepted,
        }
    }

    /// The test's name, if the program's run on it counts towards a derived time limit.
    pub(super) fn timed_test(&self, program: usize, input: usize) -> Option<&TestName> {
        let expectation = self.programs.get(program)?.expectation;
        Some(self.tests[input].name).filter(|name| expectation.must_be_quick_on(name))
    }

    /// Whether the program has timed out in such a run, so that timing it further is pointless.
    pub(super) fn has_hung(&self, program: usize) -> bool {
        self.programs[program].failures.lock().iter().any(|failure| {
            failure.verdict == Verdict::TimeLimit
                && self.timed_test(program, failure.input).is_some()
        })
    }

    /// Forgets every run that it has taken note of.
    pub(super) fn clear(&self) {
        self.programs.iter().for_each(|program| program.failures.lock().clear());
    }

    pub(super) fn skips(&self, program: usize, input: usize) -> bool {
        if !Verdict::ALL.into_iter().all(|verdict| self.permits(program, input, verdict)) {
            return false;
        }
        let ScheduledTest { name, position: Some(position) } = self.tests[input] else {
            return false;
        };
        let program = &self.programs[program];
        let failures = program.failures.lock();
        let earlier = || failures.iter().filter(|failure| failure.input < input);
        let stops_group = |failure: &Failure| {
            let failed_at = self.tests[failure.input].position;
            failed_at.is_some_and(|at| at.group == position.group && at.rank < position.rank)
        };
        let is_met = |requirement: &Requirement| {
            requirement.required.is_empty()
                || earlier().any(|it| requirement.is_met_by(self.tests[it.input].name, it.verdict))
        };
        earlier().any(stops_group) && program.expectation.covering(name).all(is_met)
    }

    /// How long a run may go on under the time `limit`. A submission that must time out gets longer,
    /// until one of its runs has shown that it is clear of the safety margin.
    pub(super) fn time(&self, program: usize, input: usize, limit: Duration) -> Duration {
        let Some(ScheduledProgram { expectation, failures }) = self.programs.get(program) else {
            return limit;
        };
        let longer = limit.mul_f64(self.margin);
        let must_be_slow = |input: usize| expectation.must_be_slow_on(self.tests[input].name);
        // A program that sleeps is stopped with less CPU time than the limit.
        let is_clear = |it: &Failure| {
            it.verdict == Verdict::TimeLimit
                && must_be_slow(it.input)
                && !(limit..longer).contains(&it.time)
        };
        if must_be_slow(input) && !failures.lock().iter().any(is_clear) { longer } else { limit }
    }
}
