//! The pieces that a page is made of.

use super::chart::{Color, Figure, PALETTE, css};
use super::text::{self, ABSENT};
use crate::cli::table::Cell;
use crate::cli::{BAD, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::support::order::{Order, distinct};
use crate::support::units::{counted, grouped, whole_nanoseconds};

/// What the CSVs of one command add to the page.
pub(super) struct Part {
    pub(super) command: &'static str,
    /// The figures at the top of the page, each with its label.
    pub(super) totals: Vec<(&'static str, Cell)>,
    pub(super) sections: Vec<Section>,
    /// What no section has room for.
    pub(super) omission: Option<String>,
}

/// A table with its charts.
#[derive(Default)]
pub(super) struct Section {
    pub(super) title: String,
    /// What the figures amount to, in sentences.
    pub(super) conclusions: Vec<String>,
    pub(super) explanation: String,
    pub(super) columns: Vec<String>,
    /// How many columns at the left hold names. The others hold figures.
    pub(super) name_columns: usize,
    pub(super) rows: Vec<Vec<Cell>>,
    /// The charts above the table, and those below it.
    pub(super) leading_figures: Vec<Figure>,
    pub(super) figures: Vec<Figure>,
    /// Sentences on what there was no room for.
    pub(super) omissions: Vec<String>,
}

impl Section {
    /// An empty table.
    pub(super) fn new(title: String, name_columns: usize, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&title| title.to_owned()).collect();
        Self { title, name_columns, columns, ..Self::default() }
    }

    /// The places of the columns that are shown. An empty one takes no room.
    pub(super) fn shown_columns(&self) -> Vec<usize> {
        let is_filled = |cell: &Cell| cell.remark.is_some() || !matches!(&*cell.text, "" | ABSENT);
        (0..self.columns.len())
            .filter(|&at| at < self.name_columns || self.rows.iter().any(|row| is_filled(&row[at])))
            .collect()
    }

    /// Says so if the table has fewer than `all` rows.
    pub(super) fn mention_missing_rows(&mut self, all: usize) {
        if let missing @ 1.. = (all - self.rows.len()) as u64 {
            self.omissions.push(format!("Left out: {} of the table.", counted(missing, "row")));
        }
    }

    /// Says so if the charts lack some of `all` contestants.
    pub(super) fn mention_uncharted(&mut self, all: usize) {
        let charted = PALETTE.len();
        if all > charted {
            self.omissions.push(format!(
                "The charts show {charted} of the {all}: first the fastest and the failing."
            ));
        }
    }
}

/// As many of `items` as there is `room` for, in their own order. The lowest `rank` gets in first.
pub(super) fn fitting<T, K: Ord>(
    items: impl Iterator<Item = T>,
    room: usize,
    rank: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut chosen: Vec<_> = items.enumerate().collect();
    chosen.order_by_key(|(_, item)| rank(item));
    chosen.truncate(room);
    chosen.order_by_key(|&(place, _)| place);
    chosen.into_iter().map(|(_, item)| item).collect()
}

/// For each of `count` contestants, its colour if the charts have room for it. Those at the
/// `preferred` places get one first.
pub(super) fn colors(count: usize, preferred: Vec<usize>) -> Vec<Option<Color>> {
    let mut charted = distinct(preferred.into_iter().chain(0..count));
    charted.truncate(PALETTE.len());
    let mut palette = PALETTE.into_iter();
    (0..count).map(|index| if charted.contains(&index) { palette.next() } else { None }).collect()
}

impl Cell {
    /// A contestant's `label`, with its `color` in the charts.
    pub(super) fn contestant(label: &str, color: Option<Color>) -> Self {
        Self { swatch: color.map(css), ..Self::plain(label) }
    }

    /// A cell of a table that the terminal shows too, as the page shows it.
    pub(super) fn on_page(self) -> Self {
        let text = if self.text.is_empty() { ABSENT.to_owned() } else { self.text };
        Self { text, remark: self.remark.as_deref().map(text::message), ..self }
    }

    /// The class of the style sheet that stands for its style.
    pub(super) fn class(&self) -> &'static str {
        let classes = [(BAD, "bad"), (GOOD, "good"), (DIM, "note"), (DOUBTFUL, "note")];
        classes.into_iter().find(|&(style, _)| style == self.style).map_or("", |(_, class)| class)
    }

    pub(super) fn count(count: u64) -> Self {
        Self::plain(grouped(count))
    }

    /// A count that stands out unless it is zero.
    pub(super) fn failures(count: u64) -> Self {
        Self { style: if count > 0 { BAD } else { PLAIN }, ..Self::count(count) }
    }

    pub(super) fn time(nanoseconds: Option<u64>) -> Self {
        Self::optional(nanoseconds.map(whole_nanoseconds)).on_page()
    }
}
