//! Turns stored bytes into text. Every reader of cases, answers and CSVs goes through here.
//!
//! gzip, xz and zstd are recognised by their first bytes, whatever the file's name.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::FrameDecoderError::{ReadFrameHeaderError, WindowSizeTooBig};
use ruzstd::decoding::errors::ReadFrameHeaderError::SkipFrame;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// Any stream of bytes.
pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// The space in which UTF-16 is converted. It is small, because plain text pays for clearing it
/// too.
const CONVERSION_BUFFER: usize = 512;

/// A stream that is ready to be read as text.
pub(crate) struct Decoded<'a> {
    /// The decompressed text without a byte-order mark. UTF-16 has become UTF-8, and all other
    /// bytes are unchanged, valid or not.
    pub(crate) text: Source<'a>,
    pub(crate) is_compressed: bool,
    /// How many of the stored bytes have been read so far.
    pub(crate) stored_bytes: Arc<AtomicU64>,
}

/// Whether a stream that begins with `head` is sure to come out of [`decode`] unchanged. Setting up
/// the decoders takes longer than parsing a small file.
pub(crate) fn is_plain(head: &[u8]) -> bool {
    // A byte-order mark is not ASCII.
    head.first().is_none_or(|first| {
        first.is_ascii() && MAGIC_NUMBERS.iter().all(|(magic, _)| magic[0] != *first)
    })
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
    Ok(Decoded { text: Box::new(text), is_compressed: compression.is_some(), stored_bytes })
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

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Xz,
    Zstd,
}

impl Compression {
    /// The extensions that compressed files have.
    pub(crate) const EXTENSIONS: [&str; 3] = ["gz", "xz", "zst"];
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["gzip", "xz", "zstd"][*self as usize])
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
    let found = MAGIC_NUMBERS.into_iter().find(|(magic, _)| head.starts_with(magic));
    let stored = Cursor::new(head).chain(source);
    let Some((_, compression)) = found else { return Ok((None, Box::new(stored))) };
    let decoder: Source = match compression {
        Compression::Gzip => Box::new(GzipMembers(GzDecoder::new(Box::new(stored)))),
        Compression::Xz => Box::new(XzReader::new_mem_limit(stored, true, MEMORY_LIMIT >> 10)),
        Compression::Zstd => Box::new(ZstdFrames::new(stored)),
    };
    Ok((Some(compression), Box::new(Decompressor { decoder, format: compression })))
}

/// A decoder whose errors name the format.
struct Decompressor<'a> {
    decoder: Source<'a>,
    format: Compression,
}

impl Read for Decompressor<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let format = self.format;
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

/// A gzip file of any number of members.
struct GzipMembers<'a>(GzDecoder<Box<dyn BufRead + Send + 'a>>);

impl GzipMembers<'_> {
    /// Skips the padding after a member, and tells whether another member follows.
    fn skip_padding(&mut self) -> io::Result<bool> {
        let stored = self.0.get_mut();
        loop {
            let ahead = stored.fill_buf()?;
            match ahead.iter().take_while(|&&byte| byte == 0).count() {
                0 => return Ok(!ahead.is_empty()),
                zeros => stored.consume(zeros),
            }
        }
    }
}

impl Read for GzipMembers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(out)?;
            if count > 0 || out.is_empty() || !self.skip_padding()? {
                return Ok(count);
            }
            let rest = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
}

/// A zstd file of any number of frames. ruzstd decodes one frame at a time, and leaves it to its
/// caller to skip the skippable frames and to compare the checksums.
struct ZstdFrames<R> {
    stored: R,
    frame: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    fn new(stored: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(MEMORY_LIMIT.into());
        Self { stored, frame }
    }

    fn begin_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.stored) {
            Err(ReadFrameHeaderError(SkipFrame { length, .. })) => {
                let length = u64::from(length);
                let skipped = io::copy(&mut self.stored.by_ref().take(length), &mut io::sink())?;
                if skipped == length { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
            }
            Err(WindowSizeTooBig { .. }) => Err(ErrorKind::OutOfMemory.into()),
            outcome => outcome.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.stored, one_block).map_err(io::Error::other)?;
                continue;
            }
            let stated = self.frame.get_checksum_from_data();
            if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                return Err(io::Error::other("its checksum is wrong"));
            }
            if self.stored.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.begin_frame()?;
        }
        self.frame.read(out)
    }
}
