//! Compares an output with the expected one word by word, and describes the first difference.

use std::sync::Arc;

use crate::input::parse::{answers_in, is_space, one_line, words};
use crate::problem::Problem;
use crate::support::units;

const QUOTED_BYTES: usize = 80;

/// Whether the case of ASCII letters matters in a comparison.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LetterCase {
    #[default]
    Exact,
    Ignored,
}

/// How far a number may be from the expected one. It need only be within one of the two.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tolerance {
    absolute: f64,
    relative: f64,
}

/// When two outputs count as the same. By default their words must be, and spaces do not matter.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct WordRules {
    pub(crate) letter_case: LetterCase,
    tolerance: Option<Tolerance>,
    is_space_sensitive: bool,
    /// Whether these are the rules of the ICPC default validator, which makes no allowance for an
    /// answer file that was copied from a web page.
    is_icpc: bool,
}

/// What a package says about checking one test.
#[derive(Clone, Default)]
pub(crate) struct CheckFlags {
    pub(crate) arguments: Vec<String>,
    /// What they mean where there is no checker to pass them to.
    pub(crate) words: WordRules,
    /// Whether it is the checker's fault to score an output that it rejects. Otherwise such a score
    /// is not read.
    pub(crate) forbids_score_on_rejection: bool,
}

impl WordRules {
    /// The rules of the ICPC default output validator with these `flags`.
    pub(crate) fn of_icpc_flags(flags: &[String]) -> Result<Self, String> {
        let mut rules = Self { letter_case: LetterCase::Ignored, is_icpc: true, ..Self::default() };
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut value = || {
                let text = flags.next().map_or("", String::as_str);
                units::tolerance(text).map_err(|cause| format!("after {flag}, {cause}"))
            };
            let tolerance = &mut rules.tolerance;
            match flag.as_str() {
                "case_sensitive" => rules.letter_case = LetterCase::Exact,
                "space_change_sensitive" => rules.is_space_sensitive = true,
                "float_tolerance" => rules = rules.with_tolerance(Some(value()?)),
                "float_absolute_tolerance" => tolerance.get_or_insert_default().absolute = value()?,
                "float_relative_tolerance" => tolerance.get_or_insert_default().relative = value()?,
                _ => return Err(format!("the default output validator has no flag '{flag}'")),
            }
        }
        Ok(rules)
    }

    /// These rules with an absolute and relative `tolerance`, if there is one.
    pub(crate) fn with_tolerance(self, tolerance: Option<f64>) -> Self {
        let tolerance = tolerance.map(|it| Tolerance { absolute: it, relative: it });
        Self { tolerance: tolerance.or(self.tolerance), ..self }
    }

    pub(crate) fn has_tolerance(self) -> bool {
        self.tolerance.is_some()
    }

    /// These rules, and those of `test` wherever these leave the default. So case is ignored if
    /// either says so.
    pub(super) fn over(self, test: Self) -> Self {
        let letter_case = self.letter_case.max(test.letter_case);
        Self { letter_case, tolerance: self.tolerance.or(test.tolerance), ..test }
    }

    pub(super) fn same_words(self, expected: &[u8], output: &[u8]) -> bool {
        self.first_different_words(expected, output).is_none()
    }

    /// The first two words that differ. A text that has ended gives `None` for its word.
    fn first_different_words<'a>(
        self,
        expected: &'a [u8],
        output: &'a [u8],
    ) -> Option<[Option<&'a [u8]>; 2]> {
        let mut expected = words(expected);
        let mut output = words(output);
        loop {
            match [expected.next(), output.next()] {
                [None, None] => return None,
                [Some(wanted), Some(word)] if wanted == word || self.is_as_good(wanted, word) => {}
                different => return Some(different),
            }
        }
    }

    fn is_as_good(self, wanted: &[u8], word: &[u8]) -> bool {
        match self.tolerance.and_then(|tolerance| Some((tolerance, number(wanted)?))) {
            Some((Tolerance { absolute, relative }, wanted)) => number(word).is_some_and(|found| {
                (found - wanted).abs() <= absolute.max(relative * wanted.abs())
            }),
            None => self.letter_case == LetterCase::Ignored && wanted.eq_ignore_ascii_case(word),
        }
    }
}

pub(super) fn number(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// What comes before, between and after the words of `text`.
fn spaces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = text.split(|byte| !is_space(byte)).enumerate();
    pieces.filter(|(place, piece)| *place == 0 || !piece.is_empty()).map(|(_, piece)| piece)
}

/// Why an output is wrong.
pub(crate) struct Mismatch {
    pub(crate) message: String,
    /// The first case that differs, from 1, if the output can be split into cases.
    pub(crate) case: Option<usize>,
}

/// What is decided about an output. By default it is accepted.
#[derive(Default)]
pub(crate) struct Decision {
    /// Why it is wrong, if it is.
    pub(crate) mismatch: Option<Mismatch>,
    /// See [`Ruling`](super::Ruling).
    pub(super) score: Option<f64>,
    pub(super) score_multiplier: Option<f64>,
}

pub(super) fn first_difference(test: &Test, output: &[u8], rules: WordRules) -> Option<Mismatch> {
    if test.expected == output {
        return None;
    }
    let Some(different) = rules.first_different_words(&test.expected, output) else {
        let differs = rules.is_space_sensitive && !spaces(&test.expected).eq(spaces(output));
        let message = "the words are right, but the spaces or line ends differ".to_owned();
        return differs.then_some(Mismatch { message, case: None });
    };
    // An answer file may have no-break spaces for spaces, but a right output may also hold them.
    if let Ok(text) = str::from_utf8(&test.expected)
        && !rules.is_icpc
        && text.contains('\u{A0}')
        && rules.same_words(text.replace('\u{A0}', " ").as_bytes(), output)
    {
        return None;
    }
    let by_case = |problem| first_wrong_case(problem, test, output, rules);
    let by_word = || Mismatch { message: wrong_word(output, different), case: None };
    Some(test.problem.and_then(by_case).unwrap_or_else(by_word))
}

fn first_wrong_case(
    problem: Problem,
    test: &Test,
    output: &[u8],
    rules: WordRules,
) -> Option<Mismatch> {
    let mut expected = answers_in(problem, &test.expected);
    let mut received = answers_in(problem, output);
    for case in test.cases_before + 1.. {
        let message = match (expected.next(), received.next()) {
            (None, None) => break,
            (Some(expected), Some(received)) if rules.same_words(expected, received) => continue,
            (None, extra) => {
                format!("expected no more output after case {}, got {}", case - 1, quoted(extra))
            }
            (expected, received) => {
                format!("case {case}: expected {}, got {}", quoted(expected), quoted(received))
            }
        };
        return Some(Mismatch { message, case: Some(case) });
    }
    None
}

/// Describes two words that differ, by the place of the second within `output`.
fn wrong_word(output: &[u8], [expected, received]: [Option<&[u8]>; 2]) -> String {
    let Some(word) = received else {
        let found = if words(output).next().is_none() { "no output" } else { "no more output" };
        return format!("expected {}, got {found}", quoted(expected));
    };
    let before = &output[..word.as_ptr().addr() - output.as_ptr().addr()];
    let mut lines = before.split(|&byte| byte == b'\n');
    let number = lines.next_back().map_or(0, |line| words(line).count()) + 1;
    let place = format!("line {}, word {number}", lines.count() + 1);
    let Some(expected) = expected else {
        return format!("{place}: expected no more output, got {}", quoted(received));
    };
    // In a long word, such as a row of a grid, the quotation must reach the difference.
    let same = expected.iter().zip(word).take_while(|(one, other)| one == other).count();
    let skipped = if same < QUOTED_BYTES { 0 } else { same - QUOTED_BYTES / 4 };
    let from = if skipped > 0 { format!(", from byte {}", skipped + 1) } else { String::new() };
    let quote = |word: &[u8]| quoted(Some(&word[skipped..]));
    format!("{place}{from}: expected {}, got {}", quote(expected), quote(word))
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
    /// If the input has more cases than the contest sends at once, the tests that a program gets
    /// in its place, one run for each.
    pub(crate) parts: Vec<Test>,
    /// For one of those parts, how many cases of the whole input come before it.
    pub(crate) cases_before: usize,
    pub(crate) flags: CheckFlags,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(problem: Option<Problem>, expected: &str, output: &[u8]) -> Option<String> {
        let test = Test { expected: expected.into(), problem, ..Test::default() };
        first_difference(&test, output, WordRules::default()).map(|found| found.message)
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

    #[test]
    fn follows_the_flags_of_the_icpc_default_validator() {
        let accepts = |flags: &str, expected: &str, output: &str| {
            let flags: Vec<_> = flags.split_whitespace().map(str::to_owned).collect();
            let test = Test { expected: expected.into(), ..Test::default() };
            first_difference(&test, output.as_bytes(), WordRules::of_icpc_flags(&flags).unwrap())
                .is_none()
        };
        assert!(accepts("", "YES\n", " yes") && !accepts("case_sensitive", "YES", "yes"));
        assert!(accepts("float_tolerance 1e-6", "0.5 x", "0.500000 X"));
        assert!(!accepts("", "0.5", "0.50"));
        assert!(accepts("float_relative_tolerance 0.01", "200", "2.01e2"));
        assert!(!accepts("float_absolute_tolerance 0.01", "200", "201"));
        assert!(accepts("float_absolute_tolerance 0.01", "0", "-.001"));
        assert!(!accepts("float_relative_tolerance 0.01", "0", "-.001"));
        for word in ["nan", "inf", "1x", ""] {
            assert!(!accepts("float_tolerance 1", "1", word));
        }
        assert!(accepts("", "a b", "a\x0Bb") && !accepts("", "a\u{A0}b", "a b"));
        assert!(accepts("space_change_sensitive", "a  b\n", "A  b\n"));
        for text in ["a b\n", "a  b", " a  b\n"] {
            assert!(!accepts("space_change_sensitive", "a  b\n", text));
        }
    }
}
