//! Where the bytes of one file in an archive are, and how to read them.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use rawzip::{FileReader, RangeReader, ReaderAt};

use crate::input::decode::Source;

pub(super) type SharedReader = Arc<dyn ReaderAt + Send + Sync>;

/// Gives what a tar archive unpacks to.
pub(super) type Unpacker = Arc<dyn Fn() -> io::Result<SharedReader> + Send + Sync>;

/// A file in an archive. An entry of a zip holds no open file, so that any number of archives can
/// be listed and then read in parallel.
#[derive(Clone)]
pub(crate) struct Entry {
    /// The archive on the disk.
    pub(crate) archive: Arc<Path>,
    pub(crate) size: u64,
    /// Only a zip keeps a checksum of each entry.
    pub(crate) crc: Option<u32>,
    /// In a tar archive, the offsets are in what this gives, and otherwise in `archive`.
    pub(super) unpacked: Option<Unpacker>,
    pub(super) stored_at: Range<u64>,
    pub(super) is_deflated: bool,
}

impl Entry {
    /// An entry that is stored as it is.
    pub(super) fn plain(archive: Arc<Path>, stored_at: Range<u64>) -> Self {
        let size = stored_at.end - stored_at.start;
        Self { archive, size, crc: None, unpacked: None, stored_at, is_deflated: false }
    }

    pub(crate) fn open(&self) -> io::Result<Source<'static>> {
        let stored = RangeReader::new(self.stored_bytes()?, 0..u64::MAX);
        let contents: Source = match self.is_deflated {
            true => Box::new(DeflateDecoder::new(stored)),
            false => Box::new(stored),
        };
        let Some(crc) = self.crc else { return Ok(contents) };
        Ok(Box::new(Verified { contents: CrcReader::new(contents), crc, left: self.size }))
    }

    pub(super) fn stored_bytes(&self) -> io::Result<Section> {
        let whole = match &self.unpacked {
            Some(unpack) => unpack()?,
            None => Arc::new(FileReader::from(File::open(&self.archive)?)),
        };
        Ok(Section { whole, range: self.stored_at.clone() })
    }
}

/// A range of a file, with offsets of its own. A zip that lies in a tar is listed through it.
pub(super) struct Section {
    whole: SharedReader,
    range: Range<u64>,
}

impl ReaderAt for Section {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let start = self.range.start.saturating_add(offset).min(self.range.end);
        RangeReader::new(&self.whole, start..self.range.end).read(out)
    }
}

/// Checks an entry's size and checksum. If they are wrong, the last piece is withheld, so that a
/// small corrupt entry gives no case at all.
struct Verified {
    contents: CrcReader<Source<'static>>,
    crc: u32,
    left: u64,
}

impl Read for Verified {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(out).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("the entry is corrupt: {error}")),
        })?;
        let corrupt = |what| io::Error::other(format!("the entry is corrupt: its {what} is wrong"));
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| corrupt("size"))?;
        match self.left {
            0 if self.contents.crc().sum() != self.crc => Err(corrupt("checksum")),
            1.. if count == 0 && !out.is_empty() => Err(corrupt("size")),
            _ => Ok(count),
        }
    }
}
