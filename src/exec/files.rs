//! The files that a program consists of: its sources, and those that it names or imports.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::language::Language;
use super::program::Program;
use super::source::Source;
use crate::support::files::files_below;

impl Program {
    /// The existing files that it consists of, each once, as far as that is known without building
    /// it. The executable or the source comes first.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut files = Source::of(self).map_or(Vec::new(), |source| source.own_files);
        add_imported(&mut files);
        for path in self.named_paths().iter().map(|path| self.resolve(path)) {
            if path.is_file() && !path.starts_with("/dev") && !files.contains(&path) {
                files.push(path);
            }
        }
        add_imported(&mut files);
        files
    }

    /// The paths that the command may name, starting with the executable. They need not exist.
    fn named_paths(&self) -> Vec<PathBuf> {
        let arguments: Vec<&str> = self.arguments.iter().filter_map(|word| word.to_str()).collect();
        let mut named: Vec<PathBuf> = self.locate(&self.name).into_iter().collect();
        let mut previous = "";
        for &word in &arguments {
            named.push(word.into());
            named.extend(word.split_once('=').map(|(_option, value)| value.into()));
            match previous {
                "-c" => named.extend(paths_in_script(word)),
                "-m" => named.push(module_file(word, "py")),
                _ => {}
            }
            previous = word;
        }
        if self.is_jvm() {
            named.extend(class_files(&arguments));
        }
        named
    }
}

/// The words of the script in `sh -c SCRIPT`, except for the files that it redirects output to.
fn paths_in_script(script: &str) -> Vec<PathBuf> {
    let words = shlex::split(&script.replace([';', '|', '&', '<', '(', ')'], " "));
    let words = words.unwrap_or_default();
    let is_read = |&index: &usize| index == 0 || !words[index - 1].ends_with('>');
    (0..words.len()).filter(is_read).map(|index| (&words[index]).into()).collect()
}

/// `java -cp build Main` names `build/Main.class`, and any archive on its class path.
fn class_files(arguments: &[&str]) -> Vec<PathBuf> {
    let option =
        arguments.windows(2).find(|pair| matches!(pair[0], "-cp" | "-classpath" | "--class-path"));
    let mut files = Vec::new();
    for entry in env::split_paths(option.map_or("", |pair| pair[1])) {
        files.extend(arguments.iter().map(|word| entry.join(module_file(word, "class"))));
        files.push(entry);
    }
    files
}

/// `a.b` with the extension `py` is `a/b.py`.
fn module_file(dotted_name: &str, extension: &str) -> PathBuf {
    format!("{}.{extension}", dotted_name.replace('.', "/")).into()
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
