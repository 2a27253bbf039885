//! Tells which family each case of a generated file has, from the record that `gen --out` keeps in
//! the file's folder.
//!
//! The record is a shell script. Besides the commands that made the corpus, it has a comment line
//! for each file:
//!
//! ```text
//! # bomb-man-001.in maze,caves,rooms 3f9c0a6be1d04277
//! ```
//!
//! The file's cases have these families in turn, so here its fourth case is a `maze` again. The
//! hash is that of the bytes that `gen` made, so a file that was edited since has no families.

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::corpus::{Corpus, Input, folder_of, is_gen_record};
use super::hashing::Portion;
use crate::problem::Problem;

/// Stands for the families of a file that has none, such as one from a user's generator.
const NO_FAMILIES: &str = "-";

const HASH_DIGITS: usize = 16;

const READ_SIZE: usize = 64 << 10;

/// What a record says of one file.
pub(crate) struct RecordedFile<'a> {
    pub(crate) name: &'a str,
    /// Their names, with commas between them.
    pub(crate) families: &'a str,
    /// The low half of the file's [`Digest`](super::Digest).
    pub(crate) hash: u64,
}

impl<'a> RecordedFile<'a> {
    /// `None` for any other line. The hash comes last, so that a line that was cut short is none.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let (rest, hash) = line.strip_prefix("# ")?.rsplit_once(' ')?;
        let (name, families) = rest.rsplit_once(' ')?;
        let hash = u64::from_str_radix(hash, 16).ok().filter(|_| hash.len() == HASH_DIGITS)?;
        Some(Self { name, families, hash })
    }
}

impl fmt::Display for RecordedFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let families = if self.families.is_empty() { NO_FAMILIES } else { self.families };
        write!(f, "# {} {families} {:0HASH_DIGITS$x}", self.name, self.hash)
    }
}

/// The families of the cases of one file, as a place in [`Families::lists`]. The default is that of
/// a file that has none.
#[derive(Clone, Copy, Default)]
pub(crate) struct FileFamilies(Option<usize>);

/// What the records beside the inputs of a run say.
#[derive(Default)]
pub(crate) struct Families {
    /// By the number of the input. It is empty if there is no record.
    files: Vec<Option<GeneratedFile>>,
    /// The different lists of families, none of them empty. Most files share theirs with others.
    lists: Vec<Vec<&'static str>>,
}

#[derive(Clone, Copy)]
struct GeneratedFile {
    hash: u64,
    /// Its place in [`Families::lists`].
    list: usize,
}

/// By a hash of the file's path, which takes far less memory than the path.
type FilesByPath = FxHashMap<u64, GeneratedFile>;

impl Families {
    /// Reads the records in the folders of the inputs. One that cannot be read names no file.
    pub(crate) fn of(corpus: &Corpus) -> Self {
        let mut families = Self::default();
        let mut files = FilesByPath::default();
        for record in &corpus.gen_records {
            families.read(folder_of(record), record, &mut files);
        }
        let mut folders = HashSet::new();
        for file in corpus.named_files.iter().filter(|file| folders.insert(folder_of(file))) {
            let entries = fs::read_dir(file.with_file_name(".")).into_iter().flatten().flatten();
            for record in entries.filter(|entry| is_gen_record(entry.file_name().as_ref())) {
                families.read(folder_of(file), &record.path(), &mut files);
            }
        }
        if !files.is_empty() {
            let look_up = |input: &Input| {
                let path = input.regular_file()?;
                let folder = folder_of(path);
                let name = &path.as_os_str().as_encoded_bytes()[folder.len()..];
                files.get(&key(folder, name)).copied()
            };
            families.files = corpus.inputs.iter().map(look_up).collect();
        }
        families
    }

    /// Whether no input has a family.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The families of the `input` with this `number`, if it still has the bytes that `gen` wrote.
    /// Give its `hash` if the whole file has been hashed already. Otherwise a file that a record
    /// names is read here.
    pub(crate) fn of_file(&self, number: usize, input: &Input, hash: Option<u128>) -> FileFamilies {
        let hash = || hash.unwrap_or_else(|| Portion::of(input, u64::MAX).value()) as u64;
        match self.files.get(number) {
            Some(Some(file)) if file.hash == hash() => FileFamilies(Some(file.list)),
            _ => FileFamilies::default(),
        }
    }

    /// The family of the case with this `number`, from 1, in `file`. It is empty if there is none.
    #[inline]
    pub(crate) fn of_case(&self, file: FileFamilies, number: u64) -> &'static str {
        let Some(list) = file.0.map(|list| &self.lists[list]) else { return "" };
        list[(number.wrapping_sub(1) % list.len() as u64) as usize]
    }

    fn read(&mut self, folder: &[u8], record: &Path, files: &mut FilesByPath) {
        // Opening a pipe would wait for ever.
        let Some(Ok(record)) = record.is_file().then(|| File::open(record)) else { return };
        let mut record = BufReader::with_capacity(READ_SIZE, record);
        let mut lists = FxHashMap::default();
        let mut line = String::new();
        while let Ok(1..) = record.read_line(&mut line) {
            let file = RecordedFile::parse(line.trim_ascii_end());
            if let Some(file) = file.filter(|file| file.families != NO_FAMILIES) {
                let names = XxHash3_64::oneshot(file.families.as_bytes());
                let list = *lists.entry(names).or_insert_with(|| {
                    self.lists.push(file.families.split(',').map(known_family).collect());
                    self.lists.len() - 1
                });
                let path = key(folder, file.name.as_bytes());
                files.insert(path, GeneratedFile { hash: file.hash, list });
            }
            line.clear();
        }
    }
}

/// `name`, or an empty one if no built-in problem has such a family.
fn known_family(name: &str) -> &'static str {
    let mut families = Problem::all().flat_map(Problem::families);
    families.find(|family| family.name == name).map_or("", |family| family.name)
}

fn key(folder: &[u8], name: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(folder), name)
}
