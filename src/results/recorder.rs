//! Keeps a run file up to date while its run goes on.
//!
//! The run file is brought up to date just before each write to the CSV, like a write-ahead log.
//! So wherever the process is killed, the run file describes the bytes behind every row of the CSV.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::fingerprint::{BytesRead, RowsSoFar, WatchedFile};
use super::output::Output;
use super::run_file::RunFile;
use crate::support::files::write_failure;

pub(super) struct Recorder {
    path: PathBuf,
    file: File,
    /// The length of the text in `file`.
    length: usize,
    pub(super) run_file: RunFile,
    pub(super) so_far: RowsSoFar,
    /// Whether rows have been added. Until then the checkpoint of a resumed run must stay, because
    /// this run has not yet read all the bytes behind the kept rows.
    has_new_rows: bool,
    watched: Vec<WatchedFile>,
}

impl Recorder {
    /// Saves `run_file` as `output`, and keeps it open.
    pub(super) fn create(
        output: &Output,
        run_file: RunFile,
        so_far: RowsSoFar,
        watched: Vec<WatchedFile>,
    ) -> Result<Self> {
        run_file.save(output)?;
        let (path, length) = (output.path().to_owned(), run_file.text()?.len());
        let file = output.open_locked()?;
        Ok(Self { path, file, length, run_file, so_far, has_new_rows: false, watched })
    }

    /// Takes note of `rows` more rows of the input with the number `input`.
    pub(super) fn add(&mut self, input: usize, read: BytesRead, rows: u64) {
        self.so_far.add(input, read, rows);
        self.has_new_rows |= rows > 0;
        if self.run_file.changed.is_none() {
            let mut watched = self.watched.iter_mut();
            self.run_file.changed =
                watched.find_map(|file| file.has_changed().then(|| file.entry().path));
        }
    }

    /// Overwrites the run file in place with a single write. Replacing it by a new file each time
    /// would cost more than writing the rows.
    pub(super) fn save(&mut self) -> io::Result<()> {
        if let Some(checkpoint) = &mut self.run_file.checkpoint
            && (self.has_new_rows || self.run_file.finished)
        {
            *checkpoint = self.so_far.checkpoint();
        }
        let mut text = self.run_file.text()?;
        let unpadded = text.len();
        // Spaces cover the end of a longer text, so that the file is valid JSON at every moment.
        self.length = self.length.max(unpadded);
        text.resize(self.length, b' ');
        let mut written = self.file.rewind().and_then(|()| self.file.write_all(&text));
        if self.run_file.finished && unpadded < self.length {
            written = written.and_then(|()| self.file.set_len(unpadded as u64));
        }
        written.map_err(|error| write_failure(&self.path, &error))
    }
}
