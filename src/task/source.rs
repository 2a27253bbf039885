//! The sources of problems, and how each fills a [`Task`]. Only this file knows them all.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::description::Task;
use super::format::InputFormat;
use super::package::{self, PACKAGE_LAYOUTS};
use super::rule_file::read_rules;
use crate::exec::{Checker, Comparison, Program, Tool, ToolRole, WordRules};
use crate::input::corpus::{Corpus, PackageRoot};
use crate::problem::{Problem, ProblemFile};
use crate::support::order::Order;

/// What a command line says its problem is.
#[derive(Clone, PartialEq)]
pub(crate) enum TaskSource {
    BuiltIn(Problem),
    File(PathBuf),
    Package(PackageRoot),
    /// Any problem, of which nothing is known.
    Raw,
}

impl TaskSource {
    /// `path` as a problem file, if its name says that it is one.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            .then(|| Self::File(path.to_owned()))
    }

    pub(crate) fn built_ins() -> Vec<Self> {
        Problem::all().map(Self::BuiltIn).collect()
    }

    /// The problems that `words` name: some built-in ones, or one problem file. There are none if
    /// the words are paths of inputs, as the name of a file that exists is.
    pub(crate) fn named_by(words: &[PathBuf]) -> Result<Vec<Self>> {
        let named = |word: &PathBuf| {
            let built_in = || Problem::named(word.to_str()?).ok().filter(|_| !word.exists());
            Self::of_file(word).or_else(|| built_in().map(Self::BuiltIn))
        };
        let sources: Vec<_> = words.iter().filter_map(named).collect();
        ensure!(
            words.len() == 1 || sources.iter().all(|source| source.built_in().is_some()),
            "give a problem file alone to generate its cases, or with --problem to read PATHs"
        );
        let is_mixed = !sources.is_empty() && sources.len() < words.len();
        ensure!(!is_mixed, "give either problems or PATHs, not both");
        Ok(sources)
    }

    pub(crate) fn built_in(&self) -> Option<Problem> {
        if let &Self::BuiltIn(problem) = self { Some(problem) } else { None }
    }

    /// The problem that the folder or archive at `path` is.
    pub(crate) fn of_folder(path: &Path) -> Option<Self> {
        PackageRoot::at(path, PACKAGE_LAYOUTS).map(Self::Package)
    }

    /// The problem among whose own tests all of `paths` lie.
    pub(crate) fn owning_all(paths: &[PathBuf]) -> Option<Self> {
        let mut roots = PackageRoot::of_each(paths, PACKAGE_LAYOUTS).into_iter();
        let first = roots.next()??;
        roots.all(|root| root.as_ref() == Some(&first)).then_some(Self::Package(first))
    }

    /// Each problem besides `task` that has some of its own tests in `corpus`, which was found at
    /// `paths`. It comes with its path.
    pub(crate) fn others_in(
        corpus: &Corpus,
        paths: &[PathBuf],
        task: &Task,
    ) -> Vec<(PathBuf, Self)> {
        // A package within another is one of that package's files.
        if task.tests.folder().is_some() {
            return Vec::new();
        }
        let around = PackageRoot::of_each(paths, PACKAGE_LAYOUTS).into_iter().flatten();
        let mut roots: Vec<_> = around.chain(corpus.packages.iter().cloned()).collect();
        roots.order_by(|a, b| a.path.cmp(&b.path));
        roots.dedup();
        roots.retain(|root| corpus.inputs.iter().any(|input| root.place_of(input).is_some()));
        roots.into_iter().map(|root| (root.path.clone(), Self::Package(root))).collect()
    }

    /// Reads the problem. None of its programs is built or run yet.
    pub(crate) fn load(&self) -> Result<Task> {
        match self {
            &Self::BuiltIn(problem) => Ok(Task::of(InputFormat::BuiltIn(Some(problem)))),
            Self::File(path) => load_problem_file(path),
            Self::Package(root) => package::load(root),
            Self::Raw => Ok(Task::of(InputFormat::Text)),
        }
    }
}

fn load_problem_file(path: &Path) -> Result<Task> {
    let source = File::open(path).map(|file| Box::new(file) as _);
    let text = read_rules(&format!("the problem file {}", path.display()), source)?;
    let file = ProblemFile::parse(&text, path)?;
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let tool = |role, command: Option<String>| -> Result<Option<Tool>> {
        let Some(command) = command else { return Ok(None) };
        let program: Program = command.parse().map_err(anyhow::Error::msg)?;
        Ok(Some(Tool::new(role, program.in_folder(&folder))))
    };
    let format = file.grid.map_or(InputFormat::Text, |grid| InputFormat::Grid(Arc::new(grid)));
    let mut task = Task::of(format);
    task.name = file.name;
    task.path = Some(path.to_owned());
    task.rule_files = vec![path.to_owned()];
    task.file_warnings = file.warnings;
    task.generator = tool(ToolRole::Generator, file.generator)?;
    task.reference = tool(ToolRole::Reference, file.reference)?;
    task.validators.extend(tool(ToolRole::Validator, file.validator)?);
    task.comparison = match tool(ToolRole::Checker, file.checker)? {
        Some(checker) => Comparison::Checker(Arc::new(Checker::new(checker))),
        None => Comparison::Words(WordRules::default().with_tolerance(file.float_tolerance)),
    };
    let limits = &mut task.stated_limits;
    limits.time = file.time_limit.unwrap_or(limits.time);
    limits.memory = file.memory_limit.unwrap_or(limits.memory);
    Ok(task)
}
