//! Opens one file after another with as little work in the kernel as possible, since that is most
//! of what a small test costs.

use std::fs::File;
use std::io;
use std::path::Path;

use rawzip::{FileReader, RangeReader};

use super::corpus::folder_of;
use super::parse::{Buffer, Source};

/// Keeping a folder open pays only if several of its files are read, so it waits for this many.
#[cfg(unix)]
const FILES_BEFORE_OPENING_FOLDER: usize = 8;

/// One thread's means of opening its inputs, or its answer files.
#[derive(Default)]
pub(super) struct Loader {
    /// After [`Self::load`], it holds the beginning of that file.
    pub(super) buffer: Buffer,
    /// The folder of the latest file, with its separator.
    folder: Vec<u8>,
    /// How many files in a row have been in `folder`.
    files: usize,
    /// It spares the system from looking up every part of the path again for each file.
    open_folder: Option<File>,
}

impl Loader {
    /// Reads the beginning of the regular file at `path` into the buffer. Returns the rest of the
    /// file, unless that was all of it.
    pub(super) fn load(&mut self, path: &Path) -> io::Result<Option<Source<'static>>> {
        let file = FileReader::from(self.open(path)?);
        // Reading at an offset spares the system a lock on the file's position. And it fails on a
        // pipe that has taken the file's place, whose short read would be taken for the end.
        self.buffer.load(&mut RangeReader::new(&file, 0..u64::MAX));
        Ok(match self.buffer.loaded().len() as u64 {
            _ if self.buffer.has_whole_file() => None,
            0 => Some(Box::new(file.into_inner())),
            loaded => Some(Box::new(RangeReader::new(file, loaded..u64::MAX))),
        })
    }

    fn open(&mut self, path: &Path) -> io::Result<File> {
        let folder = folder_of(path);
        if folder != self.folder {
            folder.clone_into(&mut self.folder);
            self.files = 0;
            self.open_folder = None;
        }
        self.files += 1;
        #[cfg(unix)]
        if self.files == FILES_BEFORE_OPENING_FOLDER {
            self.open_folder = path.parent().and_then(open_if_affordable);
        }
        #[cfg(unix)]
        if let Some(open_folder) = &self.open_folder {
            use rustix::fs::{Mode, OFlags, openat};

            let name = &path.as_os_str().as_encoded_bytes()[folder.len()..];
            let flags = OFlags::RDONLY | OFlags::CLOEXEC;
            if let Ok(file) = openat(open_folder, name, flags, Mode::empty()) {
                return Ok(file.into());
            }
        }
        File::open(path)
    }
}

/// Every thread keeps its folders open, and with many threads that would leave no descriptors for
/// the files. So folders get only the first quarter of those that the system allows.
#[cfg(unix)]
fn open_if_affordable(folder: &Path) -> Option<File> {
    use std::os::fd::AsRawFd;

    use rustix::process::{Resource, getrlimit};

    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    File::open(folder).ok().filter(|folder| (folder.as_raw_fd() as u64) < limit / 4)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn files_of_any_length_and_folder_are_read_whole() {
        let folders = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
        let mut loader = Loader::default();
        let lengths = [0, 1, 8, 100, 512, 4095, 4096, 4097, 120 << 10, 128 << 10, 300_001];
        for (step, folder) in (1..).zip(&folders) {
            for length in lengths {
                let path = folder.path().join(length.to_string());
                let bytes: Vec<u8> = (0..length).map(|at| (at * step) as u8).collect();
                std::fs::write(&path, &bytes).unwrap();
                let rest = loader.load(&path).unwrap();
                let mut read = loader.buffer.loaded().to_vec();
                if let Some(mut rest) = rest {
                    rest.read_to_end(&mut read).unwrap();
                }
                assert_eq!(read, bytes);
            }
        }
        assert!(loader.load(&folders[1].path().join("missing")).is_err());
    }

    #[test]
    fn a_read_that_stops_within_a_line_is_not_the_end() {
        let mut buffer = Buffer::default();
        buffer.load(&mut b"1 2\nY".chain(&b"x\n"[..]));
        assert_eq!(buffer.loaded(), b"1 2\nYx\n");
    }
}
