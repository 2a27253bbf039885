//! `--check`: each case's answer against its file's expected answers.

use crate::input::corpus::Input;
use crate::input::parse::{AnswerReader, Buffer, Diagnostic, one_line, same_words};
use crate::problem::Problem;
use crate::results::{Check, UNREADABLE_ANSWER};

/// An input's answer file, read in step with its cases.
pub(super) enum AnswerFile {
    Missing,
    Open { name: String, reader: Box<AnswerReader<'static>> },
    Unreadable(String),
}

/// What one case is expected to give.
pub(super) enum Expectation {
    Missing,
    Words { words: Vec<u8>, left_over: bool },
    Unreadable(String),
}

impl AnswerFile {
    pub(super) fn of(
        input: &Input,
        problem: Problem,
        buffer: &mut Buffer,
        warnings: &mut Vec<String>,
    ) -> Self {
        let Some(answer) = input.answer() else { return Self::Missing };
        let name = answer.name().into_owned();
        match answer.open() {
            Ok(source) => {
                let reader = Box::new(AnswerReader::new(source, problem, std::mem::take(buffer)));
                warnings.extend(reader.warning.as_ref().map(|warning| warning.in_file(&name)));
                Self::Open { name, reader }
            }
            Err(error) => Self::Unreadable(Diagnostic::unreadable(&error).in_file(&name)),
        }
    }

    pub(super) fn next(&mut self, is_last_case: bool) -> Expectation {
        match self {
            Self::Missing => Expectation::Missing,
            Self::Unreadable(cause) => Expectation::Unreadable(cause.clone()),
            Self::Open { name, reader } => {
                let mut words = Vec::new();
                match reader.read_into(&mut words) {
                    Ok(()) => {
                        Expectation::Words { words, left_over: is_last_case && reader.has_more() }
                    }
                    Err(fault) => Expectation::Unreadable(fault.in_file(name)),
                }
            }
        }
    }

    pub(super) fn give_back(self, buffer: &mut Buffer) {
        if let Self::Open { reader, .. } = self {
            *buffer = reader.into_buffer();
        }
    }
}

impl Expectation {
    /// The verdict on `output`, and the reason for a failure.
    pub(super) fn judge(&self, output: &[u8]) -> (Check, Option<String>) {
        let complaint = match self {
            Self::Missing => return (Check::Missing, None),
            Self::Unreadable(cause) => {
                return (Check::Unreadable, Some(format!("{UNREADABLE_ANSWER}{cause}")));
            }
            Self::Words { words, .. } if words.is_empty() => {
                format!("no answer is listed for this case, got '{}'", one_line(output))
            }
            Self::Words { words: expected, .. } if !same_words(expected, output) => {
                format!("expected '{}', got '{}'", one_line(expected), one_line(output))
            }
            Self::Words { left_over: true, .. } => {
                "answers are left over after this last case".to_owned()
            }
            Self::Words { .. } => return (Check::Pass, None),
        };
        (Check::Fail, Some(complaint))
    }
}
