//! Reads regular files with as little work in the kernel as possible, since that is most of what a
//! small one costs.

use std::fs::File;
use std::io::{self, Read};

/// The system reads a file in whole sectors, of at least this size.
const SECTOR: usize = 512;
const PAGE: usize = 4096;

/// A regular file, read from its start. A small one takes a single system call.
pub(super) struct RegularFile {
    file: File,
    has_begun: bool,
    has_ended: bool,
    /// Its length when it was opened, if that is known.
    length: Option<u64>,
}

impl RegularFile {
    pub(super) fn new(file: File) -> Self {
        Self { file, has_begun: false, has_ended: false, length: None }
    }

    pub(super) fn of_length(file: File, length: u64) -> Self {
        Self { length: Some(length), ..Self::new(file) }
    }
}

impl Read for RegularFile {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let count = self.file.read(out)?;
        // A read also falls short before a bad sector, or at the limit of a network's packet. But
        // within the first page and inside a sector, only the end of the file stops it.
        let can_only_be_the_end = count < PAGE && !count.is_multiple_of(SECTOR);
        let is_whole = can_only_be_the_end || self.length == Some(count as u64);
        self.has_ended = !self.has_begun && count < out.len() && is_whole;
        self.has_begun = true;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_any_length_is_read_whole_in_pieces_of_any_size() {
        let path = tempfile::NamedTempFile::new().unwrap();
        for length in [0, 1, 100, SECTOR, PAGE - 1, PAGE, PAGE + 1] {
            let bytes: Vec<u8> = (0..length).map(|at| at as u8).collect();
            std::fs::write(&path, &bytes).unwrap();
            for room in [1, 100, 2 * PAGE] {
                let mut file = RegularFile::new(File::open(&path).unwrap());
                let mut read = Vec::<u8>::new();
                let mut piece = vec![0; room];
                while let count @ 1.. = file.read(&mut piece).unwrap() {
                    read.extend(&piece[..count]);
                }
                assert_eq!(read, bytes);
            }
        }
    }
}
