//! What one run reads and writes, so that it writes over none of it. It also saves a test under a
//! fixed name, such as `failure.in`, without losing the earlier ones.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::take;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::draft::abandon_unfinished;
use super::live::PendingRows;
use super::{AtomicFile, Output, OutputKind};
use crate::input::corpus::Corpus;
use crate::support::files::{FileId, is_standard_stream, is_stream, write_failure};

/// Hands out the [`Output`]s of one run. Tell it first which files the run needs.
#[derive(Default)]
pub(crate) struct OutputGuard(Mutex<Files>);

#[derive(Default)]
struct Files {
    /// Corpora to protect, and whether their answer files are read too. One may have millions of
    /// files, so they are looked up only when an output turns out to exist already.
    pending: Vec<(Arc<Corpus>, bool)>,
    /// How many outputs have turned out to exist.
    searches: usize,
    protected: HashMap<FileId, &'static str>,
    /// The outputs so far, by their paths without links.
    claimed: HashMap<PathBuf, OutputKind>,
    /// The last output's folder, as given and without links. Most outputs share it.
    last_folder: Option<(PathBuf, PathBuf)>,
    /// A contest has one for each problem.
    growing_csvs: Vec<GrowingCsv>,
}

/// A CSV that a run adds rows to.
pub(crate) struct GrowingCsv {
    pub(crate) rows: Weak<Mutex<PendingRows<dyn Write + Send>>>,
    /// Whether another run could read the same input again, and so go on from these rows.
    pub(crate) is_resumable: bool,
}

/// For so many outputs, such as a CSV and its run file, only the inputs that have the output's name
/// or are links are looked up. With more, it is quicker to look up all inputs once.
const MAX_SEARCHES_BY_NAME: usize = 2;

const INPUT: &str = "an input of this run";

impl OutputGuard {
    /// Protects the files of `corpus` under every name that they have.
    pub(crate) fn protect_corpus(&self, corpus: Arc<Corpus>, with_answers: bool) {
        self.0.lock().pending.push((corpus, with_answers));
    }

    /// Protects other files that the run reads.
    pub(crate) fn protect_inputs(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.lock().protect(paths, INPUT);
    }

    /// Protects the programs that the run starts, and the files that their commands name.
    pub(crate) fn protect_programs(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.0.lock().protect(paths, "part of a program that is being run");
    }

    pub(crate) fn watch(&self, csv: GrowingCsv) {
        self.0.lock().growing_csvs.push(csv);
    }

    /// For an interrupted run: leaves whole rows in its CSV and no half-written file, and calls
    /// `end` while nothing more can be written. If there is a CSV, `end` is told whether it can be
    /// resumed.
    pub(crate) fn close(&self, end: impl FnOnce(Option<bool>)) {
        let csvs = std::mem::take(&mut self.0.lock().growing_csvs);
        let rows: Vec<_> = csvs.iter().filter_map(|csv| csv.rows.upgrade()).collect();
        let mut held: Vec<_> = rows.iter().map(|rows| rows.lock()).collect();
        held.iter_mut().for_each(|rows| rows.send());
        let _no_more_drafts = abandon_unfinished();
        end(csvs.last().map(|csv| csv.is_resumable));
    }

    /// Permission to write `path`, or the reason why that would destroy something.
    pub(crate) fn claim(&self, path: &Path, kind: OutputKind) -> io::Result<Output> {
        let output = self.claim_distinct(path, kind)?;
        if is_stream(path) {
            return Ok(output);
        }
        let mut files = self.0.lock();
        let place = files.without_links(path);
        match files.claimed.insert(place, kind) {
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
    pub(crate) fn claim_distinct(&self, path: &Path, kind: OutputKind) -> io::Result<Output> {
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
        &self,
        corpus: &Corpus,
        folder: &Path,
    ) -> anyhow::Result<Vec<Option<Output>>> {
        let claim = |path: Option<PathBuf>| path.map(|path| self.claim(&path, OutputKind::Answer));
        let outputs = corpus.mirror(folder)?.into_iter().map(claim).map(Option::transpose);
        Ok(outputs.collect::<io::Result<_>>()?)
    }

    /// What the file at `path` is to this run, if it is protected.
    fn role_of(&self, path: &Path) -> Option<&'static str> {
        let id = FileId::of(path).filter(|_| !is_standard_stream(path))?;
        let mut files = self.0.lock();
        files.searches += 1;
        let name = only_name(path).filter(|_| files.searches <= MAX_SEARCHES_BY_NAME);
        let pending = if name.is_some() { files.pending.clone() } else { take(&mut files.pending) };
        for (corpus, with_answers) in pending {
            files.protect(corpus.files(with_answers, name.as_deref()), INPUT);
        }
        files.protected.get(&id).copied()
    }
}

impl Files {
    fn protect(&mut self, paths: impl IntoIterator<Item = PathBuf>, role: &'static str) {
        self.protected
            .extend(paths.into_iter().filter_map(|path| Some((FileId::of(&path)?, role))));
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

/// The name of the file that `path` leads to, if it has no other name. A name that is not in ASCII
/// does not count, because some file systems take several spellings of it for the same.
fn only_name(path: &Path) -> Option<Vec<u8>> {
    #[cfg(unix)]
    let has_one_name = std::os::unix::fs::MetadataExt::nlink(&fs::metadata(path).ok()?) == 1;
    #[cfg(not(unix))]
    let has_one_name = false;
    let name = fs::canonicalize(path).ok()?.file_name()?.as_encoded_bytes().to_vec();
    (has_one_name && name.is_ascii()).then_some(name)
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

/// Where a test was saved.
pub(crate) struct SavedTest {
    /// The input. Its answer is beside it, with the extension `ans`.
    pub(crate) path: PathBuf,
    /// Where the input that had this name before is now.
    pub(crate) earlier: Option<PathBuf>,
}

impl OutputGuard {
    /// Fails if [`Self::save_test`] could not write into `folder`. It leaves nothing behind.
    pub(crate) fn ensure_writable(&self, folder: &Path) -> io::Result<()> {
        let existing = folder.ancestors().find(|above| above.symlink_metadata().is_ok());
        let tried = tempfile::tempfile_in(existing.unwrap_or(Path::new(".")));
        tried.map(drop).map_err(|error| write_failure(folder, &error.kind().into()))
    }

    /// Saves `NAME.in` and `NAME.ans` in `folder`, which is created if need be.
    ///
    /// A different test that has these names becomes `NAME-1`, `NAME-2` and so on. If this run
    /// reads that test, or it is a link, it stays, and the new one gets the numbered name instead.
    pub(crate) fn save_test(
        &self,
        folder: &Path,
        name: &str,
        input: &[u8],
        answer: Option<&[u8]>,
    ) -> io::Result<SavedTest> {
        fs::create_dir_all(folder).map_err(|error| write_failure(folder, &error))?;
        // Two runs that save at once take turns, so that neither gets the other's answer. Where a
        // folder cannot be locked, they go on without.
        let _turn = File::open(folder).inspect(|folder| _ = folder.lock());
        let folder = if folder == Path::new(".") { Path::new("") } else { folder };

        let wanted = TestFiles::named(folder, name);
        if wanted.holds(input, answer) {
            return Ok(SavedTest { path: wanted.input.path, earlier: None });
        }
        let spare = TestFiles::first_free(folder, name);
        let must_stay = |path: &Path| path.is_symlink() || self.role_of(path).is_some();
        if wanted.paths().into_iter().any(must_stay) {
            spare.draft(input, answer)?.into_iter().try_for_each(AtomicFile::finish)?;
            return Ok(SavedTest { path: spare.input.path, earlier: None });
        }
        // Nothing is moved until the new test is safely on the disk.
        let drafts = wanted.draft(input, answer)?;
        let had_input = wanted.input.path.is_file();
        for (from, to) in wanted.paths().into_iter().zip(spare.paths()) {
            if from.is_file() {
                fs::rename(from, to).map_err(|error| write_failure(to, &error))?;
            }
        }
        drafts.into_iter().try_for_each(AtomicFile::finish)?;
        Ok(SavedTest { path: wanted.input.path, earlier: had_input.then_some(spare.input.path) })
    }
}

struct TestFiles {
    input: Output,
    answer: Output,
}

impl TestFiles {
    fn named(folder: &Path, name: &str) -> Self {
        let output =
            |extension, kind| Output { path: folder.join(format!("{name}.{extension}")), kind };
        Self {
            input: output("in", OutputKind::TestInput),
            answer: output("ans", OutputKind::Answer),
        }
    }

    fn first_free(folder: &Path, name: &str) -> Self {
        let mut number = 1;
        loop {
            let files = Self::named(folder, &format!("{name}-{number}"));
            if files.paths().iter().all(|path| path.symlink_metadata().is_err()) {
                return files;
            }
            number += 1;
        }
    }

    fn paths(&self) -> [&Path; 2] {
        [&self.input.path, &self.answer.path]
    }

    fn holds(&self, input: &[u8], answer: Option<&[u8]>) -> bool {
        let contents = |path: &Path| path.is_file().then(|| fs::read(path).ok()).flatten();
        contents(&self.input.path).as_deref() == Some(input)
            && contents(&self.answer.path).as_deref() == answer
    }

    /// Writes the files without giving them their names yet.
    fn draft(&self, input: &[u8], answer: Option<&[u8]>) -> io::Result<Vec<AtomicFile>> {
        let files =
            [(&self.input, input)].into_iter().chain(answer.map(|text| (&self.answer, text)));
        files
            .map(|(output, text)| {
                let mut file = output.create()?;
                file.write_all(text)?;
                file.flush().map(|()| file)
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(folder: &Path) -> Vec<String> {
        let describe = |path: PathBuf| {
            format!(
                "{}={}",
                path.file_name().unwrap().display(),
                fs::read_to_string(&path).unwrap()
            )
        };
        let mut files: Vec<_> =
            fs::read_dir(folder).unwrap().map(|entry| describe(entry.unwrap().path())).collect();
        files.sort();
        files
    }

    #[test]
    fn the_latest_keeps_the_name_and_the_others_stay_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let save = |input: &str, answer: Option<&str>| {
            let input = input.as_bytes();
            let answer = answer.map(str::as_bytes);
            OutputGuard::default().save_test(folder.path(), "f", input, answer).unwrap().earlier
        };
        assert_eq!(save("a", Some("A")), None);
        assert_eq!(save("b", Some("B")), Some(folder.path().join("f-1.in")));
        assert_eq!(save("b", Some("B")), None);
        assert_eq!(save("c", None), Some(folder.path().join("f-2.in")));
        assert_eq!(
            contents(folder.path()),
            ["f-1.ans=A", "f-1.in=a", "f-2.ans=B", "f-2.in=b", "f.in=c"]
        );
    }

    #[test]
    fn a_test_that_the_run_reads_is_not_moved() {
        let folder = tempfile::tempdir().unwrap();
        let guard = OutputGuard::default();
        let first = guard.save_test(folder.path(), "f", b"a", None).unwrap();
        guard.protect_inputs([first.path]);
        guard.save_test(folder.path(), "f", b"b", None).unwrap();
        assert_eq!(contents(folder.path()), ["f-1.in=b", "f.in=a"]);
    }
}
