//! The pieces that a page is made of.

use super::chart::{Figure, MOST_SERIES, color};
use super::text::{self, ABSENT};
use crate::support::units::grouped;

/// What the CSVs of one command add to the page.
pub(super) struct Part {
    pub(super) command: &'static str,
    pub(super) totals: Vec<Total>,
    pub(super) sections: Vec<Section>,
    /// What no section has room for.
    pub(super) omission: Option<String>,
}

/// One figure at the top of the page.
pub(super) struct Total {
    pub(super) label: &'static str,
    pub(super) value: Cell,
}

impl Total {
    pub(super) fn new(label: &'static str, value: Cell) -> Self {
        Self { label, value }
    }
}

/// A table, and charts below it.
pub(super) struct Section {
    pub(super) title: String,
    pub(super) explanation: String,
    pub(super) columns: Vec<&'static str>,
    /// How many columns at the left hold names. The others hold figures.
    pub(super) name_columns: usize,
    pub(super) rows: Vec<Vec<Cell>>,
    pub(super) figures: Vec<Figure>,
    /// Sentences on what there was no room for.
    pub(super) omissions: Vec<String>,
}

/// A name or a figure.
#[derive(Default)]
pub(super) struct Cell {
    pub(super) text: String,
    /// Small print beside the text.
    pub(super) remark: Option<String>,
    /// The colour that stands for this name in the charts.
    pub(super) swatch: Option<String>,
    /// A class of the style sheet.
    pub(super) tone: &'static str,
}

impl Cell {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The `label` of the series with this `index`, and its colour if it has one.
    pub(super) fn series(index: usize, label: &str) -> Self {
        Self { swatch: (index < MOST_SERIES).then(|| color(index)), ..Self::plain(label) }
    }

    pub(super) fn count(count: u64) -> Self {
        Self::plain(grouped(count))
    }

    /// A count that stands out unless it is zero.
    pub(super) fn failures(count: u64) -> Self {
        Self { tone: if count > 0 { "bad" } else { "" }, ..Self::count(count) }
    }

    pub(super) fn measure(value: Option<u64>, format: fn(u64) -> String) -> Self {
        Self::plain(value.map_or_else(|| ABSENT.to_owned(), format))
    }

    pub(super) fn time(nanoseconds: Option<u64>) -> Self {
        Self::measure(nanoseconds, text::time)
    }

    pub(super) fn with_remark(self, remark: String) -> Self {
        Self { remark: Some(remark), ..self }
    }

    /// Adds the remark that this is `part` of `whole`.
    pub(super) fn with_share(self, part: u64, whole: u64) -> Self {
        Self { remark: (part > 0).then(|| text::share(part, whole)), ..self }
    }
}
