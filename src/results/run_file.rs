//! The run file, `NAME.csv.json`, which says what the CSV beside it is the result of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprint::{Checkpoint, FileHash, RowsSoFar, WatchedFile, hash_names};
use super::grading::{GradingRecord, Standings};
use super::kind::CsvKind;
use super::output::Output;
use super::shard::{Selection, Shard};
use crate::input::Hashing;
use crate::input::corpus::Corpus;

/// The format that is written. Every earlier one is still read.
const FORMAT: u32 = 2;

pub(crate) const OTHER_CORPUS: &str =
    "it is of another corpus, or the inputs' paths or contents have changed";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunFile {
    pub(crate) format: u32,
    pub(crate) command: String,
    /// The options that shape the rows, by their flags' names. Those not given are left out.
    pub(crate) options: BTreeMap<String, String>,
    /// The programs, and the other files besides the corpus that shape the rows.
    #[serde(default)]
    pub(crate) files: Vec<FileHash>,
    /// By program that was built from source, a hash of its compiler and flags.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) builds: BTreeMap<String, String>,
    pub(crate) shard: Shard,
    pub(crate) inputs: usize,
    /// A hash of the inputs' paths. Format 1 does not have it.
    pub(crate) paths: Option<String>,
    /// The inputs that the shards share case by case, counting from 0.
    pub(crate) split: Vec<usize>,
    /// `None` if there is a row for each case, and in format 1.
    pub(crate) rows_per_input: Option<usize>,
    /// What the rows so far were made from. `None` if an input is a pipe, and in format 1.
    pub(crate) checkpoint: Option<Checkpoint>,
    /// A file that changed during the run, so that the rows are not all from one version of it.
    pub(crate) changed: Option<String>,
    /// The hash of the whole corpus in this file's format. `None` if an input is a pipe, and in
    /// format 2 also until the run has finished.
    pub(crate) fingerprint: Option<String>,
    /// A run that began in format 1 keeps that fingerprint too, to be merged with its old shards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) format_1_fingerprint: Option<String>,
    pub(crate) finished: bool,
    /// The rows of a finished run.
    pub(crate) rows: Option<u64>,
    #[serde(flatten)]
    pub(crate) notes: RunNotes,
}

/// What `judge` knows at its end that its rows do not show.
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

impl RunFile {
    /// The run file of a run that is about to begin.
    pub(crate) fn new(
        plan: &RunPlan,
        selection: &Selection,
        hashing: Hashing,
        files: &[WatchedFile],
    ) -> Self {
        let given =
            |(name, value): &(&str, Option<String>)| Some(((*name).to_owned(), value.clone()?));
        Self {
            format: FORMAT,
            command: plan.kind.command().to_owned(),
            options: plan.options.iter().filter_map(given).collect(),
            files: files.iter().map(WatchedFile::entry).collect(),
            builds: plan.builds.clone(),
            shard: plan.shard,
            inputs: plan.corpus.inputs.len(),
            paths: Some(hash_names(plan.corpus.inputs.iter().map(|input| input.name()))),
            split: selection.split.clone(),
            rows_per_input: match plan.rows_per_input {
                RowsPerInput::OnePerCase { .. } => None,
                RowsPerInput::Fixed(rows) => Some(rows),
            },
            checkpoint: hashing.inputs.then(|| RowsSoFar::default().checkpoint()),
            changed: None,
            fingerprint: None,
            format_1_fingerprint: None,
            finished: false,
            rows: None,
            notes: RunNotes::default(),
        }
    }

    pub(crate) fn path(csv: &Path) -> PathBuf {
        let mut path = csv.as_os_str().to_owned();
        path.push(".json");
        path.into()
    }

    pub(crate) fn load(csv: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = Self::path(csv);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!(
                    "the run file {} is missing, so nothing tells what {} is the result of",
                    path.display(),
                    csv.display()
                )
            }
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let damaged = || format!("the run file {} is damaged", path.display());
        let Version { format } = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(
            (1..=FORMAT).contains(&format),
            "the run file {} has format {format}, and this gridmill reads formats 1 to {FORMAT}",
            path.display()
        );
        let file: Self = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(file.shard.is_valid() && file.rows_per_input != Some(0), damaged());
        Ok(file)
    }

    pub(crate) fn save(&self, output: &Output) -> Result<()> {
        Ok(output.save(&self.text()?)?)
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
        self.command == CsvKind::Judge.command() || self.option("check").is_some()
    }

    /// Whether the two runs are known to have read different bytes.
    pub(crate) fn has_other_contents_than(&self, other: &Self) -> bool {
        let differ = |format| {
            self.fingerprint_in(format)
                .zip(other.fingerprint_in(format))
                .is_some_and(|(a, b)| a != b)
        };
        // Format 1 hashed the paths too, which may be spelled in another way.
        self.reads_answers() == other.reads_answers() && differ(FORMAT)
    }

    /// The value that the run had for `--name`, which is empty for a flag.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    /// Whether both are shards of what appears to be one run.
    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        self.shard.count > 1
            && (self.shard.count, self.inputs) == (other.shard.count, other.inputs)
            && self.options == other.options
    }

    /// Whether the two are different shards of one run.
    pub(crate) fn is_other_shard_than(&self, other: &Self) -> bool {
        self.is_sibling_of(other) && self.shard != other.shard
    }

    pub(crate) fn text(&self) -> io::Result<Vec<u8>> {
        let mut text = serde_json::to_vec_pretty(self)?;
        text.push(b'\n');
        Ok(text)
    }

    /// Whether an input was a pipe, whose contents cannot be compared with anything.
    pub(crate) fn has_read_a_pipe(&self) -> bool {
        self.checkpoint.is_none() && self.fingerprint.is_none()
    }

    /// The fingerprint of the corpus as `format` defines it, if this file has it.
    pub(crate) fn fingerprint_in(&self, format: u32) -> Option<&String> {
        match format {
            _ if format == self.format => self.fingerprint.as_ref(),
            1 => self.format_1_fingerprint.as_ref(),
            _ => None,
        }
    }

    /// Why the rows cannot be used by any later run, if a file changed while they were made.
    pub(crate) fn inconsistency(&self) -> Option<String> {
        let file = self.changed.as_ref()?;
        Some(format!("{file} changed during the run, so the rows may be from two versions of it"))
    }

    /// How this run differs from `wanted`, other than in which shard it is and how far it got.
    /// What only one of the two files records cannot be compared, and is not a difference.
    pub(crate) fn difference(&self, wanted: &Self) -> Option<String> {
        let flag = |file: &Self, name: &str| match file.option(name) {
            Some("") => format!("--{name}"),
            Some(value) => format!("--{name} {value}"),
            None => format!("no --{name}"),
        };
        let mut names = self.options.keys().chain(wanted.options.keys());
        Some(if self.command != wanted.command {
            format!("it is from {}, not from {}", self.command, wanted.command)
        } else if let Some(name) =
            names.find(|&name| self.options.get(name) != wanted.options.get(name))
        {
            format!(
                "its options differ: it had {}, against {}",
                flag(self, name),
                flag(wanted, name)
            )
        } else if let Some(difference) = self.difference_in_files(wanted) {
            difference
        } else if let Some(program) = self.built_otherwise_than(wanted) {
            format!("{program} was built with another compiler, other flags or other variables")
        } else if self.shard.count != wanted.shard.count {
            format!("it is shard {}, not one of {}", self.shard, wanted.shard.count)
        } else if self.inputs != wanted.inputs {
            format!(
                "it is of another corpus, with {} inputs against {}",
                self.inputs, wanted.inputs
            )
        } else if self.is_of_another_corpus(wanted) {
            OTHER_CORPUS.to_owned()
        } else {
            return None;
        })
    }

    fn built_otherwise_than(&self, wanted: &Self) -> Option<&String> {
        let differs = |program: &&String| {
            wanted.builds.get(*program).is_some_and(|build| *build != self.builds[*program])
        };
        self.builds.keys().find(differs)
    }

    fn difference_in_files(&self, wanted: &Self) -> Option<String> {
        if self.format == 1 || wanted.format == 1 {
            return None;
        }
        if self.files.len() == wanted.files.len() {
            let (file, _) = self.files.iter().zip(&wanted.files).find(|(a, b)| a.hash != b.hash)?;
            return Some(format!("{} has changed: it was run with another version", file.path));
        }
        let missing_from =
            |run: &Self, file: &FileHash| run.files.iter().all(|f| f.path != file.path);
        let mut all = self.files.iter().chain(&wanted.files);
        let odd = all.find(|file| missing_from(self, file) || missing_from(wanted, file));
        let name = odd.map_or("a file that the command names", |file| &file.path);
        Some(format!("{name} has changed: it exists for only one of the two runs"))
    }

    fn is_of_another_corpus(&self, wanted: &Self) -> bool {
        let differ = |a: Option<&String>, b| a.zip(b).is_some_and(|(a, b)| a != b);
        self.split != wanted.split
            || self.has_read_a_pipe() != wanted.has_read_a_pipe()
            || differ(self.paths.as_ref(), wanted.paths.as_ref())
            || (1..=FORMAT)
                .any(|format| differ(self.fingerprint_in(format), wanted.fingerprint_in(format)))
    }
}

/// A run that is about to begin.
pub(crate) struct RunPlan<'a> {
    pub(crate) kind: CsvKind,
    /// The header of a new CSV, and then those of earlier releases, which a resumed CSV may have.
    pub(crate) headers: &'a [&'a [&'a str]],
    /// The options that shape the rows: each flag's name, and its value if it was given.
    pub(crate) options: Vec<(&'static str, Option<String>)>,
    /// The files besides the corpus that shape the rows, such as a program and its arguments.
    /// Paths that are not regular files are ignored.
    pub(crate) files: Vec<PathBuf>,
    /// See [`RunFile::builds`].
    pub(crate) builds: BTreeMap<String, String>,
    pub(crate) corpus: &'a Corpus,
    pub(crate) reads_answers: bool,
    pub(crate) shard: Shard,
    pub(crate) rows_per_input: RowsPerInput,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) resume: bool,
    pub(crate) jobs: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum RowsPerInput {
    /// A row for each case. `may_split` lets the cases of one input go to different shards.
    OnePerCase { may_split: bool },
    /// Exactly so many rows, which are added together.
    Fixed(usize),
}
