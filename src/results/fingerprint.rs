//! What a run's rows were made from: the inputs, their answer files and the programs.
//!
//! Inputs are hashed as they are read for solving, so the hashes describe the bytes that were
//! solved even if a file is replaced during the run. Each input gives one number, and a
//! fingerprint is the sum of those numbers. Only contents count, and not modification times, so
//! that a copy of the corpus on another machine has the same fingerprint.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use crate::input::corpus::Input;
use crate::input::{BytesRead, Digest, Hashing, Portion};
use crate::support::files::FileId;
use crate::support::pipeline::thread_pool;
use crate::support::units::lossless;

/// How far a run has got. It grows as rows are added.
#[derive(Default)]
pub(super) struct RowsSoFar {
    pub(super) rows: u64,
    /// The inputs before this one are done, or belong to other shards.
    inputs: usize,
    /// The sum of the hashes of the inputs that are done.
    sum: u128,
    /// What has been read of the next input.
    partly_read: Option<BytesRead>,
}

/// A [`RowsSoFar`] as the run file stores it. It describes all the bytes behind the first `rows`
/// rows of the CSV, and perhaps some more.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(super) rows: u64,
    pub(super) inputs: usize,
    pub(super) hash: String,
    next: Option<PartlyRead>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PartlyRead {
    input: Option<Prefix>,
    answer: Option<Prefix>,
}

/// The beginning of a file.
#[derive(Clone, Serialize, Deserialize)]
struct Prefix {
    /// `None` if the file was read to its end.
    bytes: Option<u64>,
    hash: String,
}

impl RowsSoFar {
    /// A run that has done the first `inputs` inputs, whose hashes add up to `sum`.
    pub(super) fn new(rows: u64, inputs: usize, sum: u128) -> Self {
        Self { rows, inputs, sum, partly_read: None }
    }

    pub(super) fn add(&mut self, input: usize, read: BytesRead, rows: u64) {
        self.rows += rows;
        self.inputs = input;
        let whole = self.partly_read.get_or_insert_default();
        whole.append(read);
        if whole.is_last {
            self.sum = self.sum.wrapping_add(whole.value(input));
            (self.inputs, self.partly_read) = (input + 1, None);
        }
    }

    /// The fingerprint of the corpus, given the hashes of the inputs that this run did not read.
    pub(super) fn fingerprint(&self, others: &[u128]) -> String {
        hex(self.sum.wrapping_add(sum(others)))
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        let prefix = |portion: &Portion| Prefix {
            bytes: portion.ending.is_none().then(|| portion.digest.end()),
            hash: hex(portion.value()),
        };
        let next = self.partly_read.as_ref().map(|read| PartlyRead {
            input: read.input.as_ref().map(prefix),
            answer: read.answer.as_ref().map(prefix),
        });
        Checkpoint { rows: self.rows, inputs: self.inputs, hash: hex(self.sum), next }
    }
}

impl Checkpoint {
    /// The checkpoint of a finished run of a whole corpus.
    pub(crate) fn finished(rows: u64, inputs: usize, fingerprint: String) -> Self {
        Self { rows, inputs, hash: fingerprint, next: None }
    }

    /// Whether `done` are the hashes of the inputs that the run read completely.
    pub(super) fn has_sum(&self, done: &[u128]) -> bool {
        hex(sum(done)) == self.hash
    }

    /// Whether the files still hold the bytes that this checkpoint describes. `done` has the
    /// present hashes of the run's inputs that were read completely.
    pub(super) fn matches(&self, done: &[u128], inputs: &[Input], hashing: Hashing) -> bool {
        let begins_with = |file: &Input, prefix: &Prefix| {
            hex(Portion::of(file, prefix.bytes.unwrap_or(u64::MAX)).value()) == prefix.hash
        };
        let is_next_unchanged = |next: &PartlyRead| {
            let Some(input) = inputs.get(self.inputs) else { return false };
            let answer = if hashing.answers { input.answer() } else { None };
            next.input.iter().all(|prefix| begins_with(input, prefix))
                && answer.is_some() == next.answer.is_some()
                && answer.iter().zip(&next.answer).all(|(file, prefix)| begins_with(file, prefix))
        };
        self.has_sum(done) && self.next.iter().all(is_next_unchanged)
    }
}

/// Reads the `chosen` inputs only to hash them.
pub(super) fn hash_inputs(
    inputs: &[Input],
    chosen: &[usize],
    hashing: Hashing,
    jobs: usize,
) -> Result<Vec<u128>> {
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let hash = |&index: &usize| hashing.start(&inputs[index]).finish().value(index);
    Ok(thread_pool(jobs.min(chosen.len()))?.install(|| chosen.par_iter().map(hash).collect()))
}

/// One hash of the names of all inputs, in their order.
pub(super) fn hash_names(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut hash = XxHash3_128::new();
    for name in names {
        hash.write(name.as_ref().as_bytes());
        hash.write(b"\0");
    }
    hex(hash.finish_128())
}

pub(super) fn sum(hashes: &[u128]) -> u128 {
    hashes.iter().fold(0, |sum, &hash| sum.wrapping_add(hash))
}

fn hex(hash: u128) -> String {
    format!("{hash:032x}")
}

/// A file's entry in the run file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileHash {
    /// Only for messages: another machine may keep the same program somewhere else.
    pub(crate) path: String,
    /// `None` if it cannot be read, like a program that may only be executed.
    pub(crate) hash: Option<String>,
}

/// A file that shapes a run's rows without being read by gridmill, such as the program under test.
/// It cannot be hashed as it is used, so it is hashed before the run, and looked at again whenever
/// rows are added.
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

/// The fingerprint in run files of format 1: one hash of the names and contents of all `inputs`. It
/// is needed only to resume such a run, and its definition must never change.
pub(super) fn format_1_fingerprint(
    inputs: &[Input],
    hashing: Hashing,
    jobs: usize,
) -> Result<String> {
    let hash_input = |buffer: &mut Vec<u8>, input: &Input| {
        let answer = if hashing.answers { input.answer() } else { None };
        [
            XxHash3_128::oneshot(input.name().as_bytes()),
            contents(input, buffer),
            answer.map_or(0, |answer| contents(&answer, buffer)),
        ]
    };
    let hashes: Vec<[u128; 3]> = thread_pool(jobs)?
        .install(|| inputs.par_iter().map_init(|| vec![0; 64 << 10], hash_input).collect());
    let mut whole = XxHash3_128::new();
    hashes.iter().flatten().for_each(|hash| whole.write(&hash.to_le_bytes()));
    Ok(hex(whole.finish_128()))
}

/// A file that cannot be read to its end is hashed as far as it goes.
fn contents(input: &Input, buffer: &mut [u8]) -> u128 {
    if let Some((checksum, size)) =
        input.checksum().and_then(|checksum| Some((checksum, input.size()?)))
    {
        return u128::from(size) << 32 | u128::from(checksum);
    }
    let Ok(mut source) = input.open() else { return 1 };
    let mut hash = XxHash3_128::new();
    while let Ok(count @ 1..) = source.read(buffer) {
        hash.write(&buffer[..count]);
    }
    hash.finish_128()
}
