//! The strict contest check.
//!
//! An input is valid if it reads within the contest's limits and is, byte for byte, what writing
//! its cases gives back. The first byte that differs is the fault's position.

use super::error::{Diagnostic, Position, describe};
use super::reader::Reader;
use super::window::Buffer;
use crate::grid::Grid;
use crate::problem::Problem;

/// The number of cases in `text` if it is valid, and otherwise its first fault.
pub(crate) fn check_exact_form(text: &[u8], forced: Option<Problem>) -> Result<u64, Diagnostic> {
    let mut reader = Reader::with(Box::new(text), forced, Buffer::default());
    reader.limits = |format| &format.contest;
    let grids: Vec<Grid> =
        reader.by_ref().collect::<Result<_, _>>().map_err(|error| error.diagnostic)?;
    if let Some(warning) = reader.take_warnings().into_iter().next() {
        let text = format!("{}, which the contest does not allow", warning.text);
        return Err(Diagnostic { text, ..warning });
    }
    let mut exact = Vec::with_capacity(text.len());
    if let Some(format) = reader.problem().map(Problem::format) {
        if format.counted != reader.is_counted() {
            return Err(Position::FIRST.says(match format.counted {
                true => "expected the number of cases before the first case",
                false => "found a number of cases, which this problem's files do not have",
            }));
        }
        format.write_file(&grids, &mut exact);
    }
    match text == exact {
        true => Ok(grids.len() as u64),
        false => Err(first_difference(text, &exact)),
    }
}

pub(super) fn first_difference(text: &[u8], exact: &[u8]) -> Diagnostic {
    let same = text.iter().zip(exact).take_while(|(a, b)| a == b).count();
    let line_start = memchr::memrchr(b'\n', &text[..same]).map_or(0, |end| end + 1);
    let line = memchr::memchr_iter(b'\n', &text[..same]).count() as u64 + 1;
    let character = |bytes: &[u8]| {
        let chunk = bytes[same..].utf8_chunks().next()?;
        Some(chunk.valid().chars().next().ok_or(bytes[same]))
    };
    let found = match character(text) {
        Some(Ok(digit)) if digit.is_ascii_digit() => "a number with a leading zero".to_owned(),
        other => describe(other),
    };
    let position = Position { line, column: (same - line_start) as u64 + 1 };
    position.says(format!("expected {}, found {found}", describe(character(exact))))
}
