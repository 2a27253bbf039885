//! Puts the files of a corpus into a folder, each whole or not at all. If the folder has part of
//! the same corpus already, only what is missing is added.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::files::FileChunk;
use super::record::{Record, RecordWriter};
use crate::input::corpus::{Corpus, Filter};
use crate::input::{Digest, Portion, RecordedFile};
use crate::results::{AtomicFile, OutputGuard, OutputKind};
use crate::support::files::write_failure;

/// Every extension under which an earlier run may have left an answer.
pub(super) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// Where a corpus is to go, and what its files are called.
pub(super) struct FolderPlan<'a> {
    pub(super) path: &'a Path,
    pub(super) record: &'a Record,
    pub(super) files: u64,
    /// A file's name without its extension, by its number from 0.
    pub(super) name: &'a (dyn Fn(u64) -> String + Sync),
    /// The families that a file's cases have in turn, by its number from 0.
    pub(super) families: &'a (dyn Fn(u64) -> Vec<&'static str> + Sync),
    pub(super) command: &'a str,
    pub(super) answer_extension: Option<&'a str>,
    /// Whether files that are there already may be replaced.
    pub(super) force: bool,
}

/// Takes the chunks of the files in order.
pub(super) struct Folder<'a> {
    plan: FolderPlan<'a>,
    guard: &'a OutputGuard,
    /// It is begun with the first whole file, so that a run that could write nothing leaves none.
    record: Option<RecordWriter>,
    open: Option<OpenFile>,
    /// How many inputs were found to differ from what the command makes.
    pub(super) edited: u64,
}

/// The file that is being made. What the folder has already is `None`.
struct OpenFile {
    input: Option<AtomicFile>,
    answer: Option<AtomicFile>,
    digest: Digest,
}

impl<'a> Folder<'a> {
    /// Unless the plan has `force`, this fails before anything is written if a file is in the way.
    pub(super) fn create(plan: FolderPlan<'a>, guard: &'a OutputGuard) -> Result<Self> {
        let folder = Self { plan, guard, record: None, open: None, edited: 0 };
        let FolderPlan { path, record, files, command, force, .. } = folder.plan;
        if !force && path.is_dir() {
            record.ensure_continued_by(command)?;
            let mut paths = (record.files()..files).flat_map(|file| {
                std::iter::once(folder.file(file, "in")).chain(folder.answers(file))
            });
            if let Some(taken) = paths.find(|path| is_taken(path)) {
                bail!(
                    "{} exists; choose another --out or --prefix, or replace it with --force",
                    taken.display()
                );
            }
        }
        guard.claim_distinct(&record.path, OutputKind::Text)?;
        fs::create_dir_all(path).map_err(|error| write_failure(path, &error))?;
        Ok(folder)
    }

    /// The files that lack their input, their answer or their line in the record. `None` if the
    /// corpus is new, and so all do.
    pub(super) fn incomplete_files(&self) -> Option<Vec<u64>> {
        let FolderPlan { record, files, answer_extension, force, .. } = self.plan;
        let is_incomplete = |&file: &u64| {
            let mut extensions = std::iter::once("in").chain(answer_extension);
            record.hash_of(&self.input_name(file)).is_none()
                || extensions.any(|extension| !is_taken(&self.file(file, extension)))
        };
        (record.exists() && !force).then(|| (0..files).filter(is_incomplete).collect())
    }

    /// Tells whether `chunk` belongs to an input that the folder did not have.
    pub(super) fn add(&mut self, chunk: &FileChunk) -> Result<bool> {
        let mut open = match self.open.take() {
            Some(open) => open,
            None => OpenFile {
                input: self.begin(chunk.file, Some("in"), OutputKind::TestInput)?,
                answer: self.begin(chunk.file, self.plan.answer_extension, OutputKind::Answer)?,
                digest: Digest::default(),
            },
        };
        open.digest.update(&chunk.input);
        open.input.iter_mut().try_for_each(|input| input.write_all(&chunk.input))?;
        open.answer.iter_mut().try_for_each(|answer| answer.write_all(&chunk.output))?;
        let is_new = open.input.is_some();
        if chunk.ends_file {
            self.finish(chunk.file, open)?;
        } else {
            self.open = Some(open);
        }
        Ok(is_new)
    }

    fn begin(
        &self,
        file: u64,
        extension: Option<&str>,
        kind: OutputKind,
    ) -> Result<Option<AtomicFile>> {
        let path = extension.map(|extension| self.file(file, extension));
        let may_exist = !self.plan.force && file < self.plan.record.files();
        let wanted = path.filter(|path| !(may_exist && is_taken(path)));
        Ok(wanted.map(|path| self.guard.claim_distinct(&path, kind)?.create()).transpose()?)
    }

    fn finish(&mut self, file: u64, mut open: OpenFile) -> Result<()> {
        let FolderPlan { record, command, force, families, .. } = self.plan;
        let name = self.input_name(file);
        let hash = open.digest.value() as u64;
        let recorded = record.hash_of(&name).filter(|_| !force);
        if open.input.is_none() && self.hash_on_disk(file) != Some(hash) {
            // The answer that was worked out is not that of the edited input.
            open.answer = None;
            self.edited += 1;
        }
        if open.input.is_some() && recorded.is_some_and(|recorded| recorded != hash) {
            ensure!(
                !self.answers(file).iter().any(|answer| is_taken(answer)),
                "{name} now comes out differently, so the answer file that it left behind would \
                 be wrong; remove that, or use --force"
            );
        }
        // Both are on the disk before either gets its name, so that a full disk leaves neither.
        open.input.iter_mut().chain(&mut open.answer).try_for_each(Write::flush)?;
        // An input that comes out the same keeps its answer, unless there is a new one.
        let stale_answers = force.then(|| self.answers(file)).filter(|answers| {
            answers.iter().any(|answer| is_taken(answer))
                && (open.answer.is_some() || self.hash_on_disk(file) != Some(hash))
        });
        let writer = match &mut self.record {
            Some(writer) => writer,
            none => none.insert(record.begin(command, force, self.guard)?),
        };
        // An answer to the input that is replaced would be wrong from now on.
        for stale in stale_answers.iter().flatten() {
            self.guard.claim_distinct(stale, OutputKind::Answer)?.remove()?;
        }
        let needs_line = recorded.is_none() || open.input.is_some() && recorded != Some(hash);
        open.input.into_iter().chain(open.answer).try_for_each(AtomicFile::finish)?;
        if needs_line {
            writer.add(RecordedFile { name: &name, families: &families(file).join(","), hash })?;
        }
        Ok(())
    }

    fn hash_on_disk(&self, file: u64) -> Option<u64> {
        let found = Corpus::find(&[self.file(file, "in")], &Filter::default());
        let input = found.inputs.first().filter(|input| input.regular_file().is_some())?;
        Some(Portion::of(input, u64::MAX).value() as u64)
    }

    fn input_name(&self, file: u64) -> String {
        format!("{}.in", (self.plan.name)(file))
    }

    fn file(&self, file: u64, extension: &str) -> PathBuf {
        self.plan.path.join(format!("{}.{extension}", (self.plan.name)(file)))
    }

    fn answers(&self, file: u64) -> [PathBuf; 2] {
        ANSWER_EXTENSIONS.map(|extension| self.file(file, extension))
    }
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
