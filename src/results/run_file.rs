//! The run file, `NAME.csv.json`, which says what the CSV beside it is the result of.
//!
//! Its last field, `hashes`, has a line for each input. So a run can add to it without writing the
//! rest again, and a reader that does not need the hashes can stop before them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprint::{InputRecord, hash_names, plain_spelling};
use super::grading::{GradingRecord, Standings};
use super::kind::CsvKind;
use super::run_plan::{RunPlan, RunStart};
use super::shard::Shard;
use super::tools::Tools;
use crate::support::order::Order;

pub(super) const FORMAT: u32 = 3;

pub(super) const HASHES_START: &[u8] = b"  \"hashes\": [";
pub(super) const HASHES_END: &[u8] = b"\n  ]\n}\n";

/// The hashes are written in pieces of about this size.
const WRITE_SIZE: usize = 64 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunFile {
    pub(super) format: u32,
    pub(super) command: String,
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
    #[serde(rename = "format_1_fingerprint", skip_serializing_if = "Option::is_none")]
    pub(super) alias: Option<Alias>,
    pub(crate) finished: bool,
    /// The rows of a finished run.
    pub(crate) rows: Option<u64>,
    #[serde(flatten)]
    pub(crate) notes: RunNotes,
    /// `None` if they are not known, as for a pipe. [`Self::load`] may leave the list empty.
    #[serde(skip_serializing)]
    pub(super) hashes: Option<Vec<InputRecord>>,
}

/// A second hash of the corpus, for a shard whose siblings have this one and no fingerprint.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Alias {
    pub(super) hash: String,
    /// While a run goes on, the fingerprint that the corpus had when `hash` was taken.
    #[serde(skip)]
    pub(super) stands_for: Option<String>,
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

/// Making and writing.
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
            rows_per_input: (plan.kind == CsvKind::Judge).then_some(plan.programs.len()),
            changed: None,
            fingerprint: None,
            alias: None,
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
            records.order_by_key(|record| record.number);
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

    /// Marks the run as finished, with so many `rows`.
    pub(super) fn finish(&mut self, rows: u64, fingerprint: Option<String>) {
        self.alias.take_if(|alias| alias.stands_for != fingerprint);
        self.fingerprint = fingerprint;
        self.finished = true;
        self.rows = Some(rows);
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_with(&mut self.hashes.iter().flatten(), out)
    }

    /// Writes it with these `records` as its hashes, if it has hashes at all.
    pub(super) fn write_with(&self, records: Records, out: &mut dyn Write) -> io::Result<()> {
        let fields = serde_json::to_string_pretty(self)?;
        writeln!(out, "{},", fields.strip_suffix("\n}").unwrap_or(&fields))?;
        if self.hashes.is_none() {
            return out.write_all(b"  \"hashes\": null\n}\n");
        }
        out.write_all(HASHES_START)?;
        write_records(records, true, out)
    }
}

type Records<'a, 'r> = &'a mut dyn Iterator<Item = &'r InputRecord>;

/// Adds `records` to the hashes of a run file. Of those of one input, the last one counts.
pub(super) fn append_records(mut file: &File, records: Records) -> io::Result<()> {
    let mut byte_before_end = [0];
    file.seek(SeekFrom::End(-1 - HASHES_END.len() as i64))?;
    file.read_exact(&mut byte_before_end)?;
    // A single write leaves the least room for a kill to cut it.
    let mut text = Vec::new();
    write_records(records, HASHES_START.ends_with(&byte_before_end), &mut text)?;
    file.write_all(&text)
}

fn write_records(records: Records, opens_list: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut text = Vec::new();
    for (index, record) in records.enumerate() {
        text.extend_from_slice(if opens_list && index == 0 { b"\n    " } else { b",\n    " });
        record.write(&mut text)?;
        if text.len() >= WRITE_SIZE {
            out.write_all(&text)?;
            text.clear();
        }
    }
    text.extend(HASHES_END);
    out.write_all(&text)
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
        self.hashes.is_none() && self.fingerprint.is_none() && self.alias.is_none()
    }

    /// Why the rows cannot be trusted, if a file changed while they were made.
    pub(crate) fn inconsistency(&self) -> Option<String> {
        let file = self.changed.as_ref()?;
        Some(format!("{file} changed during the run, so the rows may be from two versions of it"))
    }

    /// It is greater for a run file that can be compared with others in more respects.
    pub(crate) fn how_much_it_records(&self) -> impl Ord + use<> {
        (self.hashes.is_some(), self.fingerprint.is_some(), self.alias.is_some())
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

    /// Whether both are finished, but only `other` has a fingerprint and only this one an alias.
    /// Then nothing shows if they had the same corpus.
    pub(crate) fn records_too_little_for(&self, other: &Self) -> bool {
        let has_only_alias = self.finished && self.fingerprint.is_none() && self.alias.is_some();
        has_only_alias && other.fingerprint.is_some() && other.alias.is_none()
    }

    /// Fails unless the rows of this run can be of use to the run that `wanted` describes.
    pub(super) fn ensure_resumable_as(&self, wanted: &Self) -> Result<()> {
        if let Some(difference) = self.difference_in_settings(wanted) {
            bail!("{difference}");
        }
        ensure!(self.shard == wanted.shard, "it is shard {}, not {}", self.shard, wanted.shard);
        ensure!(
            !self.has_read_a_pipe() && !wanted.has_read_a_pipe(),
            "nothing tells whether a pipe gives the same input again"
        );
        // A program that changed during the run has lost its hash, and is simply run again.
        if let Some(inconsistency) = self.inconsistency()
            && !self.changed.as_ref().is_some_and(|path| self.tools.is_file_of_a_program(path))
        {
            bail!("{inconsistency}");
        }
        Ok(())
    }

    /// How this run differs from `other`, apart from which shard it is and how far it got.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        self.difference_in_settings(other)
            .or_else(|| self.difference_in_option("exec", other))
            .or_else(|| self.tools.difference_in_programs(&other.tools))
            .or_else(|| self.difference_in_corpus(other))
            .or_else(|| {
                let is_same =
                    self.notes.grading.as_ref()?.expects_the_same_as(other.notes.grading.as_ref()?);
                (!is_same).then(|| "it expects something else of the submissions".to_owned())
            })
    }

    /// A difference that makes every row of this run useless to `other`.
    fn difference_in_settings(&self, other: &Self) -> Option<String> {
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
        self.tools.difference_in_common_files(&other.tools)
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
            || self.alias.iter().zip(&other.alias).any(|(ours, theirs)| ours.hash != theirs.hash);
        let cause = "it is of another corpus, or the inputs' paths or contents have changed";
        differs.then(|| cause.to_owned())
    }
}

/// Whether both hashes are known, and are not the same.
pub(super) fn differ(a: &Option<String>, b: &Option<String>) -> bool {
    a.is_some() && b.is_some() && a != b
}
