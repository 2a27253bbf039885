//! Tells whether a command begins with a source, and in which language.

use std::path::{Path, PathBuf};

use super::language::{Language, OTHER_EXTENSIONS, PYTHON_2, SCRIPTED};
use super::process::Runner;
use super::program::{Program, head, is_executable};
use crate::support::files::files_below;
use crate::support::order::Order;

/// A folder with more files is not built, so that a wrong path is not searched for ever.
pub(super) const MAX_FILES: usize = 1000;

/// The source file or the folder of sources that a command begins with.
pub(super) struct Source {
    pub(super) language: &'static Language,
    /// What the compiler is given, with the entry point first.
    pub(super) sources: Vec<PathBuf>,
    /// Everything in the folder, or else the one file.
    pub(super) own_files: Vec<PathBuf>,
    /// The folder, unless the source is a single file.
    pub(super) folder: Option<PathBuf>,
}

impl Source {
    /// `None` if the command is to be run as it is.
    pub(super) fn of(program: &Program) -> Option<Self> {
        let path = program.resolve(&program.name);
        let located = program.locate(&program.name).map(|found| program.resolve(found));
        let runs_as_it_is = |found: &Path| {
            let head = head(found);
            let is_script = head.starts_with(b"#!") && !program.is_of_package();
            is_executable(found) && (found != path || is_script || head.contains(&0))
        };
        if located.as_deref().is_some_and(runs_as_it_is) {
            return None;
        }
        let folder = path.is_dir().then(|| path.clone());
        let own_files: Vec<_> = match &folder {
            Some(folder) => files_below(folder).take(MAX_FILES + 1).collect(),
            None => vec![path.is_file().then(|| path.clone())?],
        };
        if ["build", "run"].iter().any(|script| path.join(script).is_file()) {
            return Some(Self { language: &SCRIPTED, sources: vec![path], own_files, folder });
        }

        let entry_point = program.language.entry_point.as_ref().map(|name| path.join(name));
        let mut sources = own_files.clone();
        sources.order_by_key(|file| {
            let rank = Language::of(file).map_or(usize::MAX, Language::rank);
            (rank == usize::MAX, Some(file) != entry_point.as_ref(), !is_main(file), rank)
        });
        let language = language_of(program, sources.first()?)?;
        if folder.is_some() {
            sources.retain(|file| language.is_of(file));
        }
        (!sources.is_empty()).then_some(Self { language, sources, own_files, folder })
    }

    /// Why it is unclear at which file `program` starts, if it is.
    pub(super) fn entry_point_fault(&self, program: &Program) -> Option<String> {
        if !self.language.starts_at_a_file() || self.language.name == SCRIPTED.name {
            return None;
        }
        let first = &self.sources[0];
        match &program.language.entry_point {
            Some(name) if first.ends_with(name) => None,
            Some(name) => Some(format!("has no source file {name}, which is its entry point")),
            // The older package formats start such a program at its first file.
            None if self.sources.len() == 1 || is_main(first) || program.is_of_package() => None,
            None => Some("is taken for one program, but none of its files is called main".into()),
        }
    }
}

/// The language of `program`, which starts at the file `main`.
fn language_of(program: &Program, main: &Path) -> Option<&'static Language> {
    let language = match &program.language.code {
        Some(code) => Language::with_code(code)?,
        None if PYTHON_2.is_of(main) && asks_for_python_2(main) => &PYTHON_2,
        None => Language::of(main)?,
    };
    let on_pypy = language.on_pypy().filter(|_| program.language.prefers_pypy);
    Some(on_pypy.filter(|pypy| missing_command(program, pypy).is_none()).unwrap_or(language))
}

fn asks_for_python_2(script: &Path) -> bool {
    let head = head(script);
    let head = String::from_utf8_lossy(&head);
    head.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
}

/// A command that `program` needs in this `language`, and that is not installed.
fn missing_command(program: &Program, language: &Language) -> Option<String> {
    let is_installed = |name: &String| {
        program.locate(name).is_some_and(|path| is_executable(&program.resolve(path)))
    };
    language.commands().into_iter().find(|name| !is_installed(name))
}

fn is_main(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") || stem == "__main__"
}

impl Program {
    /// Whether it is an executable, or a source that gridmill knows how to build.
    pub(crate) fn is_runnable(&self) -> bool {
        Source::of(self).is_some() || is_executable(&self.resolve(&self.name))
    }

    /// Whether it is a source file that can be neither built nor run as it is, such as `sol.rb`.
    pub(crate) fn is_in_other_language(&self) -> bool {
        let file = self.first_file().unwrap_or_default();
        let extension = file.extension().unwrap_or_default();
        OTHER_EXTENSIONS.iter().any(|other| extension == *other) && !self.is_runnable()
    }

    /// The code of its language in the ICPC package format, if gridmill can build it.
    pub(crate) fn language_code(&self) -> Option<&'static str> {
        let mut as_stated = self.clone();
        as_stated.language.prefers_pypy = false;
        Some(Source::of(&as_stated)?.language.code)
    }

    /// Lower for a source in a language whose programs are usually quicker.
    pub(crate) fn language_rank(&self) -> usize {
        Source::of(self).map_or(usize::MAX, |source| source.language.rank())
    }

    /// Why this machine cannot run it, if that is because of its language.
    pub(crate) fn missing_language(&self) -> Option<String> {
        if let Some(Source { language, .. }) = Source::of(self) {
            let command = missing_command(self, language)?;
            return Some(format!("{} needs {command}, which is not installed", language.name));
        }
        if self.is_of_package() && !self.resolve(&self.name).exists() {
            return Some("it is a link that leads nowhere".to_owned());
        }
        // Every file of a package may have the executable bit, after a copy from Windows.
        let head = head(&self.resolve(&self.name));
        if self.is_runnable() && (head.starts_with(b"#!") || head.contains(&0)) {
            return Runner::new(self, None).err().map(|error| error.to_string());
        }
        Some(match &self.language.code {
            Some(code) if Language::with_code(code).is_some() => {
                format!("it has no source file in its language '{code}'")
            }
            Some(code) => format!("gridmill cannot build the language '{code}'"),
            None => "gridmill cannot build its language".to_owned(),
        })
    }
}
