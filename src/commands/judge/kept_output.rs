//! `--keep-output`: saves what each failing run wrote.
//!
//! The run on `tests/big/1.in`, of a corpus in `tests`, is saved as `big/1.in.stdout` and
//! `big/1.in.stderr`. With several programs, each has a folder of its own.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::{JudgeRequest, Judgement};
use crate::exec::{Execution, Program};
use crate::results::{OutputGuard, OutputKind};

/// A program's folder is named after this many characters from the end of its command.
const NAME_CHARACTERS: usize = 60;

pub(super) struct KeptOutput<'a> {
    guard: OutputGuard<'a>,
    /// One for each program.
    folders: Vec<PathBuf>,
    /// How many leading parts all the inputs' paths have in common.
    shared_parts: usize,
}

impl<'a> KeptOutput<'a> {
    pub(super) fn new(folder: &Path, request: &JudgeRequest, guard: OutputGuard<'a>) -> Self {
        let own_folder = |(number, program)| match request.testers.len() {
            1 => folder.to_owned(),
            _ => folder.join(folder_name(number, program)),
        };
        let mut names = request.corpus.inputs.iter().map(|input| PathBuf::from(&*input.name()));
        let mut shared = names.next().unwrap_or_default();
        shared.pop();
        for name in names {
            while !name.parent().is_some_and(|parent| parent.starts_with(&shared)) && shared.pop() {
            }
        }
        let folders = (1..).zip(request.programs()).map(own_folder).collect();
        Self { guard, folders, shared_parts: shared.components().count() }
    }

    /// Saves the output of a run that has `failed`. For any other run, it removes what an earlier
    /// call of gridmill saved, which would now mislead.
    pub(super) fn update(
        &mut self,
        judgement: &Judgement,
        failed: Option<&Execution>,
    ) -> Result<()> {
        let streams =
            [("stdout", failed.map(|run| &run.stdout)), ("stderr", failed.map(|run| &run.stderr))];
        for (extension, bytes) in streams {
            let path = self.path(judgement).with_added_extension(extension);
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
    fn path(&self, judgement: &Judgement) -> PathBuf {
        let name = if judgement.file == "<stdin>" { "stdin" } else { &judgement.file };
        let parts =
            Path::new(name).components().skip(self.shared_parts).filter_map(|part| match part {
                Component::Normal(part) => Some(part),
                Component::ParentDir => Some("__".as_ref()),
                _ => None,
            });
        self.folders[judgement.program].join(parts.collect::<PathBuf>())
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
