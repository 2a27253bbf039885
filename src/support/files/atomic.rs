//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::{is_stream, open_stream, write_failure};
use crate::support::sync::Locked;

/// The drafts that are being written.
static DRAFTS: Locked<Vec<PathBuf>> = Locked::new(Vec::new());

/// A file that is written as a hidden draft, and takes its name at [`finish`](Self::finish).
///
/// Standard output, a pipe or a device cannot be swapped in, so it is written directly.
pub(crate) struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
}

struct Draft {
    path: PathBuf,
    replaces: PathBuf,
}

impl AtomicFile {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let (target, draft) = open(path).map_err(|error| write_failure(path, &error))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::new(target), draft })
    }

    /// Creates `path` with `contents` in one step.
    pub(crate) fn save(path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(contents)?;
        file.finish()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some(mut draft) = self.draft else { return Ok(()) };
        let mut drafts = DRAFTS.lock();
        let renamed = fs::rename(&draft.path, &draft.replaces);
        if renamed.is_ok() {
            let gone = std::mem::take(&mut draft.path);
            drafts.retain(|path| *path != gone);
        }
        drop(drafts);
        renamed.map_err(|error| write_failure(&self.path, &error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| write_failure(&self.path, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| write_failure(&self.path, &error))
    }
}

fn open(path: &Path) -> io::Result<(Box<dyn Write + Send>, Option<Draft>)> {
    if is_stream(path) {
        return Ok((open_stream(path)?, None));
    }
    // Renaming onto a link would replace the link and not its file.
    let replaces = if path.exists() { fs::canonicalize(path)? } else { path.to_owned() };
    // The same file always has the same draft, so the next run clears what a killed one left.
    let name = xxh3_64(replaces.file_name().unwrap_or_default().as_encoded_bytes());
    let draft = Draft { path: replaces.with_file_name(format!(".gridmill-{name:016x}")), replaces };
    DRAFTS.lock().push(draft.path.clone());
    let file = File::create_new(&draft.path).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            fs::remove_file(&draft.path).and_then(|()| File::create_new(&draft.path))
        }
        _ => Err(error),
    })?;
    Ok((Box::new(file), Some(draft)))
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.path.as_os_str().is_empty() {
            let _ = fs::remove_file(&self.path);
            DRAFTS.lock().retain(|path| *path != self.path);
        }
    }
}

/// Removes all drafts. No other is begun or finished while the guard lives.
pub(crate) fn abandon_unfinished() -> impl Sized {
    let drafts = DRAFTS.lock();
    drafts.iter().for_each(|path| _ = fs::remove_file(path));
    drafts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_appears_only_when_finished() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ans");
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"half").unwrap();
        file.flush().unwrap();
        drop(file);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        AtomicFile::save(&path, b"whole").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"whole");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
