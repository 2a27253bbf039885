//! The rows of a case in every accepted form, and what can be wrong with them.

use fearless_simd::{Level, dispatch};

use super::clean_rows::{self, RowContents};
use super::error::{Diagnostic, describe, original};
use super::header::Header;
use super::scanner::Scanner;
use crate::grid::{Bitmap, Point};
use crate::problem::{Format, Symbols};
use crate::support::units::{counted, grouped};

pub(super) struct Rows<'r, 'a> {
    pub(super) scanner: &'r mut Scanner<'a>,
    pub(super) level: Level,
    pub(super) format: &'static Format,
    pub(super) header: &'r Header,
    pub(super) open: &'r mut Bitmap,
    pub(super) targets: &'r mut Bitmap,
}

impl Rows<'_, '_> {
    /// Reads all rows, and moves on to the next word. Returns the start and the number of targets.
    #[inline]
    pub(super) fn read(mut self) -> Result<(Point, usize), Diagnostic> {
        let mut contents = RowContents::default();
        while contents.rows < self.header.height {
            if !self.read_clean_rows(&mut contents) {
                self.read_any_row(&mut contents)?;
            }
            self.scanner.skip_blanks()?;
        }
        let is_cell = |byte: &u8| self.format.symbols.recognise(*byte).is_some();
        if self.scanner.window.peek(1).first().is_some_and(is_cell)
            && self.scanner.word().iter().all(is_cell)
        {
            let rows = counted(self.header.height as u64, "row");
            return Err(self
                .scanner
                .says(format!("too many rows: expected {rows}, found another")));
        }
        let Some(start) = contents.start else {
            let symbol = char::from(self.format.symbols.start);
            let text = format!("this case has no start, expected one '{symbol}'");
            return Err(self.header.position.says(text));
        };
        Ok((start, contents.targets))
    }

    /// Takes the fast path for as many rows as it can. Returns false if it cannot take the next.
    #[inline]
    fn read_clean_rows(&mut self, contents: &mut RowContents) -> bool {
        let Header { width, height, .. } = *self.header;
        let first = contents.rows;
        let length = self.scanner.window.peek(width + 1).len();
        // A division is slow beside a small case, and is needed only where the window ends.
        let left = height - first;
        let count = if left * (width + 1) <= length { left } else { length / (width + 1) };
        let open = self.open.rows_mut(first, count);
        let targets = self.targets.rows_mut(first, count);
        let symbols = self.format.symbols;
        let text = self.scanner.window.with_overhang();
        let taken = dispatch!(self.level, simd => {
            clean_rows::read(simd, symbols, width, text, length, open, targets, contents)
        });
        self.scanner.advance_lines(taken.line_bytes, taken.lines);
        self.scanner.advance(taken.cells);
        contents.rows > first
    }

    /// Reads one row cell by cell. It may be one word, or a line of cells with blanks between them.
    fn read_any_row(&mut self, contents: &mut RowContents) -> Result<(), Diagnostic> {
        let Header { width, height, .. } = *self.header;
        let y = contents.rows;
        let began = self.scanner.position();
        if self.scanner.at_end() || self.starts_next_case() {
            let found = self.scanner.quoted_word();
            let rows = counted(height as u64, "row");
            let text = format!("too few rows: expected {rows}, found {found} after {y}");
            return Err(began.says(text));
        }
        self.open.rows_mut(y, 1).fill(0);
        self.targets.rows_mut(y, 1).fill(0);
        let spaced = width > 1 && self.scanner.opens_line() && self.scanner.word().len() == 1;
        let mut length = 0;
        let mut fault_at = began;
        while length <= self.format.product.side
            && let Some(byte) = self.scanner.word_byte()
        {
            let Some(symbol) = self.format.symbols.recognise(byte) else {
                return Err(self.unknown_character());
            };
            if length < width {
                self.place(symbol, Point::new(length, y), contents)?;
            }
            length += 1;
            self.scanner.advance(1);
            let end_of_cell = self.scanner.position();
            if spaced {
                self.scanner.skip_blanks()?;
            }
            if length <= width {
                let line_goes_on = !self.scanner.opens_line() && !self.scanner.at_end();
                fault_at = if line_goes_on { self.scanner.position() } else { end_of_cell };
            }
            if self.scanner.opens_line() {
                break;
            }
        }
        if length != width {
            return Err(fault_at.says(self.wrong_length(y, length)));
        }
        contents.rows += 1;
        Ok(())
    }

    /// Whether a number stands where a row belongs. Zeros do not count: they are a row in which
    /// the digit was typed for the letter O.
    fn starts_next_case(&mut self) -> bool {
        self.scanner.number_ahead().is_some_and(|(number, _)| number.value != 0)
    }

    fn place(
        &mut self,
        symbol: u8,
        point: Point,
        contents: &mut RowContents,
    ) -> Result<(), Diagnostic> {
        let Symbols { wall, target, start, .. } = self.format.symbols;
        self.open.set(point, symbol != wall);
        self.targets.set(point, symbol == target);
        contents.targets += usize::from(symbol == target);
        if symbol == start
            && let Some(first) = contents.start.replace(point)
        {
            let start = char::from(start);
            let place = format!("row {}, cell {}", first.y + 1, first.x + 1);
            let text = format!("found a second start '{start}', expected only the one in {place}");
            return Err(self.scanner.says(text));
        }
        Ok(())
    }

    fn unknown_character(&mut self) -> Diagnostic {
        let found = self.scanner.character();
        let symbols = self.format.symbols.all();
        let [a, b, c, d] = symbols.map(char::from);
        let mut text = format!("expected '{a}', '{b}', '{c}' or '{d}', found {}", describe(found));
        let original = found.and_then(Result::ok).and_then(original);
        if let Some(original) = original.filter(|original| symbols.contains(original)) {
            text += &format!("; was it meant as '{}'?", char::from(original));
        }
        self.scanner.says(text)
    }

    fn wrong_length(&self, y: usize, length: usize) -> String {
        let Header { width, height, .. } = *self.header;
        let side = self.format.product.side;
        let found = match length > side {
            true => format!("more than gridmill's limit of {}", grouped(side as u64)),
            false => grouped(length as u64),
        };
        let fault = if length < width { "short" } else { "long" };
        let hint =
            if y == 0 && length == height { "; the width and height look swapped" } else { "" };
        let expected = counted(width as u64, "cell");
        format!("row {} is too {fault}: expected {expected}, found {found}{hint}", y + 1)
    }
}
