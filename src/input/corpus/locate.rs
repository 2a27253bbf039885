//! What one PATH stands for.
//!
//! Besides the paths on the disk, every name that results give an input is a PATH: one that goes
//! on into an archive, and one that had to be escaped to be printed.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::archive::{Archive, RecentTars, lookup_key};
use super::input::{Input, Origin};
use super::listing::Listing;
use super::names::{is_archive, path_from_bytes};
use crate::support::files::{STDIN_NAME, is_standard_stream};

pub(super) enum Location<'a> {
    Input(Input),
    Folder,
    /// A folder in an archive, which is empty for the whole archive.
    InArchive(&'a Archive, PathBuf),
}

/// The archive that any locator has listed last. It is set up by [`remember_latest_archive`].
static LATEST: OnceLock<Mutex<Option<ListedArchive>>> = OnceLock::new();

struct ListedArchive {
    file: PathBuf,
    archive: Arc<Archive>,
}

/// From now on, searches of the same archive in a row unpack it only once. It then stays unpacked
/// until the process ends, so this is for a command and not for the library.
pub(crate) fn remember_latest_archive() {
    LATEST.get_or_init(Mutex::default);
}

fn open_archive(file: &Path, recent_tars: &RecentTars) -> Arc<Archive> {
    let open = || Arc::new(Archive::open(file, recent_tars));
    let Some(latest) = LATEST.get() else { return open() };
    let mut latest = latest.lock();
    latest.take_if(|listed| listed.file != file);
    let listed = latest.get_or_insert_with(|| ListedArchive { file: file.into(), archive: open() });
    listed.archive.clone()
}

#[derive(Default)]
pub(super) struct Locator {
    /// Each is listed once, however many PATHs lead into it.
    archives: HashMap<PathBuf, Arc<Archive>>,
    recent_tars: RecentTars,
    has_stdin: bool,
    listing: Listing,
}

impl Locator {
    /// A locator that is quick for each of `paths`, however many they are.
    pub(super) fn for_each_of(paths: &[PathBuf]) -> Self {
        Self { listing: Listing::around(paths), ..Self::default() }
    }

    pub(super) fn locate(&mut self, path: &Path) -> Location<'_> {
        let known = self.listing.known_of(path);
        if known.is_plain {
            return Location::Input(Input { path: path.to_owned(), origin: Origin::File(known) });
        }
        let origin = match fs::metadata(path) {
            _ if is_standard_stream(path) => match std::mem::replace(&mut self.has_stdin, true) {
                false => Origin::Stdin,
                true => Origin::Broken("standard input is given twice".into()),
            },
            Ok(found) if found.is_dir() => return Location::Folder,
            Ok(found) if !found.is_file() => Origin::Stream,
            Ok(_) if is_archive(path) => return self.locate_in_archive(path, path),
            Ok(_) => Origin::File(known),
            Err(error) => match archive_above(path) {
                Some(archive) => return self.locate_in_archive(archive, path),
                None => Origin::Broken(error.to_string().into()),
            },
        };
        Location::Input(Input { path: path.to_owned(), origin })
    }

    fn locate_in_archive(&mut self, file: &Path, path: &Path) -> Location<'_> {
        let archive = self
            .archives
            .entry(file.to_owned())
            .or_insert_with(|| open_archive(file, &self.recent_tars));
        let name = lookup_key(path.strip_prefix(file).unwrap_or(path));
        let unescaped = unescape(&name).filter(|_| !archive.has(&name));
        let name = unescaped.unwrap_or(name);
        if name.as_os_str().is_empty() || archive.has_folder(&name) {
            return Location::InArchive(archive, name);
        }
        let cause = archive.fault.as_deref().unwrap_or("the archive has no file of this name");
        Location::Input(archive.input(&name).unwrap_or_else(|| Input::broken(path.into(), cause)))
    }
}

/// The first of `names` from a CSV that still stands for a file.
pub(crate) fn first_existing<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut locator = Locator::default();
    names.find(|&name| {
        let path = undo_printing(Path::new(name)).unwrap_or_else(|| name.into());
        match locator.locate(&path) {
            // A file in a folder that cannot be entered is probably still there.
            Location::Input(Input { origin: Origin::Broken(_), .. }) => {
                fs::exists(&path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
            }
            Location::Input(_) => true,
            Location::Folder | Location::InArchive(..) => false,
        }
    })
}

fn archive_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| is_archive(above) && above.is_file())
}

/// The path that `printed` stands for, if there is nothing at `printed` itself and it is escaped
/// in one of the ways that results are.
pub(super) fn undo_printing(printed: &Path) -> Option<PathBuf> {
    let text = printed.to_str()?;
    let is_there = |path: &Path| path.symlink_metadata().is_ok() || archive_above(path).is_some();
    // A CSV has an apostrophe before a name that a spreadsheet would take for a formula.
    let unquoted = text.strip_prefix('\'');
    if text != STDIN_NAME && unquoted.is_none() && !text.contains("\\x") || is_there(printed) {
        return None;
    }
    if text == STDIN_NAME {
        return Some("-".into());
    }
    let spellings = [text].into_iter().chain(unquoted).map(Path::new);
    spellings
        .flat_map(|path| [Some(path.to_owned()), unescape(path)])
        .flatten()
        .find(|path| is_there(path))
}

/// `path` with each `\xNN` turned back into the byte that was not UTF-8, if it has any.
fn unescape(path: &Path) -> Option<PathBuf> {
    let (first, rest) = path.to_str()?.split_once("\\x")?;
    let mut bytes = first.as_bytes().to_vec();
    for piece in rest.split("\\x") {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match byte.filter(|byte| !byte.is_ascii()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"\\x".iter().chain(piece.as_bytes())),
        }
    }
    Some(path_from_bytes(&bytes))
}
