//! `--include` and `--exclude`.

use std::cell::Cell;
use std::path::Path;

use super::package::PackageLayout;
use crate::support::glob::Glob;

/// Chooses among the files that a search finds. The default admits all.
#[derive(Default)]
pub(crate) struct Filter {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
    /// Of a package in one of these layouts, only the tests are wanted.
    pub(super) layouts: &'static [PackageLayout],
}

impl Filter {
    pub(crate) fn new(include: &[Glob], exclude: &[Glob]) -> Result<Self, fast_glob::Error> {
        let compile = |globs: &[Glob]| globs.iter().map(Pattern::new).collect::<Result<_, _>>();
        Ok(Self { include: compile(include)?, exclude: compile(exclude)?, layouts: &[] })
    }

    pub(crate) fn with_layouts(self, layouts: &'static [PackageLayout]) -> Self {
        Self { layouts, ..self }
    }

    pub(super) fn admits_all(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// Whether the file at `path`, which a search of `root` found, is wanted.
    pub(super) fn admits(&self, root: &Path, path: &Path) -> bool {
        let is_included = self.include.is_empty() || any_matches(&self.include, root, path);
        !self.excludes(root, path) && is_included
    }

    /// Only this applies to a folder or an archive, which may hold files of any name.
    pub(super) fn excludes(&self, root: &Path, path: &Path) -> bool {
        any_matches(&self.exclude, root, path)
    }

    /// A warning for each pattern that has matched nothing so far, which is probably a mistake.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        [("include", &self.include), ("exclude", &self.exclude)].into_iter().flat_map(
            |(flag, patterns)| {
                patterns.iter().filter(|pattern| !pattern.has_matched.get()).map(move |pattern| {
                    format!("--{flag} '{}' matches nothing in any folder or archive", pattern.typed)
                })
            },
        )
    }
}

/// Every pattern is tried, so that each knows whether it has matched.
fn any_matches(patterns: &[Pattern], root: &Path, path: &Path) -> bool {
    patterns.iter().filter(|pattern| pattern.matches(root, path)).count() > 0
}

struct Pattern {
    typed: String,
    glob: Glob,
    has_matched: Cell<bool>,
}

impl Pattern {
    /// Tab completion writes a folder as `secret/` or `./secret/`, and means the same as `secret`.
    fn new(glob: &Glob) -> Result<Self, fast_glob::Error> {
        let typed = glob.to_string();
        let glob = typed.trim_start_matches("./").trim_end_matches('/').parse()?;
        Ok(Self { typed, glob, has_matched: Cell::new(false) })
    }

    /// A pattern may match the whole path of the file or of one of its folders below `root`. It
    /// may also match any run of those folders and the file's name.
    fn matches(&self, root: &Path, path: &Path) -> bool {
        let below = path.strip_prefix(root).unwrap_or(path);
        let depth = below.components().count().max(1);
        let matches_whole = |whole: &Path| {
            self.glob.matches_across_folders(whole.strip_prefix(".").unwrap_or(whole))
        };
        let matches_a_tail = |head: &Path| {
            let mut rest = head.components();
            head.components().any(|_| {
                let is_match = self.glob.matches_across_folders(rest.as_path());
                rest.next();
                is_match
            })
        };
        let is_match = path.ancestors().take(depth).any(matches_whole)
            || below.ancestors().any(matches_a_tail);
        self.has_matched.set(self.has_matched.get() || is_match);
        is_match
    }
}
