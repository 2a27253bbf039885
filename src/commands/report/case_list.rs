//! Picks the cases that get a row on the page: the first failures and the slowest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::text;
use crate::exec::Verdict;
use crate::results::{CaseRow, CsvKind, ResultCsv, Status};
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
    /// Its place among all cases.
    place: u64,
    pub(super) listing: Listing,
    pub(super) csv: Rc<ResultCsv>,
    pub(super) row: CaseRow,
}

/// How many cases have failed for one cause, and the first of them.
#[derive(Default)]
pub(super) struct Failures {
    pub(super) count: u64,
    pub(super) first: Vec<ListedCase>,
}

#[derive(Default)]
pub(super) struct CaseList {
    /// Rows and disagreements so far.
    seen: u64,
    pub(super) failures: BTreeMap<Listing, Failures>,
    expected: Vec<ListedCase>,
    /// Of `solve`, and of `judge`.
    slowest: [Smallest<Reverse<u64>, ListedCase, LISTED_SLOWEST>; 2],
}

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

impl CaseList {
    pub(super) fn add(&mut self, csv: &Rc<ResultCsv>, listing: Listing, row: &CaseRow) {
        self.seen += 1;
        let place = self.seen;
        let case = || ListedCase::new(place, listing, csv, row, &row.message);
        if listing.is_failure() {
            self.add_failure(listing, case);
        } else if matches!(listing, Listing::Expected(_)) && self.expected.len() < LISTED_EXPECTED {
            self.expected.push(case());
        }
        // A case that a solver refused has no time to compare.
        if let Some(time) = row.time_ns.filter(|_| row.status != Status::SolverError) {
            self.slowest[usize::from(csv.kind == CsvKind::Judge)].offer(Reverse(time), case);
        }
    }

    /// `answers` says who answered what.
    pub(super) fn add_disagreement(
        &mut self,
        csv: &Rc<ResultCsv>,
        row: &CaseRow,
        answers: impl FnOnce() -> String,
    ) {
        self.seen += 1;
        let place = self.seen;
        let listing = Listing::Disagreement;
        self.add_failure(listing, || ListedCase::new(place, listing, csv, row, &answers()));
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
        let mut chosen: Vec<_> = turns.take(LISTED_FAILURES).chain(&self.expected).collect();
        chosen.extend(self.slowest.iter().flat_map(Smallest::items));
        chosen.order_by_key(|case| case.place);
        chosen.dedup_by_key(|case| case.place);

        let (mut listed, mut others): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|case| case.listing.is_failure());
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
            failures.first.push(case());
        }
    }
}

impl ListedCase {
    fn new(
        place: u64,
        listing: Listing,
        csv: &Rc<ResultCsv>,
        row: &CaseRow,
        message: &str,
    ) -> Self {
        let mut row = row.clone();
        row.message = text::message(message);
        Self { place, listing, csv: csv.clone(), row }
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
