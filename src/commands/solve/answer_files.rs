//! `--answers`: a file of judge output for each input.

use std::io::{self, Write};

use crate::results::Record;
use crate::results::output::{AtomicFile, Output};

/// Takes records in order. An input in which any case has no answer gets no file.
pub(crate) struct AnswerFiles {
    /// By input.
    outputs: Vec<Option<Output>>,
    current: Current,
    text: Vec<u8>,
    pub(crate) written: u64,
}

enum Current {
    Nothing,
    Writing(AtomicFile),
    Abandoned,
}

impl AnswerFiles {
    pub(crate) fn new(outputs: Vec<Option<Output>>) -> Self {
        Self { outputs, current: Current::Nothing, text: Vec::new(), written: 0 }
    }

    pub(crate) fn add(&mut self, input: usize, record: &Record) -> io::Result<()> {
        let (Some(output), Some(problem), Some(case), Some(answer)) =
            (&self.outputs[input], record.problem, record.case, record.answer())
        else {
            self.current = Current::Abandoned;
            return Ok(());
        };
        if matches!(self.current, Current::Nothing) {
            output.create_folders()?;
            self.current = Current::Writing(output.create()?);
        }
        if let Current::Writing(file) = &mut self.current {
            self.text.clear();
            problem.rules().write_answer(case, answer, &mut self.text);
            file.write_all(&self.text)?;
        }
        Ok(())
    }

    /// The input whose records came last has no more.
    pub(crate) fn end_input(&mut self) -> io::Result<()> {
        if let Current::Writing(file) = std::mem::replace(&mut self.current, Current::Nothing) {
            file.finish()?;
            self.written += 1;
        }
        Ok(())
    }
}
