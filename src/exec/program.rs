//! A command line, split into words as a shell would split it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{env, fmt};

use serde::{Deserialize, Serialize};

use crate::support::files::is_litter;
use crate::support::order::Order;

/// A program with its arguments. It displays as it was typed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Program {
    #[serde(skip)]
    typed: String,
    pub(super) name: String,
    pub(crate) arguments: Vec<OsString>,
    /// Where it runs. Empty means the current folder.
    pub(super) folder: OsString,
    /// The environment variables that it gets in place of gridmill's own.
    pub(super) variables: Vec<(String, OsString)>,
    #[serde(skip)]
    is_of_package: bool,
    #[serde(skip)]
    pub(crate) language: LanguageSettings,
    #[serde(skip)]
    pub(crate) streams: Streams,
}

/// What a package says about building a program. By default the names of its files decide.
#[derive(Clone, Debug, Default)]
pub(crate) struct LanguageSettings {
    /// The language's code in the ICPC package format, such as `cpp`, or else `pypy2` or `pypy3`.
    pub(crate) code: Option<String>,
    /// The year of a C++ standard, such as 17.
    pub(crate) standard: Option<u8>,
    /// The file or the class that the program starts at.
    pub(crate) entry_point: Option<String>,
    /// Whether Python runs on PyPy where that is installed.
    pub(crate) prefers_pypy: bool,
    /// Whether it is a submission, which must not import the other submissions in its folder.
    pub(crate) is_submission: bool,
    /// How long the compiler may take.
    pub(crate) compile_time: Option<Duration>,
}

/// How a solution gets its input and gives its output. By default it uses the standard streams.
#[derive(Clone, Debug, Default)]
pub(crate) struct Streams {
    /// The name of a file in its working folder that takes the place of standard input.
    pub(crate) input_file: Option<String>,
    /// The same for standard output.
    pub(crate) output_file: Option<String>,
    pub(crate) output_rule: OutputRule,
    pub(crate) file_writing: FileWriting,
}

/// How the output limit is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputRule {
    /// The program is stopped once its standard output is past the limit.
    #[default]
    Stop,
    /// The same, but standard error counts too.
    StopCountingErrors,
    /// The program runs on, and the limit matters only if it neither times out nor crashes.
    CheckAtTheEnd,
}

/// Whether a solution may leave files in its working folder.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum FileWriting {
    #[default]
    Free,
    /// They count towards the output limit.
    Limited,
    /// A run that does so gets no verdict.
    Forbidden,
}

impl Streams {
    pub(crate) fn uses_files(&self) -> bool {
        self.input_file.is_some() || self.output_file.is_some()
    }
}

impl Program {
    /// The file or folder at `path` in a package, which is called `label` in messages and results.
    pub(crate) fn of_package(label: String, path: &Path, compile_time: Duration) -> Self {
        let name = path.to_string_lossy().into_owned();
        let language = LanguageSettings {
            prefers_pypy: true,
            compile_time: Some(compile_time),
            ..LanguageSettings::default()
        };
        Self { typed: label, name, is_of_package: true, language, ..Self::default() }
    }

    pub(crate) fn is_of_package(&self) -> bool {
        self.is_of_package
    }

    pub(super) fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    /// The same program with other `arguments`, which it also displays.
    pub(crate) fn with_arguments(&self, arguments: impl IntoIterator<Item = String>) -> Self {
        let first = if self.is_of_package() { &self.typed } else { &self.name };
        let words: Vec<String> = [first.clone()].into_iter().chain(arguments).collect();
        Self {
            typed: join(&words),
            arguments: words[1..].iter().map(OsString::from).collect(),
            ..self.clone()
        }
    }

    /// The command of these `words`, which runs in the same folder and displays as this one does.
    pub(crate) fn with_words(&self, mut arguments: Vec<OsString>) -> Self {
        let name = arguments.remove(0).to_string_lossy().into_owned();
        Self { name, arguments, ..self.clone() }
    }

    /// If the command begins with a folder, a command for each entry of it, by name.
    pub(crate) fn entries(&self) -> Option<io::Result<Vec<Self>>> {
        let is_in_path = !self.name.contains('/') && self.is_installed();
        let folder = Some(self.resolve(&self.name)).filter(|path| path.is_dir() && !is_in_path)?;
        let arguments = || self.arguments.iter().map(|word| word.to_string_lossy().into_owned());
        let entry = |name: OsString| {
            let name = Path::new(&self.name).join(name).to_string_lossy().into_owned();
            Self { name, ..self.clone() }.with_arguments(arguments())
        };
        Some(entry_names(&folder).map(|names| names.into_iter().map(entry).collect()))
    }

    /// Its first word, if that is a file, which a later command can name in the same way.
    pub(crate) fn first_file(&self) -> Option<PathBuf> {
        Some(self.resolve(&self.name)).filter(|path| path.is_file())
    }

    /// Whether both run the same file with the same arguments.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let file = |program: &Self| program.first_file()?.canonicalize().ok();
        file(self).is_some() && file(self) == file(other) && self.arguments == other.arguments
    }

    pub(crate) fn has_placeholder(&self, placeholder: &str) -> bool {
        self.arguments.iter().any(|word| word.to_string_lossy().contains(placeholder))
    }

    /// What `--exec` would take for it, if anything. `package` is the one that it may be part of.
    pub(crate) fn as_exec(&self, package: Option<&Path>) -> Option<String> {
        let Some(package) = package.filter(|_| self.is_of_package()) else {
            return self.entries().is_none().then(|| self.typed.clone());
        };
        let path = Path::new(&self.name).strip_prefix(std::path::absolute(package).ok()?).ok()?;
        let path = package.join(path);
        path.is_file().then(|| join(&[path.display().to_string()]))
    }

    /// Whether its first word is a command of this machine.
    pub(crate) fn is_installed(&self) -> bool {
        self.locate(&self.name).is_some()
    }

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

/// `words` as a shell would take them.
fn join(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}

/// The names in `folder` that are not hidden, in order.
fn entry_names(folder: &Path) -> io::Result<Vec<OsString>> {
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>()?;
    names.retain(|name| !is_litter(name));
    names.order_by(Ord::cmp);
    Ok(names)
}

/// As much of a file as the system reads of a `#!` line, or nothing if it cannot be read.
pub(super) fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    }
    head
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
        Ok(Self { typed: line.to_owned(), name, arguments, ..Self::default() })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.typed)
    }
}

#[cfg(test)]
mod tests {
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
}
