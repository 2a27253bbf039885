//! The record of a corpus in its folder: each command that added to it, and a [`RecordedFile`] for
//! each file. Lines are only ever appended, so an interruption loses none.

use std::collections::HashMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::input::RecordedFile;
use crate::results::{OutputGuard, OutputKind};
use crate::support::files::write_failure;
use crate::support::units::printable;

/// The number in a file's name has at least so many digits.
const MIN_DIGITS: usize = 3;

/// What a folder says of the corpus of one name, before this run adds to it.
pub(super) struct Record {
    pub(super) folder: PathBuf,
    pub(super) path: PathBuf,
    /// Where folders that the first release made have their record.
    hidden_path: PathBuf,
    /// The one of the two that was found.
    found: Option<PathBuf>,
    commands: Vec<RecordedCommand>,
    /// By a file's name, the hash of what `gen` made for it.
    hashes: HashMap<String, u64>,
    /// How many digits the number of the first recorded file has.
    digits: Option<usize>,
    /// Whether the last line was cut short, as by a full disk.
    lacks_line_end: bool,
}

/// The words of one call of `gen`.
#[derive(PartialEq)]
struct RecordedCommand(Vec<String>);

impl Record {
    pub(super) fn read(folder: &Path, corpus: &str) -> Result<Self> {
        // The name has no dot, because Kattis's `verifyproblem` refuses a hidden file among the
        // tests, and `oj test` one with any other extension.
        let path = folder.join(format!("{}-gen", corpus.replace('.', "_")));
        let hidden_path = folder.join(format!(".{corpus}.gen"));
        let found = [&path, &hidden_path].into_iter().find(|path| path.is_file()).cloned();
        let read = |path: &PathBuf| {
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let text = found.as_ref().map(read).transpose()?.unwrap_or_default();
        let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
        let files = text.lines().filter_map(RecordedFile::parse);
        let number_of = |file: RecordedFile| {
            Some(file.name.strip_prefix(corpus)?.strip_prefix('-')?.strip_suffix(".in")?.len())
        };
        Ok(Self {
            folder: folder.to_owned(),
            path,
            hidden_path,
            found: found.filter(|_| !text.is_empty()),
            lacks_line_end: !text.is_empty() && !text.ends_with('\n'),
            commands: RecordedCommand::all_in(&text),
            digits: files.clone().next().and_then(number_of),
            hashes: files.map(|file| (file.name.to_owned(), file.hash)).collect(),
        })
    }

    pub(super) fn exists(&self) -> bool {
        self.found.is_some()
    }

    pub(super) fn seed(&self) -> Option<u64> {
        self.commands.first()?.number("--seed")
    }

    /// The most files that a recorded command has asked for.
    pub(super) fn files(&self) -> u64 {
        self.commands.iter().map(RecordedCommand::files).max().unwrap_or(0)
    }

    /// How many digits the numbers in the names have, if there are to be so many `files`. A corpus
    /// keeps those that it began with, so that no file gets a second name as it grows.
    pub(super) fn digits(&self, files: u64) -> usize {
        let first_files = self.commands.first().map_or(files, RecordedCommand::files);
        self.digits.unwrap_or(first_files.to_string().len().max(MIN_DIGITS))
    }

    pub(super) fn hash_of(&self, name: &str) -> Option<u64> {
        self.hashes.get(name).copied()
    }

    /// Fails if the folder has a corpus of this name with other cases than `command` makes.
    pub(super) fn ensure_continued_by(&self, command: &str) -> Result<()> {
        let Some(path) = &self.found else { return Ok(()) };
        let first = self.commands.first();
        let wanted = RecordedCommand::all_in(command);
        let earlier = first.map_or("it names no command".to_owned(), RecordedCommand::to_string);
        ensure!(
            first.zip(wanted.first()).is_some_and(|(old, new)| old.shape() == new.shape()),
            "{} records an earlier corpus with other options ({}); to add to it, give the same \
             options. Or choose another --out or --prefix, or replace it with --force",
            path.display(),
            printable(&earlier)
        );
        Ok(())
    }

    /// Adds `command`, after dropping all else if the corpus `is_replaced`. No other run can write
    /// the record while the result lives.
    pub(super) fn begin(
        &self,
        command: &str,
        is_replaced: bool,
        guard: &OutputGuard,
    ) -> Result<File> {
        let cannot_write = |error| write_failure(&self.path, &error);
        let hidden = guard.claim_distinct(&self.hidden_path, OutputKind::Text)?;
        if self.found.as_ref() == Some(&self.hidden_path) {
            fs::rename(&self.hidden_path, &self.path).map_err(cannot_write)?;
        }
        hidden.remove()?;
        let mut file = guard.claim_distinct(&self.path, OutputKind::Text)?.open_locked()?;
        let ready =
            if is_replaced { file.set_len(0) } else { file.seek(SeekFrom::End(0)).map(drop) };
        ready.map_err(cannot_write)?;
        if self.lacks_line_end && !is_replaced {
            self.append(&file, "")?;
        }
        let is_known = RecordedCommand::all_in(command).iter().all(|it| self.commands.contains(it));
        if is_replaced || !is_known {
            self.append(&file, command)?;
        }
        Ok(file)
    }

    /// Adds `line` to the `file` that [`Self::begin`] has opened.
    pub(super) fn append(&self, mut file: &File, line: impl fmt::Display) -> Result<()> {
        let written = file.write_all(format!("{line}\n").as_bytes());
        Ok(written.map_err(|error| write_failure(&self.path, &error))?)
    }
}

impl RecordedCommand {
    /// A quoted word may hold a line end, so a command is known by its last words, `--out .`.
    fn all_in(script: &str) -> Vec<Self> {
        let mut commands = Vec::new();
        let mut words = Vec::new();
        for word in shlex::Shlex::new(script.trim_start_matches('\u{feff}')) {
            words.push(word);
            if matches!(&words[..], [.., option, folder] if option == "--out" && folder == ".") {
                commands.push(Self(std::mem::take(&mut words)));
            }
        }
        commands
    }

    fn number(&self, option: &str) -> Option<u64> {
        self.0.iter().skip_while(|word| *word != option).nth(1)?.parse().ok()
    }

    fn files(&self) -> u64 {
        // A suite has no `--files`, and all of its names are its own.
        let is_suite = self.0.iter().any(|word| word == "--suite");
        self.number("--files").unwrap_or(if is_suite { u64::MAX } else { 1 })
    }

    /// The words that decide which cases are made.
    fn shape(&self) -> Vec<&str> {
        let mut shape = Vec::new();
        let mut words = self.0.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "--with-answers" => {}
                "--files" | "--answer-extension" | "--reference" => _ = words.next(),
                _ => shape.push(word),
            }
        }
        shape
    }
}

impl fmt::Display for RecordedCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shlex::try_join(self.0.iter().map(String::as_str)).unwrap_or_default())
    }
}
