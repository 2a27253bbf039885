//! `--keep-output`: saves what each failing run wrote.
//!
//! The run on `tests/big/1.in`, of a corpus in `tests`, is saved as `big/1.in.stdout` and
//! `big/1.in.stderr`. With several programs, each has a folder of its own.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::Result;

use crate::exec::{Execution, Program};
use crate::input::corpus::Corpus;
use crate::results::{JudgeRow, OutputGuard, OutputKind};
use crate::support::files::{STDIN_NAME, write_failure};

/// A program's folder is named after this many characters from the end of its command.
const NAME_CHARACTERS: usize = 60;

pub(super) struct KeptOutput<'a> {
    guard: &'a OutputGuard,
    /// One for each program.
    folders: Vec<PathBuf>,
    /// How many leading parts all the inputs' paths have in common.
    shared_parts: usize,
}

impl<'a> KeptOutput<'a> {
    pub(super) fn new(
        folder: &Path,
        corpus: &Corpus,
        programs: &[&Program],
        guard: &'a OutputGuard,
    ) -> io::Result<Self> {
        fs::create_dir_all(folder).map_err(|error| write_failure(folder, &error))?;
        let own_folder = |(number, program): (usize, &&Program)| match programs.len() {
            1 => folder.to_owned(),
            _ => folder.join(folder_name(number, program)),
        };
        let folders = (1..).zip(programs).map(own_folder).collect();
        Ok(Self { guard, folders, shared_parts: corpus.common_folder().components().count() })
    }

    /// Saves the output of a run that has `failed`. For any other run, it removes what an earlier
    /// call of gridmill saved, which would now mislead.
    pub(super) fn update(&self, row: &JudgeRow, failed: Option<&Execution>) -> Result<()> {
        let streams =
            [("stdout", failed.map(|run| &run.stdout)), ("stderr", failed.map(|run| &run.stderr))];
        for (extension, bytes) in streams {
            let path = self.path(row).with_added_extension(extension);
            if bytes.is_none() && !path.is_file() {
                continue;
            }
            let output = self.guard.claim_distinct(&path, OutputKind::Text)?;
            match bytes {
                Some(bytes) => output.create_folders().and_then(|()| output.save(bytes))?,
                None => _ = output.remove()?,
            }
        }
        Ok(())
    }

    /// The path without its extension. It cannot lead out of the program's folder.
    fn path(&self, row: &JudgeRow) -> PathBuf {
        let name = if row.file == STDIN_NAME { "stdin" } else { &row.file };
        let parts =
            Path::new(name).components().skip(self.shared_parts).filter_map(|part| match part {
                Component::Normal(part) => Some(part),
                Component::ParentDir => Some("__".as_ref()),
                _ => None,
            });
        self.folders[row.program].join(parts.collect::<PathBuf>())
    }
}

/// `2-python3-sol.py` for the second program, `python3 ./sol.py`.
fn folder_name(number: usize, program: &Program) -> String {
    let words = program.typed().split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
    let words: Vec<_> =
        words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()).collect();
    let name = words.join("-");
    format!("{number}-{}", &name[name.len().saturating_sub(NAME_CHARACTERS)..])
}
