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
use std::sync::Arc;

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::corpus::{Corpus, Input, folder_of, is_gen_record};
use super::hashing::Portion;
use crate::problem::Problem;

/// Stands for the families of a file that has none, such as one from a user's generator.
const NO_FAMILIES: &str = "-";

const HASH_DIGITS: usize = 16;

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

/// The families of the cases of one file. The default is that of a file that has none.
#[derive(Clone, Default)]
pub(crate) struct FileFamilies(Arc<[&'static str]>);

impl FileFamilies {
    /// A name that is no family of a built-in problem becomes empty.
    fn parse(names: &str) -> Self {
        let known = |name| {
            let mut families = Problem::all().flat_map(Problem::families);
            families.find(|family| family.name == name).map_or("", |family| family.name)
        };
        Self(names.split(',').map(known).collect())
    }

    /// The family of the case with this `number`, from 1. It is empty if there is none.
    #[inline]
    pub(crate) fn of_case(&self, number: u64) -> &'static str {
        let turn = number.wrapping_sub(1).checked_rem(self.0.len() as u64);
        turn.map_or("", |turn| self.0[turn as usize])
    }
}

/// What the records beside the inputs of a run say.
#[derive(Default)]
pub(crate) struct Families {
    /// By a hash of the file's path, which takes far less memory than the path.
    files: FxHashMap<u64, GeneratedFile>,
}

struct GeneratedFile {
    hash: u64,
    families: FileFamilies,
}

impl Families {
    /// Reads the records in the folders of the inputs. One that cannot be read names no file.
    pub(crate) fn of(corpus: &Corpus) -> Self {
        let mut families = Self::default();
        for record in &corpus.gen_records {
            families.read(folder_of(record), record);
        }
        let mut folders = HashSet::new();
        for file in corpus.named_files.iter().filter(|file| folders.insert(folder_of(file))) {
            let entries = fs::read_dir(file.with_file_name(".")).into_iter().flatten().flatten();
            let records = entries.filter(|entry| is_gen_record(entry.file_name().as_ref()));
            records.for_each(|record| families.read(folder_of(file), &record.path()));
        }
        families
    }

    /// Whether no input has a family.
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The families of `input`, if it still has the bytes that `gen` wrote. Give its `hash` if
    /// the whole file has been hashed already. Otherwise a file that a record names is read here.
    pub(crate) fn of_file(&self, input: &Input, hash: Option<u128>) -> FileFamilies {
        let recorded = input.regular_file().filter(|_| !self.is_empty()).and_then(|path| {
            let folder = folder_of(path);
            self.files.get(&key(folder, &path.as_os_str().as_encoded_bytes()[folder.len()..]))
        });
        let hash = || hash.unwrap_or_else(|| Portion::of(input, u64::MAX).value()) as u64;
        let unchanged = recorded.filter(|file| file.hash == hash());
        unchanged.map(|file| file.families.clone()).unwrap_or_default()
    }

    fn read(&mut self, folder: &[u8], record: &Path) {
        // Opening a pipe would wait for ever.
        let Some(Ok(record)) = record.is_file().then(|| File::open(record)) else { return };
        // Most files have the same families as some earlier one, and share its list.
        let mut lists = FxHashMap::default();
        for line in BufReader::new(record).lines().map_while(Result::ok) {
            if let Some(file) = RecordedFile::parse(&line).filter(|it| it.families != NO_FAMILIES) {
                let families = lists
                    .entry(XxHash3_64::oneshot(file.families.as_bytes()))
                    .or_insert_with(|| FileFamilies::parse(file.families))
                    .clone();
                let key = key(folder, file.name.as_bytes());
                self.files.insert(key, GeneratedFile { hash: file.hash, families });
            }
        }
    }
}

fn key(folder: &[u8], name: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(folder), name)
}
