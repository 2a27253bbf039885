//! What one run reads and writes, so that it writes over none of it.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Output, OutputKind};
use crate::input::corpus::Corpus;
use crate::support::files::{FileId, is_standard_stream, is_stream};

type Paths<'a> = Box<dyn Iterator<Item = PathBuf> + Send + 'a>;

/// Hands out the [`Output`]s of one run. Tell it first which files the run needs.
#[derive(Default)]
pub(crate) struct OutputGuard<'a> {
    /// Files to protect, with what they are. A corpus may have millions, so they are looked up
    /// only when an output turns out to exist already.
    pending: Vec<(&'static str, Paths<'a>)>,
    protected: HashMap<FileId, &'static str>,
    /// The outputs so far, by their paths without links.
    claimed: HashMap<PathBuf, OutputKind>,
    /// The last output's folder, as given and without links. Most outputs share it.
    last_folder: Option<(PathBuf, PathBuf)>,
}

impl<'a> OutputGuard<'a> {
    /// A guard for a run that reads `corpus`, and its answer files if `with_answers`.
    pub(crate) fn reading(corpus: &'a Corpus, with_answers: bool) -> Self {
        let mut guard = Self::default();
        guard.protect_inputs(corpus.files(with_answers));
        guard
    }

    /// Protects files that the run reads, under every name that they have.
    pub(crate) fn protect_inputs(&mut self, paths: impl Iterator<Item = PathBuf> + Send + 'a) {
        self.pending.push(("an input of this run", Box::new(paths)));
    }

    /// Protects the programs that the run starts, and the files that their commands name.
    pub(crate) fn protect_programs(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let files = paths.into_iter().filter_map(|path| FileId::of(&path));
        self.protected.extend(files.map(|id| (id, "part of a program that is being run")));
    }

    /// Permission to write `path`, or the reason why that would destroy something.
    pub(crate) fn claim(&mut self, path: &Path, kind: OutputKind) -> io::Result<Output> {
        let output = self.claim_distinct(path, kind)?;
        if is_stream(path) {
            return Ok(output);
        }
        let place = self.without_links(path);
        match self.claimed.insert(place, kind) {
            None => Ok(output),
            Some(other) => Err(io::Error::other(format!(
                "{} cannot be both {} and {}; choose another name for one",
                path.display(),
                other.description(),
                kind.description()
            ))),
        }
    }

    /// Like [`Self::claim`], for one of any number of paths that are known to differ from all the
    /// run's other outputs. It is not remembered, so memory does not grow with them.
    pub(crate) fn claim_distinct(&mut self, path: &Path, kind: OutputKind) -> io::Result<Output> {
        let output = Output { path: path.to_owned(), kind };
        if let Some(role) = self.role_of(path) {
            return Err(output.refusal(role));
        }
        if !is_stream(path) {
            output.check_existing_file()?;
        }
        Ok(output)
    }

    /// Claims the answer file of each input of `corpus` that can have one, in a mirror of their
    /// tree in `folder`.
    pub(crate) fn claim_answers(
        &mut self,
        corpus: &Corpus,
        folder: &Path,
    ) -> anyhow::Result<Vec<Option<Output>>> {
        let claim = |path: Option<PathBuf>| path.map(|path| self.claim(&path, OutputKind::Answer));
        let outputs = corpus.mirror(folder)?.into_iter().map(claim).map(Option::transpose);
        Ok(outputs.collect::<io::Result<_>>()?)
    }

    /// What the file at `path` is to this run, if it is protected.
    pub(super) fn role_of(&mut self, path: &Path) -> Option<&'static str> {
        let id = FileId::of(path).filter(|_| !is_standard_stream(path))?;
        for (role, paths) in self.pending.drain(..) {
            self.protected.extend(paths.filter_map(|path| Some((FileId::of(&path)?, role))));
        }
        self.protected.get(&id).copied()
    }

    fn without_links(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name), false) =
            (path.parent(), path.file_name(), path.is_symlink())
        else {
            return resolve(path);
        };
        self.last_folder.take_if(|(given, _)| given != folder);
        let (_, resolved) =
            self.last_folder.get_or_insert_with(|| (folder.into(), resolve(folder)));
        resolved.join(name)
    }
}

/// Like [`fs::canonicalize`], for a path whose last parts need not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in Path::new(".").join(path).components() {
        resolved.push(part);
        match fs::canonicalize(&resolved) {
            Ok(existing) => resolved = existing,
            Err(_) if part == Component::ParentDir => _ = resolved.pop() && resolved.pop(),
            Err(_) => {}
        }
    }
    resolved
}
