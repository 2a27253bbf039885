//! Writes CSV rows cell by cell, so that users' text never becomes a formula in a spreadsheet.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Write};

use csv::ByteRecord;

pub(crate) struct RowWriter<W: Write> {
    csv: csv::Writer<W>,
    row: ByteRecord,
}

impl<W: Write> RowWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        Self { csv: csv::Writer::from_writer(out), row: ByteRecord::new() }
    }

    /// Adds a cell that a spreadsheet will leave as text.
    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.row.push_field(guard(text).as_bytes());
    }

    /// Adds a cell, which is empty for `None`.
    #[inline]
    pub(crate) fn number(&mut self, number: Option<impl itoa::Integer>) {
        match number {
            Some(number) => self.row.push_field(itoa::Buffer::new().format(number).as_bytes()),
            None => self.row.push_field(b""),
        }
    }

    pub(crate) fn end(&mut self) -> io::Result<()> {
        let written = self.csv.write_byte_record(&self.row);
        self.row.clear();
        written.map_err(own_cause)
    }

    /// A whole row of cells that need no guard: a header, or a row from one of our CSVs.
    pub(crate) fn verbatim(
        &mut self,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> io::Result<()> {
        self.csv.write_record(cells).map_err(own_cause)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.csv.flush()
    }

    /// Flushes, and gives back what was written to. Dropping the writer would hide a failure.
    pub(crate) fn into_inner(self) -> io::Result<W> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// Formats rows in memory, so that any thread can do it.
pub(crate) type RowBuffer = RowWriter<Text>;

/// The rows of a [`RowBuffer`]. They are in a cell because the csv crate only lends out a shared
/// reference to what it writes to.
#[derive(Default)]
pub(crate) struct Text(Cell<Vec<u8>>);

impl Default for RowBuffer {
    fn default() -> Self {
        Self::new(Text::default())
    }
}

impl RowBuffer {
    /// The rows that were added since the last call.
    pub(crate) fn take(&mut self) -> io::Result<Vec<u8>> {
        self.flush()?;
        Ok(self.csv.get_ref().0.take())
    }
}

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The csv crate's own conversion loses the kind of a failed write.
fn own_cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// The cell that stands for `text`. Whatever a spreadsheet would take for a formula gets a `'`.
#[inline]
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    match text.as_bytes() {
        [b'=' | b'+' | b'-' | b'@' | b'\'' | b'\t' | b'\r', ..] => format!("'{text}").into(),
        _ => text.into(),
    }
}

/// The text that `cell` stands for.
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guards_formulas_and_restores_them() {
        for text in ["=1+1", "+1", "-x", "@a", "'quoted", "\tx", "\rx"] {
            assert_eq!(guard(text), format!("'{text}"));
            assert_eq!(unguard(&guard(text)), text);
        }
        assert_eq!(guard("a=b"), "a=b");
    }
}
