//! Gives each run of a program a private folder to run in.
//!
//! A folder that a run has left as it found it serves the next run too. So a program that writes no
//! file, as most do, pays only for one look at an empty folder.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;
use walkdir::WalkDir;

use super::ScratchFolder;
use crate::exec::program::Program;
use crate::support::files::files_below;

pub(crate) struct WorkFolders {
    /// The program's folder or its only file, of which it finds a copy around it.
    own_files: Option<PathBuf>,
    /// The whole paths of the files that its arguments name. Each gets a link.
    linked: Vec<PathBuf>,
    idle: Mutex<Vec<WorkFolder>>,
}

pub(super) struct WorkFolder {
    folder: ScratchFolder,
    /// What it held when it was new.
    listing: Vec<Entry>,
}

impl WorkFolder {
    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }
}

#[derive(PartialEq)]
struct Entry {
    path: PathBuf,
    /// `None` unless it is a file.
    bytes: Option<u64>,
    permissions: Permissions,
    modified: SystemTime,
}

impl WorkFolders {
    /// Also returns the arguments of `program` in a form that works from these folders.
    ///
    /// A path such as `data/table.txt` is made absolute. A word such as `5` may be no path even if a
    /// file has that name, so it stays as it is, and the file gets a link.
    pub(crate) fn new(
        program: &Program,
        own_files: Option<PathBuf>,
    ) -> io::Result<(Self, Vec<OsString>)> {
        let mut linked = Vec::new();
        let mut arguments = program.arguments.clone();
        for argument in &mut arguments {
            let Some(word) = argument.to_str() else { continue };
            let (option, value) = word.split_at(start_of_path(word, program));
            let Ok(whole) = path::absolute(program.resolve(value)) else { continue };
            if value.contains('/') || [".", ".."].contains(&value) {
                // The file may be one that the program is to write.
                if whole.parent().is_some_and(Path::is_dir) {
                    *argument = [option.as_ref(), whole.as_os_str()].into_iter().collect();
                }
            } else if !value.is_empty() && whole.exists() {
                linked.push(whole);
            }
        }
        Ok((Self { own_files, linked, idle: Mutex::default() }, arguments))
    }

    /// A folder that no other run uses, and that holds nothing of an earlier one.
    pub(super) fn lend(&self) -> io::Result<WorkFolder> {
        let idle = self.idle.lock().pop();
        idle.map_or_else(|| self.make(), Ok)
    }

    /// Returns the bytes of the files that the run has made or changed, if there are any.
    pub(super) fn take_back(&self, work: WorkFolder) -> Option<u64> {
        let listing = list(work.path()).ok()?;
        if listing == work.listing {
            self.idle.lock().push(work);
            return None;
        }
        let is_own = |entry: &&Entry| !entry.path.iter().any(is_of_runtime);
        let written = listing.iter().filter(is_own).filter(|entry| !work.listing.contains(entry));
        written.filter_map(|entry| entry.bytes).reduce(u64::saturating_add)
    }

    fn make(&self) -> io::Result<WorkFolder> {
        let folder = ScratchFolder::new()?;
        if let Some(own) = &self.own_files {
            let only_file = own.is_file().then(|| own.clone());
            let base = only_file.as_ref().and(own.parent()).unwrap_or(own);
            for file in files_below(own).chain(only_file) {
                let copy = folder.path().join(file.strip_prefix(base).unwrap_or(&file));
                copy.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::copy(&file, &copy)?;
                // File times are coarse, so a write soon after now might not change this one.
                File::open(&copy)?.set_modified(SystemTime::UNIX_EPOCH)?;
            }
        }
        #[cfg(unix)]
        for target in &self.linked {
            let link = folder.path().join(target.file_name().unwrap_or_default());
            if !link.exists() {
                std::os::unix::fs::symlink(target, link)?;
            }
        }
        Ok(WorkFolder { listing: list(folder.path())?, folder })
    }
}

/// Whether a language's runtime writes this by itself: Python's cache, or the report of a crash in
/// the JVM or in Mono.
fn is_of_runtime(name: &OsStr) -> bool {
    let starts = ["__pycache__", "hs_err_pid", "mono_crash."];
    starts.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// Where a path may begin in a `word` such as `table.txt`, `--table=table.txt` or `-ttable.txt`.
fn start_of_path(word: &str, program: &Program) -> usize {
    let exists = |start| word.get(start..).is_some_and(|path| program.resolve(path).exists());
    match word.find('=') {
        _ if exists(0) => 0,
        Some(equals) => equals + 1,
        None if word.starts_with('-') && exists(2) => 2,
        None => 0,
    }
}

/// `folder` and all that it holds. Links are not followed.
fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut listing = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        let found = entry.path().symlink_metadata()?;
        listing.push(Entry {
            bytes: found.is_file().then_some(found.len()),
            permissions: found.permissions(),
            modified: found.modified()?,
            path: entry.into_path(),
        });
    }
    Ok(listing)
}
