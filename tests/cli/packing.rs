//! Archives for the tests, including those that no ordinary tool would write.

use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use lzma_rust2::{XzOptions, XzWriter};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tar::EntryType;

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;

pub type Compressor = fn(&[u8]) -> Vec<u8>;

/// Each compression, by its extension.
pub const COMPRESSORS: [(&str, Compressor); 3] =
    [("gz", |text| gzip(text)), ("xz", xz), ("zst", zstd)];

pub fn xz(text: &[u8]) -> Vec<u8> {
    let mut encoder = XzWriter::new(Vec::new(), XzOptions::with_preset(0)).unwrap();
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(text: &[u8]) -> Vec<u8> {
    compress_to_vec(text, CompressionLevel::Fastest)
}

pub fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// In a list of files, content that starts with this makes a symbolic link to the rest.
pub const LINK_TO: &str = "-> ";

/// A tar archive of `files`, by name and content, with the names exactly as given.
pub fn tar(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = Vec::new();
    for (name, content) in files {
        let name = name.as_ref();
        let content = content.as_ref();
        match content.strip_prefix(LINK_TO.as_bytes()) {
            Some(target) => archive.extend(tar_header(name, EntryType::Symlink, 0, target)),
            None => {
                archive.extend(tar_header(name, EntryType::Regular, content.len() as u64, b""));
                archive.extend(content);
                archive.resize(archive.len().next_multiple_of(512), 0);
            }
        }
    }
    [archive, vec![0; 1024]].concat()
}

pub fn tar_header(name: &str, kind: EntryType, size: u64, target: &[u8]) -> [u8; 512] {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.as_old_mut().linkname[..target.len()].copy_from_slice(target);
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    *header.as_bytes()
}

/// A zip archive of `files`, by name and content, with the names exactly as given.
pub fn zip(method: u16, files: &[(impl AsRef<[u8]>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = Vec::new();
    let mut directory = Vec::new();
    let short = |n: usize| (n as u16).to_le_bytes();
    let long = |n: usize| (n as u32).to_le_bytes();
    for (name, content) in files {
        let name = name.as_ref();
        let content = content.as_ref();
        let (content, mode) = match content.strip_prefix(LINK_TO.as_bytes()) {
            Some(target) => (target, 0o120_777),
            None => (content, 0o100_644),
        };
        let stored = if method == DEFLATED { deflate(content) } else { content.to_vec() };
        let mut crc = Crc::new();
        crc.update(content);
        // What the two headers share: version, flags, method, time, checksum and four lengths.
        let shared = [
            &[20, 0, 0, 0][..],
            &method.to_le_bytes(),
            &[0; 4],
            &crc.sum().to_le_bytes(),
            &long(stored.len()),
            &long(content.len()),
            &short(name.len()),
            &[0; 2],
        ]
        .concat();
        let offset = long(archive.len());
        directory.extend(
            [&b"PK\x01\x02\x14\x03"[..], &shared, &[0; 6], &long(mode << 16), &offset, name]
                .concat(),
        );
        archive.extend([&b"PK\x03\x04"[..], &shared, name, &stored].concat());
    }
    let count = short(files.len());
    let length = long(directory.len());
    let offset = long(archive.len());
    [&archive[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &length, &offset, &[0; 2]]
        .concat()
}

fn deflate(content: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}
