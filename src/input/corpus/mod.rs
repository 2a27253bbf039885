//! Finds, orders, pairs and opens the files that PATHs stand for.

mod archive;
mod contest;
mod entry;
mod filter;
mod input;
mod listing;
mod locate;
mod names;
mod package;

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::parse::{Buffer, Reader};
use crate::support::error::Error;
use crate::support::files::is_stream;
use crate::support::units::counted;
use archive::{Archive, RecentTars};
pub(crate) use contest::{Contest, ContestProblem};
pub(crate) use filter::Filter;
pub(crate) use input::Input;
use input::{NOT_A_FILE, Origin};
use listing::Listing;
pub(crate) use listing::folder_of;
use locate::{Location, Locator, undo_printing};
pub(crate) use locate::{first_existing, remember_latest_archive};
pub(crate) use names::{
    Role, has_extension, is_archive, is_gen_record, role_by_name, test_stem, without_compression,
};
use names::{input_names, is_hidden, natural_order, role};
use package::{Area, Areas};
pub(crate) use package::{PackageLayout, PackageRoot};

/// How a search tells inputs from the other files in a folder or an archive.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Recognition {
    /// By its name, or else by whether it starts like a case of a built-in problem.
    #[default]
    ByNameOrStart,
    /// By its name alone. No file is read, so it works for any problem.
    ByName,
}

/// The inputs of a run.
#[derive(Default)]
pub(crate) struct Corpus {
    /// In the order of the PATHs, and in natural order below each. Each gives at least one result.
    pub(crate) inputs: Vec<Input>,
    /// About patterns that matched nothing.
    pub(crate) warnings: Vec<String>,
    /// The packages that a search of a folder or an archive has come upon.
    pub(crate) packages: Vec<PackageRoot>,
    /// The files in which `gen` has recorded its work, in the folders that were searched.
    pub(super) gen_records: Vec<PathBuf>,
    /// The PATHs that are single inputs. Of several in a row in one folder, it has only the first.
    pub(super) named_files: Vec<PathBuf>,
    /// Whether some PATH was a folder or an archive.
    pub(crate) was_searched: bool,
    /// How many files were not recognised as inputs or answers.
    passed_over: u64,
    /// How many files were left out because they are in a package and are not its tests.
    outside_tests: u64,
    recognition: Recognition,
    /// The folders and archives that the PATHs are, or that they lie in.
    folders: Vec<PathBuf>,
    /// For each PATH, which of `inputs` it stands for.
    ranges: Vec<Range<usize>>,
}

impl Corpus {
    /// What cannot be opened or listed becomes an input that says so when it is read.
    pub(crate) fn find(paths: &[PathBuf], filter: &Filter) -> Self {
        Self::find_with(paths, filter, Recognition::default())
    }

    pub(crate) fn find_with(paths: &[PathBuf], filter: &Filter, recognition: Recognition) -> Self {
        let mut corpus = Self { recognition, ..Self::default() };
        let mut locator = Locator::for_each_of(paths);
        for given in paths {
            let original = undo_printing(given);
            let path = original.as_ref().unwrap_or(given);
            let first = corpus.inputs.len();
            match locator.locate(path) {
                Location::Folder => Search::new(path, filter, &mut corpus).in_folder(),
                Location::InArchive(archive, folder) => {
                    Search::new(path, filter, &mut corpus).in_archive(archive, &folder);
                }
                Location::Input(input) => {
                    let is_in_new_folder = |last: &PathBuf| folder_of(last) != folder_of(path);
                    if corpus.named_files.last().is_none_or(is_in_new_folder) {
                        corpus.folders.push(path.parent().unwrap_or(path).to_owned());
                        corpus.named_files.push(path.clone());
                    }
                    corpus.inputs.push(input);
                }
            }
            corpus.ranges.push(first..corpus.inputs.len());
        }
        corpus.warnings.extend(filter.warnings());
        corpus
    }

    /// The inputs of each PATH.
    pub(crate) fn inputs_by_path(&self) -> impl Iterator<Item = &[Input]> {
        self.ranges.iter().map(|range| &self.inputs[range.clone()])
    }

    /// The deepest folder that the names of all inputs begin with.
    pub(crate) fn common_folder(&self) -> PathBuf {
        let folder_of = |input: &Input| Path::new(&*input.name()).parent().map(Path::to_owned);
        common_prefix(self.inputs.iter().filter_map(folder_of))
    }

    /// Finding nothing is trouble: it is more likely a wrong path than a finished job.
    pub(crate) fn ensure_inputs(&self) -> Result<(), Error> {
        if !self.inputs.is_empty() {
            return Ok(());
        }
        let omissions: String = self.omissions().map(|text| format!(", and {text}")).collect();
        Err(Error::new(format!("found no input{omissions}")))
    }

    /// Which files the searches did not take, as phrases for a summary.
    pub(crate) fn omissions(&self) -> impl Iterator<Item = String> {
        let unrecognised = match self.recognition {
            Recognition::ByNameOrStart => "that did not start like an input",
            Recognition::ByName => "with neither an input's name nor an answer file",
        };
        [(self.passed_over, unrecognised), (self.outside_tests, "of a package besides its tests")]
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, which)| format!("passed over {} {which}", counted(count, "file")))
    }

    /// The files on disk that a run reads, and so must not write. Given an `only_name`, it may
    /// leave out those that cannot be a file which has that name, in ASCII, and no other.
    pub(crate) fn files<'a>(
        &'a self,
        with_answers: bool,
        only_name: Option<&'a [u8]>,
    ) -> impl Iterator<Item = PathBuf> {
        let may_be_it = move |input: &&Input| {
            only_name.is_none_or(|name| input.may_have_file_named(name, with_answers))
        };
        self.inputs.iter().filter(may_be_it).flat_map(move |input| {
            let answer = if with_answers { input.answer() } else { None };
            answer
                .map(|answer| answer.file().to_owned())
                .into_iter()
                .chain([input.file().to_owned()])
        })
    }
}

impl Corpus {
    /// For each input that can be read, its answer's path in a mirror of the tree below the PATHs'
    /// deepest common folder. Fails if two would be the same, or one is taken by something that is
    /// not a file.
    pub(crate) fn mirror(&self, folder: &Path) -> Result<Vec<Option<PathBuf>>> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let common = common_prefix(self.folders.iter().map(|folder| normalised(&here, folder)));

        let mut owners = HashMap::new();
        let mut paths = Vec::with_capacity(self.inputs.len());
        for input in &self.inputs {
            if matches!(input.origin, Origin::Broken(_)) {
                paths.push(None);
                continue;
            }
            let beside = normalised(&here, &input.written_answer());
            let below = beside.strip_prefix(&common).unwrap_or(&beside).components();
            let path = folder.join(
                below.filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>(),
            );
            if let Some(other) = owners.insert(path.clone(), input) {
                bail!(
                    "{} and {} would share the answer file {}",
                    other.name(),
                    input.name(),
                    path.display()
                );
            }
            // Opening a pipe would wait for ever.
            ensure!(!is_stream(&path), "{} is in the way of an answer file", path.display());
            paths.push(Some(path));
        }
        Ok(paths)
    }
}

/// The longest path that all `folders` begin with.
fn common_prefix(mut folders: impl Iterator<Item = PathBuf>) -> PathBuf {
    let mut common = folders.next().unwrap_or_default();
    for folder in folders {
        while !folder.starts_with(&common) && common.pop() {}
    }
    common
}

/// `path` as an absolute path without `.` and `..`, given that the current folder is `here`.
fn normalised(here: &Path, path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    whole
}

/// The search below one PATH, which adds what it finds to a corpus.
pub(super) struct Search<'a> {
    root: &'a Path,
    filter: &'a Filter,
    corpus: &'a mut Corpus,
    /// How many inputs the corpus had before.
    earlier_inputs: usize,
    buffer: Buffer,
}

impl<'a> Search<'a> {
    pub(super) fn new(root: &'a Path, filter: &'a Filter, corpus: &'a mut Corpus) -> Self {
        let earlier_inputs = corpus.inputs.len();
        Self { root, filter, corpus, earlier_inputs, buffer: Buffer::default() }
    }

    /// Searches the root, which is a folder.
    pub(super) fn in_folder(mut self) {
        let whole_root = fs::canonicalize(self.root).unwrap_or_else(|_| self.root.to_owned());
        let mut areas = Areas::new(self.root, &whole_root, self.filter.layouts, &Path::exists);
        let recent_tars = RecentTars::default();
        let mut listing = Listing::default();
        let walk = WalkDir::new(self.root).follow_links(true).min_depth(1).into_iter();
        for found in walk.filter_entry(|entry| !is_hidden(entry.file_name())) {
            let (kind, path) = match found {
                Ok(entry) => {
                    let is_plain_file = entry.file_type().is_file() && !entry.path_is_symlink();
                    listing.add(entry.path().as_os_str().as_encoded_bytes(), is_plain_file);
                    (entry.file_type(), entry.into_path())
                }
                Err(error) => {
                    let path = error.path().unwrap_or(self.root);
                    listing.add(path.as_os_str().as_encoded_bytes(), false);
                    self.add_unreachable(&error, &mut areas);
                    continue;
                }
            };
            if kind.is_dir() {
                // An empty folder counts as a match for the patterns that name it.
                self.filter.admits(self.root, &path);
                continue;
            }
            let area = areas.of_file(&path);
            let role = role(&path, &Path::exists);
            if is_gen_record(&path) {
                self.corpus.gen_records.push(path.clone());
            }
            if !kind.is_file() {
                // Opening a pipe would wait for ever.
                self.consider(Input::broken(path, NOT_A_FILE), role, area);
            } else if is_archive(&path) && area.admits(&path, role) {
                // Listing a tar archive unpacks it, which is wasted on one that is excluded.
                if !self.filter.excludes(self.root, &path) {
                    self.add_archive(&Archive::open(&path, &recent_tars), &path, Path::new(""));
                }
                self.filter.admits(self.root, &path);
            } else {
                self.consider(Input::on_disk(path), role, area);
            }
        }
        for input in &mut self.corpus.inputs[self.earlier_inputs..] {
            if let Origin::File(known) = &mut input.origin {
                *known = listing.known_of(&input.path);
            }
        }
        self.note_packages(&areas, Path::to_owned);
        self.finish();
    }

    fn note_packages(&mut self, areas: &Areas, spelled: impl Fn(&Path) -> PathBuf) {
        let roots = areas.packages().map(|(folder, layout)| PackageRoot {
            path: spelled(folder).components().collect(),
            layout,
        });
        self.corpus.packages.extend(roots);
    }

    /// Searches the root, which is `folder` in `archive`.
    fn in_archive(mut self, archive: &Archive, folder: &Path) {
        self.add_archive(archive, self.root, folder);
        self.finish();
    }

    fn finish(self) {
        fn bytes(input: &Input) -> &[u8] {
            input.path.as_os_str().as_encoded_bytes()
        }
        let found = &mut self.corpus.inputs[self.earlier_inputs..];
        // Numbered tests come out of this quick sort in order, which the second then only confirms.
        found.sort_by_cached_key(|input| {
            let ending = bytes(input).rchunks(size_of::<u128>()).next().unwrap_or_default();
            let ending = ending.iter().fold(0, |key: u128, &byte| key << 8 | u128::from(byte));
            (bytes(input).len(), ending)
        });
        found.sort_unstable_by(|a, b| natural_order(bytes(a), bytes(b)));
        self.corpus.was_searched = true;
        self.corpus.folders.push(self.root.to_owned());
    }

    fn add_archive(&mut self, archive: &Archive, path: &Path, folder: &Path) {
        if let Some(cause) = &archive.fault {
            self.add_unsearchable(path.to_owned(), cause);
        }
        let exists = |name: &Path| archive.has(name);
        let mut areas = Areas::new(folder, folder, self.filter.layouts, &exists);
        let is_hidden_part = |part| matches!(part, Component::Normal(part) if is_hidden(part));
        for name in archive.names() {
            if name.strip_prefix(folder).is_ok_and(|below| !below.components().any(is_hidden_part))
                && let Some(input) = archive.input(name)
            {
                self.consider(input, role(name, &exists), areas.of_file(name));
            }
        }
        self.note_packages(&areas, |root| path.join(root.strip_prefix(folder).unwrap_or(root)));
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
            let area = areas.of_file(&path);
            let role = role(&path, &Path::exists);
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

/// If there is a file at `path`, which ends in `.ans`, and it is the answer of some input on the
/// disk: the answer that `--check` reads for that input.
pub(crate) fn answer_checked_instead_of(path: &Path) -> Option<Input> {
    let target = fs::canonicalize(path).ok()?;
    let mut inputs = input_names(path).chain(input_names(&target)).filter(|input| input.is_file());
    inputs.find_map(|path| Input::on_disk(path).answer())
}

/// Whether `text` begins with the header and the first cell of some problem's case.
pub(crate) fn starts_like_input(text: &[u8]) -> bool {
    Reader::new(text).starts_like_input().unwrap_or(false)
}
