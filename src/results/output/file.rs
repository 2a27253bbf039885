//! Permission to write one path, and files that appear whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::draft::Draft;
pub(crate) use super::kind::OutputKind;
use crate::support::files::{is_named_by, is_standard_stream, is_stream, write_failure};

/// A lock of our own can outlive its file for a moment: a program that another thread is starting
/// holds copies of all open files until it begins to run. So a busy file is tried for a second.
const LOCK_ATTEMPTS: usize = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(10);

/// Permission to write one path. Nothing on the disk changes until one of its methods is called.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub(super) path: PathBuf,
    pub(super) kind: OutputKind,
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

    /// Renames the earlier output at this path to `NAME.stale`, or `NAME.stale-2` and so on if that
    /// is taken. Returns its new path.
    pub(crate) fn rename_as_stale(&self) -> io::Result<PathBuf> {
        let _lock = self.check_existing_file()?;
        let mut stale = self.path.with_added_extension("stale");
        let mut number = 1;
        while stale.symlink_metadata().is_ok() {
            number += 1;
            stale = self.path.with_added_extension(format!("stale-{number}"));
        }
        fs::rename(&self.path, &stale).map_err(|error| write_failure(&stale, &error))?;
        Ok(stale)
    }

    /// Opens a regular file, with its contents intact, for a run that adds to it over time.
    /// Every other writer is refused until the file is closed.
    pub(crate) fn open_locked(&self) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        loop {
            let file =
                options.open(&self.path).map_err(|error| write_failure(&self.path, &error))?;
            self.ensure_not_busy(&|| file.try_lock())?;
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
    pub(super) fn check_existing_file(&self) -> io::Result<Option<File>> {
        let file = match File::open(&self.path) {
            Ok(file) => file,
            // There is no file, and writing will say so if there cannot be one.
            Err(error) if error.kind() == ErrorKind::NotFound || !self.path.exists() => {
                return Ok(None);
            }
            Err(error) => return Err(write_failure(&self.path, &error)),
        };
        self.ensure_not_busy(&|| file.try_lock_shared())?;
        match self.kind.objection_to_replacing(&self.path, &file) {
            Some(contents) => Err(self.refusal(contents)),
            None => Ok(Some(file)),
        }
    }

    /// On a file system without locks, no other run can be seen, and writing goes ahead.
    fn ensure_not_busy(&self, try_lock: &dyn Fn() -> Result<(), TryLockError>) -> io::Result<()> {
        for _ in 0..LOCK_ATTEMPTS {
            let Err(TryLockError::WouldBlock) = try_lock() else { return Ok(()) };
            std::thread::sleep(LOCK_PAUSE);
        }
        Err(io::Error::other(format!("another run is writing {}", self.path.display())))
    }

    pub(super) fn refusal(&self, contents: &str) -> io::Error {
        io::Error::other(format!(
            "{} is {contents}, and writing {} there would destroy it; choose another name",
            self.path.display(),
            self.kind.description()
        ))
    }
}

/// A file that is written as a hidden draft, and takes its name at [`finish`](Self::finish).
///
/// Standard output, a pipe or a device cannot be replaced by renaming, so it is written directly.
pub(crate) struct AtomicFile {
    output: Output,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
}

impl AtomicFile {
    pub(super) fn create(output: &Output) -> io::Result<Self> {
        let (destination, draft) = if is_stream(&output.path) {
            (output.open_stream()?, None)
        } else {
            let (file, draft) =
                Draft::create(&output.path).map_err(|error| write_failure(&output.path, &error))?;
            (Box::new(file) as _, Some(draft))
        };
        Ok(Self { output: output.clone(), writer: BufWriter::new(destination), draft })
    }

    /// Waits until all that was written is on the disk, where a power cut cannot undo it.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        let synced = self.draft.as_ref().map_or(Ok(()), Draft::sync);
        synced.map_err(|error| write_failure(&self.output.path, &error))
    }

    /// Like [`Self::finish`], for a path that this run holds by [`Output::open_locked`]. Returns
    /// the new file, opened in the same way.
    pub(crate) fn replace_locked(mut self) -> io::Result<File> {
        self.flush()?;
        drop(self.writer);
        let published = self.draft.map_or(Ok(()), Draft::publish);
        published.map_err(|error| write_failure(&self.output.path, &error))?;
        self.output.open_locked()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some(draft) = self.draft else { return Ok(()) };
        // Something else may have taken the path since it was claimed.
        let _lock = self.output.check_existing_file()?;
        draft.publish().map_err(|error| write_failure(&self.output.path, &error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| write_failure(&self.output.path, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        let confirm = || self.draft.as_ref().map_or(Ok(()), Draft::confirm);
        self.writer
            .flush()
            .and_then(|()| confirm())
            .map_err(|error| write_failure(&self.output.path, &error))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::results::output::{OutputGuard, OutputKind};

    fn answer_in(folder: &tempfile::TempDir) -> Output {
        OutputGuard::default().claim(&folder.path().join("a.ans"), OutputKind::Answer).unwrap()
    }

    #[test]
    fn a_file_appears_only_when_finished() {
        let folder = tempfile::tempdir().unwrap();
        let output = answer_in(&folder);
        let mut file = output.create().unwrap();
        file.write_all(b"half").unwrap();
        file.flush().unwrap();
        drop(file);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        output.save(b"whole").unwrap();
        assert_eq!(fs::read(output.path()).unwrap(), b"whole");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_lock_taken_after_the_claim_is_respected() {
        let folder = tempfile::tempdir().unwrap();
        let output = answer_in(&folder);
        let file = output.create().unwrap();
        let _live_run = output.open_locked().unwrap();
        assert!(file.finish().unwrap_err().to_string().starts_with("another run is writing"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
