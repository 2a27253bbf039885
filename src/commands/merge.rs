//! `gridmill merge`: puts the rows of a run's shards back into input order, by repeating their
//! assignment to shards.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use csv::ByteRecord;

use crate::cli::{Context, Exit, standings, table};
use crate::results::grading::GradingRecord;
use crate::results::old_formats::{is_header, widen};
use crate::results::output::OutputKind;
use crate::results::{ResultCsv, RowWriter, RunFile, Selection, whole_lines};
use crate::support::files::{allow_open_files, is_stream};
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
    let mut readers = shards
        .iter()
        .map(|(path, run)| ShardReader::open(path, run))
        .collect::<Result<Vec<_>>>()?;
    let count = counted(shards.len() as u64, "shard");
    let model = &shards.first().context("there is nothing to merge")?.1;
    let assignment = Selection::new(model.shard, model.split.clone());
    let mut run = RunFile::merged(shards.into_iter().map(|(_, run)| run).collect());

    guard.protect_inputs(paths.iter().flat_map(|path| [path.clone(), RunFile::path(path)]));
    let csv = guard.claim(output, OutputKind::Csv(run.kind()))?;
    let record =
        (!is_stream(output)).then(|| guard.claim(&RunFile::path(output), OutputKind::RunFile));
    let record = record.transpose()?;

    let mut out = RowWriter::new(csv.create()?);
    interleave(&run, &assignment, &mut readers, &mut out)?;
    for reader in &readers {
        ensure!(reader.next.is_none(), changed(reader.path));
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
    table::print_or_say(&standings::table(&package, &[]), is_stream(output), console)?;
    Ok(standings::exit(&package))
}

fn interleave(
    run: &RunFile,
    assignment: &Selection,
    readers: &mut [ShardReader],
    out: &mut RowWriter<impl Write>,
) -> Result<()> {
    out.verbatim(run.kind().columns())?;
    for input in 0..run.inputs {
        let owner = |row| assignment.owner(input, row) as usize - 1;
        match run.rows_per_input {
            Some(rows) => copy_rows(run, &mut readers[owner(0)], rows, out)?,
            None => copy_cases(run, readers, owner, out)?,
        }
    }
    Ok(())
}

/// Copies the `count` rows of an input that one shard has done.
fn copy_rows(
    run: &RunFile,
    reader: &mut ShardReader,
    count: usize,
    out: &mut RowWriter<impl Write>,
) -> Result<()> {
    let name = reader.next.as_ref().map(|row| row[FILE].to_vec()).unwrap_or_default();
    for _ in 0..count {
        let row = reader.next.as_ref().filter(|row| row[FILE] == name);
        out.verbatim(row.with_context(|| changed(reader.path))?)?;
        reader.advance(run)?;
    }
    Ok(())
}

/// Copies the rows of an input of `solve`. `owner` tells which shard has a case. The input ends
/// where that shard's next row is not the next case.
fn copy_cases(
    run: &RunFile,
    readers: &mut [ShardReader],
    owner: impl Fn(u64) -> usize,
    out: &mut RowWriter<impl Write>,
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
            ensure!(index > 0, changed(reader.path));
            break;
        };
        first.clone_from(next);
        // A case has a row for each contestant. If the first one comes again, so does the file.
        let is_same_case = |next: &&ByteRecord| {
            next[FILE] == first[FILE] && next[CASE] == first[CASE] && next[SOLVER] != first[SOLVER]
        };
        out.verbatim(&first)?;
        reader.advance(run)?;
        while let Some(next) = reader.next.as_ref().filter(is_same_case) {
            out.verbatim(next)?;
            reader.advance(run)?;
        }
        // A row without a case is a fault of the whole file, and comes last.
        if first[CASE].is_empty() {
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

/// How many missing shards are named one by one.
const MISSING_NAMED: usize = 8;

/// The shards in their order, or all that is wrong with them.
fn gather(paths: &[PathBuf]) -> Result<Vec<(&Path, RunFile)>, Vec<String>> {
    let mut faults = Vec::new();
    let mut loaded = Vec::new();
    for path in paths {
        let found = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()));
        match found.and_then(|_| RunFile::load_with_hashes(path)) {
            Ok(run_file) => loaded.push((path.as_path(), run_file)),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    // All are compared with one model. It is a run file that records as much as any, and among
    // those the one that most others agree with, since that is the run that was meant.
    let rank = |run: &RunFile| {
        let agreeing = loaded.iter().filter(|(_, other)| other.difference(run).is_none()).count();
        (run.finished, run.how_much_it_records(), agreeing)
    };
    let Some((model_path, model)) = loaded.iter().rev().max_by_key(|(_, run)| rank(run)).cloned()
    else {
        return Err(faults);
    };
    let mut shards: BTreeMap<u32, (&Path, RunFile)> = BTreeMap::new();
    for (path, run_file) in loaded {
        let name = path.display();
        let shard = run_file.shard;
        if let Some(difference) = run_file.difference(&model) {
            faults.push(format!(
                "{name} is from another run than {}: {difference}",
                model_path.display()
            ));
        } else if let Some((other, _)) = shards.get(&shard.index) {
            faults.push(format!("shard {shard} is doubled: {} and {name}", other.display()));
        } else {
            if let Some(inconsistency) = run_file.inconsistency() {
                faults.push(format!("{name} must be made again: {inconsistency}"));
            } else if !run_file.finished {
                faults.push(format!(
                    "shard {shard} is unfinished: run it again with --resume to complete {name}"
                ));
            }
            shards.insert(shard.index, (path, run_file));
        }
    }
    faults.extend(incomparable(&shards));
    let count = model.shard.count;
    let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(MISSING_NAMED);
    faults.extend(missing.map(|index| format!("shard {index}/{count} is missing")));
    let all_missing = count as usize - shards.len();
    if all_missing > MISSING_NAMED {
        faults.push(format!("{all_missing} of the {count} shards are missing in all"));
    }
    if faults.is_empty() { Ok(shards.into_values().collect()) } else { Err(faults) }
}

/// A complaint about each shard whose run file records too little to be compared with another.
fn incomparable(shards: &BTreeMap<u32, (&Path, RunFile)>) -> Vec<String> {
    let comparable = || shards.values().filter(|(_, run)| run.finished && !run.has_read_a_pipe());
    let complaint = |(older, run): &(&Path, RunFile)| {
        let (newer, _) = comparable().find(|(_, other)| {
            !run.is_comparable_with(other)
                && run.how_much_it_records() < other.how_much_it_records()
        })?;
        Some(format!(
            "the run file of {} is from an earlier release, and cannot be compared with that of \
             {}: run shard {} again with --resume, which updates it and solves nothing twice",
            older.display(),
            newer.display(),
            run.shard
        ))
    };
    comparable().filter_map(complaint).collect()
}

struct ShardReader<'a> {
    path: &'a Path,
    csv: csv::Reader<File>,
    /// The row that comes next, or `None` at the end.
    next: Option<ByteRecord>,
}

impl<'a> ShardReader<'a> {
    /// Reads the whole shard once to see that it is intact, so that a fault names the right one.
    fn open(path: &'a Path, run: &RunFile) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(unreadable)?;
        let lines = whole_lines(&file, u64::MAX).with_context(unreadable)?;
        let is_intact =
            lines.bytes == file.metadata()?.len() && run.rows == lines.count.checked_sub(1);
        ensure!(
            is_intact,
            "{} is cut or edited: run its shard again with --resume",
            path.display()
        );

        let mut csv = csv::Reader::from_path(path).with_context(unreadable)?;
        let header = csv.byte_headers().with_context(unreadable)?;
        ensure!(
            is_header(run.kind(), header),
            "{} has other columns than its run wrote",
            path.display()
        );
        let mut reader = Self { path, csv, next: Some(ByteRecord::new()) };
        reader.advance(run)?;
        Ok(reader)
    }

    fn advance(&mut self, run: &RunFile) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.path.display());
        if let Some(next) = &mut self.next
            && !self.csv.read_byte_record(next).with_context(unreadable)?
        {
            self.next = None;
        }
        self.next.iter_mut().for_each(|row| widen(row, run));
        Ok(())
    }
}
