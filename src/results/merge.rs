//! Puts the CSVs of a run's shards back into input order, by repeating the deal.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::ByteRecord;

use super::resume::whole_rows;
use super::run_file::RunFile;
use super::shard::{Selection, Shard};
use crate::results::csv::RowWriter;
use crate::support::files::{AtomicFile, ensure_not_input, is_stream};

/// How many missing shards are named one by one.
const MISSING_NAMED: usize = 8;

pub(crate) struct Merged {
    pub(crate) rows: u64,
    /// Whether the shards had fingerprints to compare.
    pub(crate) is_verified: bool,
}

/// Gives `complain` each reason why `paths` are not the shards of one finished run, and then
/// fails without writing anything.
pub(crate) fn merge(paths: &[PathBuf], output: &Path, complain: impl Fn(String)) -> Result<Merged> {
    let sources = || paths.iter().flat_map(|path| [path.clone(), RunFile::path(path)]);
    ensure_not_input(output, sources())?;
    ensure_not_input(&RunFile::path(output), sources())?;
    let shards = gather(paths).map_err(|faults| {
        faults.into_iter().for_each(complain);
        anyhow!("nothing was merged")
    })?;
    allow_many_open_files();
    let mut readers = shards
        .iter()
        .map(|(path, run)| ShardReader::open(path, run))
        .collect::<Result<Vec<_>>>()?;
    let run = &shards.first().context("there is nothing to merge")?.1;

    let mut out = RowWriter::new(AtomicFile::create(output)?);
    interleave(run, &mut readers, &mut out)?;
    for reader in &readers {
        ensure!(reader.next.is_none(), changed(reader.path));
    }
    out.into_inner()?.finish()?;

    let rows = shards.iter().filter_map(|(_, run)| run.rows).sum();
    if !is_stream(output) {
        RunFile { shard: Shard::default(), split: Vec::new(), rows: Some(rows), ..run.clone() }
            .save(output)?;
    }
    Ok(Merged { rows, is_verified: run.fingerprint.is_some() })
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

/// The shards in their order, or all that is wrong with them.
fn gather(paths: &[PathBuf]) -> Result<Vec<(&Path, RunFile)>, Vec<String>> {
    let mut faults = Vec::new();
    let mut loaded = Vec::new();
    for path in paths {
        let found = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()));
        match found.and_then(|_| RunFile::load(path)) {
            Ok(run_file) => loaded.push((path.as_path(), run_file)),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    // The run that most of them are from is the one that was meant.
    let agreeing =
        |run: &RunFile| loaded.iter().filter(|(_, other)| other.difference(run).is_none()).count();
    let Some((model_path, model)) =
        loaded.iter().rev().max_by_key(|(_, run)| agreeing(run)).cloned()
    else {
        return Err(faults);
    };
    let mut shards: BTreeMap<u32, (&Path, RunFile)> = BTreeMap::new();
    for (path, run_file) in loaded {
        let (name, shard) = (path.display(), run_file.shard);
        if let Some(difference) = run_file.difference(&model) {
            faults.push(format!(
                "{name} is from another run than {}: {difference}",
                model_path.display()
            ));
        } else if let Some((other, _)) = shards.get(&shard.index) {
            faults.push(format!("shard {shard} is doubled: {} and {name}", other.display()));
        } else {
            if !run_file.finished {
                faults.push(format!(
                    "shard {shard} is unfinished: run it again with --resume to complete {name}"
                ));
            }
            shards.insert(shard.index, (path, run_file));
        }
    }
    let count = model.shard.count;
    let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(MISSING_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{count} is missing")));
    let all_missing = count as usize - shards.len();
    if all_missing > MISSING_NAMED {
        faults.push(format!("{all_missing} of the {count} shards are missing in all"));
    }
    if faults.is_empty() { Ok(shards.into_values().collect()) } else { Err(faults) }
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
    let deal = Selection { shard: run.shard, split: run.split.clone(), first: (0, 0) };
    let mut name = Vec::new();
    for input in 0..run.inputs {
        for row in 0.. {
            let reader = &mut readers[deal.owner(input, row) as usize - 1];
            let next = reader
                .next
                .as_ref()
                .map(|next| (next, case_column.map_or(&[][..], |column| &next[column])));
            let follows = |(next, case): &(&ByteRecord, &[u8])| {
                let is_due =
                    case.is_empty() || *case == itoa::Buffer::new().format(row + 1).as_bytes();
                is_due && (row == 0 || next[0] == name)
            };
            let Some((next, case)) = next.filter(follows) else {
                ensure!(row > 0, changed(reader.path));
                break;
            };
            let ends_input = case.is_empty();
            next[0].clone_into(&mut name);
            out.verbatim(next)?;
            reader.advance()?;
            if ends_input {
                break;
            }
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

struct ShardReader<'a> {
    path: &'a Path,
    csv: csv::Reader<File>,
    header: ByteRecord,
    next: Option<ByteRecord>,
}

impl<'a> ShardReader<'a> {
    /// Reads the whole shard once to see that it is intact, so that a fault names the right one.
    fn open(path: &'a Path, run: &RunFile) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(unreadable)?;
        let (length, lines) = whole_rows(&file).with_context(unreadable)?;
        let is_intact = length == file.metadata()?.len() && run.rows == lines.checked_sub(1);
        ensure!(
            is_intact,
            "{} is cut or edited: run its shard again with --resume",
            path.display()
        );

        let mut csv = csv::Reader::from_path(path).with_context(unreadable)?;
        let header = csv.byte_headers().with_context(unreadable)?.clone();
        let mut reader = Self { path, csv, header, next: Some(ByteRecord::new()) };
        reader.advance()?;
        Ok(reader)
    }

    fn advance(&mut self) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.path.display());
        if let Some(next) = &mut self.next
            && !self.csv.read_byte_record(next).with_context(unreadable)?
        {
            self.next = None;
        }
        Ok(())
    }
}
