//! Where problem packages are, and which of their files are tests.
//!
//! A package also holds files that look like inputs and are not: invalid ones for testing its
//! validator, examples for its statement, and attachments. Whoever reads a format of packages tells
//! the search its [`PackageLayout`].

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::input::{Input, Origin};
use super::listing::folder_of;
use super::locate::{Location, Locator};
use super::names::{Exists, Role, is_hidden};
use super::normalised;

/// How the packages of one format are recognised, and where they keep their tests. The depth of a
/// folder is 0 for the package itself, and 1 for a folder directly in it.
pub(crate) struct PackageLayout {
    /// A package has one of these files of rules,
    pub(crate) rule_files: &'static [&'static str],
    /// and one of these folders.
    pub(crate) folders: &'static [&'static str],
    /// Whether there may be tests in or below a folder, given that this holds for its parent.
    pub(crate) leads_to_tests: fn(folder: &Path, depth: usize) -> bool,
    /// The least depth of a folder that holds tests.
    pub(crate) test_depth: usize,
    /// Whether a file in such a folder is a test, or an archive of some.
    pub(crate) is_test: fn(file: &Path, role: Role) -> bool,
}

impl PartialEq for PackageLayout {
    fn eq(&self, other: &Self) -> bool {
        self.rule_files == other.rule_files
    }
}

/// What a folder is to the package that it is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    NoPackage,
    /// The package itself, or a folder that leads to tests.
    Package {
        layout: &'static PackageLayout,
        depth: usize,
    },
    /// Any other part of a package.
    NotTests,
}

impl Area {
    /// Whether the file at `path`, whose name has `role`, may be an input or an archive of some.
    pub(super) fn admits(self, path: &Path, role: Role) -> bool {
        match self {
            Self::NoPackage => true,
            Self::Package { layout, depth } => {
                depth >= layout.test_depth && (layout.is_test)(path, role)
            }
            Self::NotTests => false,
        }
    }
}

/// The area of each folder at or below the root of a search.
pub(super) struct Areas<'a> {
    layouts: &'static [PackageLayout],
    exists: Exists<'a>,
    known: HashMap<PathBuf, Area>,
    /// The folder of the latest file, with its separator. Most files share it.
    latest: Option<(Vec<u8>, Area)>,
}

impl<'a> Areas<'a> {
    fn unrooted(layouts: &'static [PackageLayout], exists: Exists<'a>) -> Self {
        Self { layouts, exists, known: HashMap::new(), latest: None }
    }

    /// `whole_root` is `root` with all the folders above it, since it may be part of a package.
    pub(super) fn new(
        root: &Path,
        whole_root: &Path,
        layouts: &'static [PackageLayout],
        exists: Exists<'a>,
    ) -> Self {
        let mut areas = Self::unrooted(layouts, exists);
        let area = match areas.of(whole_root) {
            // Whoever names `data/invalid_input` wants its files.
            Area::NotTests => Area::NoPackage,
            area => area,
        };
        areas.known = HashMap::from([(root.to_owned(), area)]);
        areas
    }

    pub(super) fn of(&mut self, folder: &Path) -> Area {
        if let Some(&area) = self.known.get(folder) {
            return area;
        }
        let above = folder.parent().map_or(Area::NoPackage, |parent| self.of(parent));
        let has = |name: &&str| (self.exists)(&folder.join(name));
        let fits =
            |it: &&PackageLayout| it.rule_files.iter().any(has) && it.folders.iter().any(has);
        let area = match (self.layouts.iter().find(fits), above) {
            (Some(layout), _) => Area::Package { layout, depth: 0 },
            (None, Area::NoPackage) => Area::NoPackage,
            (None, Area::Package { layout, depth })
                if (layout.leads_to_tests)(folder, depth + 1) =>
            {
                Area::Package { layout, depth: depth + 1 }
            }
            (None, _) => Area::NotTests,
        };
        self.known.insert(folder.to_owned(), area);
        area
    }

    pub(super) fn of_file(&mut self, file: &Path) -> Area {
        let folder = folder_of(file);
        if let Some((_, area)) = self.latest.as_ref().filter(|(latest, _)| latest == folder) {
            return *area;
        }
        let area = file.parent().map_or(Area::NoPackage, |folder| self.of(folder));
        self.latest = Some((folder.to_vec(), area));
        area
    }

    /// The package that `folder` is, or whose tests it holds.
    fn package_of(&mut self, folder: &Path) -> Option<PackageRoot> {
        let Area::Package { layout, depth } = self.of(folder) else { return None };
        Some(PackageRoot { path: folder.ancestors().nth(depth)?.to_owned(), layout })
    }

    /// The packages at or below the root of the search, as far as it has got.
    pub(super) fn packages(&self) -> impl Iterator<Item = (&Path, &'static PackageLayout)> {
        self.known.iter().filter_map(|(folder, area)| match *area {
            Area::Package { layout, depth: 0 } => Some((&**folder, layout)),
            _ => None,
        })
    }
}

/// The top folder of a package, on the disk or in an archive.
#[derive(Clone, PartialEq)]
pub(crate) struct PackageRoot {
    /// It is spelled as the PATH that led to it was, where that is possible.
    pub(crate) path: PathBuf,
    pub(crate) layout: &'static PackageLayout,
}

impl PackageRoot {
    /// For each of `paths`, the package that it is or among whose tests it lies. An archive that
    /// holds one folder stands for that folder.
    pub(crate) fn of_each(
        paths: &[PathBuf],
        layouts: &'static [PackageLayout],
    ) -> Vec<Option<Self>> {
        let here = std::env::current_dir().unwrap_or_default();
        let mut locator = Locator::default();
        let mut on_disk = Areas::unrooted(layouts, &Path::exists);
        let of = |path: &PathBuf| {
            let (path, is_folder) = match locator.locate(path) {
                Location::Input(Input { origin: Origin::Entry { .. }, .. }) => {
                    (path.parent()?, true)
                }
                Location::Input(Input { origin: Origin::File(_), .. }) => (path.as_path(), false),
                Location::Input(_) => return None,
                Location::Folder | Location::InArchive(..) => (path.as_path(), true),
            };
            if let Location::InArchive(archive, folder) = locator.locate(path) {
                let top = archive.only_folder().filter(|_| folder.as_os_str().is_empty());
                let exists = |name: &Path| archive.has(name);
                let mut areas = Areas::unrooted(layouts, &exists);
                let Self { path: root, layout } =
                    areas.package_of(&folder).or_else(|| areas.package_of(top?))?;
                let file = path.ancestors().nth(folder.components().count())?;
                return Some(Self { path: file.join(root).components().collect(), layout });
            }
            let whole = normalised(&here, path);
            let Self { path: root, layout } =
                on_disk.package_of(if is_folder { &whole } else { whole.parent()? })?;
            // A file at the top of a package is none of its tests.
            if !is_folder && whole.parent() == Some(&root) {
                return None;
            }
            let spelled = path.ancestors().find(|above| normalised(&here, above) == root);
            // Otherwise the current folder is inside the package.
            let upwards =
                here.strip_prefix(&root).map(|below| below.iter().map(|_| "..").collect());
            let upwards: PathBuf = upwards.unwrap_or(root);
            let spelled = spelled.unwrap_or(&upwards);
            let spelled = if spelled.as_os_str().is_empty() { Path::new(".") } else { spelled };
            Some(Self { path: spelled.components().collect(), layout })
        };
        paths.iter().map(of).collect()
    }

    /// The package that `path` itself is.
    pub(crate) fn at(path: &Path, layouts: &'static [PackageLayout]) -> Option<Self> {
        let here = std::env::current_dir().ok()?;
        let root = Self::of_each(&[path.to_owned()], layouts).pop()??;
        normalised(&here, &root.path).starts_with(normalised(&here, path)).then_some(root)
    }

    /// The path of `input` within the package, if it lies there.
    pub(crate) fn place_of(&self, input: &Input) -> Option<PathBuf> {
        let here = std::env::current_dir().ok()?;
        let whole = normalised(&here, &input.path);
        whole.strip_prefix(normalised(&here, &self.path)).ok().map(Path::to_owned)
    }

    /// Every file of the package, by its path within it. Hidden folders are left out.
    pub(crate) fn files(&self) -> io::Result<BTreeMap<PathBuf, Input>> {
        let mut locator = Locator::default();
        if let Location::InArchive(archive, folder) = locator.locate(&self.path) {
            let file = |name: &Path| {
                Some((name.strip_prefix(&folder).ok()?.to_owned(), archive.input(name)?))
            };
            let stays_inside =
                |name: &&Path| name.components().all(|part| part != Component::ParentDir);
            return Ok(archive.names().filter(stays_inside).filter_map(file).collect());
        }
        self.path.read_dir()?;
        let walk = WalkDir::new(&self.path).follow_links(true).min_depth(1).into_iter();
        let entries =
            walk.filter_entry(|entry| !entry.file_type().is_dir() || !is_hidden(entry.file_name()));
        // A link that leads nowhere is listed too, so that whoever needs it finds it unreadable.
        let files = entries.filter_map(|entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            Err(error) => {
                let is_meant = |path: &&Path| !path.file_name().is_some_and(is_hidden);
                error
                    .path()
                    .filter(|_| error.loop_ancestor().is_none())
                    .filter(is_meant)
                    .map(Path::to_owned)
            }
        });
        let file = |path: PathBuf| {
            Some((path.strip_prefix(&self.path).ok()?.to_owned(), Input::on_disk(path)))
        };
        Ok(files.filter_map(file).collect())
    }
}
