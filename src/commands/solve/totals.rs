//! The totals of a chunk or of a whole run.

use std::sync::Arc;

use crate::results::{Check, Record};

const SLOWEST_KEPT: usize = 3;

#[derive(Default)]
pub(crate) struct Totals {
    /// By [`Outcome::index`](crate::results::Outcome::index).
    pub(crate) outcomes: [u64; 4],
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) missing: u64,
    /// The rows without an answer.
    pub(super) unanswered: u64,
    has_unreadable_answer_file: bool,
    /// Slowest first. Of two that took the same time, the earlier comes first.
    pub(crate) slowest: Vec<TimedCase>,
}

pub(crate) struct TimedCase {
    pub(crate) nanoseconds: u64,
    pub(crate) file: Arc<str>,
    pub(crate) case: u64,
}

impl Totals {
    #[inline]
    pub(super) fn add(&mut self, record: &Record) {
        self.outcomes[record.outcome.index()] += 1;
        self.unanswered += u64::from(record.answer().is_none());
        self.has_unreadable_answer_file |= record.check == Some(Check::Unreadable);
        match record.check {
            Some(Check::Pass) => self.passed += 1,
            Some(Check::Fail | Check::Unreadable) => self.failed += 1,
            Some(Check::Missing) => self.missing += 1,
            None => {}
        }
        if let Some((measures, case)) = record.measures.zip(record.case)
            && self.is_among_slowest(measures.solve_ns)
        {
            self.rank(TimedCase {
                nanoseconds: measures.solve_ns,
                file: record.file.clone(),
                case,
            });
        }
    }

    /// Adds the totals of the rows that follow these.
    pub(super) fn append(&mut self, next: Self) {
        self.outcomes.iter_mut().zip(next.outcomes).for_each(|(count, more)| *count += more);
        self.passed += next.passed;
        self.failed += next.failed;
        self.missing += next.missing;
        self.unanswered += next.unanswered;
        self.has_unreadable_answer_file |= next.has_unreadable_answer_file;
        for case in next.slowest {
            if self.is_among_slowest(case.nanoseconds) {
                self.rank(case);
            }
        }
    }

    pub(crate) fn rows(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    /// Whether an input, an answer file or a solver failed, as opposed to an answer being wrong.
    pub(crate) fn has_trouble(&self) -> bool {
        self.unanswered > 0 || self.has_unreadable_answer_file
    }

    #[inline]
    fn is_among_slowest(&self, nanoseconds: u64) -> bool {
        nanoseconds > self.slowest.get(SLOWEST_KEPT - 1).map_or(0, |case| case.nanoseconds)
    }

    fn rank(&mut self, case: TimedCase) {
        let rank = self.slowest.partition_point(|other| other.nanoseconds >= case.nanoseconds);
        self.slowest.insert(rank, case);
        self.slowest.truncate(SLOWEST_KEPT);
    }
}
