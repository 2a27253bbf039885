//! The ways in which the inputs of a run can be read, and reading their cases without solving them.

use std::sync::Arc;

use super::test_file::{in_answer_file, read_text};
use super::{AnyProblem, Cases, OwnProblem};
use crate::input::corpus::{Diagnostics, Input, Recognition};
use crate::input::parse::{Buffer, Diagnostic, OwnReader, Reader};
use crate::problem::Problem;
use crate::support::pipeline::Flow;

/// How the inputs of a run are read.
#[derive(Clone)]
pub(crate) enum InputFormat {
    /// As cases of this built-in problem, or else of the one that each file is recognised as.
    BuiltIn(Option<Problem>),
    /// As cases of a user's own problem. Its reference stands in for a missing answer file.
    Own(Arc<OwnProblem>),
    /// As bytes that gridmill does not look into. Each input needs an answer file.
    Raw,
}

impl InputFormat {
    pub(crate) fn of(problem: &AnyProblem) -> Self {
        match problem {
            AnyProblem::BuiltIn(problem) => Self::BuiltIn(Some(*problem)),
            AnyProblem::Own(problem) => Self::Own(problem.clone()),
        }
    }

    /// The problem that every input is read as, if there is one.
    pub(crate) fn problem(&self) -> Option<AnyProblem> {
        match self {
            Self::BuiltIn(problem) => problem.map(AnyProblem::BuiltIn),
            Self::Own(problem) => Some(AnyProblem::Own(problem.clone())),
            Self::Raw => None,
        }
    }

    /// How a search finds inputs. Only those of a built-in problem can be told by how they start.
    pub(crate) fn recognition(&self) -> Recognition {
        match self {
            Self::BuiltIn(_) => Recognition::ByNameOrStart,
            Self::Own(_) | Self::Raw => Recognition::ByName,
        }
    }

    /// Hands one case of `input` after another to `each`, until that breaks.
    pub(crate) fn for_each_case(
        &self,
        input: &Input,
        mut each: impl FnMut(Cases) -> Flow,
    ) -> Diagnostics {
        let fault = match self {
            Self::BuiltIn(forced) => {
                return input.read_cases(*forced, |problem, grid| {
                    each(Cases::BuiltIn(problem, vec![grid.clone()]))
                });
            }
            Self::Own(problem) => match input.open() {
                Ok(source) => {
                    let hand_over = |case: Result<_, Diagnostic>| {
                        case.map(|grid| each(Cases::Own(problem.clone(), vec![grid])))
                    };
                    let mut outcomes = OwnReader::new(source, &problem.file).map(hand_over);
                    outcomes
                        .find(|outcome| !matches!(outcome, Ok(Flow::Continue(()))))
                        .and_then(Result::err)
                }
                Err(error) => Some(Diagnostic::unreadable(&error)),
            },
            Self::Raw => Some(Diagnostic::general("a raw input cannot be divided into cases")),
        };
        Diagnostics { warnings: Vec::new(), fault }
    }
}

impl AnyProblem {
    /// All the cases of `input`. For a user's problem, also the text of its answer file if it has
    /// one, since that spares a run of the reference.
    pub(crate) fn read_cases(&self, input: &Input) -> Result<(Cases, Option<Vec<u8>>), Diagnostic> {
        let source = input.open().map_err(|error| Diagnostic::unreadable(&error))?;
        match self {
            Self::BuiltIn(problem) => {
                let grids: Result<_, _> =
                    Reader::with(source, Some(*problem), Buffer::default()).collect();
                Ok((Cases::BuiltIn(*problem, grids.map_err(|error| error.diagnostic)?), None))
            }
            Self::Own(problem) => {
                let grids = OwnReader::new(source, &problem.file).collect::<Result<_, _>>()?;
                let read = |file: Input| {
                    read_text(file.open()).map_err(|fault| in_answer_file(&file, &fault))
                };
                Ok((Cases::Own(problem.clone(), grids), input.answer().map(read).transpose()?))
            }
        }
    }
}
