//! Keeps an output from replacing an input.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::is_standard_stream;

/// Fails if writing `output` would replace one of `inputs`, under any of its names.
pub(crate) fn ensure_not_input(
    output: &Path,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<()> {
    if let Some(id) = FileId::of(output).filter(|_| !is_standard_stream(output)) {
        let is_input =
            inputs.into_iter().any(|input| FileId::of(input.as_ref()).as_ref() == Some(&id));
        ensure!(!is_input, "{} is an input, and writing to it would destroy it", output.display());
    }
    Ok(())
}

/// What the names of one regular file or folder have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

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
    fn an_input_is_known_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("a.in");
        fs::write(&input, "").unwrap();
        assert!(ensure_not_input(&folder.path().join("./a.in"), [input.as_path()]).is_err());
        assert!(ensure_not_input(&folder.path().join("b.in"), [input.as_path()]).is_ok());
    }
}
