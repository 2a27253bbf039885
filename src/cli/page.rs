//! Standard output, for results that people read: tables and pictures.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use terminal_size::{Height, Width, terminal_size_of};

use crate::draw::Viewport;
use crate::support::files::write_failure;
use crate::support::units::printable;

/// The size of a terminal that cannot be asked.
const USUAL_TERMINAL: (usize, usize) = (100, 56);

/// Writes `text`, whose styles reach only a terminal.
pub(super) fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    match written {
        // What the command found stands, even if nobody reads to the end.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| write_failure(Path::new("-"), &error)),
    }
}

/// The room for a picture. Scrolling through 20 rows is better than scaling them.
pub(super) fn viewport() -> Viewport {
    let asked = terminal_size_of(io::stdout())
        .map(|(Width(width), Height(height))| (width.into(), height.into()));
    let (width, height) = asked.unwrap_or(USUAL_TERMINAL);
    let given = |name, otherwise| {
        std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(otherwise)
    };
    let (width, height): (usize, usize) = (given("COLUMNS", width), given("LINES", height));
    Viewport {
        columns: (width.saturating_sub(10) / 2).max(8),
        rows: height.saturating_sub(6).max(20),
    }
}

/// Rows of cells in columns that are as wide as they need to be.
#[derive(Default)]
pub(super) struct TextTable {
    rows: Vec<Vec<(Style, String)>>,
}

impl TextTable {
    pub(super) fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = (Style, T)>) {
        let cells =
            cells.into_iter().map(|(style, text)| (style, printable(text.as_ref()).into_owned()));
        self.rows.push(cells.collect());
    }

    /// The columns that are `flush_right` line up like numbers. A row's last cell may be any length.
    pub(super) fn text(&self, indent: &str, flush_right: impl Fn(usize) -> bool) -> String {
        let width = |column: usize| {
            let cells = self.rows.iter().filter(|row| column + 1 < row.len());
            cells
                .filter_map(|row| row.get(column))
                .map(|(_, text)| text.chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> =
            (0..self.rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        let mut text = String::new();
        for row in &self.rows {
            let cells = row.iter().enumerate().map(|(column, (style, cell))| {
                let padding = " ".repeat(widths[column].saturating_sub(cell.chars().count()));
                let cell =
                    if cell.is_empty() { String::new() } else { format!("{style}{cell}{style:#}") };
                if flush_right(column) { padding + &cell } else { cell + &padding }
            });
            text += format!("{indent}{}", cells.collect::<Vec<_>>().join("  ")).trim_end();
            text.push('\n');
        }
        text
    }
}
