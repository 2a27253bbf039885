//! Checks that an earlier run's rows are still true, and finds out how far it got.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::case_row::{CaseColumns, CaseRow};
use super::csv_reader::CsvReader;
use super::fingerprint::{RowsSoFar, WatchedFile, format_1_fingerprint, hash_inputs, sum};
use super::kind::Status;
use super::run_file::{OTHER_CORPUS, RowsPerInput, RunFile, RunPlan};
use super::shard::Selection;
use crate::input::Hashing;
use crate::input::corpus::Input;

/// Gets each kept row with its input's number, and returns `None` if it is not a valid row.
pub(crate) type Replay<'a> = &'a mut dyn FnMut(usize, CaseRow) -> Option<()>;

/// What is kept of an earlier run.
#[derive(Default)]
pub(super) struct ResumeState {
    /// The bytes of the CSV that stay.
    pub(super) length: u64,
    pub(super) so_far: RowsSoFar,
    /// The files of the input that has rows from both runs. They must not change in between.
    pub(super) watched: Vec<WatchedFile>,
}

/// Fails, without changing any file, unless `csv` is an earlier attempt at the run that `wanted`
/// describes. Moves `run` past the rows that are kept, and gives `wanted` their checkpoint.
pub(super) fn resume(
    plan: &RunPlan,
    path: &Path,
    csv: &File,
    wanted: &mut RunFile,
    run: &mut RunStart,
    replay: Replay,
) -> Result<ResumeState> {
    let earlier = RunFile::load(path)?;
    if let Some(reason) = earlier.difference(wanted).or_else(|| earlier.inconsistency()) {
        bail!("{reason}");
    }
    ensure!(earlier.shard == wanted.shard, "it is shard {}, not {}", earlier.shard, wanted.shard);
    ensure!(!wanted.has_read_a_pipe(), "nothing tells whether a pipe gives the same input again");

    let (inputs, hashing, jobs) = (&plan.corpus.inputs, run.hashing, plan.jobs);
    let described =
        earlier.checkpoint.as_ref().map_or(inputs.len(), |c| c.inputs.min(inputs.len()));
    let done: Vec<usize> = (0..described).filter(|&input| run.selection.shares(input)).collect();
    let hashes = hash_inputs(inputs, &done, hashing, jobs)?;
    let watch = |input: &Input| -> Vec<_> {
        let answer = if hashing.answers { input.answer() } else { None };
        answer.iter().chain([input]).map(|file| WatchedFile::by_metadata(file.file())).collect()
    };
    let watched = inputs.get(described).map(watch).unwrap_or_default();
    let mut checkpoint = match earlier.checkpoint.clone() {
        Some(checkpoint) => {
            ensure!(checkpoint.matches(&hashes, inputs, hashing), OTHER_CORPUS);
            checkpoint
        }
        None => {
            let fingerprint = format_1_fingerprint(inputs, hashing, jobs)?;
            ensure!(earlier.fingerprint == Some(fingerprint), OTHER_CORPUS);
            if !wanted.files.is_empty() {
                run.warnings.push(format!(
                    "the run file of {} has format 1, which does not show whether the program has \
                     changed since",
                    path.display()
                ));
            }
            RowsSoFar::new(u64::MAX, described, sum(&hashes)).checkpoint()
        }
    };

    // After a power cut the CSV can be ahead of its run file, and nothing vouches for those rows.
    let vouched_for = if earlier.finished { u64::MAX } else { checkpoint.rows };
    let length = kept_length(csv, vouched_for, plan.rows_per_input)?;
    let rows = if length == 0 { 0 } else { replay_rows(path, csv, length, plan, run, replay)? };
    let (next_input, next_row) = run.selection.first;
    ensure!(next_input <= described, "it has more rows than its run wrote");

    wanted.format_1_fingerprint = earlier.fingerprint_in(1).cloned();
    checkpoint.rows = rows;
    wanted.checkpoint = Some(checkpoint);
    let kept_hashes = &hashes[..done.partition_point(|&input| input < next_input)];
    let watched = match next_row {
        0 => Vec::new(),
        _ if next_input == described => watched,
        _ => watch(&inputs[next_input]),
    };
    Ok(ResumeState { length, so_far: RowsSoFar::new(rows, next_input, sum(kept_hashes)), watched })
}

/// The bytes of the header and of at most `max_rows` whole rows. Where an input's rows are added
/// together, those of an incomplete input are left out.
fn kept_length(csv: &File, max_rows: u64, rows_per_input: RowsPerInput) -> io::Result<u64> {
    let (length, lines) = whole_lines(csv, max_rows.saturating_add(1))?;
    let surplus = match rows_per_input {
        RowsPerInput::Fixed(rows) => lines.saturating_sub(1) % rows as u64,
        RowsPerInput::OnePerCase { .. } => 0,
    };
    Ok(if surplus == 0 { length } else { whole_lines(csv, lines - surplus)?.0 })
}

/// The bytes and the number of the complete lines of `csv`, up to `max` of them. The header is a
/// line, and a line end inside quotes does not end one.
pub(crate) fn whole_lines(mut csv: &File, max: u64) -> io::Result<(u64, u64)> {
    csv.rewind()?;
    let mut reader = BufReader::with_capacity(64 << 10, csv);
    let (mut offset, mut length, mut lines, mut quoted) = (0, 0, 0, false);
    while let piece @ [_, ..] = reader.fill_buf()? {
        for at in memchr::memchr2_iter(b'"', b'\n', piece) {
            quoted ^= piece[at] == b'"';
            if piece[at] == b'\n' && !quoted && lines < max {
                (length, lines) = (offset + at as u64 + 1, lines + 1);
            }
        }
        let read = piece.len();
        offset += read as u64;
        reader.consume(read);
    }
    Ok((length, lines))
}

/// Hands each row in the first `length` bytes to `replay`, moves the run's selection past them,
/// and returns their number.
fn replay_rows(
    path: &Path,
    mut csv: &File,
    length: u64,
    plan: &RunPlan,
    run: &mut RunStart,
    replay: Replay,
) -> Result<u64> {
    csv.rewind()?;
    let mut reader = CsvReader::new(&path.to_string_lossy(), csv.try_clone()?.take(length))?;
    let header = plan.headers.iter().find(|known| reader.has_header(known));
    run.columns = header.context("its header is not the one that this command writes")?.len();
    let columns = CaseColumns::find(&reader)?;

    let (inputs, selection) = (&plan.corpus.inputs, &mut run.selection);
    let mut rows = 0;
    while let Some(row) = reader.next_row() {
        rows += 1;
        let unexpected = || format!("its row {rows} is not what this run would have written there");
        let row = row.and_then(|row| columns.read(&row)).with_context(unexpected)?;
        let name = &row.file;
        let input = match plan.rows_per_input {
            RowsPerInput::Fixed(count) => {
                let input = next_input(inputs, selection, selection.first.0, name);
                input.inspect(|input| selection.first.0 = input + usize::from(rows % count == 0))
            }
            RowsPerInput::OnePerCase { .. } => {
                pass_case(inputs, selection, name, row.case, row.status == Status::InvalidInput)
            }
        };
        input.and_then(|input| replay(input, row)).with_context(unexpected)?;
    }
    Ok(rows as u64)
}

/// Moves `selection` past the row of a case, and returns its input's number. It returns `None` if
/// that row is not the next one of this shard.
fn pass_case(
    inputs: &[Input],
    selection: &mut Selection,
    name: &str,
    case: Option<u64>,
    is_fault: bool,
) -> Option<usize> {
    let (current, done) = selection.first;
    let goes_on = done > 0 && inputs[current].name() == name && case.is_none_or(|case| case > done);
    let (input, first_row) = match goes_on {
        true => (current, done),
        false => (next_input(inputs, selection, current + usize::from(done > 0), name)?, 0),
    };
    let due = (first_row..).find(|&row| selection.owner(input, row) == selection.shard.index)?;
    if case.is_some_and(|case| case != due + 1) {
        return None;
    }
    // A fault is the last row of its input.
    selection.first = case.filter(|_| !is_fault).map_or((input + 1, 0), |case| (input, case));
    Some(input)
}

/// The input called `name`, if it comes next. Only a split input can lack rows in this shard.
fn next_input(inputs: &[Input], selection: &Selection, from: usize, name: &str) -> Option<usize> {
    let mut ours = (from..inputs.len()).filter(|&input| selection.shares(input));
    let is_named = |&input: &usize| inputs[input].name() == name;
    ours.find(|input| is_named(input) || !selection.is_split(*input)).filter(is_named)
}

/// Where a run begins.
pub(crate) struct RunStart {
    /// What is left to do.
    pub(crate) selection: Selection,
    /// What must be hashed while the inputs are read.
    pub(crate) hashing: Hashing,
    /// The number of rows that were kept from an earlier run.
    pub(crate) resumed: u64,
    /// How many columns the CSV has. It is fewer than usual if an earlier release began it.
    pub(crate) columns: usize,
    pub(crate) warnings: Vec<String>,
}

impl RunStart {
    /// The start of a run that has no rows yet.
    pub(crate) fn of(plan: &RunPlan) -> Self {
        let may_split = matches!(plan.rows_per_input, RowsPerInput::OnePerCase { may_split: true });
        Self {
            selection: Selection::of_shard(plan.shard, &plan.corpus.inputs, may_split),
            hashing: Hashing::default(),
            resumed: 0,
            columns: plan.headers[0].len(),
            warnings: Vec::new(),
        }
    }
}
