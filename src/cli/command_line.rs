//! A command line for the user to run, quoted for a shell.

use std::fmt;

pub(super) struct CommandLine(Vec<String>);

impl CommandLine {
    /// `gridmill`, and then `words`.
    pub(super) fn new(words: &[&str]) -> Self {
        Self(["gridmill"].iter().chain(words).map(|&word| word.to_owned()).collect())
    }

    /// Adds `--name value` for each of `values`.
    pub(super) fn values(&mut self, name: &str, values: impl IntoIterator<Item: fmt::Display>) {
        for value in values {
            self.0.extend([format!("--{name}"), value.to_string()]);
        }
    }

    pub(super) fn flag(&mut self, name: &str, is_set: bool) {
        self.0.extend(is_set.then(|| format!("--{name}")));
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only a NUL cannot be quoted, and no argument holds one.
        f.write_str(&shlex::try_join(self.0.iter().map(String::as_str)).unwrap_or_default())
    }
}
