//! Finds out how far an earlier run got, from the rows that it left.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use anyhow::{Context, Result, ensure};
use csv::StringRecord;

use super::shard::Selection;
use crate::input::corpus::Input;
use crate::results::csv::cell::unguard;

/// The bytes and the rows, header included, up to the last line end of `csv` outside quotes.
pub(super) fn whole_rows(csv: &File) -> io::Result<(u64, u64)> {
    let mut reader = BufReader::with_capacity(64 << 10, csv);
    let (mut offset, mut whole, mut quoted) = (0, (0, 0), false);
    while let piece @ [_, ..] = reader.fill_buf()? {
        for at in memchr::memchr2_iter(b'"', b'\n', piece) {
            quoted ^= piece[at] == b'"';
            if piece[at] == b'\n' && !quoted {
                whole = (offset + at as u64 + 1, whole.1 + 1);
            }
        }
        let length = piece.len();
        offset += length as u64;
        reader.consume(length);
    }
    Ok(whole)
}

/// Hands each row in the first `length` bytes to `replay` with its input's number, and moves
/// `selection` past them. `replay` returns `None` for a row that it cannot have written.
pub(super) fn replay_rows(
    mut csv: &File,
    length: u64,
    columns: &[&str],
    inputs: &[Input],
    selection: &mut Selection,
    mut replay: impl FnMut(usize, &StringRecord) -> Option<()>,
) -> Result<u64> {
    csv.rewind()?;
    let mut reader = csv::Reader::from_reader(csv.take(length));
    ensure!(reader.headers()? == columns, "its header is not the one that this command writes");
    let column = |name| columns.iter().position(|&column| column == name);
    let (case_column, status_column) = (column("case"), column("status"));
    let mut row = StringRecord::new();
    let mut rows = 0;
    while reader.read_record(&mut row)? {
        rows += 1;
        let foreign = || format!("its row {rows} is not what this run would have written there");
        let name = unguard(&row[0]);
        let case: Option<u64> = case_column.and_then(|column| row[column].parse().ok());
        let (current, done) = selection.first;
        let goes_on =
            done > 0 && inputs[current].name() == name && case.is_none_or(|case| case > done);
        let input = match goes_on {
            true => Some(current),
            false => next_input(inputs, selection, current + usize::from(done > 0), name),
        };
        let input = input.with_context(foreign)?;
        if let Some(case) = case {
            let first = if goes_on { done } else { 0 };
            let due = (first..).find(|&row| selection.owner(input, row) == selection.shard.index);
            ensure!(due.map(|row| row + 1) == Some(case), foreign());
        }
        replay(input, &row).with_context(foreign)?;
        let is_fault = status_column.is_some_and(|column| &row[column] == "invalid");
        selection.first = case.filter(|_| !is_fault).map_or((input + 1, 0), |case| (input, case));
    }
    Ok(rows)
}

/// The input called `name`, if it comes next. Only a split input can lack rows in this shard.
fn next_input(inputs: &[Input], selection: &Selection, from: usize, name: &str) -> Option<usize> {
    let mut ours = (from..inputs.len()).filter(|&input| selection.has_input(input));
    let is_named = |&input: &usize| inputs[input].name() == name;
    ours.find(|input| is_named(input) || !selection.is_split(*input)).filter(is_named)
}
