//! Reads a stored run: its run file, and the rows of its CSV. Whichever release wrote them, what
//! leaves this module has today's form.

mod old_formats;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;
use serde::Deserialize;

use super::fingerprint::InputRecord;
use super::kind::CsvKind;
use super::run_file::{FORMAT, HASHES_END, HASHES_START, RunFile};
use super::run_plan::RunPlan;
use crate::input::corpus::Input;
use crate::support::order::Order;
use crate::support::pipeline::all_cores;
use old_formats::Checkpoint;
pub(super) use old_formats::InputRecords;

impl RunFile {
    /// Reads the run file of `csv`, except for the hashes of its inputs.
    pub(crate) fn load(csv: &Path) -> Result<Self> {
        Ok(Opened::new(csv)?.run)
    }

    pub(crate) fn load_with_hashes(csv: &Path) -> Result<Self> {
        let mut opened = Opened::new(csv)?;
        opened.read_hashes()?;
        Ok(opened.run)
    }

    /// Reads the run file of each of the `csvs`, so that they can be compared with each other.
    pub(crate) fn load_shards(csvs: &[PathBuf]) -> Vec<Result<Self>> {
        let load = |csv: &PathBuf| {
            fs::metadata(csv).with_context(|| format!("cannot read {}", csv.display()))?;
            Self::load_with_hashes(csv)
        };
        let mut shards: Vec<_> = csvs.iter().map(load).collect();
        let model = shards.iter().flatten().find(|shard| !shard.tools.programs.is_empty());
        if let Some(model) = model.map(|shard| shard.tools.clone()) {
            shards.iter_mut().flatten().for_each(|shard| old_formats::sort_tools(shard, &model));
        }
        shards
    }
}

/// What the run of `csv` has read of each input. The names in `csv` start at `folder`.
pub(super) fn input_records(csv: &Path, folder: &Path) -> Result<InputRecords> {
    Opened::new(csv)?.input_records(folder, &[], all_cores())
}

/// A run that is about to be resumed.
pub(super) struct EarlierRun {
    /// Its run file, without the hashes.
    pub(super) run: RunFile,
    pub(super) records: Vec<InputRecord>,
    pub(super) warning: Option<String>,
}

impl EarlierRun {
    /// Fails unless `csv` is from a run like that of `plan`, whose run file is `wanted`.
    pub(super) fn load(csv: &Path, plan: &RunPlan, wanted: &RunFile) -> Result<Self> {
        let mut opened = Opened::new(csv)?;
        let warning = old_formats::warning(&opened.run, csv);
        old_formats::sort_tools(&mut opened.run, &wanted.tools);
        opened.run.ensure_resumable_as(wanted)?;
        let corpus = &plan.corpus.inputs;
        let InputRecords::Known(records) =
            opened.input_records(Path::new(""), corpus, plan.jobs)?
        else {
            bail!(
                "the inputs' paths or contents have changed, and its run file is from an earlier \
                 release, which cannot tell which; delete the CSV to start again"
            );
        };
        old_formats::renew_alias(&mut opened.run, corpus, plan.jobs)?;
        Ok(Self { run: opened.run, records, warning })
    }
}

/// The run file of `csv`, read up to the hashes of its inputs.
struct Opened<'a> {
    csv: &'a Path,
    run: RunFile,
    checkpoint: Option<Checkpoint>,
    rest: BufReader<File>,
}

impl<'a> Opened<'a> {
    fn new(csv: &'a Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = RunFile::path(csv);
        let unreadable = || format!("cannot read {}", path.display());
        let mut rest = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(
                "the run file {} is missing, so nothing tells what {} is the result of",
                path.display(),
                csv.display()
            ),
            file => BufReader::new(file.with_context(unreadable)?),
        };
        let mut text = Vec::new();
        while let length @ 1.. = rest.read_until(b'\n', &mut text).with_context(unreadable)? {
            if text[text.len() - length..].trim_ascii_end() == HASHES_START {
                text.extend(HASHES_END);
                break;
            }
        }
        let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text);

        let damaged = || format!("the run file {} is damaged", path.display());
        let Version { format } = serde_json::from_slice(text).with_context(damaged)?;
        ensure!(
            (1..=FORMAT).contains(&format),
            "the run file {} has format {format}, and this gridmill reads formats 1 to {FORMAT}",
            path.display()
        );
        let mut run: RunFile = serde_json::from_slice(text).with_context(damaged)?;
        ensure!(run.shard.is_valid() && run.rows_per_input != Some(0), damaged());
        let checkpoint = old_formats::upgrade(&mut run, text).with_context(damaged)?;
        Ok(Self { csv, run, checkpoint, rest })
    }

    /// Gives the run the last record of each input, in the order of the inputs.
    fn read_hashes(&mut self) -> io::Result<()> {
        let Some(records) = &mut self.run.hashes else { return Ok(()) };
        // A kill or a full disk may have cut the last line. The lines before it still hold.
        while let Ok(record) =
            InputRecord::deserialize(&mut serde_json::Deserializer::from_reader(&mut self.rest))
        {
            // A long input gets a new record whenever it gets more rows.
            records.pop_if(|last| last.number == record.number);
            records.push(record);
            if self.rest.fill_buf()?.starts_with(b",") {
                self.rest.consume(1);
            }
        }
        if !records.is_sorted_by(|a, b| a.number < b.number) {
            records.reverse();
            records.order_by_key(|record| record.number);
            records.dedup_by_key(|record| record.number);
        }
        Ok(())
    }

    fn input_records(
        &mut self,
        folder: &Path,
        corpus: &[Input],
        jobs: usize,
    ) -> Result<InputRecords> {
        self.read_hashes()?;
        match (self.run.hashes.take(), self.checkpoint.take()) {
            (Some(records), None) => Ok(InputRecords::Known(records)),
            (_, checkpoint) => {
                old_formats::work_out_records(&self.run, checkpoint, self.csv, folder, corpus, jobs)
            }
        }
    }
}

/// Reads a CSV exactly as its run wrote it. Each row has the columns of [`CsvKind::columns`].
pub(crate) struct RunRows {
    reader: csv::Reader<Box<dyn Read>>,
    kind: CsvKind,
    /// The run's `--exec`.
    programs: String,
}

impl RunRows {
    /// Reads the header of `csv`. Returns `None` if `run` cannot have written that.
    pub(crate) fn open(csv: Box<dyn Read>, run: &RunFile) -> csv::Result<Option<Self>> {
        let mut reader = csv::Reader::from_reader(csv);
        let kind = run.kind();
        let is_ours = old_formats::is_header(kind, reader.byte_headers()?);
        let programs = run.option("exec").unwrap_or_default().to_owned();
        Ok(is_ours.then_some(Self { reader, kind, programs }))
    }

    /// Returns false at the end.
    pub(crate) fn read(&mut self, row: &mut ByteRecord) -> csv::Result<bool> {
        let is_there = self.reader.read_byte_record(row)?;
        old_formats::widen(row, self.kind, &self.programs);
        Ok(is_there)
    }

    /// Where the next row begins.
    pub(super) fn position(&self) -> u64 {
        self.reader.position().byte()
    }

    /// Whether `solve` would give the case of this `row` another result today.
    pub(super) fn is_outdated(row: &ByteRecord) -> bool {
        old_formats::lacked_solver(row)
    }
}
