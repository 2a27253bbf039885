//! The run file, `NAME.csv.json`, which says what the CSV beside it is the result of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprint::{Checkpoint, FileHash};
use super::output::Output;
use super::shard::Shard;

/// The format that is written. Every earlier one is still read.
pub(super) const FORMAT: u32 = 2;

pub(super) const OTHER_CORPUS: &str =
    "it is of another corpus, or the inputs' paths or contents have changed";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunFile {
    pub(super) format: u32,
    pub(super) command: String,
    /// The options that shape the rows, by their flags' names. Those not given are left out.
    pub(super) options: BTreeMap<String, String>,
    /// The programs, and the other files besides the corpus that shape the rows.
    #[serde(default)]
    pub(super) files: Vec<FileHash>,
    pub(super) shard: Shard,
    pub(super) inputs: usize,
    /// A hash of the inputs' paths. Format 1 does not have it.
    pub(super) paths: Option<String>,
    /// The inputs that the shards share case by case, counting from 0.
    pub(super) split: Vec<usize>,
    /// `None` if there is a row for each case, and in format 1.
    pub(super) rows_per_input: Option<usize>,
    /// What the rows so far were made from. `None` if an input is a pipe, and in format 1.
    pub(super) checkpoint: Option<Checkpoint>,
    /// A file that changed during the run, so that the rows are not all from one version of it.
    pub(super) changed: Option<String>,
    /// The hash of the whole corpus in this file's format. `None` if an input is a pipe, and in
    /// format 2 also until the run has finished.
    pub(super) fingerprint: Option<String>,
    /// A run that began in format 1 keeps that fingerprint too, to be merged with its old shards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) format_1_fingerprint: Option<String>,
    pub(super) finished: bool,
    /// The rows of a finished run.
    pub(super) rows: Option<u64>,
}

impl RunFile {
    pub(super) fn path(csv: &Path) -> PathBuf {
        let mut path = csv.as_os_str().to_owned();
        path.push(".json");
        path.into()
    }

    pub(super) fn load(csv: &Path) -> Result<Self> {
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

    pub(super) fn save(&self, output: &Output) -> Result<()> {
        Ok(output.save(&self.text()?)?)
    }

    pub(super) fn text(&self) -> io::Result<Vec<u8>> {
        let mut text = serde_json::to_vec_pretty(self)?;
        text.push(b'\n');
        Ok(text)
    }

    /// Whether an input was a pipe, whose contents cannot be compared with anything.
    pub(super) fn has_read_a_pipe(&self) -> bool {
        self.checkpoint.is_none() && self.fingerprint.is_none()
    }

    /// The fingerprint of the corpus as `format` defines it, if this file has it.
    pub(super) fn fingerprint_in(&self, format: u32) -> Option<&String> {
        match format {
            _ if format == self.format => self.fingerprint.as_ref(),
            1 => self.format_1_fingerprint.as_ref(),
            _ => None,
        }
    }

    /// Why the rows cannot be used by any later run, if a file changed while they were made.
    pub(super) fn inconsistency(&self) -> Option<String> {
        let file = self.changed.as_ref()?;
        Some(format!("{file} changed during the run, so the rows may be from two versions of it"))
    }

    /// How this run differs from `wanted`, other than in which shard it is and how far it got.
    /// What only one of the two files records cannot be compared, and is not a difference.
    pub(super) fn difference(&self, wanted: &Self) -> Option<String> {
        let flag = |file: &Self, name: &str| match file.options.get(name).map(String::as_str) {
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
