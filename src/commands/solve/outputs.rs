//! Writes finished chunks to everywhere that they go.
//!
//! Only one thread at a time can do this, so it does little more than copy the workers' text.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::answer_files::AnswerFiles;
use super::chunk::{Chunk, Totals};
use crate::cli::Console;
use crate::input::corpus::Input;
use crate::results::output::LiveOutput;
use crate::results::{Record, RunLog};
use crate::support::units::printable;

#[derive(Default)]
pub(super) struct Outputs<'a> {
    pub(super) totals: Totals,
    /// The inputs that have rows.
    pub(super) files: u64,
    pub(super) csv: Option<RunLog<'a>>,
    pub(super) answer_files: Option<AnswerFiles<'a>>,
    /// Where the answers are printed as the contest's judge expects them.
    stdout: Option<LiveOutput<io::Stdout>>,
    /// The inputs, if their names are printed above their answers.
    headings: Option<&'a [Input]>,
    /// By input, whether it has had a row.
    has_rows: Vec<bool>,
}

impl<'a> Outputs<'a> {
    pub(super) fn print_answers(&mut self, headings: Option<&'a [Input]>) {
        (self.stdout, self.headings) =
            (Some(LiveOutput::new(Path::new("-"), io::stdout())), headings);
    }

    /// Counts a row that the CSV already has, and writes its answer file again.
    pub(super) fn add_earlier(
        &mut self,
        input: usize,
        record: &Record,
        ends_input: bool,
    ) -> io::Result<()> {
        self.note_row_of(input);
        self.totals.add(record);
        let Some(files) = &mut self.answer_files else { return Ok(()) };
        let mut text = Vec::new();
        record.write_answer(&mut text);
        files.add(input, record.answer().map(|_| &*text))?;
        if ends_input { files.end_input(input) } else { Ok(()) }
    }

    pub(super) fn add(&mut self, chunk: &mut Chunk, console: &Console) -> Result<()> {
        let &mut Chunk { input, ref mut extent, ref totals, ref answers, .. } = chunk;
        let read = std::mem::take(&mut extent.read);
        let added = self.csv.as_ref().map(|csv| csv.add(input, read, totals.rows(), &chunk.csv));
        // A wrong answer counts even if its row cannot be written.
        chunk.messages.drain(..).for_each(|message| message.show(console));
        added.transpose()?;
        let is_new_input = totals.rows() > 0 && self.note_row_of(input);
        if let Some(files) = &mut self.answer_files {
            if totals.rows() > 0 {
                files.add(input, (totals.unanswered == 0).then_some(answers))?;
            }
            if extent.ends_input {
                files.end_input(input)?;
            }
            files.messages.drain(..).for_each(|message| message.show(console));
        }
        if let Some(stdout) = &mut self.stdout {
            let name = self.headings.filter(|_| is_new_input).map(|inputs| inputs[input].name());
            stdout.add(|_, text| {
                if let Some(name) = name {
                    ["==> ", &printable(&name), " <==\n"]
                        .iter()
                        .for_each(|part| text.extend(part.as_bytes()));
                }
                text.extend_from_slice(answers);
            })?;
        }
        self.totals.append(totals);
        Ok(())
    }

    pub(super) fn finish(&mut self, console: &Console) -> Result<()> {
        if let Some(files) = &mut self.answer_files {
            files.messages.drain(..).for_each(|message| message.show(console));
        }
        self.stdout.take().map_or(Ok(()), |stdout| stdout.send())?;
        let warning = self.csv.take().map(|csv| csv.finish(true)).transpose()?;
        warning.flatten().inspect(|warning| console.warn(warning));
        Ok(())
    }

    /// True if it is the input's first row.
    fn note_row_of(&mut self, input: usize) -> bool {
        self.has_rows.resize(self.has_rows.len().max(input + 1), false);
        let is_new = !std::mem::replace(&mut self.has_rows[input], true);
        self.files += u64::from(is_new);
        is_new
    }
}
