//! Where problem packages are, and which of their files are tests.
//!
//! A package also holds files that look like inputs and are not: invalid ones for testing its
//! validator, examples for its statement, and attachments. Two layouts are known.
//!
//! - The ICPC format has `problem.yaml`, and `.in` files below `data/sample` and `data/secret`.
//! - Polygon has `problem.xml`, and a folder of numbered files for each test set, usually `tests`.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;

use super::input::{Input, Origin};
use super::listing::folder_of;
use super::locate::{Location, Locator};
use super::names::is_hidden;
use super::names::{Exists, Role, has_extension, is_archive, without_compression};
use super::normalised;

/// DOMjudge also takes packages that have only its own file.
const ICPC_MARKERS: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];
const ICPC_TEST_FOLDERS: [&str; 2] = ["sample", "secret"];

/// Any other folder at the top of a Polygon package is a test set.
const POLYGON_OTHER_FOLDERS: [&str; 6] =
    ["files", "scripts", "solutions", "statement-sections", "statements", "stresses"];

/// Whether the ICPC format allows a file or folder to have this name. Any other counts as absent.
pub(crate) fn is_icpc_name(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    name.iter().all(is_allowed) && !matches!(name.first(), Some(b'.' | b'-'))
}

fn has_icpc_name(path: &Path) -> bool {
    path.file_name().is_none_or(is_icpc_name)
}

/// Whether `folder` on the disk has the main file of a package, with or without tests.
pub(super) fn has_file_of_rules(folder: &Path) -> bool {
    ICPC_MARKERS.iter().chain(&["problem.xml"]).any(|name| folder.join(name).is_file())
}

/// What a folder is to the package that it is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Area {
    NoPackage,
    IcpcRoot,
    IcpcData,
    IcpcTests,
    PolygonRoot,
    PolygonTests,
    /// Any other part of a package.
    NotTests,
}

impl Area {
    /// The area of `folder`, whose parent has this one.
    fn enter(self, folder: &Path, exists: Exists) -> Self {
        let has = |name: &str| exists(&folder.join(name));
        let is_among = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
        if ICPC_MARKERS.into_iter().any(has) && (has("data/secret") || has("data/sample")) {
            return Self::IcpcRoot;
        }
        if has("problem.xml") && (has("tests") || POLYGON_OTHER_FOLDERS.into_iter().any(has)) {
            return Self::PolygonRoot;
        }
        match self {
            Self::NoPackage | Self::PolygonTests => self,
            Self::IcpcRoot if is_among(&["data"]) => Self::IcpcData,
            Self::IcpcData if is_among(&ICPC_TEST_FOLDERS) => Self::IcpcTests,
            // `1.files/` holds further files for the test `1.in`.
            Self::IcpcTests if !has_extension(folder, "files") && has_icpc_name(folder) => self,
            Self::PolygonRoot if !is_among(&POLYGON_OTHER_FOLDERS) => Self::PolygonTests,
            _ => Self::NotTests,
        }
    }

    fn layout(self) -> Option<PackageFormat> {
        match self {
            Self::IcpcRoot => Some(PackageFormat::Icpc),
            Self::PolygonRoot => Some(PackageFormat::Polygon),
            _ => None,
        }
    }

    /// Whether the file at `path`, whose name has `role`, may be an input or an archive of some.
    pub(super) fn admits(self, path: &Path, role: Role) -> bool {
        match self {
            Self::NoPackage => true,
            Self::IcpcTests if !has_icpc_name(path) => false,
            Self::IcpcTests => has_extension(&without_compression(path), "in") || is_archive(path),
            Self::PolygonTests => role == Role::Input || is_archive(path),
            _ => false,
        }
    }
}

/// The area of each folder at or below the root of a search.
pub(super) struct Areas<'a> {
    exists: Exists<'a>,
    known: HashMap<PathBuf, Area>,
    /// The folder of the latest file, with its separator. Most files share it.
    latest: Option<(Vec<u8>, Area)>,
}

impl<'a> Areas<'a> {
    fn unrooted(exists: Exists<'a>) -> Self {
        Self { exists, known: HashMap::new(), latest: None }
    }

    /// `whole_root` is `root` with all the folders above it, since it may be part of a package.
    pub(super) fn new(root: &Path, whole_root: &Path, exists: Exists<'a>) -> Self {
        let mut areas = Self::unrooted(exists);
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
        let area = above.enter(folder, self.exists);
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

    /// The package that `folder` is, or whose tests it holds, with its layout.
    fn package_of<'p>(&mut self, folder: &'p Path) -> Option<(&'p Path, PackageFormat)> {
        let mut areas = folder.ancestors().map(|above| (above, self.of(above)));
        let (root, area) = areas.find(|(_, area)| {
            !matches!(area, Area::IcpcData | Area::IcpcTests | Area::PolygonTests)
        })?;
        Some((root, area.layout()?))
    }

    /// The packages at or below the root of the search, as far as it has got.
    pub(super) fn packages(&self) -> impl Iterator<Item = (&Path, PackageFormat)> {
        self.known.iter().filter_map(|(folder, area)| Some((&**folder, area.layout()?)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PackageFormat {
    Icpc,
    Polygon,
}

/// The top folder of a package, on the disk or in an archive.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct PackageRoot {
    /// It is spelled as the PATH that led to it was, where that is possible.
    pub(crate) path: PathBuf,
    pub(crate) layout: PackageFormat,
}

impl PackageRoot {
    /// For each of `paths`, the package that it is or among whose tests it lies. An archive that
    /// holds one folder stands for that folder.
    pub(crate) fn of_each(paths: &[PathBuf]) -> Vec<Option<Self>> {
        let here = std::env::current_dir().unwrap_or_default();
        let mut locator = Locator::default();
        let mut on_disk = Areas::unrooted(&Path::exists);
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
                let mut areas = Areas::unrooted(&exists);
                let (root, layout) =
                    areas.package_of(&folder).or_else(|| areas.package_of(top?))?;
                let file = path.ancestors().nth(folder.components().count())?;
                return Some(Self { path: file.join(root).components().collect(), layout });
            }
            let whole = normalised(&here, path);
            let (root, layout) =
                on_disk.package_of(if is_folder { &whole } else { whole.parent()? })?;
            // A file at the top of a package is none of its tests.
            if !is_folder && whole.parent() == Some(root) {
                return None;
            }
            let spelled = path.ancestors().find(|above| normalised(&here, above) == root);
            // Otherwise the current folder is inside the package.
            let upwards = here.strip_prefix(root).map(|below| below.iter().map(|_| "..").collect());
            let upwards: PathBuf = upwards.unwrap_or_else(|_| root.to_owned());
            let spelled = spelled.unwrap_or(&upwards);
            let spelled = if spelled.as_os_str().is_empty() { Path::new(".") } else { spelled };
            Some(Self { path: spelled.components().collect(), layout })
        };
        paths.iter().map(of).collect()
    }

    /// The package that `path` itself is.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let here = std::env::current_dir().ok()?;
        let root = Self::of_each(&[path.to_owned()]).pop()??;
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
