//! Compares an output with the expected one word by word, and describes the first difference.

use std::sync::Arc;

use crate::input::parse::{answers_in, one_line, words};
use crate::problem::Problem;

const QUOTED_BYTES: usize = 80;

/// Whether the case of ASCII letters matters in a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LetterCase {
    Exact,
    Ignored,
}

impl LetterCase {
    pub(super) fn same_words(self, first: &[u8], second: &[u8]) -> bool {
        self.first_different_words(first, second).is_none()
    }

    /// The first two words that differ. A text that has ended gives `None` for its word.
    fn first_different_words<'a>(
        self,
        first: &'a [u8],
        second: &'a [u8],
    ) -> Option<[Option<&'a [u8]>; 2]> {
        let (mut first, mut second) = (words(first), words(second));
        loop {
            match [first.next(), second.next()] {
                [None, None] => return None,
                [Some(one), Some(other)]
                    if one == other || self == Self::Ignored && one.eq_ignore_ascii_case(other) => {
                }
                different => return Some(different),
            }
        }
    }
}

/// Why an output is wrong.
pub(crate) struct Mismatch {
    pub(crate) message: String,
    /// The first case that differs, from 1, if the output can be split into cases.
    pub(crate) case: Option<usize>,
}

pub(crate) fn first_difference(
    test: &Test,
    output: &[u8],
    letter_case: LetterCase,
) -> Option<Mismatch> {
    if test.expected == output {
        return None;
    }
    let different = letter_case.first_different_words(&test.expected, output)?;
    // An answer file may have no-break spaces for spaces, but a right output may also hold them.
    let with_spaces = str::from_utf8(&test.expected).ok().filter(|text| text.contains('\u{A0}'));
    if with_spaces
        .is_some_and(|text| letter_case.same_words(text.replace('\u{A0}', " ").as_bytes(), output))
    {
        return None;
    }
    let by_case = |problem| first_wrong_case(problem, &test.expected, output, letter_case);
    Some(test.problem.and_then(by_case).unwrap_or_else(|| wrong_word(output, different)))
}

fn first_wrong_case(
    problem: Problem,
    expected: &[u8],
    output: &[u8],
    letter_case: LetterCase,
) -> Option<Mismatch> {
    let (mut expected, mut received) = (answers_in(problem, expected), answers_in(problem, output));
    (1..).find_map(|case| {
        let message = match (expected.next(), received.next()) {
            (None, None) => return Some(None),
            (Some(expected), Some(received)) if letter_case.same_words(expected, received) => {
                return None;
            }
            (None, extra) => {
                format!("expected no more output after case {}, got {}", case - 1, quoted(extra))
            }
            (expected, received) => {
                format!("case {case}: expected {}, got {}", quoted(expected), quoted(received))
            }
        };
        Some(Some(Mismatch { message, case: Some(case) }))
    })?
}

/// Describes two words that differ, by the place of the second within `output`.
fn wrong_word(output: &[u8], [expected, received]: [Option<&[u8]>; 2]) -> Mismatch {
    let Some(word) = received else {
        let found = if words(output).next().is_none() { "no output" } else { "no more output" };
        return Mismatch {
            message: format!("expected {}, got {found}", quoted(expected)),
            case: None,
        };
    };
    let before = &output[..word.as_ptr().addr() - output.as_ptr().addr()];
    let mut lines = before.split(|&byte| byte == b'\n');
    let number = lines.next_back().map_or(0, |line| words(line).count()) + 1;
    let place = format!("line {}, word {number}", lines.count() + 1);
    let message = match expected {
        None => format!("{place}: expected no more output, got {}", quoted(received)),
        Some(expected) => {
            // In a long word, such as a row of a grid, the quotation must reach the difference.
            let same = expected.iter().zip(word).take_while(|(one, other)| one == other).count();
            let skipped = if same < QUOTED_BYTES { 0 } else { same - QUOTED_BYTES / 4 };
            let from = if skipped > 0 { format!(", from byte {}", skipped + 1) } else { "".into() };
            let [expected, word] = [expected, word].map(|word| quoted(Some(&word[skipped..])));
            format!("{place}{from}: expected {expected}, got {word}")
        }
    };
    Mismatch { message, case: None }
}

/// An answer for a message, cut short if need be.
pub(crate) fn quoted(answer: Option<&[u8]>) -> String {
    match answer.map(<[u8]>::trim_ascii) {
        None => "nothing".to_owned(),
        Some(text) if text.len() > QUOTED_BYTES => {
            format!("'{}...'", one_line(&text[..QUOTED_BYTES]))
        }
        Some(text) => format!("'{}'", one_line(text)),
    }
}

/// One input, and the output that it should give.
#[derive(Clone, Default)]
pub(crate) struct Test {
    pub(crate) input: Arc<Vec<u8>>,
    pub(crate) expected: Vec<u8>,
    /// If the problem is a built-in one, a message can name the case that is wrong.
    pub(crate) problem: Option<Problem>,
    /// Whether the checker has accepted `expected`, so that it need not see that output again.
    pub(crate) is_confirmed: bool,
    /// What may explain a failure of a right program.
    pub(crate) caveat: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(problem: Option<Problem>, expected: &str, output: &[u8]) -> Option<String> {
        let test = Test { expected: expected.into(), problem, ..Test::default() };
        first_difference(&test, output, LetterCase::Exact).map(|found| found.message)
    }

    #[test]
    fn finds_the_first_case_that_differs() {
        let problem = Problem::named("crafting-mines").ok();
        let compare = |output: &[u8]| compare(problem, "No luck!\n1 2\nBlocks: 3\n", output);
        assert_eq!(compare(b"No luck! \r\n\n1 2 Blocks:\t3"), None);
        assert_eq!(compare(b"No luck!").unwrap(), "case 2: expected '1 2 Blocks: 3', got nothing");
        assert_eq!(compare(b"\xFF").unwrap(), "case 1: expected 'No luck!', got '\\xFF'");
        assert_eq!(
            compare(b"No luck! 1 2 Blocks: 3 done").unwrap(),
            "expected no more output after case 2, got 'done'"
        );
    }

    #[test]
    fn finds_the_first_word_that_differs_in_any_other_problem() {
        let compare = |output: &str| compare(None, "a b c", output.as_bytes()).unwrap();
        assert_eq!(compare("a\nb C"), "line 2, word 2: expected 'c', got 'C'");
        assert_eq!(compare("a b c d"), "line 1, word 4: expected no more output, got 'd'");
        assert_eq!(compare("a b"), "expected 'c', got no more output");
        assert_eq!(compare("\n"), "expected 'a', got no output");
    }

    #[test]
    fn quotes_a_long_word_where_it_differs() {
        let row = ".".repeat(500);
        let message = compare(None, &format!("{row}#"), format!("{row}x").as_bytes()).unwrap();
        let dots = &row[..20];
        assert_eq!(
            message,
            format!("line 1, word 1, from byte 481: expected '{dots}#', got '{dots}x'")
        );
    }
}
