//! Writes finished chunks to everywhere that they go.
//!
//! Only one thread at a time can do this, so it does little more than copy the workers' text.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::answer_files::AnswerFiles;
use super::chunk::Chunk;
use super::lineup::Lineups;
use super::summary::{Highlights, Totals};
use crate::cli::Console;
use crate::input::corpus::Input;
use crate::results::output::LiveOutput;
use crate::results::{Record, RunLog, RunNotes};
use crate::support::units::{counted, printable};

pub(super) struct Outputs<'a, 's> {
    pub(super) totals: Totals,
    pub(super) highlights: Highlights<'a, 's>,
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
    /// The chunks that wait for [`RunLog::FAILURE_DELAY`], and those behind them.
    delayed: VecDeque<Chunk>,
}

impl<'a, 's> Outputs<'a, 's> {
    pub(super) fn new(lineups: &'a Lineups<'s>) -> Self {
        Self {
            totals: Totals::default(),
            highlights: Highlights::new(lineups),
            files: 0,
            csv: None,
            answer_files: None,
            stdout: None,
            headings: None,
            has_rows: Vec::new(),
            delayed: VecDeque::new(),
        }
    }

    pub(super) fn print_answers(&mut self, headings: Option<&'a [Input]>) {
        self.stdout = Some(LiveOutput::new(Path::new("-"), io::stdout()));
        self.headings = headings;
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
        self.highlights.add(record);
        let Some(files) = &mut self.answer_files else { return Ok(()) };
        if record.contestant == 0 {
            let mut text = Vec::new();
            record.write_answer(&mut text);
            files.add(input, record.answer().map(|_| &*text))?;
        }
        if ends_input { files.end_input(input) } else { Ok(()) }
    }

    pub(super) fn add(&mut self, chunk: &mut Chunk, console: &Console) -> Result<()> {
        if self.delayed.is_empty() && self.delay_of(chunk).is_zero() {
            return self.write(chunk, console);
        }
        self.delayed.push_back(std::mem::take(chunk));
        while self.delayed.front().is_some_and(|first| self.delay_of(first).is_zero())
            && let Some(mut first) = self.delayed.pop_front()
        {
            self.write(&mut first, console)?;
        }
        Ok(())
    }

    /// How much longer the rows of `chunk` must wait.
    fn delay_of(&self, chunk: &Chunk) -> Duration {
        match chunk.program_failed_at {
            Some(time) if self.csv.as_ref().is_some_and(RunLog::is_kept) => {
                RunLog::FAILURE_DELAY.saturating_sub(time.elapsed())
            }
            _ => Duration::ZERO,
        }
    }

    fn write(&mut self, chunk: &mut Chunk, console: &Console) -> Result<()> {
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
        chunk.records.iter().for_each(|record| self.highlights.add(record));
        Ok(())
    }

    pub(super) fn finish(&mut self, console: &Console) -> Result<()> {
        while let Some(mut chunk) = self.delayed.pop_front() {
            thread::sleep(self.delay_of(&chunk));
            self.write(&mut chunk, console)?;
        }
        if let Some(files) = &mut self.answer_files {
            files.messages.drain(..).for_each(|message| message.show(console));
            if let Some(csv) = self.csv.as_ref().filter(|_| files.differing > 0) {
                let files = counted(files.differing, "official answer");
                let errors = [format!("--answers disagreed with {files}")].into();
                csv.annotate(RunNotes { errors, ..RunNotes::default() })?;
            }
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
