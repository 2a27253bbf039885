//! What listing a folder tells about its files. Asking the system about each file again would take
//! as long as solving a small test.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

/// A folder is listed if at least so many PATHs in a row lie in it, as `tests/*.in` gives.
const MIN_PATHS: usize = 32;

/// Listing a file costs about this much less than asking about it. So listing is given up in a
/// folder that has more than this many files for each PATH.
const MAX_FILES_PER_PATH: usize = 8;

/// What is known of a regular file without asking the system. The default is nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    /// Whether the file is known not to be a link.
    pub(super) is_plain: bool,
    /// The answer file beside it, if that is known to be its answer and a plain file.
    pub(super) answer: Option<AnswerExtension>,
}

#[derive(Clone, Copy)]
pub(super) enum AnswerExtension {
    Ans,
    Out,
}

impl AnswerExtension {
    fn text(self) -> &'static str {
        match self {
            Self::Ans => "ans",
            Self::Out => "out",
        }
    }

    /// The answer file of `input`, whose name ends in `.in`.
    pub(super) fn beside(self, input: &Path) -> PathBuf {
        input.with_extension(self.text())
    }
}

/// The tests of some folders that have the commonest names, `NAME.in` with `NAME.ans` or `NAME.out`.
#[derive(Default)]
pub(super) struct Listing {
    /// By a hash of the path up to the extension, which takes less memory than the path.
    tests: FxHashMap<u128, TestFiles>,
}

#[derive(Clone, Copy, Default)]
struct TestFiles {
    has_plain_input: bool,
    has_plain_ans: bool,
    has_plain_out: bool,
    /// Whether there is a link or a compressed file that comes before `NAME.out` as the answer.
    has_other_ans: bool,
}

impl Listing {
    /// Lists the folders in which many of `paths` lie.
    pub(super) fn around(paths: &[PathBuf]) -> Self {
        let mut listing = Self::default();
        let runs = paths.chunk_by(|a, b| folder_of(a) == folder_of(b));
        for run in runs.filter(|run| run.len() >= MIN_PATHS) {
            // Without it, each file is simply looked up by itself.
            let _ = listing.add_folder(&run[0], MAX_FILES_PER_PATH * run.len());
        }
        listing
    }

    /// Adds the files beside `member`, unless they are more than `max_files`.
    fn add_folder(&mut self, member: &Path, max_files: usize) -> Option<()> {
        let entries = fs::read_dir(member.with_file_name(".")).ok()?;
        let entries: Vec<_> = entries.take(max_files + 1).collect::<Result<_, _>>().ok()?;
        if entries.len() > max_files {
            return None;
        }
        let mut path = folder_of(member).to_vec();
        let folder_length = path.len();
        for entry in entries {
            path.truncate(folder_length);
            path.extend(entry.file_name().as_encoded_bytes());
            self.add(&path, entry.file_type().is_ok_and(|kind| kind.is_file()));
        }
        Some(())
    }

    /// Takes note of whatever is at `path`. All that its folder holds must be added.
    pub(super) fn add(&mut self, path: &[u8], is_plain_file: bool) {
        let mut note = |stem: &[u8], change: &dyn Fn(&mut TestFiles)| {
            change(self.tests.entry(XxHash3_128::oneshot(stem)).or_default());
        };
        match split_extension(path) {
            (stem, b"in") => note(stem, &|test| test.has_plain_input = is_plain_file),
            (stem, b"out") => note(stem, &|test| test.has_plain_out = is_plain_file),
            (stem, b"ans") if is_plain_file => note(stem, &|test| test.has_plain_ans = true),
            (stem, b"ans") => note(stem, &|test| test.has_other_ans = true),
            (rest, _) => {
                if let (stem, b"ans") = split_extension(rest) {
                    note(stem, &|test| test.has_other_ans = true);
                }
            }
        }
    }

    pub(super) fn known_of(&self, input: &Path) -> Known {
        // A file called just `.in` has no extension to replace.
        let stem = input.as_os_str().as_encoded_bytes().strip_suffix(b".in");
        let stem = stem.filter(|stem| stem.last().is_some_and(|&last| !is_separator(last)));
        let Some(test) = stem.and_then(|stem| self.tests.get(&XxHash3_128::oneshot(stem))) else {
            return Known::default();
        };
        let answer = match test {
            TestFiles { has_plain_ans: true, .. } => Some(AnswerExtension::Ans),
            TestFiles { has_plain_out: true, has_other_ans: false, .. } => {
                Some(AnswerExtension::Out)
            }
            _ => None,
        };
        Known { is_plain: test.has_plain_input, answer }
    }
}

pub(super) fn split_extension(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'.', path).map_or((path, &[]), |dot| (&path[..dot], &path[dot + 1..]))
}

/// `path` up to and with its last separator. It is far quicker than [`Path::parent`].
pub(crate) fn folder_of(path: &Path) -> &[u8] {
    let path = path.as_os_str().as_encoded_bytes();
    &path[..path.iter().rposition(|&byte| is_separator(byte)).map_or(0, |at| at + 1)]
}

fn is_separator(byte: u8) -> bool {
    std::path::is_separator(byte.into())
}
