//! Recognises one file under its several names.

use std::fs::{self, File};
use std::path::Path;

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
