//! What a run's rows were made from: the inputs, their answer files and the programs.
//!
//! Inputs are hashed as they are read for solving, so the hashes describe the bytes that were
//! solved even if a file is replaced during the run. Only contents count, and not modification
//! times, so a copy of the corpus on another machine has the same hashes.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize};
use twox_hash::XxHash3_128;

use crate::input::corpus::Input;
use crate::input::{BytesRead, Digest, Hashing, InputHash, Portion};
use crate::support::files::FileId;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::path_text;

/// One input's entry in the run file.
#[derive(Clone, Deserialize)]
pub(crate) struct InputRecord {
    /// Its name in the CSV.
    pub(super) file: Box<str>,
    /// Its place in the corpus, from 0.
    pub(super) number: usize,
    /// How many rows `solve` has made from it. `judge` has one for each program, and counts none.
    #[serde(default)]
    pub(super) rows: u64,
    input: ShortHash,
    /// Zero if it has no answer file, or the run reads none.
    #[serde(default)]
    answer: ShortHash,
    /// `None` once the input has all its rows.
    pub(super) unfinished: Option<Box<HashedBytes>>,
}

/// How many bytes of an input and of its answer file were hashed. `None` is the whole file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct HashedBytes {
    input_bytes: Option<u64>,
    answer_bytes: Option<u64>,
}

impl InputRecord {
    pub(super) fn new(file: &str, number: usize, rows: u64, hash: InputHash) -> Self {
        Self {
            file: file.into(),
            number,
            rows,
            input: ShortHash(hash.input as u64),
            answer: ShortHash(hash.answer as u64),
            unfinished: None,
        }
    }

    /// The record of an input whose first `rows` were made from the bytes `read`.
    pub(super) fn so_far(file: &str, number: usize, rows: u64, read: &BytesRead) -> Self {
        let length = |portion: &Option<Portion>| {
            portion.as_ref().filter(|it| it.ending.is_none()).map(|it| it.digest.end())
        };
        let hashed =
            HashedBytes { input_bytes: length(&read.input), answer_bytes: length(&read.answer) };
        Self { unfinished: Some(hashed.into()), ..Self::new(file, number, rows, read.hash()) }
    }

    /// Appends it as JSON, without the fields that are zero. serde's derived code would take as long
    /// as parsing a small test.
    pub(super) fn write(&self, out: &mut Vec<u8>) -> io::Result<()> {
        out.extend(b"{\"file\":");
        serde_json::to_writer(&mut *out, &self.file)?;
        out.extend(b",\"number\":");
        serde_json::to_writer(&mut *out, &self.number)?;
        if self.rows > 0 {
            out.extend(b",\"rows\":");
            serde_json::to_writer(&mut *out, &self.rows)?;
        }
        out.extend(b",\"input\":\"");
        out.extend(self.input.digits());
        if self.answer.0 > 0 {
            out.extend(b"\",\"answer\":\"");
            out.extend(self.answer.digits());
        }
        out.push(b'"');
        if let Some(hashed) = &self.unfinished {
            out.extend(b",\"unfinished\":");
            serde_json::to_writer(&mut *out, hashed)?;
        }
        out.push(b'}');
        Ok(())
    }

    /// Hashes as much of `input` and of its answer file as this record describes.
    pub(super) fn hash_again(&self, input: &Input, hashing: Hashing) -> InputHash {
        let Some(hashed) = &self.unfinished else { return hashing.of_whole(input) };
        let hash =
            |file: &Input, bytes: Option<u64>| Portion::of(file, bytes.unwrap_or(u64::MAX)).value();
        let answer = if hashing.answers { input.answer() } else { None };
        InputHash {
            input: hash(input, hashed.input_bytes),
            answer: answer.map_or(0, |answer| hash(&answer, hashed.answer_bytes)),
        }
    }

    pub(super) fn matches(&self, hash: InputHash) -> bool {
        self.input.0 == hash.input as u64 && self.answer.0 == hash.answer as u64
    }

    /// Whether `input` still holds the bytes that the rows were made from, whatever has become of
    /// its answer file.
    pub(crate) fn describes(&self, input: &Input) -> bool {
        let hashing = Hashing { inputs: true, answers: false };
        self.hash_again(input, hashing).input as u64 == self.input.0
    }
}

/// Half of a hash. That is plenty to notice an edit, and keeps a large run file small.
#[derive(Clone, Copy, Default)]
struct ShortHash(u64);

impl ShortHash {
    fn digits(self) -> [u8; 16] {
        std::array::from_fn(|place| b"0123456789abcdef"[(self.0 >> (60 - 4 * place)) as usize % 16])
    }
}

impl<'de> Deserialize<'de> for ShortHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        u64::from_str_radix(&digits, 16).map(Self).map_err(serde::de::Error::custom)
    }
}

/// A hash of a whole corpus, to which its inputs can be added in any order.
#[derive(Clone, Copy, Default)]
pub(super) struct Fingerprint(u128);

impl Fingerprint {
    pub(super) fn add(&mut self, number: usize, hash: InputHash) {
        self.0 = self.0.wrapping_add(hash.with_number(number));
    }

    pub(super) fn text(self) -> String {
        hex(self.0)
    }
}

/// Enough to keep the threads equally busy, and few enough that handing them out costs nothing.
const BATCHES_PER_JOB: usize = 64;

/// The result of `hash` for each of `items`, worked out on up to `jobs` threads.
pub(super) fn hash_each<T: Sync, H: Send>(
    items: &[T],
    jobs: usize,
    hash: impl Fn(&T) -> H + Sync,
) -> Result<Vec<H>> {
    let batches: Vec<_> =
        items.chunks(items.len().div_ceil(BATCHES_PER_JOB * jobs).max(1)).collect();
    let mut hashes = Vec::with_capacity(items.len());
    let hash_batch = |index: usize| Vec::from_iter(batches[index].iter().map(&hash));
    Pipeline { jobs, sources: batches.len(), window: usize::MAX }.map(hash_batch, |batch| {
        hashes.extend(batch);
        Ok(Flow::Continue(()))
    })?;
    Ok(hashes)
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

pub(super) fn hex(hash: u128) -> String {
    format!("{hash:032x}")
}

/// `path` without the `./` and the doubled slashes that make no difference to where it leads.
pub(super) fn plain_spelling(path: &str) -> Cow<'_, str> {
    let is_needless = |part: &str| part.is_empty() || part == ".";
    let (root, rest) = path.strip_prefix('/').map_or(("", path), |rest| ("/", rest));
    if !rest.split(std::path::is_separator).any(is_needless) {
        return path.into();
    }
    let parts = rest.split(std::path::is_separator).filter(|part| !is_needless(part));
    format!("{root}{}", parts.collect::<Vec<_>>().join(std::path::MAIN_SEPARATOR_STR)).into()
}

/// The entry in the run file of a file that is not part of the corpus.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileHash {
    /// Runs are not compared by it: another machine may keep the same program somewhere else.
    pub(super) path: String,
    /// `None` if it cannot be read, like a program that may only be executed.
    pub(super) hash: Option<String>,
}

/// It stands for the folders that are left out of a path in the run file.
const OMITTED_FOLDERS: &str = ".../";

impl FileHash {
    pub(super) fn is_unchanged(&self) -> bool {
        hash(Path::new(&self.path)).ok() == self.hash
    }

    /// Whether its path is known, and nothing is there any more.
    pub(super) fn is_deleted(&self) -> bool {
        !self.path.starts_with(OMITTED_FOLDERS) && matches!(fs::exists(&self.path), Ok(false))
    }
}

/// `path` as the run file has it. That file gets passed around, so it holds an absolute path only
/// if the user typed it.
fn recorded_path(path: &Path) -> String {
    let text = |path: &Path| path_text(path).into_owned();
    let whole = text(path);
    if path.is_relative() || env::args_os().skip(1).any(|it| text(it.as_ref()).contains(&whole)) {
        return whole;
    }
    let mut folders = TYPED_FOLDERS.iter();
    match folders.find_map(|(typed, whole)| Some(typed.join(path.strip_prefix(whole).ok()?))) {
        Some(as_typed) => text(&as_typed),
        None => format!("{OMITTED_FOLDERS}{}", text(path.file_name().unwrap_or_default().as_ref())),
    }
}

/// The folders on the command line and the current one, as typed and as absolute paths.
static TYPED_FOLDERS: LazyLock<Vec<(PathBuf, PathBuf)>> = LazyLock::new(|| {
    let typed = env::args_os().skip(1).map(PathBuf::from).chain([".".into()]);
    let with_whole = |typed: PathBuf| fs::canonicalize(&typed).ok().map(|whole| (typed, whole));
    typed.filter(|typed| typed.is_dir()).filter_map(with_whole).collect()
});

/// A file that shapes a run's rows without being read by gridmill, such as the program under test.
/// It cannot be hashed as it is used, so it is hashed before the run, and looked at again whenever
/// rows are added.
pub(super) struct WatchedFile {
    path: PathBuf,
    stamp: Option<Stamp>,
    hash: Option<String>,
}

/// What changes when a file is written to or replaced, and is cheap to look up.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    id: Option<FileId>,
}

impl WatchedFile {
    /// Hashes the file, so that rewriting it with the same contents does not count as a change.
    pub(super) fn by_contents(path: &Path) -> Self {
        let unhashed = Self::by_metadata(path);
        Self { hash: hash(path).ok(), ..unhashed }
    }

    /// Does not read the file. Any write to it counts as a change.
    pub(super) fn by_metadata(path: &Path) -> Self {
        Self { path: path.to_owned(), stamp: stamp(path), hash: None }
    }

    pub(super) fn entry(&self) -> FileHash {
        FileHash { path: recorded_path(&self.path), hash: self.hash.clone() }
    }

    pub(super) fn has_changed(&mut self) -> bool {
        let earlier = std::mem::replace(&mut self.stamp, stamp(&self.path));
        earlier != self.stamp && (self.hash.is_none() || hash(&self.path).ok() != self.hash)
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(Stamp { length: found.len(), modified: found.modified().ok(), id: FileId::of(path) })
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
