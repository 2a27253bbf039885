//! The results of some consecutive cases, formatted by the worker that solved them, and their
//! totals.

use std::time::Instant;

use super::cases::Row;
use super::summary::Totals;
use crate::cli::Console;
use crate::input::{Check, ChunkExtent};
use crate::results::{Outcome, Record, RowBuffer};

/// Room for the text of a usual answer.
const ANSWER_BYTES: usize = 24;

/// The forms in which a run needs its results.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted {
    pub(super) csv: bool,
    /// The text that the contest's judge expects.
    pub(super) answers: bool,
    /// Every row as a [`Record`].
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
    /// All of them if they are wanted, and otherwise those that the summary may name.
    pub(super) records: Vec<Record>,
    /// When a program last failed to give an answer.
    pub(super) program_failed_at: Option<Instant>,
}

/// Something to tell the user about one case or file.
pub(crate) enum Message {
    Warning(String),
    /// An answer differs from the expected one, or a program gave none.
    Wrong {
        text: String,
        details: Vec<String>,
    },
    Error(String),
}

impl Message {
    pub(super) fn show(self, console: &Console) {
        match self {
            Self::Warning(text) => console.warn(text),
            Self::Wrong { text, details } => console.finding_with("wrong", text, &details),
            Self::Error(text) => console.error(text),
        }
    }
}

impl Chunk {
    /// An empty chunk for so many `cases` of the input with the number `input`.
    pub(super) fn new(input: usize, extent: ChunkExtent, cases: usize, wanted: Wanted) -> Self {
        let answers = Vec::with_capacity(if wanted.answers { ANSWER_BYTES * cases } else { 0 });
        Self { input, extent, answers, ..Self::default() }
    }

    /// Adds the next row, which is that of the contestant called `name`. Messages give the name
    /// only if the contestant `has_rivals`. The text of CSV rows collects in `text`.
    #[inline]
    pub(super) fn push(
        &mut self,
        row: &mut Row,
        name: &str,
        has_rivals: bool,
        wanted: Wanted,
        text: &mut RowBuffer,
    ) {
        let record = &row.record;
        let is_first_unchecked = record.check == Some(Check::Missing) && self.totals.unchecked == 0;
        self.totals.add(record);
        if wanted.csv {
            // Writing to memory cannot fail.
            let _ = record.write(name, text);
        }
        if wanted.answers && record.contestant == 0 {
            record.write_answer(&mut self.answers);
        }
        if wanted.records || row.is_slow || is_first_unchecked || record.diagnostic.is_some() {
            self.records.push(record.clone());
        }
        let Some(diagnostic) = &record.diagnostic else { return };
        let mut place = record.file.to_string();
        if let Some(case) = record.case.filter(|_| diagnostic.position.is_none()) {
            place += &format!(", case {case}");
        }
        if has_rivals {
            place += &format!(", {name}");
        }
        let text = diagnostic.in_file(&place);
        if record.check == Some(Check::Fail) {
            if record.outcome == Outcome::Error {
                self.program_failed_at = Some(Instant::now());
            }
            self.messages.push(Message::Wrong { text, details: std::mem::take(&mut row.details) });
        } else {
            self.messages.push(Message::Error(text));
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
