//! A sliding window over a stream of bytes, which takes off gzip and UTF-16 on the way.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// Holds the longest row, and stays in a core's own cache between being read and being parsed.
const CAPACITY: usize = 64 << 10;

/// Room past the data, so that a vector can be loaded at any byte of it.
const OVERHANG: usize = 64;

/// How far past a fault a gzip stream is read to see whether it is corrupt.
const GZIP_LOOKAHEAD: u64 = 16 << 20;

/// A window's memory, which can serve one stream after another.
#[derive(Default)]
pub(crate) struct Buffer(Vec<u8>);

/// A failed read ends the stream like its true end, and is kept for [`Self::take_failure`].
pub(crate) struct Window<'a> {
    source: Source<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    exhausted: bool,
    is_gzip: bool,
    failure: Option<io::Error>,
    delivered: u64,
    /// The bytes taken from the original stream, if a decoder stands in between.
    undecoded: Option<Arc<AtomicU64>>,
    waited: Duration,
}

impl<'a> Window<'a> {
    pub(crate) fn new(source: Source<'a>, Buffer(mut buffer): Buffer) -> Self {
        buffer.resize(CAPACITY + OVERHANG, 0);
        Self {
            source,
            buffer,
            start: 0,
            end: 0,
            exhausted: false,
            is_gzip: false,
            failure: None,
            delivered: 0,
            undecoded: None,
            waited: Duration::ZERO,
        }
    }

    pub(crate) fn into_buffer(self) -> Buffer {
        Buffer(self.buffer)
    }

    /// At the start of a stream: inflates it if it is gzip.
    pub(crate) fn undo_gzip(&mut self) {
        if self.peek(2).starts_with(b"\x1F\x8B") {
            self.decode(|rest| Box::new(MultiGzDecoder::new(rest)));
            self.is_gzip = true;
        }
    }

    /// At the start of a text: drops a byte-order mark, and turns UTF-16 into UTF-8.
    pub(super) fn undo_encoding(&mut self) {
        match self.peek(3) {
            [0xEF, 0xBB, 0xBF, ..] => self.consume(3),
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                self.decode(|rest| Box::new(DecodeReaderBytes::new(rest)));
                if self.peek(3).starts_with(b"\xEF\xBB\xBF") {
                    self.consume(3);
                }
            }
            _ => {}
        }
    }

    /// The next bytes: at least `wanted` of them, unless the stream ends first.
    #[inline]
    pub(crate) fn peek(&mut self, wanted: usize) -> &[u8] {
        if self.end - self.start < wanted && !self.exhausted {
            self.fill(wanted);
        }
        &self.buffer[self.start..self.end]
    }

    /// What [`Self::peek`] returned last, followed by at least 64 bytes of anything.
    pub(super) fn with_overhang(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    #[inline]
    pub(crate) fn consume(&mut self, count: usize) {
        self.start += count;
    }

    pub(crate) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take_if(|_| self.start == self.end)
    }

    /// A failed read that lies ahead, and may be the true cause of a fault.
    pub(super) fn take_failure_ahead(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// Reads on in a gzip stream, whose damage can show as bad text before its checksum comes.
    pub(super) fn look_for_corruption(&mut self) {
        let until = self.delivered + GZIP_LOOKAHEAD;
        while self.is_gzip && !self.exhausted && self.delivered < until {
            self.start = self.end;
            self.fill(CAPACITY);
        }
    }

    /// The time spent in reading and decoding so far.
    pub(crate) fn waited(&self) -> Duration {
        self.waited
    }

    /// The bytes that can be had without waiting.
    pub(crate) fn buffered(&self) -> usize {
        self.end - self.start
    }

    /// How far into the original stream the consumed bytes reach; an estimate if it is decoded.
    pub(crate) fn progress(&self) -> u64 {
        let consumed = self.delivered - self.buffered() as u64;
        let Some(undecoded) = &self.undecoded else { return consumed };
        let share = consumed as f64 / self.delivered.max(1) as f64;
        (undecoded.load(Ordering::Relaxed) as f64 * share) as u64
    }

    #[cold]
    fn fill(&mut self, wanted: usize) {
        let began = Instant::now();
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < wanted.min(CAPACITY) && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end..CAPACITY]) {
                Ok(count) => {
                    self.end += count;
                    self.delivered += count as u64;
                    self.exhausted = count == 0;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.failure, self.exhausted) = (Some(self.explain(error)), true),
            }
        }
        self.waited += began.elapsed();
    }

    fn explain(&self, error: io::Error) -> io::Error {
        match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::UnexpectedEof if self.is_gzip => {
                io::Error::other(format!("the gzip data is cut or corrupt: {error}"))
            }
            _ => error,
        }
    }

    /// Starts again, reading the rest of the stream through `decoder`.
    fn decode(&mut self, decoder: impl FnOnce(Source<'a>) -> Source<'a>) {
        let unread = Cursor::new(self.buffer[self.start..self.end].to_vec());
        let source = std::mem::replace(&mut self.source, Box::new(io::empty()));
        let mut rest: Source<'a> = match self.exhausted {
            true => Box::new(unread),
            false => Box::new(unread.chain(source)),
        };
        if self.undecoded.is_none() {
            rest = Box::new(Counted {
                source: rest,
                count: self.undecoded.insert(Arc::default()).clone(),
            });
        }
        self.source = decoder(rest);
        (self.start, self.end, self.delivered, self.exhausted) = (0, 0, 0, false);
    }
}

impl Read for Window<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1).read(out)?;
        if count == 0
            && let Some(failure) = self.take_failure()
        {
            return Err(failure);
        }
        self.consume(count);
        Ok(count)
    }
}

struct Counted<'a> {
    source: Source<'a>,
    count: Arc<AtomicU64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.source
            .read(out)
            .inspect(|&count| _ = self.count.fetch_add(count as u64, Ordering::Relaxed))
    }
}
