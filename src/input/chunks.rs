//! Hands out an input chunk by chunk, to any number of threads, and hashes what they read.
//!
//! Most inputs are read in order, by one thread at a time. A large regular file is parsed by all at
//! once. A [`Skimmer`] predicts where its cases begin, and each thread reads and parses a range of
//! whole cases by itself. It uses the ordinary reader, and checks that this arrives exactly where
//! the next range begins. From the first range where it does not, because of a fault or an unusual
//! layout, all ranges are discarded and one reader goes on in order. That reader also takes the
//! file's last case. So the results and messages are always those of reading the file in order.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};

use rawzip::{FileReader, RangeReader};

use super::answer_file::{AnswerFile, Expectation};
use super::corpus::Input;
use super::hashing::{BytesRead, Hashing, InputHasher};
use super::loader::Loader;
use super::parse::{Bookmark, Buffer, HEADER_ROOM, Reader, Skimmer, Source};
use crate::problem::Problem;

/// A chunk ends at this much estimated work, in nanoseconds, so no case waits behind a slow one.
const CHUNK_NS: u64 = 1_000_000;
/// The most cases in a chunk, so that their grids stay in a core's own cache.
const CHUNK_CASES: usize = 1024;

const MAX_RANGE_BYTES: u64 = 1 << 20;

/// A header does not tell how hard its case is. A range is given up if its estimated work is more
/// than this many nanoseconds, and also far more than parsing it. Reading in order shares such
/// cases out better, costs little beside them, and never solves one that lies behind a fault.
const MAX_RANGE_NS: u64 = 32 * CHUNK_NS;
const MAX_NS_PER_BYTE: u64 = 50;

/// Where the cases of one chunk go.
pub(crate) trait CaseSink {
    /// Reads one case or fault. `expect` gives the next expected answer, if answers are checked.
    fn read_next(
        &mut self,
        reader: &mut Reader,
        expect: &mut dyn FnMut(Problem) -> Option<Expectation>,
    );

    fn add_unreadable(&mut self, error: &io::Error);

    /// How many cases it holds.
    fn cases(&self) -> usize;

    /// The estimated work of its cases.
    fn estimated_ns(&self) -> u64;

    fn clear(&mut self);
}

/// How the inputs of a run are read.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReadOptions {
    /// Overrides the guess of the problem.
    pub(crate) problem: Option<Problem>,
    pub(crate) reads_answers: bool,
    pub(crate) allows_ranges: bool,
    pub(crate) hashing: Hashing,
}

/// One thread's means of reading. A chunk is begun by [`Self::take`], which only one thread at a
/// time can do with an input, and completed by [`Self::finish`].
#[derive(Default)]
pub(crate) struct ChunkReader<'a> {
    options: ReadOptions,
    extent: ChunkExtent,
    /// The part of a file that this thread has yet to parse.
    range: Option<(&'a Input, CaseRange)>,
    inputs: Loader,
    answers: Loader,
}

/// Which part of its input a chunk was.
#[derive(Default)]
pub(crate) struct ChunkExtent {
    pub(crate) ends_input: bool,
    pub(crate) boundaries: Boundaries,
    pub(crate) bytes: u64,
    pub(crate) read: BytesRead,
}

/// An input that has more to give.
pub(crate) struct OpenInput<'a> {
    input: &'a Input,
    hasher: InputHasher<'a>,
    answers: AnswerFile,
    mode: io::Result<ReadingMode>,
}

enum ReadingMode {
    InOrder(Reader<'static>),
    InRanges(Ranges),
}

impl<'a> ChunkReader<'a> {
    pub(crate) fn new(options: ReadOptions) -> Self {
        Self { options, ..Self::default() }
    }

    pub(crate) fn open(&mut self, input: &'a Input) -> Box<OpenInput<'a>> {
        let mut hasher = self.options.hashing.start(input);
        let mode = self.choose_mode(input, &mut hasher);
        Box::new(OpenInput { input, hasher, answers: AnswerFile::default(), mode })
    }

    /// Takes the next chunk of `open`, and gives that back if it has more.
    pub(crate) fn take(
        &mut self,
        mut open: Box<OpenInput<'a>>,
        sink: &mut impl CaseSink,
    ) -> Option<Box<OpenInput<'a>>> {
        let OpenInput { input, hasher, answers, mode } = &mut *open;
        let ReadOptions { problem: forced, reads_answers, .. } = self.options;
        if let Ok(ReadingMode::InRanges(ranges)) = mode {
            let expect =
                |problem| reads_answers.then(|| answers.next(hasher, problem, &mut self.answers));
            if let Some(range) = ranges.next(expect) {
                self.range = Some((*input, range));
                self.extent.read = hasher.take();
                return Some(open);
            }
            let buffer = std::mem::take(&mut self.inputs.buffer);
            *mode =
                Ok(ReadingMode::InOrder(ranges.reader_of_rest(hasher, answers, forced, buffer)));
        }
        if let Ok(ReadingMode::InOrder(reader)) = mode {
            let mut expect =
                |problem| reads_answers.then(|| answers.next(hasher, problem, &mut self.answers));
            self.extent.bytes = read_in_order(reader, input.is_stream(), sink, &mut expect);
            if !reader.is_finished() {
                self.extent.read = hasher.take();
                return Some(open);
            }
        }
        match mode {
            Ok(ReadingMode::InOrder(reader)) => self.inputs.buffer = reader.take_buffer(),
            Ok(ReadingMode::InRanges(_)) => {}
            Err(error) => sink.add_unreadable(error),
        }
        answers.close(&mut self.answers);
        self.extent.read = hasher.finish();
        self.extent.ends_input = true;
        None
    }

    /// Parses the chunk, unless [`Self::take`] had to.
    pub(crate) fn finish(&mut self, sink: &mut impl CaseSink) -> ChunkExtent {
        if let Some((input, range)) = self.range.take() {
            self.parse_range(input, range, sink);
        }
        std::mem::take(&mut self.extent)
    }

    fn choose_mode(
        &mut self,
        input: &'a Input,
        hasher: &mut InputHasher<'a>,
    ) -> io::Result<ReadingMode> {
        let ReadOptions { problem: forced, allows_ranges, hashing, .. } = self.options;
        let source = hasher.open_with(Some(&mut self.inputs))?;
        // A file that fits into the buffer makes only a few chunks.
        let may_split = allows_ranges && self.inputs.buffer.is_full();
        let mut reader = Reader::with(source, forced, std::mem::take(&mut self.inputs.buffer));
        let path = input.regular_file().filter(|_| may_split);
        let Some(ranges) = path.and_then(|path| Ranges::new(path, forced)) else {
            return Ok(ReadingMode::InOrder(reader));
        };
        // The ranges begin at the top of the file again.
        self.inputs.buffer = reader.take_buffer();
        *hasher = hashing.start(input);
        Ok(ReadingMode::InRanges(ranges))
    }

    fn parse_range(&mut self, input: &Input, range: CaseRange, sink: &mut impl CaseSink) {
        let mut hasher = self.options.hashing.start(input);
        let buffer = std::mem::take(&mut self.inputs.buffer);
        let mut reader = open(
            &range.file,
            range.start,
            range.end.offset,
            &mut hasher,
            self.options.problem,
            buffer,
        );
        let mut expectations = range.expectations.iter().cloned();
        let limit = range.max_estimated_ns();
        while reader.cases() < range.end.cases
            && sink.estimated_ns() < limit
            && !reader.is_finished()
        {
            sink.read_next(&mut reader, &mut |_| expectations.next());
        }
        if reader.bookmark() == Some(range.end) && sink.estimated_ns() < limit {
            self.extent.boundaries = Boundaries::Predicted;
            self.extent.bytes = range.length();
            self.extent.read.append(hasher.take());
            range.confirm(sink.estimated_ns());
        } else {
            self.extent.boundaries = Boundaries::Abandoned;
            sink.clear();
        }
        self.inputs.buffer = reader.into_buffer();
    }
}

/// Fills `sink`, and returns how many bytes of the input that took.
fn read_in_order(
    reader: &mut Reader,
    is_stream: bool,
    sink: &mut impl CaseSink,
    expect: &mut dyn FnMut(Problem) -> Option<Expectation>,
) -> u64 {
    let began_at = reader.window().progress();
    while sink.cases() < CHUNK_CASES && sink.estimated_ns() < CHUNK_NS && !reader.is_finished() {
        let before = reader.window().buffered();
        sink.read_next(reader, expect);
        // If a pipe has not delivered the next case, those that it has should not wait for it.
        let left = reader.window().buffered();
        if is_stream && left < before.abs_diff(left) + 16 {
            break;
        }
    }
    reader.window().progress().saturating_sub(began_at)
}

/// Hands out the ranges of one file.
struct Ranges {
    file: Arc<FileReader>,
    skimmer: Skimmer,
    /// Where the next range begins. `None` is the top of the file.
    next: Option<Bookmark>,
    /// The size that should make a chunk's worth of work, judging by the latest range.
    range_bytes: u64,
    /// The ranges that are not yet known to have ended as predicted, in order.
    unconfirmed: VecDeque<Unconfirmed>,
}

struct Unconfirmed {
    start: Option<Bookmark>,
    expectations: Arc<Vec<Expectation>>,
    /// Gets the size for later ranges, or is disconnected if the range is given up.
    confirmation: Receiver<u64>,
}

/// Some whole cases for one worker. Dropping it without [`Self::confirm`] gives it up.
struct CaseRange {
    file: Arc<FileReader>,
    start: Option<Bookmark>,
    end: Bookmark,
    /// One for each case if answers are checked, and otherwise none.
    expectations: Arc<Vec<Expectation>>,
    confirmation: SyncSender<u64>,
}

impl Ranges {
    /// `None` unless the file at `path` begins with a clean case that another follows.
    fn new(path: &Path, forced: Option<Problem>) -> Option<Self> {
        let file = Arc::new(FileReader::from(File::open(path).ok()?));
        Skimmer::new(&file, forced)?.advance(1, 1)?;
        let skimmer = Skimmer::new(&file, forced)?;
        Some(Self { file, skimmer, next: None, range_bytes: 1, unconfirmed: [].into() })
    }

    /// The next range, or `None` if the rest of the file must be read in order. `expect` gives the
    /// next case's expected answer, if answers are checked.
    fn next(
        &mut self,
        mut expect: impl FnMut(Problem) -> Option<Expectation>,
    ) -> Option<CaseRange> {
        while let Some(range) = self.unconfirmed.front() {
            match range.confirmation.try_recv() {
                Ok(range_bytes) => self.range_bytes = range_bytes,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return None,
            }
            self.unconfirmed.pop_front();
        }
        let end = self.skimmer.advance(CHUNK_CASES as u64, self.range_bytes)?;
        let start = self.next.replace(end);
        let cases = start.map_or(0, |start| start.cases)..end.cases;
        let mut expectations = Vec::with_capacity(cases.size_hint().0);
        expectations.extend(cases.map_while(|_| expect(end.problem)));
        let expectations = Arc::new(expectations);
        let (sender, confirmation) = sync_channel(1);
        self.unconfirmed.push_back(Unconfirmed {
            start,
            expectations: expectations.clone(),
            confirmation,
        });
        Some(CaseRange { file: self.file.clone(), start, end, expectations, confirmation: sender })
    }

    /// Waits for the workers that are still parsing. Returns a reader of all that follows the last
    /// confirmed range, and gives `answers` back what was read for the others.
    fn reader_of_rest(
        &mut self,
        hasher: &mut InputHasher,
        answers: &mut AnswerFile,
        forced: Option<Problem>,
        buffer: Buffer,
    ) -> Reader<'static> {
        while self.unconfirmed.pop_front_if(|range| range.confirmation.recv().is_ok()).is_some() {}
        self.unconfirmed.iter().for_each(|range| answers.take_back(&range.expectations));
        let start = self.unconfirmed.front().map_or(self.next, |range| range.start);
        open(&self.file, start, u64::MAX, hasher, forced, buffer)
    }
}

impl CaseRange {
    /// In bytes.
    fn length(&self) -> u64 {
        self.end.offset - self.start.map_or(0, |start| start.offset)
    }

    /// The estimated work from which it is better to give the range up.
    fn max_estimated_ns(&self) -> u64 {
        MAX_RANGE_NS.max(MAX_NS_PER_BYTE * self.length())
    }

    /// Says that the reader arrived at [`Self::end`], and that the cases have so much
    /// `estimated_ns`.
    fn confirm(self, estimated_ns: u64) {
        let bytes = self.length();
        let fitting = bytes.saturating_mul(CHUNK_NS) / estimated_ns.max(1);
        // The size grows step by step, since a few easy cases say little about the next thousand.
        // Nobody listens if an earlier range was given up.
        let _ = self.confirmation.send(fitting.min(4 * bytes).min(MAX_RANGE_BYTES));
    }
}

fn open(
    file: &Arc<FileReader>,
    start: Option<Bookmark>,
    end: u64,
    hasher: &mut InputHasher,
    forced: Option<Problem>,
    buffer: Buffer,
) -> Reader<'static> {
    let offset = start.map_or(0, |start| start.offset);
    // The reader looks at the header behind each case, to see that the case has ended.
    let source: Source =
        Box::new(RangeReader::new(file.clone(), offset..end.saturating_add(HEADER_ROOM as u64)));
    let source = hasher.watch(source, offset..end);
    match start {
        Some(bookmark) => Reader::from_bookmark(source, bookmark, buffer),
        None => Reader::with(source, forced, buffer),
    }
}

/// How it is known where a chunk begins and ends in its input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Boundaries {
    /// The input was read in order.
    #[default]
    Known,
    /// They were predicted from the headers, and the chunk ended as predicted. Its results are
    /// right if those of the chunks before it are.
    Predicted,
    /// They were predicted, and the chunk was given up. Its cases will be read again in order.
    Abandoned,
}
