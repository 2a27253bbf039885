//! The hidden files in which outputs are written before they get their names.
//!
//! The drafts of one output are numbered from 0, and each writer takes the first free number, so
//! no two share a draft. A writer holds a lock on its draft, which the system releases when the
//! process ends. A draft without a lock was therefore left by a killed run, and the next writer
//! of that output removes it, without having to list the folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use twox_hash::XxHash3_64;

use crate::support::files::{close, is_named_by};

/// The drafts that this process is writing.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// It is removed when it is dropped, unless it was published.
pub(super) struct Draft {
    path: PathBuf,
    destination: PathBuf,
    /// Holds the lock.
    file: File,
    is_published: bool,
}

impl Draft {
    /// A new draft of the file at `output`, and a handle for writing it.
    pub(super) fn create(output: &Path) -> io::Result<(File, Self)> {
        // Renaming onto a link would replace the link, and not the file that it leads to.
        let is_link = output.is_symlink() && output.exists();
        let destination = if is_link { fs::canonicalize(output)? } else { output.to_owned() };
        let hash =
            XxHash3_64::oneshot(destination.file_name().unwrap_or_default().as_encoded_bytes());
        let numbered = |number: u32| match number {
            0 => destination.with_file_name(format!(".gridmill-{hash:016x}")),
            _ => destination.with_file_name(format!(".gridmill-{hash:016x}-{number}")),
        };
        (0..).map(numbered).take_while(|path| remove_if_abandoned(path)).for_each(drop);

        let mut drafts = DRAFTS.lock();
        let mut number = 0;
        let (path, file) = loop {
            let path = numbered(number);
            match create_locked(&path)? {
                Some(file) => break (path, file),
                None => number += 1,
            }
        };
        drafts.push(path.clone());
        drop(drafts);
        let draft = Self { path, destination, file, is_published: false };
        if let Ok(replaced) = fs::metadata(&draft.destination) {
            // Not every file system has permissions.
            let _ = draft.file.set_permissions(replaced.permissions());
        }
        Ok((draft.file.try_clone()?, draft))
    }

    /// Fails unless all that was written has reached the file system.
    pub(super) fn confirm(&self) -> io::Result<()> {
        close(self.file.try_clone()?)
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    /// Gives the draft the output's name.
    pub(super) fn publish(mut self) -> io::Result<()> {
        let mut drafts = DRAFTS.lock();
        // Under its own name, an exclusive lock would make it look like a live run's CSV.
        #[cfg(unix)]
        let _ = self.file.try_lock_shared();
        if !is_named_by(&self.file, &self.path) {
            return Err(io::Error::other("its draft was removed while it was being written"));
        }
        fs::rename(&self.path, &self.destination)?;
        self.is_published = true;
        self.forget(&mut drafts);
        Ok(())
    }

    fn forget(&self, drafts: &mut Vec<PathBuf>) {
        drafts.retain(|path| *path != self.path);
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_published {
            let mut drafts = DRAFTS.lock();
            if is_named_by(&self.file, &self.path) {
                let _ = fs::remove_file(&self.path);
            }
            self.forget(&mut drafts);
        }
    }
}

/// A new file at `path`, or `None` if another run has that name.
fn create_locked(path: &Path) -> io::Result<Option<File>> {
    let file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
        created => created?,
    };
    // On Windows and on SMB mounts, a shared lock would stop our own writes.
    let locked = file.try_lock();
    // Until it was locked, another run could take it for abandoned.
    let is_ours = !matches!(locked, Err(TryLockError::WouldBlock)) && is_named_by(&file, path);
    Ok(is_ours.then_some(file))
}

/// Removes the draft at `path` if no run is writing it. Tells whether there was a draft.
fn remove_if_abandoned(path: &Path) -> bool {
    let Ok(file) = File::options().read(true).write(true).open(path) else { return false };
    if file.try_lock().is_ok() && is_named_by(&file, path) {
        let _ = fs::remove_file(path);
    }
    true
}

/// Removes all drafts of this process. No other is begun or published while the result lives.
pub(crate) fn abandon_unfinished() -> impl Sized {
    let drafts = DRAFTS.lock();
    drafts.iter().for_each(|path| _ = fs::remove_file(path));
    drafts
}
