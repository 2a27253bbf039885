//! The totals of a run.

use std::sync::Arc;

use crate::results::{Check, Record};

const SLOWEST_KEPT: usize = 3;

#[derive(Default)]
pub(crate) struct Tally {
    /// By [`Outcome::index`](crate::results::Outcome::index).
    pub(crate) outcomes: [u64; 4],
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) missing: u64,
    /// Whether some input, answer file or solver let the run down.
    pub(crate) has_trouble: bool,
    /// Nanoseconds, file and case, slowest first.
    pub(crate) slowest: Vec<(u64, Arc<str>, u64)>,
}

impl Tally {
    pub(crate) fn add(&mut self, record: &Record) {
        self.outcomes[record.outcome.index()] += 1;
        self.has_trouble |= record.answer().is_none() || record.check == Some(Check::Unreadable);
        match record.check {
            Some(Check::Pass) => self.passed += 1,
            Some(Check::Fail | Check::Unreadable) => self.failed += 1,
            Some(Check::Missing) => self.missing += 1,
            None => {}
        }
        if let Some((measures, case)) = record.measures.zip(record.case) {
            let rank = self.slowest.partition_point(|(time, ..)| *time >= measures.solve_ns);
            if rank < SLOWEST_KEPT {
                self.slowest.insert(rank, (measures.solve_ns, record.file.clone(), case));
                self.slowest.truncate(SLOWEST_KEPT);
            }
        }
    }

    pub(crate) fn rows(&self) -> u64 {
        self.outcomes.iter().sum()
    }
}
