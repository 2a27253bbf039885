//! Keeps builds in the user's cache, which runs may share and which may be emptied at any time.
//!
//! What is known before a build, such as the source and the flags, gives its *key*. Only the
//! compiler can tell which other files it read, so one key may have several builds:
//!
//! ```text
//! KEY.lock                keeps two runs from making the same build
//! KEY-RANDOM/out/         what the compiler made
//! KEY-RANDOM/record.json  what it read and made, with a hash of it all; written last
//! ```
//!
//! A build is used again only while that hash holds, so a stale or damaged one never is. No build is
//! ever replaced, since another run may be using it. It is removed after a month without use.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};
use std::{env, io};

use anyhow::{Context, Result};
use memchr::memmem;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;
use walkdir::{DirEntry, WalkDir};

use super::process::private_folder;
use super::program::is_executable;
use crate::support::files::files_below;
use crate::support::order::Order;

const MAX_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Only so many of a key's latest builds are looked at, since each edit of a header leaves one.
const BUILDS_TRIED: usize = 8;

/// The system's headers and libraries are many and large, and only an installer changes them. So
/// their sizes and dates stand for their contents.
const SYSTEM_FOLDERS: [&str; 7] =
    ["/usr/include", "/usr/lib", "/usr/lib64", "/lib", "/lib64", "/Library", "/Applications"];

/// The builds of one key.
pub(super) struct Builds {
    pub(super) key: u64,
    /// The relative paths in a [`Record`] start here.
    pub(super) base: PathBuf,
    /// The folders that the user has the compiler search.
    pub(super) searched: Vec<PathBuf>,
}

/// What a compiler says that it has read.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Dependencies {
    pub(super) files: Vec<PathBuf>,
    /// The environment variables that the source names, as Rust's `env!` does.
    pub(super) variables: Vec<String>,
    /// Whether it may have read more than it says. Such a build serves only the run that made it.
    #[serde(skip)]
    pub(super) is_partial: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    read: Dependencies,
    /// The paths within `out/`.
    made: Vec<PathBuf>,
    hash: u64,
}

/// A build that is ready to run.
pub(super) struct Build {
    /// The folder of what the compiler made.
    pub(super) out: PathBuf,
    /// It lacks the system's files.
    pub(super) read: Dependencies,
}

impl Builds {
    /// A build that is still right, or else the one that `compile` makes in an empty folder.
    pub(super) fn find_or_make(
        &self,
        compile: impl FnOnce(&Path) -> Result<Dependencies>,
    ) -> Result<Build> {
        static PRUNED: Once = Once::new();
        let cache = cache_folder()?;
        PRUNED.call_once(|| remove_unused(&cache));
        let _lock = fs::create_dir_all(&cache)
            .and_then(|()| File::create(cache.join(format!("{:016x}.lock", self.key))))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(|| unusable(&cache))?;
        let prefix = format!("{:016x}-", self.key);
        let mut build = match self.find(&cache, &prefix) {
            Some(build) => build,
            None => self.make(&cache, &prefix, compile)?,
        };
        let own = build.read.files.iter().filter(|path| !is_of_system(path));
        build.read.files = own.map(|path| self.base.join(path)).collect();
        Ok(build)
    }

    /// A build that is whole, and whose dependencies are still as they were.
    fn find(&self, cache: &Path, prefix: &str) -> Option<Build> {
        let entries = fs::read_dir(cache).ok()?.flatten();
        let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        let mut folders: Vec<_> = own.map(|entry| entry.path()).collect();
        folders.order_by_key(|folder| Reverse(modified(folder)));
        folders.iter().take(BUILDS_TRIED).find_map(|folder| {
            let record = fs::read(folder.join("record.json")).ok()?;
            let Record { read, made, hash } = serde_json::from_slice(&record).ok()?;
            let out = folder.join("out");
            if self.hash(&read, &made, &out) != hash {
                return None;
            }
            // If the use cannot be noted, the build is only made again after a month.
            let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
            Some(Build { out, read })
        })
    }

    /// A build that fails leaves nothing behind.
    fn make(
        &self,
        cache: &Path,
        prefix: &str,
        compile: impl FnOnce(&Path) -> Result<Dependencies>,
    ) -> Result<Build> {
        let folder = private_folder(prefix, cache).with_context(|| unusable(cache))?;
        let out = folder.path().join("out");
        fs::create_dir(&out).with_context(|| unusable(cache))?;
        let began = modified(folder.path());
        let mut read = compile(&out)?;
        read.files = read.files.into_iter().map(|path| within(&self.base, path)).collect();
        let made: Vec<_> = files_below(&out).map(|path| within(&out, path)).collect();
        let record = Record { hash: self.hash(&read, &made, &out), read, made };
        // A file that was saved during the build may not be what the compiler saw.
        let now = Some(SystemTime::now());
        let mut dates = record.read.files.iter().map(|path| modified(&self.base.join(path)));
        if !record.read.is_partial && !dates.any(|date| began < date && date <= now) {
            fs::write(folder.path().join("record.json"), serde_json::to_vec(&record)?)
                .with_context(|| unusable(cache))?;
        }
        let _kept = folder.keep();
        Ok(Build { out, read: record.read })
    }

    /// A hash of the present state of what a build has `read`, and of what it has `made` in `out`.
    fn hash(&self, read: &Dependencies, made: &[PathBuf], out: &Path) -> u64 {
        let mut hasher = XxHash3_64::new();
        let mut folders: BTreeSet<PathBuf> = self.searched.iter().cloned().collect();
        let mut names: HashSet<_> = read.files.iter().flatten().map(OsString::from).collect();
        for path in &read.files {
            if is_of_system(path) {
                let found = fs::metadata(path).ok();
                found.map(|found| (found.len(), found.modified().ok())).hash(&mut hasher);
            } else {
                let path = self.base.join(path);
                let contents = fs::read(&path).ok();
                contents.hash(&mut hasher);
                names.extend(probed_names(&contents.unwrap_or_default()));
                folders.extend(path.parent().map(Path::to_owned));
            }
        }
        let mut candidates: Vec<_> =
            folders.iter().flat_map(|folder| possible_headers(&folder.join("."), &names)).collect();
        candidates.order_by(Ord::cmp);
        candidates.hash(&mut hasher);
        read.variables.iter().for_each(|name| env::var_os(name).hash(&mut hasher));
        for path in made.iter().map(|path| out.join(path)) {
            (fs::read(&path).ok(), is_executable(&path)).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// The parts of the paths that `text` looks for with `__has_include`. A compiler does not report a
/// header that it failed to find.
fn probed_names(text: &[u8]) -> Vec<OsString> {
    let mut names = Vec::new();
    for start in memmem::find_iter(text, "__has_include") {
        let probe = text[start..].split(|byte| b")\n".contains(byte)).next().unwrap_or_default();
        let probe = String::from_utf8_lossy(probe);
        names.extend(probe.split(['"', '<', '>', '/']).map(OsString::from));
    }
    names
}

/// What a compiler might find in `folder`, by paths within it. A new header hides a later one of the
/// same name, so these are all paths that consist of `names`. GCC also prefers a precompiled header
/// without reporting it, so each of those is listed with its date.
fn possible_headers(
    folder: &Path,
    names: &HashSet<OsString>,
) -> Vec<(PathBuf, Option<SystemTime>)> {
    let is_precompiled = |path: &Path| path.extension().is_some_and(|it| it == "gch");
    let is_wanted =
        |entry: &DirEntry| names.contains(entry.file_name()) || is_precompiled(entry.path());
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1);
    let paths = walk.into_iter().filter_entry(is_wanted).flatten().map(DirEntry::into_path);
    let describe = |path: PathBuf| {
        let date = is_precompiled(&path).then(|| modified(&path)).flatten();
        (within(folder, path), date)
    };
    paths.map(describe).collect()
}

/// `path` relative to `folder`, if it lies there.
fn within(folder: &Path, path: PathBuf) -> PathBuf {
    path.strip_prefix(folder).map(Path::to_owned).unwrap_or(path)
}

fn cache_folder() -> Result<PathBuf> {
    let given = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = given.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no folder to keep builds in; set XDG_CACHE_HOME")?.join("gridmill"))
}

fn unusable(cache: &Path) -> String {
    format!("cannot keep builds in {}; set XDG_CACHE_HOME to another folder", cache.display())
}

/// Removes the builds and locks that have not been used for [`MAX_UNUSED`].
fn remove_unused(cache: &Path) {
    let starts_with_key =
        |name: &[u8]| name.get(..16).is_some_and(|key| key.iter().all(u8::is_ascii_hexdigit));
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let path = entry.path();
        let unused = modified(&path).and_then(|time| time.elapsed().ok());
        if unused > Some(MAX_UNUSED) && starts_with_key(entry.file_name().as_encoded_bytes()) {
            // What cannot be removed only takes up room.
            let _: io::Result<()> = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}

fn is_of_system(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}
