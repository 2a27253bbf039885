//! The entries of a zip archive, each streamed straight out of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ZipArchive};

use crate::input::parse::Source;

/// It holds no open file, so any number of archives can be listed and read in parallel.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) archive: Arc<Path>,
    /// Its name without the parts that would lead out of a folder.
    pub(super) safe_name: PathBuf,
    pub(super) size: u64,
    pub(super) crc: u32,
    stored_at: Range<u64>,
    deflated: bool,
}

/// Calls `found` with each file's name, and its entry or the reason why it cannot be read.
pub(super) fn list(
    path: &Path,
    mut found: impl FnMut(PathBuf, Result<Entry, String>),
) -> Result<(), String> {
    let corrupt = |error: rawzip::Error| format!("the zip archive is cut or corrupt: {error}");
    let mut buffer = vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let file = File::open(path).map_err(|error| error.to_string())?;
    let zip = ZipArchive::from_file(file, &mut buffer).map_err(corrupt)?;
    let archive: Arc<Path> = path.into();
    let mut records = zip.entries(&mut buffer);
    let mut listed = 0;
    while let Some(record) = records.next_entry().map_err(corrupt)? {
        listed += 1;
        let name = record.file_path().as_bytes();
        if name.ends_with(b"/") || name.ends_with(b"\\") {
            continue;
        }
        let name = entry_path(name);
        let method = record.compression_method();
        let entry = if record.flags().is_encrypted() {
            Err("the entry is encrypted".to_owned())
        } else if method != CompressionMethod::STORE && method != CompressionMethod::DEFLATE {
            Err(format!("the entry is compressed with {method}, expected deflate or none"))
        } else {
            zip.get_entry(record.wayfinder()).map_err(corrupt).map(|stored| {
                let (start, end) = stored.compressed_data_range();
                Entry {
                    archive: archive.clone(),
                    safe_name: name
                        .components()
                        .filter(|part| matches!(part, Component::Normal(_)))
                        .collect(),
                    size: record.uncompressed_size_hint(),
                    crc: record.crc32(),
                    stored_at: start..end,
                    deflated: method == CompressionMethod::DEFLATE,
                }
            })
        };
        found(name, entry);
    }
    match listed < zip.entries_hint() {
        true => Err(format!(
            "the zip archive is corrupt: it lists {listed} of its {} entries",
            zip.entries_hint()
        )),
        false => Ok(()),
    }
}

/// Some Windows programs write backslashes between folders.
fn entry_path(name: &[u8]) -> PathBuf {
    let name: Vec<u8> = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name).into();
    #[cfg(not(unix))]
    return crate::support::units::lossless(&name).replace('\\', "%").into();
}

impl Entry {
    pub(super) fn open(&self) -> io::Result<Source<'static>> {
        let mut file = File::open(&self.archive)?;
        file.seek(SeekFrom::Start(self.stored_at.start))?;
        let stored = file.take(self.stored_at.end.saturating_sub(self.stored_at.start));
        let contents: Source =
            if self.deflated { Box::new(DeflateDecoder::new(stored)) } else { Box::new(stored) };
        Ok(Box::new(Verified {
            contents: CrcReader::new(contents),
            crc: self.crc,
            left: self.size,
        }))
    }
}

/// Withholds the last piece of an entry whose checksum is wrong, so a small one gives no case.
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
