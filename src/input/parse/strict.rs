//! The strict check of an input.
//!
//! An input is valid if it reads within the problem's limits and is, byte for byte, what writing
//! its cases gives back. The first byte that differs is the fault's position.

use super::error::{Diagnostic, Position, describe, first_character};
use super::own_reader::OwnReader;
use super::reader::Reader;
use super::window::Buffer;
use crate::grid::{Grid, Point};
use crate::problem::{GridFormat, Problem};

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
    ensure_same(text, &exact).map(|()| grids.len() as u64)
}

/// The same for a user's own `problem`. Its validator is not run here.
pub(crate) fn check_own_exact_form(text: &[u8], problem: &GridFormat) -> Result<u64, Diagnostic> {
    let mut reader = OwnReader::new(Box::new(text), problem);
    let mut grids = Vec::new();
    while let Some(grid) = reader.next().transpose()? {
        if let Err(violation) = problem.rules.check(&grid) {
            let of_cell = |at: Point| Position {
                line: reader.first_row_line + at.y as u64,
                column: 1 + at.x as u64,
            };
            return Err(violation.at.map_or(reader.case_position, of_cell).says(violation.text));
        }
        grids.push(grid);
    }
    problem.rules.check_case_count(grids.len()).map_err(|text| Position::FIRST.says(text))?;
    ensure_same(text, &problem.input(&grids)).map(|()| grids.len() as u64)
}

fn ensure_same(text: &[u8], exact: &[u8]) -> Result<(), Diagnostic> {
    if text == exact {
        return Ok(());
    }
    let same = text.iter().zip(exact).take_while(|(a, b)| a == b).count();
    let line_start = memchr::memrchr(b'\n', &text[..same]).map_or(0, |end| end + 1);
    let line = memchr::memchr_iter(b'\n', &text[..same]).count() as u64 + 1;
    let expected = describe(first_character(&exact[same..]));
    let found = match first_character(&text[same..]) {
        Some(Ok('0'..='9')) => "a number with a leading zero".to_owned(),
        other => describe(other),
    };
    let position = Position { line, column: (same - line_start) as u64 + 1 };
    Err(position.says(format!("expected {expected}, found {found}")))
}
