//! A command line, split into words as a shell would split it.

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
    pub(in crate::exec) arguments: Vec<OsString>,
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
