//! Reads a CSV by column name, also after a spreadsheet has saved it again.
//!
//! The separator, the encoding, the line ends and the order of the columns may all have changed.
//! Whatever could be read in two ways is refused, with its file, line and column.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::num::IntErrorKind;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use csv::ByteRecord;

use super::csv_writer::unguard;
use crate::input::decode::decode;
use crate::support::files::{STDIN_NAME, is_standard_stream};
use crate::support::units::{counted, lossless, path_text};

/// The most bytes that one row may have. A longer one is almost surely an unclosed quote.
const MAX_ROW_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// It is added below the last line. Only a cell whose quote never closes can swallow it.
const END_MARK: &[u8] = b"\0the end\0";

/// A CSV that is read row by row.
pub(crate) struct CsvReader {
    name: String,
    /// Its limit is renewed for each row.
    reader: csv::Reader<io::Take<Box<dyn Read>>>,
    /// Whether the header ends in a carriage return. The parser then ends a row before its `\n`.
    has_carriage_returns: bool,
    has_ended: bool,
    header: ByteRecord,
    record: ByteRecord,
}

/// A column of one [`CsvReader`].
#[derive(Clone, Copy)]
pub(crate) struct Column {
    name: &'static str,
    index: Option<usize>,
}

impl Column {
    /// A column whose cells are all empty.
    pub(crate) fn absent(name: &'static str) -> Self {
        Self { name, index: None }
    }

    pub(crate) fn is_present(self) -> bool {
        self.index.is_some()
    }
}

/// A row with a cell for each column.
pub(crate) struct Row<'a> {
    table: &'a CsvReader,
}

impl CsvReader {
    /// Opens `path`, or standard input for `-`, and reads the header.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if is_standard_stream(path) {
            return Self::new(STDIN_NAME, io::stdin());
        }
        let name = path_text(path);
        Self::new(&name, File::open(path).with_context(|| format!("cannot read {name}"))?)
    }

    /// Reads the header of `source`, which errors call `name`.
    pub(crate) fn new(name: &str, source: impl Read + Send + 'static) -> Result<Self> {
        let unreadable = || format!("cannot read {name}");
        let mut text = BufReader::new(decode(Box::new(source)).with_context(unreadable)?.text);
        let start = first_line(&mut text).with_context(unreadable)?;
        let delimiter = separator(&start);
        let has_carriage_returns = start.contains(&b'\r');
        let line_end: &[u8] = if has_carriage_returns { b"\r\n" } else { b"\n" };
        let text: Box<dyn Read> =
            Box::new(Cursor::new(start).chain(text).chain(line_end).chain(END_MARK));
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(text.take(MAX_ROW_BYTES));
        let mut table = Self {
            name: name.to_owned(),
            reader,
            has_carriage_returns,
            has_ended: false,
            header: Default::default(),
            record: Default::default(),
        };
        ensure!(table.advance()?, "{name} is empty");
        table.header = table.record.clone();
        Ok(table)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn has(&self, column: &str) -> bool {
        self.indices(column).next().is_some()
    }

    /// The column called `name`, which must be there.
    pub(crate) fn column(&self, name: &'static str) -> Result<Column> {
        ensure!(self.has(name), "{}: the header has no column `{name}`", self.name);
        self.optional_column(name)
    }

    /// The column called `name`, or one of empty cells.
    pub(crate) fn optional_column(&self, name: &'static str) -> Result<Column> {
        let mut indices = self.indices(name);
        let index = indices.next();
        ensure!(indices.next().is_none(), "{}: the header has two columns `{name}`", self.name);
        Ok(Column { name, index })
    }

    /// The next row, or `None` at the end. After an error, reading goes on wherever it can.
    pub(crate) fn next_row(&mut self) -> Option<Result<Row<'_>>> {
        match self.advance() {
            Ok(true) => Some(self.ensure_aligned().map(|()| Row { table: self })),
            Ok(false) => None,
            Err(error) => Some(Err(error)),
        }
    }

    fn indices(&self, name: &str) -> impl Iterator<Item = usize> {
        let is_named = |title: &[u8]| title.trim_ascii().eq_ignore_ascii_case(name.as_bytes());
        self.header.iter().enumerate().filter_map(move |(at, title)| is_named(title).then_some(at))
    }

    /// Moves past empty rows, and past the repeated header of CSVs that were concatenated.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let line = self.reader.position().line();
            let place = || format!("{}:{line}", self.name);
            self.reader.get_mut().set_limit(MAX_ROW_BYTES);
            if self.has_ended
                || !self.reader.read_byte_record(&mut self.record).with_context(place)?
                || self.record.as_slice() == END_MARK
            {
                return Ok(false);
            }
            self.has_ended = self.reader.get_ref().limit() == 0;
            ensure!(
                !self.has_ended,
                "{}: the row does not end; is a closing quote missing?",
                place()
            );
            ensure!(
                !self.record.as_slice().ends_with(END_MARK),
                "{}: a quote opens and never closes",
                self.place_before(0)
            );
            let is_hint = self.header.is_empty() && self.record.as_slice().starts_with(b"sep=");
            if !is_hint && !is_blank(self.record.as_slice()) && self.record != self.header {
                return Ok(true);
            }
        }
    }

    fn ensure_aligned(&self) -> Result<()> {
        let cells = self.record.len();
        let columns = self.header.len();
        let is_aligned = cells >= columns && self.record.iter().skip(columns).all(is_blank);
        let cells = || counted(cells as u64, "cell");
        ensure!(is_aligned, "{}: {}, but the header has {columns}", self.place(), cells());
        Ok(())
    }

    /// The file and first line of the row just read.
    fn place(&self) -> String {
        self.place_before(u64::from(!self.has_carriage_returns))
    }

    /// The same, where the parser has passed so many `line_ends` behind the row.
    fn place_before(&self, line_ends: u64) -> String {
        let inner = memchr::memchr_iter(b'\n', self.record.as_slice()).count() as u64;
        let position = self.reader.position();
        // The parser counts only `\n`, so where lines end in a lone CR the rows are counted
        // instead.
        let line = position.line().saturating_sub(inner + line_ends).max(position.record());
        format!("{}:{line}", self.name)
    }
}

impl<'a> Row<'a> {
    pub(crate) fn text(&self, column: Column) -> Cow<'a, str> {
        cell_text(self.cell(column))
    }

    /// A name, without the white space around it.
    pub(crate) fn word(&self, column: Column) -> Cow<'a, str> {
        match self.text(column) {
            Cow::Borrowed(text) => text.trim().into(),
            Cow::Owned(text) => text.trim().to_owned().into(),
        }
    }

    /// What the cell stands for among `choices`, whatever its letter case.
    pub(crate) fn choice<T: Copy>(&self, column: Column, choices: &[(&str, T)]) -> Result<T> {
        let word = self.word(column);
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|c| c.0).filter(|n| !n.is_empty()).collect();
            self.fault(column, format_args!("is not one of {}", names.join(", ")))
        })
    }

    /// A whole number, or `None` for an empty cell.
    pub(crate) fn number(&self, column: Column) -> Result<Option<u64>> {
        // Nearly every cell is empty or plain digits, which need none of the care below.
        let cell = self.cell(column);
        if cell.len() <= u64::MAX.ilog10() as usize && cell.iter().all(u8::is_ascii_digit) {
            let digits = cell.iter().map(|digit| u64::from(digit - b'0'));
            return Ok(digits.reduce(|number, digit| 10 * number + digit));
        }
        let word = self.word(column);
        // Data frames write 12 as `12.0`. `12.000` stays, since it may be twelve thousand.
        let digits = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| word.strip_suffix(zeros));
        match digits.unwrap_or(&word).parse() {
            Ok(number) => Ok(Some(number)),
            Err(_) if word.is_empty() => Ok(None),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
                Err(self.fault(column, "is too large"))
            }
            Err(_) => Err(self.fault(column, "is not a whole number in plain digits")),
        }
    }

    /// A whole number that must be there.
    pub(crate) fn required_number(&self, column: Column) -> Result<u64> {
        self.number(column)?.ok_or_else(|| self.fault(column, "is not a number"))
    }

    /// An error that gives the cell's place and quotes it, followed by `complaint`.
    pub(crate) fn fault(&self, column: Column, complaint: impl Display) -> Error {
        let cell = match lossless(self.cell(column)) {
            text if text.is_empty() => "an empty cell".to_owned(),
            text => format!("`{text:.40}`"),
        };
        anyhow!("{}: column `{}`: {cell} {complaint}", self.table.place(), column.name)
    }

    fn cell(&self, column: Column) -> &'a [u8] {
        column.index.and_then(|index| self.table.record.get(index)).unwrap_or_default()
    }
}

/// Users' text, without the quote that keeps a spreadsheet from taking it for a formula.
pub(super) fn cell_text(cell: &[u8]) -> Cow<'_, str> {
    match lossless(cell) {
        Cow::Borrowed(text) => unguard(text).into(),
        Cow::Owned(text) => unguard(&text).to_owned().into(),
    }
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii().is_empty()
}

/// Reads `text` to the end of its first line that is not blank. Fails if it cannot be a CSV.
fn first_line(text: &mut dyn BufRead) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    let mut window = text.take(BUFFER_BYTES as u64);
    while is_blank(&start) && window.read_until(b'\n', &mut start)? > 0 {}
    let is_workbook = matches!(start[..], [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..]);
    ensure!(!is_workbook, "it is a workbook or an archive; save it as CSV");
    ensure!(
        !start.contains(&0),
        "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8"
    );
    Ok(start)
}

/// No column of ours has a separator in its name, so the header's commonest one is the one.
fn separator(start: &[u8]) -> u8 {
    let header = start.trim_ascii_start().split(|&byte| byte == b'\r').next().unwrap_or_default();
    let uses = |&separator: &u8| memchr::memchr_iter(separator, header).count();
    b"|\t;,".iter().copied().max_by_key(uses).unwrap_or(b',')
}

/// The complete lines at the start of a CSV. The header is one of them.
pub(crate) struct WholeLines {
    pub(crate) count: u64,
    pub(crate) bytes: u64,
}

/// Finds up to `max` complete lines. A line end inside quotes does not end one.
pub(crate) fn whole_lines(mut csv: &File, max: u64) -> io::Result<WholeLines> {
    csv.rewind()?;
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, csv);
    let mut lines = WholeLines { count: 0, bytes: 0 };
    let mut offset = 0;
    let mut is_quoted = false;
    while let piece @ [_, ..] = reader.fill_buf()? {
        for at in memchr::memchr2_iter(b'"', b'\n', piece) {
            is_quoted ^= piece[at] == b'"';
            if piece[at] == b'\n' && !is_quoted && lines.count < max {
                lines.count += 1;
                lines.bytes = offset + at as u64 + 1;
            }
        }
        let read = piece.len();
        offset += read as u64;
        reader.consume(read);
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each row of `csv` as `file=n`, or as its error.
    fn read(csv: impl Into<Vec<u8>>) -> Vec<String> {
        let rows = || -> Result<Vec<String>> {
            let mut table = CsvReader::new("t.csv", Cursor::new(csv.into()))?;
            let file = table.column("file")?;
            let n = table.column("n")?;
            let show = |row: Row| Ok(format!("{}={}", row.text(file), row.required_number(n)?));
            let mut rows = Vec::new();
            while let Some(row) = table.next_row() {
                rows.push(row.and_then(show).unwrap_or_else(|error| format!("{error:#}")));
            }
            Ok(rows)
        };
        rows().unwrap_or_else(|error| vec![format!("{error:#}")])
    }

    #[test]
    fn reads_what_spreadsheets_save() {
        for csv in [
            "file,n\n\"-é,1\",12\n",
            "\u{FEFF}file;n\r\n'-é,1;12\r\n;\r\n",
            "sep=;\r\nfile;n\r\n-é,1;12,0",
            "\n N \tnote\tFile\r12.0\t\t-é,1\t\r",
            "file,n\nfile,n\n\"-é,1\",\"12\"",
        ] {
            assert_eq!(read(csv), ["-é,1=12"], "{csv:?}");
        }
        let utf16 = "\u{FEFF}file\tn\r\né\t12\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(read(utf16.collect::<Vec<_>>()), ["é=12"]);
        assert_eq!(read(b"file,n\n'=\xE9,1"), ["=\\xE9=1"]);
    }

    #[test]
    fn names_the_line_of_a_fault_and_goes_on() {
        assert_eq!(
            read("file,n\r\n\r\n\"a\r\nb\",1.000\r\nc\r\nd,\r\ne,1,2\r\nf,5\r\n\"g,6\r\nh,7"),
            [
                "t.csv:3: column `n`: `1.000` is not a whole number in plain digits",
                "t.csv:5: 1 cell, but the header has 2",
                "t.csv:6: column `n`: an empty cell is not a number",
                "t.csv:7: 3 cells, but the header has 2",
                "f=5",
                "t.csv:9: a quote opens and never closes",
            ]
        );
    }

    #[test]
    fn refuses_other_files_with_the_cause() {
        for (csv, cause) in [
            (&b" \n"[..], "is empty"),
            (b"PK\x03\x04", "workbook"),
            (b"\x1F\x8B\x08", "gzip data is cut or corrupt"),
            (b"f\0i\0", "UTF-16"),
            (b"file\n", "no column `n`"),
            (b"file,n,N\n", "two columns `n`"),
        ] {
            assert!(read(csv)[0].contains(cause), "{cause}");
        }
    }

    #[test]
    fn gives_up_on_an_endless_row() {
        let mut table = CsvReader::new("t.csv", b"n\n\"".chain(io::repeat(b'x'))).unwrap();
        let error = table.next_row().unwrap().err().unwrap();
        assert!(format!("{error:#}").starts_with("t.csv:2: the row does not end"));
        assert!(table.next_row().is_none());
    }

    proptest! {
        #[test]
        fn yields_at_most_a_row_per_line(body in "[a1,;\"'\r\n]{0,40}") {
            let lines = body.split(['\r', '\n']).count();
            let rows = read(format!("file,n\n{body}"));
            prop_assert!(rows.len() <= lines);
        }
    }
}
