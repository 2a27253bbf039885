//! Unpacks a tar archive, compressed or not.
//!
//! A tar archive has no index, and a compressed one can only be read from its start. Inputs are
//! read in sorted order and on many threads, so its files are first copied into one scratch file.
//! That file has no name, so nothing is left behind and no entry's name is ever a path on the disk.
//!
//! Only the latest few archives stay unpacked. An earlier one is unpacked again when it is read.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rawzip::ReaderAt;
use tar::EntryType;
use tempfile::SpooledTempFile;

use super::members::{Member, Members, lookup_key, member_name};
use crate::input::corpus::entry::{Entry, Unpacker};
use crate::input::corpus::input::NOT_A_FILE;
use crate::input::corpus::names::has_extension;
use crate::input::decode::{Source, decompress};
use crate::support::units::grouped;

/// The most that the files of one archive may add up to.
const MAX_UNPACKED_GIB: u64 = 4;
const MAX_ENTRIES: u64 = 2_000_000;

/// The most that may stand between two files: headers, long names and padding. The `tar` crate
/// holds those in memory.
const MAX_METADATA: u64 = 16 << 20;

/// Up to this size the scratch file is kept in memory.
const IN_MEMORY: usize = 4 << 20;

/// How many archives stay unpacked.
const KEPT_UNPACKED: usize = 4;

/// The members of the archive at `path`. A checksum covers the whole archive, so after a fault
/// none of them can be trusted.
pub(super) fn unpack(path: &Arc<Path>, recent: &RecentTars) -> Result<Members, String> {
    let (mut members, scratch) = read_archive(path)?;
    let archive = path.clone();
    let recent = recent.clone();
    let length = scratch.length;
    let latest = Mutex::new(recent.keep(scratch));
    let unpacker: Unpacker = Arc::new(move || {
        let mut latest = latest.lock();
        if let Some(scratch) = latest.upgrade() {
            return Ok(scratch);
        }
        let (_, scratch) = read_archive(&archive).map_err(io::Error::other)?;
        if scratch.length != length {
            return Err(io::Error::other("the tar archive has changed since it was listed"));
        }
        *latest = recent.keep(scratch.clone());
        Ok(scratch)
    });
    for (_, member) in &mut members {
        if let Member::File(entry) = member {
            entry.unpacked = Some(unpacker.clone());
        }
    }
    Ok(members)
}

/// The scratch files of the archives that were unpacked last.
#[derive(Clone, Default)]
pub(crate) struct RecentTars(Arc<Mutex<VecDeque<Arc<FinishedScratch>>>>);

impl RecentTars {
    fn keep(&self, scratch: Arc<FinishedScratch>) -> Weak<FinishedScratch> {
        let mut recent = self.0.lock();
        let weak = Arc::downgrade(&scratch);
        recent.push_front(scratch);
        recent.truncate(KEPT_UNPACKED);
        weak
    }
}

fn read_archive(path: &Arc<Path>) -> Result<(Members, Arc<FinishedScratch>), String> {
    if has_extension(path, "bz2") {
        return Err("it is compressed with bzip2, expected gzip, xz, zstd or none".to_owned());
    }
    let opened = File::open(path).and_then(|file| decompress(Box::new(file)));
    let (_, bytes) = opened.map_err(|error| error.to_string())?;
    let mut scratch = Scratch { file: BufWriter::new(SpooledTempFile::new(IN_MEMORY)), length: 0 };
    let found = read_members(path, bytes, &mut scratch)?;
    let file = scratch.file.into_inner().map_err(|error| scratch_failure(error.error()))?;
    Ok((found, Arc::new(FinishedScratch { file: Mutex::new(file), length: scratch.length })))
}

/// As in unpacking to a folder, a later entry replaces an earlier one of the same name.
fn read_members(path: &Arc<Path>, bytes: Source, scratch: &mut Scratch) -> Result<Members, String> {
    let allowance = &Cell::new(MAX_METADATA);
    let bytes = BufReader::new(bytes);
    let mut archive = tar::Archive::new(Metered { bytes, allowance, has_ended: false });
    let mut members = HashMap::new();
    for (count, entry) in (1..).zip(archive.entries().map_err(corrupt)?) {
        let mut entry = entry.map_err(corrupt)?;
        if count > MAX_ENTRIES {
            return Err(past_limit(&format!("{} entries", grouped(MAX_ENTRIES))));
        }
        let name = lookup_key(&member_name(&entry.path_bytes())?);
        let target = member_name(&entry.link_name_bytes().unwrap_or_default())?;
        // Entries of every type count toward the limit, since all take time to read.
        let size = entry.size();
        allowance.set(size.saturating_add(MAX_METADATA));
        let stored_at = scratch.append(&mut entry, size)?;
        allowance.set(MAX_METADATA);
        let broken = |cause: &str| Member::Broken(cause.to_owned());
        let member = match entry.header().entry_type() {
            EntryType::Directory | EntryType::XGlobalHeader => continue,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Member::File(Entry::plain(path.clone(), stored_at))
            }
            EntryType::Symlink => Member::Link(target),
            EntryType::Link => members
                .get(&lookup_key(&target))
                .cloned()
                .unwrap_or_else(|| broken("the link leads to no file in the archive")),
            _ => broken(NOT_A_FILE),
        };
        members.insert(name, member);
    }
    let mut rest = archive.into_inner();
    if rest.has_ended {
        return Err("the tar archive is cut: it has no end marker".to_owned());
    }
    // The checksum of a compressed archive comes after its padding.
    io::copy(&mut rest, &mut io::sink()).map_err(corrupt)?;
    Ok(members.into_iter().collect())
}

/// The contents of all files, one after another.
struct Scratch {
    file: BufWriter<SpooledTempFile>,
    length: u64,
}

impl Scratch {
    /// Copies the `size` bytes of `contents`, and returns where they are.
    fn append(&mut self, contents: &mut dyn Read, size: u64) -> Result<Range<u64>, String> {
        let range = self.length..self.length.saturating_add(size);
        if range.end > MAX_UNPACKED_GIB << 30 {
            return Err(past_limit(&format!("{MAX_UNPACKED_GIB} GiB")));
        }
        let mut piece = vec![0; size.min(64 << 10) as usize];
        while self.length < range.end {
            let count = contents.read(&mut piece).map_err(corrupt)?;
            if count == 0 {
                return Err("the tar archive is cut: it ends within a file".to_owned());
            }
            self.file.write_all(&piece[..count]).map_err(|error| scratch_failure(&error))?;
            self.length += count as u64;
        }
        Ok(range)
    }
}

/// The scratch file once it is written, and its length, for any number of threads to read.
struct FinishedScratch {
    file: Mutex<SpooledTempFile>,
    length: u64,
}

impl ReaderAt for FinishedScratch {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read(out)
    }
}

/// Lets the caller bound and watch what the `tar` crate reads by itself.
struct Metered<'a> {
    bytes: BufReader<Source<'a>>,
    allowance: &'a Cell<u64>,
    has_ended: bool,
}

impl Read for Metered<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(out)?;
        self.has_ended = count == 0 && !out.is_empty();
        let left = self.allowance.get().checked_sub(count as u64).ok_or_else(|| {
            let limit = MAX_METADATA >> 20;
            io::Error::other(format!("it has over {limit} MiB of headers or padding"))
        })?;
        self.allowance.set(left);
        Ok(count)
    }
}

fn corrupt(error: io::Error) -> String {
    let cause = error.to_string();
    // This message goes on to quote the header, which in a file of another kind is any bytes.
    let cause = if cause.starts_with("numeric field") { "a header is invalid" } else { &cause };
    format!("the tar archive is cut or corrupt: {cause}")
}

fn past_limit(limit: &str) -> String {
    format!(
        "the tar archive unpacks to more than the limit of {limit}; unpack it, and give the folder"
    )
}

fn scratch_failure(error: &io::Error) -> String {
    let folder = std::env::temp_dir();
    let folder = folder.display();
    format!("cannot unpack the tar archive in {folder}, which TMPDIR can change: {error}")
}
