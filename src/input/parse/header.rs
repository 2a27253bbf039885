//! The numbers above a case. Those at the top of a file, below any title, also tell its problem.

use super::error::{Diagnostic, Position};
use super::scanner::{Number, Scanner};
use crate::grid::Point;
use crate::problem::{Field, Format, Problem, SizeLimits};
use crate::support::units::{counted, grouped};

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
pub(super) fn read_opening(
    scanner: &mut Scanner,
    forced: Option<Problem>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Opening, Diagnostic> {
    scanner.begin();
    scanner.skip_blanks()?;
    if scanner.at_end() {
        return Err(scanner.says("the file is empty, expected a case"));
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
        let layout = |problem: Problem| {
            let header = problem.format().header.len();
            format!("{header} or {} for {problem}", header + 1)
        };
        let expected = candidates().map(layout).collect::<Vec<_>>().join(", or ");
        let found = counted(numbers.len() as u64, "number");
        let next = scanner.quoted_word();
        return Err(first.says(format!("found {found} and then {next}, expected {expected}")));
    };
    let has_count = numbers.len() > problem.format().header.len();
    let mut header = numbers.into_iter();
    Ok(Opening { problem, case_count: if has_count { header.next() } else { None }, header })
}

fn refuse_archive(scanner: &mut Scanner) -> Option<&'static str> {
    let word = scanner.word();
    if word.starts_with(b"PK\x03\x04") {
        return Some("this is a zip archive, which is read only from a file named *.zip");
    }
    // Only a name padded with NULs is worth waiting for more of a pipe.
    let is_tar =
        word.contains(&0) && scanner.window.peek(TAR_MAGIC.end).get(TAR_MAGIC) == Some(b"ustar");
    is_tar
        .then_some("this is a tar archive, which is read only from a PATH named *.tar or the like")
}

/// Whether a zero opens the line below the longest header, and so stands for the letter O.
fn is_row_of_zeros(scanner: &mut Scanner, numbers: &[Number]) -> bool {
    matches!(numbers, [.., first, _, _, last] if first.position.line == last.position.line)
        && scanner.opens_line()
        && scanner.number_ahead().is_some_and(|(number, _)| number.value == 0)
}

/// Drops the lines that start with a letter and whose first word `is_title`; warns if there are
/// any.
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
        warning.get_or_insert(scanner.says(format!("dropped a title that starts with {word}")));
        scanner.skip_line()?;
        scanner.skip_blanks()?;
    }
    Ok(warning)
}

fn is_letter(character: Result<char, u8>) -> bool {
    character.is_ok_and(char::is_alphabetic)
}

pub(super) struct Header {
    pub(super) position: Position,
    pub(super) width: usize,
    pub(super) height: usize,
    /// The start's column and row, in a format that states them.
    start: [Option<Number>; 2],
}

impl Header {
    /// Takes the numbers of `format`'s header from `next`, which is told what is wanted.
    #[inline]
    pub(super) fn read(
        format: &Format,
        limits: &SizeLimits,
        mut next: impl FnMut(Field) -> Result<Number, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut header = Self { position: Position::FIRST, width: 1, height: 1, start: [None; 2] };
        for (index, &field) in format.header.iter().enumerate() {
            let number = next(field)?;
            if index == 0 {
                header.position = number.position;
            }
            let side = || {
                positive(number, field.name(), limits.side as u64, limits).map(|side| side as usize)
            };
            match field {
                Field::Width => header.width = side()?,
                Field::Height => header.height = side()?,
                Field::StartX => header.start[0] = Some(number),
                Field::StartY => header.start[1] = Some(number),
            }
        }
        Ok(header)
    }

    /// Compares the stated start with the map's. Returns a warning if it counts from 1.
    #[inline]
    pub(super) fn check_start(
        &self,
        found: Point,
        symbol: u8,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        let [Some(x), Some(y)] = self.start else { return Ok(None) };
        let stated = (x.value, y.value);
        let actual = (found.x as i64, found.y as i64);
        let says = |rest: &str| {
            let symbol = char::from(symbol);
            let puts = format!("the header puts the start at {stated:?}");
            x.position.says(format!("{puts}, but '{symbol}' is at {found}{rest}"))
        };
        match stated {
            _ if stated == actual => Ok(None),
            _ if stated == (actual.0 + 1, actual.1 + 1) => {
                Ok(Some(says("; taken as counting from 1, while the answer counts from 0")))
            }
            _ if stated == (actual.1, actual.0) => Err(says("; its column and row look swapped")),
            _ => Err(says(", as column and row from 0")),
        }
    }
}

/// The value of `number`, which is the `name` and must be from 1 to `max`.
#[inline]
pub(super) fn positive(
    number: Number,
    name: &str,
    max: u64,
    limits: &SizeLimits,
) -> Result<u64, Diagnostic> {
    let value = u64::try_from(number.value).ok().filter(|value| (1..=max).contains(value));
    value.ok_or_else(|| out_of_range(number, name, max, limits.owner))
}

#[cold]
fn out_of_range(number: Number, name: &str, max: u64, owner: &str) -> Diagnostic {
    let Number { value, position } = number;
    position.says(match value {
        ..1 => format!("the {name} is {value}, expected 1 or more"),
        _ => format!("the {name} is {value}, past {owner} limit of {}", grouped(max)),
    })
}
