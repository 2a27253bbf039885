//! Turns the run files and CSVs of earlier releases into today's.
//!
//! | Format | What it lacks |
//! |---|---|
//! | 2 | A hash for each input. It has one for all that the run had read, the checkpoint. The files of its programs and of its checker are in one list. Its CSV of `solve` has no `family`, and one row for each case. |
//! | 1 | The checkpoint and that list too. Its fingerprint has another definition. Its CSV of `judge` has no `program` and no `case`. |
//!
//! `merge` does not read the corpus, so what it makes of such shards has today's format and still
//! lacks these things. The definitions here must never change.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use csv::ByteRecord;
use serde::Deserialize;
use twox_hash::XxHash3_128;

use crate::input::corpus::{Corpus, Filter, Input, Recognition};
use crate::input::{Hashing, InputHash, Portion};
use crate::problem::{AUTO, Problem};
use crate::results::csv_reader::{CsvReader, whole_lines};
use crate::results::csv_writer::guard;
use crate::results::fingerprint::{
    FileHash, Fingerprint, InputRecord, hash_each, hash_names, hex, plain_spelling,
};
use crate::results::kind::CsvKind;
use crate::results::run_file::{Alias, FORMAT, RunFile, differ};
use crate::results::shard::Selection;
use crate::results::tools::{ProgramRecord, Tools};

const OLD_SOLVE_COLUMNS: usize = 15;
const OLD_JUDGE_COLUMNS: usize = 6;

/// It describes the bytes behind the first `rows` rows of the CSV.
#[derive(Deserialize)]
pub(super) struct Checkpoint {
    rows: u64,
    /// The inputs before this one were read whole, and `hash` is their fingerprint.
    inputs: usize,
    hash: String,
    next: Option<PartlyRead>,
}

#[derive(Deserialize)]
struct PartlyRead {
    input: Option<Prefix>,
    answer: Option<Prefix>,
}

#[derive(Deserialize)]
struct Prefix {
    /// `None` if the file was read to its end.
    bytes: Option<u64>,
    hash: String,
}

/// Gives the fields of `run`, which was read from `text`, the meanings that they have today.
/// Returns what is left over.
pub(super) fn upgrade(run: &mut RunFile, text: &[u8]) -> serde_json::Result<Option<Checkpoint>> {
    #[derive(Deserialize)]
    struct Leftover {
        checkpoint: Option<Checkpoint>,
    }

    let format = std::mem::replace(&mut run.format, FORMAT);
    if format == FORMAT {
        return Ok(None);
    }
    if format == 1 {
        run.alias = run.fingerprint.take().map(|hash| Alias { hash, stands_for: None });
        run.tools.files = None;
        run.rows_per_input = (run.kind() == CsvKind::Judge).then_some(1);
    }
    if let Some(solvers) = run.options.get_mut("solver") {
        *solvers = solvers_today(solvers);
    }
    let Leftover { checkpoint } = serde_json::from_slice(text)?;
    // With no hashes at all, an unfinished run would pass for one that has read a pipe.
    if checkpoint.is_some() && run.has_read_a_pipe() {
        run.hashes = Some(Vec::new());
    }
    Ok(checkpoint)
}

/// A list of solvers gave each problem only one of them, and preferred a name that the other problem
/// lacks. Today each name runs wherever it can. This is the list that gives the old rows, or else a
/// text that equals no list, so that the run is not resumed with rows of another kind.
fn solvers_today(list: &str) -> String {
    let names: Vec<_> = list.split(',').filter(|&name| name != AUTO).collect();
    let has_several = |problem: Problem| {
        names.iter().filter(|name| problem.solver_info(name).is_ok()).count() > 1
    };
    match names[..] {
        [] => AUTO.to_owned(),
        _ if Problem::all().any(has_several) => format!("{list}, but only one for each problem"),
        _ => names.join(","),
    }
}

/// A shard that began in format 1 keeps that format's fingerprint as its alias, so that it still
/// merges with the other shards. This takes the alias anew, of the `corpus` as it is now.
pub(super) fn renew_alias(run: &mut RunFile, corpus: &[Input], jobs: usize) -> Result<()> {
    if run.alias.take().is_none() || run.shard.count == 1 {
        return Ok(());
    }
    let hashing = Hashing { inputs: true, answers: run.reads_answers() };
    let mut fingerprint = Fingerprint::default();
    for (number, hash) in hash_each(corpus, jobs, |it| hashing.of_whole(it))?.iter().enumerate() {
        fingerprint.add(number, *hash);
    }
    let names: Vec<String> = corpus.iter().map(|input| input.name().into()).collect();
    let hash = format_1_fingerprint(&names, corpus, hashing, jobs)?;
    run.alias = Some(Alias { hash, stands_for: Some(fingerprint.text()) });
    Ok(())
}

/// If a `run` of `judge` has one list of files, this tells by `model` which belong to which program.
pub(super) fn sort_tools(run: &mut RunFile, model: &Tools) {
    let commands = run.option("exec").unwrap_or_default().to_owned();
    if run.kind() != CsvKind::Judge || commands.is_empty() || !run.tools.programs.is_empty() {
        return;
    }
    if let Some(path) = &run.changed {
        run.tools.spoil(path);
    }
    let old_files = run.tools.files.as_deref().unwrap_or_default();
    let same_path = |a: &FileHash, b: &FileHash| plain_spelling(&a.path) == plain_spelling(&b.path);
    let as_they_were = |files: &[FileHash]| -> Vec<FileHash> {
        let as_it_was = |file: &FileHash| {
            let unchanged = old_files.iter().find(|old| old.hash == file.hash);
            let old = unchanged.or_else(|| old_files.iter().find(|old| same_path(old, file)));
            old.unwrap_or(file).clone()
        };
        files.iter().map(as_it_was).collect()
    };
    let program = |command: &str| {
        let known = model.program(command).cloned().unwrap_or_default();
        ProgramRecord { command: command.to_owned(), files: as_they_were(&known.files), ..known }
    };
    let programs: Vec<_> = commands.split(" --exec ").map(program).collect();

    // A changed file that belongs to no program today may have shaped any row.
    let mut files = as_they_were(model.files.as_deref().unwrap_or_default());
    let placed = programs.iter().flat_map(|program| &program.files).chain(&files);
    let is_stray =
        |old: &&FileHash| placed.clone().all(|file| file.hash != old.hash) && !old.is_unchanged();
    let stray: Vec<_> = old_files.iter().filter(is_stray).cloned().collect();
    files.extend(stray);
    run.tools = Tools { programs, files: Some(files), builds: model.builds.clone() };
}

/// What to tell the user who resumes `run`, if it may hide that a program has changed.
pub(super) fn warning(run: &RunFile, csv: &Path) -> Option<String> {
    (run.kind() == CsvKind::Judge && run.tools.files.is_none()).then(|| {
        format!(
            "the run file of {} has format 1, which does not show whether the program has changed \
             since",
            csv.display()
        )
    })
}

/// Whether some release has written this `header` in a CSV of `kind`.
pub(super) fn is_header(kind: CsvKind, header: &ByteRecord) -> bool {
    let old_width = if kind == CsvKind::Judge { OLD_JUDGE_COLUMNS } else { OLD_SOLVE_COLUMNS };
    *header == *kind.columns() || *header == kind.columns()[..old_width]
}

/// Whether a `row` of `solve` only says that its problem lacks the solver that was named. Today
/// `auto` solves such a case.
pub(super) fn lacked_solver(row: &ByteRecord) -> bool {
    let cell = |name| CsvKind::Solve.column(name).map_or(&[][..], |column| &row[column]);
    let complaint = cell("message").strip_prefix(cell("problem"));
    complaint.is_some_and(|complaint| complaint.starts_with(b" has no solver '"))
}

/// Gives a `row` the cells that it lacks today. A run of `judge` then had only one `program`.
pub(super) fn widen(row: &mut ByteRecord, kind: CsvKind, program: &str) {
    if kind == CsvKind::Judge && row.len() == OLD_JUDGE_COLUMNS {
        // The message is the last cell, and begins like "case 3: expected".
        let message = row[OLD_JUDGE_COLUMNS - 1].strip_prefix(b"case ").unwrap_or_default();
        let case: Vec<u8> = message.iter().copied().take_while(u8::is_ascii_digit).collect();
        row.push_field(guard(program).as_bytes());
        row.push_field(&case);
    }
    while row.len() < kind.columns().len() {
        row.push_field(b"");
    }
}

/// What a run file shows about each of its inputs.
pub(in crate::results) enum InputRecords {
    Known(Vec<InputRecord>),
    /// Some input has changed, and the run file cannot tell which.
    SomeChanged,
    Unknown,
}

/// The records that the `run` of `csv` would have today. They can be worked out only if none of the
/// inputs that it had read has changed. These are in the `corpus` of a run that resumes it, or else
/// below `folder`.
pub(super) fn work_out_records(
    run: &RunFile,
    checkpoint: Option<Checkpoint>,
    csv: &Path,
    folder: &Path,
    corpus: &[Input],
    jobs: usize,
) -> Result<InputRecords> {
    let finished = run.fingerprint.clone().map(|hash| Checkpoint {
        rows: u64::MAX,
        inputs: run.inputs,
        hash,
        next: None,
    });
    let checkpoint = finished.or(checkpoint);
    let described = checkpoint.as_ref().map_or(run.inputs, Checkpoint::described_inputs);
    let listed = list_inputs(run, csv, checkpoint.as_ref().map_or(u64::MAX, |it| it.rows))?;
    let NamedInputs { names, inputs } = inputs_of_run(run, corpus, &listed, described, folder);
    if checkpoint.is_none() && run.alias.is_none()
        || inputs.len() != names.len()
        || inputs.len() < described
        || inputs.iter().any(Input::is_stream)
    {
        return Ok(InputRecords::Unknown);
    }

    let hashing = Hashing { inputs: true, answers: run.reads_answers() };
    let selection = Selection::new(run.shard, run.split.clone());
    // A finished run's fingerprint also covers the inputs of the other shards.
    let is_hashed = |&number: &usize| run.fingerprint.is_some() || selection.shares(number);
    let numbers: Vec<usize> = (0..described).filter(is_hashed).collect();
    let hashes = hash_each(&numbers, jobs, |&it| (it, hashing.of_whole(&inputs[it])))?;
    let is_unchanged = if let Some(checkpoint) = &checkpoint {
        checkpoint.matches(&inputs, &hashes, hashing)
    } else {
        let fingerprint = format_1_fingerprint(&names, &inputs[..described], hashing, jobs)?;
        run.alias.as_ref().is_some_and(|alias| alias.hash == fingerprint)
    };
    Ok(match is_unchanged {
        true => InputRecords::Known(records_of_shard(run, &selection, &names, &hashes, &listed)),
        false => InputRecords::SomeChanged,
    })
}

/// The inputs of a run, and what that run called them.
struct NamedInputs<'a> {
    names: Vec<String>,
    inputs: Cow<'a, [Input]>,
}

/// Today's `corpus` may have grown. Then the CSV of a whole `run` names the inputs that it had,
/// if it has `listed` as many as are `described`.
fn inputs_of_run<'a>(
    run: &RunFile,
    corpus: &'a [Input],
    listed: &[ListedInput],
    described: usize,
    folder: &Path,
) -> NamedInputs<'a> {
    let names: Vec<String> = corpus.iter().map(|it| it.name().into()).collect();
    let is_same_corpus = corpus.len() == run.inputs && run.paths == Some(hash_names(&names));
    let listed_names: Vec<_> = listed.iter().map(|it| it.name.clone()).collect();
    // Sorting the CSV loses the order of the inputs, which the hash depends on.
    let is_reordered = run.finished && differ(&run.paths, &Some(hash_names(&listed_names)));
    if is_same_corpus || run.shard.count > 1 || listed.len() < described || is_reordered {
        return NamedInputs { names, inputs: corpus.into() };
    }
    let paths: Vec<_> = listed_names.iter().map(|it| folder.join(it)).collect();
    let found = Corpus::find_with(&paths, &Filter::default(), Recognition::ByName);
    NamedInputs { names: listed_names, inputs: found.inputs.into() }
}

/// A record for each input of the `selection`, among those that have `hashes` by their numbers.
fn records_of_shard(
    run: &RunFile,
    selection: &Selection,
    names: &[String],
    hashes: &[(usize, InputHash)],
    listed: &[ListedInput],
) -> Vec<InputRecord> {
    let is_cut = run.rows != Some(listed.iter().map(|input| input.rows).sum());
    let mut listed = listed.iter().peekable();
    let mut records = Vec::new();
    for &(number, hash) in hashes.iter().filter(|&&(number, _)| selection.shares(number)) {
        let name = &names[number];
        let found = listed.next_if(|it| plain_spelling(&it.name) == plain_spelling(name));
        let mut record = InputRecord::new(name, number, found.map_or(0, |it| it.rows), hash);
        // A CSV that was cut may end within its last input. A split input may have no row in
        // this shard, but any other that has none is still to do.
        let lacks_rows =
            is_cut && listed.peek().is_none() || found.is_none() && !selection.is_split(number);
        if lacks_rows && run.kind() == CsvKind::Solve {
            record.unfinished = Some(Box::default());
        }
        records.push(record);
    }
    records
}

struct ListedInput {
    name: String,
    rows: u64,
}

/// The inputs that have rows among the first `max_rows` whole ones of `csv`.
fn list_inputs(run: &RunFile, csv: &Path, max_rows: u64) -> Result<Vec<ListedInput>> {
    let lines = whole_lines(&File::open(csv)?, max_rows.saturating_add(1))?;
    let mut listed: Vec<ListedInput> = Vec::new();
    if lines.count == 0 {
        return Ok(listed);
    }
    let mut reader = CsvReader::new(&csv.to_string_lossy(), File::open(csv)?.take(lines.bytes))?;
    let file_column = reader.column("file")?;
    let case_column = reader.optional_column("case")?;
    let mut last_case = 0;
    while let Some(row) = reader.next_row() {
        let row = row?;
        let name = row.text(file_column);
        // A fault of the whole file has no case, and is the file's last row.
        let case = row.number(case_column)?.unwrap_or(u64::MAX);
        // A file may be named twice in a row, so the name alone does not tell where it ends.
        let goes_on = |input: &ListedInput| match run.rows_per_input {
            Some(rows) => input.rows < rows as u64,
            None => case > last_case,
        };
        match listed.last_mut().filter(|input| input.name == name && goes_on(input)) {
            Some(input) => input.rows += 1,
            None => listed.push(ListedInput { name: name.into_owned(), rows: 1 }),
        }
        last_case = case;
    }
    Ok(listed)
}

impl Checkpoint {
    /// How many inputs it says something about.
    fn described_inputs(&self) -> usize {
        self.inputs.saturating_add(self.next.is_some().into())
    }

    /// Whether the `inputs`, which have these `hashes` by their numbers, are those that were read.
    fn matches(&self, inputs: &[Input], hashes: &[(usize, InputHash)], hashing: Hashing) -> bool {
        let mut fingerprint = Fingerprint::default();
        for &(number, hash) in hashes.iter().filter(|&&(number, _)| number < self.inputs) {
            fingerprint.add(number, hash);
        }
        fingerprint.text() == self.hash
            && self.next.as_ref().is_none_or(|next| next.matches(&inputs[self.inputs], hashing))
    }
}

impl PartlyRead {
    fn matches(&self, input: &Input, hashing: Hashing) -> bool {
        let begins_with = |file: &Input, prefix: &Prefix| {
            hex(Portion::of(file, prefix.bytes.unwrap_or(u64::MAX)).value()) == prefix.hash
        };
        let answer = if hashing.answers { input.answer() } else { None };
        self.input.iter().all(|prefix| begins_with(input, prefix))
            && answer.is_some() == self.answer.is_some()
            && answer.iter().zip(&self.answer).all(|(file, prefix)| begins_with(file, prefix))
    }
}

/// One hash of the `names` and the contents of all `inputs`.
fn format_1_fingerprint(
    names: &[String],
    inputs: &[Input],
    hashing: Hashing,
    jobs: usize,
) -> Result<String> {
    let contents = hash_each(inputs, jobs, |input| {
        let answer = if hashing.answers { input.answer() } else { None };
        [format_1_hash(input), answer.map_or(0, |answer| format_1_hash(&answer))]
    })?;
    let mut whole = XxHash3_128::new();
    for (name, [input, answer]) in names.iter().zip(contents) {
        for hash in [XxHash3_128::oneshot(name.as_bytes()), input, answer] {
            whole.write(&hash.to_le_bytes());
        }
    }
    Ok(hex(whole.finish_128()))
}

/// A file that cannot be read to its end is hashed as far as it goes.
fn format_1_hash(input: &Input) -> u128 {
    if let (Some(checksum), Some(size)) = (input.checksum(), input.size()) {
        return u128::from(size) << 32 | u128::from(checksum);
    }
    let Ok(mut source) = input.open() else { return 1 };
    let mut buffer = vec![0; 64 << 10];
    let mut hash = XxHash3_128::new();
    while let Ok(count @ 1..) = source.read(&mut buffer) {
        hash.write(&buffer[..count]);
    }
    hash.finish_128()
}
