//! The cases of one input, for commands that take a file at a time.

use super::Input;
use crate::grid::Grid;
use crate::input::parse::{Buffer, Diagnostic, Reader};
use crate::problem::Problem;
use crate::support::pipeline::Flow;

/// The warnings and the fault that reading an input gave.
#[derive(Default)]
pub(crate) struct Diagnostics {
    pub(crate) warnings: Vec<Diagnostic>,
    /// Why it could not be read to its end.
    pub(crate) fault: Option<Diagnostic>,
}

/// Whether `text` begins with the header and the first cell of some problem's case.
pub(crate) fn starts_like_input(text: &[u8]) -> bool {
    Reader::new(text).starts_like_input().unwrap_or(false)
}

impl Input {
    /// Calls `each` with one case after another, until it returns `Break`. If `forced` is given,
    /// the input is read as that problem.
    pub(crate) fn read_cases(
        &self,
        forced: Option<Problem>,
        mut each: impl FnMut(Problem, &Grid) -> Flow,
    ) -> Diagnostics {
        let mut reader = match self.open() {
            Ok(source) => Reader::with(source, forced, Buffer::default()),
            Err(error) => {
                return Diagnostics {
                    fault: Some(Diagnostic::unreadable(&error)),
                    ..Diagnostics::default()
                };
            }
        };
        let mut grid = Grid::blank();
        let fault = loop {
            match reader.read_into(&mut grid) {
                Ok(Some(problem)) if each(problem, &grid).is_continue() => {}
                Ok(_) => break None,
                Err(error) => break Some(error.diagnostic),
            }
        };
        Diagnostics { warnings: reader.take_warnings(), fault }
    }
}
