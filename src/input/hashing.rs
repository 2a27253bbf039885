//! Hashes an input and its answer file while a command reads them.
//!
//! Several threads can work out one hash together. A stream is divided into blocks of a fixed size.
//! Each block is hashed together with its number, and the hashes are added up. So a thread can hash
//! any range of the stream by itself. It only has to keep the bytes at the two ends of its range
//! that do not fill a block, and these are hashed when neighbouring ranges are joined. The result
//! does not depend on where the ranges end.
//!
//! This definition is part of the run file's format.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use twox_hash::XxHash3_128;

use super::corpus::Input;
use super::loader::Loader;
use super::parse::Source;

/// What a run has to hash. The default is nothing, for a run without a run file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hashing {
    pub(crate) inputs: bool,
    pub(crate) answers: bool,
}

/// Opens one input and its answer file, and hashes the bytes that are read from them.
pub(crate) struct InputHasher<'a> {
    hashing: Hashing,
    input: &'a Input,
    input_stream: Option<HashedFile>,
    /// `None` until the answer file has been looked for, and `Some(None)` if there is none.
    answer_stream: Option<Option<HashedFile>>,
}

/// The hashes of the bytes that some rows were made from.
#[derive(Default)]
pub(crate) struct BytesRead {
    pub(crate) input: Option<Portion>,
    pub(crate) answer: Option<Portion>,
    /// Whether nothing more of this input follows.
    pub(crate) is_last: bool,
}

/// The hashes of an input and of its answer file. That of a missing file is 0.
#[derive(Clone, Copy)]
pub(crate) struct InputHash {
    pub(crate) input: u128,
    pub(crate) answer: u128,
}

/// A range of a stream, and whether the stream ended there.
#[derive(Default)]
pub(crate) struct Portion {
    pub(crate) digest: Digest,
    pub(crate) ending: Option<Ending>,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Complete,
    /// The stream could not be opened or read. An archive may still have a checksum of it.
    Failed {
        checksum: Option<u32>,
    },
}

/// The part of a file's hash that has not been taken yet.
enum HashedFile {
    /// The file was loaded whole, or could not be opened.
    Ended(Portion),
    Open(HashedStream),
}

/// A file that is ready to be read, and its hash if that is wanted.
struct OpenedFile {
    source: io::Result<Source<'static>>,
    hashed: Option<HashedFile>,
}

/// The reader and the hasher both hold it, so that the hash can be taken while reading goes on.
#[derive(Clone)]
struct HashedStream(Arc<Mutex<StreamState>>);

struct StreamState {
    source: Source<'static>,
    portion: Portion,
    /// Bytes from this offset on are passed on without being hashed.
    limit: u64,
    checksum: Option<u32>,
}

impl Hashing {
    pub(crate) fn start(self, input: &Input) -> InputHasher<'_> {
        InputHasher { hashing: self, input, input_stream: None, answer_stream: None }
    }

    /// Reads `input` only to hash it.
    pub(crate) fn of_whole(self, input: &Input) -> InputHash {
        self.start(input).finish().hash()
    }
}

impl InputHasher<'_> {
    /// Opens the input, as [`Input::open`] does.
    pub(crate) fn open(&mut self) -> io::Result<Source<'static>> {
        self.open_with(None)
    }

    /// With a `loader`, the input may begin in its buffer, and the result is the rest.
    pub(super) fn open_with(&mut self, loader: Option<&mut Loader>) -> io::Result<Source<'static>> {
        let opened = OpenedFile::new(self.input, loader, self.hashing.inputs);
        self.input_stream = opened.hashed;
        opened.source
    }

    /// Hashes `range` of the input as it is read from `source`, which stands at the range's start.
    pub(crate) fn watch(&mut self, source: Source<'static>, range: Range<u64>) -> Source<'static> {
        if !self.hashing.inputs {
            return source;
        }
        let stream = HashedStream::new(source, Digest::starting_at(range.start), range.end, None);
        self.input_stream = Some(HashedFile::Open(stream.clone()));
        Box::new(stream)
    }

    /// Finds and opens the input's answer file, if it has one.
    pub(crate) fn open_answer(&mut self) -> Option<(Input, io::Result<Source<'static>>)> {
        self.open_answer_with(None)
    }

    pub(super) fn open_answer_with(
        &mut self,
        loader: Option<&mut Loader>,
    ) -> Option<(Input, io::Result<Source<'static>>)> {
        self.answer_stream = Some(None);
        let answer = self.input.answer()?;
        let opened = OpenedFile::new(&answer, loader, self.hashing.answers);
        self.answer_stream = Some(opened.hashed);
        Some((answer, opened.source))
    }

    /// The hashes of what has been read since the last call.
    pub(crate) fn take(&mut self) -> BytesRead {
        let answer = self.answer_stream.as_mut().and_then(Option::as_mut);
        BytesRead {
            input: self.input_stream.as_mut().map(HashedFile::take_portion),
            answer: answer.map(HashedFile::take_portion),
            is_last: false,
        }
    }

    /// Like [`Self::take`], but it first reads whatever is left of the two files. Every run thus
    /// gets the same hash for an input, even if a fault stopped its reading early.
    pub(crate) fn finish(&mut self) -> BytesRead {
        if self.hashing.inputs && self.input_stream.is_none() {
            drop(self.open());
        }
        if self.hashing.answers && self.answer_stream.is_none() {
            drop(self.open_answer());
        }
        for file in self.input_stream.iter().chain(self.answer_stream.iter().flatten()) {
            if let HashedFile::Open(stream) = file {
                stream.read_to_limit();
            }
        }
        let mut read = BytesRead { is_last: true, ..self.take() };
        read.input.iter_mut().chain(&mut read.answer).for_each(|portion| portion.digest.seal());
        read
    }
}

impl BytesRead {
    /// Adds what was read next, or what was read of the other file.
    pub(crate) fn append(&mut self, next: Self) {
        for (ours, next) in [(&mut self.input, next.input), (&mut self.answer, next.answer)] {
            match (ours, next) {
                (Some(ours), Some(next)) => {
                    ours.digest.append(next.digest);
                    ours.ending = next.ending;
                }
                (ours @ None, next) => *ours = next,
                (Some(_), None) => {}
            }
        }
        self.is_last |= next.is_last;
    }

    /// Forgets the input's bytes, because no row was made from them and they will be read again.
    pub(crate) fn discard_input(&mut self) {
        self.input = None;
    }

    /// How many bytes it holds because they cannot be hashed yet.
    pub(crate) fn buffered(&self) -> usize {
        self.input.iter().chain(&self.answer).map(|portion| portion.digest.buffered()).sum()
    }

    pub(crate) fn hash(&self) -> InputHash {
        let value = |portion: &Option<Portion>| portion.as_ref().map_or(0, Portion::value);
        InputHash { input: value(&self.input), answer: value(&self.answer) }
    }
}

impl InputHash {
    /// What it adds to the fingerprint of a corpus in which the input has this `number`.
    pub(crate) fn with_number(self, number: usize) -> u128 {
        combine([number as u128, self.input, self.answer])
    }
}

impl Portion {
    /// Reads and hashes the first `length` bytes of `file`, or all of it for `u64::MAX`.
    pub(crate) fn of(file: &Input, length: u64) -> Self {
        let Ok(source) = file.open() else { return Self::unopened(file) };
        let stream = HashedStream::new(source, Digest::default(), length, file.checksum());
        stream.read_to_limit();
        stream.0.lock().portion.take()
    }

    /// A failure to open a file is part of its hash.
    fn unopened(file: &Input) -> Self {
        let ending = Some(Ending::Failed { checksum: file.checksum() });
        Self { digest: Digest::default(), ending }
    }

    /// Leaves the empty range that follows it in its place.
    fn take(&mut self) -> Self {
        let next = Self { digest: Digest::starting_at(self.digest.end()), ending: self.ending };
        std::mem::replace(self, next)
    }

    pub(crate) fn value(&self) -> u128 {
        match self.ending {
            // How much a damaged stream gives before it fails depends on the sizes of the reads.
            Some(Ending::Failed { checksum }) => combine([checksum.map_or(u128::MAX, u128::from)]),
            _ => self.digest.value(),
        }
    }
}

impl OpenedFile {
    fn new(file: &Input, loader: Option<&mut Loader>, is_hashed: bool) -> Self {
        let mut loaded: &[u8] = &[];
        let rest = match loader.zip(file.regular_file()) {
            Some((loader, path)) => {
                let rest = loader.load(path);
                loaded = loader.buffer.loaded();
                rest
            }
            None => file.open().map(Some),
        };
        match rest {
            Err(error) => {
                let hashed = is_hashed.then(|| HashedFile::Ended(Portion::unopened(file)));
                Self { source: Err(error), hashed }
            }
            Ok(None) => {
                let ending = Some(Ending::Complete);
                let whole = || HashedFile::Ended(Portion { digest: Digest::of(loaded), ending });
                Self { source: Ok(Box::new(io::empty())), hashed: is_hashed.then(whole) }
            }
            Ok(Some(rest)) if is_hashed => {
                let mut digest = Digest::default();
                digest.update(loaded);
                let stream = HashedStream::new(rest, digest, u64::MAX, file.checksum());
                Self {
                    source: Ok(Box::new(stream.clone())),
                    hashed: Some(HashedFile::Open(stream)),
                }
            }
            Ok(Some(rest)) => Self { source: Ok(rest), hashed: None },
        }
    }
}

impl HashedFile {
    fn take_portion(&mut self) -> Portion {
        match self {
            Self::Ended(portion) => portion.take(),
            Self::Open(stream) => stream.0.lock().portion.take(),
        }
    }
}

impl HashedStream {
    /// `source` stands at the end of `digest`.
    fn new(source: Source<'static>, digest: Digest, limit: u64, checksum: Option<u32>) -> Self {
        let portion = Portion { digest, ending: None };
        Self(Arc::new(Mutex::new(StreamState { source, portion, limit, checksum })))
    }

    fn read_to_limit(&self) {
        let mut state = self.0.lock();
        let mut buffer = Vec::new();
        while state.portion.ending.is_none() && state.portion.digest.end() < state.limit {
            // Most files are small, and should not pay for clearing a large buffer.
            buffer.resize((4 * buffer.len()).clamp(4 << 10, 64 << 10), 0);
            // A failure is recorded as the stream's ending.
            let _ = state.read(&mut buffer);
        }
    }
}

impl Read for HashedStream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.lock().read(out)
    }
}

impl Read for StreamState {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // A file that grows after its end was seen must not give bytes that the hash lacks.
        if self.portion.ending.is_some() || out.is_empty() {
            return Ok(0);
        }
        let room = self.portion.digest.best_read(out.len());
        let outcome = self.source.read(&mut out[..room]);
        let Portion { digest, ending } = &mut self.portion;
        let wanted = self.limit - digest.end();
        match &outcome {
            _ if wanted == 0 => {}
            Ok(0) => *ending = Some(Ending::Complete),
            Ok(count) => digest.update(&out[..wanted.min(*count as u64) as usize]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(_) => *ending = Some(Ending::Failed { checksum: self.checksum }),
        }
        outcome
    }
}

const BLOCK: usize = 8 << 10;

/// The hash of one range of a stream.
#[derive(Clone, Default)]
pub(crate) struct Digest {
    start: u64,
    end: u64,
    /// The bytes before the first block that begins inside the range.
    head: Vec<u8>,
    /// The sum of the hashes of the whole blocks.
    sum: u128,
    /// The bytes after the last whole block.
    tail: Vec<u8>,
    /// Whether the range is the whole stream, and `sum` its hash.
    is_sealed: bool,
}

impl Digest {
    /// The digest of an empty range that begins `offset` bytes into the stream.
    fn starting_at(offset: u64) -> Self {
        Self { start: offset, end: offset, ..Self::default() }
    }

    /// The digest of a whole stream.
    fn of(bytes: &[u8]) -> Self {
        let (blocks, tail) = bytes.as_chunks::<BLOCK>();
        let pieces = blocks.iter().map(|block| &block[..]).chain([tail]);
        let hashes = (0..).zip(pieces).map(|(number, piece)| hash_block(number, piece));
        let sum = hashes.fold(0, u128::wrapping_add);
        Self { end: bytes.len() as u64, sum, is_sealed: true, ..Self::default() }
    }

    /// The offset just past the range.
    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    /// The longest read of at most `room` bytes that ends where a block does, if there is one.
    /// Whole blocks are hashed where they lie, while parts of blocks have to be copied.
    fn best_read(&self, room: usize) -> usize {
        let excess = ((self.end + room as u64) % BLOCK as u64) as usize;
        if room > excess { room - excess } else { room }
    }

    /// How many bytes it holds because they do not fill a block.
    pub(crate) fn buffered(&self) -> usize {
        self.head.capacity() + self.tail.capacity()
    }

    /// Extends the range by the next `bytes` of the stream.
    pub(crate) fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let number = self.end / BLOCK as u64;
            let room = BLOCK - (self.end % BLOCK as u64) as usize;
            let (piece, rest) = bytes.split_at(room.min(bytes.len()));
            if number * (BLOCK as u64) < self.start {
                self.head.extend_from_slice(piece);
            } else if piece.len() == BLOCK {
                self.sum = self.sum.wrapping_add(hash_block(number, piece));
            } else {
                self.tail.extend_from_slice(piece);
                if piece.len() == room {
                    self.sum = self.sum.wrapping_add(hash_block(number, &self.tail));
                    self.tail.clear();
                }
            }
            self.end += piece.len() as u64;
            bytes = rest;
        }
    }

    /// Extends the range by `next`, which begins where this one ends.
    pub(crate) fn append(&mut self, next: Self) {
        if next.is_sealed {
            *self = next;
            return;
        }
        self.update(&next.head);
        if next.end > self.end {
            self.sum = self.sum.wrapping_add(next.sum);
            self.tail = next.tail;
            self.end = next.end;
        }
    }

    /// Says that the stream ends here. If the range is all of it, its hash is worked out now, by
    /// the thread that has the bytes at hand, and not by the one that writes the results.
    fn seal(&mut self) {
        if self.start == 0 && !self.is_sealed {
            *self = Self { end: self.end, sum: self.value(), is_sealed: true, ..Self::default() };
        }
    }

    /// The hash of a range that begins at the start of the stream.
    pub(crate) fn value(&self) -> u128 {
        match self.is_sealed {
            true => self.sum,
            false => self.sum.wrapping_add(hash_block(self.end / BLOCK as u64, &self.tail)),
        }
    }
}

fn hash_block(number: u64, bytes: &[u8]) -> u128 {
    combine([number.into(), XxHash3_128::oneshot(bytes)])
}

/// One hash of several numbers, which depends on their order.
pub(crate) fn combine<const N: usize>(numbers: [u128; N]) -> u128 {
    XxHash3_128::oneshot(numbers.map(u128::to_le_bytes).as_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest_of(stream: &[u8], range: std::ops::Range<usize>) -> Digest {
        let mut digest = Digest::starting_at(range.start as u64);
        stream[range].chunks(BLOCK + 1000).for_each(|piece| digest.update(piece));
        digest
    }

    #[test]
    fn ranges_that_end_anywhere_join_to_the_same_hash() {
        let stream: Vec<u8> = (0..5 * BLOCK).map(|at| (at * at / 7) as u8).collect();
        let cuts =
            [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, BLOCK + 9, 3 * BLOCK, 4 * BLOCK + 5, 5 * BLOCK];
        for (index, &first) in cuts.iter().enumerate() {
            for (index, &second) in cuts.iter().enumerate().skip(index) {
                for &end in &cuts[index..] {
                    let mut joined = digest_of(&stream, 0..first);
                    joined.append(digest_of(&stream, first..second));
                    joined.append(digest_of(&stream, second..end));
                    assert_eq!(joined.value(), digest_of(&stream, 0..end).value());
                    assert_eq!(joined.value(), Digest::of(&stream[..end]).value());
                }
            }
        }
    }

    #[test]
    fn the_order_of_the_blocks_and_the_length_matter() {
        let [a, b] = [[b'a'; BLOCK], [b'b'; BLOCK]];
        let streams = [[a, b].concat(), [b, a].concat(), a.to_vec(), vec![0], Vec::new()];
        let values = streams.each_ref().map(|stream| digest_of(stream, 0..stream.len()).value());
        assert_eq!(std::collections::HashSet::from(values).len(), streams.len());
    }
}
