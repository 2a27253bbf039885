//! Begins a run of `solve` or `judge`: chooses its inputs, and creates or resumes its CSV.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::fingerprint::{Hashing, RowsSoFar, WatchedFile, hash_paths};
use super::output::{Output, OutputGuard, OutputKind};
use super::recorder::Recorder;
use super::result_file::ResultFile;
use super::resume::{self, Kept};
use super::run_file::{FORMAT, RunFile};
use super::shard::{Selection, Shard};
use crate::input::corpus::{Corpus, Input};
use crate::support::files::{is_stream, write_failure};

/// A run that is about to begin.
pub(crate) struct RunRequest<'a> {
    pub(crate) command: &'static str,
    /// The header of a new CSV, and then those of earlier releases, which a resumed CSV may have.
    pub(crate) headers: &'a [&'a [&'a str]],
    /// The options that shape the rows: each flag's name, and its value if it was given.
    pub(crate) options: Vec<(&'static str, Option<String>)>,
    /// The files besides the corpus that shape the rows, such as a program and its arguments.
    /// Paths that are not regular files are ignored.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) corpus: &'a Corpus,
    pub(crate) reads_answers: bool,
    pub(crate) shard: Shard,
    pub(crate) rows_per_input: RowsPerInput,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) resume: bool,
    pub(crate) jobs: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum RowsPerInput {
    /// A row for each case. `may_split` lets the cases of one input go to different shards.
    OnePerCase { may_split: bool },
    /// Exactly so many rows, which are added together.
    Fixed(usize),
}

/// A run that has begun.
pub(crate) struct Run<'a> {
    /// What is left to do.
    pub(crate) selection: Selection,
    pub(crate) csv: Option<ResultFile<'a>>,
    /// What must be hashed while the inputs are read.
    pub(crate) hashing: Hashing,
    /// The number of rows that were kept from an earlier run.
    pub(crate) resumed: u64,
    /// How many columns the CSV has. It is fewer than usual if an earlier release began it.
    pub(crate) columns: usize,
    pub(crate) warnings: Vec<String>,
}

impl<'a> RunRequest<'a> {
    /// A guard that protects everything that this run reads.
    pub(crate) fn guard(&self) -> OutputGuard<'a> {
        let mut guard = OutputGuard::reading(self.corpus, self.reads_answers);
        guard.protect_programs(self.files.iter().cloned());
        guard
    }

    /// Opens the CSV. When resuming, `replay` gets each row that is kept, with its input's number,
    /// and returns `None` for one that the command cannot have written.
    ///
    /// `guard` comes from [`Self::guard`], and also hands out the run's other outputs.
    pub(crate) fn begin(
        &self,
        guard: &mut OutputGuard,
        mut replay: impl FnMut(usize, &StringRecord) -> Option<()>,
    ) -> Result<Run<'a>> {
        let may_split = matches!(self.rows_per_input, RowsPerInput::OnePerCase { may_split: true });
        let mut run = Run {
            selection: Selection::of_shard(self.shard, &self.corpus.inputs, may_split),
            csv: None,
            hashing: Hashing::default(),
            resumed: 0,
            columns: self.headers[0].len(),
            warnings: Vec::new(),
        };
        let Some(path) = self.csv else { return Ok(run) };
        let csv = guard.claim(path, OutputKind::csv_of(self.command))?;
        run.csv = Some(if is_stream(path) {
            ensure!(!self.resume, "--resume needs --csv to be a regular file");
            ResultFile::on_stream(path, csv.open_stream()?, self.headers[0])?
        } else {
            let record = guard.claim(&RunFile::path(path), OutputKind::RunFile)?;
            self.open_file(&csv, &record, &mut run, &mut replay)?
        });
        Ok(run)
    }

    fn open_file(
        &self,
        csv: &Output,
        record: &Output,
        run: &mut Run,
        replay: resume::Replay,
    ) -> Result<ResultFile<'a>> {
        let (path, inputs) = (csv.path(), &self.corpus.inputs);
        let failure = |error| write_failure(path, &error);
        let mut file = csv.open_locked()?;
        if !inputs.iter().any(Input::is_stream) {
            run.hashing = Hashing { inputs: true, answers: self.reads_answers };
        }
        let regular_files = self.files.iter().filter(|path| path.is_file());
        let mut watched: Vec<_> =
            regular_files.map(|path| WatchedFile::by_contents(path)).collect();
        let mut run_file = self.run_file(run, &watched);

        let mut kept = Kept::default();
        let old_length = file.metadata().map_err(failure)?.len();
        if old_length > 0 && self.resume {
            kept = resume::resume(self, path, &file, &mut run_file, run, replay)
                .with_context(|| format!("cannot resume {}", path.display()))?;
        } else if old_length > 0 {
            ensure_something_to_read(inputs, path)?;
        }
        run.resumed = kept.so_far.rows;
        watched.append(&mut kept.watched);

        // The old rows go before the new run file comes, so that the two never contradict.
        if kept.length < old_length {
            file.set_len(kept.length).map_err(failure)?;
        }
        file.seek(SeekFrom::End(0)).map_err(failure)?;
        let recorder = Recorder::create(record, run_file, kept.so_far, watched)?;
        let header = (kept.length == 0).then_some(self.headers[0]);
        ResultFile::on_file(path, file, header, recorder, self, run)
    }

    fn run_file(&self, run: &Run, files: &[WatchedFile]) -> RunFile {
        let given = self
            .options
            .iter()
            .filter_map(|(name, value)| Some(((*name).to_owned(), value.clone()?)));
        RunFile {
            format: FORMAT,
            command: self.command.to_owned(),
            options: given.collect(),
            files: files.iter().map(WatchedFile::entry).collect(),
            shard: self.shard,
            inputs: self.corpus.inputs.len(),
            paths: Some(hash_paths(&self.corpus.inputs)),
            split: run.selection.split.clone(),
            rows_per_input: match self.rows_per_input {
                RowsPerInput::OnePerCase { .. } => None,
                RowsPerInput::Fixed(rows) => Some(rows),
            },
            checkpoint: run.hashing.inputs.then(|| RowsSoFar::default().checkpoint()),
            changed: None,
            fingerprint: None,
            format_1_fingerprint: None,
            finished: false,
            rows: None,
        }
    }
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
