//! A command line, split into words as a shell would split it, and the files that it names. A run
//! records their fingerprints, so that results from before and after a rebuild are never mixed, and
//! it refuses to write over them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use serde::{Deserialize, Serialize};

/// A program with its arguments. It displays as it was typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Program {
    #[serde(skip)]
    typed: String,
    pub(super) name: String,
    pub(crate) arguments: Vec<OsString>,
    /// Where it runs. Empty means the current folder.
    pub(super) folder: OsString,
}

impl Program {
    pub(crate) fn typed(&self) -> &str {
        &self.typed
    }

    /// The same command, which runs in `folder` and whose relative paths start there.
    pub(crate) fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Whether the command starts a Java virtual machine, as far as its first word shows.
    pub(crate) fn is_jvm(&self) -> bool {
        Path::new(&self.name).file_name().is_some_and(|name| name == "java")
    }

    /// The path by which gridmill reaches a file that the program would call `path`.
    pub(super) fn resolve(&self, path: impl AsRef<OsStr>) -> PathBuf {
        Path::new(&self.folder).join(path.as_ref())
    }

    /// The file that the command `name` stands for, as the program would write its path. As in a
    /// shell, a name with a slash is a path, and any other is looked up in `PATH`.
    pub(super) fn locate(&self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return Some(name.into());
        }
        let folders = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let mut candidates = env::split_paths(&folders).map(|folder| folder.join(name));
        candidates.find(|path| is_executable(&self.resolve(path)))
    }
}

pub(super) fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let is_permitted = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let is_permitted = true;
    is_permitted && path.is_file()
}

impl FromStr for Program {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let words =
            shlex::split(line).ok_or("the command has an unclosed quote or ends in a backslash")?;
        let mut words = words.into_iter();
        let name = words.next().filter(|name| !name.is_empty()).ok_or("the command is empty")?;
        let arguments = words.map(OsString::from).collect();
        Ok(Self { typed: line.to_owned(), name, arguments, folder: OsString::new() })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.typed)
    }
}

impl Program {
    /// The existing files that the command names, each once, starting with the executable.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let arguments: Vec<&str> = self.arguments.iter().filter_map(|word| word.to_str()).collect();
        let mut named: Vec<PathBuf> = self.locate(&self.name).into_iter().collect();
        for (index, &word) in arguments.iter().enumerate() {
            named.push(word.into());
            named.extend(word.split_once('=').map(|(_option, value)| value.into()));
            match index.checked_sub(1).map(|previous| arguments[previous]) {
                Some("-c") => named.extend(paths_in_script(word)),
                Some("-m") => named.push(module_file(word, "py")),
                _ => {}
            }
        }
        if self.is_jvm() {
            named.extend(class_files(&arguments));
        }
        let mut files = Vec::new();
        for path in named.iter().map(|path| self.resolve(path)) {
            if path.is_file() && !path.starts_with("/dev") && !files.contains(&path) {
                files.push(path);
            }
        }
        files
    }
}

/// The words of the script in `sh -c SCRIPT`, except for the files that it redirects output to.
fn paths_in_script(script: &str) -> Vec<PathBuf> {
    let words = shlex::split(&script.replace([';', '|', '&', '<', '(', ')'], " "));
    let words = words.unwrap_or_default();
    let is_written = |index: usize| index > 0 && words[index - 1].ends_with('>');
    (0..words.len())
        .filter(|&index| !is_written(index))
        .map(|index| (&words[index]).into())
        .collect()
}

/// `java -cp build Main` names `build/Main.class`, and any archive on its class path.
fn class_files(arguments: &[&str]) -> Vec<PathBuf> {
    let option =
        arguments.windows(2).find(|pair| matches!(pair[0], "-cp" | "-classpath" | "--class-path"));
    let mut files = Vec::new();
    for entry in std::env::split_paths(option.map_or("", |pair| pair[1])) {
        files.extend(arguments.iter().map(|word| entry.join(module_file(word, "class"))));
        files.push(entry);
    }
    files
}

/// `a.b` with the extension `py` is `a/b.py`.
fn module_file(dotted_name: &str, extension: &str) -> PathBuf {
    format!("{}.{extension}", dotted_name.replace('.', "/")).into()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn splits_words_and_expands_nothing() {
        let line = r#"'my dir/sol'  a\ b "" $HOME *"#;
        let program: Program = line.parse().unwrap();
        assert_eq!(program.name, "my dir/sol");
        assert_eq!(program.arguments, ["a b", "", "$HOME", "*"]);
        assert_eq!(program.to_string(), line);
    }

    #[test]
    fn says_what_is_wrong_with_a_line() {
        for line in ["", " \t", "'' a", "# a"] {
            assert!(line.parse::<Program>().unwrap_err().contains("empty"), "{line}");
        }
        for line in ["sh -c 'a", "\"a", "a\\"] {
            assert!(line.parse::<Program>().unwrap_err().contains("unclosed"), "{line}");
        }
    }

    #[test]
    fn finds_the_files_of_common_commands() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("build")).unwrap();
        for name in ["sol", "sol.py", "log", "Main.class", "build/Main.class", "lib.jar"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let files = |line: &str| -> Vec<String> {
            let files = line.parse::<Program>().unwrap().in_folder(folder.path()).files();
            let inside = files.iter().filter_map(|file| file.strip_prefix(folder.path()).ok());
            inside.map(|file| file.display().to_string()).collect()
        };
        assert_eq!(files("./sol --table=sol.py sol missing build"), ["sol", "sol.py"]);
        assert_eq!(files("python3 -m sol"), ["sol", "sol.py"]);
        assert_eq!(files("sh -c 'echo >> log; ./sol|cat 2>log'"), ["sol"]);
        assert_eq!(files("java -Xss64m Main"), ["Main.class"]);
        assert_eq!(files("java -cp build:lib.jar Main"), ["build/Main.class", "lib.jar"]);
    }

    #[test]
    fn includes_an_executable_from_the_path() {
        assert!("sh".parse::<Program>().unwrap().files()[0].ends_with("sh"));
    }
}
