//! The top of a file: any title, and the numbers that tell which problem it holds.

use super::error::Diagnostic;
use super::scanner::{Number, Scanner};
use crate::problem::Problem;
use crate::support::units::counted;

/// More lines of text than this are a document, not a title.
const MAX_TITLE_LINES: usize = 5;

/// How many numbers are read at the top of a file: one more than any problem has there.
const MAX_NUMBERS: usize = 6;

const TAR_MAGIC: std::ops::Range<usize> = 257..262;

pub(super) struct Opening {
    pub(super) problem: Problem,
    pub(super) case_count: Option<Number>,
    /// The first case's header.
    pub(super) header: std::vec::IntoIter<Number>,
}

/// Reads up to the first row. `forced` overrides the guess.
pub(super) fn read(
    scanner: &mut Scanner,
    forced: Option<Problem>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Opening, Diagnostic> {
    scanner.begin();
    scanner.skip_blanks()?;
    if scanner.at_end() {
        return Err(scanner.position().says("the file is empty, expected a case"));
    }
    if let Some(refusal) = refuse_archive(scanner) {
        return Err(Diagnostic::general(refusal));
    }
    let no_numbers =
        scanner.character().is_some_and(is_letter).then(|| scanner.unexpected("a number"));
    let titles = skip_titles(scanner, |_| true)?;

    let mut numbers = Vec::with_capacity(MAX_NUMBERS);
    while numbers.len() < MAX_NUMBERS
        && !is_row_of_zeros(scanner, &numbers)
        && let Some(number) = scanner.number()?
    {
        numbers.push(number);
    }
    let Some(first) = numbers.first().map(|number| number.position) else {
        return Err(no_numbers.unwrap_or_else(|| scanner.unexpected("a number")));
    };
    warnings.extend(titles);
    let candidates =
        || Problem::all().filter(move |&problem| forced.is_none_or(|forced| forced == problem));
    let fits = |problem: &Problem| {
        matches!(numbers.len().checked_sub(problem.format().header.len()), Some(0 | 1))
    };
    let Some(problem) = candidates().find(fits) else {
        let layouts: Vec<String> = candidates()
            .map(|problem| {
                let header = problem.format().header.len();
                format!("{header} or {} for {problem}", header + 1)
            })
            .collect();
        let (found, next) = (counted(numbers.len() as u64, "number"), scanner.quoted_word());
        return Err(first
            .says(format!("found {found} and then {next}, expected {}", layouts.join(", or "))));
    };
    let has_count = numbers.len() > problem.format().header.len();
    let mut header = numbers.into_iter();
    Ok(Opening { problem, case_count: if has_count { header.next() } else { None }, header })
}

fn refuse_archive(scanner: &mut Scanner) -> Option<&'static str> {
    if scanner.word().starts_with(b"PK\x03\x04") {
        return Some("this is a zip archive, which is read only from a file named *.zip");
    }
    // Only a name padded with NULs is worth waiting for more of a pipe.
    let is_tar = scanner.word().contains(&0)
        && scanner.window.peek(TAR_MAGIC.end).get(TAR_MAGIC) == Some(b"ustar");
    is_tar
        .then_some("this is a tar archive, which is read only from a PATH named *.tar or the like")
}

/// Whether a zero opens the line below the longest header, and so stands for the letter O.
fn is_row_of_zeros(scanner: &mut Scanner, numbers: &[Number]) -> bool {
    matches!(numbers, [.., first, _, _, last] if first.position.line == last.position.line)
        && scanner.opens_line()
        && scanner.number_ahead().is_some_and(|(number, _)| number.value == 0)
}

/// Drops the lines that start with a letter and whose first word `is_title`; warns if there are any.
pub(super) fn skip_titles(
    scanner: &mut Scanner,
    is_title: impl Fn(&[u8]) -> bool,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let mut warning = None;
    for _ in 0..MAX_TITLE_LINES {
        if !scanner.character().is_some_and(is_letter) || !is_title(scanner.word()) {
            break;
        }
        let word = scanner.quoted_word();
        warning.get_or_insert(
            scanner.position().says(format!("dropped a title that starts with {word}")),
        );
        scanner.skip_line()?;
        scanner.skip_blanks()?;
    }
    Ok(warning)
}

fn is_letter(character: Result<char, u8>) -> bool {
    character.is_ok_and(char::is_alphabetic)
}
