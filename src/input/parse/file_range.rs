//! Reads part of a file that other threads are reading too.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

/// It has a position of its own, so any number of them can share one open file.
pub(crate) struct FileRange {
    file: Arc<File>,
    unread: Range<u64>,
}

impl FileRange {
    pub(crate) fn new(file: &Arc<File>, range: Range<u64>) -> Self {
        Self { file: file.clone(), unread: range }
    }
}

impl Read for FileRange {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let room = (self.unread.end - self.unread.start).min(out.len() as u64) as usize;
        let count = read_at(&self.file, &mut out[..room], self.unread.start)?;
        self.unread.start += count as u64;
        Ok(count)
    }
}

pub(super) fn read_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, out, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, out, offset);
}
