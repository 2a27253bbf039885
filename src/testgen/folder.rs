//! Generated files on disk, each whole or not at all.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::files::Piece;
use crate::results::output::{AtomicFile, OutputGuard, OutputKind};
use crate::support::files::write_failure;

/// Every extension under which an earlier run may have left an answer.
pub(crate) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

/// Takes pieces in order.
pub(crate) struct Folder<'a> {
    path: &'a Path,
    /// A file's name without its extension.
    stem: &'a (dyn Fn(u64) -> String + Sync),
    answer_extension: Option<&'a str>,
    replaces: bool,
    guard: OutputGuard<'a>,
    /// The input that is being written, and its answer.
    open: Option<(AtomicFile, Option<AtomicFile>)>,
}

impl<'a> Folder<'a> {
    /// Fails before anything is written if one of the `files` is there, unless it `replaces` them.
    pub(crate) fn create(
        path: &'a Path,
        files: u64,
        stem: &'a (dyn Fn(u64) -> String + Sync),
        answer_extension: Option<&'a str>,
        replaces: bool,
    ) -> Result<Self> {
        let guard = OutputGuard::default();
        let folder = Self { path, stem, answer_extension, replaces, guard, open: None };
        if !replaces && path.is_dir() {
            let mut paths = (0..files).flat_map(|file| {
                folder.answers(file).into_iter().chain([folder.file(file, "in")]).rev()
            });
            if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
                bail!(
                    "{} exists; choose another --out, or replace it with --force",
                    taken.display()
                );
            }
        }
        fs::create_dir_all(path).map_err(|error| write_failure(path, &error))?;
        Ok(folder)
    }

    pub(crate) fn add(&mut self, piece: &Piece) -> Result<()> {
        let (mut input, mut answer) = match self.open.take() {
            Some(open) => open,
            None => {
                let answer_extension = self.answer_extension;
                let mut create = |extension, kind| {
                    self.guard.claim_distinct(&self.file(piece.file, extension), kind)?.create()
                };
                let input = create("in", OutputKind::TestInput)?;
                let answer =
                    answer_extension.map(|extension| create(extension, OutputKind::Answer));
                (input, answer.transpose()?)
            }
        };
        input.write_all(&piece.input)?;
        answer.as_mut().map_or(Ok(()), |answer| answer.write_all(&piece.output))?;
        if !piece.ends_file {
            self.open = Some((input, answer));
            return Ok(());
        }
        // An answer to the input that is replaced would be wrong from now on.
        if self.replaces {
            for stale in self.answers(piece.file) {
                self.guard.claim_distinct(&stale, OutputKind::Answer)?.remove()?;
            }
        }
        input.finish()?;
        Ok(answer.map_or(Ok(()), AtomicFile::finish)?)
    }

    fn file(&self, file: u64, extension: &str) -> PathBuf {
        self.path.join(format!("{}.{extension}", (self.stem)(file)))
    }

    fn answers(&self, file: u64) -> [PathBuf; 2] {
        ANSWER_EXTENSIONS.map(|extension| self.file(file, extension))
    }
}
