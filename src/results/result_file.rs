//! The CSV of a run that is under way.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::csv_writer::RowBuffer;
use super::fingerprint::{BytesRead, Hashing, format_1, hash_inputs};
use super::live::{LiveOutput, Published};
use super::recorder::Recorder;
use super::run::{Run, RunRequest};
use crate::input::corpus::Input;
use crate::support::files::{leads_to_file, write_failure};

pub(crate) struct ResultFile<'a> {
    output: LiveOutput,
    buffer: RowBuffer,
    /// `None` if the rows go to a pipe or a device.
    published: Option<Published>,
    /// Only a regular file has a run file.
    stored: Option<Stored<'a>>,
}

/// What it takes to finish a CSV that has a run file.
struct Stored<'a> {
    path: PathBuf,
    /// It holds the lock that keeps other runs out.
    file: File,
    recorder: Arc<Mutex<Recorder>>,
    inputs: &'a [Input],
    /// The numbers of the inputs that only other shards solve.
    other_inputs: Vec<usize>,
    hashing: Hashing,
    jobs: usize,
}

/// The CSV as a destination that saves the run file before every write.
struct WriteAhead {
    csv: File,
    recorder: Arc<Mutex<Recorder>>,
}

impl Write for WriteAhead {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        self.recorder.lock().save()?;
        self.csv.write(rows)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> ResultFile<'a> {
    pub(super) fn on_stream(
        path: &Path,
        stream: Box<dyn Write + Send>,
        header: &[&str],
    ) -> Result<Self> {
        Self::new(path, LiveOutput::new(path, stream), Some(header), None)
    }

    /// `header` is `None` if `file` already has one.
    pub(super) fn on_file(
        path: &Path,
        file: File,
        header: Option<&[&str]>,
        recorder: Recorder,
        request: &RunRequest<'a>,
        run: &Run,
    ) -> Result<Self> {
        let recorder = Arc::new(Mutex::new(recorder));
        let csv = file.try_clone().map_err(|error| write_failure(path, &error))?;
        let output = LiveOutput::new(path, WriteAhead { csv, recorder: recorder.clone() });
        let inputs = &request.corpus.inputs;
        let stored = Stored {
            path: path.to_owned(),
            file,
            recorder,
            inputs,
            other_inputs: (0..inputs.len()).filter(|&input| !run.selection.shares(input)).collect(),
            hashing: run.hashing,
            jobs: request.jobs,
        };
        Self::new(path, output, header, Some(stored))
    }

    fn new(
        path: &Path,
        mut output: LiveOutput,
        header: Option<&[&str]>,
        stored: Option<Stored<'a>>,
    ) -> Result<Self> {
        let is_repeatable = stored.as_ref().is_some_and(|stored| stored.hashing.inputs);
        let published = leads_to_file(path).then(|| output.published().repeatable(is_repeatable));
        let mut buffer = RowBuffer::default();
        if let Some(header) = header {
            buffer.verbatim(header)?;
            output.write_all(&buffer.take()?)?;
            output.flush()?;
        }
        Ok(Self { output, buffer, published, stored })
    }

    /// Lets `write` add so many `rows`, which were made from the bytes `read` of the input with
    /// the number `input`. They reach the file within moments.
    pub(crate) fn add(
        &mut self,
        input: usize,
        read: BytesRead,
        rows: u64,
        write: impl FnOnce(&mut RowBuffer) -> io::Result<()>,
    ) -> io::Result<()> {
        write(&mut self.buffer)?;
        let text = self.buffer.take()?;
        self.add_text(input, read, rows, &text)
    }

    /// Like [`Self::add`], for rows that another thread has already formatted.
    pub(crate) fn add_text(
        &mut self,
        input: usize,
        read: BytesRead,
        rows: u64,
        text: &[u8],
    ) -> io::Result<()> {
        if let Some(stored) = &self.stored {
            stored.recorder.lock().add(input, read, rows);
        }
        self.output.write_all(text)?;
        self.output.flush()
    }

    /// The rows on their way, if they go to a file that an interrupted run should leave whole.
    pub(crate) fn resumable(&self) -> Option<Published> {
        self.published.clone()
    }

    /// Writes out the rows of a run that ends early, and can be resumed. Returns any warnings.
    pub(crate) fn stop(self) -> Result<Vec<String>> {
        self.output.finish()?;
        Ok(self.stored.iter().flat_map(Stored::warning).collect())
    }

    /// Marks the run as finished, once all its rows are on the disk. Returns any warnings.
    pub(crate) fn finish(self) -> Result<Vec<String>> {
        self.output.finish()?;
        let Some(stored) = self.stored else { return Ok(Vec::new()) };
        stored.finish()?;
        Ok(stored.warning().into_iter().collect())
    }
}

impl Stored<'_> {
    fn finish(&self) -> Result<()> {
        let Self { inputs, hashing, jobs, .. } = *self;
        self.file.sync_data().map_err(|error| write_failure(&self.path, &error))?;
        let recorder = &mut *self.recorder.lock();
        if hashing.inputs {
            // Each shard vouches for the whole corpus, so that `merge` can compare them.
            let others = hash_inputs(inputs, &self.other_inputs, hashing, jobs)?;
            recorder.run_file.fingerprint = Some(recorder.so_far.fingerprint(&others));
        }
        if let Some(fingerprint) = &mut recorder.run_file.format_1_fingerprint {
            *fingerprint = format_1::fingerprint(inputs, hashing, jobs)?;
        }
        (recorder.run_file.finished, recorder.run_file.rows) = (true, Some(recorder.so_far.rows));
        Ok(recorder.save()?)
    }

    fn warning(&self) -> Option<String> {
        let inconsistency = self.recorder.lock().run_file.inconsistency()?;
        Some(format!("{inconsistency}; {} cannot be resumed or merged", self.path.display()))
    }
}
