//! The CSV of a run of `solve` or `judge`, from its creation or resumption to its end.
//!
//! The run file gets the hashes of the inputs just before the CSV gets their rows, and loses them
//! only after the CSV has. So wherever the process is killed, the run file describes the bytes
//! behind every row of the CSV.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::fingerprint::{FileHash, Fingerprint, InputRecord, WatchedFile, hash_each};
use super::old_formats::{self, OldHashes};
use super::output::{GrowingCsv, LiveOutput, Output, OutputGuard, OutputKind};
use super::resume::{Kept, Replay};
use super::run_file::{ProgramRecord, RunFile, RunNotes, Tools, append_records};
use super::run_plan::{RunPlan, RunStart};
use super::stored_rows::{RowGroup, StoredRows};
use crate::input::corpus::Input;
use crate::input::{BytesRead, Hashing, InputHash};
use crate::support::files::{is_stream, leads_to_file, write_failure};
use crate::support::units::counted;

/// It replaces the hash of a file that changed during the run, so that no version matches it.
const SPOILED_HASH: &str = "changed during the run";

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
    rows: StoredRows,
    run_output: Output,
    run_file: File,
    run: RunFile,
    /// How many of the run's records are in its file.
    saved_records: usize,
    /// Whether the file has any record. One of an unfinished input is in the file alone.
    has_saved_record: bool,
    fingerprint: Fingerprint,
    /// The input of `solve` that has got some of its rows.
    reading: Option<Reading>,
    /// By input, the place among the run's records of one that was made before its latest rows.
    recorded: HashMap<usize, usize>,
    /// The programs and the other files that must not change during the run.
    watched_tools: Vec<WatchedFile>,
    /// By input, the files that must not change until it has all its rows.
    watched_inputs: BTreeMap<usize, Vec<WatchedFile>>,
}

struct Reading {
    input: usize,
    name: String,
    read: BytesRead,
    /// Its rows so far, with those of an earlier run.
    rows: u64,
    /// How many of those the run file vouches for.
    recorded_rows: u64,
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
            stored.rows.add_cases(RowGroup { input, program: 0, rows, bytes });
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
            stored.rows.groups.push(RowGroup { input, program, rows: 1, bytes });
            hash.map_or(Ok(()), |hash| stored.record_test(input, &self.inputs[input], hash))
        })
    }

    /// For `judge`: drops the row of one program on an input, at the end of the run.
    pub(crate) fn discard(&self, input: usize, program: usize) -> io::Result<()> {
        self.append(&[], |stored, bytes| {
            stored.rows.groups.push(RowGroup { input, program, rows: 0, bytes });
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
                    stored.fingerprint.add(number, hash);
                }
                stored.run.fingerprint = hashing.inputs.then(|| stored.fingerprint.text());
                stored.run.old.renew(self.inputs, hashing, self.jobs)?;
                stored.run.finished = true;
                stored.run.rows = Some(stored.rows.rows());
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
        let mut run = RunFile::new(plan, start, hash_tools(plan, &mut watched_tools));

        let mut rows = StoredRows::default();
        let mut fingerprint = Fingerprint::default();
        let mut watched_inputs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let old_length = csv.metadata().map_err(failure)?.len();
        if old_length > 0 && plan.resume {
            let cannot_resume = || format!("cannot resume {}", path.display());
            let mut kept = Kept::of(plan, start, &run, path, &csv).with_context(cannot_resume)?;
            if kept.rows.groups.is_empty() && kept.changes.files.removed > 0 {
                ensure_something_to_read(&plan.corpus.inputs, path)?;
            }
            kept.replay(plan, &csv, replay).with_context(cannot_resume)?;
            kept.move_rows_to_front(plan, &mut csv, &csv_output)?;
            start.selection = kept.selection;
            start.resumed = kept.rows.rows();
            start.changes = Some(kept.changes);
            start.warnings.extend(old_formats::warning(&kept.earlier, path));
            run.old = OldHashes::inherited_from(&kept.earlier);
            run.hashes = Some(kept.records);
            rows = kept.rows;
            fingerprint = kept.fingerprint;
            for (input, file) in kept.watched {
                watched_inputs.entry(input).or_default().push(file);
            }
        } else if old_length > 0 {
            ensure_something_to_read(&plan.corpus.inputs, path)?;
            ensure_not_unfinished(plan, start, &run, path, &csv)?;
        }

        // The old rows go before the new run file comes, so that the two never contradict.
        let mut length = rows.length_if_in_place().unwrap_or(0);
        if old_length > 0 {
            csv.set_len(length).map_err(failure)?;
        }
        csv.seek(SeekFrom::End(0)).map_err(failure)?;
        let mut draft = run_output.create()?;
        run.write(&mut draft)?;
        draft.finish()?;
        let run_file = run_output.open_locked()?;
        if length == 0 {
            let header = plan.kind.header();
            csv.write_all(header.as_bytes()).map_err(failure)?;
            length = header.len() as u64;
            rows.header_bytes = length;
        }
        let mut stored = Self {
            csv_output,
            csv,
            length,
            rows,
            run_output,
            run_file,
            run,
            saved_records: 0,
            has_saved_record: false,
            fingerprint,
            reading: None,
            recorded: HashMap::new(),
            watched_tools,
            watched_inputs,
        };
        stored.note_saved_records();
        Ok(stored)
    }

    /// Takes note of more `rows` that `solve` has made from the input with this `number`.
    fn record_cases(
        &mut self,
        number: usize,
        input: &Input,
        read: BytesRead,
        rows: u64,
    ) -> io::Result<()> {
        let Some(records) = &mut self.run.hashes else { return Ok(()) };
        let reading = self.reading.get_or_insert_with(|| {
            let rows = self.recorded.get(&number).map_or(0, |&place| records[place].rows);
            let name = input.name().into_owned();
            Reading { input: number, name, read: BytesRead::default(), rows, recorded_rows: rows }
        });
        reading.read.append(read);
        reading.rows += rows;
        if let Some(done) = self.reading.take_if(|reading| reading.read.is_last) {
            let hash = done.read.hash();
            self.fingerprint.add(number, hash);
            records.push(InputRecord::new(&done.name, number, done.rows, hash));
        }
        let mut watched = self.watched_inputs.get_mut(&number).into_iter().flatten();
        match watched.find_map(|file| file.has_changed().then(|| file.entry().path)) {
            Some(path) => self.spoil(path),
            None => Ok(()),
        }
    }

    /// Takes note that `judge` has read the input with this `number`.
    fn record_test(&mut self, number: usize, input: &Input, hash: InputHash) -> io::Result<()> {
        let Some(records) = &mut self.run.hashes else { return Ok(()) };
        match self.recorded.get(&number) {
            Some(&place) if records[place].matches(hash) => {}
            Some(_) => self.spoil(input.name().into_owned())?,
            None => {
                self.recorded.insert(number, records.len());
                records.push(InputRecord::new(&input.name(), number, 0, hash));
                self.fingerprint.add(number, hash);
            }
        }
        Ok(())
    }

    fn look_at_tools(&mut self) -> io::Result<()> {
        let changed = self.watched_tools.extract_if(.., WatchedFile::has_changed);
        let paths: Vec<_> = changed.map(|file| file.entry().path).collect();
        paths.into_iter().try_for_each(|path| self.spoil(path))
    }

    /// Records that the file at `path` has changed during the run.
    fn spoil(&mut self, path: String) -> io::Result<()> {
        let Tools { programs, files, .. } = &mut self.run.tools;
        let of_programs = programs.iter_mut().flat_map(|program| &mut program.files);
        let mut is_tool = false;
        for file in of_programs.chain(files.iter_mut().flatten()).filter(|it| it.path == path) {
            file.hash = Some(SPOILED_HASH.to_owned());
            is_tool = true;
        }
        // Nothing else would show that an input has changed, so its name takes precedence.
        if !is_tool || self.run.changed.is_none() {
            self.run.changed = Some(path);
        }
        self.save_run_file()
    }

    /// Adds to the run file what vouches for the rows that are about to be written.
    fn save_new_records(&mut self) -> io::Result<()> {
        let Some(records) = &mut self.run.hashes else { return Ok(()) };
        let complete = records.len();
        // Without new rows, the record of a resumed input must stay: this run may not yet have
        // read all the bytes behind the kept rows.
        if let Some(reading) = &mut self.reading
            && reading.rows > reading.recorded_rows
        {
            reading.recorded_rows = reading.rows;
            records.push(reading.record());
        }
        let new = &records[self.saved_records..];
        let appended = append_records(&self.run_file, new, self.has_saved_record);
        self.has_saved_record |= !new.is_empty();
        records.truncate(complete);
        self.saved_records = complete;
        appended.map_err(|error| write_failure(self.run_output.path(), &error))
    }

    /// Replaces the whole run file.
    fn save_run_file(&mut self) -> io::Result<()> {
        let mut draft = self.run_output.create()?;
        self.run.write(&mut draft)?;
        self.run_file = draft.replace_locked()?;
        self.note_saved_records();
        Ok(())
    }

    fn note_saved_records(&mut self) {
        let records = self.run.hashes.as_deref().unwrap_or_default();
        self.saved_records = records.len();
        self.has_saved_record = !records.is_empty();
        let is_judge = self.run.rows_per_input.is_some();
        let places = records.iter().enumerate();
        let may_get_rows = places.filter(|(_, record)| is_judge || record.unfinished.is_some());
        self.recorded = may_get_rows.map(|(place, record)| (record.number, place)).collect();
    }

    fn put_rows_in_order(&mut self) -> Result<()> {
        self.rows.sort(self.run.rows_per_input.is_some());
        if self.rows.length_if_in_place() != Some(self.length) {
            let header = self.run.kind().header();
            self.rows.rewrite(&mut self.csv, &self.csv_output, &header, |_, _| ())?;
        }
        Ok(())
    }
}

impl Reading {
    fn record(&self) -> InputRecord {
        InputRecord::so_far(&self.name, self.input, self.rows, &self.read)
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

/// Hashes the programs and files of `plan`, and adds them to those that are `watched`.
fn hash_tools(plan: &RunPlan, watched: &mut Vec<WatchedFile>) -> Tools {
    // Many programs share an interpreter or a header.
    let mut known: HashMap<PathBuf, FileHash> = HashMap::new();
    let mut hash_files = |paths: &[PathBuf]| -> Vec<FileHash> {
        let hash = |path: &PathBuf| {
            let entry = known.entry(path.clone()).or_insert_with(|| {
                let file = WatchedFile::by_contents(path);
                let entry = file.entry();
                watched.push(file);
                entry
            });
            entry.clone()
        };
        paths.iter().filter(|path| path.is_file()).map(hash).collect()
    };
    let files = Some(hash_files(&plan.files));
    let programs = plan.programs.iter().map(|program| ProgramRecord {
        command: program.name.clone(),
        files: hash_files(&program.files),
        build: program.build.clone(),
    });
    Tools { programs: programs.collect(), files, builds: plan.builds.clone() }
}

/// Fails if `csv` has the rows of an interrupted attempt at this very run. Whoever repeats the
/// command has more likely forgotten `--resume` than wants to lose them.
fn ensure_not_unfinished(
    plan: &RunPlan,
    start: &RunStart,
    wanted: &RunFile,
    path: &Path,
    csv: &File,
) -> Result<()> {
    let is_interrupted_attempt = |earlier: RunFile| {
        !earlier.finished
            && !earlier.notes.stopped_at_failure
            && earlier.difference_in_option("exec", wanted).is_none()
    };
    if !RunFile::load(path).is_ok_and(is_interrupted_attempt) {
        return Ok(());
    }
    let rows = Kept::of(plan, start, wanted, path, csv).map_or(0, |kept| kept.rows.rows());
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
