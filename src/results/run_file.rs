//! The run file, `NAME.csv.json`, which says what the CSV beside it is the result of.
//!
//! Its last field, `hashes`, has a line for each input. So a run can add to it without writing the
//! rest again, and a reader that does not need the hashes can stop before them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprint::{FileHash, InputRecord, hash_names, plain_spelling};
use super::grading::{GradingRecord, Standings};
use super::kind::CsvKind;
use super::old_formats::{self, OldHashes};
use super::run_plan::{RowsPerInput, RunPlan, RunStart};
use super::shard::Shard;

/// The format that is written. [`old_formats`] turns the earlier ones into it.
const FORMAT: u32 = 3;

const HASHES_START: &[u8] = b"  \"hashes\": [";
const HASHES_END: &[u8] = b"\n  ]\n}\n";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunFile {
    format: u32,
    pub(crate) command: String,
    /// The options that shape the rows, by their flags' names. Those not given are left out.
    pub(crate) options: BTreeMap<String, String>,
    #[serde(flatten)]
    pub(super) tools: Tools,
    pub(crate) shard: Shard,
    pub(crate) inputs: usize,
    /// A hash of the inputs' paths, if it is known.
    pub(crate) paths: Option<String>,
    /// The inputs that the shards share case by case, counting from 0.
    pub(crate) split: Vec<usize>,
    /// `None` if the rows go by cases.
    pub(crate) rows_per_input: Option<usize>,
    /// A file that changed during the run, so that the rows are not all from one version of it.
    pub(super) changed: Option<String>,
    /// A hash of the whole corpus, other shards' inputs included. A finished run has it, unless an
    /// input was a pipe.
    pub(crate) fingerprint: Option<String>,
    #[serde(flatten)]
    pub(super) old: OldHashes,
    pub(crate) finished: bool,
    /// The rows of a finished run.
    pub(crate) rows: Option<u64>,
    #[serde(flatten)]
    pub(crate) notes: RunNotes,
    /// `None` if they are not known, as for a pipe. [`Self::load`] may leave the list empty.
    pub(super) hashes: Option<Vec<InputRecord>>,
}

/// What shapes the rows besides the corpus and the options.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tools {
    #[serde(default)]
    pub(super) programs: Vec<ProgramRecord>,
    /// The files that shape every row. `None` if they are not known.
    pub(super) files: Option<Vec<FileHash>>,
    /// For those of the files that are sources, a hash of the compiler and its flags.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) builds: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ProgramRecord {
    pub(super) command: String,
    pub(super) files: Vec<FileHash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) build: Option<String>,
}

/// What a run knows at its end that its rows do not show.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RunNotes {
    /// Whether `--fail-fast` left inputs out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) stopped_at_failure: bool,
    /// For each program that failed, the names of the known mistakes that its outputs match.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) mistakes: BTreeMap<String, Vec<String>>,
    /// The programs that did not compile, and so have no rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unbuilt: Vec<String>,
    /// What else made the exit status 2, each as a clause such as `contest/b was not judged`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) errors: BTreeSet<String>,
    /// For a package, what is needed to grade the rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) grading: Option<GradingRecord>,
    /// For a package, how each program did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) standings: Option<Standings>,
}

impl RunNotes {
    /// For each program, the mistakes that match in every one of `shards` in which it failed.
    pub(crate) fn common_mistakes<'a>(
        shards: impl Iterator<Item = &'a Self>,
    ) -> BTreeMap<String, Vec<String>> {
        let mut common = BTreeMap::new();
        for (program, names) in shards.flat_map(|notes| &notes.mistakes) {
            let kept = common.entry(program.clone()).or_insert_with(|| names.clone());
            kept.retain(|name| names.contains(name));
        }
        common
    }
}

/// Making, reading and writing.
impl RunFile {
    /// The run file of a run that is about to begin.
    pub(super) fn new(plan: &RunPlan, start: &RunStart, tools: Tools) -> Self {
        let given =
            |(name, value): &(&str, Option<String>)| Some(((*name).to_owned(), value.clone()?));
        let inputs = &plan.corpus.inputs;
        Self {
            format: FORMAT,
            command: plan.kind.command().to_owned(),
            options: plan.options.iter().filter_map(given).collect(),
            tools,
            shard: plan.shard,
            inputs: inputs.len(),
            paths: Some(hash_names(inputs.iter().map(|input| input.name()))),
            split: start.selection.split.clone(),
            rows_per_input: (plan.rows_per_input == RowsPerInput::PerProgram)
                .then_some(plan.programs.len()),
            changed: None,
            fingerprint: None,
            old: OldHashes::default(),
            finished: false,
            rows: None,
            notes: RunNotes::default(),
            hashes: start.hashing.inputs.then(Vec::new),
        }
    }

    /// The run file of the CSV that `shards` make together. There is at least one.
    pub(crate) fn merged(shards: Vec<Self>) -> Self {
        // It can claim only what all shards have recorded.
        let barest = shards.iter().min_by_key(|shard| shard.how_much_it_records());
        let mut merged = barest.expect("there is a shard").clone();
        merged.shard = Shard::default();
        merged.split.clear();
        merged.rows = shards.iter().map(|shard| shard.rows).sum();
        merged.notes.mistakes = RunNotes::common_mistakes(shards.iter().map(|it| &it.notes));
        merged.notes.errors = shards.iter().flat_map(|it| it.notes.errors.clone()).collect();
        if let Some(records) = &mut merged.hashes {
            *records = shards.into_iter().flat_map(|shard| shard.hashes).flatten().collect();
            records.sort_by_key(|record| record.number);
            // Each shard has some of the rows of a split input.
            records.dedup_by(|next, first| {
                let is_same_input = next.number == first.number;
                if is_same_input {
                    first.rows = first.rows.saturating_add(next.rows);
                }
                is_same_input
            });
        }
        merged
    }

    pub(crate) fn path(csv: &Path) -> PathBuf {
        let mut path = csv.as_os_str().to_owned();
        path.push(".json");
        path.into()
    }

    /// Reads the run file of `csv`, except for the hashes of its inputs.
    pub(crate) fn load(csv: &Path) -> Result<Self> {
        Ok(Self::read_up_to_hashes(csv)?.0)
    }

    pub(crate) fn load_with_hashes(csv: &Path) -> Result<Self> {
        let (mut run, mut rest) = Self::read_up_to_hashes(csv)?;
        let Some(records) = &mut run.hashes else { return Ok(run) };
        // A kill or a full disk may have cut the last line. The lines before it still hold.
        while let Ok(record) =
            InputRecord::deserialize(&mut serde_json::Deserializer::from_reader(&mut rest))
        {
            add_record(records, record);
            if rest.fill_buf()?.starts_with(b",") {
                rest.consume(1);
            }
        }
        keep_latest_records(records);
        Ok(run)
    }

    fn read_up_to_hashes(csv: &Path) -> Result<(Self, BufReader<File>)> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = Self::path(csv);
        let unreadable = || format!("cannot read {}", path.display());
        let mut file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(
                "the run file {} is missing, so nothing tells what {} is the result of",
                path.display(),
                csv.display()
            ),
            file => BufReader::new(file.with_context(unreadable)?),
        };
        let mut text = Vec::new();
        while let length @ 1.. = file.read_until(b'\n', &mut text).with_context(unreadable)? {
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
        let mut run: Self = serde_json::from_slice(text).with_context(damaged)?;
        ensure!(run.shard.is_valid() && run.rows_per_input != Some(0), damaged());
        old_formats::upgrade(&mut run, format);
        run.format = FORMAT;
        Ok((run, file))
    }

    pub(crate) fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        let Some(records) = &mut self.hashes else {
            serde_json::to_writer_pretty(&mut *out, self)?;
            return out.write_all(b"\n");
        };
        keep_latest_records(records);
        let records = std::mem::take(records);
        let head = serde_json::to_string_pretty(self);
        let records = self.hashes.insert(records);
        // The empty list is left open.
        out.write_all(head?.trim_end_matches([']', '}', '\n']).as_bytes())?;
        write_records(out, records, true)
    }
}

/// Adds `records` to the end of a run file that `has_records` or has none yet.
pub(super) fn append_records(
    mut file: &File,
    records: &[InputRecord],
    has_records: bool,
) -> io::Result<()> {
    // A single write leaves the least room for a kill to cut it.
    let mut text = Vec::new();
    write_records(&mut text, records, !has_records)?;
    file.seek(SeekFrom::End(-(HASHES_END.len() as i64)))?;
    file.write_all(&text)
}

fn write_records(
    out: &mut impl Write,
    records: &[InputRecord],
    opens_list: bool,
) -> io::Result<()> {
    // serde writes a record in dozens of pieces, which a vector takes fastest.
    let mut line = Vec::new();
    for (index, record) in records.iter().enumerate() {
        line.clear();
        line.extend_from_slice(if opens_list && index == 0 { b"\n    " } else { b",\n    " });
        serde_json::to_writer(&mut line, record)?;
        out.write_all(&line)?;
    }
    out.write_all(HASHES_END)
}

/// A long input gets a new record whenever it gets more rows, and only the last one counts.
fn add_record(records: &mut Vec<InputRecord>, record: InputRecord) {
    records.pop_if(|last| last.number == record.number);
    records.push(record);
}

/// Leaves the last record of each input, in the order of the inputs.
fn keep_latest_records(records: &mut Vec<InputRecord>) {
    if !records.is_sorted_by(|a, b| a.number < b.number) {
        records.reverse();
        records.sort_by_key(|record| record.number);
        records.dedup_by_key(|record| record.number);
    }
}

/// What it says of its run.
impl RunFile {
    pub(crate) fn kind(&self) -> CsvKind {
        if self.command == CsvKind::Judge.command() { CsvKind::Judge } else { CsvKind::Solve }
    }

    /// The value that the run had for `--name`, which is empty for a flag.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    /// Why the run lacks rows, as words that follow "the run".
    pub(crate) fn shortfall(&self) -> Option<&'static str> {
        match self.finished {
            true => None,
            false if self.notes.stopped_at_failure => Some("stopped early because of --fail-fast"),
            false => Some("was interrupted before its end"),
        }
    }

    /// Whether its inputs were judged as bytes, and not as cases.
    pub(crate) fn is_raw(&self) -> bool {
        self.option("raw").is_some()
    }

    /// Whether the hashes cover the answer files too.
    pub(crate) fn reads_answers(&self) -> bool {
        self.kind() == CsvKind::Judge || self.option("check").is_some()
    }

    /// Whether an input was a pipe, whose contents cannot be compared with anything.
    pub(crate) fn has_read_a_pipe(&self) -> bool {
        self.hashes.is_none() && self.fingerprint.is_none() && self.old.is_empty()
    }

    /// Why the rows cannot be trusted, if a file changed while they were made.
    pub(crate) fn inconsistency(&self) -> Option<String> {
        let file = self.changed.as_ref()?;
        Some(format!("{file} changed during the run, so the rows may be from two versions of it"))
    }

    /// It is greater for a run file that can be compared with others in more respects.
    pub(crate) fn how_much_it_records(&self) -> impl Ord + use<> {
        (self.hashes.is_some(), self.fingerprint.is_some(), !self.old.is_empty())
    }
}

/// Comparing two runs. What only one of the two files records is not a difference.
impl RunFile {
    /// Whether the two runs are known to have read different bytes.
    pub(crate) fn has_other_contents_than(&self, other: &Self) -> bool {
        self.reads_answers() == other.reads_answers()
            && differ(&self.fingerprint, &other.fingerprint)
    }

    /// Whether both are shards of what appears to be one run.
    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        self.shard.count > 1
            && self.shard.count == other.shard.count
            && self.options == other.options
            && self.difference_in_corpus(other).is_none()
    }

    /// Whether the two are different shards of one run.
    pub(crate) fn is_other_shard_than(&self, other: &Self) -> bool {
        self.is_sibling_of(other) && self.shard != other.shard
    }

    /// Whether anything shows if the two finished runs had the same corpus.
    pub(crate) fn is_comparable_with(&self, other: &Self) -> bool {
        self.fingerprint.is_some() && other.fingerprint.is_some()
            || self.old.is_comparable_with(&other.old)
    }

    /// How this run differs from `other`, apart from which shard it is and how far it got.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        self.difference_in_settings(other)
            .or_else(|| self.difference_in_option("exec", other))
            .or_else(|| self.difference_in_programs(other))
            .or_else(|| self.difference_in_corpus(other))
    }

    /// A difference that makes every row of this run useless to `other`.
    pub(super) fn difference_in_settings(&self, other: &Self) -> Option<String> {
        if self.command != other.command {
            return Some(format!("it is from {}, not from {}", self.command, other.command));
        }
        // The programs of `judge` are compared one by one.
        let names = self.options.keys().chain(other.options.keys());
        let mut names = names.filter(|&name| name != "exec" || self.kind() != CsvKind::Judge);
        if let Some(difference) = names.find_map(|name| self.difference_in_option(name, other)) {
            return Some(difference);
        }
        if self.shard.count != other.shard.count {
            return Some(format!("it is shard {}, not one of {}", self.shard, other.shard.count));
        }
        let ours = self.tools_for(other);
        let theirs = other.tools_for(self);
        let is_rebuilt = |(name, build): &(&String, &String)| {
            theirs.builds.get(*name).is_some_and(|other| other != *build)
        };
        difference_in_files(ours.files.as_ref()?, theirs.files.as_ref()?)
            .or_else(|| ours.builds.iter().find(is_rebuilt).map(|(name, _)| built_otherwise(name)))
    }

    pub(super) fn difference_in_option(&self, name: &str, other: &Self) -> Option<String> {
        let flag = |run: &Self| match run.option(name) {
            Some("") => format!("--{name}"),
            Some(value) => format!("--{name} {value}"),
            None => format!("no --{name}"),
        };
        (self.option(name).map(plain_spelling) != other.option(name).map(plain_spelling))
            .then(|| format!("its options differ: it had {}, against {}", flag(self), flag(other)))
    }

    fn difference_in_programs(&self, other: &Self) -> Option<String> {
        let ours = self.tools_for(other);
        let theirs = other.tools_for(self);
        ours.programs
            .iter()
            .zip(&theirs.programs)
            .find_map(|(ours, theirs)| ours.difference(theirs))
    }

    fn difference_in_corpus(&self, other: &Self) -> Option<String> {
        if self.inputs != other.inputs {
            return Some(format!(
                "it is of another corpus, with {} inputs against {}",
                self.inputs, other.inputs
            ));
        }
        let differs = self.split != other.split
            || self.has_read_a_pipe() != other.has_read_a_pipe()
            || differ(&self.paths, &other.paths)
            || differ(&self.fingerprint, &other.fingerprint)
            || self.old.contradicts(&other.old);
        let cause = "it is of another corpus, or the inputs' paths or contents have changed";
        differs.then(|| cause.to_owned())
    }

    /// Its programs and files, in a form that can be compared with those of `other`.
    pub(super) fn tools_for(&self, other: &Self) -> Cow<'_, Tools> {
        old_formats::tools_like(self, other).map_or(Cow::Borrowed(&self.tools), Cow::Owned)
    }
}

impl ProgramRecord {
    pub(super) fn has_command(&self, command: &str) -> bool {
        plain_spelling(&self.command) == plain_spelling(command)
    }

    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        difference_in_files(&self.files, &other.files)
            .or_else(|| (self.build != other.build).then(|| built_otherwise(&self.command)))
    }
}

fn built_otherwise(program: &str) -> String {
    format!("{program} was built with another compiler, other flags or other variables")
}

fn difference_in_files(ours: &[FileHash], theirs: &[FileHash]) -> Option<String> {
    if ours.len() == theirs.len() {
        let (file, _) = ours.iter().zip(theirs).find(|(a, b)| a.hash != b.hash)?;
        return Some(format!("{} has changed: it was run with another version", file.path));
    }
    let lacks = |files: &[FileHash], file: &FileHash| files.iter().all(|it| it.path != file.path);
    let odd = ours.iter().chain(theirs).find(|file| lacks(ours, file) || lacks(theirs, file));
    let name = odd.map_or("a file that the command names", |file| &file.path);
    Some(format!("{name} has changed: it exists for only one of the two runs"))
}

/// Whether both hashes are known, and are not the same.
pub(super) fn differ(a: &Option<String>, b: &Option<String>) -> bool {
    a.is_some() && b.is_some() && a != b
}
