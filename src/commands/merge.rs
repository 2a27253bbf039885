//! `gridmill merge`: puts the rows of a run's shards back into input order, by repeating their
//! assignment to shards.

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use csv::ByteRecord;

use crate::cli::{Context, Exit, standings, table};
use crate::results::grading::GradingRecord;
use crate::results::{
    AtomicFile, OutputKind, ResultCsv, RowWriter, RunFile, RunRows, Selection, whole_lines,
};
use crate::support::files::{allow_open_files, is_stream};
use crate::support::order::Order;
use crate::support::units::counted;

/// The places of some columns. Only `file` has the same place in the CSV of `judge`.
const FILE: usize = 0;
const CASE: usize = 1;
const SOLVER: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill merge shard-*.csv --csv results.csv")]
pub(super) struct Args {
    /// The CSV of each shard, in any order. Each NAME.csv needs its run file, NAME.csv.json, beside
    /// it
    #[arg(value_name = "CSV", required = true)]
    shards: Vec<PathBuf>,

    /// Where to write the joined CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: PathBuf,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let Args { shards: paths, csv: output } = args;
    let console = &context.console;
    let guard = context.outputs();

    let shards = gather(paths).map_err(|faults| {
        faults.into_iter().for_each(|fault| console.error(fault));
        anyhow!("nothing was merged")
    })?;
    // All shards are open at once.
    allow_open_files(shards.len());
    let mut readers = shards.iter().map(ShardReader::open).collect::<Result<Vec<_>>>()?;
    let count = counted(shards.len() as u64, "shard");
    let model = &shards.first().context("there is nothing to merge")?.run;
    let assignment = Selection::new(model.shard, model.split.clone());
    let mut run = RunFile::merged(shards.into_iter().map(|shard| shard.run).collect());

    guard.protect_inputs(paths.iter().flat_map(|path| [path.clone(), RunFile::path(path)]));
    let csv = guard.claim(output, OutputKind::Csv(run.kind()))?;
    let record =
        (!is_stream(output)).then(|| guard.claim(&RunFile::path(output), OutputKind::RunFile));
    let record = record.transpose()?;

    let mut out = RowWriter::new(csv.create()?);
    out.verbatim(run.kind().columns())?;
    for input in 0..run.inputs {
        let owner = |row| assignment.owner(input, row) as usize - 1;
        match run.rows_per_input {
            Some(rows) => copy_rows(&mut readers[owner(0)], rows, &mut out)?,
            None => copy_cases(&mut readers, owner, &mut out)?,
        }
    }
    for reader in &readers {
        ensure!(reader.next.is_none(), reader.was_edited());
    }
    out.into_inner()?.finish()?;

    let grade = |grading: &GradingRecord| {
        grading.grade(paths.iter().map(|path| ResultCsv::open(path)?.cases(&|_| ())))
    };
    let package = run.notes.grading.as_ref().map(grade).transpose()?;
    run.notes.standings.clone_from(&package);
    if let Some(record) = record {
        let mut file = record.create()?;
        run.write(&mut file)?;
        file.finish()?;
    }
    if run.has_read_a_pipe() {
        console.warn("the shards read a pipe, so nothing shows that they had the same input");
    }
    console.say(format_args!("merged {} from {count}", counted(run.rows.unwrap_or(0), "row")));
    let Some(package) = package else { return Ok(Exit::Success) };
    standings::mention_doubts(&package, console);
    if package.has_submissions {
        standings::summarise(&package, run.inputs as u64, console);
    }
    if is_stream(output) {
        console.reserve_stdout();
    }
    table::print_or_say(&standings::table(&package, &[]), console)?;
    Ok(standings::exit(&package))
}

/// Copies the `count` rows of an input that one shard has done.
fn copy_rows(
    reader: &mut ShardReader,
    count: usize,
    out: &mut RowWriter<AtomicFile>,
) -> Result<()> {
    let name = reader.next.as_ref().map(|row| row[FILE].to_vec()).unwrap_or_default();
    for _ in 0..count {
        ensure!(reader.copy_if(|row| row[FILE] == name, out)?, reader.was_edited());
    }
    Ok(())
}

/// Copies the rows of an input of `solve`. `owner` tells which shard has a case. The input ends
/// where that shard's next row is not the next case.
fn copy_cases(
    readers: &mut [ShardReader],
    owner: impl Fn(u64) -> usize,
    out: &mut RowWriter<AtomicFile>,
) -> Result<()> {
    let mut first = ByteRecord::new();
    for index in 0.. {
        let reader = &mut readers[owner(index)];
        let follows = |next: &&ByteRecord| {
            let is_due = next[CASE].is_empty()
                || &next[CASE] == itoa::Buffer::new().format(index + 1).as_bytes();
            is_due && (index == 0 || next[FILE] == first[FILE])
        };
        let Some(next) = reader.next.as_ref().filter(follows) else {
            ensure!(index > 0, reader.was_edited());
            break;
        };
        first.clone_from(next);
        out.verbatim(&first)?;
        reader.advance()?;
        // A case has a row for each contestant. If the first one comes again, so does the file.
        let is_same_case = |next: &ByteRecord| {
            next[FILE] == first[FILE] && next[CASE] == first[CASE] && next[SOLVER] != first[SOLVER]
        };
        while reader.copy_if(is_same_case, out)? {}
        // A row without a case is a fault of the whole file, and comes last.
        if first[CASE].is_empty() {
            break;
        }
    }
    Ok(())
}

/// How many missing shards are named one by one.
const MISSING_NAMED: usize = 8;

#[derive(Clone)]
struct StoredShard<'a> {
    csv: &'a Path,
    run: RunFile,
}

/// The shards in their order, or all that is wrong with them.
fn gather(paths: &[PathBuf]) -> Result<Vec<StoredShard<'_>>, Vec<String>> {
    let mut faults = Vec::new();
    let mut loaded = Vec::new();
    for (csv, run) in paths.iter().zip(RunFile::load_shards(paths)) {
        match run {
            Ok(run) => loaded.push(StoredShard { csv, run }),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    // All are compared with one model. It is a run file that records as much as any, and among
    // those the one that most others agree with, since that is the run that was meant.
    let rank = |StoredShard { run, .. }: &&StoredShard| {
        let agreeing = loaded.iter().filter(|other| other.run.difference(run).is_none()).count();
        (run.finished, run.how_much_it_records(), agreeing)
    };
    let Some(model) = loaded.iter().rev().max_by_key(rank).cloned() else { return Err(faults) };
    let mut shards: Vec<StoredShard> = Vec::new();
    for stored in loaded {
        let name = stored.csv.display();
        let shard = stored.run.shard;
        if let Some(difference) = stored.run.difference(&model.run) {
            let model = model.csv.display();
            faults.push(format!("{name} is from another run than {model}: {difference}"));
        } else if let Some(other) = shards.iter().find(|other| other.run.shard == shard) {
            faults.push(format!("shard {shard} is doubled: {} and {name}", other.csv.display()));
        } else {
            if let Some(inconsistency) = stored.run.inconsistency() {
                faults.push(format!("{name} must be made again: {inconsistency}"));
            } else if !stored.run.finished {
                faults.push(format!(
                    "shard {shard} is unfinished: run it again with --resume to complete {name}"
                ));
            }
            shards.push(stored);
        }
    }
    shards.order_by_key(|stored| stored.run.shard.index);
    for StoredShard { csv, run } in &shards {
        if let Some(other) = shards.iter().find(|other| run.records_too_little_for(&other.run)) {
            faults.push(format!(
                "the run file of {} is from an earlier release, and cannot be compared with that \
                 of {}: run shard {} again with --resume, which updates it and solves nothing twice",
                csv.display(),
                other.csv.display(),
                run.shard
            ));
        }
    }
    let count = model.run.shard.count;
    let is_missing = |&index: &u32| shards.iter().all(|stored| stored.run.shard.index != index);
    let missing = (1..=count).filter(is_missing).take(MISSING_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{count} is missing")));
    let all_missing = count as usize - shards.len();
    if all_missing > MISSING_NAMED {
        faults.push(format!("{all_missing} of the {count} shards are missing in all"));
    }
    if faults.is_empty() { Ok(shards) } else { Err(faults) }
}

struct ShardReader<'a> {
    path: &'a Path,
    rows: RunRows,
    /// The row that comes next, or `None` at the end.
    next: Option<ByteRecord>,
}

impl<'a> ShardReader<'a> {
    /// Reads the whole shard once to see that it is intact, so that a fault names the right one.
    fn open(shard: &StoredShard<'a>) -> Result<Self> {
        let name = shard.csv.display();
        let unreadable = || format!("cannot read {name}");
        let mut file = File::open(shard.csv).with_context(unreadable)?;
        let lines = whole_lines(&file, u64::MAX).with_context(unreadable)?;
        ensure!(
            lines.bytes == file.metadata()?.len() && shard.run.rows == lines.count.checked_sub(1),
            "{name} is cut or edited: run its shard again with --resume"
        );
        file.rewind()?;
        let rows = RunRows::open(Box::new(file), &shard.run).with_context(unreadable)?;
        let rows = rows.with_context(|| format!("{name} has other columns than its run wrote"))?;
        let mut reader = Self { path: shard.csv, rows, next: Some(ByteRecord::new()) };
        reader.advance()?;
        Ok(reader)
    }

    fn advance(&mut self) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.path.display());
        if let Some(next) = &mut self.next
            && !self.rows.read(next).with_context(unreadable)?
        {
            self.next = None;
        }
        Ok(())
    }

    /// Copies the next row if there is one and it `is_wanted`. Tells whether it did.
    fn copy_if(
        &mut self,
        is_wanted: impl Fn(&ByteRecord) -> bool,
        out: &mut RowWriter<AtomicFile>,
    ) -> Result<bool> {
        let Some(row) = self.next.as_ref().filter(|row| is_wanted(row)) else { return Ok(false) };
        out.verbatim(row)?;
        self.advance().map(|()| true)
    }

    fn was_edited(&self) -> String {
        format!(
            "{} does not hold the rows that its run wrote: it, or another shard, was edited",
            self.path.display()
        )
    }
}
