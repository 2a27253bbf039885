//! A command line, split as a shell would split words.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A program with its arguments. It displays as it was typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Program {
    typed: String,
    pub(super) name: String,
    pub(super) arguments: Vec<String>,
}

impl Program {
    pub(crate) fn typed(&self) -> &str {
        &self.typed
    }
}

impl FromStr for Program {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let words =
            shlex::split(line).ok_or("the command has an unclosed quote or ends in a backslash")?;
        let mut words = words.into_iter();
        let name = words.next().filter(|name| !name.is_empty()).ok_or("the command is empty")?;
        Ok(Self { typed: line.to_owned(), name, arguments: words.collect() })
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
