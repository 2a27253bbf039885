//! `--include` and `--exclude`.

use std::path::Path;

use globset::{Glob, GlobSet};

/// Chooses among the files that a search finds. The default admits all.
#[derive(Default)]
pub(crate) struct Filter {
    include: GlobSet,
    exclude: GlobSet,
}

impl Filter {
    pub(crate) fn new(include: &[Glob], exclude: &[Glob]) -> Result<Self, globset::Error> {
        Ok(Self { include: GlobSet::new(include)?, exclude: GlobSet::new(exclude)? })
    }

    pub(super) fn admits(&self, root: &Path, path: &Path) -> bool {
        (self.include.is_empty() || matches(&self.include, root, path))
            && !self.excludes(root, path)
    }

    /// Only this applies to a folder or an archive, which may hold files of any name.
    pub(super) fn excludes(&self, root: &Path, path: &Path) -> bool {
        !self.exclude.is_empty() && matches(&self.exclude, root, path)
    }
}

/// A pattern may match the whole `path` or, below `root`, any run of its folders and its name.
fn matches(patterns: &GlobSet, root: &Path, path: &Path) -> bool {
    let below = path.strip_prefix(root).unwrap_or(path);
    let tails = |head: &Path| {
        let mut rest = head.components();
        head.components().any(|_| {
            let is_match = patterns.is_match(rest.as_path());
            rest.next();
            is_match
        })
    };
    patterns.is_match(path) || below.ancestors().any(tails)
}
