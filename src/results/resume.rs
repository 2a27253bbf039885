//! Checks that an earlier run's rows are still true, and finds out how far it got.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::csv_writer::unguard;
use super::fingerprint::{RowsSoFar, WatchedFile, format_1, hash_inputs, sum};
use super::run::{RowsPerInput, Run, RunRequest};
use super::run_file::{OTHER_CORPUS, RunFile};
use super::shard::Selection;
use crate::input::corpus::Input;

/// Gets each kept row with its input's number, and returns `None` if it is not a valid row.
pub(super) type Replay<'a> = &'a mut dyn FnMut(usize, &StringRecord) -> Option<()>;

/// What is kept of an earlier run.
#[derive(Default)]
pub(super) struct Kept {
    /// The bytes of the CSV that stay.
    pub(super) length: u64,
    pub(super) so_far: RowsSoFar,
    /// The files of the input that has rows from both runs. They must not change in between.
    pub(super) watched: Vec<WatchedFile>,
}

/// Fails, without changing any file, unless `csv` is an earlier attempt at the run that `wanted`
/// describes. Moves `run` past the rows that are kept, and gives `wanted` their checkpoint.
pub(super) fn resume(
    request: &RunRequest,
    path: &Path,
    csv: &File,
    wanted: &mut RunFile,
    run: &mut Run,
    replay: Replay,
) -> Result<Kept> {
    let earlier = RunFile::load(path)?;
    if let Some(reason) = earlier.difference(wanted).or_else(|| earlier.inconsistency()) {
        bail!("{reason}");
    }
    ensure!(earlier.shard == wanted.shard, "it is shard {}, not {}", earlier.shard, wanted.shard);
    ensure!(!wanted.has_read_a_pipe(), "nothing tells whether a pipe gives the same input again");

    let (inputs, hashing, jobs) = (&request.corpus.inputs, run.hashing, request.jobs);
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
            let fingerprint = format_1::fingerprint(inputs, hashing, jobs)?;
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
    let length = kept_length(csv, vouched_for, request.rows_per_input)?;
    let rows = if length == 0 { 0 } else { replay_rows(csv, length, request, run, replay)? };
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
    Ok(Kept { length, so_far: RowsSoFar::new(rows, next_input, sum(kept_hashes)), watched })
}

/// The bytes of the header and of at most `most_rows` whole rows. Where an input's rows are added
/// together, those of an incomplete input are left out.
fn kept_length(csv: &File, most_rows: u64, rows_per_input: RowsPerInput) -> io::Result<u64> {
    let (length, lines) = whole_lines(csv, most_rows.saturating_add(1))?;
    let surplus = match rows_per_input {
        RowsPerInput::Fixed(rows) => lines.saturating_sub(1) % rows as u64,
        RowsPerInput::OnePerCase { .. } => 0,
    };
    Ok(if surplus == 0 { length } else { whole_lines(csv, lines - surplus)?.0 })
}

/// The bytes and the number of the complete lines of `csv`, up to `most` of them. The header is a
/// line, and a line end inside quotes does not end one.
pub(super) fn whole_lines(mut csv: &File, most: u64) -> io::Result<(u64, u64)> {
    csv.rewind()?;
    let mut reader = BufReader::with_capacity(64 << 10, csv);
    let (mut offset, mut length, mut lines, mut quoted) = (0, 0, 0, false);
    while let piece @ [_, ..] = reader.fill_buf()? {
        for at in memchr::memchr2_iter(b'"', b'\n', piece) {
            quoted ^= piece[at] == b'"';
            if piece[at] == b'\n' && !quoted && lines < most {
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
    mut csv: &File,
    length: u64,
    request: &RunRequest,
    run: &mut Run,
    replay: Replay,
) -> Result<u64> {
    csv.rewind()?;
    let mut reader = csv::Reader::from_reader(csv.take(length));
    let header = reader.headers()?.clone();
    ensure!(
        request.headers.iter().any(|&known| header == *known),
        "its header is not the one that this command writes"
    );
    run.columns = header.len();
    let column = |name| header.iter().position(|column| column == name);
    let (case_column, status_column) = (column("case"), column("status"));
    let (inputs, selection) = (&request.corpus.inputs, &mut run.selection);
    let mut row = StringRecord::new();
    let mut rows = 0;
    while reader.read_record(&mut row)? {
        rows += 1;
        let name = unguard(&row[0]);
        let input = match request.rows_per_input {
            RowsPerInput::Fixed(count) => {
                let input = next_input(inputs, selection, selection.first.0, name);
                input.inspect(|input| selection.first.0 = input + usize::from(rows % count == 0))
            }
            RowsPerInput::OnePerCase { .. } => {
                let case = case_column.and_then(|column| row[column].parse().ok());
                let is_fault = status_column.is_some_and(|column| &row[column] == "invalid");
                pass_case(inputs, selection, name, case, is_fault)
            }
        };
        input.and_then(|input| replay(input, &row)).with_context(|| {
            format!("its row {rows} is not what this run would have written there")
        })?;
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
