//! Splits answer files and programs' outputs into the answers of their cases.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::error::Diagnostic;
use super::header::skip_titles;
use super::scanner::{Scanner, WORD_PREVIEW};
use super::window::{Buffer, Source};
use crate::grid::low_bits;
use crate::problem::Problem;
use crate::support::units::{lossless, printable};

/// Text that does not begin like an answer is taken to the end of its line, but no further than
/// this many words, so that a message can show it.
const STRAY_WORDS: usize = 8;

/// Text that is read word by word: an answer file as it streams in, or an output in memory.
trait WordSource {
    /// The next word, which is empty at the end of the text.
    fn peek(&mut self) -> &[u8];

    fn is_first_on_its_line(&self) -> bool;

    /// Moves past the next word, which has `length` bytes, and the blanks after it.
    fn skip(&mut self, length: usize) -> Result<(), Diagnostic>;

    /// Moves past one case's answer, and gives each of its words to `each`.
    fn take_answer(
        &mut self,
        problem: Problem,
        mut each: impl FnMut(&[u8]),
    ) -> Result<(), Diagnostic> {
        let count = problem.rules().answer_words(&lossless(self.peek()));
        for index in 0..count.unwrap_or(STRAY_WORDS) {
            let is_past_stray_line = count.is_none() && index > 0 && self.is_first_on_its_line();
            let word = self.peek();
            if word.is_empty() || is_past_stray_line {
                break;
            }
            each(word);
            let length = word.len();
            self.skip(length)?;
        }
        Ok(())
    }
}

impl WordSource for Scanner<'_> {
    fn peek(&mut self) -> &[u8] {
        self.word()
    }

    fn is_first_on_its_line(&self) -> bool {
        self.opens_line()
    }

    fn skip(&mut self, length: usize) -> Result<(), Diagnostic> {
        self.advance(length);
        self.skip_blanks()
    }
}

/// The unread part of a program's output. Unlike an answer file, it is taken exactly as it is.
struct UnreadOutput<'a> {
    rest: &'a [u8],
    opens_line: bool,
}

impl WordSource for UnreadOutput<'_> {
    fn peek(&mut self) -> &[u8] {
        words(self.rest).next().unwrap_or_default()
    }

    fn is_first_on_its_line(&self) -> bool {
        self.opens_line
    }

    fn skip(&mut self, length: usize) -> Result<(), Diagnostic> {
        let after = &self.rest[length..];
        self.rest = after.trim_ascii_start();
        self.opens_line = after[..after.len() - self.rest.len()].contains(&b'\n');
        Ok(())
    }
}

/// The text of each case's answer in a program's output.
pub(crate) fn answers_in(problem: Problem, output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut unread = UnreadOutput { rest: output.trim_ascii_start(), opens_line: true };
    std::iter::from_fn(move || {
        let text = unread.rest;
        unread.take_answer(problem, |_| {}).ok()?;
        Some(&text[..text.len() - unread.rest.len()]).filter(|answer| !answer.is_empty())
    })
}

/// Reads an answer file in any form that an input may have.
pub(crate) struct AnswerReader<'a> {
    scanner: Scanner<'a>,
    level: Level,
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
                Ok(_) if scanner.at_end() => (None, Some(no_answer(&mut scanner))),
                Ok(warning) => (warning, None),
                Err(fault) => (None, Some(fault)),
            };
        Self { scanner, level: Level::new(), problem, fault, warning }
    }

    /// The next case's answer, if it is short, has lines of plain ASCII to itself, and is not the
    /// last. Only one thread at a time can read the file, so nearly all answers take this fast
    /// path.
    #[inline]
    pub(crate) fn read_clean(&mut self) -> Option<CleanAnswer> {
        let window = &self.scanner.window;
        let text = window.with_overhang().first_chunk().filter(|_| self.fault.is_none())?;
        let (length, lines) =
            dispatch!(self.level, simd => measure_clean(simd, self.problem, text))
                .filter(|&(length, _)| length < window.buffered())?;
        let answer = CleanAnswer { text: *text.first_chunk()?, length: length as u8 };
        self.scanner.advance_lines(length, lines);
        Some(answer)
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

    /// Nothing may be read afterwards.
    pub(crate) fn take_buffer(&mut self) -> Buffer {
        self.scanner.window.take_buffer()
    }

    fn read_words(&mut self, out: &mut Vec<u8>) -> Result<(), Diagnostic> {
        let start = out.len();
        self.scanner.take_answer(self.problem, |word| {
            out.extend((out.len() > start).then_some(b' '));
            out.extend_from_slice(word);
        })?;
        self.scanner
            .window
            .take_failure()
            .map_or(Ok(()), |failure| Err(Diagnostic::unreadable(&failure)))
    }
}

/// The text of an answer that needs no memory of its own.
#[derive(Clone)]
pub(crate) struct CleanAnswer {
    text: [u8; WORD_PREVIEW],
    length: u8,
}

impl CleanAnswer {
    pub(crate) fn text(&self) -> &[u8] {
        &self.text[..self.length.into()]
    }
}

/// The bytes and the lines of the clean answer at the start of `text`, up to the next word.
#[inline(always)]
fn measure_clean<S: Simd>(simd: S, problem: Problem, text: &[u8; 64]) -> Option<(usize, usize)> {
    let block = u8x64::load_array_ref(simd, text);
    let graphic = (block - b'!').simd_le(b'~' - b'!').to_bitmask();
    let line_feeds = block.simd_eq(b'\n').to_bitmask();
    let returns = block.simd_eq(b'\r').to_bitmask() & line_feeds >> 1;
    let clean = graphic | line_feeds | returns | block.simd_eq(b' ').to_bitmask();

    let first_word = str::from_utf8(&text[..graphic.trailing_ones() as usize]).ok()?;
    let mut word_starts = graphic & !(graphic << 1);
    for _ in 0..problem.rules().answer_words(first_word)? {
        word_starts &= word_starts.wrapping_sub(1);
    }
    let length = word_starts.trailing_zeros() as usize;
    let is_clean = length <= WORD_PREVIEW.min(clean.trailing_ones() as usize)
        && line_feeds << 1 >> length & 1 == 1;
    is_clean.then_some((length, (line_feeds & low_bits(length)).count_ones() as usize))
}

/// Every case of a built-in problem has an answer, so a file without any is broken.
fn no_answer(scanner: &mut Scanner) -> Diagnostic {
    match scanner.window.take_failure() {
        Some(failure) => Diagnostic::unreadable(&failure),
        None => Diagnostic::general("the file is empty or holds no answer"),
    }
}

/// The words of a program's output, or of ours.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// As C's `isspace`, which unlike Rust's method includes the vertical tab.
pub(crate) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether two outputs count as equal.
pub(crate) fn same_words(first: &[u8], second: &[u8]) -> bool {
    words(first).eq(words(second))
}

/// The words of `text` on one line, for a message.
pub(crate) fn one_line(text: &[u8]) -> String {
    printable(&lossless(&words(text).collect::<Vec<_>>().join(&b' '))).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each answer's words or fault, and the place after it.
    fn read_all(problem: Problem, text: &[u8], clean_answers: Option<&mut usize>) -> Vec<String> {
        let mut reader = AnswerReader::new(Box::new(text), problem, Buffer::default());
        let mut all = Vec::new();
        let mut count = 0;
        while reader.has_more() {
            let mut words = Vec::new();
            let fault = match clean_answers.as_ref().and_then(|_| reader.read_clean()) {
                Some(answer) => {
                    words = answer.text().to_vec();
                    count += 1;
                    None
                }
                None => reader.read_into(&mut words).err(),
            };
            all.push(format!("{} {fault:?} {:?}", one_line(&words), reader.scanner.position()));
        }
        clean_answers.into_iter().for_each(|total| *total += count);
        all
    }

    #[test]
    fn the_fast_path_reads_what_the_scanner_reads() {
        let texts = ["Case #1: 5\nCase #2: -1\r\n", "2 0\nBlocks: 4\nNo luck!\r\n"];
        let oddities: [&[u8]; 9] =
            [b" ", b"\n", b"\r", b"\t", b"\x1A", b"\xC2\xA0", b"\0", b"\x7F", &[b'7'; 41]];
        for (problem, text) in Problem::all().zip(texts) {
            let text = text.repeat(2).into_bytes();
            let mut clean_answers = 0;
            read_all(problem, &text, Some(&mut clean_answers));
            assert_eq!(clean_answers, 3);
            for (oddity, at) in
                oddities.iter().flat_map(|it| (0..text.len()).map(move |at| (it, at)))
            {
                for rest in [&text[at..], &text[at + 1..], &[]] {
                    let text = [&text[..at], oddity, rest].concat();
                    assert_eq!(
                        read_all(problem, &text, Some(&mut 0)),
                        read_all(problem, &text, None)
                    );
                }
            }
        }
    }
}
