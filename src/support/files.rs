//! Tells files from streams and from each other, and names the file in a failure to write.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// What results and messages call standard input.
pub(crate) const STDIN_NAME: &str = "<stdin>";

/// Whether `path` is `-`, which stands for a standard stream.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether `path` can only be written on: it cannot be replaced, read back or given a run file.
pub(crate) fn is_stream(path: &Path) -> bool {
    // These look like a regular file when the shell has redirected them to one.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    is_standard_stream(path)
        || descriptors.iter().any(|descriptor| path.starts_with(descriptor))
        || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Whether what is written to `path` ends up in a regular file, where no reader can hold it up.
pub(crate) fn leads_to_file(path: &Path) -> bool {
    if is_standard_stream(path) { Path::new("/dev/stdout") } else { path }.is_file()
}

/// `error` with the name of what could not be written. The kind stays, to tell a closed pipe.
pub(crate) fn write_failure(path: &Path, error: &io::Error) -> io::Error {
    let name = if is_standard_stream(path) { Path::new("standard output") } else { path };
    io::Error::new(error.kind(), format!("cannot write {}: {error}", name.display()))
}

/// Whether `path` still leads to the open `file`. Only Unix can tell; elsewhere it is assumed.
pub(crate) fn is_named_by(file: &File, path: &Path) -> bool {
    #[cfg(unix)]
    {
        let open = file.metadata().map(|found| FileId::from_metadata(&found));
        open.is_ok_and(|open| {
            fs::metadata(path).is_ok_and(|found| FileId::from_metadata(&found) == open)
        })
    }

    #[cfg(not(unix))]
    {
        let _ = (file, path);
        true
    }
}

/// What the names of one regular file or folder have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

impl FileId {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(|found| found.is_file() || found.is_dir());
        #[cfg(unix)]
        return found.as_ref().map(Self::from_metadata);
        #[cfg(not(unix))]
        return found.and_then(|_| fs::canonicalize(path).ok()).map(Self);
    }

    #[cfg(unix)]
    fn from_metadata(found: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self((found.dev(), found.ino()))
    }
}

/// Whether `name` can begin a file's name without hiding the file or leading out of its folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_forbidden = |character: char| character.is_control() || "/\\:".contains(character);
    !name.is_empty() && !name.starts_with(['.', '-']) && !name.contains(is_forbidden)
}

/// Raises the limit on open files, as far as the system allows, to make room for `count` more.
pub(crate) fn allow_open_files(count: usize) {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        let limit = getrlimit(Resource::Nofile);
        let wanted = count as u64 + 64;
        let current =
            limit.current.map(|soft| soft.max(wanted.min(limit.maximum.unwrap_or(wanted))));
        // If this is refused, opening a file says so.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }

    #[cfg(not(unix))]
    let _ = count;
}

/// Closes `file`. NFS reports a full quota only then, and dropping the file would hide that.
pub(crate) fn close(file: File) -> io::Result<()> {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library ignores the result of `close`")]
    // SAFETY: `into_raw_fd` gives up the descriptor, so it is open and nothing else closes it.
    if unsafe { libc::close(std::os::fd::IntoRawFd::into_raw_fd(file)) } != 0 {
        return Err(io::Error::last_os_error());
    }

    #[cfg(not(unix))]
    drop(file);
    Ok(())
}

/// Whether a file or folder among programs is hidden, or was left there by running one.
pub(crate) fn is_litter(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__pycache__"
}

/// The files below `folder` in order, without [litter](is_litter).
pub(crate) fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(|entry| !is_litter(entry.file_name()));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}
