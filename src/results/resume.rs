//! Works out which rows of an earlier run are still true.
//!
//! The run file has a record of each input that got rows. A record is paired with today's input of
//! the same name, and its rows stay if that input still has the same hash.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;

use super::case_row::{CaseColumns, CaseRow};
use super::csv_reader::{CsvReader, cell_text, whole_lines};
use super::csv_writer::guard;
use super::fingerprint::{Fingerprint, InputRecord, WatchedFile, hash_each, plain_spelling};
use super::kind::CsvKind;
use super::load::{EarlierRun, RunRows};
use super::output::Output;
use super::run_file::RunFile;
use super::run_plan::{Changes, RunPlan, RunStart};
use super::shard::Selection;
use super::stored_rows::{RowGroup, StoredRows};
use super::tools::Tools;
use crate::input::corpus::{Input, first_existing};
use crate::input::{Families, FileFamilies, Hashing, InputHash, UNREADABLE_ANSWER};
use crate::support::files::STDIN_NAME;
use crate::support::units::counted;

/// A row of an earlier run that stays.
pub(crate) struct KeptRow {
    /// The number of its input in today's corpus.
    pub(crate) input: usize,
    /// The number of its program in `judge`, and 0 in `solve`.
    pub(crate) program: usize,
    /// Whether it is the last row of an input that `solve` has nothing more to do for.
    pub(crate) ends_input: bool,
    pub(crate) row: CaseRow,
}

/// Gets the kept rows in the order of the inputs, and returns `None` for one that is not valid.
pub(crate) type Replay<'a> = &'a mut dyn FnMut(KeptRow) -> Option<()>;

/// What a run has done so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) rows: StoredRows,
    /// By input, what vouches for its rows.
    pub(super) records: Vec<Option<InputRecord>>,
    /// It covers the inputs that need not be hashed again.
    pub(super) fingerprint: Fingerprint,
    /// By input, the files of those that get rows from two runs. They must not change in between.
    pub(super) watched: HashMap<usize, Vec<WatchedFile>>,
}

impl Progress {
    /// How many rows of `input` its record vouches for.
    pub(super) fn recorded_rows(&self, input: usize) -> u64 {
        self.records[input].as_ref().map_or(0, |record| record.rows)
    }
}

/// Lets the `run` of `plan` go on from the one in `csv`, which is open at `output`. The rows that
/// stay are given to `replay`, and moved to the front of the CSV.
pub(super) fn resume(
    plan: &RunPlan,
    start: &mut RunStart,
    run: &mut RunFile,
    csv: &mut File,
    output: &Output,
    replay: Replay,
) -> Result<Progress> {
    let path = output.path();
    let cannot_resume = || format!("cannot resume {}", path.display());
    let mut kept = Kept::of(plan, start, run, csv, path).with_context(cannot_resume)?;
    if kept.progress.rows.groups.is_empty() && kept.changes.files.removed > 0 {
        ensure_something_to_read(&plan.corpus.inputs, path)?;
    }
    kept.replay(csv, replay).with_context(cannot_resume)?;
    let mut rows = std::mem::take(&mut kept.progress.rows);
    if kept.needs_editing || rows.length_if_in_place().is_none() {
        rows.rewrite(csv, output, &kept.earlier, &|group, row| kept.edit(group, row))?;
    }
    start.selection = kept.selection;
    start.resumed = rows.rows();
    start.changes = Some(kept.changes);
    start.warnings.extend(kept.warning);
    run.alias = kept.earlier.alias;
    Ok(Progress { rows, ..kept.progress })
}

/// Fails if the `run` of `plan`, which does not resume, should not replace `csv` at `path`.
pub(super) fn ensure_replaceable(
    plan: &RunPlan,
    start: &RunStart,
    run: &RunFile,
    csv: &File,
    path: &Path,
) -> Result<()> {
    ensure_something_to_read(&plan.corpus.inputs, path)?;
    // Whoever repeats an interrupted command has more likely forgotten `--resume` than wants to
    // lose its rows.
    let is_interrupted_attempt = |earlier: RunFile| {
        !earlier.finished
            && !earlier.notes.stopped_at_failure
            && earlier.difference_in_option("exec", run).is_none()
    };
    if RunFile::load(path).is_ok_and(is_interrupted_attempt)
        && let Ok(kept) = Kept::of(plan, start, run, csv, path)
        && let rows @ 1.. = kept.progress.rows.rows()
    {
        bail!(
            "{} holds {} of this same run, which is unfinished; add --resume to go on from there, \
             or delete the CSV to start again",
            path.display(),
            counted(rows, "row")
        );
    }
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
        true if input.name() == STDIN_NAME => Ok(!io::stdin().lock().fill_buf()?.is_empty()),
        // Any other pipe would lose what is read from it.
        true => Ok(true),
        false => Ok(input.open()?.read(&mut [0])? > 0),
    }
}

/// What is kept of an earlier run.
struct Kept<'a> {
    plan: &'a RunPlan<'a>,
    hashing: Hashing,
    earlier: RunFile,
    warning: Option<String>,
    progress: Progress,
    /// Whether the rows must be written again: a name is spelled otherwise today, `gen` has recorded
    /// other families, or the header is not exactly today's, as after a spreadsheet has saved it.
    needs_editing: bool,
    /// By input, today's families of those that have rows in `solve`.
    families: Vec<FileFamilies>,
    recorded_families: Families,
    /// What is left to do.
    selection: Selection,
    changes: Changes,
}

/// An input of the earlier run.
struct EarlierInput {
    record: InputRecord,
    /// Whether today's corpus has its name, be it only in another shard.
    is_listed: bool,
    /// Its number in today's corpus, if this shard has it.
    number: Option<usize>,
    /// Its hash today, if its rows are still true.
    hash: Option<InputHash>,
    /// How many of its rows have been found in the CSV.
    rows_found: u64,
    /// How many of those are kept, and the case that they reach.
    rows_kept: u64,
    cases_done: u64,
    /// The latest case, which may have more rows to come.
    open_case: Option<OpenCase>,
}

struct OpenCase {
    /// `None` for a fault of the whole file.
    number: Option<u64>,
    rows: RowGroup,
}

/// The places in a list of the items with each name. A file or a program may be named twice.
#[derive(Default)]
struct Places(HashMap<String, Vec<usize>>);

impl Places {
    fn add(&mut self, name: &str, place: usize) {
        let name = plain_spelling(name).into_owned();
        self.0.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(place);
    }

    fn of(&self, name: &str) -> &[usize] {
        self.0.get(&*plain_spelling(name)).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Kept<'a> {
    /// Fails unless `csv`, which is at `path`, is from a run like the one that `wanted` describes.
    fn of(
        plan: &'a RunPlan,
        start: &RunStart,
        wanted: &RunFile,
        csv: &File,
        path: &Path,
    ) -> Result<Self> {
        let EarlierRun { run, records, warning } = EarlierRun::load(path, plan, wanted)?;
        let mut kept = Self {
            plan,
            hashing: start.hashing,
            earlier: run,
            warning,
            progress: Progress::default(),
            needs_editing: false,
            families: Vec::new(),
            recorded_families: Families::default(),
            selection: start.selection.clone(),
            changes: Changes::default(),
        };
        let programs = kept.compare_programs(&wanted.tools)?;
        let mut names = Places::default();
        records.iter().enumerate().for_each(|(place, record)| names.add(&record.file, place));
        let mut inputs: Vec<_> = records.into_iter().map(EarlierInput::new).collect();
        kept.pair_inputs(&names, &mut inputs)?;
        kept.compare_inputs(&mut inputs)?;
        if plan.kind == CsvKind::Solve {
            kept.find_families(&inputs);
        }
        kept.find_rows(csv, &names, &programs, &mut inputs)?;
        drop(names);
        kept.progress.records.resize(plan.corpus.inputs.len(), None);
        inputs.into_iter().for_each(|input| kept.take_over(input));
        kept.progress.rows.sort(plan.kind);
        Ok(kept)
    }

    /// The places among the `new` programs of those whose rows are still true.
    fn compare_programs(&mut self, new: &Tools) -> Result<Places> {
        let old = &self.earlier.tools;
        let counts = &mut self.changes.programs;
        for program in old.programs.iter().filter(|it| new.program(&it.command).is_none()) {
            ensure!(
                program.files.iter().any(|file| file.is_deleted())
                    || self.plan.unbuilt.iter().any(|name| program.has_command(name)),
                "it has rows of the program {}, which is left out of this run; give the same \
                 programs as before, or leave out --resume to replace the CSV",
                program.command
            );
            counts.removed += 1;
        }
        let mut unchanged = Places::default();
        for (place, program) in new.programs.iter().enumerate() {
            match old.program(&program.command) {
                Some(earlier) if earlier.difference(program).is_none() => {
                    counts.unchanged += 1;
                    unchanged.add(&program.command, place);
                }
                Some(_) => counts.changed += 1,
                None => counts.added += 1,
            }
        }
        Ok(unchanged)
    }

    /// Finds the `earlier` inputs among today's.
    fn pair_inputs(&mut self, names: &Places, earlier: &mut [EarlierInput]) -> Result<()> {
        for (number, input) in self.plan.corpus.inputs.iter().enumerate() {
            let places = names.of(&input.name());
            places.iter().for_each(|&place| earlier[place].is_listed = true);
            match places.iter().find(|&&place| earlier[place].number.is_none()) {
                _ if !self.selection.shares(number) => {}
                Some(&place) => earlier[place].number = Some(number),
                None => self.changes.files.added += 1,
            }
        }
        let unlisted = earlier.iter().filter(|input| !input.is_listed);
        if let Some(name) = first_existing(unlisted.map(|input| &*input.record.file)) {
            bail!(
                "it has rows of {name}, which still exists and is left out of this run; give the \
                 same PATHs and patterns as before, or leave out --resume to replace the CSV"
            );
        }
        Ok(())
    }

    /// Marks the `earlier` inputs whose rows are still true.
    fn compare_inputs(&self, earlier: &mut [EarlierInput]) -> Result<()> {
        let earlier_selection = Selection::new(self.earlier.shard, self.earlier.split.clone());
        let hashes =
            hash_each(earlier, self.plan.jobs, |EarlierInput { record, number, .. }| {
                let number = (*number)?;
                // Which cases of a split input a shard gets depends on the input's number.
                let has_same_cases = match self.selection.is_split(number) {
                    true => number == record.number && earlier_selection.is_split(number),
                    false => !earlier_selection.is_split(record.number),
                };
                let hash = record.hash_again(&self.plan.corpus.inputs[number], self.hashing);
                (has_same_cases && record.matches(hash)).then_some(hash)
            })?;
        earlier.iter_mut().zip(hashes).for_each(|(input, hash)| input.hash = hash);
        Ok(())
    }

    fn find_families(&mut self, earlier: &[EarlierInput]) {
        let corpus = self.plan.corpus;
        self.recorded_families = Families::of(corpus);
        self.families.resize(corpus.inputs.len(), FileFamilies::default());
        for input in earlier {
            let Some((number, hash)) = input.number.zip(input.hash) else { continue };
            let of_whole = input.record.unfinished.is_none().then_some(hash.input);
            self.families[number] =
                self.recorded_families.of_file(number, &corpus.inputs[number], of_whole);
        }
    }

    /// What a fresh run would write in the `family` column.
    fn family(&self, input: usize, case: Option<u64>) -> &'static str {
        let Some((&file, case)) = self.families.get(input).zip(case) else { return "" };
        self.recorded_families.of_case(file, case)
    }

    /// The rows of `csv` that are whole. `None` if not even its header is.
    fn open_rows(&mut self, mut csv: &File) -> Result<Option<RunRows>> {
        // A kill may have cut the last row.
        let lines = whole_lines(csv, u64::MAX)?;
        if lines.count == 0 {
            return Ok(None);
        }
        let todays_header = self.plan.kind.header();
        let mut first_bytes = Vec::new();
        csv.rewind()?;
        csv.take(todays_header.len() as u64).read_to_end(&mut first_bytes)?;
        self.needs_editing = first_bytes != todays_header.as_bytes();
        csv.rewind()?;
        let reader = RunRows::open(Box::new(csv.try_clone()?.take(lines.bytes)), &self.earlier)?
            .context("its header is not the one that this command writes")?;
        self.progress.rows.header_bytes = reader.position();
        Ok(Some(reader))
    }

    /// Goes through `csv`, and notes where the rows that stay are.
    fn find_rows(
        &mut self,
        csv: &File,
        names: &Places,
        unchanged_programs: &Places,
        earlier: &mut [EarlierInput],
    ) -> Result<()> {
        let plan = self.plan;
        let Some(mut reader) = self.open_rows(csv)? else { return Ok(()) };
        let case_column = plan.kind.column("case");
        let program_column = plan.kind.column("program");
        let family_column = plan.kind.column("family");
        let mut filled = HashSet::new();
        let mut row = ByteRecord::new();
        for row_number in 1.. {
            let unexpected =
                || format!("its row {row_number} is not what this run would write there");
            let start = reader.position();
            if !reader.read(&mut row).with_context(unexpected)? {
                break;
            }
            let bytes = start..reader.position();
            let cell = |column: Option<usize>| cell_text(column.map_or(&[], |column| &row[column]));
            let name = cell_text(&row[0]);
            let places = names.of(&name);

            let group = RowGroup { input: 0, program: 0, rows: 1, bytes };
            let is_recorded = if plan.kind == CsvKind::Judge {
                let command = cell(program_column);
                let programs = unchanged_programs.of(&command);
                let inputs = places.iter().filter_map(|&place| earlier[place].unchanged());
                let pairs = inputs.flat_map(|it| programs.iter().map(move |&by| (it, by)));
                if let Some((input, program)) = pairs.min_by_key(|pair| filled.contains(pair)) {
                    filled.insert((input, program));
                    self.needs_editing |= command != plan.programs[program].name;
                    self.progress.rows.groups.push(RowGroup { input, program, ..group });
                }
                !places.is_empty()
            } else if let Some(&place) = places.iter().find(|&&it| earlier[it].expects_row()) {
                let input = &mut earlier[place];
                if input.rows_found == 0 && RunRows::is_outdated(&row) {
                    input.hash = None;
                }
                self.add_case_row(input, &cell(case_column), group).with_context(unexpected)?;
                true
            } else {
                false
            };
            // After a power cut, the CSV of an unfinished run can be ahead of its run file.
            ensure!(is_recorded || !self.earlier.finished, unexpected());
            if let Some(number) = places.iter().find_map(|&place| earlier[place].unchanged()) {
                let family = self.family(number, cell(case_column).parse().ok());
                self.needs_editing |=
                    name != plan.corpus.inputs[number].name() || cell(family_column) != family;
            }
        }
        Ok(())
    }

    /// Takes note of a row of `solve`. Returns `None` if its `case` is not the one that is due.
    fn add_case_row(&mut self, input: &mut EarlierInput, case: &str, row: RowGroup) -> Option<()> {
        input.rows_found += 1;
        let Some(number) = input.unchanged() else { return Some(()) };
        let case = if case.is_empty() { None } else { Some(case.parse().ok()?) };
        match &mut input.open_case {
            Some(open) if open.number == case && open.rows.bytes.end == row.bytes.start => {
                open.rows.rows += 1;
                open.rows.bytes.end = row.bytes.end;
            }
            _ => {
                self.close_case(input);
                let is_ours = |&row: &u64| self.selection.has_row(number, row);
                let due = (input.cases_done..u64::MAX).find(is_ours)? + 1;
                if case.is_some_and(|case| case != due) {
                    return None;
                }
                let rows = RowGroup { input: number, ..row };
                input.open_case = Some(OpenCase { number: case, rows });
            }
        }
        // Otherwise the CSV may end between the rows of this case, and it is solved again.
        if !self.plan.has_rivals || !input.expects_row() {
            self.close_case(input);
        }
        Some(())
    }

    fn close_case(&mut self, input: &mut EarlierInput) {
        if let Some(case) = input.open_case.take() {
            // A fault of the whole file is its last row.
            input.cases_done = case.number.unwrap_or(u64::MAX);
            input.rows_kept += case.rows.rows;
            self.progress.rows.add_cases(case.rows);
        }
    }

    /// Makes what the earlier run has done for `input` part of this one.
    fn take_over(&mut self, input: EarlierInput) {
        let counts = &mut self.changes.files;
        let Some(number) = input.number else {
            counts.removed += 1;
            return;
        };
        let Some(hash) = input.hash else {
            counts.changed += 1;
            return;
        };
        counts.unchanged += 1;
        let file = &self.plan.corpus.inputs[number];
        let mut record = input.record;
        record.file = file.name().into();
        record.number = number;
        if self.plan.kind == CsvKind::Judge {
            record.rows = 0;
            self.progress.fingerprint.add(number, hash);
        } else if record.unfinished.is_none() && record.rows == input.rows_kept {
            self.progress.fingerprint.add(number, hash);
            self.selection.skip_input(number);
        } else if input.rows_kept > 0 {
            record.rows = input.rows_kept;
            record.unfinished.get_or_insert_default();
            // The input is read again even after a fault, to finish its hash.
            self.selection.skip_rows(number, input.cases_done);
            let answer = if self.hashing.answers { file.answer() } else { None };
            let watched = answer.iter().chain([file]).map(|it| WatchedFile::by_metadata(it.file()));
            self.progress.watched.insert(number, watched.collect());
        } else {
            return;
        }
        self.progress.records[number] = Some(record);
    }

    /// Makes `row` what a fresh run would write.
    fn edit(&self, group: &RowGroup, row: &mut ByteRecord) {
        let plan = self.plan;
        let name = plan.corpus.inputs[group.input].name();
        let case = plan.kind.column("case").and_then(|column| cell_text(&row[column]).parse().ok());
        let mut edited = ByteRecord::with_capacity(row.as_slice().len(), row.len());
        for (&column, cell) in plan.kind.columns().iter().zip(&*row) {
            match column {
                "file" => edited.push_field(guard(&name).as_bytes()),
                "program" => {
                    edited.push_field(guard(&plan.programs[group.program].name).as_bytes())
                }
                "family" => edited.push_field(self.family(group.input, case).as_bytes()),
                "message" => edited.push_field(&respell_answer(cell, &cell_text(&row[0]), &name)),
                _ => edited.push_field(cell),
            }
        }
        *row = edited;
    }

    /// Gives `replay` each row that stays.
    fn replay(&self, csv: &File, replay: Replay) -> Result<()> {
        let groups = &self.progress.rows.groups;
        if groups.is_empty() {
            return Ok(());
        }
        let mut reader = CsvReader::new("the rows to keep", self.progress.rows.text(csv)?)?;
        let columns = CaseColumns::find(&reader)?;
        for (index, group) in groups.iter().enumerate() {
            let RowGroup { input, program, .. } = *group;
            let name = self.plan.corpus.inputs[input].name();
            let unexpected = || format!("a row of {name} is not what this run would write there");
            let is_last_group = !self.selection.has_input(input)
                && groups.get(index + 1).is_none_or(|next| next.input != input);
            for rows_left in (0..group.rows).rev() {
                let row = reader.next_row().with_context(unexpected)?;
                let mut row = row.and_then(|row| columns.read(&row)).with_context(unexpected)?;
                name.as_ref().clone_into(&mut row.file);
                self.family(input, row.case).clone_into(&mut row.family);
                let ends_input = is_last_group && rows_left == 0;
                replay(KeptRow { input, program, ends_input, row }).with_context(unexpected)?;
            }
        }
        Ok(())
    }
}

impl EarlierInput {
    fn new(record: InputRecord) -> Self {
        Self {
            record,
            is_listed: false,
            number: None,
            hash: None,
            rows_found: 0,
            rows_kept: 0,
            cases_done: 0,
            open_case: None,
        }
    }

    /// Its number today, if its rows are still true.
    fn unchanged(&self) -> Option<usize> {
        self.hash.and(self.number)
    }

    /// Whether the run file vouches for more rows of it than have been found.
    fn expects_row(&self) -> bool {
        self.rows_found < self.record.rows
    }
}

/// A `message` may name the answer file of the input that was called `old` and is now called `new`.
/// The answer's path begins as the input's does, so it changes in the same way.
fn respell_answer<'a>(message: &'a [u8], old: &str, new: &str) -> Cow<'a, [u8]> {
    let Some(path) = message.strip_prefix(UNREADABLE_ANSWER.as_bytes()) else {
        return message.into();
    };
    let same_end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
    let old_start = &old.as_bytes()[..old.len() - same_end];
    let new_start = &new.as_bytes()[..new.len() - same_end];
    match path.strip_prefix(old_start) {
        Some(rest) => [UNREADABLE_ANSWER.as_bytes(), new_start, rest].concat().into(),
        None => message.into(),
    }
}
