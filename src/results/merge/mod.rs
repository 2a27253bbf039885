//! Puts the rows of a run's shards back into input order, by repeating their assignment to shards.

mod gather;
mod shard_reader;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::ByteRecord;

use super::csv_writer::RowWriter;
use super::fingerprint::Checkpoint;
use super::output::{OutputGuard, OutputKind};
use super::run_file::RunFile;
use super::shard::{Selection, Shard};
use crate::support::files::is_stream;
use gather::gather;
use shard_reader::ShardReader;

pub(crate) struct Merged {
    pub(crate) rows: u64,
    /// Whether the shards had fingerprints to compare.
    pub(crate) is_verified: bool,
}

/// Gives `complain` each reason why `paths` are not the shards of one finished run, and then
/// fails without writing anything.
pub(crate) fn merge(paths: &[PathBuf], output: &Path, complain: impl Fn(String)) -> Result<Merged> {
    let shards = gather(paths).map_err(|faults| {
        faults.into_iter().for_each(complain);
        anyhow!("nothing was merged")
    })?;
    allow_many_open_files();
    let mut readers = shards
        .iter()
        .map(|(path, run)| ShardReader::open(path, run))
        .collect::<Result<Vec<_>>>()?;
    // The merged run file can claim only what all shards have recorded.
    let oldest = shards.iter().map(|(_, run)| run).min_by_key(|run| run.format);
    let run = oldest.context("there is nothing to merge")?;

    let mut guard = OutputGuard::default();
    guard.protect_inputs(paths.iter().flat_map(|path| [path.clone(), RunFile::path(path)]));
    let csv = guard.claim(output, OutputKind::csv_of(&run.command))?;
    let record =
        (!is_stream(output)).then(|| guard.claim(&RunFile::path(output), OutputKind::RunFile));
    let record = record.transpose()?;

    let mut out = RowWriter::new(csv.create()?);
    interleave(run, &mut readers, &mut out)?;
    for reader in &readers {
        ensure!(reader.next.is_none(), changed(reader.path));
    }
    out.into_inner()?.finish()?;

    let rows = shards.iter().filter_map(|(_, run)| run.rows).sum();
    if let Some(record) = record {
        let checkpoint =
            run.fingerprint_in(2).map(|hash| Checkpoint::finished(rows, run.inputs, hash.clone()));
        let (shard, split) = (Shard::default(), Vec::new());
        RunFile { shard, split, checkpoint, rows: Some(rows), ..run.clone() }.save(&record)?;
    }
    Ok(Merged { rows, is_verified: !run.has_read_a_pipe() })
}

/// All shards are open at once, and a job array can have more than the usual limit allows.
fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        // If this is refused, opening a shard says so.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    }
}

fn interleave(
    run: &RunFile,
    readers: &mut [ShardReader],
    out: &mut RowWriter<impl Write>,
) -> Result<()> {
    let header = readers[0].header.clone();
    if let Some(odd) = readers.iter().find(|reader| reader.header != header) {
        bail!("{} has other columns than {}", odd.path.display(), readers[0].path.display());
    }
    out.verbatim(&header)?;
    let case_column = header.iter().position(|name| name == b"case");
    let assignment = Selection { shard: run.shard, split: run.split.clone(), first: (0, 0) };
    for input in 0..run.inputs {
        let owner = |row| assignment.owner(input, row) as usize - 1;
        match (run.rows_per_input, case_column) {
            (None, Some(column)) => copy_cases(readers, owner, column, out)?,
            // In format 1, a CSV without a `case` column has one row for each input.
            (rows, _) => copy_rows(&mut readers[owner(0)], rows.unwrap_or(1), out)?,
        }
    }
    Ok(())
}

/// Copies the `count` rows of an input that one shard has done.
fn copy_rows(
    reader: &mut ShardReader,
    count: usize,
    out: &mut RowWriter<impl Write>,
) -> Result<()> {
    let name = reader.next.as_ref().map(|row| row[0].to_vec()).unwrap_or_default();
    for _ in 0..count {
        let row = reader.next.as_ref().filter(|row| row[0] == name);
        out.verbatim(row.with_context(|| changed(reader.path))?)?;
        reader.advance()?;
    }
    Ok(())
}

/// Copies an input's rows, of which there is one for each case. `owner` tells which shard has a
/// row. The input ends where that shard's next row is not the next case.
fn copy_cases(
    readers: &mut [ShardReader],
    owner: impl Fn(u64) -> usize,
    case_column: usize,
    out: &mut RowWriter<impl Write>,
) -> Result<()> {
    let mut name = Vec::new();
    for row in 0.. {
        let reader = &mut readers[owner(row)];
        let follows = |next: &&ByteRecord| {
            let case = &next[case_column];
            let is_due = case.is_empty() || case == itoa::Buffer::new().format(row + 1).as_bytes();
            is_due && (row == 0 || next[0] == name)
        };
        let Some(next) = reader.next.as_ref().filter(follows) else {
            ensure!(row > 0, changed(reader.path));
            break;
        };
        // A row without a case is a fault of the whole file, and comes last.
        let ends_input = next[case_column].is_empty();
        next[0].clone_into(&mut name);
        out.verbatim(next)?;
        reader.advance()?;
        if ends_input {
            break;
        }
    }
    Ok(())
}

fn changed(path: &Path) -> String {
    format!(
        "{} does not hold the rows that its run wrote: it, or another shard, was edited",
        path.display()
    )
}
