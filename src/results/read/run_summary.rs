//! What the run file beside a CSV says about how complete the CSV is, and how it was made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::results::Shard;
use crate::results::run_file::RunFile;

pub(crate) struct RunSummary {
    pub(crate) path: PathBuf,
    /// False if the run was interrupted, or is still going on.
    pub(crate) is_finished: bool,
    /// How many rows a finished run wrote.
    pub(crate) rows: Option<u64>,
    pub(crate) shard: Shard,
    inputs: usize,
    options: BTreeMap<String, String>,
}

impl RunSummary {
    /// `None` if `csv` has no run file, as when it was written to a pipe or copied by itself.
    pub(crate) fn load(csv: &Path) -> Result<Option<Self>> {
        let path = RunFile::path(csv);
        if !path.is_file() {
            return Ok(None);
        }
        let RunFile { finished, rows, shard, inputs, options, .. } = RunFile::load(csv)?;
        Ok(Some(Self { path, is_finished: finished, rows, shard, inputs, options }))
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
}
