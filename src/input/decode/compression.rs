//! Recognises gzip, xz and zstd by their first bytes, whatever the file's name.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use lzma_rust2::XzReader;

use super::Source;
use super::gzip::GzipMembers;
use super::zstd::ZstdFrames;

/// The most memory that a stream may demand for decompressing it. That is enough for `xz -9`
/// and for `zstd --ultra -22`.
const MEMORY_LIMIT: u32 = 128 << 20;

const MAGIC_NUMBERS: [(&[u8], Compression); 4] = [
    (b"\x1F\x8B", Compression::Gzip),
    (b"\xFD7zXZ\0", Compression::Xz),
    (b"\x28\xB5\x2F\xFD", Compression::Zstd),
    // `pzstd` begins with a skippable frame.
    (b"\x50\x2A\x4D\x18", Compression::Zstd),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Xz,
    Zstd,
}

impl Compression {
    /// The extensions that compressed files have.
    pub(crate) const EXTENSIONS: [&str; 3] = ["gz", "xz", "zst"];

    /// How a stream that begins with `head` is compressed.
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let found = MAGIC_NUMBERS.iter().find(|(magic, _)| head.starts_with(magic));
        found.map(|&(_, compression)| compression)
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gzip => "gzip",
            Self::Xz => "xz",
            Self::Zstd => "zstd",
        })
    }
}

/// How `source` is compressed, if it is, and its bytes without the compression.
pub(crate) fn decompress(source: Source<'_>) -> io::Result<(Option<Compression>, Source<'_>)> {
    let mut source = BufReader::new(source);
    let mut head = Vec::new();
    let may_become_magic = |head: &[u8]| {
        MAGIC_NUMBERS.iter().any(|(magic, _)| magic.len() > head.len() && magic.starts_with(head))
    };
    // A pipe may deliver a byte at a time. Plain text is known by its first, so nothing waits.
    while may_become_magic(&head)
        && let Some(&byte) = source.fill_buf()?.first()
    {
        head.push(byte);
        source.consume(1);
    }
    let found = Compression::of(&head);
    let stored = Cursor::new(head).chain(source);
    let Some(compression) = found else { return Ok((None, Box::new(stored))) };
    let decoder: Source = match compression {
        Compression::Gzip => Box::new(GzipMembers::new(Box::new(stored))),
        Compression::Xz => Box::new(XzReader::new_mem_limit(stored, true, MEMORY_LIMIT >> 10)),
        Compression::Zstd => Box::new(ZstdFrames::new(stored, MEMORY_LIMIT.into())),
    };
    Ok((found, Box::new(Decompressor { decoder, compression })))
}

/// A decoder whose errors name the format.
struct Decompressor<'a> {
    decoder: Source<'a>,
    compression: Compression,
}

impl Read for Decompressor<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let format = self.compression;
        self.decoder.read(out).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            ErrorKind::OutOfMemory => io::Error::other(format!(
                "the {format} data needs more memory to decompress than the limit of {} MiB",
                MEMORY_LIMIT >> 20
            )),
            _ => io::Error::other(format!("the {format} data is cut or corrupt: {error}")),
        })
    }
}
