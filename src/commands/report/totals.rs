//! The counts at the top of the page, which cover every row of `solve` or of `judge`.

use super::text;
use super::view::{Cell, Total};
use crate::results::read::{CaseRow, Status};
use crate::support::units::bytes;

#[derive(Default)]
pub(super) struct CaseTotals {
    pub(super) rows: u64,
    pub(super) failed: u64,
    /// The rows of `--check` that had no answer file.
    pub(super) unchecked: u64,
    /// The files that could not be read to their end.
    pub(super) invalid: u64,
    solved: u64,
    unreachable: u64,
    checked: u64,
    parse_ns: u64,
    time_ns: u64,
    slowest_ns: Option<u64>,
    peak_memory: Option<u64>,
}

impl CaseTotals {
    pub(super) fn add(&mut self, row: &CaseRow) {
        self.rows += 1;
        self.failed += u64::from(row.status.is_failure());
        self.solved += u64::from(row.status == Status::Solved);
        self.unreachable += u64::from(row.status == Status::Unreachable);
        self.invalid += u64::from(row.status == Status::InvalidInput);
        self.checked += u64::from(row.is_checked == Some(true));
        self.unchecked += u64::from(row.is_checked == Some(false));
        self.parse_ns = self.parse_ns.saturating_add(row.parse_ns.unwrap_or(0));
        self.time_ns = self.time_ns.saturating_add(row.time_ns.unwrap_or(0));
        self.slowest_ns = self.slowest_ns.max(row.time_ns);
        self.peak_memory = self.peak_memory.max(row.memory_bytes);
    }

    pub(super) fn of_solve(&self) -> Vec<Total> {
        let parsing = format!("+ {} parsing", text::time(self.parse_ns));
        vec![
            Total::new("Cases", Cell::count(self.rows)),
            Total::new("Failed", Cell::failures(self.failed).with_share(self.failed, self.rows)),
            Total::new("Solved", self.portion(self.solved)),
            Total::new("Unreachable", self.portion(self.unreachable)),
            Total::new("Answers checked", self.portion(self.checked)),
            Total::new("Time solving", Cell::time(Some(self.time_ns)).with_remark(parsing)),
        ]
    }

    pub(super) fn of_judge(&self) -> Vec<Total> {
        vec![
            Total::new("Runs", Cell::count(self.rows)),
            Total::new("Failed", Cell::failures(self.failed).with_share(self.failed, self.rows)),
            Total::new("Accepted", self.portion(self.rows - self.failed)),
            Total::new("Slowest", Cell::time(self.slowest_ns)),
            Total::new("Peak memory", Cell::measure(self.peak_memory, bytes)),
            Total::new("Wall time", Cell::time(Some(self.time_ns))),
        ]
    }

    fn portion(&self, count: u64) -> Cell {
        Cell::count(count).with_share(count, self.rows)
    }
}
