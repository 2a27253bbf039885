//! Temporary folders that are removed even when gridmill is interrupted.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use parking_lot::Mutex;
use tempfile::TempDir;

/// The folders that exist now, or `None` once gridmill has been interrupted.
static LIVE: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

/// A new, empty and private folder with an absolute path. It is removed when this is dropped.
pub(crate) struct ScratchFolder(TempDir);

impl ScratchFolder {
    pub(crate) fn new() -> io::Result<Self> {
        let mut live = LIVE.lock();
        let live = live.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let folder = private_folder("gridmill-", &env::temp_dir())?;
        live.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        // The folder stays on the list until it is gone, in case the process ends in between.
        let _ = fs::remove_dir_all(self.path());
        if let Some(live) = LIVE.lock().as_mut() {
            live.retain(|path| path != self.path());
        }
    }
}

/// A new folder in `parent` that only this user can open, since it may hold secret tests.
pub(crate) fn private_folder(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(parent)
}

/// A process that ends by a signal runs no destructors, so it calls this first.
pub(super) fn remove_all() {
    for path in LIVE.lock().take().into_iter().flatten() {
        let _ = fs::remove_dir_all(path);
    }
}
