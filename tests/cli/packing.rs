//! Archives for the tests, including those that no ordinary tool would write.

use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use lzma_rust2::{XzOptions, XzWriter};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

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

/// A zip archive of `files`, by name and content, with the names exactly as given.
pub fn zip(method: u16, files: &[(impl AsRef<[u8]>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    let (short, long) = (|n: usize| (n as u16).to_le_bytes(), |n: usize| (n as u32).to_le_bytes());
    for (name, content) in files {
        let (name, content) = (name.as_ref(), content.as_ref());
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
        directory.extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &offset, name].concat());
        archive.extend([&b"PK\x03\x04"[..], &shared, name, &stored].concat());
    }
    let (count, length, offset) = (short(files.len()), long(directory.len()), long(archive.len()));
    [&archive[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &length, &offset, &[0; 2]]
        .concat()
}

fn deflate(content: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}
