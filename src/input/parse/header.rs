//! The numbers above a case.

use super::error::{Diagnostic, Position};
use super::scanner::Number;
use crate::grid::Point;
use crate::problem::{Field, Format, SizeLimits};
use crate::support::units::grouped;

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
        let (stated, actual) = ((x.value, y.value), (found.x as i64, found.y as i64));
        let says = |rest: &str| {
            let symbol = char::from(symbol);
            x.position.says(format!(
                "the header puts the start at {stated:?}, but '{symbol}' is at {found}{rest}"
            ))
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

/// The value of `number`, which is the `name` and must be from 1 to `most`.
#[inline]
pub(super) fn positive(
    number: Number,
    name: &str,
    most: u64,
    limits: &SizeLimits,
) -> Result<u64, Diagnostic> {
    let value = u64::try_from(number.value).ok().filter(|value| (1..=most).contains(value));
    value.ok_or_else(|| out_of_range(number, name, most, limits.owner))
}

#[cold]
fn out_of_range(
    Number { value, position }: Number,
    name: &str,
    most: u64,
    owner: &str,
) -> Diagnostic {
    position.says(match value {
        ..1 => format!("the {name} is {value}, expected 1 or more"),
        _ => format!("the {name} is {value}, past {owner} limit of {}", grouped(most)),
    })
}
