//! Finds, orders, pairs and opens the files that PATHs stand for.

mod archive;
mod cases;
mod filter;
mod input;
mod locate;
mod mirror;
mod names;
mod order;
mod package;
mod search;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use cases::{Diagnostics, starts_like_input};
pub(crate) use filter::Filter;
pub(crate) use input::Input;
use locate::{Location, Locator, undo_printing};
pub(crate) use names::{Role, role_by_name, test_stem};
use search::Search;

use crate::support::error::Error;
use crate::support::units::counted;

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
    /// About tar archives that were not read, and patterns that matched nothing.
    pub(crate) warnings: Vec<String>,
    /// Whether some PATH was a folder or an archive.
    pub(crate) was_searched: bool,
    /// How many files were not recognised as inputs or answers.
    passed_over: u64,
    /// How many files were left out because they are in a package and are not its tests.
    outside_tests: u64,
    recognition: Recognition,
    /// For each PATH, the folder or archive that it is, or that it lies in.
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
        let mut locator = Locator::default();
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
                    corpus.inputs.push(input);
                    corpus.folders.push(path.parent().unwrap_or(path).to_owned());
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
        mirror::common_prefix(self.inputs.iter().filter_map(folder_of))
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

    /// The files on disk that a run reads, and so must not write.
    pub(crate) fn files(&self, with_answers: bool) -> impl Iterator<Item = PathBuf> + Send {
        self.inputs
            .iter()
            .flat_map(move |input| {
                let answer = if with_answers { input.answer() } else { None };
                [Some(input.file().to_owned()), answer.map(|answer| answer.file().to_owned())]
            })
            .flatten()
    }
}
