//! Picks the cases that get a row on the page: the first failures and the slowest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::text;
use crate::exec::Verdict;
use crate::results::{CaseRow, CsvKind, Status};
use crate::support::order::Order;
use crate::support::stats::Smallest;
use crate::support::units::{counted, grouped};

const LISTED_FAILURES: usize = 1000;
/// For each of `solve` and `judge`, since any process is slower than any case solved in memory.
const LISTED_SLOWEST: usize = 250;

/// The failures that a package expects are listed too, so that the filter finds them.
const LISTED_EXPECTED: usize = 250;

/// What a case is listed as. The order is that of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listing {
    /// Two solvers, or two runs, gave different answers.
    Disagreement,
    Ended(Status),
    /// A submission failed in a way that its package expects or allows.
    Expected(Status),
}

pub(super) struct ListedCase {
    pub(super) listing: Listing,
    /// The CSV that its row is in.
    pub(super) source: usize,
    pub(super) row: CaseRow,
}

/// The cases that are listed for one cause.
#[derive(Default)]
pub(super) struct Failures {
    pub(super) count: u64,
    /// The first of them, each with its place among all cases.
    first: Vec<(u64, ListedCase)>,
}

#[derive(Default)]
pub(super) struct CaseList {
    /// Rows and disagreements so far.
    seen: u64,
    pub(super) failures: BTreeMap<Listing, Failures>,
    /// The first expected failures, each with its place among all cases.
    expected: Vec<(u64, ListedCase)>,
    /// Of `solve`, and of `judge`.
    slowest: [Slowest; 2],
}

/// Cases with their places among all cases, by falling time and then by place.
type Slowest = Smallest<(Reverse<u64>, u64), (u64, ListedCase), LISTED_SLOWEST>;

impl Listing {
    pub(super) fn is_failure(self) -> bool {
        match self {
            Self::Disagreement => true,
            Self::Ended(status) => status.is_failure(),
            Self::Expected(_) => false,
        }
    }

    /// The verdict that the page's filter finds it by, such as `WA`. It may be empty.
    pub(super) fn verdict(self) -> &'static str {
        match self {
            Self::Ended(status) | Self::Expected(status) => {
                status.verdict().map_or("", Verdict::name)
            }
            Self::Disagreement => "",
        }
    }

    pub(super) fn label(self) -> String {
        match self {
            Self::Disagreement => "disagreement".to_owned(),
            Self::Ended(status) => status.label().to_owned(),
            Self::Expected(status) => format!("expected {}", status.label()),
        }
    }
}

impl Failures {
    pub(super) fn examples(&self) -> impl Iterator<Item = &ListedCase> {
        self.first.iter().take(3).map(|(_, case)| case)
    }
}

impl CaseList {
    pub(super) fn add(&mut self, kind: CsvKind, source: usize, listing: Listing, row: &CaseRow) {
        self.seen += 1;
        let place = self.seen;
        let case = || ListedCase::new(listing, source, row, &row.message);
        if listing.is_failure() {
            self.add_failure(listing, case);
        } else if matches!(listing, Listing::Expected(_)) && self.expected.len() < LISTED_EXPECTED {
            self.expected.push((place, case()));
        }
        // A case that a solver refused has no time to compare.
        if let Some(time) = row.time_ns.filter(|_| row.status != Status::SolverError) {
            let slowest = &mut self.slowest[usize::from(kind == CsvKind::Judge)];
            slowest.offer((Reverse(time), place), || (place, case()));
        }
    }

    /// `answers` says who answered what.
    pub(super) fn add_disagreement(
        &mut self,
        source: usize,
        row: &CaseRow,
        answers: impl FnOnce() -> String,
    ) {
        self.seen += 1;
        let listing = Listing::Disagreement;
        self.add_failure(listing, || ListedCase::new(listing, source, row, &answers()));
    }

    pub(super) fn disagreements(&self) -> u64 {
        self.failures.get(&Listing::Disagreement).map_or(0, |failures| failures.count)
    }

    /// The failures by cause and in input order, then the other cases from the slowest down.
    pub(super) fn listed(&self) -> Vec<&ListedCase> {
        // The causes take turns, so that a flood of one cannot hide another.
        let turns = (0..LISTED_FAILURES).flat_map(|turn| {
            self.failures.values().filter_map(move |failures| failures.first.get(turn))
        });
        let slowest = self.slowest.iter().flat_map(Smallest::items);
        let chosen: BTreeMap<u64, &ListedCase> = turns
            .take(LISTED_FAILURES)
            .chain(&self.expected)
            .chain(slowest)
            .map(|(place, case)| (*place, case))
            .collect();

        let (mut listed, mut others): (Vec<_>, Vec<_>) =
            chosen.into_values().partition(|case| case.listing.is_failure());
        listed.order_by_key(|case| case.listing);
        others.order_by_key(|case| Reverse(case.row.time_ns));
        listed.extend(others);
        listed
    }

    /// Says how much of the whole `listed` is.
    pub(super) fn coverage(&self, listed: &[&ListedCase]) -> String {
        let left_out = self.seen - listed.len() as u64;
        if left_out == 0 {
            return "Every case is listed.".to_owned();
        }
        let failing = listed.iter().filter(|case| case.listing.is_failure()).count() as u64;
        let failures = match self.failures.values().map(|failures| failures.count).sum() {
            0 => String::new(),
            all if all == failing => "every failure and ".to_owned(),
            all => format!("{} of {} and ", grouped(failing), counted(all, "failure")),
        };
        let expected = match self.expected.len() as u64 {
            0 => String::new(),
            count => format!("{} and ", counted(count, "expected failure")),
        };
        format!(
            "Listed: {failures}{expected}the {LISTED_SLOWEST} slowest cases of each command. \
             Left out here, but counted above: {}.",
            counted(left_out, "case")
        )
    }

    fn add_failure(&mut self, listing: Listing, case: impl FnOnce() -> ListedCase) {
        let failures = self.failures.entry(listing).or_default();
        failures.count += 1;
        if failures.first.len() < LISTED_FAILURES {
            failures.first.push((self.seen, case()));
        }
    }
}

impl ListedCase {
    fn new(listing: Listing, source: usize, row: &CaseRow, message: &str) -> Self {
        let mut row = row.clone();
        row.message = text::message(message);
        Self { listing, source, row }
    }

    /// A disagreement has no one time or answer, and a refused case has no time to speak of.
    pub(super) fn time(&self) -> Option<u64> {
        let has_time =
            ![Listing::Disagreement, Listing::Ended(Status::SolverError)].contains(&self.listing);
        self.row.time_ns.filter(|_| has_time)
    }

    pub(super) fn cost(&self) -> Option<u64> {
        self.row.cost().filter(|_| self.listing != Listing::Disagreement)
    }
}
