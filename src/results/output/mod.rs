//! The only way to write a file, so that no command destroys what is not its own.
//!
//! A writer asks an [`OutputGuard`] for an [`Output`], and says which [`OutputKind`] it is. Only
//! an `Output` can open a file for writing. The guard refuses a path if
//!
//! - this run reads or executes that file,
//! - this run already writes something else there,
//! - another run is still writing it, or
//! - it holds something other than an earlier output of the same kind.

mod atomic;
mod draft;
mod guard;
mod kind;
mod saved_test;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub(crate) use atomic::AtomicFile;
pub(crate) use draft::abandon_unfinished;
pub(crate) use guard::OutputGuard;
pub(crate) use kind::OutputKind;
pub(crate) use saved_test::SavedTest;

use crate::support::files::{is_named_by, is_standard_stream, is_stream, write_failure};

/// Permission to write one path. Nothing on the disk changes until one of its methods is called.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    path: PathBuf,
    kind: OutputKind,
}

impl Output {
    /// Standard output, which needs no guard.
    pub(crate) fn stdout() -> Self {
        Self { path: "-".into(), kind: OutputKind::Text }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Begins a file that takes this path only when it is finished.
    pub(crate) fn create(&self) -> io::Result<AtomicFile> {
        AtomicFile::create(self)
    }

    /// Writes the whole file in one step.
    pub(crate) fn save(&self, contents: &[u8]) -> io::Result<()> {
        let mut file = self.create()?;
        file.write_all(contents)?;
        file.finish()
    }

    /// Creates the folders that lead to this path.
    pub(crate) fn create_folders(&self) -> io::Result<()> {
        let created = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        created.map_err(|error| write_failure(&self.path, &error))
    }

    /// Removes an earlier output from this path, and tells whether there was one.
    pub(crate) fn remove(&self) -> io::Result<bool> {
        if is_stream(&self.path) {
            return Ok(false);
        }
        let Some(_lock) = self.check_existing_file()? else { return Ok(false) };
        fs::remove_file(&self.path).map_err(|error| write_failure(&self.path, &error))?;
        Ok(true)
    }

    /// Opens a regular file, with its contents intact, for a run that adds to it over time.
    /// Every other writer is refused until the file is closed.
    pub(crate) fn open_locked(&self) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        loop {
            let file =
                options.open(&self.path).map_err(|error| write_failure(&self.path, &error))?;
            self.ensure_not_busy(file.try_lock())?;
            // Another run may have renamed its own file onto the path before the lock was taken.
            if is_named_by(&file, &self.path) {
                return Ok(file);
            }
        }
    }

    /// Opens a path that [`is_stream`]: standard output, a pipe or a device.
    pub(crate) fn open_stream(&self) -> io::Result<Box<dyn Write + Send>> {
        if is_standard_stream(&self.path) {
            return Ok(Box::new(io::stdout()));
        }
        match File::options().append(true).open(&self.path) {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) => Err(write_failure(&self.path, &error)),
        }
    }

    /// Fails if a file is at this path that must not be replaced. Otherwise it returns that file,
    /// if there is one, with a shared lock that keeps other runs from beginning to write it.
    fn check_existing_file(&self) -> io::Result<Option<File>> {
        let file = match File::open(&self.path) {
            Ok(file) => file,
            // There is no file, and writing will say so if there cannot be one.
            Err(error) if error.kind() == ErrorKind::NotFound || !self.path.exists() => {
                return Ok(None);
            }
            Err(error) => return Err(write_failure(&self.path, &error)),
        };
        self.ensure_not_busy(file.try_lock_shared())?;
        match self.kind.objection_to_replacing(&self.path, &file) {
            Some(contents) => Err(self.refusal(contents)),
            None => Ok(Some(file)),
        }
    }

    /// On a file system without locks, no other run can be seen, and writing goes ahead.
    fn ensure_not_busy(&self, locked: Result<(), TryLockError>) -> io::Result<()> {
        let Err(TryLockError::WouldBlock) = locked else { return Ok(()) };
        Err(io::Error::other(format!("another run is writing {}", self.path.display())))
    }

    fn refusal(&self, contents: &str) -> io::Error {
        io::Error::other(format!(
            "{} is {contents}, and writing {} there would destroy it; choose another name",
            self.path.display(),
            self.kind.description()
        ))
    }
}
