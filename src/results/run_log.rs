//! The CSV of a run of `solve` or `judge`, from its creation or resumption to its end.
//!
//! The run file is brought up to date just before each write to the CSV, like a write-ahead log.
//! So wherever the process is killed, the run file describes the bytes behind every row of the CSV.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::fingerprint::{RowsSoFar, WatchedFile, format_1_fingerprint, hash_inputs};
use super::output::{GrowingCsv, LiveOutput, Output, OutputGuard, OutputKind};
use super::resume::{Replay, ResumeState, RunStart, resume};
use super::run_file::{RunFile, RunNotes, RunPlan};
use crate::input::corpus::Input;
use crate::input::{BytesRead, Hashing};
use crate::support::files::{close, is_stream, leads_to_file, write_failure};
use crate::support::units::counted;

pub(crate) struct RunLog<'a> {
    output: LiveOutput<Destination>,
    path: &'a Path,
    inputs: &'a [Input],
    /// The numbers of the inputs that only other shards solve.
    other_inputs: Vec<usize>,
    hashing: Hashing,
    jobs: usize,
}

enum Destination {
    Stream(Box<dyn Write + Send>),
    /// The CSV, which holds the lock that keeps other runs out, and its run file.
    File(File, Box<OpenRunFile>),
}

struct OpenRunFile {
    path: PathBuf,
    file: File,
    /// The length of the text in `file`.
    length: usize,
    contents: RunFile,
    so_far: RowsSoFar,
    /// Whether rows have been added. Until then the checkpoint of a resumed run must stay, because
    /// this run has not yet read all the bytes behind the kept rows.
    has_new_rows: bool,
    watched: Vec<WatchedFile>,
}

impl<'a> RunLog<'a> {
    /// Decides what is left to do, and opens the CSV if there is one. When resuming, `replay` gets
    /// each row that is kept.
    pub(crate) fn begin(
        plan: &RunPlan<'a>,
        guard: &OutputGuard,
        replay: Replay,
    ) -> Result<(RunStart, Option<Self>)> {
        let (inputs, mut start) = (&plan.corpus.inputs, RunStart::of(plan));
        let Some(path) = plan.csv else { return Ok((start, None)) };
        let csv = guard.claim(path, OutputKind::Csv(plan.kind))?;
        let (destination, has_header) = if is_stream(path) {
            ensure!(!plan.resume, "--resume needs --csv to be a regular file");
            (Destination::Stream(csv.open_stream()?), false)
        } else {
            let record = guard.claim(&RunFile::path(path), OutputKind::RunFile)?;
            open_file(plan, &csv, &record, &mut start, replay)?
        };
        let output = LiveOutput::new(path, destination);
        if leads_to_file(path) {
            guard.watch(GrowingCsv { rows: output.pending(), is_resumable: start.hashing.inputs });
        }
        if !has_header {
            output.add(|_, text| writeln!(text, "{}", plan.headers[0].join(",")))??;
        }
        let other_inputs =
            (0..inputs.len()).filter(|&input| !start.selection.shares(input)).collect();
        let log =
            Self { output, path, inputs, other_inputs, hashing: start.hashing, jobs: plan.jobs };
        Ok((start, Some(log)))
    }

    /// Adds the `text` of so many `rows`, which were made from the bytes `read` of the input with
    /// the number `input`. They reach the file within moments.
    pub(crate) fn add(
        &self,
        input: usize,
        read: BytesRead,
        rows: u64,
        text: &[u8],
    ) -> io::Result<()> {
        self.output.add(|destination, pending| {
            if let Destination::File(_, run_file) = destination {
                run_file.add(input, read, rows);
            }
            pending.extend_from_slice(text);
        })
    }

    /// Adds `notes` to the run file, if there is one.
    pub(crate) fn annotate(&self, notes: RunNotes) -> io::Result<()> {
        self.output.send()?;
        self.output.add(|destination, _| {
            let Destination::File(_, run_file) = destination else { return Ok(()) };
            run_file.contents.notes = notes;
            run_file.save()
        })?
    }

    /// Whether the rows end up in a file, from which a later run may go on.
    pub(crate) fn is_kept(&self) -> bool {
        leads_to_file(self.path)
    }

    /// Writes out the rows, and marks the run as finished if it `is_complete`. Returns any warning.
    pub(crate) fn finish(self, is_complete: bool) -> Result<Option<String>> {
        self.output.send()?;
        self.output.add(|destination, _| {
            let Destination::File(csv, run_file) = destination else { return Ok(None) };
            if is_complete {
                csv.sync_data().map_err(|error| write_failure(self.path, &error))?;
                self.mark_finished(run_file)?;
            }
            let name = self.path.display();
            Ok(run_file
                .contents
                .inconsistency()
                .map(|it| format!("{it}; {name} cannot be resumed or merged")))
        })?
    }

    fn mark_finished(&self, run_file: &mut OpenRunFile) -> Result<()> {
        let (Self { inputs, hashing, jobs, .. }, contents) = (self, &mut run_file.contents);
        if hashing.inputs {
            // Each shard vouches for the whole corpus, so that `merge` can compare them.
            let others = hash_inputs(inputs, &self.other_inputs, *hashing, *jobs)?;
            contents.fingerprint = Some(run_file.so_far.fingerprint(&others));
        }
        if let Some(fingerprint) = &mut contents.format_1_fingerprint {
            *fingerprint = format_1_fingerprint(inputs, *hashing, *jobs)?;
        }
        (contents.finished, contents.rows) = (true, Some(run_file.so_far.rows));
        run_file.save()?;
        Ok(run_file
            .file
            .try_clone()
            .and_then(close)
            .map_err(|error| write_failure(&run_file.path, &error))?)
    }
}

/// Also tells whether the CSV has a header already.
fn open_file(
    plan: &RunPlan,
    csv: &Output,
    record: &Output,
    start: &mut RunStart,
    replay: Replay,
) -> Result<(Destination, bool)> {
    let (path, inputs) = (csv.path(), &plan.corpus.inputs);
    let failure = |error| write_failure(path, &error);
    let mut file = csv.open_locked()?;
    if !inputs.iter().any(Input::is_stream) {
        start.hashing = Hashing { inputs: true, answers: plan.reads_answers };
    }
    let regular_files = plan.files.iter().filter(|path| path.is_file());
    let mut watched: Vec<_> = regular_files.map(|path| WatchedFile::by_contents(path)).collect();
    let mut contents = RunFile::new(plan, &start.selection, start.hashing, &watched);

    let mut kept = ResumeState::default();
    let old_length = file.metadata().map_err(failure)?.len();
    if old_length > 0 && plan.resume {
        kept = resume(plan, path, &file, &mut contents, start, replay)
            .with_context(|| format!("cannot resume {}", path.display()))?;
    } else if old_length > 0 {
        ensure_something_to_read(inputs, path)?;
        ensure_not_unfinished(plan, path, &file, &contents, start)?;
    }
    start.resumed = kept.so_far.rows;
    watched.append(&mut kept.watched);

    // The old rows go before the new run file comes, so that the two never contradict.
    if kept.length < old_length {
        file.set_len(kept.length).map_err(failure)?;
    }
    file.seek(SeekFrom::End(0)).map_err(failure)?;
    contents.save(record)?;
    let run_file = OpenRunFile {
        path: record.path().to_owned(),
        file: record.open_locked()?,
        length: contents.text()?.len(),
        contents,
        so_far: kept.so_far,
        has_new_rows: false,
        watched,
    };
    Ok((Destination::File(file, Box::new(run_file)), kept.length > 0))
}

impl Write for Destination {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(rows),
            Self::File(csv, run_file) => run_file.save().and_then(|()| csv.write(rows)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stream(stream) = self { stream.flush() } else { Ok(()) }
    }
}

impl OpenRunFile {
    /// Takes note of `rows` more rows of the input with the number `input`.
    fn add(&mut self, input: usize, read: BytesRead, rows: u64) {
        self.so_far.add(input, read, rows);
        self.has_new_rows |= rows > 0;
        if self.contents.changed.is_none() {
            let mut watched = self.watched.iter_mut();
            self.contents.changed =
                watched.find_map(|file| file.has_changed().then(|| file.entry().path));
        }
    }

    /// Overwrites the run file in place with a single write. Replacing it by a new file each time
    /// would cost more than writing the rows.
    fn save(&mut self) -> io::Result<()> {
        if let Some(checkpoint) = &mut self.contents.checkpoint
            && (self.has_new_rows || self.contents.finished)
        {
            *checkpoint = self.so_far.checkpoint();
        }
        let mut text = self.contents.text()?;
        let unpadded = text.len();
        // Spaces cover the end of a longer text, so that the file is valid JSON at every moment.
        self.length = self.length.max(unpadded);
        text.resize(self.length, b' ');
        let mut written = self.file.rewind().and_then(|()| self.file.write_all(&text));
        if self.contents.finished && unpadded < self.length {
            written = written.and_then(|()| self.file.set_len(unpadded as u64));
        }
        written.map_err(|error| write_failure(&self.path, &error))
    }
}

/// Fails if `csv` has the rows of an interrupted attempt at this very run. Whoever repeats the
/// command has more likely forgotten `--resume` than wants to lose them.
fn ensure_not_unfinished(
    plan: &RunPlan,
    path: &Path,
    csv: &File,
    wanted: &RunFile,
    start: &RunStart,
) -> Result<()> {
    if !RunFile::load(path).is_ok_and(|run| !run.finished && !run.notes.stopped_at_failure) {
        return Ok(());
    }
    let mut trial = RunStart { hashing: start.hashing, ..RunStart::of(plan) };
    let kept = resume(plan, path, csv, &mut wanted.clone(), &mut trial, &mut |_, _| Some(()));
    let rows = kept.map_or(0, |kept| kept.so_far.rows);
    ensure!(
        rows == 0,
        "{} holds {} of this same run, which is unfinished; add --resume to go on from there, or \
         delete the CSV to start again",
        path.display(),
        counted(rows, "row")
    );
    Ok(())
}

/// Fails if not one input has a byte to read. That is more likely a mistyped path than a wish to
/// replace the results in `csv` with error messages.
fn ensure_something_to_read(inputs: &[Input], csv: &Path) -> Result<()> {
    let mut first_complaint = None;
    for input in inputs {
        let complaint = match has_a_byte(input) {
            Ok(true) => return Ok(()),
            Ok(false) => format!("{} is empty", input.name()),
            Err(error) => format!("{}: cannot be read: {error}", input.name()),
        };
        first_complaint.get_or_insert(complaint);
    }
    let complaint = first_complaint.unwrap_or_default();
    bail!("{complaint}; no input can be read, so {} is left as it was", csv.display())
}

fn has_a_byte(input: &Input) -> io::Result<bool> {
    match input.is_stream() {
        // Standard input has a buffer, so the byte is still there for the run.
        true if input.name() == "<stdin>" => Ok(!io::stdin().lock().fill_buf()?.is_empty()),
        // Any other pipe would lose what is read from it.
        true => Ok(true),
        false => Ok(input.open()?.read(&mut [0])? > 0),
    }
}
