//! One file's cases, with the output that they should give.

use std::cell::OnceCell;

use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::parse::{AnswerReader, Buffer, Diagnostic, same_words};
use crate::problem::Problem;
use crate::problem::{Answer, BeyondLimits};
use crate::support::pipeline::Flow;

/// An answer file is read this far past the number of cases, which is enough to differ.
const SURPLUS_ANSWERS: usize = 1;

pub(super) struct Test {
    pub(super) problem: Problem,
    pub(super) grids: Vec<Grid>,
    /// The answer file's words, or else our own output.
    pub(super) expected: Vec<u8>,
    answers: OnceCell<Result<Vec<Answer>, BeyondLimits>>,
}

impl Test {
    pub(super) fn read(
        input: &Input,
        forced: Option<Problem>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Diagnostic> {
        let (mut grids, mut found) = (Vec::new(), None);
        let diagnostics = input.read_cases(forced, |problem, grid| {
            found = Some(problem);
            grids.push(grid.clone());
            Flow::Continue(())
        });
        warnings.extend(diagnostics.warnings.iter().map(|warning| warning.in_file(&input.name())));
        let problem = match (diagnostics.fault, found) {
            (None, Some(problem)) => problem,
            (fault, _) => {
                return Err(fault.unwrap_or_else(|| Diagnostic::general("it holds no case")));
            }
        };
        let mut test = Self { problem, grids, expected: Vec::new(), answers: OnceCell::new() };
        test.expected = match input.answer() {
            Some(file) => test.read_expected(&file, warnings).map_err(|fault| {
                Diagnostic::general(format!("the answer file {}", fault.in_file(&file.name())))
            })?,
            None => problem.outputs(
                test.answers().map_err(|refusal| Diagnostic::general(refusal.to_string()))?,
            ),
        };
        Ok(test)
    }

    /// Our own answers, which are worked out only when they are needed.
    pub(super) fn answers(&self) -> Result<&[Answer], &BeyondLimits> {
        self.answers.get_or_init(|| self.problem.answers(&self.grids)).as_deref()
    }

    pub(super) fn agrees_with_us(&self, output: &[u8]) -> bool {
        self.answers().is_ok_and(|answers| same_words(&self.problem.outputs(answers), output))
    }

    fn read_expected(
        &self,
        file: &Input,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let source = file.open().map_err(|error| Diagnostic::unreadable(&error))?;
        let mut reader = AnswerReader::new(source, self.problem, Buffer::default());
        warnings.extend(reader.warning.as_ref().map(|warning| warning.in_file(&file.name())));
        let mut expected = Vec::new();
        for _ in 0..self.grids.len() + SURPLUS_ANSWERS {
            reader.read_into(&mut expected)?;
            expected.push(b'\n');
        }
        Ok(expected)
    }
}
