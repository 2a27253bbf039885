//! Turns every kind of line end into `\n`, so that the CSV parser's line numbers are right.

use std::io::{self, Read};

/// The most bytes that one row may have. A longer one is almost surely an unclosed quote.
const LONGEST_ROW: usize = 16 << 20;

/// Text in which every line, the last one too, ends in a lone `\n`.
pub(super) struct Lines<R> {
    source: R,
    previous: u8,
    row_length: usize,
    exhausted: bool,
}

impl<R> Lines<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, previous: b'\n', row_length: 0, exhausted: false }
    }

    pub(super) fn start_row(&mut self) {
        self.row_length = 0;
    }

    /// Whether the reader asked for more than there is. A row that did so has an open quote.
    pub(super) fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Rewrites the line ends of `bytes` in place, and returns the new length.
    fn unify(&mut self, bytes: &mut [u8]) -> usize {
        if self.previous != b'\r' && memchr::memchr(b'\r', bytes).is_none() {
            self.previous = bytes.last().copied().unwrap_or(self.previous);
            return bytes.len();
        }
        let mut kept = 0;
        for index in 0..bytes.len() {
            let byte = bytes[index];
            if (self.previous, byte) != (b'\r', b'\n') {
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += 1;
            }
            self.previous = byte;
        }
        kept
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_length > LONGEST_ROW {
            return Err(io::Error::other("the row does not end; is a closing quote missing?"));
        }
        while !buffer.is_empty() && !self.exhausted {
            let length = match self.source.read(buffer)? {
                0 if matches!(self.previous, b'\r' | b'\n') => {
                    self.exhausted = true;
                    0
                }
                0 => {
                    buffer[0] = b'\n';
                    1
                }
                length => length,
            };
            let length = self.unify(&mut buffer[..length]);
            if length > 0 {
                self.row_length += length;
                return Ok(length);
            }
        }
        Ok(0)
    }
}
