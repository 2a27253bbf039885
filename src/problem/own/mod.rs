//! A user's own grid problem, as a problem file in TOML describes it.

mod header;
mod keys;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use super::{GridRules, write_number};
use crate::grid::SymbolGrid;
use crate::support::error::Error;
pub(crate) use header::{HeaderField, HeaderPart, HeaderTemplate};
use keys::{KeyError, Keys};

/// What a problem file says. Its commands are still text here; `exec` runs them.
pub(crate) struct ProblemFile {
    pub(crate) name: String,
    /// Whether an input begins with its number of cases.
    pub(crate) is_counted: bool,
    pub(crate) header: HeaderTemplate,
    pub(crate) rules: GridRules,
    pub(crate) reference: Option<String>,
    pub(crate) checker: Option<String>,
    pub(crate) validator: Option<String>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) memory_limit: Option<u64>,
}

impl ProblemFile {
    /// Reads `text`, which is the content of the file at `path`.
    ///
    /// The error begins `path:line:column:`, which editors and terminals can follow.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let keys = toml::from_str::<Keys>(text).map_err(|error| KeyError {
            offset: error.span().map_or(0, |span| span.start),
            text: error.message().replace(" field ", " key "),
        });
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        keys.and_then(|keys| keys.into_problem(&stem)).map_err(
            |KeyError { offset, text: cause }| {
                let before = &text[..text.floor_char_boundary(offset)];
                let line = 1 + before.matches('\n').count();
                let column =
                    1 + before.chars().rev().take_while(|&character| character != '\n').count();
                Error::new(format!("{}:{line}:{column}: {cause}", path.display()))
            },
        )
    }

    /// Appends what comes before the first of an input's `cases`.
    pub(crate) fn write_opening(&self, cases: u64, out: &mut Vec<u8>) {
        if self.is_counted {
            write_number(cases, b'\n', out);
        }
    }

    pub(crate) fn write_case(&self, grid: &SymbolGrid, out: &mut Vec<u8>) {
        self.header.write(grid, out);
        for row in grid.rows() {
            out.extend_from_slice(row);
            out.push(b'\n');
        }
    }

    /// A whole input that holds `grids`, in the exact format.
    pub(crate) fn input(&self, grids: &[SymbolGrid]) -> Vec<u8> {
        let mut text = Vec::new();
        self.write_opening(grids.len() as u64, &mut text);
        grids.iter().for_each(|grid| self.write_case(grid, &mut text));
        text
    }
}
