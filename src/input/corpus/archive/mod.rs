//! Zip and tar archives, presented as the folders that they would unpack to.

mod members;
mod tar;
mod zip;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Entry;
use super::input::{Input, Origin};
use super::names::{answer_names, is_hidden, is_tar, is_zip};
pub(crate) use members::lookup_key;
use members::{Member, Members, resolve_links};
pub(crate) use tar::RecentTars;

/// The files of an archive, by their paths within it.
#[derive(Default)]
pub(crate) struct Archive {
    files: HashMap<PathBuf, Input>,
    folders: HashSet<PathBuf>,
    /// Why some or all of its files are unknown.
    pub(super) fault: Option<String>,
}

impl Archive {
    /// Lists the archive at `path`, whose name tells its format.
    pub(super) fn open(path: &Path, recent: &RecentTars) -> Self {
        let mut members = Vec::new();
        let listed = list(&path.into(), recent, &mut members);
        let resolved = resolve_links(&mut members);
        let mut archive = Self { fault: listed.and(resolved).err(), ..Self::default() };
        for (name, member) in members {
            archive.add(path, &name, member);
        }
        archive
    }

    fn add(&mut self, archive: &Path, name: &Path, member: Member) {
        // Joining would let an absolute name replace the archive's.
        let mut path = archive.as_os_str().to_owned();
        path.extend(["/".as_ref(), name.as_os_str()]);
        let key = lookup_key(name);
        let origin = match member {
            _ if self.files.contains_key(&key) => {
                Origin::Broken("the archive has two entries with this name".into())
            }
            Member::File(entry) => Origin::Entry { entry: entry.into(), answer: None },
            Member::Link(_) => Origin::Broken("the link leads nowhere".into()),
            Member::Broken(cause) => Origin::Broken(cause.into()),
        };
        for folder in key.ancestors().skip(1) {
            if self.folders.contains(folder) {
                break;
            }
            self.folders.insert(folder.to_owned());
        }
        self.files.insert(key, Input { path: path.into(), origin });
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// The folder at its top, if all its files are in that one. macOS adds a folder of its own.
    pub(super) fn only_folder(&self) -> Option<&Path> {
        let tops = self.names().filter_map(|name| name.iter().next());
        let mut tops = tops.filter(|&top| !is_hidden(top) && top != "__MACOSX");
        let first = tops.next()?;
        tops.all(|top| top == first).then_some(Path::new(first))
    }

    pub(super) fn has_folder(&self, name: &Path) -> bool {
        self.folders.contains(name)
    }

    pub(super) fn has(&self, name: &Path) -> bool {
        self.files.contains_key(name) || self.has_folder(name)
    }

    /// The file called `name`, paired with its answer in the same archive.
    pub(super) fn input(&self, name: &Path) -> Option<Input> {
        let mut input = self.files.get(name)?.clone();
        if let Origin::Entry { answer, .. } = &mut input.origin {
            let found = answer_names(name).find_map(|answer| self.files.get(&answer));
            *answer = found.cloned().map(Box::new);
        }
        Some(input)
    }
}

fn list(path: &Arc<Path>, recent: &RecentTars, members: &mut Members) -> Result<(), String> {
    if !is_tar(path) {
        let length = fs::metadata(path).map_err(|error| error.to_string())?.len();
        return zip::list(&Entry::plain(path.clone(), 0..length), members);
    }
    for (name, member) in tar::unpack(path, recent)? {
        match member {
            // A search of the unpacked folder would go into it.
            Member::File(entry) if is_zip(&name) => {
                let mut inner = Vec::new();
                let listed = zip::list(&entry, &mut inner);
                for (below, member) in inner {
                    members.push((name.join(lookup_key(&below)), member));
                }
                members.extend(listed.err().map(|cause| (name, Member::Broken(cause))));
            }
            member => members.push((name, member)),
        }
    }
    Ok(())
}
