//! The CSV of a run of `solve` or `judge`, from its creation or resumption to its end.
//!
//! The run file gets the hashes of the inputs just before the CSV gets their rows, and loses them
//! only after the CSV has. So wherever the process is killed, the run file describes the bytes
//! behind every row of the CSV.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::fingerprint::{InputRecord, WatchedFile, hash_each};
use super::output::{GrowingCsv, LiveOutput, Output, OutputGuard, OutputKind};
use super::resume::{Progress, Replay, ensure_replaceable, resume};
use super::run_file::{RunFile, RunNotes, append_records};
use super::run_plan::{RunPlan, RunStart};
use super::stored_rows::RowGroup;
use super::tools::Tools;
use crate::input::corpus::Input;
use crate::input::{BytesRead, Hashing, InputHash};
use crate::support::files::{is_stream, leads_to_file, write_failure};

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
    Files(Box<StoredRun>),
}

/// A CSV and its run file. Both are locked, which keeps other runs out.
struct StoredRun {
    csv_output: Output,
    csv: File,
    /// The length of the CSV once the rows that are waiting have been written.
    length: u64,
    run_output: Output,
    run_file: File,
    /// Its hashes are those in `progress`.
    run: RunFile,
    progress: Progress,
    /// The inputs whose latest records are not yet in the run file.
    unsaved: Vec<usize>,
    /// The input of `solve` that has got some of its rows.
    reading: Option<Reading>,
    /// The programs and the other files that must not change during the run.
    watched_tools: Vec<WatchedFile>,
}

struct Reading {
    input: usize,
    name: String,
    read: BytesRead,
    /// Its rows so far, with those of an earlier run.
    rows: u64,
}

impl<'a> RunLog<'a> {
    /// A scheduler that cancels a job may signal the deepest process first. If that is a child of
    /// a tested program, the run can fail in any manner, shortly before gridmill gets its own
    /// signal. So a failure is added to a CSV that can be resumed only after this long.
    pub(crate) const FAILURE_DELAY: Duration = Duration::from_millis(500);

    /// Decides what is left to do, and opens the CSV if there is one. When resuming, `replay` gets
    /// each row that is kept.
    pub(crate) fn begin(
        plan: &RunPlan<'a>,
        guard: &OutputGuard,
        replay: Replay,
    ) -> Result<(RunStart, Option<Self>)> {
        let inputs = &plan.corpus.inputs;
        let mut start = RunStart::of(plan);
        let Some(path) = plan.csv else { return Ok((start, None)) };
        let csv = guard.claim(path, OutputKind::Csv(plan.kind))?;
        let output = if is_stream(path) {
            ensure!(!plan.resume, "--resume needs --csv to be a regular file");
            let output = LiveOutput::new(path, Destination::Stream(csv.open_stream()?));
            output.add(|_, text| text.extend(plan.kind.header().as_bytes()))?;
            output
        } else {
            let run_output = guard.claim(&RunFile::path(path), OutputKind::RunFile)?;
            let stored = StoredRun::open(plan, csv, run_output, &mut start, replay)?;
            LiveOutput::new(path, Destination::Files(Box::new(stored)))
        };
        if leads_to_file(path) {
            guard.watch(GrowingCsv { rows: output.pending(), is_resumable: start.hashing.inputs });
        }
        let other_inputs =
            (0..inputs.len()).filter(|&input| !start.selection.shares(input)).collect();
        let log =
            Self { output, path, inputs, other_inputs, hashing: start.hashing, jobs: plan.jobs };
        Ok((start, Some(log)))
    }

    /// For `solve`: adds the `text` of so many `rows`, which were made from the next bytes `read`
    /// of the input with the number `input`. They reach the file within moments.
    pub(crate) fn add(
        &self,
        input: usize,
        read: BytesRead,
        rows: u64,
        text: &[u8],
    ) -> io::Result<()> {
        self.append(text, |stored, bytes| {
            stored.progress.rows.add_cases(RowGroup { input, program: 0, rows, bytes });
            stored.record_cases(input, &self.inputs[input], read, rows)
        })
    }

    /// For `judge`: adds the row of one program on an input, in place of any earlier one. Rows may
    /// come in any order, and a file gets them sorted in the end. The input's `hash` may be left out
    /// only if the input has a row already.
    pub(crate) fn add_run(
        &self,
        input: usize,
        program: usize,
        hash: Option<InputHash>,
        text: &[u8],
    ) -> io::Result<()> {
        self.append(text, |stored, bytes| {
            stored.progress.rows.groups.push(RowGroup { input, program, rows: 1, bytes });
            hash.map_or(Ok(()), |hash| stored.record_test(input, &self.inputs[input], hash))
        })
    }

    /// For `judge`: drops the row of one program on an input, at the end of the run.
    pub(crate) fn discard(&self, input: usize, program: usize) -> io::Result<()> {
        self.append(&[], |stored, bytes| {
            stored.progress.rows.groups.push(RowGroup { input, program, rows: 0, bytes });
            Ok(())
        })
    }

    /// Adds `text` to the CSV. If that is a file, `note` is first told which bytes it will take.
    fn append(
        &self,
        text: &[u8],
        note: impl FnOnce(&mut StoredRun, Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.output.add(|destination, pending| {
            if let Destination::Files(stored) = destination {
                let start = stored.length;
                stored.length += text.len() as u64;
                note(stored, start..start + text.len() as u64)?;
                stored.look_at_tools()?;
            }
            pending.extend_from_slice(text);
            Ok(())
        })?
    }

    /// Adds `notes` to the run file, if there is one.
    pub(crate) fn annotate(&self, notes: RunNotes) -> io::Result<()> {
        self.output.add(|destination, _| {
            let Destination::Files(stored) = destination else { return Ok(()) };
            stored.run.notes = notes;
            stored.save_run_file()
        })?
    }

    /// Whether the rows end up in a file, from which a later run may go on.
    pub(crate) fn is_kept(&self) -> bool {
        leads_to_file(self.path)
    }

    /// Writes out the rows, and marks the run as finished if it `is_complete`. Returns any warning.
    pub(crate) fn finish(self, is_complete: bool) -> Result<Option<String>> {
        self.output.send()?;
        let hashing = self.hashing;
        // Each shard vouches for the whole corpus, so that `merge` can compare them.
        let others = if is_complete && hashing.inputs { &self.other_inputs[..] } else { &[] };
        let hashes = hash_each(others, self.jobs, |&it| hashing.of_whole(&self.inputs[it]))?;
        self.output.add(|destination, _| {
            let Destination::Files(stored) = destination else { return Ok(None) };
            stored.put_rows_in_order()?;
            if is_complete {
                stored.csv.sync_data().map_err(|error| write_failure(self.path, &error))?;
                for (&number, hash) in others.iter().zip(hashes) {
                    stored.progress.fingerprint.add(number, hash);
                }
                let fingerprint = hashing.inputs.then(|| stored.progress.fingerprint.text());
                stored.run.finish(stored.progress.rows.rows(), fingerprint);
                stored.save_run_file()?;
            }
            let name = self.path.display();
            Ok(stored.run.inconsistency().map(|it| {
                format!("{it}; {name} cannot be merged, and its rows must be made again")
            }))
        })?
    }
}

impl StoredRun {
    fn open(
        plan: &RunPlan,
        csv_output: Output,
        run_output: Output,
        start: &mut RunStart,
        replay: Replay,
    ) -> Result<Self> {
        let path = csv_output.path();
        let failure = |error| write_failure(path, &error);
        let mut csv = csv_output.open_locked()?;
        if !plan.corpus.inputs.iter().any(Input::is_stream) {
            start.hashing = Hashing { inputs: true, answers: plan.reads_answers };
        }
        let mut watched_tools = Vec::new();
        let mut run = RunFile::new(plan, start, Tools::of(plan, &mut watched_tools));

        let mut progress = Progress::default();
        let mut length = csv.metadata().map_err(failure)?.len();
        if length > 0 {
            if plan.resume {
                progress = resume(plan, start, &mut run, &mut csv, &csv_output, replay)?;
            } else {
                ensure_replaceable(plan, start, &run, &csv, path)?;
            }
            // The old rows go before the new run file comes, so that the two never contradict.
            length = progress.rows.length_if_in_place().unwrap_or(0);
            csv.set_len(length).map_err(failure)?;
            csv.seek(SeekFrom::End(0)).map_err(failure)?;
        }
        progress.records.resize(plan.corpus.inputs.len(), None);
        let mut draft = run_output.create()?;
        run.write_with(&mut progress.records.iter().flatten(), &mut draft)?;
        draft.finish()?;
        let run_file = run_output.open_locked()?;
        if length == 0 {
            let header = plan.kind.header();
            csv.write_all(header.as_bytes()).map_err(failure)?;
            length = header.len() as u64;
            progress.rows.header_bytes = length;
        }
        Ok(Self {
            csv_output,
            csv,
            length,
            run_output,
            run_file,
            run,
            progress,
            unsaved: Vec::new(),
            reading: None,
            watched_tools,
        })
    }

    /// Takes note of more `rows` that `solve` has made from the input with this `number`.
    fn record_cases(
        &mut self,
        number: usize,
        input: &Input,
        read: BytesRead,
        rows: u64,
    ) -> io::Result<()> {
        if self.run.hashes.is_none() {
            return Ok(());
        }
        let reading = self.reading.get_or_insert_with(|| Reading {
            input: number,
            name: input.name().into_owned(),
            read: BytesRead::default(),
            rows: self.progress.recorded_rows(number),
        });
        reading.read.append(read);
        reading.rows += rows;
        if let Some(done) = self.reading.take_if(|reading| reading.read.is_last) {
            let hash = done.read.hash();
            self.progress.fingerprint.add(number, hash);
            self.record(InputRecord::new(&done.name, number, done.rows, hash));
        }
        let mut watched = self.progress.watched.get_mut(&number).into_iter().flatten();
        match watched.find_map(|file| file.has_changed().then(|| file.entry().path)) {
            Some(path) => self.spoil_input(path),
            None => Ok(()),
        }
    }

    /// Takes note that `judge` has read the input with this `number`.
    fn record_test(&mut self, number: usize, input: &Input, hash: InputHash) -> io::Result<()> {
        if self.run.hashes.is_none() {
            return Ok(());
        }
        match &self.progress.records[number] {
            Some(record) if record.matches(hash) => {}
            Some(_) => self.spoil_input(input.name().into_owned())?,
            None => {
                self.progress.fingerprint.add(number, hash);
                self.record(InputRecord::new(&input.name(), number, 0, hash));
            }
        }
        Ok(())
    }

    fn record(&mut self, record: InputRecord) {
        let number = record.number;
        self.progress.records[number] = Some(record);
        self.unsaved.push(number);
    }

    /// Records that the input or answer file at `path` has changed during the run.
    fn spoil_input(&mut self, path: String) -> io::Result<()> {
        self.run.changed = Some(path);
        self.save_run_file()
    }

    fn look_at_tools(&mut self) -> io::Result<()> {
        let mut has_changed = false;
        for file in self.watched_tools.extract_if(.., WatchedFile::has_changed) {
            let path = file.entry().path;
            self.run.tools.spoil(&path);
            // Nothing else would show that an input has changed, so its name takes precedence.
            self.run.changed.get_or_insert(path);
            has_changed = true;
        }
        if has_changed { self.save_run_file() } else { Ok(()) }
    }

    /// Adds to the run file what vouches for the rows that are about to be written.
    fn save_new_records(&mut self) -> io::Result<()> {
        // Without new rows, the record of a resumed input must stay: this run may not yet have
        // read all the bytes behind the kept rows.
        if let Some(Reading { input, name, read, rows }) = &self.reading
            && *rows > self.progress.recorded_rows(*input)
        {
            self.record(InputRecord::so_far(name, *input, *rows, read));
        }
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let mut records = self.unsaved.drain(..).flat_map(|input| &self.progress.records[input]);
        append_records(&self.run_file, &mut records)
            .map_err(|error| write_failure(self.run_output.path(), &error))
    }

    /// Replaces the whole run file.
    fn save_run_file(&mut self) -> io::Result<()> {
        let mut draft = self.run_output.create()?;
        self.run.write_with(&mut self.progress.records.iter().flatten(), &mut draft)?;
        self.run_file = draft.replace_locked()?;
        self.unsaved.clear();
        Ok(())
    }

    fn put_rows_in_order(&mut self) -> Result<()> {
        let rows = &mut self.progress.rows;
        rows.sort(self.run.kind());
        if rows.length_if_in_place() != Some(self.length) {
            rows.rewrite(&mut self.csv, &self.csv_output, &self.run, &|_, _| ())?;
        }
        Ok(())
    }
}

impl Write for Destination {
    fn write(&mut self, rows: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.write(rows),
            Self::Files(stored) => stored.save_new_records().and_then(|()| stored.csv.write(rows)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stream(stream) = self { stream.flush() } else { Ok(()) }
    }
}
