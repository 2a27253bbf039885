//! The members of an archive, and the symbolic links among them, which are followed as the system
//! would after unpacking. A link can only lead to another member, and never to a file on the disk.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::input::corpus::entry::Entry;
use crate::input::corpus::names::path_from_bytes;
use crate::support::units::grouped;

/// As on Linux, so many links in a row count as a loop.
const MAX_HOPS: usize = 40;

/// A few links to folders that hold more such links can stand for any number of files.
const MAX_LINKED_FILES: usize = 200_000;

/// The longest path that Linux allows.
pub(super) const MAX_NAME_BYTES: usize = 4096;

/// Anything in an archive but a folder.
#[derive(Clone)]
pub(super) enum Member {
    File(Entry),
    /// A symbolic link, with the path that it holds.
    Link(PathBuf),
    /// Why it cannot be read.
    Broken(String),
}

/// Each with its name as the archive spells it.
pub(super) type Members = Vec<(PathBuf, Member)>;

pub(super) fn member_name(bytes: &[u8]) -> Result<PathBuf, String> {
    if bytes.len() > MAX_NAME_BYTES {
        let limit = format!("the limit of {MAX_NAME_BYTES} bytes");
        return Err(format!("a name in the archive is longer than {limit}"));
    }
    Ok(path_from_bytes(bytes))
}

/// `name` without a leading `/` or `./`, which make no difference within an archive.
pub(crate) fn lookup_key(name: &Path) -> PathBuf {
    let counts = |part: &Component| matches!(part, Component::Normal(_) | Component::ParentDir);
    name.components().filter(counts).collect()
}

/// Replaces each link by the file that it leads to, or by all the files of such a folder.
pub(super) fn resolve_links(members: &mut Members) -> Result<(), String> {
    let is_link = |(_, member): &(PathBuf, Member)| matches!(member, Member::Link(_));
    if !members.iter().any(is_link) {
        return Ok(());
    }
    let by_key = members.iter().map(|(name, member)| (lookup_key(name), member.clone()));
    let tree = Tree(by_key.collect());
    let links: Members = members.extract_if(.., |member| is_link(member)).collect();
    let mut expansion = Expansion { tree: &tree, folders: Vec::new(), found: Vec::new() };
    for (name, _) in links {
        expansion.add(&lookup_key(&name), name)?;
    }
    members.append(&mut expansion.found);
    Ok(())
}

/// The members by name. Paths sort by their components, so a folder's members stand together.
struct Tree(BTreeMap<PathBuf, Member>);

impl Tree {
    /// Where `path` leads from `folder`, as a name without links. `hops` counts those followed.
    fn follow(
        &self,
        folder: &Path,
        path: &Path,
        hops: &mut usize,
    ) -> Result<PathBuf, &'static str> {
        let mut place = folder.to_owned();
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if place.pop() => {}
                Component::Normal(name) => match self.0.get(&place.join(name)) {
                    Some(Member::Link(_)) if *hops == MAX_HOPS => return Err("the link loops"),
                    Some(Member::Link(target)) => {
                        *hops += 1;
                        place = self.follow(&place, target, hops)?;
                    }
                    _ => place.push(name),
                },
                _ => return Err("the link leads out of the archive"),
            }
        }
        Ok(place)
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_folder = self.0.range(folder.to_owned()..).map(|(name, _)| name);
        from_folder.take_while(move |name| name.starts_with(folder))
    }
}

struct Expansion<'a> {
    tree: &'a Tree,
    /// The linked folders that are being listed, outermost first.
    folders: Vec<PathBuf>,
    found: Members,
}

impl Expansion<'_> {
    /// Adds what the member `key` stands for, under the name `alias`.
    fn add(&mut self, key: &Path, alias: PathBuf) -> Result<(), String> {
        if self.found.len() >= MAX_LINKED_FILES {
            let limit = grouped(MAX_LINKED_FILES as u64);
            return Err(format!(
                "the archive's links stand for more than the limit of {limit} files"
            ));
        }
        let tree = self.tree;
        let cause = match tree.follow(Path::new(""), key, &mut 0) {
            Err(cause) => cause,
            Ok(target) => match tree.0.get(&target) {
                Some(member) => {
                    self.found.push((alias, member.clone()));
                    return Ok(());
                }
                None if tree.below(&target).next().is_none() => "the link leads nowhere",
                None if self.would_loop(key, &target) => "the link loops back to a folder above it",
                None => return self.add_folder(&target, &alias),
            },
        };
        self.found.push((alias, Member::Broken(cause.to_owned())));
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path, alias: &Path) -> Result<(), String> {
        self.folders.push(folder.to_owned());
        for key in self.tree.below(folder) {
            self.add(key, alias.join(key.strip_prefix(folder).unwrap_or(key)))?;
        }
        self.folders.pop();
        Ok(())
    }

    fn would_loop(&self, link: &Path, target: &PathBuf) -> bool {
        link.starts_with(target) || self.folders.contains(target) || self.folders.len() == MAX_HOPS
    }
}
