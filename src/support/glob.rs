//! Patterns for paths, such as `secret/*.{in,txt}`.

use std::fmt;
use std::path::{Path, is_separator};
use std::str::FromStr;

use fast_glob::glob_match;

/// A pattern that is known to be well formed. It displays as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Glob {
    written: String,
    pattern: String,
    /// `pattern` with a zero byte for each `/`. No path holds one, and to `*` it is a character like
    /// any other.
    flat_pattern: String,
}

impl FromStr for Glob {
    type Err = fast_glob::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fast_glob::validate(text)?;
        // Unless it is escaped, a leading `!` would select every path that the rest does not.
        let pattern = if text.starts_with('!') { format!("\\{text}") } else { text.to_owned() };
        Ok(Self { written: text.to_owned(), flat_pattern: pattern.replace('/', "\0"), pattern })
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl Glob {
    /// Whether it matches the whole of `path`, if only `**` can match a `/`.
    pub(crate) fn matches(&self, path: &Path) -> bool {
        glob_match(&self.pattern, &*path.to_string_lossy())
    }

    /// Whether it matches the whole of `path`, if `*` can match a `/` too.
    pub(crate) fn matches_across_folders(&self, path: &Path) -> bool {
        let flat_path = || path.to_string_lossy().replace(is_separator, "\0");
        self.matches(path) || glob_match(&self.flat_pattern, flat_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_crosses_folders_only_when_asked_to() {
        for (glob, path, within, across) in [
            ("data/*.in", "data/1.in", true, true),
            ("data/*.in", "data/secret/1.in", false, true),
            ("data/**/1.in", "data/1.in", true, true),
            ("*.{in,txt}", "1.ans", false, false),
            ("a{,b}", "a", true, true),
            ("!old", "!old", true, true),
            ("!old", "new", false, false),
        ] {
            let glob: Glob = glob.parse().unwrap();
            assert_eq!(glob.matches(path.as_ref()), within, "{glob} on {path}");
            assert_eq!(glob.matches_across_folders(path.as_ref()), across, "{glob} on {path}");
        }
        assert!("*.{in".parse::<Glob>().is_err());
    }
}
