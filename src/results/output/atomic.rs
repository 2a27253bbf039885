//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};

use super::Output;
use super::draft::Draft;
use crate::support::files::{is_stream, write_failure};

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
        self.writer.flush().map_err(|error| write_failure(&self.output.path, &error))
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
