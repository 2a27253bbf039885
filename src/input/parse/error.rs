//! What is wrong with an input and where, with names for the characters that do not belong.

use std::fmt;

use crate::support::units::{lossless, printable};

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

/// Characters that are typed by mistake or put in by an editor: each one's name, and its original.
const LOOKALIKES: [(char, &str, u8); 11] = [
    ('0', "the digit zero", b'O'),
    ('\u{2010}', "a typographic hyphen", b'-'),
    ('\u{2011}', "a no-break hyphen", b'-'),
    ('\u{2013}', "an en dash", b'-'),
    ('\u{2014}', "an em dash", b'-'),
    ('\u{2212}', "a minus sign", b'-'),
    ('\u{2026}', "an ellipsis", b'.'),
    ('\u{00B7}', "a middle dot", b'.'),
    ('\u{00D7}', "a multiplication sign", b'x'),
    ('\u{041E}', "a Cyrillic O", b'O'),
    ('\u{2217}', "an asterisk operator", b'*'),
];

/// The bytes of the longest character in UTF-8.
pub(super) const MAX_CHARACTER: usize = 4;

/// An error holds a byte that is not UTF-8.
pub(super) fn first_character(text: &[u8]) -> Option<Result<char, u8>> {
    let chunk = text[..text.len().min(MAX_CHARACTER)].utf8_chunks().next()?;
    Some(chunk.valid().chars().next().ok_or(text[0]))
}

/// `found` is a character, a byte that is not UTF-8, or nothing at the end of the file.
pub(super) fn describe(found: Option<Result<char, u8>>) -> String {
    let name = match found {
        None => "the end of the file",
        Some(Err(byte)) => return format!("the byte 0x{byte:02X}, which is not UTF-8"),
        Some(Ok('\n')) => "a line end",
        Some(Ok('\r')) => "a carriage return (line ends must be LF, not CRLF or CR)",
        Some(Ok(' ')) => "a space",
        Some(Ok('\t')) => "a tab",
        Some(Ok('\0')) => "a NUL (is this UTF-16 without a byte-order mark?)",
        Some(Ok('\u{A0}')) => "a no-break space",
        Some(Ok('\u{FEFF}')) => "a byte-order mark",
        Some(Ok(other)) => {
            let shown = other.escape_debug();
            return match LOOKALIKES.iter().find(|(lookalike, ..)| *lookalike == other) {
                Some((_, name, _)) => format!("'{shown}', {name}"),
                None if other.is_ascii_graphic() => format!("'{other}'"),
                None => format!("'{shown}' (U+{:04X})", u32::from(other)),
            };
        }
    };
    name.to_owned()
}

/// `word` in quotes, with what cannot be seen spelled out.
pub(super) fn quote(word: &[u8], is_cut: bool) -> String {
    let text = lossless(word);
    let ellipsis = if is_cut { "..." } else { "" };
    let quoted = format!("'{}{ellipsis}'", printable(&text));
    match text.chars().find(|character| matches!(character, '\0' | '\u{FEFF}')) {
        Some(telltale) => format!("{quoted}, with {}", describe(Some(Ok(telltale)))),
        None => quoted,
    }
}

/// The symbol that `found` looks like.
pub(super) fn original(found: char) -> Option<u8> {
    LOOKALIKES.iter().find(|(lookalike, ..)| *lookalike == found).map(|&(.., original)| original)
}
