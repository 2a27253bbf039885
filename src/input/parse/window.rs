//! A sliding window over the text of a stream.

use std::io::{self, Cursor, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::error::Diagnostic;
pub(crate) use crate::input::decode::Source;
use crate::input::decode::{decode, is_plain};

/// The window holds the longest row many times over, and is still small enough to stay in a core's
/// own cache between being read and being parsed.
const CAPACITY: usize = 128 << 10;

/// Text is read to an address with the same remainder by this as its offset in the file. The
/// kernel's copy is four times slower on AMD's Zen processors if the two differ by a few bytes.
const ALIGNMENT: usize = 64;

/// Room past the data, so that a vector can be loaded at any byte of it.
const OVERHANG: usize = 64;

/// How far past a fault a compressed stream is read to see whether it is corrupt.
const CORRUPTION_LOOKAHEAD: u64 = 16 << 20;

/// How much of a file is loaded into a [`Buffer`]. It is a whole number of the blocks that are hashed.
const LOADED: usize = 120 << 10;

/// A read of a regular file falls short before a bad sector or at the limit of a network's packet,
/// and then gives a multiple of this many bytes.
const UNIT_OF_TRANSFER: usize = 8;

/// A window's memory, which can serve one stream after another.
#[derive(Default)]
pub(crate) struct Buffer {
    memory: Vec<u8>,
    /// Where in `memory` the first bytes of the next stream are, if they have been read already.
    loaded: Range<usize>,
    has_whole_file: bool,
}

impl Buffer {
    /// Reads the beginning of a regular file, and most small ones with a single system call. The
    /// next window begins with these bytes, and meets any failure when it reads on.
    pub(crate) fn load(&mut self, file: &mut impl Read) {
        self.allocate();
        let start = self.memory.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let room = &mut self.memory[start..start + LOADED];
        let mut length = 0;
        self.has_whole_file = false;
        while !self.has_whole_file
            && length < LOADED
            && let Ok(count) = file.read(&mut room[length..])
        {
            self.has_whole_file = count == 0 || length == 0 && is_whole_file(&room[..count]);
            length += count;
        }
        self.loaded = start..start + length;
    }

    pub(crate) fn loaded(&self) -> &[u8] {
        &self.memory[self.loaded.clone()]
    }

    pub(crate) fn has_whole_file(&self) -> bool {
        self.has_whole_file
    }

    pub(crate) fn is_full(&self) -> bool {
        self.loaded.len() == LOADED
    }

    fn allocate(&mut self) {
        if self.memory.is_empty() {
            // Memory that is allocated as zeros costs nothing until a file is long enough to use
            // it.
            self.memory = vec![0; CAPACITY + ALIGNMENT + OVERHANG];
        }
    }
}

/// Whether a file's first read, which gave `bytes`, can only have stopped at the end of the file.
fn is_whole_file(bytes: &[u8]) -> bool {
    bytes.ends_with(b"\n") && !bytes.len().is_multiple_of(UNIT_OF_TRANSFER)
}

/// A failed read looks like the end of the stream. Its error is kept for [`Self::take_failure`].
pub(crate) struct Window<'a> {
    source: Source<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    exhausted: bool,
    is_compressed: bool,
    failure: Option<io::Error>,
    /// Where in its file the stream begins.
    pub(super) origin: u64,
    /// The bytes of text that the stream has given so far.
    delivered: u64,
    /// The bytes taken from the original stream, if it is being decoded.
    stored_bytes: Option<Arc<AtomicU64>>,
    /// The time spent in reading and decoding, once somebody wants it. Looking at the clock is a
    /// good part of what a small file costs.
    pub(super) waited: Option<Duration>,
}

impl<'a> Window<'a> {
    /// A window on what `buffer` has loaded, and then on `source`.
    pub(crate) fn new(source: Source<'a>, mut buffer: Buffer) -> Self {
        buffer.allocate();
        Self {
            source,
            buffer: buffer.memory,
            start: buffer.loaded.start,
            end: buffer.loaded.end,
            exhausted: buffer.has_whole_file,
            is_compressed: false,
            failure: None,
            origin: 0,
            delivered: buffer.loaded.len() as u64,
            stored_bytes: None,
            waited: None,
        }
    }

    /// Ends the stream, and gives up the memory.
    pub(super) fn take_buffer(&mut self) -> Buffer {
        self.start = 0;
        self.end = 0;
        self.exhausted = true;
        Buffer { memory: std::mem::take(&mut self.buffer), ..Buffer::default() }
    }

    /// From here on the window holds text, and not the stored bytes. Call it before any reading.
    pub(super) fn begin(&mut self) {
        if is_plain(self.peek(1)) {
            return;
        }
        let head = Cursor::new(self.ready().to_vec());
        let rest = std::mem::replace(&mut self.source, Box::new(io::empty()));
        self.end = self.start;
        self.delivered = 0;
        self.exhausted = false;
        match self.timed(|_| decode(Box::new(head.chain(rest)))) {
            Ok(decoded) => {
                self.source = decoded.text;
                self.is_compressed = decoded.is_compressed;
                self.stored_bytes = Some(decoded.stored_bytes);
            }
            Err(error) => self.fail(error),
        }
    }

    /// The next bytes, as far as they have been read already.
    #[inline]
    pub(super) fn ready(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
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
    #[inline]
    pub(super) fn with_overhang(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    #[inline]
    pub(crate) fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// The error of a failed read, once all the text before it has been consumed.
    pub(super) fn take_failure(&mut self) -> Option<Diagnostic> {
        self.failure.take_if(|_| self.start == self.end).as_ref().map(Diagnostic::unreadable)
    }

    /// A failed read that lies ahead, and may be the true cause of a fault.
    pub(super) fn take_failure_ahead(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// Reads on in a compressed stream, whose damage can show as bad text before its checksum
    /// comes.
    pub(super) fn look_for_corruption(&mut self) {
        let until = self.delivered + CORRUPTION_LOOKAHEAD;
        while self.is_compressed && !self.exhausted && self.delivered < until {
            self.start = self.end;
            self.fill(1);
        }
    }

    /// Whether the stream has ended well, so that the bytes that are ready are all that is left.
    #[inline]
    pub(super) fn holds_the_rest(&self) -> bool {
        self.exhausted && self.failure.is_none()
    }

    /// How many bytes can be consumed without reading.
    #[inline]
    pub(crate) fn buffered(&self) -> usize {
        self.end - self.start
    }

    /// The bytes of text that have been consumed.
    pub(super) fn consumed(&self) -> u64 {
        self.delivered - self.buffered() as u64
    }

    /// How far into the original stream the consumed bytes reach; an estimate if it is decoded.
    pub(crate) fn progress(&self) -> u64 {
        let Some(stored) = &self.stored_bytes else { return self.consumed() };
        let stored = u128::from(stored.load(Ordering::Relaxed));
        (stored * u128::from(self.consumed()) / u128::from(self.delivered.max(1))) as u64
    }

    fn fail(&mut self, error: io::Error) {
        self.failure = Some(error);
        self.exhausted = true;
    }

    #[cold]
    fn fill(&mut self, wanted: usize) {
        self.timed(|window| window.read_until(wanted));
    }

    fn timed<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(waited) = self.waited else { return read(self) };
        let began = Instant::now();
        let result = read(self);
        self.waited = Some(waited + began.elapsed());
        result
    }

    /// Moves the unread text to the front, and reads until it has `wanted` bytes or the stream
    /// ends.
    fn read_until(&mut self, wanted: usize) {
        let offset = (self.origin + self.consumed()) as usize;
        let start = offset.wrapping_sub(self.buffer.as_ptr().addr()) % ALIGNMENT;
        self.buffer.copy_within(self.start..self.end, start);
        self.end = start + self.buffered();
        self.start = start;
        while self.buffered() < wanted && self.end < CAPACITY && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end..CAPACITY]) {
                Ok(count) => {
                    self.end += count;
                    self.delivered += count as u64;
                    self.exhausted = count == 0;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.fail(error),
            }
        }
    }
}
