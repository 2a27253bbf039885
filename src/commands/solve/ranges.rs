//! Lets all workers parse one regular file at once.
//!
//! A [`Skimmer`] predicts where the cases begin, and each worker reads and parses a range of whole
//! cases by itself. It uses the ordinary reader, and checks that this arrives exactly where the
//! next range begins. From the first range where it does not, because of a fault or an unusual
//! layout, all ranges are discarded and one reader goes on in order. That reader also takes the
//! file's last case. So the results and messages are always those of reading the file in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};

use rawzip::{FileReader, RangeReader};

use super::check::{AnswerFile, Expectation};
use super::chunk::{CHUNK_CASES, CHUNK_EFFORT};
use crate::input::parse::{Bookmark, Buffer, HEADER_ROOM, Reader, Skimmer, Source};
use crate::problem::Problem;
use crate::results::InputHasher;

/// A smaller file is read in order, since it makes only a few chunks.
const SMALLEST_FILE: u64 = 128 << 10;

const LARGEST_RANGE: u64 = 1 << 20;

/// A header does not tell how hard its case is. A range is given up if its estimated work is more
/// than this many nanoseconds, and also far more than parsing it. Reading in order shares such
/// cases out better, costs little beside them, and never solves one that lies behind a fault.
const MOST_EFFORT: u64 = 32 * CHUNK_EFFORT;
const MOST_EFFORT_PER_BYTE: u64 = 50;

/// Hands out the ranges of one file.
pub(super) struct Ranges {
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
    expectations: Arc<[Expectation]>,
    /// Gets the size for later ranges, or is disconnected if the range is given up.
    confirmation: Receiver<u64>,
}

/// Some whole cases for one worker. Dropping it without [`Self::confirm`] gives it up.
pub(super) struct CaseRange {
    file: Arc<FileReader>,
    start: Option<Bookmark>,
    pub(super) end: Bookmark,
    /// One for each case if answers are checked, and otherwise none.
    pub(super) expectations: Arc<[Expectation]>,
    confirmation: SyncSender<u64>,
}

impl Ranges {
    /// `None` if `file` is small, or does not begin like a clean one.
    pub(super) fn new(
        file: &Arc<FileReader>,
        length: u64,
        forced: Option<Problem>,
    ) -> Option<Self> {
        if length < SMALLEST_FILE {
            return None;
        }
        let skimmer = Skimmer::new(file, forced)?;
        Some(Self {
            file: file.clone(),
            skimmer,
            next: None,
            range_bytes: 1,
            unconfirmed: [].into(),
        })
    }

    /// The next range, or `None` if the rest of the file must be read in order. `expect` gives the
    /// next case's expected answer, if answers are checked.
    pub(super) fn next(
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
        let expectations: Arc<[_]> = cases.map_while(|_| expect(end.problem)).collect();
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
    pub(super) fn into_reader(
        mut self,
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
    pub(super) fn length(&self) -> u64 {
        self.end.offset - self.start.map_or(0, |start| start.offset)
    }

    /// The estimated work from which it is better to give the range up.
    pub(super) fn effort_limit(&self) -> u64 {
        MOST_EFFORT.max(MOST_EFFORT_PER_BYTE * self.length())
    }

    pub(super) fn reader(
        &self,
        hasher: &mut InputHasher,
        forced: Option<Problem>,
        buffer: Buffer,
    ) -> Reader<'static> {
        open(&self.file, self.start, self.end.offset, hasher, forced, buffer)
    }

    /// Says that the reader arrived at [`Self::end`], and that the cases have so much `effort`.
    pub(super) fn confirm(self, effort: u64) {
        let bytes = self.length();
        let fitting = bytes.saturating_mul(CHUNK_EFFORT) / effort.max(1);
        // The size grows step by step, since a few easy cases say little about the next thousand.
        // Nobody listens if an earlier range was given up.
        let _ = self.confirmation.send(fitting.min(4 * bytes).min(LARGEST_RANGE));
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
