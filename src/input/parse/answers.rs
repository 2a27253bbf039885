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

/// How far the answer that begins with a given word reaches.
#[derive(Clone, Copy)]
struct Extent {
    /// `None` for stray text.
    words: Option<usize>,
}

impl Extent {
    fn of(problem: Problem, first_word: &[u8]) -> Self {
        Self { words: problem.rules().answer_words(&lossless(first_word)) }
    }

    /// Whether it ends after `count` words, given whether the next word opens a line.
    fn ends_after(self, count: usize, opens_line: bool) -> bool {
        match self.words {
            Some(words) => count == words,
            None => count == STRAY_WORDS || opens_line,
        }
    }
}

/// The text of each case's answer in a program's output. Unlike an answer file, that is taken
/// exactly as it is.
pub(crate) fn answers_in(problem: Problem, output: &[u8]) -> impl Iterator<Item = &[u8]> {
    let length_while =
        |text: &[u8], space: bool| text.iter().take_while(|byte| is_space(byte) == space).count();
    let mut rest = &output[length_while(output, true)..];
    std::iter::from_fn(move || {
        let extent = Extent::of(problem, words(rest).next()?);
        let mut end = 0;
        for count in 1.. {
            let word_end = end + length_while(&rest[end..], false);
            end = word_end + length_while(&rest[word_end..], true);
            if end == rest.len() || extent.ends_after(count, rest[word_end..end].contains(&b'\n')) {
                break;
            }
        }
        rest.split_off(..end)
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
        let opening = skip_to_first_answer(&mut scanner, problem);
        let fault = opening.as_ref().err().cloned();
        Self { scanner, level: Level::new(), problem, fault, warning: opening.unwrap_or_default() }
    }

    /// The next case's answer, if it is short and has lines of plain ASCII to itself. Only one
    /// thread at a time can read the file, so nearly all answers take this fast path.
    #[inline]
    pub(crate) fn read_clean(&mut self) -> Option<CleanAnswer> {
        let window = &self.scanner.window;
        let text = window.with_overhang().first_chunk().filter(|_| self.fault.is_none())?;
        let end = window.buffered();
        let (length, lines) =
            dispatch!(self.level, simd => measure_clean(simd, self.problem, text, end))
                .filter(|&(length, _)| length < end || window.holds_the_rest())?;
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
        let extent = Extent::of(self.problem, self.scanner.word());
        let mut count = 0;
        while let word @ [_, ..] = self.scanner.word() {
            out.extend((count > 0).then_some(b' '));
            out.extend_from_slice(word);
            let length = word.len();
            self.scanner.advance(length);
            self.scanner.skip_blanks()?;
            count += 1;
            if extent.ends_after(count, self.scanner.opens_line()) {
                break;
            }
        }
        self.scanner.window.take_failure().map_or(Ok(()), Err)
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

/// The bytes and the lines of the clean answer at the start of `text`, up to the next word or to
/// the `end` of the text.
#[inline(always)]
fn measure_clean<S: Simd>(
    simd: S,
    problem: Problem,
    text: &[u8; 64],
    end: usize,
) -> Option<(usize, usize)> {
    let block = u8x64::load_array_ref(simd, text);
    // What lies past the end counts as one more word.
    let graphic = (block - b'!').simd_le(b'~' - b'!').to_bitmask() | !low_bits(end);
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

/// Returns a warning if there is a title. Every case of a built-in problem has an answer, so a file
/// without any is broken.
fn skip_to_first_answer(
    scanner: &mut Scanner,
    problem: Problem,
) -> Result<Option<Diagnostic>, Diagnostic> {
    scanner.skip_blanks()?;
    let warning = skip_titles(scanner, |word| Extent::of(problem, word).words.is_none())?;
    if scanner.at_end() {
        let empty = || Diagnostic::general("the file is empty or holds no answer");
        return Err(scanner.window.take_failure().unwrap_or_else(empty));
    }
    Ok(warning)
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
    fn read_all(
        problem: Problem,
        text: &[u8],
        knows_end: bool,
        clean_answers: Option<&mut usize>,
    ) -> Vec<String> {
        let mut reader = AnswerReader::new(Box::new(text), problem, Buffer::default());
        if knows_end {
            reader.scanner.window.peek(text.len() + 1);
        }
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
    fn an_output_is_split_at_every_kind_of_space() {
        let problem = Problem::named("bomb-man").unwrap();
        let answers = answers_in(problem, b"\x0BCase #1:\x0B5\x0B Case #2: 7 no\x0Bsense\nhere");
        let answers: Vec<_> = answers.map(one_line).collect();
        assert_eq!(answers, ["Case #1: 5", "Case #2: 7", "no sense", "here"]);
    }

    #[test]
    fn the_fast_path_reads_what_the_scanner_reads() {
        let texts = ["Case #1: 5\nCase #2: -1\r\n", "2 0\nBlocks: 4\nNo luck!\r\n"];
        let oddities: [&[u8]; 9] =
            [b" ", b"\n", b"\r", b"\t", b"\x1A", b"\xC2\xA0", b"\0", b"\x7F", &[b'7'; 41]];
        for (problem, text) in Problem::all().zip(texts) {
            let text = text.repeat(2).into_bytes();
            for (knows_end, expected) in [(false, 3), (true, 4)] {
                let mut clean_answers = 0;
                read_all(problem, &text, knows_end, Some(&mut clean_answers));
                assert_eq!(clean_answers, expected);
            }
            for (oddity, at) in
                oddities.iter().flat_map(|it| (0..text.len()).map(move |at| (it, at)))
            {
                for rest in [&text[at..], &text[at + 1..], &[]] {
                    let text = [&text[..at], oddity, rest].concat();
                    let by_scanner = read_all(problem, &text, false, None);
                    for knows_end in [false, true] {
                        assert_eq!(read_all(problem, &text, knows_end, Some(&mut 0)), by_scanner);
                    }
                }
            }
        }
    }
}
