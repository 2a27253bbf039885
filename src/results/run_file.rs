//! `NAME.csv.json`: what a CSV is the result of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::shard::Shard;
use crate::support::files::AtomicFile;

pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunFile {
    pub(super) format: u32,
    pub(super) command: String,
    /// The options that shape the rows, by their flags' names. Those not given are left out.
    pub(super) options: BTreeMap<String, String>,
    pub(super) shard: Shard,
    pub(super) inputs: usize,
    /// The inputs that the shards share case by case, counting from 0.
    pub(super) split: Vec<usize>,
    /// `None` if an input was a pipe.
    pub(super) fingerprint: Option<String>,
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
            format == FORMAT,
            "the run file {} has format {format}, and this gridmill reads format {FORMAT}",
            path.display()
        );
        let file: Self = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(file.shard.is_valid(), damaged());
        Ok(file)
    }

    pub(super) fn save(&self, csv: &Path) -> Result<()> {
        let mut text = serde_json::to_vec_pretty(self)?;
        text.push(b'\n');
        Ok(AtomicFile::save(&Self::path(csv), &text)?)
    }

    /// How this run differs from `wanted`, other than in which shard it is and how far it got.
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
        } else if self.shard.count != wanted.shard.count {
            format!("it is shard {}, not one of {}", self.shard, wanted.shard.count)
        } else if self.inputs != wanted.inputs {
            format!(
                "it is of another corpus, with {} inputs against {}",
                self.inputs, wanted.inputs
            )
        } else if (&self.fingerprint, &self.split) != (&wanted.fingerprint, &wanted.split) {
            "it is of another corpus, or the inputs' paths or contents have changed".to_owned()
        } else {
            return None;
        })
    }
}
