//! Finds the inputs in a folder or an archive.

use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::archive::Archive;
use super::filter::Filter;
use super::input::{Input, NOT_A_FILE, Origin};
use super::names::{Role, is_gen_record, is_hidden, is_tar, is_zip, role};
use super::order::natural;
use super::package::{Area, Areas};
use super::{Corpus, Recognition};
use crate::input::parse::{Buffer, Reader};

/// The search below one PATH, which adds what it finds to a corpus.
pub(super) struct Search<'a> {
    root: &'a Path,
    filter: &'a Filter,
    corpus: &'a mut Corpus,
    /// How many inputs and warnings the corpus had before.
    earlier: (usize, usize),
    buffer: Buffer,
}

impl<'a> Search<'a> {
    pub(super) fn new(root: &'a Path, filter: &'a Filter, corpus: &'a mut Corpus) -> Self {
        let earlier = (corpus.inputs.len(), corpus.warnings.len());
        Self { root, filter, corpus, earlier, buffer: Buffer::default() }
    }

    /// Searches the root, which is a folder.
    pub(super) fn in_folder(mut self) {
        let whole_root = fs::canonicalize(self.root).unwrap_or_else(|_| self.root.to_owned());
        let mut areas = Areas::new(self.root, &whole_root, &Path::exists);
        let walk = WalkDir::new(self.root).follow_links(true).min_depth(1).into_iter();
        for found in walk.filter_entry(|entry| !is_hidden(entry.file_name())) {
            let (kind, path) = match found {
                Ok(entry) => (entry.file_type(), entry.into_path()),
                Err(error) => {
                    self.add_unreachable(&error, &mut areas);
                    continue;
                }
            };
            if kind.is_dir() {
                // An empty folder counts as a match for the patterns that name it.
                self.filter.admits(self.root, &path);
                continue;
            }
            let (area, role) = (areas.of_file(&path), role(&path, &Path::exists));
            if !kind.is_file() {
                // Opening a pipe would wait for ever.
                self.consider(Input::broken(path, NOT_A_FILE), role, area);
            } else if is_zip(&path) && area.admits(&path, role) {
                self.add_archive(&Archive::open(&path), &path, Path::new(""));
            } else {
                self.consider(Input { path, origin: Origin::File }, role, area);
            }
        }
        self.finish();
    }

    /// Searches the root, which is `folder` in `archive`.
    pub(super) fn in_archive(mut self, archive: &Archive, folder: &Path) {
        self.add_archive(archive, self.root, folder);
        self.finish();
    }

    fn finish(self) {
        fn bytes(input: &Input) -> &[u8] {
            input.path.as_os_str().as_encoded_bytes()
        }
        let (inputs, warnings) = self.earlier;
        self.corpus.inputs[inputs..].sort_unstable_by(|a, b| natural(bytes(a), bytes(b)));
        self.corpus.warnings[warnings..].sort();
        self.corpus.was_searched = true;
        self.corpus.folders.push(self.root.to_owned());
    }

    fn add_archive(&mut self, archive: &Archive, path: &Path, folder: &Path) {
        if let Some(cause) = &archive.fault {
            self.add_unsearchable(path.to_owned(), cause);
        }
        let exists = |name: &Path| archive.has(name);
        let mut areas = Areas::new(folder, folder, &exists);
        let is_hidden_part = |part| matches!(part, Component::Normal(part) if is_hidden(part));
        for name in archive.names() {
            if name.strip_prefix(folder).is_ok_and(|below| !below.components().any(is_hidden_part))
                && let Some(input) = archive.input(name)
            {
                self.consider(input, role(name, &exists), areas.of_file(name));
            }
        }
    }

    fn add_unreachable(&mut self, error: &walkdir::Error, areas: &mut Areas) {
        let path = error.path().unwrap_or(self.root).to_owned();
        let cause = match error.io_error() {
            None => "the link loops back to a folder above it".to_owned(),
            Some(cause) if path.is_symlink() => format!("the link leads nowhere: {cause}"),
            Some(cause) => cause.to_string(),
        };
        if error.depth() > 0 && path.file_name().is_some_and(is_hidden) {
            return;
        }
        if !path.is_dir() {
            let (area, role) = (areas.of_file(&path), role(&path, &Path::exists));
            self.consider(Input::broken(path, cause), role, area);
        } else if areas.of(&path) != Area::NotTests {
            self.add_unsearchable(path, &cause);
        }
    }

    /// Reports a folder or an archive whose files are unknown.
    fn add_unsearchable(&mut self, path: PathBuf, cause: &str) {
        if path == self.root || !self.filter.excludes(self.root, &path) {
            self.corpus.inputs.push(Input::broken(path, cause));
        }
    }

    /// Decides whether a file is an input. `role` is what its name says.
    fn consider(&mut self, input: Input, role: Role, area: Area) {
        // The filter sees every file, so that it knows which patterns match nothing.
        let is_wanted = self.filter.admits(self.root, &input.path);
        if role == Role::Unknown && area.may_hold_tests() && is_tar(&input.path) {
            return self.warn_of_tar(&input);
        }
        if !is_wanted || role == Role::Answer {
            return;
        }
        if area.admits(&input.path, role) && (role == Role::Input || self.may_be_input(&input)) {
            self.corpus.inputs.push(input);
        } else if !is_gen_record(&input.path) {
            match area {
                Area::NoPackage => self.corpus.passed_over += 1,
                _ => self.corpus.outside_tests += 1,
            }
        }
    }

    /// Reading it would change the corpus of a folder that earlier runs have recorded.
    fn warn_of_tar(&mut self, tar: &Input) {
        if !self.filter.excludes(self.root, &tar.path) {
            let rule = "a tar archive is read only when it is named as a PATH";
            self.corpus.warnings.push(format!("{} is not read: {rule}", tar.name()));
        }
    }

    /// For a file whose name does not tell. One that cannot be read is kept, to be reported.
    fn may_be_input(&mut self, input: &Input) -> bool {
        match &input.origin {
            Origin::Broken(cause) => **cause != *NOT_A_FILE,
            _ if self.corpus.recognition == Recognition::ByName => false,
            _ => self.starts_like_input(input).unwrap_or(true),
        }
    }

    fn starts_like_input(&mut self, input: &Input) -> std::io::Result<bool> {
        let mut reader = Reader::with(input.open()?, None, std::mem::take(&mut self.buffer));
        let verdict = reader.starts_like_input();
        self.buffer = reader.into_buffer();
        verdict
    }
}
