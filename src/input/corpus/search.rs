//! Finds the inputs in a folder or an archive.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::archive;
use super::filter::Filter;
use super::input::{Input, NOT_A_FILE, Origin};
use super::names::{Role, answer_names, has_extension, is_hidden, role};
use super::order::natural;
use crate::input::parse::{Buffer, Reader};

pub(super) struct Search<'a> {
    root: &'a Path,
    filter: &'a Filter,
    inputs: Vec<Input>,
    passed_over: u64,
    buffer: Buffer,
}

impl<'a> Search<'a> {
    pub(super) fn new(root: &'a Path, filter: &'a Filter) -> Self {
        Self { root, filter, inputs: Vec::new(), passed_over: 0, buffer: Buffer::default() }
    }

    /// The inputs in natural order, and how many files were passed over.
    pub(super) fn finish(mut self) -> (Vec<Input>, u64) {
        fn bytes(input: &Input) -> &[u8] {
            input.path.as_os_str().as_encoded_bytes()
        }
        self.inputs.sort_unstable_by(|a, b| natural(bytes(a), bytes(b)));
        (self.inputs, self.passed_over)
    }

    pub(super) fn folder(&mut self) {
        let walk = WalkDir::new(self.root).follow_links(true).min_depth(1).into_iter();
        for found in walk.filter_entry(|entry| !is_hidden(entry.file_name())) {
            let entry = match found {
                Ok(entry) => entry,
                Err(error) => {
                    self.unreachable(&error);
                    continue;
                }
            };
            let kind = entry.file_type();
            let path = entry.into_path();
            if kind.is_file() && has_extension(&path, "zip") {
                self.archive(&path);
            } else if kind.is_file() {
                self.consider(role(&path, Path::exists), Input { path, origin: Origin::File });
            } else if !kind.is_dir() {
                // Opening a pipe would wait for ever.
                match role(&path, Path::exists) {
                    Role::Unknown => self.passed_over += 1,
                    role => self.consider(role, Input::broken(path, NOT_A_FILE)),
                }
            }
        }
    }

    fn unreachable(&mut self, error: &walkdir::Error) {
        let path = error.path().unwrap_or(self.root).to_owned();
        let cause = match error.io_error() {
            None => "the link loops back to a folder above it".to_owned(),
            Some(cause) if path.is_symlink() => format!("the link leads nowhere: {cause}"),
            Some(cause) => cause.to_string(),
        };
        if error.depth() > 0 && path.file_name().is_some_and(is_hidden) {
            return;
        }
        if path.is_dir() {
            self.unsearchable(path, cause);
        } else {
            self.consider(role(&path, Path::exists), Input::broken(path, cause));
        }
    }

    /// Reports a folder or an archive whose files are unknown.
    fn unsearchable(&mut self, path: PathBuf, cause: String) {
        if path == self.root || !self.filter.excludes(self.root, &path) {
            self.inputs.push(Input::broken(path, cause));
        }
    }

    pub(super) fn archive(&mut self, archive: &Path) {
        let mut files: HashMap<PathBuf, Input> = HashMap::new();
        let listed = archive::list(archive, |name, entry| {
            if name
                .components()
                .any(|part| matches!(part, Component::Normal(part) if is_hidden(part)))
            {
                return;
            }
            // Joining would let an absolute name replace the archive's.
            let mut path = archive.as_os_str().to_owned();
            path.extend(["/".as_ref(), name.as_os_str()]);
            let input = match entry {
                _ if files.contains_key(&name) => {
                    Input::broken(path.into(), "the archive has two entries with this name")
                }
                Ok(entry) => Input {
                    path: path.into(),
                    origin: Origin::Entry { entry: entry.into(), answer: None },
                },
                Err(cause) => Input::broken(path.into(), cause),
            };
            files.insert(name, input);
        });
        if let Err(cause) = listed {
            self.unsearchable(archive.to_owned(), cause);
        }
        for (name, input) in &files {
            let mut input = input.clone();
            if let Origin::Entry { answer, .. } = &mut input.origin {
                *answer =
                    answer_names(name).find_map(|answer| files.get(&answer)).cloned().map(Box::new);
            }
            self.consider(role(name, |other| files.contains_key(other)), input);
        }
    }

    fn consider(&mut self, role: Role, input: Input) {
        if role == Role::Answer || !self.filter.admits(self.root, &input.path) {
            return;
        }
        // A file that cannot be read might be an input, so it is kept to be reported.
        if role == Role::Input || self.starts_like_input(&input).unwrap_or(true) {
            self.inputs.push(input);
        } else {
            self.passed_over += 1;
        }
    }

    fn starts_like_input(&mut self, input: &Input) -> std::io::Result<bool> {
        let mut reader = Reader::with(input.open()?, None, std::mem::take(&mut self.buffer));
        let verdict = reader.starts_like_input();
        self.buffer = reader.into_buffer();
        verdict
    }
}
