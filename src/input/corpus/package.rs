//! Problem packages, in which only the tests are inputs.
//!
//! A package also holds files that look like inputs and are not: invalid ones for testing its
//! validator, examples for its statement, and attachments. Two layouts are known.
//!
//! - The ICPC format has `problem.yaml`, and `.in` files below `data/sample` and `data/secret`.
//! - Polygon has `problem.xml`, and a folder of numbered files for each test set, usually `tests`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::names::{Exists, Role, has_extension, is_zip, without_compression};

/// DOMjudge also takes packages that have only its own file.
const ICPC_MARKERS: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];
const ICPC_TEST_FOLDERS: [&str; 2] = ["sample", "secret"];

/// Any other folder at the top of a Polygon package is a test set.
const POLYGON_OTHER_FOLDERS: [&str; 6] =
    ["files", "scripts", "solutions", "statement-sections", "statements", "stresses"];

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
            Self::IcpcTests if !has_extension(folder, "files") => self,
            Self::PolygonRoot if !is_among(&POLYGON_OTHER_FOLDERS) => Self::PolygonTests,
            _ => Self::NotTests,
        }
    }

    pub(super) fn may_hold_tests(self) -> bool {
        matches!(self, Self::NoPackage | Self::IcpcTests | Self::PolygonTests)
    }

    /// Whether the file at `path`, whose name has `role`, may be an input or an archive of some.
    pub(super) fn admits(self, path: &Path, role: Role) -> bool {
        match self {
            Self::NoPackage => true,
            Self::IcpcTests => has_extension(&without_compression(path), "in") || is_zip(path),
            Self::PolygonTests => role == Role::Input || is_zip(path),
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
    /// `whole_root` is `root` with all the folders above it, since it may be part of a package.
    pub(super) fn new(root: &Path, whole_root: &Path, exists: Exists<'a>) -> Self {
        let mut areas = Self { exists, known: HashMap::new(), latest: None };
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
        let path = file.as_os_str().as_encoded_bytes();
        let name = path.iter().rposition(|&byte| std::path::is_separator(byte.into()));
        let folder = &path[..name.map_or(0, |separator| separator + 1)];
        if let Some((_, area)) = self.latest.as_ref().filter(|(latest, _)| latest == folder) {
            return *area;
        }
        let area = file.parent().map_or(Area::NoPackage, |folder| self.of(folder));
        self.latest = Some((folder.to_vec(), area));
        area
    }
}
