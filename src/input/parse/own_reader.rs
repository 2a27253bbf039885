//! Reads the cases of a user's own problem, by the format that its problem file describes.

use super::error::{Diagnostic, Position, describe};
use super::scanner::Scanner;
use super::window::{Buffer, Source};
use crate::grid::{MAX_CELLS, MAX_SIDE, Size, SymbolGrid};
use crate::problem::{GridFormat, HeaderField, HeaderPart};
use crate::support::units::{counted, grouped};

/// No whole number that fits in 64 bits is longer, sign included.
const MAX_NUMBER: usize = 21;

/// Like the built-in reader, it forgives line ends, blank space and compression, and leaves the
/// problem's ranges to [`super::strict`]. An error is the last item.
pub(crate) struct OwnReader<'a> {
    scanner: Scanner<'a>,
    problem: &'a GridFormat,
    /// By byte, whether the problem has it as a symbol.
    is_symbol: [bool; 256],
    /// `None` until the beginning of the input has been read.
    cases_left: Option<u64>,
    is_finished: bool,
    /// Where the latest case begins, and the line of its first row.
    pub(super) case_position: Position,
    pub(super) first_row_line: u64,
}

/// A number that was read from a header.
struct Stated<'a> {
    field: HeaderField,
    placeholder: &'a str,
    value: i64,
    position: Position,
}

impl<'a> OwnReader<'a> {
    pub(crate) fn new(source: Source<'a>, problem: &'a GridFormat) -> Self {
        let mut is_symbol = [false; 256];
        problem.rules.symbols().for_each(|symbol| is_symbol[usize::from(symbol)] = true);
        Self {
            scanner: Scanner::new(source, Buffer::default()),
            problem,
            is_symbol,
            cases_left: None,
            is_finished: false,
            case_position: Position::FIRST,
            first_row_line: 1,
        }
    }

    fn next_case(&mut self) -> Result<Option<SymbolGrid>, Diagnostic> {
        let cases_left = self.cases_left.map_or_else(|| self.read_opening(), Ok)?;
        if cases_left == 0 {
            self.scanner.skip_blanks()?;
            return match self.scanner.at_end() {
                true => Ok(None),
                false => Err(self.scanner.unexpected("the end of the file")),
            };
        }
        self.cases_left = Some(cases_left - 1);
        self.case_position = self.scanner.position();
        let header = self.read_header()?;
        self.first_row_line = self.scanner.position().line;
        let size = self.stated_size(&header)?;
        let number =
            |index| value_of(&header, HeaderField::Number(index)).map(|stated| stated.value);
        let numbers = (0..self.problem.rules.numbers.len()).filter_map(number).collect();
        let grid = SymbolGrid::new(size, self.read_rows(size)?, numbers);
        for Stated { field, placeholder, value, position } in header {
            let found = match self.problem.header.value(field, &grid) {
                Some(actual) if actual == value => continue,
                Some(actual) => format!("it is {actual}"),
                None => "that piece is missing".to_owned(),
            };
            let text = format!("the header gives {placeholder} as {value}, but {found}");
            return Err(position.says(text));
        }
        Ok(Some(grid))
    }

    fn read_opening(&mut self) -> Result<u64, Diagnostic> {
        self.scanner.begin();
        if self.scanner.at_end() {
            return Err(Position::FIRST.says("the file is empty, expected a case"));
        }
        if !self.problem.is_counted {
            return Ok(1);
        }
        let (count, position) = self.read_number("the number of cases")?;
        self.skip_to_next_row()?;
        let positive = u64::try_from(count).ok().filter(|&count| count > 0);
        positive.ok_or_else(|| {
            position.says(format!("the number of cases is {count}, expected 1 or more"))
        })
    }

    fn read_header(&mut self) -> Result<Vec<Stated<'a>>, Diagnostic> {
        let mut stated = Vec::new();
        for part in &self.problem.header.parts {
            match part {
                HeaderPart::Field(field, placeholder) => {
                    let (value, position) =
                        self.read_number(&format!("the number {placeholder}"))?;
                    stated.push(Stated { field: *field, placeholder, value, position });
                }
                HeaderPart::Text(text) => {
                    for word in text.split_ascii_whitespace() {
                        self.scanner.skip_blanks()?;
                        if !self.scanner.window.peek(word.len()).starts_with(word.as_bytes()) {
                            return Err(self.scanner.unexpected(&format!("'{word}'")));
                        }
                        self.scanner.advance(word.len());
                    }
                }
            }
        }
        if !self.problem.header.parts.is_empty() {
            self.skip_to_next_row()?;
        }
        Ok(stated)
    }

    fn read_number(&mut self, wanted: &str) -> Result<(i64, Position), Diagnostic> {
        self.scanner.skip_blanks()?;
        let position = self.scanner.position();
        let ahead = self.scanner.window.peek(MAX_NUMBER);
        let sign = usize::from(ahead.starts_with(b"-") || ahead.starts_with(b"+"));
        let digits = ahead[sign..].iter().take(MAX_NUMBER).take_while(|byte| byte.is_ascii_digit());
        let length = sign + digits.count();
        let Some(value) = str::from_utf8(&ahead[..length]).ok().and_then(|text| text.parse().ok())
        else {
            return Err(self.scanner.unexpected(wanted));
        };
        self.scanner.advance(length);
        Ok((value, position))
    }

    /// A side that the header does not state is either fixed, or equal to the other.
    fn stated_size(&self, header: &[Stated]) -> Result<Size, Diagnostic> {
        let side = |field| {
            let Some(&Stated { placeholder, value, position, .. }) = value_of(header, field) else {
                return Ok(None);
            };
            let complaint = match usize::try_from(value) {
                Ok(side @ 1..=MAX_CELLS) => return Ok(Some(side)),
                Ok(0) | Err(_) => "expected 1 or more".to_owned(),
                Ok(_) => format!("past gridmill's limit of {} cells", grouped(MAX_CELLS as u64)),
            };
            Err(position.says(format!("{placeholder} is {value}, {complaint}")))
        };
        let width = side(HeaderField::Columns)?;
        let height = side(HeaderField::Rows)?;
        let rules = &self.problem.rules;
        let square_side = width.or(height).filter(|_| rules.is_square);
        Ok(Size::new(
            width.or(square_side).unwrap_or(rules.columns.min),
            height.or(square_side).unwrap_or(rules.rows.min),
        ))
    }

    /// Memory grows with the rows that arrive, and not with the size that the header claims.
    fn read_rows(&mut self, Size { width, height }: Size) -> Result<Vec<u8>, Diagnostic> {
        let mut cells = Vec::new();
        for y in 0..height {
            if self.scanner.at_end() {
                let expected = counted(height as u64, "row");
                let text = format!("too few rows: expected {expected}, found {y}");
                return Err(self.scanner.says(text));
            }
            let length = self.read_symbols(width, &mut cells);
            let next = self.scanner.window.peek(1).first();
            let is_too_long =
                next.is_some_and(|&byte| self.is_symbol[usize::from(byte)] && byte != b' ');
            let expected = counted(width as u64, "cell");
            let complaint = match self.scanner.word_byte() {
                _ if is_too_long => format!("row {} is too long: expected {expected}", y + 1),
                Some(_) => self.unknown_character(),
                None if length < width => {
                    format!("row {} is too short: expected {expected}, found {length}", y + 1)
                }
                None => {
                    self.skip_to_next_row()?;
                    continue;
                }
            };
            return Err(self.scanner.says(complaint));
        }
        Ok(cells)
    }

    /// Appends up to `max` symbols to `cells`, and returns how many. A row may be longer than the
    /// window.
    fn read_symbols(&mut self, max: usize, cells: &mut Vec<u8>) -> usize {
        let start = cells.len();
        loop {
            let ahead = self.scanner.window.peek(1);
            let wanted = ahead.iter().take(start + max - cells.len());
            let length = wanted.take_while(|&&byte| self.is_symbol[usize::from(byte)]).count();
            if length == 0 {
                return cells.len() - start;
            }
            cells.extend_from_slice(&ahead[..length]);
            self.scanner.advance(length);
        }
    }

    /// Where the space is a symbol, those at the beginning of the next line are cells.
    fn skip_to_next_row(&mut self) -> Result<(), Diagnostic> {
        if !self.is_symbol[usize::from(b' ')] {
            return self.scanner.skip_blanks();
        }
        let blanks = self.scanner.window.peek(MAX_SIDE).iter().take_while(|&&byte| byte == b' ');
        let blanks = blanks.count();
        self.scanner.advance(blanks);
        match self.scanner.window.peek(2) {
            [] => {}
            [b'\r', b'\n', ..] => self.scanner.advance_lines(2, 1),
            [b'\n' | b'\r', ..] => self.scanner.advance_lines(1, 1),
            _ => return Err(self.scanner.unexpected("a line end")),
        }
        Ok(())
    }

    fn unknown_character(&mut self) -> String {
        let symbols = (0..=u8::MAX).filter(|&byte| self.is_symbol[usize::from(byte)]);
        let symbols: String = symbols.map(char::from).collect();
        format!("expected one of '{symbols}', found {}", describe(self.scanner.character()))
    }
}

fn value_of<'h, 'a>(header: &'h [Stated<'a>], field: HeaderField) -> Option<&'h Stated<'a>> {
    header.iter().find(|stated| stated.field == field)
}

impl Iterator for OwnReader<'_> {
    type Item = Result<SymbolGrid, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_finished {
            return None;
        }
        let next = self.next_case().transpose();
        self.is_finished = !matches!(next, Some(Ok(_)));
        // A failed read looks like a file that ends too soon, so it is the better explanation.
        match self.is_finished.then(|| self.scanner.window.take_failure_ahead()).flatten() {
            Some(failure) => Some(Err(Diagnostic::unreadable(&failure))),
            None => next,
        }
    }
}
