//! `--answers`: a file of judge output for each input.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::results::Record;
use crate::support::files::{AtomicFile, write_failure};

/// Takes records in order. An input in which any case has no answer gets no file.
pub(crate) struct AnswerFiles {
    /// By input.
    paths: Vec<Option<PathBuf>>,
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
    pub(crate) fn new(paths: Vec<Option<PathBuf>>) -> Self {
        Self { paths, current: Current::Nothing, text: Vec::new(), written: 0 }
    }

    pub(crate) fn add(&mut self, input: usize, record: &Record) -> io::Result<()> {
        let (Some(path), Some(problem), Some(case), Some(answer)) =
            (&self.paths[input], record.problem, record.case, record.answer())
        else {
            self.current = Current::Abandoned;
            return Ok(());
        };
        if matches!(self.current, Current::Nothing) {
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .map_err(|error| write_failure(path, &error))?;
            self.current = Current::Writing(AtomicFile::create(path)?);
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
