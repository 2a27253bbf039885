//! The results of some consecutive cases, formatted by the worker that solved them, and their
//! totals.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::cli::Console;
use crate::input::{Check, ChunkExtent};
use crate::results::{Record, RowBuffer};
use crate::support::stats::Smallest;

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
    pub(super) extent: ChunkExtent,
    pub(super) totals: Totals,
    pub(super) messages: Vec<Message>,
    pub(super) csv: Vec<u8>,
    pub(super) answers: Vec<u8>,
    pub(super) records: Vec<Record>,
}

/// Something to tell the user about one case or file.
pub(crate) enum Message {
    Warning(String),
    /// An answer differs from the expected one.
    Wrong(String),
    Error(String),
}

impl Message {
    pub(super) fn show(self, console: &Console) {
        match self {
            Self::Warning(text) => console.warn(text),
            Self::Wrong(text) => console.finding("wrong", text),
            Self::Error(text) => console.error(text),
        }
    }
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

    /// Drops all results. The part of the answer file that was read for it still counts, because
    /// that is not read again.
    pub(super) fn discard(&mut self) {
        let mut read = std::mem::take(&mut self.extent.read);
        read.discard_input();
        let extent = ChunkExtent { read, ..ChunkExtent::default() };
        *self = Self { input: self.input, extent, ..Self::default() };
    }

    /// Roughly the memory that it takes, in bytes.
    pub(super) fn weight(&self) -> usize {
        let items = self.records.capacity() + 2 * self.messages.len();
        size_of::<Self>()
            + self.extent.read.buffered()
            + self.csv.capacity()
            + self.answers.capacity()
            + items * size_of::<Record>()
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    /// By their places in `Status::OF_SOLVE`.
    pub(crate) outcomes: [u64; 4],
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) missing: u64,
    /// The first input that has no answer file.
    pub(super) first_missing: Option<Arc<str>>,
    /// The rows without an answer.
    pub(super) unanswered: u64,
    has_unreadable_answer_file: bool,
    /// The file and the number of the slowest cases, by their nanoseconds.
    pub(crate) slowest: Smallest<Reverse<u64>, (Arc<str>, u64), 3>,
}

impl Totals {
    #[inline]
    pub(super) fn add(&mut self, record: &Record) {
        self.outcomes[record.outcome.index()] += 1;
        self.unanswered += u64::from(record.answer().is_none());
        self.has_unreadable_answer_file |= record.check == Some(Check::Unreadable);
        match record.check {
            Some(Check::Pass) => self.passed += 1,
            Some(Check::Fail | Check::Unreadable) => self.failed += 1,
            Some(Check::Missing) => {
                self.missing += 1;
                self.first_missing.get_or_insert_with(|| record.file.clone());
            }
            None => {}
        }
        if let Some((measures, case)) = record.measures.zip(record.case)
            && measures.solve_ns > 0
        {
            self.slowest.offer(Reverse(measures.solve_ns), || (record.file.clone(), case));
        }
    }

    /// Adds the totals of the rows that follow these.
    pub(super) fn append(&mut self, next: &Self) {
        self.outcomes.iter_mut().zip(next.outcomes).for_each(|(count, more)| *count += more);
        self.passed += next.passed;
        self.failed += next.failed;
        self.missing += next.missing;
        if self.first_missing.is_none() {
            self.first_missing.clone_from(&next.first_missing);
        }
        self.unanswered += next.unanswered;
        self.has_unreadable_answer_file |= next.has_unreadable_answer_file;
        next.slowest
            .entries()
            .iter()
            .for_each(|(time, case)| self.slowest.offer(*time, || case.clone()));
    }

    pub(crate) fn rows(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    /// Whether an input, an answer file or a solver failed, as opposed to an answer being wrong.
    pub(crate) fn has_trouble(&self) -> bool {
        self.unanswered > 0 || self.has_unreadable_answer_file
    }
}
