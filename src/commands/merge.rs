//! `gridmill merge`: puts the rows of a run's shards back into input order, by repeating their
//! assignment to shards.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use csv::ByteRecord;

use crate::cli::{Context, Exit, standings, table};
use crate::results::grading::{GradingRecord, Scoreboard, Standings};
use crate::results::output::OutputKind;
use crate::results::{
    Checkpoint, CsvKind, JudgeRow, ResultCsv, RowWriter, RunFile, RunNotes, Selection, Shard,
    whole_lines,
};
use crate::support::files::{allow_open_files, is_stream};
use crate::support::units::counted;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill merge shard-*.csv --csv results.csv")]
pub(super) struct Args {
    /// The CSV of each shard, in any order, with its run file beside it
    #[arg(value_name = "CSV", required = true)]
    shards: Vec<PathBuf>,

    /// Where to write the whole; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: PathBuf,
}

pub(super) fn run(args: &Args, context @ Context { console, .. }: &Context) -> Result<Exit> {
    let (paths, output, guard) = (&args.shards, &args.csv, context.outputs());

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
    // The merged run file can claim only what all shards have recorded.
    let oldest = shards.iter().map(|(_, run)| run).min_by_key(|run| run.format);
    let run = oldest.context("there is nothing to merge")?;

    let kind =
        if run.command == CsvKind::Judge.command() { CsvKind::Judge } else { CsvKind::Solve };
    guard.protect_inputs(paths.iter().flat_map(|path| [path.clone(), RunFile::path(path)]));
    let csv = guard.claim(output, OutputKind::Csv(kind))?;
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
    let grading = run.notes.grading.clone();
    let package = grading.as_ref().map(|grading| grade(grading, paths)).transpose()?;
    if let Some(record) = record {
        let checkpoint =
            run.fingerprint_in(2).map(|hash| Checkpoint::finished(rows, run.inputs, hash.clone()));
        let (shard, split) = (Shard::default(), Vec::new());
        RunFile {
            shard,
            split,
            checkpoint,
            rows: Some(rows),
            notes: RunNotes {
                unbuilt: run.notes.unbuilt.clone(),
                mistakes: RunNotes::common_mistakes(shards.iter().map(|(_, run)| &run.notes)),
                grading,
                standings: package.clone(),
                ..RunNotes::default()
            },
            ..run.clone()
        }
        .save(&record)?;
    }
    if run.has_read_a_pipe() {
        console.warn("the shards read a pipe, so nothing shows that they had the same input");
    }
    let shards = counted(shards.len() as u64, "shard");
    console.say(format_args!("merged {} from {shards}", counted(rows, "row")));
    let Some(package) = package else { return Ok(Exit::Success) };
    standings::mention_doubts(&package, console);
    if package.has_submissions {
        standings::summarise(&package, run.inputs as u64, console);
    }
    table::print_or_say(&standings::table(&package, &[]), is_stream(output), console)?;
    Ok(standings::exit(&package))
}

/// How the programs did on a package, by the rows of all its `shards`. No shard alone can tell, for
/// example, that a submission never fails.
fn grade(record: &GradingRecord, shards: &[PathBuf]) -> Result<Standings> {
    let mut scoreboard = Scoreboard::new(record);
    for path in shards {
        // Each file has a row for every program that ran, in the order of the entrants.
        let programs = record.entrants.iter().filter(|it| it.obstacle.is_none()).count();
        for (row, program) in ResultCsv::open(path)?.cases(&|_| ())?.zip((0..programs).cycle()) {
            scoreboard.add(&JudgeRow::of_row(row, program).with_context(|| changed(path))?);
        }
    }
    Ok(scoreboard.standings())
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

/// How many missing shards are named one by one.
const MISSING_NAMED: usize = 8;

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
    // All are compared with one model. It is a run file that records as much as any, and among
    // those the one that most others agree with, since that is the run that was meant.
    let rank = |run: &RunFile| {
        let agreeing = loaded.iter().filter(|(_, other)| other.difference(run).is_none()).count();
        (run.finished, run.format, run.fingerprint_in(1).is_some(), agreeing)
    };
    let Some((model_path, model)) = loaded.iter().rev().max_by_key(|(_, run)| rank(run)).cloned()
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

/// A run that began in format 2 has no fingerprint in common with a run file of format 1.
fn incomparable(shards: &BTreeMap<u32, (&Path, RunFile)>) -> Vec<String> {
    let lacks = |run: &RunFile, format| {
        run.finished && !run.has_read_a_pipe() && run.fingerprint_in(format).is_none()
    };
    let Some((newer, _)) = shards.values().find(|(_, run)| lacks(run, 1)) else {
        return Vec::new();
    };
    let complaint = |(older, run): &(&Path, RunFile)| {
        format!(
            "the run file of {} has format 1, and cannot be compared with that of {}: run shard \
             {} again with --resume, which updates it and solves nothing twice",
            older.display(),
            newer.display(),
            run.shard
        )
    };
    shards.values().filter(|(_, run)| lacks(run, 2)).map(complaint).collect()
}

struct ShardReader<'a> {
    path: &'a Path,
    csv: csv::Reader<File>,
    header: ByteRecord,
    /// The row that comes next, or `None` at the end.
    next: Option<ByteRecord>,
}

impl<'a> ShardReader<'a> {
    /// Reads the whole shard once to see that it is intact, so that a fault names the right one.
    fn open(path: &'a Path, run: &RunFile) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(unreadable)?;
        let (length, lines) = whole_lines(&file, u64::MAX).with_context(unreadable)?;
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
