//! The batch of cases that a worker holds between reading them and reporting on them. It may come
//! from many files.

use std::ops::Range;
use std::time::Duration;

use crate::grid::Grid;
use crate::input::Expectation;
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::results::{Outcome, Record};

/// A grid keeps its memory for the next batch unless its cells times its place in the batch exceed
/// this. So the first always does, and all together keep a few megabytes at most.
const KEPT_CELLS: usize = 1 << 22;

/// What is done with each case.
#[derive(Clone, Copy, Default)]
pub(super) struct Settings {
    /// Overrides the guess of the problem.
    pub(super) problem: Option<Problem>,
    pub(super) check: bool,
    pub(super) verify: bool,
    pub(super) time_limit: Option<Duration>,
    /// How many more times it is solved after the first, to find its shortest time.
    pub(super) extra_attempts: u64,
}

#[derive(Default)]
pub(super) struct ParsedCases {
    pub(super) cases: Vec<ParsedCase>,
    /// The grid of each case, and then spare ones whose memory is used again.
    pub(super) grids: Vec<Grid>,
    pub(super) rows: Vec<Row>,
}

/// A case, or a fault in the place of one.
pub(super) struct ParsedCase {
    /// The number of its input.
    pub(super) input: usize,
    /// The [`Problem::index`] of its problem. `None` for a fault.
    pub(super) lineup: Option<usize>,
    /// Its places in [`ParsedCases::rows`]: one for each contestant, or just one for a fault.
    pub(super) rows: Range<usize>,
    /// Roughly the nanoseconds that it takes.
    pub(super) load: u64,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) expectation: Option<Expectation>,
    pub(super) is_last: bool,
}

/// What one contestant makes of one case.
pub(super) struct Row {
    pub(super) record: Record,
    /// Whether its time may include a delay that is not the solver's.
    pub(super) is_doubtful: bool,
    /// Whether it is among the slowest that its worker has seen.
    pub(super) is_slow: bool,
    /// The lines of a program's standard error that show why it failed.
    pub(super) details: Vec<String>,
}

impl ParsedCases {
    /// Keeps only the first `count` cases.
    pub(super) fn truncate(&mut self, count: usize) {
        // One grid more than there are cases may have been read into.
        let used = self.grids.iter_mut().enumerate().take(self.cases.len() + 1).skip(count);
        for (place, grid) in used {
            if grid.area().saturating_mul(place) > KEPT_CELLS {
                *grid = Grid::blank();
            }
        }
        self.cases.truncate(count);
        self.rows.truncate(self.cases.last().map_or(0, |case| case.rows.end));
    }
}

impl Row {
    #[inline]
    pub(super) fn new(record: Record) -> Self {
        Self { record, is_doubtful: false, is_slow: false, details: Vec::new() }
    }

    #[inline]
    pub(super) fn time_ns(&self) -> u64 {
        self.record.measures.map_or(0, |measures| measures.solve_ns)
    }

    /// Enters `time`, unless an earlier attempt was quicker.
    #[inline]
    pub(super) fn note_time(&mut self, time: Duration) {
        let time = time.as_nanos() as u64;
        if let Some(measures) = &mut self.record.measures
            && (measures.solve_ns == 0 || time < measures.solve_ns)
        {
            measures.solve_ns = time;
        }
    }

    /// Takes its answer away, for the reason in `message`.
    pub(super) fn fail(&mut self, message: String) {
        self.record.outcome = Outcome::Error;
        self.record.diagnostic = Some(Diagnostic::general(message).into());
    }
}
