//! Where `--answers` puts each input's answer.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Corpus;
use super::input::Origin;
use crate::support::files::is_stream;

impl Corpus {
    /// For each input that can be read, its answer's path in a mirror of the tree below the PATHs'
    /// deepest common folder. Fails if two would be the same, or one is taken by something that is
    /// not a file.
    pub(crate) fn mirror(&self, folder: &Path) -> Result<Vec<Option<PathBuf>>> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let common = common_prefix(self.folders.iter().map(|folder| normalised(&here, folder)));

        let mut owners = HashMap::new();
        let mut paths = Vec::with_capacity(self.inputs.len());
        for input in &self.inputs {
            if matches!(input.origin, Origin::Broken(_)) {
                paths.push(None);
                continue;
            }
            let beside = normalised(&here, &input.written_answer());
            let below = beside.strip_prefix(&common).unwrap_or(&beside).components();
            let path = folder.join(
                below.filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>(),
            );
            if let Some(other) = owners.insert(path.clone(), input) {
                bail!(
                    "{} and {} would share the answer file {}",
                    other.name(),
                    input.name(),
                    path.display()
                );
            }
            // Opening a pipe would wait for ever.
            ensure!(!is_stream(&path), "{} is in the way of an answer file", path.display());
            paths.push(Some(path));
        }
        Ok(paths)
    }
}

/// The longest path that all `folders` begin with.
pub(super) fn common_prefix(mut folders: impl Iterator<Item = PathBuf>) -> PathBuf {
    let mut common = folders.next().unwrap_or_default();
    for folder in folders {
        while !folder.starts_with(&common) && common.pop() {}
    }
    common
}

/// `path` as an absolute path without `.` and `..`, given that the current folder is `here`.
fn normalised(here: &Path, path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    whole
}
