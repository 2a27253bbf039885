//! What a program consists of: its sources, and the other files that it names or imports.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::language::{Language, SCRIPTED, is_source_name};
use super::program::{Program, head, is_executable};
use crate::support::files::files_below;

/// A folder with more files is not built, so that a wrong path is not searched for ever.
pub(super) const MAX_FOLDER_FILES: usize = 1000;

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
        if path.is_dir() {
            return Self::of_folder(path);
        }
        let language = Language::of(&path).filter(|_| path.is_file())?;
        Some(Self { language, sources: vec![path.clone()], own_files: vec![path], folder: None })
    }

    fn of_folder(folder: PathBuf) -> Option<Self> {
        let own_files: Vec<_> = files_below(&folder).take(MAX_FOLDER_FILES + 1).collect();
        if ["build", "run"].iter().any(|script| folder.join(script).is_file()) {
            let sources = vec![folder.clone()];
            return Some(Self { language: &SCRIPTED, sources, own_files, folder: Some(folder) });
        }
        let mut sources = own_files.clone();
        sources.retain(|path| is_source_name(path));
        sources.sort_by_key(|path| (!is_main(path), Language::of(path).map(Language::rank)));
        let language = Language::of(sources.first()?)?;
        sources.retain(|path| language.is_of(path));
        Some(Self { language, sources, own_files, folder: Some(folder) })
    }

    /// Whether it has several files that could each be where it starts.
    pub(super) fn lacks_entry_point(&self) -> bool {
        let starts_at_a_file = self.language.compile.contains("{main}");
        starts_at_a_file && self.sources.len() > 1 && !is_main(&self.sources[0])
    }
}

fn is_main(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") || stem == "__main__"
}

/// Adds the local modules that the Python and JavaScript among `files` may import.
///
/// These languages have no compiler to ask. So every word on a line that imports something is tried
/// as the name of a module. A file too many costs little, since editing it only repeats some runs.
fn add_imported(files: &mut Vec<PathBuf>) {
    let mut seen: Vec<_> = files.iter().flat_map(fs::canonicalize).collect();
    let mut folders: Vec<PathBuf> = Vec::new();
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        next += 1;
        let Some(language) = Language::of(&file) else { continue };
        let Some(variable) = language.import_path else { continue };
        let listed = env::var_os(variable);
        let listed = listed.iter().flat_map(env::split_paths);
        for folder in file.parent().map(Path::to_owned).into_iter().chain(listed) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        let extension = file.extension().unwrap_or_default();
        for name in imported_names(&file) {
            for module in folders.iter().map(|folder| folder.join(&name)) {
                let package = files_below(&module).filter(|path| language.is_of(path));
                let single = [module.with_added_extension(extension), module.clone()];
                let single = single.into_iter().filter(|path| path.extension().is_some());
                for path in single.filter(|path| path.is_file()).chain(package) {
                    if let Some(whole) = path.canonicalize().ok().filter(|it| !seen.contains(it)) {
                        seen.push(whole);
                        files.push(path);
                    }
                }
            }
        }
    }
}

/// The paths that `file` may import, without extensions: `a` for `import a.b`, and `./a` for
/// `require("./a")`.
fn imported_names(file: &Path) -> Vec<String> {
    let text = fs::read(file).unwrap_or_default();
    let mut names = Vec::new();
    for line in String::from_utf8_lossy(&text).lines() {
        if !["import", "require", "from "].iter().any(|word| line.contains(word)) {
            continue;
        }
        let quoted = line.split(['"', '\'']).skip(1).step_by(2);
        let paths = quoted.filter(|text| text.ends_with(char::is_alphanumeric));
        names.extend(paths.filter(|path| !path.starts_with('/')).map(str::to_owned));
        if line.contains("import ") {
            let words = line.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
            let modules = words.filter_map(|word| word.split('.').find(|part| !part.is_empty()));
            names.extend(modules.map(str::to_owned));
        }
    }
    names
}

impl Program {
    /// The existing files that it consists of, each once, as far as that is known without building
    /// it. The executable or the source comes first.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut files = Source::of(self).map_or(Vec::new(), |source| source.own_files);
        add_imported(&mut files);
        for path in self.named_paths() {
            if path.is_file() && !path.starts_with("/dev") && !files.contains(&path) {
                files.push(path);
            }
        }
        add_imported(&mut files);
        files
    }

    /// Whether it is an executable, or a source that gridmill knows how to build.
    pub(crate) fn is_runnable(&self) -> bool {
        Source::of(self).is_some() || is_executable(&self.resolve(&self.name))
    }

    /// Lower for a source in a language whose programs are usually quicker.
    pub(crate) fn language_rank(&self) -> usize {
        Source::of(self).map_or(usize::MAX, |source| source.language.rank())
    }

    /// Why this machine cannot run it, if that is because of its language.
    pub(crate) fn missing_language(&self) -> Option<String> {
        let Some(Source { language, sources, .. }) = Source::of(self) else {
            return (!self.is_runnable()).then(|| "gridmill cannot build its language".to_owned());
        };
        let head = head(&sources[0]);
        let first_line = String::from_utf8_lossy(head.split(|&byte| byte == b'\n').next()?);
        if first_line.starts_with("#!") && first_line.contains("python2") {
            return Some("gridmill cannot run Python 2".to_owned());
        }
        let compiler = &language.compiler()[0];
        let found = self.locate(compiler).filter(|path| is_executable(&self.resolve(path)));
        found
            .is_none()
            .then(|| format!("{} needs {compiler}, which is not installed", language.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files of the command `line` in a folder that holds `files`, by name and content.
    fn files_of(line: &str, files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let files = line.parse::<Program>().unwrap().in_folder(folder.path()).files();
        let inside = files.iter().filter_map(|file| file.strip_prefix(folder.path()).ok());
        inside.map(|file| file.display().to_string()).collect()
    }

    #[test]
    fn finds_the_files_of_common_commands() {
        let names = ["sol", "sol.py", "log", "Main.class", "build/Main.class", "lib.jar"];
        let files = |line| files_of(line, &names.map(|name| (name, "")));
        assert_eq!(files("./sol --table=sol.py sol missing build"), ["sol", "sol.py"]);
        assert_eq!(files("python3 -m sol"), ["sol", "sol.py"]);
        assert_eq!(files("sh -c 'echo >> log; ./sol|cat 2>log'"), ["sol"]);
        assert_eq!(files("java -Xss64m Main"), ["Main.class"]);
        assert_eq!(files("java -cp build:lib.jar Main"), ["build/Main.class", "lib.jar"]);
    }

    #[test]
    fn finds_the_modules_and_packages_that_a_script_imports() {
        let files = [
            ("a.py", "import sys, b  # it's ours\nfrom lib.deep import (\n x)\nother = 1"),
            ("b.py", ""),
            ("other.py", ""),
            ("lib/__init__.py", ""),
            ("lib/deep.py", "import c"),
            ("c.py", ""),
            ("a.js", "const b = require('./b'), c = require(\"./c.json\")"),
            ("b.js", ""),
            ("c.json", ""),
        ];
        let python = ["a.py", "b.py", "lib/__init__.py", "lib/deep.py", "c.py"];
        assert_eq!(files_of("a.py", &files), python);
        assert_eq!(files_of("pypy3 a.py", &files), python);
        assert_eq!(files_of("a.js", &files), ["a.js", "b.js", "c.json"]);
    }

    #[test]
    fn includes_an_executable_from_the_path() {
        assert!("sh".parse::<Program>().unwrap().files()[0].ends_with("sh"));
    }
}
