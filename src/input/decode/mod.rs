//! Turns stored bytes into text. Every reader of cases, answers and CSVs goes through here.

mod compression;
mod gzip;
mod zstd;

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) use compression::{Compression, decompress};

/// Any stream of bytes.
pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// The space in which UTF-16 is converted. It is small, because every file pays for clearing it.
const CONVERSION_BUFFER: usize = 512;

/// A stream that is ready to be read as text.
pub(crate) struct Decoded<'a> {
    /// The decompressed text without a byte-order mark. UTF-16 has become UTF-8, and all other
    /// bytes are unchanged, valid or not.
    pub(crate) text: Source<'a>,
    pub(crate) compression: Option<Compression>,
    /// How many of the stored bytes have been read so far.
    pub(crate) stored_bytes: Arc<AtomicU64>,
}

/// Reads the first bytes of `source` to see how it is stored.
///
/// Plain text needs no conversion, so large reads of it go straight into the caller's buffer.
pub(crate) fn decode(source: Source<'_>) -> io::Result<Decoded<'_>> {
    let stored_bytes = Arc::<AtomicU64>::default();
    let counted = CountingReader { source, count: stored_bytes.clone(), has_ended: false };
    let (compression, bytes) = decompress(Box::new(counted))?;
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build_with_buffer(bytes, [0; CONVERSION_BUFFER])?;
    Ok(Decoded { text: Box::new(text), compression, stored_bytes })
}

struct CountingReader<'a> {
    source: Source<'a>,
    count: Arc<AtomicU64>,
    /// A terminal reports its end only once, but each layer above this one may ask again.
    has_ended: bool,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && !out.is_empty() {
            match self.source.read(out) {
                // A decompressor cannot always go on after an error, so it never sees this one.
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(0) => self.has_ended = true,
                Ok(count) => {
                    self.count.fetch_add(count as u64, Ordering::Relaxed);
                    return Ok(count);
                }
            }
        }
        Ok(0)
    }
}
