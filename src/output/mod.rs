//! Writes results so that a failure names its file and leaves nothing half done.

mod identity;
mod live;
mod whole;

use std::io;
use std::path::Path;

pub(crate) use identity::{FileId, ensure_not_input};
pub(crate) use live::{LiveOutput, Published};
pub(crate) use whole::{WholeFile, abandon_unfinished};

/// Whether `path` is `-`, which stands for a standard stream.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `error` with the name of what could not be written. The kind stays, to tell a closed pipe.
pub(crate) fn write_failure(path: &Path, error: &io::Error) -> io::Error {
    let name = if is_standard_stream(path) { Path::new("standard output") } else { path };
    io::Error::new(error.kind(), format!("cannot write {}: {error}", name.display()))
}
