//! An input's answer file, read in step with its cases, and the check of an answer against it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::corpus::Input;
use super::hashing::{Digest, InputHasher};
use super::parse::{AnswerReader, Buffer, CleanAnswer, Diagnostic, one_line, same_words, words};
use crate::problem::Problem;

/// An input's answer file, read in step with its cases. It is opened for the first of them,
/// because only then is the problem known.
#[derive(Default)]
pub(crate) struct AnswerFile {
    state: FileState,
    /// What was read for cases that have to be read again. These come first.
    returned: VecDeque<Expectation>,
}

#[derive(Default)]
enum FileState {
    #[default]
    Unopened,
    Missing,
    Open {
        name: String,
        reader: Box<AnswerReader<'static>>,
    },
    Unreadable(String),
}

/// What the answer file says about one case.
#[derive(Clone)]
pub(crate) struct Expectation {
    answer: Expected,
    /// A warning about the answer file, which comes with its first case.
    pub(crate) warning: Option<String>,
}

#[derive(Clone)]
enum Expected {
    /// There is no answer file.
    Missing,
    /// More answers follow it.
    Clean(CleanAnswer),
    Words {
        words: Vec<u8>,
        is_followed: bool,
    },
    Unreadable(String),
}

impl AnswerFile {
    #[inline]
    pub(crate) fn next(
        &mut self,
        hasher: &mut InputHasher,
        problem: Problem,
        buffer: &mut Buffer,
    ) -> Expectation {
        if self.returned.is_empty()
            && let FileState::Open { reader, .. } = &mut self.state
            && let Some(answer) = reader.read_clean()
        {
            return Expectation { answer: Expected::Clean(answer), warning: None };
        }
        self.next_in_any_form(hasher, problem, buffer)
    }

    fn next_in_any_form(
        &mut self,
        hasher: &mut InputHasher,
        problem: Problem,
        buffer: &mut Buffer,
    ) -> Expectation {
        if let Some(expectation) = self.returned.pop_front() {
            return expectation;
        }
        let mut warning = None;
        if matches!(self.state, FileState::Unopened) {
            self.state = match hasher.open_answer() {
                None => FileState::Missing,
                Some((file, Err(error))) => {
                    FileState::Unreadable(Diagnostic::unreadable(&error).in_file(&file.name()))
                }
                Some((file, Ok(source))) => {
                    let name = file.name().into_owned();
                    let reader = AnswerReader::new(source, problem, std::mem::take(buffer));
                    warning = reader.warning.as_ref().map(|warning| warning.in_file(&name));
                    FileState::Open { name, reader: Box::new(reader) }
                }
            };
        }
        let answer = match &mut self.state {
            FileState::Unopened | FileState::Missing => Expected::Missing,
            FileState::Unreadable(cause) => Expected::Unreadable(cause.clone()),
            FileState::Open { name, reader } => {
                let mut words = Vec::with_capacity(32);
                match reader.read_into(&mut words) {
                    Ok(()) => Expected::Words { words, is_followed: reader.has_more() },
                    Err(fault) => Expected::Unreadable(fault.in_file(name)),
                }
            }
        };
        Expectation { answer, warning }
    }

    /// Makes [`Self::next`] give `expectations` again, after any that were returned before.
    pub(crate) fn take_back(&mut self, expectations: &[Expectation]) {
        self.returned.extend(expectations.iter().cloned());
    }

    /// Leaves its reader's memory in `buffer` for the next file. Nothing may be read afterwards.
    pub(crate) fn close(&mut self, buffer: &mut Buffer) {
        if let FileState::Open { reader, .. } = &mut self.state {
            *buffer = reader.take_buffer();
        }
    }
}

impl Expectation {
    /// The result of comparing with `output`, and the reason for a failure.
    pub(crate) fn compare(&self, output: &[u8], is_last_case: bool) -> (Check, Option<String>) {
        let (expected, is_followed) = match &self.answer {
            Expected::Missing => return (Check::Missing, None),
            Expected::Unreadable(cause) => {
                return (Check::Unreadable, Some(format!("{UNREADABLE_ANSWER}{cause}")));
            }
            Expected::Clean(answer) => (answer.text(), true),
            Expected::Words { words, is_followed } => (&words[..], *is_followed),
        };
        let complaint = if expected.is_empty() {
            format!("no answer is listed for this case, got '{}'", one_line(output))
        } else if expected != output && !same_words(expected, output) {
            format!("expected '{}', got '{}'", one_line(expected), one_line(output))
        } else if is_followed && is_last_case {
            "answers are left over after this last case".to_owned()
        } else {
            return (Check::Pass, None);
        };
        (Check::Fail, Some(complaint))
    }
}

/// A hash of the words of some answers, to compare them with a file of any length.
#[derive(Default)]
pub(crate) struct AnswerWords(Digest);

impl AnswerWords {
    /// Adds `text`, which does not end within a word.
    pub(crate) fn add(&mut self, text: &[u8]) {
        for word in words(text) {
            self.0.update(word);
            self.0.update(b" ");
        }
    }

    /// Whether `--check` would read the same words in `file`.
    pub(crate) fn are_those_of(&self, file: &Input) -> bool {
        // The problem only decides what counts as a title line.
        let mut readings = Problem::all().filter_map(|problem| Self::read(file, problem));
        readings.any(|words| words.0.value() == self.0.value())
    }

    fn read(file: &Input, problem: Problem) -> Option<Self> {
        let mut reader = AnswerReader::new(file.open().ok()?, problem, Buffer::default());
        let mut all = Self::default();
        let mut answer = Vec::new();
        while reader.has_more() {
            answer.clear();
            reader.read_into(&mut answer).ok()?;
            if answer.is_empty() {
                return None;
            }
            all.add(&answer);
        }
        Some(all)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Check {
    Pass,
    Fail,
    /// There is no answer file.
    Missing,
    /// The answer file cannot be read, which fails the case and is trouble too.
    Unreadable,
}

/// How the message of a [`Check::Unreadable`] begins. Stored CSVs are read by it, so it stays.
pub(crate) const UNREADABLE_ANSWER: &str = "the answer file ";

impl Check {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail | Self::Unreadable => "fail",
            Self::Missing => "missing",
        }
    }
}
