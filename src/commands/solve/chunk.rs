//! The results of some consecutive cases, formatted by the worker that solved them.

use super::totals::Totals;
use crate::results::{BytesRead, Check, Record, RowBuffer};

/// A chunk ends at this much estimated work, in nanoseconds, so no case waits behind a slow one.
pub(super) const CHUNK_EFFORT: u64 = 1_000_000;

/// The most cases in a chunk, so that their grids stay in a core's own cache.
pub(super) const CHUNK_CASES: usize = 1024;

/// The forms in which a run needs its results.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub(super) csv: bool,
    /// The text that the contest's judge expects.
    pub(super) answers: bool,
    pub(super) records: bool,
    pub(super) times: bool,
}

#[derive(Default)]
pub(super) struct Chunk {
    /// The number of the input that the cases are from.
    pub(super) input: usize,
    pub(super) ends_input: bool,
    pub(super) boundaries: Boundaries,
    /// How many bytes of the input the cases took.
    pub(super) bytes: u64,
    pub(super) read: BytesRead,
    pub(super) totals: Totals,
    pub(super) messages: Vec<Message>,
    pub(super) csv: Vec<u8>,
    pub(super) answers: Vec<u8>,
    pub(super) records: Vec<Record>,
}

/// How it is known where a chunk begins and ends in its input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Boundaries {
    /// The input was read in order.
    #[default]
    Known,
    /// They were predicted from the headers, and the chunk ended as predicted. Its results are
    /// right if those of the chunks before it are.
    Predicted,
    /// They were predicted, and the chunk was given up. Its cases will be read again in order.
    Abandoned,
}

/// Something to tell the user about one case or file.
pub(crate) enum Message {
    Warning(String),
    /// An answer differs from the expected one.
    Wrong(String),
    Error(String),
}

impl Chunk {
    /// Adds the result of the next case. CSV rows collect in `rows`.
    #[inline]
    pub(super) fn push(&mut self, record: &Record, wanted: Wanted, rows: &mut RowBuffer) {
        self.totals.add(record);
        if wanted.csv {
            // Writing to memory cannot fail.
            let _ = record.write(rows);
        }
        if wanted.answers {
            record.write_answer(&mut self.answers);
        }
        if wanted.records {
            self.records.push(record.clone());
        }
        if let Some(diagnostic) = &record.diagnostic {
            let text = match record.case.filter(|_| diagnostic.position.is_none()) {
                Some(case) => diagnostic.in_file(&format!("{}, case {case}", record.file)),
                None => diagnostic.in_file(&record.file),
            };
            let is_wrong = record.check == Some(Check::Fail);
            self.messages.push(if is_wrong { Message::Wrong(text) } else { Message::Error(text) });
        }
    }

    /// The chunk without any results. The part of the answer file that was read for it still
    /// counts, because that is not read again.
    pub(super) fn emptied(mut self) -> Self {
        self.read.discard_input();
        Self { input: self.input, read: self.read, ..Self::default() }
    }

    /// Roughly the memory that it takes, in bytes.
    pub(super) fn weight(&self) -> usize {
        let items = self.records.capacity() + 2 * self.messages.len();
        size_of::<Self>()
            + self.read.buffered()
            + self.csv.capacity()
            + self.answers.capacity()
            + items * size_of::<Record>()
    }
}
