//! Lists a zip archive. Its entries are later streamed straight out of it.

use std::io::{self, Read};

use rawzip::{CompressionMethod, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ZipLocator};

use super::members::{MAX_NAME_BYTES, Member, Members, member_name};
use crate::input::corpus::entry::Entry;

/// Adds the members of the archive that `zip` holds. Those before a fault are added too.
pub(super) fn list(zip: &Entry, members: &mut Members) -> Result<(), String> {
    let corrupt = |error: rawzip::Error| format!("the zip archive is cut or corrupt: {error}");
    let mut buffer = vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let bytes = zip.stored_bytes().map_err(|error| error.to_string())?;
    let directory = ZipLocator::new()
        .locate_in_reader(bytes, &mut buffer, zip.size)
        .map_err(|(_, error)| corrupt(error))?;
    let mut records = directory.entries(&mut buffer);
    let mut listed = 0;
    while let Some(record) = records.next_entry().map_err(corrupt)? {
        listed += 1;
        // Some Windows programs write backslashes between folders.
        let with_slashes = |&byte: &u8| if byte == b'\\' { b'/' } else { byte };
        let name: Vec<u8> = record.file_path().as_bytes().iter().map(with_slashes).collect();
        if name.ends_with(b"/") {
            continue;
        }
        let method = record.compression_method();
        let entry = if record.flags().is_encrypted() {
            Err("the entry is encrypted".to_owned())
        } else if method != CompressionMethod::STORE && method != CompressionMethod::DEFLATE {
            Err(format!("the entry is compressed with {method}, expected deflate or none"))
        } else {
            directory.get_entry(record.wayfinder()).map_err(corrupt).map(|stored| {
                let (start, end) = stored.compressed_data_range();
                let in_outer = |offset: u64| zip.stored_at.start + offset.min(zip.size);
                Entry {
                    size: record.uncompressed_size_hint(),
                    crc: Some(record.crc32()),
                    stored_at: in_outer(start)..in_outer(end),
                    is_deflated: method == CompressionMethod::DEFLATE,
                    ..zip.clone()
                }
            })
        };
        let member = match entry {
            Ok(entry) if record.mode().is_symlink() => read_link(&entry),
            Ok(entry) => Member::File(entry),
            Err(cause) => Member::Broken(cause),
        };
        members.push((member_name(&name)?, member));
    }
    let stated = directory.entries_hint();
    if listed < stated {
        return Err(format!(
            "the zip archive is corrupt: it lists {listed} of its {stated} entries"
        ));
    }
    Ok(())
}

/// The contents of a link's entry are the path that it leads to.
fn read_link(entry: &Entry) -> Member {
    let mut target = Vec::new();
    let read =
        entry.open().and_then(|text| text.take(MAX_NAME_BYTES as u64 + 1).read_to_end(&mut target));
    let target =
        read.map_err(|error: io::Error| error.to_string()).and_then(|_| member_name(&target));
    target.map_or_else(Member::Broken, Member::Link)
}
