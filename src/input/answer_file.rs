//! An input's answer file, read in step with its cases, and the check of an answer against it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::corpus::Input;
use super::hashing::{Digest, InputHasher};
use super::loader::Loader;
use super::parse::{AnswerReader, Buffer, CleanAnswer, Diagnostic, one_line, same_words, words};
use crate::problem::Problem;

/// An input's answer file, read in step with its cases. It is opened for the first of them,
/// because only then is the problem known.
#[derive(Default)]
pub(super) struct AnswerFile {
    open: Option<(Input, AnswerReader<'static>)>,
    /// What every case gets if the file has turned out to be missing or unreadable.
    instead: Option<Expected>,
    /// What was read for cases that have to be read again. These come first.
    returned: VecDeque<Expectation>,
}

/// What the answer file says about one case.
#[derive(Clone)]
pub(crate) struct Expectation {
    answer: Expected,
    /// Whether more answers follow it.
    is_followed: bool,
    /// A warning about the answer file, which comes with its first case.
    pub(crate) warning: Option<String>,
}

#[derive(Clone)]
enum Expected {
    /// There is no answer file.
    Missing,
    Clean(CleanAnswer),
    Words(Vec<u8>),
    Unreadable(String),
}

impl AnswerFile {
    #[inline]
    pub(super) fn next(
        &mut self,
        hasher: &mut InputHasher,
        problem: Problem,
        loader: &mut Loader,
    ) -> Expectation {
        if let Some(expectation) = self.returned.pop_front() {
            return expectation;
        }
        if self.open.is_none() && self.instead.is_none() {
            self.open(hasher, problem, loader);
        }
        let Some((file, reader)) = &mut self.open else {
            let answer = self.instead.clone().unwrap_or(Expected::Missing);
            return Expectation { answer, is_followed: false, warning: None };
        };
        let warning = reader.warning.take().map(|warning| warning.in_file(&file.name()));
        let answer = reader.read_clean().map(Expected::Clean).unwrap_or_else(|| {
            let mut words = Vec::new();
            match reader.read_into(&mut words) {
                Ok(()) => Expected::Words(words),
                Err(fault) => Expected::Unreadable(fault.in_file(&file.name())),
            }
        });
        Expectation { answer, is_followed: reader.has_more(), warning }
    }

    fn open(&mut self, hasher: &mut InputHasher, problem: Problem, loader: &mut Loader) {
        match hasher.open_answer_with(Some(loader)) {
            None => self.instead = Some(Expected::Missing),
            Some((file, Err(error))) => {
                let cause = Diagnostic::unreadable(&error).in_file(&file.name());
                self.instead = Some(Expected::Unreadable(cause));
            }
            Some((file, Ok(source))) => {
                let buffer = std::mem::take(&mut loader.buffer);
                self.open = Some((file, AnswerReader::new(source, problem, buffer)));
            }
        }
    }

    /// Makes [`Self::next`] give `expectations` again, after any that were returned before.
    pub(super) fn take_back(&mut self, expectations: &[Expectation]) {
        self.returned.extend(expectations.iter().cloned());
    }

    /// Gives its reader's memory to `loader` for the next file. Nothing may be read afterwards.
    pub(super) fn close(&mut self, loader: &mut Loader) {
        if let Some((_, reader)) = &mut self.open {
            loader.buffer = reader.take_buffer();
        }
    }
}

impl Expectation {
    pub(crate) fn is_clean(&self) -> bool {
        matches!(self.answer, Expected::Clean(_))
    }

    /// The result of comparing with `output`, and the reason for a failure.
    pub(crate) fn compare(&self, output: &[u8], is_last_case: bool) -> (Check, Option<String>) {
        let expected = match &self.answer {
            Expected::Missing => return (Check::Missing, None),
            Expected::Unreadable(cause) => {
                return (Check::Unreadable, Some(format!("{UNREADABLE_ANSWER}{cause}")));
            }
            Expected::Clean(answer) => answer.text(),
            Expected::Words(words) => words,
        };
        let complaint = if expected.is_empty() {
            format!("no answer is listed for this case, got '{}'", one_line(output))
        } else if expected != output && !same_words(expected, output) {
            format!("expected '{}', got '{}'", one_line(expected), one_line(output))
        } else if self.is_followed && is_last_case {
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
