//! Cuts an output into the answers of its cases, and compares them word by word.

use crate::input::parse::{one_line, same_words, words};
use crate::problem::Problem;
use crate::support::units::lossless;

/// What begins like no answer is taken as this many words.
const STRAY_WORDS: usize = 8;
const QUOTED_BYTES: usize = 80;

/// The text of each answer. Only the words decide, so equal words are cut alike.
pub(crate) fn answers_in(problem: Problem, mut output: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let first = words(output).next()?;
        let count = problem.rules().answer_words(&lossless(first)).unwrap_or(STRAY_WORDS);
        let last = words(output).take(count).last()?;
        let end = last.as_ptr_range().end.addr() - output.as_ptr().addr();
        output.split_off(..end)
    })
}

/// The first case, from 1, whose answers differ, and a line that sets them side by side.
pub(super) fn first_difference(
    problem: Problem,
    expected: &[u8],
    received: &[u8],
) -> Option<(usize, String)> {
    let (mut expected, mut received) =
        (answers_in(problem, expected), answers_in(problem, received));
    for case in 1.. {
        let complaint = match (expected.next(), received.next()) {
            (None, None) => break,
            (Some(expected), Some(received)) if same_words(expected, received) => continue,
            (None, extra) => {
                format!("expected no more output after case {}, got {}", case - 1, quoted(extra))
            }
            (expected, received) => {
                format!("case {case}: expected {}, got {}", quoted(expected), quoted(received))
            }
        };
        return Some((case, complaint));
    }
    None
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_case_that_differs() {
        let problem = Problem::named("crafting-mines").unwrap();
        let compare = |received: &[u8]| {
            first_difference(problem, b"No luck!\n1 2\nBlocks: 3\n", received).map(|found| found.1)
        };
        assert_eq!(compare(b"No luck! \r\n\n1 2 Blocks:\t3"), None);
        assert_eq!(compare(b"No luck!").unwrap(), "case 2: expected '1 2 Blocks: 3', got nothing");
        assert_eq!(compare(b"\xFF").unwrap(), "case 1: expected 'No luck!', got '\\xFF'");
        assert_eq!(
            compare(b"No luck! 1 2 Blocks: 3 done").unwrap(),
            "expected no more output after case 2, got 'done'"
        );
    }
}
