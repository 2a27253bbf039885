//! Generated files on disk, each whole or not at all, and the record of the command that made them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::files::FileChunk;
use crate::results::{AtomicFile, OutputGuard, OutputKind};
use crate::support::files::write_failure;

/// Every extension under which an earlier run may have left an answer.
pub(crate) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// Where a corpus is to go, and what its files are called.
pub(crate) struct FolderPlan<'a> {
    pub(crate) path: &'a Path,
    pub(crate) files: u64,
    /// A file's name without its extension, by its number from 0.
    pub(crate) name: &'a (dyn Fn(u64) -> String + Sync),
    /// What the record is named after.
    pub(crate) corpus: &'a str,
    pub(crate) command: &'a str,
    pub(crate) answer_extension: Option<&'a str>,
    /// Whether files that are there already may be replaced.
    pub(crate) force: bool,
}

/// Takes the chunks of the files in order.
pub(crate) struct Folder<'a> {
    plan: FolderPlan<'a>,
    guard: OutputGuard<'a>,
    /// Whether the folder had the record of an earlier corpus of this name.
    pub(crate) had_record: bool,
    /// The input that is being written, and its answer.
    open: Option<(AtomicFile, Option<AtomicFile>)>,
}

impl<'a> Folder<'a> {
    /// Unless the plan has `force`, this fails before anything is written if a file is in the way.
    /// The `programs` are never replaced.
    pub(crate) fn create(plan: FolderPlan<'a>, programs: Vec<PathBuf>) -> Result<Self> {
        let mut folder =
            Self { plan, guard: OutputGuard::default(), had_record: false, open: None };
        folder.guard.protect_programs(programs);
        let FolderPlan { path, files, force, .. } = folder.plan;
        let earlier =
            [folder.record(), folder.hidden_record()].into_iter().find(|record| record.exists());
        if let Some(earlier) = earlier.as_ref().filter(|_| !force) {
            bail!(
                "{} records an earlier corpus; choose another --out or --prefix, or use --force",
                earlier.display()
            );
        }
        if !force && path.is_dir() {
            let mut paths = (0..files).flat_map(|file| {
                std::iter::once(folder.file(file, "in")).chain(folder.answers(file))
            });
            if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
                bail!(
                    "{} exists; choose another --out or --prefix, or replace it with --force",
                    taken.display()
                );
            }
        }
        folder.guard.claim_distinct(&folder.record(), OutputKind::Text)?;
        fs::create_dir_all(path).map_err(|error| write_failure(path, &error))?;
        Ok(Self { had_record: earlier.is_some(), ..folder })
    }

    /// The file that holds the command. Its name has no dot, because Kattis's `verifyproblem`
    /// refuses a hidden file among the tests, and `oj test` one with any other extension.
    pub(crate) fn record(&self) -> PathBuf {
        self.plan.path.join(format!("{}-gen", self.plan.corpus.replace('.', "_")))
    }

    pub(crate) fn add(&mut self, chunk: &FileChunk) -> Result<()> {
        let (mut input, mut answer) = match self.open.take() {
            Some(open) => open,
            None => {
                let answer_extension = self.plan.answer_extension;
                let mut create = |extension, kind| {
                    self.guard.claim_distinct(&self.file(chunk.file, extension), kind)?.create()
                };
                let input = create("in", OutputKind::TestInput)?;
                (
                    input,
                    answer_extension
                        .map(|extension| create(extension, OutputKind::Answer))
                        .transpose()?,
                )
            }
        };
        input.write_all(&chunk.input)?;
        answer.as_mut().map_or(Ok(()), |answer| answer.write_all(&chunk.output))?;
        if !chunk.ends_file {
            self.open = Some((input, answer));
            return Ok(());
        }
        // Both are on the disk before either gets its name, so that a full disk leaves neither.
        [Some(&mut input), answer.as_mut()].into_iter().flatten().try_for_each(Write::flush)?;
        // The record waits until now, so that a run that could write nothing does not block the next.
        if chunk.file == 0 {
            let command = format!("{}\n", self.plan.command);
            self.guard
                .claim_distinct(&self.record(), OutputKind::Text)?
                .save(command.as_bytes())?;
            self.guard.claim_distinct(&self.hidden_record(), OutputKind::Text)?.remove()?;
        }
        // An answer to the input that is replaced would be wrong from now on.
        for stale in self.answers(chunk.file).into_iter().filter(|_| self.plan.force) {
            self.guard.claim_distinct(&stale, OutputKind::Answer)?.remove()?;
        }
        input.finish()?;
        Ok(answer.map_or(Ok(()), AtomicFile::finish)?)
    }

    /// Where folders that the first release made have their record.
    fn hidden_record(&self) -> PathBuf {
        self.plan.path.join(format!(".{}.gen", self.plan.corpus))
    }

    fn file(&self, file: u64, extension: &str) -> PathBuf {
        self.plan.path.join(format!("{}.{extension}", (self.plan.name)(file)))
    }

    fn answers(&self, file: u64) -> [PathBuf; 2] {
        ANSWER_EXTENSIONS.map(|extension| self.file(file, extension))
    }
}
