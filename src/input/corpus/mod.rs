//! Finds, orders, pairs and opens the files that PATHs stand for.

mod archive;
mod cases;
mod filter;
mod input;
mod mirror;
mod names;
mod order;
mod search;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use cases::Diagnostics;
pub(crate) use filter::Filter;
pub(crate) use input::Input;
use input::Origin;
use search::Search;

use crate::support::error::Error;
use crate::support::files::is_standard_stream;
use crate::support::units::counted;

#[derive(Default)]
pub(crate) struct Corpus {
    /// In the order of the PATHs, and in natural order below each. Each gives at least one result.
    pub(crate) inputs: Vec<Input>,
    /// Files that were neither named like an input nor began like one.
    pub(crate) passed_over: u64,
    /// Whether some PATH was a folder or an archive.
    pub(crate) was_searched: bool,
    /// For each PATH, the folder or archive that it is, or that it lies in.
    folders: Vec<PathBuf>,
    has_stdin: bool,
}

impl Corpus {
    /// What cannot be opened or listed becomes an input that says so when it is read.
    pub(crate) fn find(paths: &[PathBuf], filter: &Filter) -> Self {
        let mut corpus = Self::default();
        paths.iter().for_each(|path| corpus.add(path, filter));
        corpus
    }

    fn add(&mut self, path: &Path, filter: &Filter) {
        let origin = match fs::metadata(path) {
            _ if is_standard_stream(path) => match std::mem::replace(&mut self.has_stdin, true) {
                false => Origin::Stdin,
                true => Origin::Broken("standard input is given twice".into()),
            },
            Ok(found) if found.is_dir() => return self.search(path, filter, Search::folder),
            Ok(found) if !found.is_file() => Origin::Stream,
            Ok(_) if names::has_extension(path, "zip") => {
                return self.search(path, filter, |search| search.archive(path));
            }
            Ok(_) => Origin::File,
            Err(error) => Origin::Broken(error.to_string().into()),
        };
        self.inputs.push(Input { path: path.to_owned(), origin });
        self.folders.push(path.parent().unwrap_or(path).to_owned());
    }

    fn search<'a>(
        &mut self,
        root: &'a Path,
        filter: &'a Filter,
        run: impl FnOnce(&mut Search<'a>),
    ) {
        let mut search = Search::new(root, filter);
        run(&mut search);
        let (inputs, passed_over) = search.finish();
        if self.inputs.is_empty() {
            self.inputs = inputs;
        } else {
            self.inputs.extend(inputs);
        }
        self.passed_over += passed_over;
        self.was_searched = true;
        self.folders.push(root.to_owned());
    }

    /// Finding nothing is trouble: it is more likely a wrong path than a finished job.
    pub(crate) fn ensure_inputs(&self) -> Result<(), Error> {
        let others = counted(self.passed_over, "other file");
        match (self.inputs.len(), self.passed_over) {
            (0, 0) => Err(Error::new("found no input")),
            (0, _) => {
                Err(Error::new(format!("found no input, and {others} that did not start like one")))
            }
            _ => Ok(()),
        }
    }

    /// The files on disk that a run reads, and so must not write.
    pub(crate) fn files(&self, with_answers: bool) -> impl Iterator<Item = PathBuf> {
        self.inputs
            .iter()
            .flat_map(move |input| {
                let answer = if with_answers { input.answer() } else { None };
                [Some(input.file().to_owned()), answer.map(|answer| answer.file().to_owned())]
            })
            .flatten()
    }
}
