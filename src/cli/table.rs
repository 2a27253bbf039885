//! Standard output, for results that people read, and the tables that the terminal and the report
//! both show.

use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use terminal_size::{Height, Width, terminal_size_of};
use textwrap::WordSplitter::NoHyphenation;
use unicode_width::UnicodeWidthStr;

use super::console::Console;
use crate::draw::Viewport;
use crate::support::files::write_failure;
use crate::support::units::printable;

/// The size of a terminal that cannot be asked.
const DEFAULT_TERMINAL: (usize, usize) = (100, 56);

/// Writes `text`. Its styles are left out unless standard output is a terminal.
pub(crate) fn print(text: &str) -> io::Result<()> {
    print_to(anstream::stdout().lock(), text)
}

/// Writes `text` to `out`, which is standard output.
pub(super) fn print_to(mut out: impl Write, text: &str) -> io::Result<()> {
    let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    match written {
        // What the command found stands, even if nobody reads to the end.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| write_failure(Path::new("-"), &error)),
    }
}

/// Writes `text` in lines that fit the window: to standard error if standard output is reserved.
pub(crate) fn print_or_say(text: &str, console: &Console) -> io::Result<()> {
    let text: String = text.lines().map(|line| wrapped(line, window_size().0)).collect();
    if console.is_stdout_reserved() {
        console.say(text.trim_end());
        return Ok(());
    }
    print(&text)
}

/// The room for a picture. It has at least 20 rows, as scrolling is better than scaling so few.
pub(crate) fn viewport() -> Viewport {
    let (width, height) = window_size();
    Viewport {
        columns: (width.saturating_sub(10) / 2).max(8),
        rows: height.saturating_sub(6).max(20),
    }
}

/// The terminal's columns and lines, unless `COLUMNS` and `LINES` say otherwise.
fn window_size() -> (usize, usize) {
    let asked = terminal_size_of(io::stdout())
        .map(|(Width(width), Height(height))| (width.into(), height.into()));
    let (width, height) = asked.unwrap_or(DEFAULT_TERMINAL);
    let given = |name, otherwise| {
        std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(otherwise)
    };
    (given("COLUMNS", width), given("LINES", height))
}

/// `line`, broken between words where it is longer than `width`, with a line end.
fn wrapped(line: &str, width: usize) -> String {
    let indent = line.len() - line.trim_start_matches(' ').len();
    let continuation = " ".repeat(indent.min(width / 2) + 2);
    let options = textwrap::Options::new(width).subsequent_indent(&continuation);
    textwrap::fill(line, options.break_words(false).word_splitter(NoHyphenation)) + "\n"
}

/// A name or a figure in a table.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub(crate) text: String,
    pub(crate) style: Style,
    /// Small print, which only the report has room for.
    pub(crate) remark: Option<String>,
    /// The colour that stands for this name in the report's charts.
    pub(crate) swatch: Option<String>,
    /// The share of a limit that this figure is, which the report draws as a bar.
    pub(crate) bar: Option<f64>,
}

impl Cell {
    pub(crate) fn plain(text: impl AsRef<str>) -> Self {
        (Style::new(), text).into()
    }

    /// An empty cell if there is no `text`.
    pub(crate) fn optional(text: Option<String>) -> Self {
        Self::plain(text.unwrap_or_default())
    }

    pub(crate) fn with_remark(self, remark: String) -> Self {
        Self { remark: Some(remark), ..self }
    }
}

impl<T: AsRef<str>> From<(Style, T)> for Cell {
    fn from((style, text): (Style, T)) -> Self {
        Self { text: printable(text.as_ref()).into_owned(), style, ..Self::default() }
    }
}

/// Rows of cells in columns that are as wide as they need to be.
#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Vec<Cell>>,
}

impl Table {
    const GAP: &str = "  ";

    /// The room that [`Self::fitted_text`] keeps for the last column, and for the last name.
    const ROOM_FOR_REMARK: usize = 20;
    const ROOM_FOR_NAME: usize = 10;

    /// A table whose first row is these `headings`.
    pub(crate) fn headed<'a>(style: Style, headings: impl IntoIterator<Item = &'a str>) -> Self {
        Self { rows: vec![headings.into_iter().map(|heading| (style, heading).into()).collect()] }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item: Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// The columns that are `flush_right` line up like numbers. A row's last cell may be any
    /// length.
    pub(crate) fn text(&self, indent: &str, flush_right: impl Fn(usize) -> bool) -> String {
        self.laid_out(indent, &self.widths(), &flush_right)
    }

    /// Like [`Self::text`], for a table with headings whose first `names` columns hold names.
    /// If it would be wider than the window, names get lines of their own above their figures.
    pub(crate) fn fitted_text(
        &self,
        indent: &str,
        names: usize,
        flush_right: impl Fn(usize) -> bool,
    ) -> String {
        let mut widths = self.widths();
        let remarks = self.rows.iter().filter_map(|row| row.get(widths.len() - 1));
        let remark = remarks.map(|cell| cell.text.width()).max().unwrap_or(0);
        for column in 0..names {
            let gaps = Self::GAP.len() * (widths.len() - 1);
            let needed = indent.len()
                + widths.iter().sum::<usize>()
                + gaps
                + remark.min(Self::ROOM_FOR_REMARK);
            let excess = needed.saturating_sub(window_size().0);
            if excess > 0 && column + 1 < names {
                widths[column] = 0;
            } else if excess > 0 {
                let room = widths[column].saturating_sub(excess).max(Self::ROOM_FOR_NAME);
                widths[column] = self.lengths(column).filter(|&it| it <= room).max().unwrap_or(0);
            }
        }
        self.laid_out(indent, &widths, &flush_right)
    }

    /// The lengths of the cells in `column`, other than those that end their rows.
    fn lengths(&self, column: usize) -> impl Iterator<Item = usize> {
        let rows = self.rows.iter().filter(move |row| column + 1 < row.len());
        rows.map(move |row| row[column].text.width())
    }

    fn widths(&self) -> Vec<usize> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        (0..columns).map(|column| self.lengths(column).max().unwrap_or(0)).collect()
    }

    fn laid_out(
        &self,
        indent: &str,
        widths: &[usize],
        flush_right: &dyn Fn(usize) -> bool,
    ) -> String {
        let mut text = String::new();
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = indent.to_owned();
            let mut position = indent.len();
            for (column, (Cell { text: cell, style, .. }, &width)) in
                row.iter().zip(widths).enumerate()
            {
                let length = cell.width();
                let styled =
                    if length > 0 { format!("{style}{cell}{style:#}") } else { String::new() };
                position += width + Self::GAP.len();
                if length > width && column + 1 < row.len() {
                    // The heading of a column that has no width is left out.
                    if index > 0 {
                        text += &format!("{line}{styled}\n");
                    }
                    line = " ".repeat(position);
                    continue;
                }
                let padding = " ".repeat(width.saturating_sub(length));
                line += &if flush_right(column) { padding + &styled } else { styled + &padding };
                line += Self::GAP;
            }
            text += line.trim_end();
            text.push('\n');
        }
        text
    }
}
