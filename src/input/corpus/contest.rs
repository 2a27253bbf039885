//! Finds the problems of a contest: several packages, or a folder or an archive that holds some.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::names::{is_hidden, natural_order};
use super::{Corpus, Filter, Input, PackageLayout, PackageRoot, Recognition};
use crate::support::order::Order;

pub(crate) struct Contest {
    /// In the order of the PATHs, and in natural order below each.
    pub(crate) problems: Vec<ContestProblem>,
    /// The inputs that lie beside the packages, and so belong to no problem.
    pub(crate) strays: Vec<Input>,
    /// About the search, such as a pattern that matched nothing.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct ContestProblem {
    /// The top folder of its package.
    pub(crate) root: PathBuf,
    /// The PATHs that a run of this problem alone would be given, without any patterns.
    pub(crate) paths: Vec<PathBuf>,
    /// A name for its files, which no other problem of the contest has.
    pub(crate) name: String,
}

impl Contest {
    /// `None` if all `paths` lie in one package, or if any of them has to do with no package.
    pub(crate) fn find(paths: &[PathBuf], filter: &Filter) -> Option<Self> {
        let given = PackageRoot::of_each(paths, filter.layouts);
        if given.iter().all(|root| root.is_some() && *root == given[0]) {
            return None;
        }
        let corpus = Corpus::find_with(paths, filter, Recognition::ByName);
        let mut contest =
            Self { problems: Vec::new(), strays: Vec::new(), warnings: corpus.warnings.clone() };
        for ((path, root), inputs) in paths.iter().zip(given).zip(corpus.inputs_by_path()) {
            let roots = match root {
                Some(root) => vec![root.path],
                None => roots_below(path, &corpus.packages, filter.layouts),
            };
            if roots.is_empty() {
                return None;
            }
            contest.add(path, roots, inputs, filter);
        }
        contest.choose_names();
        Some(contest)
    }

    /// Adds the packages at `roots`, which the search of `path` has found with these `inputs`.
    fn add(&mut self, path: &Path, roots: Vec<PathBuf>, inputs: &[Input], filter: &Filter) {
        // The one package may be around `path`, and then be spelled in another way.
        let is_inside = |root: &Path| !root.starts_with(path);
        let mut tests: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
        for input in inputs {
            match roots.iter().find(|root| is_inside(root) || input.path.starts_with(root)) {
                Some(root) => tests.entry(root).or_default().push(input.path.clone()),
                None => self.strays.push(input.clone()),
            }
        }
        for root in &roots {
            let paths = match filter.admits_all() {
                true if is_inside(root) => vec![path.to_owned()],
                true => vec![root.clone()],
                false => tests.remove(root.as_path()).unwrap_or_default(),
            };
            match self.problems.iter_mut().find(|problem| problem.root == *root) {
                Some(problem) if problem.paths == paths => {}
                Some(problem) => problem.paths.extend(paths),
                None if paths.is_empty() => {}
                None => {
                    let root = root.clone();
                    self.problems.push(ContestProblem { root, paths, name: String::new() });
                }
            }
        }
    }

    /// A problem is named after its folder. Where two folders have one name, as `day1/a` and
    /// `day2/a` do, each also gets its place in the contest.
    fn choose_names(&mut self) {
        let folder_name = |problem: &ContestProblem| {
            problem.root.file_name().map_or("problem".into(), |name| name.to_string_lossy().into())
        };
        let names: Vec<String> = self.problems.iter().map(folder_name).collect();
        let are_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
        for (index, (problem, name)) in self.problems.iter_mut().zip(names).enumerate() {
            problem.name = if are_distinct { name } else { format!("{}-{name}", index + 1) };
        }
    }
}

/// The top folders of the packages at or below `path`, given all `packages` that have been found.
fn roots_below(path: &Path, packages: &[PackageRoot], layouts: &[PackageLayout]) -> Vec<PathBuf> {
    let found = packages.iter().map(|root| root.path.clone());
    let mut roots: Vec<_> = found.filter(|root| root.starts_with(path)).collect();
    // A problem that has no tests yet is no package to a search, but must not go unnoticed.
    let parents = roots.iter().filter_map(|root| root.parent()).chain([path]);
    let parents: HashSet<_> = parents.filter(|parent| parent.starts_with(path)).collect();
    let entries = parents.into_iter().flat_map(Path::read_dir).flatten().flatten();
    let folders = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| !kind.is_file()) && !is_hidden(&entry.file_name())
    });
    let beside: Vec<_> = folders.map(|entry| entry.path()).chain([path.to_owned()]).collect();
    let has_rules = |folder: &PathBuf| {
        layouts.iter().flat_map(|it| it.rule_files).any(|name| folder.join(name).is_file())
    };
    roots.extend(beside.into_iter().filter(has_rules));

    roots.order_by(|a, b| {
        natural_order(a.as_os_str().as_encoded_bytes(), b.as_os_str().as_encoded_bytes())
    });
    // A package within another is one of that package's files.
    roots.dedup_by(|later, earlier| later.starts_with(earlier));
    roots
}
