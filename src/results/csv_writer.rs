//! Writes CSV rows cell by cell, so that users' text never becomes a formula in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

/// Rows are passed on once they take this many bytes.
const BUFFER_BYTES: usize = 64 << 10;

/// Writes RFC 4180 rows. Half of a row's cells are numbers, which the csv crate would copy twice
/// and search for quotes, at a cost that shows beside the solving of a small case.
#[derive(Default)]
pub(crate) struct RowWriter<W: Write> {
    out: W,
    /// The rows that are not yet passed on. In the unfinished row, a comma follows each cell.
    rows: Vec<u8>,
}

impl<W: Write> RowWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        Self { out, rows: Vec::new() }
    }

    /// Adds a cell that a spreadsheet will leave as text.
    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.cell(guard(text).as_bytes());
    }

    /// Adds one of gridmill's own names, which need neither a guard nor quotes.
    #[inline]
    pub(crate) fn name(&mut self, name: &'static str) {
        self.plain(name.as_bytes());
    }

    /// Adds a cell, which is empty for `None`.
    #[inline]
    pub(crate) fn number(&mut self, number: Option<impl itoa::Integer>) {
        match number {
            Some(number) => self.plain(itoa::Buffer::new().format(number).as_bytes()),
            None => self.rows.push(b','),
        }
    }

    #[inline]
    pub(crate) fn end(&mut self) -> io::Result<()> {
        self.rows.pop_if(|last| *last == b',');
        self.rows.push(b'\n');
        if self.rows.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// A whole row of cells that need no guard: a header, or a row from one of our CSVs.
    pub(crate) fn verbatim(
        &mut self,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> io::Result<()> {
        cells.into_iter().for_each(|cell| self.cell(cell.as_ref()));
        self.end()
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.rows)?;
        self.rows.clear();
        self.out.flush()
    }

    /// Flushes, and gives back what was written to. Dropping the writer would lose the last rows.
    pub(crate) fn into_inner(mut self) -> io::Result<W> {
        self.flush().map(|()| self.out)
    }

    #[inline]
    fn cell(&mut self, cell: &[u8]) {
        // Without an early exit, the compiler can look at many bytes at once.
        let is_special = |byte| matches!(byte, b',' | b'"' | b'\r' | b'\n');
        if !cell.iter().fold(false, |found, &byte| found | is_special(byte)) {
            return self.plain(cell);
        }
        self.rows.push(b'"');
        for &byte in cell {
            self.rows.extend(std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 }));
        }
        self.plain(b"\"");
    }

    #[inline]
    fn plain(&mut self, cell: &[u8]) {
        self.rows.extend_from_slice(cell);
        self.rows.push(b',');
    }
}

/// Formats rows in memory, so that any thread can do it.
pub(crate) type RowBuffer = RowWriter<Vec<u8>>;

impl RowBuffer {
    /// The rows that were added since the last call.
    pub(crate) fn take(&mut self) -> io::Result<Vec<u8>> {
        self.flush().map(|()| std::mem::take(&mut self.out))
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

    proptest::proptest! {
        #[test]
        fn the_csv_crate_writes_the_same_bytes(cells in ["[a,\"\r\n é]{0,5}"; 3]) {
            let mut ours = RowBuffer::default();
            ours.verbatim(&cells).unwrap();
            let mut theirs = csv::Writer::from_writer(Vec::new());
            theirs.write_record(&cells).unwrap();
            proptest::prop_assert_eq!(ours.take().unwrap(), theirs.into_inner().unwrap());
        }
    }

    #[test]
    fn guards_formulas_and_restores_them() {
        for text in ["=1+1", "+1", "-x", "@a", "'quoted", "\tx", "\rx"] {
            assert_eq!(guard(text), format!("'{text}"));
            assert_eq!(unguard(&guard(text)), text);
        }
        assert_eq!(guard("a=b"), "a=b");
    }
}
