//! Files that shape a run's rows without being read by gridmill, such as the program under test.
//!
//! They cannot be hashed as they are used. So they are hashed before the run, and looked at again
//! whenever rows are added.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::hex;
use crate::support::files::FileId;
use crate::support::units::lossless;

/// A file's entry in the run file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileHash {
    /// Only for messages: another machine may keep the same program somewhere else.
    pub(crate) path: String,
    /// `None` if it cannot be read, like a program that may only be executed.
    pub(crate) hash: Option<String>,
}

pub(crate) struct WatchedFile {
    path: PathBuf,
    stamp: Option<Stamp>,
    hash: Option<String>,
}

/// What changes when a file is written to or replaced, and is cheap to look up.
type Stamp = (u64, Option<SystemTime>, Option<FileId>);

impl WatchedFile {
    /// Hashes the file, so that rewriting it with the same contents does not count as a change.
    pub(crate) fn by_contents(path: &Path) -> Self {
        let unhashed = Self::by_metadata(path);
        Self { hash: hash(path).ok(), ..unhashed }
    }

    /// Does not read the file. Any write to it counts as a change.
    pub(crate) fn by_metadata(path: &Path) -> Self {
        Self { path: path.to_owned(), stamp: stamp(path), hash: None }
    }

    pub(crate) fn entry(&self) -> FileHash {
        let path = lossless(self.path.as_os_str().as_encoded_bytes()).into_owned();
        FileHash { path, hash: self.hash.clone() }
    }

    pub(crate) fn has_changed(&mut self) -> bool {
        let earlier = std::mem::replace(&mut self.stamp, stamp(&self.path));
        earlier != self.stamp && (self.hash.is_none() || hash(&self.path).ok() != self.hash)
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((found.len(), found.modified().ok(), FileId::of(path)))
}

fn hash(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(64 << 10, File::open(path)?);
    let mut digest = Digest::default();
    while let piece @ [_, ..] = reader.fill_buf()? {
        let length = piece.len();
        digest.update(piece);
        reader.consume(length);
    }
    Ok(hex(digest.value()))
}
