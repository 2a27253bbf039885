//! Parses the cases of a chunk into a worker's memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::check::Expectation;
use super::stage::SolveStage;
use crate::grid::Grid;
use crate::input::parse::{Diagnostic, Reader};
use crate::problem::Problem;
use crate::results::{Measures, Outcome, Record};

/// Grids with more cells give their memory back after use, unless they are a chunk's first.
const KEPT_AREA: usize = 1 << 14;

/// The cases of one chunk, between being read and being reported.
#[derive(Default)]
pub(super) struct ParsedCases {
    pub(super) cases: Vec<ParsedCase>,
    /// The grid of each case, and then spare ones whose memory is used again.
    pub(super) grids: Vec<Grid>,
    /// The estimated time to solve them all, in nanoseconds.
    pub(super) effort: u64,
    /// The input's number and name.
    input: usize,
    name: Arc<str>,
    /// When the next case began to be parsed, if times are taken.
    clock: Option<Instant>,
}

/// A case, or a fault in the place of one.
pub(super) struct ParsedCase {
    /// It has no answer yet.
    pub(super) record: Record,
    pub(super) effort: u64,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) expectation: Option<Expectation>,
    pub(super) is_last: bool,
}

impl ParsedCases {
    /// Makes it empty, for a chunk of the input with the number `input`.
    pub(super) fn begin(&mut self, stage: &SolveStage, input: usize) {
        let used = self.grids.iter_mut().take(self.cases.len() + 1).skip(1);
        used.filter(|grid| grid.area() > KEPT_AREA).for_each(|grid| *grid = Grid::blank());
        self.cases.clear();
        (self.input, self.name, self.effort) = (input, stage.inputs[input].name().into(), 0);
        self.clock = stage.wanted.times.then(Instant::now);
    }

    /// Reads one case or fault, and keeps it if it is selected. `expect` gives the next expected
    /// answer, if answers are checked.
    #[inline]
    pub(super) fn read_next(
        &mut self,
        stage: &SolveStage,
        reader: &mut Reader,
        expect: &mut dyn FnMut(Problem) -> Option<Expectation>,
    ) {
        if self.grids.len() == self.cases.len() {
            self.grids.push(Grid::blank());
        }
        let is_selected = stage.selection.has_row(self.input, reader.cases());
        let waited = reader.window().waited();
        let read = reader.read_into(&mut self.grids[self.cases.len()]);
        let parse_time = self.lap().saturating_sub(reader.window().waited() - waited);
        let warnings = reader.take_warnings();
        let problem = match read {
            Ok(Some(problem)) => problem,
            Err(error) if is_selected => {
                let record = self.record(stage, error.case, reader.problem());
                return self.push_fault(record, error.diagnostic, warnings);
            }
            Ok(None) | Err(_) => return,
        };
        let expectation = stage.settings.check.then(|| expect(problem)).flatten();
        if expectation.is_some() {
            // Reading the answer file is not part of parsing the next case.
            self.lap();
        }
        let grid = &self.grids[self.cases.len()];
        if !is_selected {
            self.effort += grid.area() as u64;
            return;
        }
        let measures = Measures {
            width: grid.width() as u32,
            height: grid.height() as u32,
            targets: grid.target_count() as u32,
            parse_ns: parse_time.as_nanos() as u64,
            solve_ns: 0,
        };
        let effort = stage.solvers.effort(problem, grid);
        let attempts = stage.settings.extra_attempts.saturating_add(1);
        self.effort = self.effort.saturating_add(effort.saturating_mul(attempts));
        let mut record = self.record(stage, Some(reader.cases()), Some(problem));
        record.measures = Some(measures);
        let is_last = reader.is_finished();
        self.cases.push(ParsedCase { record, effort, warnings, expectation, is_last });
    }

    /// Notes that the input could not be opened.
    pub(super) fn add_unreadable(&mut self, stage: &SolveStage, error: &std::io::Error) {
        if stage.selection.has_row(self.input, 0) {
            let record = self.record(stage, None, stage.settings.problem);
            self.push_fault(record, Diagnostic::unreadable(error), Vec::new());
        }
    }

    fn push_fault(&mut self, mut record: Record, fault: Diagnostic, warnings: Vec<Diagnostic>) {
        record.diagnostic = Some(fault.into());
        self.cases.push(ParsedCase {
            record,
            effort: 0,
            warnings,
            expectation: None,
            is_last: true,
        });
    }

    #[inline]
    fn record(&self, stage: &SolveStage, case: Option<u64>, problem: Option<Problem>) -> Record {
        Record {
            file: self.name.clone(),
            case,
            problem,
            solver: stage.solvers.name(),
            outcome: Outcome::Invalid,
            measures: None,
            check: None,
            diagnostic: None,
        }
    }

    /// The time since the last call.
    #[inline]
    fn lap(&mut self) -> Duration {
        let Some(clock) = &mut self.clock else { return Duration::ZERO };
        let before = std::mem::replace(clock, Instant::now());
        *clock - before
    }
}
