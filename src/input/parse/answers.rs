//! Answer files and programs' outputs, as the words of one case after another.

use super::characters::visible;
use super::error::Diagnostic;
use super::opening::skip_titles;
use super::scanner::Scanner;
use super::window::{Buffer, Source};
use crate::problem::Problem;
use crate::support::units::lossless;

/// Reads an answer file in any form that an input may have.
pub(crate) struct AnswerReader<'a> {
    scanner: Scanner<'a>,
    problem: Problem,
    /// A fault ends the file, and is reported for every later case.
    fault: Option<Diagnostic>,
    pub(crate) warning: Option<Diagnostic>,
}

impl<'a> AnswerReader<'a> {
    pub(crate) fn new(source: Source<'a>, problem: Problem, buffer: Buffer) -> Self {
        let mut scanner = Scanner::new(source, buffer);
        scanner.begin();
        let is_title = |word: &[u8]| problem.rules().answer_words(&lossless(word)).is_none();
        let (warning, fault) =
            match scanner.skip_blanks().and_then(|()| skip_titles(&mut scanner, is_title)) {
                Ok(warning) => (warning, None),
                Err(fault) => (None, Some(fault)),
            };
        Self { scanner, problem, fault, warning }
    }

    /// Appends the next case's words to `out`, with a space between them; nothing at the end.
    pub(crate) fn read_into(&mut self, out: &mut Vec<u8>) -> Result<(), Diagnostic> {
        if self.fault.is_none() {
            self.fault = self.read_words(out).err();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn has_more(&mut self) -> bool {
        self.fault.is_none() && !self.scanner.at_end()
    }

    pub(crate) fn into_buffer(self) -> Buffer {
        self.scanner.window.into_buffer()
    }

    fn read_words(&mut self, out: &mut Vec<u8>) -> Result<(), Diagnostic> {
        // What begins like no answer is taken to the end of its line, to be shown.
        let words = self.problem.rules().answer_words(&lossless(self.scanner.word()));
        for index in 0..words.unwrap_or(8) {
            if self.scanner.at_end() || words.is_none() && index > 0 && self.scanner.opens_line() {
                break;
            }
            if index > 0 {
                out.push(b' ');
            }
            let word = self.scanner.word();
            out.extend_from_slice(word);
            let length = word.len();
            self.scanner.advance(length);
            self.scanner.skip_blanks()?;
        }
        self.scanner
            .window
            .take_failure()
            .map_or(Ok(()), |failure| Err(Diagnostic::unreadable(&failure)))
    }
}

/// The words of a program's output, or of ours.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether two outputs count as equal.
pub(crate) fn same_words(first: &[u8], second: &[u8]) -> bool {
    words(first).eq(words(second))
}

/// The words of `text` on one line, for a message.
pub(crate) fn one_line(text: &[u8]) -> String {
    visible(&lossless(&words(text).collect::<Vec<_>>().join(&b' ')))
}
