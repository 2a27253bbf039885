//! Tells files from streams and from each other, and names the file in a failure to write.

mod identity;
mod live;

use std::fs;
use std::io;
use std::path::Path;

pub(crate) use identity::{FileId, is_named_by};
pub(crate) use live::{LiveOutput, Published};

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
