//! Writes results so that a failure names its file and leaves nothing half done.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Whether `path` is `-`, which stands for a standard stream.
pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A file that appears whole, at [`finish`](Self::finish), or not at all.
///
/// Standard output, a pipe or a device cannot be swapped in, so it is written directly.
pub(crate) struct WholeFile {
    name: String,
    writer: BufWriter<Target>,
}

enum Target {
    Stdout(io::Stdout),
    Device(File),
    Staged { file: NamedTempFile, path: PathBuf },
}

impl WholeFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let name = match is_standard_stream(path) {
            true => "standard output".to_owned(),
            false => path.display().to_string(),
        };
        let target = Target::open(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self { name, writer: BufWriter::new(target) })
    }

    /// Creates `path` with `contents` in one step.
    pub(crate) fn save(path: &Path, contents: &[u8]) -> Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(contents)?;
        file.finish()
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let (Target::Staged { file, path }, _) = self.writer.into_parts() {
            let failure = || format!("cannot write {}", self.name);
            file.persist(path).map_err(|refusal| refusal.error).with_context(failure)?;
        }
        Ok(())
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| write_failure(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| write_failure(&self.name, &error))
    }
}

/// `error` with the name of what could not be written. The kind stays, to tell a closed pipe.
pub(crate) fn write_failure(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

impl Target {
    fn open(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Stdout(io::stdout()));
        }
        let path = match fs::metadata(path) {
            Ok(found) if !found.is_file() => return File::create(path).map(Self::Device),
            // Renaming onto a link would replace the link and not its file.
            Ok(_) => fs::canonicalize(path)?,
            Err(_) => path.to_owned(),
        };
        let folder = path.parent().unwrap_or(Path::new("."));
        // A hidden name, so that a leftover of a killed run is never taken for an input.
        let file = tempfile::Builder::new()
            .prefix(".gridmill-")
            .make_in(folder, |staged| File::create_new(staged))?;
        Ok(Self::Staged { file, path })
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(stdout) => stdout,
            Self::Device(file) => file,
            Self::Staged { file, .. } => file.as_file_mut(),
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}

/// Fails if writing `output` would replace one of `inputs`, under any of its names.
pub(crate) fn ensure_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if let Some(id) = FileId::of(output).filter(|_| !is_standard_stream(output)) {
        let is_input = inputs.into_iter().any(|input| FileId::of(input).as_ref() == Some(&id));
        ensure!(!is_input, "{} is an input, and writing to it would destroy it", output.display());
    }
    Ok(())
}

/// What the names of one regular file or folder have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl FileId {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(|found| found.is_file() || found.is_dir());
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            found.map(|found| Self((found.dev(), found.ino())))
        }
        #[cfg(not(unix))]
        found.and_then(|_| fs::canonicalize(path).ok()).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_appears_only_when_finished() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ans");
        let mut file = WholeFile::create(&path).unwrap();
        file.write_all(b"half").unwrap();
        file.flush().unwrap();
        drop(file);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        WholeFile::save(&path, b"whole").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"whole");
    }

    #[test]
    fn an_input_is_known_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("a.in");
        fs::write(&input, "").unwrap();
        assert!(ensure_not_input(&folder.path().join("./a.in"), [input.as_path()]).is_err());
        assert!(ensure_not_input(&folder.path().join("b.in"), [input.as_path()]).is_ok());
    }
}
