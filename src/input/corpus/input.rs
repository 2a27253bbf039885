//! One file of a corpus: on the disk, in an archive, or a stream.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Component, Path, PathBuf};

use super::entry::Entry;
use super::listing::{Known, folder_of, split_extension};
use super::names::{answer_names, written_answer};
use crate::input::decode::{Source, decompress};
use crate::support::files::STDIN_NAME;
use crate::support::units::path_text;

/// A file that can be opened for reading. An answer file is one too.
#[derive(Clone)]
pub(crate) struct Input {
    /// As it was given or found. In an archive, it is the archive's path and then the entry's name.
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    File(Known),
    Stdin,
    /// A pipe or device that was named as a PATH.
    Stream,
    Entry {
        entry: Box<Entry>,
        answer: Option<Box<Input>>,
    },
    /// Why it cannot be read.
    Broken(Box<str>),
}

impl Input {
    /// A regular file, or a link to one.
    pub(super) fn on_disk(path: PathBuf) -> Self {
        Self { path, origin: Origin::File(Known::default()) }
    }

    pub(super) fn broken(path: PathBuf, cause: impl ToString) -> Self {
        Self { path, origin: Origin::Broken(cause.to_string().into()) }
    }

    /// Its name in results and messages.
    pub(crate) fn name(&self) -> Cow<'_, str> {
        match self.origin {
            Origin::Stdin => STDIN_NAME.into(),
            _ => path_text(&self.path),
        }
    }

    pub(crate) fn open(&self) -> io::Result<Source<'static>> {
        Ok(match &self.origin {
            Origin::File(_) | Origin::Stream => Box::new(File::open(&self.path)?),
            Origin::Stdin => Box::new(io::stdin()),
            Origin::Entry { entry, .. } => entry.open()?,
            Origin::Broken(cause) => return Err(io::Error::other(&**cause)),
        })
    }

    /// Like [`Self::open`], for a reader that may stop early. A checksum comes after the data, so
    /// a file that has one is first read to its end. The bytes may come decompressed.
    pub(crate) fn open_verified(&self) -> io::Result<Source<'static>> {
        let (compression, mut bytes) = decompress(self.open()?)?;
        if compression.is_none() && self.checksum().is_none() {
            return Ok(bytes);
        }
        if !self.is_stream() {
            io::copy(&mut bytes, &mut io::sink())?;
            return self.open();
        }
        // A pipe cannot be read twice.
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut bytes, &mut copy)?;
        copy.rewind()?;
        Ok(Box::new(copy))
    }

    /// Its path, if it is a regular file of its own, which can be read at any offset.
    pub(crate) fn regular_file(&self) -> Option<&Path> {
        matches!(self.origin, Origin::File(_)).then_some(&self.path)
    }

    /// Whether it can be read only once, and may keep its reader waiting.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.origin, Origin::Stdin | Origin::Stream)
    }

    /// The number of bytes that [`Self::open`] gives, if that is known beforehand.
    pub(crate) fn size(&self) -> Option<u64> {
        match &self.origin {
            Origin::File(_) => Some(fs::metadata(&self.path).map_or(0, |found| found.len())),
            Origin::Stdin | Origin::Stream => None,
            Origin::Entry { entry, .. } => Some(entry.size),
            Origin::Broken(_) => Some(0),
        }
    }

    /// The checksum that an archive keeps of it.
    pub(crate) fn checksum(&self) -> Option<u32> {
        match &self.origin {
            Origin::Entry { entry, .. } => entry.crc,
            _ => None,
        }
    }

    /// The file on disk that holds it.
    pub(crate) fn file(&self) -> &Path {
        match &self.origin {
            Origin::Entry { entry, .. } => &entry.archive,
            Origin::Stdin => Path::new("/dev/stdin"),
            _ => &self.path,
        }
    }

    /// Whether its file, or else its answer file, may be the file that has no name but `name`. That
    /// cannot be ruled out for a link. `name` is in ASCII, and may be in any letter case.
    pub(super) fn may_have_file_named(&self, name: &[u8], with_answer: bool) -> bool {
        let Origin::File(Known { is_plain: true, answer }) = self.origin else { return true };
        if with_answer && answer.is_none() {
            return true;
        }
        // It is called `STEM.in`, and its answer `STEM.ans` or `STEM.out`.
        let (stem, extension) = split_extension(name);
        let own = || &self.path.as_os_str().as_encoded_bytes()[folder_of(&self.path).len()..];
        ["in", "ans", "out"].iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
            && split_extension(own()).0.eq_ignore_ascii_case(stem)
    }

    /// The file with its expected answer, if there is one.
    pub(crate) fn answer(&self) -> Option<Self> {
        match &self.origin {
            Origin::File(Known { answer: Some(extension), .. }) => {
                Some(Self::on_disk(extension.beside(&self.path)))
            }
            Origin::File(_) => answer_names(&self.path).find_map(Self::answer_at),
            Origin::Entry { answer, .. } => answer.as_deref().cloned(),
            _ => None,
        }
    }

    fn answer_at(path: PathBuf) -> Option<Self> {
        let mut found = fs::symlink_metadata(&path).ok()?;
        if found.is_symlink() {
            match fs::metadata(&path) {
                Ok(target) => found = target,
                Err(error) => return Some(Self::broken(path, error)),
            }
        }
        match found.is_file() {
            true => Some(Self::on_disk(path)),
            false => (!found.is_dir()).then(|| Self::broken(path, NOT_A_FILE)),
        }
    }

    /// Where an answer file beside it would be. An entry's name cannot lead out of its archive.
    pub(super) fn written_answer(&self) -> PathBuf {
        written_answer(&match &self.origin {
            Origin::Stdin => "stdin".into(),
            Origin::Entry { entry, .. } => {
                let name = self.path.strip_prefix(&entry.archive).unwrap_or(&self.path);
                let parts = name.components().filter(|part| matches!(part, Component::Normal(_)));
                entry.archive.join(parts.collect::<PathBuf>())
            }
            _ => self.path.clone(),
        })
    }
}

pub(super) const NOT_A_FILE: &str = "it is a pipe, socket or device, not a file";
