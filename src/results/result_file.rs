//! A run's CSV, with its run file.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::fingerprint::fingerprint;
use super::resume;
use super::run_file::{FORMAT, RunFile};
use super::shard::{Selection, Shard};
use crate::input::corpus::Corpus;
use crate::results::csv::RowWriter;
use crate::support::files::{
    LiveOutput, Published, ensure_not_input, is_stream, leads_to_file, open_stream, write_failure,
};

/// A run that is about to begin.
pub(crate) struct Request<'a> {
    pub(crate) command: &'static str,
    pub(crate) columns: &'a [&'a str],
    /// The options that shape the rows: each flag's name, and its value if it was given.
    pub(crate) options: Vec<(&'static str, Option<String>)>,
    pub(crate) corpus: &'a Corpus,
    pub(crate) reads_answers: bool,
    pub(crate) shard: Shard,
    /// Whether the cases of one input may go to different shards.
    pub(crate) may_split: bool,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) resume: bool,
    pub(crate) jobs: usize,
}

pub(crate) struct Run {
    /// What is left to do.
    pub(crate) selection: Selection,
    pub(crate) csv: Option<ResultFile>,
    /// The rows that an earlier run left.
    pub(crate) resumed: u64,
}

pub(crate) struct ResultFile {
    rows: RowWriter<LiveOutput>,
    /// `None` if they go to a pipe or a device.
    published: Option<Published>,
    /// Only a regular file has a run file.
    stored: Option<(PathBuf, File, RunFile)>,
}

impl Request<'_> {
    /// Opens the CSV. When resuming, `replay` gets each row that it holds, with its input's
    /// number, and returns `None` for one that it cannot have written.
    pub(crate) fn begin(
        &self,
        replay: impl FnMut(usize, &StringRecord) -> Option<()>,
    ) -> Result<Run> {
        let mut selection = Selection::of_shard(self.shard, &self.corpus.inputs, self.may_split);
        let Some(path) = self.csv else { return Ok(Run { selection, csv: None, resumed: 0 }) };
        let failure = |error| write_failure(path, &error);
        let ensure_free =
            |path: &Path| ensure_not_input(path, self.corpus.files(self.reads_answers));
        ensure_free(path)?;
        if is_stream(path) {
            ensure!(!self.resume, "--resume needs --csv to be a regular file");
            let output = LiveOutput::new(path, open_stream(path).map_err(failure)?);
            return Ok(Run { selection, csv: Some(self.writer(output, true, None)?), resumed: 0 });
        }

        ensure_free(&RunFile::path(path))?;
        let run_file = self.run_file(&selection)?;
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(failure)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing {}", path.display());
        }
        let (length, resumed) = match self.resume {
            true => self
                .resume(path, &file, &run_file, &mut selection, replay)
                .with_context(|| format!("cannot resume {}", path.display()))?,
            false => (0, 0),
        };
        // The old rows go before the new run file comes, so that the two never contradict.
        file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failure)?;
        run_file.save(path)?;
        let output = LiveOutput::new(path, file.try_clone().map_err(failure)?);
        let csv = self.writer(output, length == 0, Some((path.to_owned(), file, run_file)))?;
        Ok(Run { selection, csv: Some(csv), resumed })
    }

    fn run_file(&self, selection: &Selection) -> Result<RunFile> {
        let given = self
            .options
            .iter()
            .filter_map(|(name, value)| Some(((*name).to_owned(), value.clone()?)));
        Ok(RunFile {
            format: FORMAT,
            command: self.command.to_owned(),
            options: given.collect(),
            shard: self.shard,
            inputs: self.corpus.inputs.len(),
            split: selection.split.clone(),
            fingerprint: fingerprint(&self.corpus.inputs, self.reads_answers, self.jobs)?,
            finished: false,
            rows: None,
        })
    }

    /// The bytes and the rows of `file` that stay.
    fn resume(
        &self,
        path: &Path,
        file: &File,
        wanted: &RunFile,
        selection: &mut Selection,
        replay: impl FnMut(usize, &StringRecord) -> Option<()>,
    ) -> Result<(u64, u64)> {
        if file.metadata()?.len() == 0 {
            return Ok((0, 0));
        }
        let earlier = RunFile::load(path)?;
        if let Some(difference) = earlier.difference(wanted) {
            bail!("{difference}");
        }
        ensure!(
            earlier.shard == wanted.shard,
            "it is shard {}, not {}",
            earlier.shard,
            wanted.shard
        );
        ensure!(
            wanted.fingerprint.is_some(),
            "nothing tells whether a pipe gives the same input again"
        );
        match resume::whole_rows(file)?.0 {
            0 => Ok((0, 0)),
            length => Ok((
                length,
                resume::replay_rows(
                    file,
                    length,
                    self.columns,
                    &self.corpus.inputs,
                    selection,
                    replay,
                )?,
            )),
        }
    }

    fn writer(
        &self,
        output: LiveOutput,
        is_new: bool,
        stored: Option<(PathBuf, File, RunFile)>,
    ) -> io::Result<ResultFile> {
        let is_repeatable = stored.as_ref().is_some_and(|(.., run)| run.fingerprint.is_some());
        let published = self
            .csv
            .is_some_and(leads_to_file)
            .then(|| output.published().repeatable(is_repeatable));
        let mut rows = RowWriter::new(output);
        if is_new {
            rows.verbatim(self.columns)?;
            rows.flush()?;
        }
        Ok(ResultFile { rows, published, stored })
    }
}

impl ResultFile {
    /// Lets `write` add whole rows, which reach the file within moments.
    pub(crate) fn add(
        &mut self,
        write: impl FnOnce(&mut RowWriter<LiveOutput>) -> io::Result<()>,
    ) -> io::Result<()> {
        write(&mut self.rows)?;
        self.rows.flush()
    }

    /// The rows on their way, if they go to a file that an interrupted run should leave whole.
    pub(crate) fn resumable(&self) -> Option<Published> {
        self.published.clone()
    }

    /// Marks the run as finished with so many `rows`, once they are all on the disk.
    pub(crate) fn finish(self, rows: u64) -> Result<()> {
        self.rows.into_inner()?.finish()?;
        let Some((path, file, run_file)) = self.stored else { return Ok(()) };
        file.sync_data().map_err(|error| write_failure(&path, &error))?;
        RunFile { finished: true, rows: Some(rows), ..run_file }.save(&path)
    }
}
