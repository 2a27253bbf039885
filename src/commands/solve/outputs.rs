//! Writes finished chunks to everywhere that they go.
//!
//! Only one thread at a time can do this, so it does little more than copy the workers' text.

use std::io::{self, Write};

use anyhow::Result;

use super::answer_files::AnswerFiles;
use super::chunk::{Chunk, Message};
use super::totals::Totals;
use crate::input::corpus::Input;
use crate::results::{LiveOutput, Record, ResultFile};
use crate::support::units::printable;

#[derive(Default)]
pub(super) struct Outputs<'a> {
    pub(super) totals: Totals,
    /// The inputs that have rows.
    pub(super) files: u64,
    pub(super) csv: Option<ResultFile<'a>>,
    pub(super) answer_files: Option<AnswerFiles<'a>>,
    /// Where the answers are printed as the contest's judge expects them.
    stdout: Option<LiveOutput>,
    /// The inputs, if their names are printed above their answers.
    headings: Option<&'a [Input]>,
    /// The input of the latest row.
    last_input: Option<usize>,
}

impl<'a> Outputs<'a> {
    pub(super) fn print_answers(&mut self, headings: Option<&'a [Input]>) {
        (self.stdout, self.headings) = (Some(LiveOutput::stdout()), headings);
    }

    /// Counts a row that the CSV already has, and writes its answer file again.
    pub(super) fn add_earlier(&mut self, input: usize, record: &Record) -> io::Result<()> {
        self.note_row_of(input);
        self.totals.add(record);
        let Some(files) = &mut self.answer_files else { return Ok(()) };
        let mut text = Vec::new();
        record.write_answer(&mut text);
        files.add(input, record.answer().map(|_| &*text))
    }

    pub(super) fn add(&mut self, chunk: Chunk, report: &dyn Fn(Message)) -> Result<()> {
        let Chunk { input, totals, answers, .. } = chunk;
        if let Some(csv) = &mut self.csv {
            csv.add_text(input, chunk.read, totals.rows(), &chunk.csv)?;
        }
        chunk.messages.into_iter().for_each(report);
        let is_new_input = totals.rows() > 0 && self.note_row_of(input);
        if let Some(files) = &mut self.answer_files {
            if totals.rows() > 0 {
                files.add(input, (totals.unanswered == 0).then_some(&answers))?;
            }
            if chunk.ends_input {
                files.end_input()?;
            }
            files.messages.drain(..).for_each(report);
        }
        if let Some(stdout) = &mut self.stdout {
            if let Some(inputs) = self.headings.filter(|_| is_new_input) {
                writeln!(stdout, "==> {} <==", printable(&inputs[input].name()))?;
            }
            stdout.write_all(&answers)?;
            stdout.flush()?;
        }
        self.totals.append(totals);
        Ok(())
    }

    pub(super) fn finish(&mut self, report: &dyn Fn(Message)) -> Result<()> {
        if let Some(files) = &mut self.answer_files {
            files.end_input()?;
            files.messages.drain(..).for_each(report);
        }
        self.stdout.take().map_or(Ok(()), LiveOutput::finish)?;
        let warnings = self.csv.take().map(ResultFile::finish).transpose()?;
        warnings.into_iter().flatten().map(Message::Warning).for_each(report);
        Ok(())
    }

    /// True if it is the input's first row.
    fn note_row_of(&mut self, input: usize) -> bool {
        let is_new = self.last_input.replace(input) != Some(input);
        self.files += u64::from(is_new);
        is_new
    }
}
