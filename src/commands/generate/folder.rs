//! Puts the files of a corpus into a folder, each whole or not at all. If the folder has part of
//! the same corpus already, only what is missing is added.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::files::{FileChunk, FilePlan};
use super::record::Record;
use crate::cli::Console;
use crate::input::corpus::{Corpus, Filter};
use crate::input::{Digest, Portion, RecordedFile};
use crate::results::{AtomicFile, OutputGuard, OutputKind};
use crate::support::files::write_failure;
use crate::support::units::{counted, printable};

/// Every extension under which an earlier run may have left an answer.
pub(super) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// Takes the chunks of the files in order.
pub(super) struct Folder<'a> {
    plan: &'a FilePlan<'a>,
    record: &'a Record,
    guard: &'a OutputGuard,
    command: String,
    /// Whether files that are there already may be replaced.
    force: bool,
    /// It is begun with the first whole file, so that a run that could write nothing leaves none.
    record_file: Option<File>,
    open: Option<OpenFile>,
    /// How many inputs were found to differ from what the command makes.
    edited: u64,
}

/// The file that is being made. What the folder has already is `None`.
struct OpenFile {
    input: Option<AtomicFile>,
    answer: Option<AtomicFile>,
    digest: Digest,
}

impl<'a> Folder<'a> {
    /// Unless it has `force`, this fails before anything is written if a file is in the way.
    pub(super) fn create(
        plan: &'a FilePlan,
        record: &'a Record,
        guard: &'a OutputGuard,
        command: String,
        force: bool,
    ) -> Result<Self> {
        let folder =
            Self { plan, record, guard, command, force, record_file: None, open: None, edited: 0 };
        if !force && record.folder.is_dir() {
            record.ensure_continued_by(&folder.command)?;
            let paths = |file| std::iter::once(folder.file(file, "in")).chain(folder.answers(file));
            if let Some(taken) =
                (record.files()..plan.files).flat_map(paths).find(|it| is_taken(it))
            {
                bail!(
                    "{} exists; choose another --out or --prefix, or replace it with --force",
                    taken.display()
                );
            }
        }
        guard.claim_distinct(&record.path, OutputKind::Text)?;
        fs::create_dir_all(&record.folder)
            .map_err(|error| write_failure(&record.folder, &error))?;
        Ok(folder)
    }

    /// The files that lack their input, their answer or their line in the record. `None` if the
    /// corpus is new, and so all do.
    pub(super) fn incomplete_files(&self) -> Option<Vec<u64>> {
        let is_incomplete = |&file: &u64| {
            let mut extensions = std::iter::once("in").chain(self.plan.answer_extension);
            self.record.hash_of(&self.input_name(file)).is_none()
                || extensions.any(|extension| !is_taken(&self.file(file, extension)))
        };
        let is_continued = self.record.exists() && !self.force;
        is_continued.then(|| (0..self.plan.files).filter(is_incomplete).collect())
    }

    /// Tells what became of the folder, which has got so many `new_files`.
    pub(super) fn summarise(&self, new_files: u64, console: &Console) {
        let Self { plan, record, .. } = self;
        if new_files < plan.files {
            let kept = counted(plan.files - new_files, "file");
            console.say(format_args!("kept {kept} that the folder already had"));
        }
        if self.edited > 0 {
            console.warn(format_args!(
                "{} in the folder differed from what this command makes, and got no new answer \
                 file; --force replaces every file",
                counted(self.edited, "input")
            ));
        }
        if self.force && record.files() > plan.files {
            console.warn(
                "files of the earlier corpus that are not replaced stay, and are no longer recorded",
            );
        }
        let path = record.path.to_string_lossy();
        console.say(format_args!("the command is recorded in {}", printable(&path)));
    }

    /// Tells whether `chunk` belongs to an input that the folder did not have.
    pub(super) fn add(&mut self, chunk: &FileChunk) -> Result<bool> {
        let mut open = self.open.take().map_or_else(|| self.begin(chunk.file), Ok)?;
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

    fn begin(&self, file: u64) -> Result<OpenFile> {
        let may_exist = !self.force && file < self.record.files();
        let create = |extension: Option<&str>, kind| -> Result<_> {
            let path = extension.map(|extension| self.file(file, extension));
            let wanted = path.filter(|path| !(may_exist && is_taken(path)));
            Ok(wanted.map(|path| self.guard.claim_distinct(&path, kind)?.create()).transpose()?)
        };
        Ok(OpenFile {
            input: create(Some("in"), OutputKind::TestInput)?,
            answer: create(self.plan.answer_extension, OutputKind::Answer)?,
            digest: Digest::default(),
        })
    }

    fn finish(&mut self, file: u64, mut open: OpenFile) -> Result<()> {
        let Self { plan, record, force, .. } = *self;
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
        let record_file = match &mut self.record_file {
            Some(file) => file,
            none => none.insert(record.begin(&self.command, force, self.guard)?),
        };
        // An answer to the input that is replaced would be wrong from now on.
        for stale in stale_answers.iter().flatten() {
            self.guard.claim_distinct(stale, OutputKind::Answer)?.remove()?;
        }
        let needs_line = recorded.is_none() || open.input.is_some() && recorded != Some(hash);
        open.input.into_iter().chain(open.answer).try_for_each(AtomicFile::finish)?;
        if needs_line {
            let families = &(plan.families)(file).join(",");
            record.append(record_file, RecordedFile { name: &name, families, hash })?;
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
        self.record.folder.join(format!("{}.{extension}", (self.plan.name)(file)))
    }

    fn answers(&self, file: u64) -> [PathBuf; 2] {
        ANSWER_EXTENSIONS.map(|extension| self.file(file, extension))
    }
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
