//! The CSVs that a report is made from, and what could not be read of them.

use anyhow::Error;

use super::text;
use crate::commands::compare::ResultCsv;

const LISTED_FAULTS: usize = 10;

/// A CSV that was read.
pub(super) struct ReportedCsv {
    pub(super) csv: ResultCsv,
    pub(super) rows: u64,
}

/// The rows and files that could not be read.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) count: u64,
    pub(super) first: Vec<String>,
}

impl ReportedCsv {
    /// Whether the two are different shards of one run.
    pub(super) fn is_other_shard_than(&self, other: &Self) -> bool {
        let runs = self.csv.summary().zip(other.csv.summary());
        runs.is_some_and(|(ours, theirs)| ours.is_sibling_of(theirs) && ours.shard != theirs.shard)
    }
}

impl Faults {
    pub(super) fn add(&mut self, fault: &Error) {
        self.count += 1;
        if self.first.len() < LISTED_FAULTS {
            self.first.push(text::message(&format!("{fault:#}")));
        }
    }
}
