//! Picks the cases that get a row on the page: the first failures and the slowest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::outcome::Outcome;
use crate::support::units::{counted, grouped};

const LISTED_FAILURES: usize = 1000;
/// For each command, since any process outlasts any case solved in memory.
const LISTED_SLOWEST: usize = 250;

/// One row of the table of cases, with its text already cut to size.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) outcome: Outcome,
    pub(super) file: String,
    pub(super) number: Option<u64>,
    pub(super) problem: String,
    pub(super) solver: String,
    pub(super) size: Option<(u64, u64)>,
    pub(super) answer: Option<u64>,
    pub(super) time: Option<u64>,
    pub(super) message: String,
}

/// The command that ran a case.
#[derive(Clone, Copy)]
pub(super) enum Runner {
    Solve,
    Judge,
}

/// The failures with one cause.
#[derive(Default)]
pub(super) struct Failures {
    pub(super) count: u64,
    /// The first of them, by their place among all cases.
    first: Vec<(u64, Case)>,
}

impl Failures {
    pub(super) fn examples(&self) -> impl Iterator<Item = &Case> {
        self.first.iter().take(3).map(|(_, case)| case)
    }
}

#[derive(Default)]
pub(super) struct Cases {
    count: u64,
    failures: BTreeMap<Outcome, Failures>,
    /// For each [`Runner`], by falling time and then by place.
    slowest: [BTreeMap<(Reverse<u64>, u64), Case>; 2],
}

impl Cases {
    /// Counts a case. Few are kept, so `describe` is called only for those.
    pub(super) fn add(
        &mut self,
        runner: Runner,
        outcome: Outcome,
        time: Option<u64>,
        describe: impl Fn() -> Case,
    ) {
        self.count += 1;
        if outcome.is_failure() {
            let failures = self.failures.entry(outcome).or_default();
            failures.count += 1;
            if failures.first.len() < LISTED_FAILURES {
                failures.first.push((self.count, describe()));
            }
        }
        let Some(time) = time else { return };
        let slowest = &mut self.slowest[runner as usize];
        let rank = (Reverse(time), self.count);
        if slowest.len() < LISTED_SLOWEST || slowest.keys().next_back() > Some(&rank) {
            slowest.insert(rank, describe());
            if slowest.len() > LISTED_SLOWEST {
                slowest.pop_last();
            }
        }
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn failed(&self) -> u64 {
        self.failures.values().map(|failures| failures.count).sum()
    }

    pub(super) fn failures(&self) -> &BTreeMap<Outcome, Failures> {
        &self.failures
    }

    /// The failures by cause and in input order, then the other cases from the slowest down.
    pub(super) fn listed(&self) -> Vec<&Case> {
        // The causes take turns, so that a flood of one cannot hide another.
        let turns = (0..LISTED_FAILURES).flat_map(|turn| {
            self.failures.values().filter_map(move |failures| failures.first.get(turn))
        });
        let mut chosen: BTreeMap<u64, &Case> =
            turns.take(LISTED_FAILURES).map(|(place, case)| (*place, case)).collect();
        chosen.extend(self.slowest.iter().flatten().map(|(&(_, place), case)| (place, case)));

        let (mut listed, mut sound): (Vec<_>, Vec<_>) =
            chosen.into_values().partition(|case| case.outcome.is_failure());
        listed.sort_by_key(|case| case.outcome);
        sound.sort_by_key(|case| Reverse(case.time));
        listed.extend(sound);
        listed
    }

    /// Says how much of the whole `listed` is.
    pub(super) fn coverage(&self, listed: &[&Case]) -> String {
        let left_out = self.count - listed.len() as u64;
        if left_out == 0 {
            return "Every case is listed.".to_owned();
        }
        let failing = listed.iter().filter(|case| case.outcome.is_failure()).count() as u64;
        let failures = match self.failed() {
            0 => String::new(),
            all if all == failing => "every failure and ".to_owned(),
            all => format!("{} of {} and ", grouped(failing), counted(all, "failure")),
        };
        format!(
            "Listed: {failures}the {LISTED_SLOWEST} slowest cases of each command. \
             Left out here, but counted above: {}.",
            counted(left_out, "case")
        )
    }
}
