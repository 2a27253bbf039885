//! What is wrong with an input, and where.

use std::fmt;

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: u64,
    pub(crate) column: u64,
}

impl Position {
    pub(crate) const FIRST: Self = Self { line: 1, column: 1 };

    pub(crate) fn says(self, text: impl Into<String>) -> Diagnostic {
        Diagnostic { position: Some(self), text: text.into() }
    }
}

/// An error or a warning about a file, or about a place in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub(crate) position: Option<Position>,
    pub(crate) text: String,
}

impl Diagnostic {
    pub(crate) fn general(text: impl Into<String>) -> Self {
        Self { position: None, text: text.into() }
    }

    pub(crate) fn unreadable(error: &std::io::Error) -> Self {
        Self::general(format!("cannot be read: {error}"))
    }

    /// As `file:line:column: text`, which editors and terminals can follow.
    pub(crate) fn in_file(&self, file: &str) -> String {
        match self.position {
            Some(Position { line, column }) => format!("{file}:{line}:{column}: {}", self.text),
            None => format!("{file}: {}", self.text),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.text)
    }
}

/// Why an input cannot be read any further. The message gives the line, the column and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{diagnostic}")]
pub struct ParseError {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) case: Option<u64>,
}

impl ParseError {
    /// The line and the column, both from 1, unless reading itself failed.
    pub fn position(&self) -> Option<(u64, u64)> {
        self.diagnostic.position.map(|Position { line, column }| (line, column))
    }

    /// The faulty case's number, from 1, unless the fault is of the whole file.
    pub fn case(&self) -> Option<u64> {
        self.case
    }
}
