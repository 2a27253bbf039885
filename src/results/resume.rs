//! Works out which rows of an earlier run are still true.
//!
//! The run file has a record of each input that got rows. A record is paired with today's input of
//! the same name, and its rows stay if that input still has the same hash.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;

use super::case_row::{CaseColumns, CaseRow};
use super::csv_reader::CsvReader;
use super::csv_writer::{guard, unguard};
use super::fingerprint::{Fingerprint, InputRecord, WatchedFile, hash_each, plain_spelling};
use super::kind::CsvKind;
use super::old_formats::{self, OldInputs, OldRecords};
use super::output::Output;
use super::run_file::{ProgramRecord, RunFile};
use super::run_plan::{ChangeCounts, Changes, RowsPerInput, RunPlan, RunStart};
use super::shard::Selection;
use super::stored_rows::{RowGroup, StoredRows, whole_lines};
use crate::input::corpus::first_existing;
use crate::input::{Families, FileFamilies, Hashing, InputHash, UNREADABLE_ANSWER};
use crate::support::units::lossless;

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

/// What is kept of an earlier run.
pub(super) struct Kept {
    /// Its run file, without the hashes.
    pub(super) earlier: RunFile,
    pub(super) rows: StoredRows,
    /// Whether the rows must be written again: a name is spelled otherwise today, `gen` has recorded
    /// other families, a column is missing, or a spreadsheet has saved the file.
    needs_editing: bool,
    /// By input, today's families of those that have rows in `solve`.
    families: Vec<FileFamilies>,
    /// The records of the unchanged inputs.
    pub(super) records: Vec<InputRecord>,
    /// It covers the inputs that need not be hashed again.
    pub(super) fingerprint: Fingerprint,
    /// What is left to do.
    pub(super) selection: Selection,
    /// The files of the inputs that will have rows from both runs, by the inputs' numbers. They
    /// must not change in between.
    pub(super) watched: Vec<(usize, WatchedFile)>,
    pub(super) changes: Changes,
}

/// An input of the earlier run.
struct EarlierInput {
    record: InputRecord,
    /// Its number in today's corpus, and its hash, if its rows are still true.
    today: Option<(usize, InputHash)>,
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
type Places = HashMap<String, Vec<usize>>;

fn places<'a>(names: impl Iterator<Item = &'a str>) -> Places {
    let mut places = Places::new();
    for (place, name) in names.enumerate() {
        let name = plain_spelling(name).into_owned();
        places.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(place);
    }
    places
}

fn places_of<'a>(places: &'a Places, name: &str) -> &'a [usize] {
    places.get(&*plain_spelling(name)).map_or(&[], Vec::as_slice)
}

impl Kept {
    /// Fails unless the CSV at `path` is from a run like the one that `wanted` describes.
    pub(super) fn of(
        plan: &RunPlan,
        start: &RunStart,
        wanted: &RunFile,
        path: &Path,
        csv: &File,
    ) -> Result<Self> {
        let mut earlier = RunFile::load_with_hashes(path)?;
        ensure_same_settings(&earlier, wanted)?;
        let mut changes = Changes::default();
        let programs = compare_programs(&earlier, wanted, &plan.unbuilt, &mut changes.programs)?;
        let records = match &mut earlier.hashes {
            Some(records) => std::mem::take(records),
            None => {
                let corpus = &plan.corpus.inputs;
                let place = OldInputs { folder: Path::new(""), corpus, jobs: plan.jobs };
                OldRecords::of(&earlier, path, &place)?.for_resuming()?
            }
        };
        let mut kept = Self {
            earlier,
            rows: StoredRows::default(),
            needs_editing: false,
            families: Vec::new(),
            records: Vec::new(),
            fingerprint: Fingerprint::default(),
            selection: start.selection.clone(),
            watched: Vec::new(),
            changes,
        };
        let names = places(records.iter().map(|record| &*record.file));
        let mut inputs: Vec<_> = records.into_iter().map(EarlierInput::new).collect();
        kept.compare_inputs(plan, start.hashing, &names, &mut inputs)?;
        if plan.kind == CsvKind::Solve {
            kept.find_families(plan, &inputs);
        }
        kept.find_rows(plan, csv, &names, &programs, &mut inputs)?;
        drop(names);
        inputs.into_iter().for_each(|input| kept.take_over(plan, start.hashing, input));
        kept.rows.sort(plan.rows_per_input == RowsPerInput::PerProgram);
        Ok(kept)
    }

    /// Pairs the `earlier` inputs with today's, and marks those whose rows are still true.
    fn compare_inputs(
        &mut self,
        plan: &RunPlan,
        hashing: Hashing,
        names: &Places,
        earlier: &mut [EarlierInput],
    ) -> Result<()> {
        let inputs = &plan.corpus.inputs;
        let counts = &mut self.changes.files;
        let mut is_listed = vec![false; earlier.len()];
        let mut is_paired = vec![false; earlier.len()];
        let mut pairs = Vec::new();
        for (number, input) in inputs.iter().enumerate() {
            let places = places_of(names, &input.name());
            places.iter().for_each(|&place| is_listed[place] = true);
            if !self.selection.shares(number) {
                continue;
            }
            match places.iter().find(|&&place| !is_paired[place]) {
                Some(&place) => {
                    is_paired[place] = true;
                    pairs.push((place, number));
                }
                None => counts.added += 1,
            }
        }
        counts.removed = (earlier.len() - pairs.len()) as u64;
        let unlisted = earlier.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed);
        if let Some(name) = first_existing(unlisted.map(|(input, _)| &*input.record.file)) {
            bail!(
                "it has rows of {name}, which still exists and is left out of this run; give the \
                 same PATHs and patterns as before, or leave out --resume to replace the CSV"
            );
        }

        let hashes = hash_each(&pairs, plan.jobs, |&(place, number)| {
            earlier[place].record.hash_again(&inputs[number], hashing)
        })?;
        let earlier_selection = Selection::new(self.earlier.shard, self.earlier.split.clone());
        for ((place, number), hash) in pairs.into_iter().zip(hashes) {
            let input = &mut earlier[place];
            // Which cases of a split input a shard gets depends on the input's number.
            let has_same_cases = match self.selection.is_split(number) {
                true => number == input.record.number && earlier_selection.is_split(number),
                false => !earlier_selection.is_split(input.record.number),
            };
            if has_same_cases && input.record.matches(hash) {
                input.today = Some((number, hash));
                counts.unchanged += 1;
            } else {
                counts.changed += 1;
            }
        }
        Ok(())
    }

    fn find_families(&mut self, plan: &RunPlan, earlier: &[EarlierInput]) {
        let recorded = Families::of(plan.corpus);
        self.families.resize(plan.corpus.inputs.len(), FileFamilies::default());
        for input in earlier {
            let Some((number, hash)) = input.today else { continue };
            let of_whole = input.record.unfinished.is_none().then_some(hash.input);
            self.families[number] = recorded.of_file(&plan.corpus.inputs[number], of_whole);
        }
    }

    /// What a fresh run would write in the `family` column.
    fn family(&self, input: usize, case: Option<u64>) -> &'static str {
        self.families.get(input).zip(case).map_or("", |(families, case)| families.of_case(case))
    }

    /// Goes through `csv`, and notes where the rows that stay are.
    fn find_rows(
        &mut self,
        plan: &RunPlan,
        mut csv: &File,
        names: &Places,
        unchanged_programs: &Places,
        earlier: &mut [EarlierInput],
    ) -> Result<()> {
        // A kill may have cut the last row.
        let lines = whole_lines(csv, u64::MAX)?;
        if lines.count == 0 {
            return Ok(());
        }
        let todays_header = plan.kind.header();
        let mut first_bytes = Vec::new();
        csv.rewind()?;
        csv.take(todays_header.len() as u64).read_to_end(&mut first_bytes)?;
        let has_todays_header = first_bytes == todays_header.as_bytes();
        csv.rewind()?;
        let mut reader = csv::Reader::from_reader(csv.take(lines.bytes));
        let header = reader.byte_headers()?;
        ensure!(
            old_formats::is_header(plan.kind, header),
            "its header is not the one that this command writes"
        );
        self.rows.header_bytes = reader.position().byte();
        self.needs_editing = !has_todays_header;

        let case_column = plan.kind.column("case");
        let program_column = plan.kind.column("program");
        let family_column = plan.kind.column("family");
        let mut filled = HashSet::new();
        let mut row = ByteRecord::new();
        for row_number in 1.. {
            let unexpected =
                || format!("its row {row_number} is not what this run would write there");
            let start = reader.position().byte();
            if !reader.read_byte_record(&mut row).with_context(unexpected)? {
                break;
            }
            let bytes = start..reader.position().byte();
            old_formats::widen(&mut row, &self.earlier);
            let cell = |column: Option<usize>| text(column.map_or(&[], |column| &row[column]));
            let name = text(&row[0]);
            let places = places_of(names, &name);

            let group = RowGroup { input: 0, program: 0, rows: 1, bytes };
            let is_recorded = match plan.rows_per_input {
                RowsPerInput::PerCase { has_variants, .. } => {
                    let place = places.iter().find(|&&it| earlier[it].expects_row());
                    if let Some(&place) = place {
                        let input = &mut earlier[place];
                        if input.rows_found == 0 && old_formats::lacked_solver(&row) {
                            self.solve_again(input);
                        }
                        self.add_case_row(input, &cell(case_column), has_variants, group)
                            .with_context(unexpected)?;
                    }
                    place.is_some()
                }
                RowsPerInput::PerProgram => {
                    let command = cell(program_column);
                    let programs = places_of(unchanged_programs, &command);
                    let inputs = places.iter().filter_map(|&place| Some(earlier[place].today?.0));
                    let pairs = inputs.flat_map(|it| programs.iter().map(move |&by| (it, by)));
                    let pair = pairs.min_by_key(|pair| filled.contains(pair));
                    if let Some((input, program)) = pair {
                        filled.insert((input, program));
                        self.needs_editing |= command != plan.programs[program].name;
                        self.rows.groups.push(RowGroup { input, program, ..group });
                    }
                    !places.is_empty()
                }
            };
            // After a power cut, the CSV of an unfinished run can be ahead of its run file.
            ensure!(is_recorded || !self.earlier.finished, unexpected());
            if let Some((number, _)) = places.iter().find_map(|&place| earlier[place].today) {
                let family = self.family(number, cell(case_column).parse().ok());
                self.needs_editing |=
                    name != plan.corpus.inputs[number].name() || cell(family_column) != family;
            }
        }
        Ok(())
    }

    /// Treats `input` as changed. None of its rows may have been kept yet.
    fn solve_again(&mut self, input: &mut EarlierInput) {
        if input.today.take().is_some() {
            self.changes.files.unchanged -= 1;
            self.changes.files.changed += 1;
        }
    }

    /// Takes note of a row of `solve`. Returns `None` if its `case` is not the one that is due.
    fn add_case_row(
        &mut self,
        input: &mut EarlierInput,
        case: &str,
        has_variants: bool,
        row: RowGroup,
    ) -> Option<()> {
        input.rows_found += 1;
        let Some((number, _)) = input.today else { return Some(()) };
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
        if !has_variants || !input.expects_row() {
            self.close_case(input);
        }
        Some(())
    }

    fn close_case(&mut self, input: &mut EarlierInput) {
        if let Some(case) = input.open_case.take() {
            // A fault of the whole file is its last row.
            input.cases_done = case.number.unwrap_or(u64::MAX);
            input.rows_kept += case.rows.rows;
            self.rows.add_cases(case.rows);
        }
    }

    /// Makes what the earlier run has done for `input` part of this one.
    fn take_over(&mut self, plan: &RunPlan, hashing: Hashing, input: EarlierInput) {
        let Some((number, hash)) = input.today else { return };
        let file = &plan.corpus.inputs[number];
        let mut record = input.record;
        record.file = file.name().into();
        record.number = number;
        if plan.rows_per_input == RowsPerInput::PerProgram {
            record.rows = 0;
            self.fingerprint.add(number, hash);
        } else if record.unfinished.is_none() && record.rows == input.rows_kept {
            self.fingerprint.add(number, hash);
            self.selection.skip_input(number);
        } else if input.rows_kept > 0 {
            record.rows = input.rows_kept;
            record.unfinished.get_or_insert_default();
            // The input is read again even after a fault, to finish its hash.
            self.selection.skip_rows(number, input.cases_done);
            let answer = if hashing.answers { file.answer() } else { None };
            let files = answer.iter().chain([file]);
            self.watched.extend(files.map(|file| (number, WatchedFile::by_metadata(file.file()))));
        } else {
            return;
        }
        self.records.push(record);
    }

    /// Makes `csv`, which is open at `output`, begin with the rows that stay, in today's form.
    pub(super) fn move_rows_to_front(
        &mut self,
        plan: &RunPlan,
        csv: &mut File,
        output: &Output,
    ) -> Result<()> {
        if self.needs_editing || self.rows.length_if_in_place().is_none() {
            let mut rows = std::mem::take(&mut self.rows);
            rows.rewrite(csv, output, &plan.kind.header(), |group, row| {
                self.edit(plan, group, row)
            })?;
            self.rows = rows;
        }
        Ok(())
    }

    fn edit(&self, plan: &RunPlan, group: &RowGroup, row: &mut ByteRecord) {
        old_formats::widen(row, &self.earlier);
        let name = plan.corpus.inputs[group.input].name();
        let case = plan.kind.column("case").and_then(|column| text(&row[column]).parse().ok());
        let mut edited = ByteRecord::with_capacity(row.as_slice().len(), row.len());
        for (&column, cell) in plan.kind.columns().iter().zip(&*row) {
            match column {
                "file" => edited.push_field(guard(&name).as_bytes()),
                "program" => {
                    edited.push_field(guard(&plan.programs[group.program].name).as_bytes())
                }
                "family" => edited.push_field(self.family(group.input, case).as_bytes()),
                "message" => edited.push_field(&respell_answer(cell, &text(&row[0]), &name)),
                _ => edited.push_field(cell),
            }
        }
        *row = edited;
    }

    /// Gives `replay` each row that stays.
    pub(super) fn replay(&self, plan: &RunPlan, csv: &File, replay: Replay) -> Result<()> {
        let groups = &self.rows.groups;
        if groups.is_empty() {
            return Ok(());
        }
        let mut reader = CsvReader::new("the rows to keep", self.rows.text(csv)?)?;
        let columns = CaseColumns::find(&reader)?;
        for (index, group) in groups.iter().enumerate() {
            let RowGroup { input, program, .. } = *group;
            let name = plan.corpus.inputs[input].name();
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
        Self { record, today: None, rows_found: 0, rows_kept: 0, cases_done: 0, open_case: None }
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

/// The text that a cell stands for.
fn text(cell: &[u8]) -> Cow<'_, str> {
    match lossless(cell) {
        Cow::Borrowed(text) => unguard(text).into(),
        Cow::Owned(text) => unguard(&text).to_owned().into(),
    }
}

fn ensure_same_settings(earlier: &RunFile, wanted: &RunFile) -> Result<()> {
    if let Some(difference) = earlier.difference_in_settings(wanted) {
        bail!("{difference}");
    }
    ensure!(earlier.shard == wanted.shard, "it is shard {}, not {}", earlier.shard, wanted.shard);
    ensure!(
        !earlier.has_read_a_pipe() && !wanted.has_read_a_pipe(),
        "nothing tells whether a pipe gives the same input again"
    );
    // A program that changed during the run has lost its hash, and is simply run again.
    let mut program_files = earlier.tools.programs.iter().flat_map(|program| &program.files);
    if let Some(inconsistency) = earlier.inconsistency()
        && !program_files.any(|file| Some(&file.path) == earlier.changed.as_ref())
    {
        bail!("{inconsistency}");
    }
    Ok(())
}

/// The places among the `wanted` programs of those whose earlier rows are still true.
fn compare_programs(
    earlier: &RunFile,
    wanted: &RunFile,
    unbuilt: &[String],
    counts: &mut ChangeCounts,
) -> Result<Places> {
    let old = &earlier.tools_for(wanted).programs;
    let new = &wanted.tools.programs;
    let find = |list: &'_ [ProgramRecord], program: &ProgramRecord| {
        list.iter().position(|other| other.has_command(&program.command))
    };
    for program in old.iter().filter(|program| find(new, program).is_none()) {
        ensure!(
            program.files.iter().any(|file| file.is_deleted())
                || unbuilt.iter().any(|name| program.has_command(name)),
            "it has rows of the program {}, which is left out of this run; give the same programs \
             as before, or leave out --resume to replace the CSV",
            program.command
        );
        counts.removed += 1;
    }
    let mut unchanged = places(new.iter().map(|program| &*program.command));
    for program in new {
        match find(old, program) {
            Some(place) if old[place].difference(program).is_none() => {
                counts.unchanged += 1;
                continue;
            }
            Some(_) => counts.changed += 1,
            None => counts.added += 1,
        }
        unchanged.remove(&*plain_spelling(&program.command));
    }
    Ok(unchanged)
}
