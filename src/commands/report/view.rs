//! The pieces that a page is made of, and the totals at its top.

use super::case_list::Listing;
use super::chart::{Figure, MAX_SERIES, color};
use super::text::{self, ABSENT};
use crate::cli::table::Cell;
use crate::cli::{BAD, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::input::Check;
use crate::results::{CaseRow, Status};
use crate::support::order::distinct;
use crate::support::units::{bytes, grouped};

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
    pub(super) fn without_empty_columns(self) -> Self {
        let is_filled = |cell: &Cell| cell.remark.is_some() || !matches!(&*cell.text, "" | ABSENT);
        let kept: Vec<bool> = (0..self.columns.len())
            .map(|at| at < self.name_columns || self.rows.iter().any(|row| is_filled(&row[at])))
            .collect();
        let rows = self.rows.into_iter().map(|row| only(row, &kept)).collect();
        Self { columns: only(self.columns, &kept), rows, ..self }
    }
}

/// The `items` that are `kept`.
pub(super) fn only<T>(items: impl IntoIterator<Item = T>, kept: &[bool]) -> Vec<T> {
    items.into_iter().zip(kept).filter_map(|(item, kept)| kept.then_some(item)).collect()
}

/// The titles of a table's columns.
pub(super) fn columns(titles: &[&str]) -> Vec<String> {
    titles.iter().map(|&title| title.to_owned()).collect()
}

/// Which of `count` contestants the charts have room for, in their own order. The `preferred` ones
/// get a place first.
pub(super) fn charted(count: usize, preferred: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut chosen = distinct(preferred.chain(0..count));
    chosen.truncate(MAX_SERIES);
    chosen.sort_unstable();
    chosen
}

/// What to say if only some of `count` contestants are [`charted`].
pub(super) fn uncharted(count: usize) -> Option<String> {
    (count > MAX_SERIES).then(|| {
        format!("The charts show {MAX_SERIES} of the {count}: first the fastest and the failing.")
    })
}

impl Cell {
    /// The `label` of the series with this `index`, and its colour if it is among the `charted`.
    pub(super) fn series(index: usize, label: &str, charted: &[usize]) -> Self {
        let swatch = charted.iter().position(|&it| it == index).map(color);
        Self { swatch, ..Self::plain(label) }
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

    pub(super) fn measure(value: Option<u64>, format: fn(u64) -> String) -> Self {
        Self::plain(value.map_or_else(|| ABSENT.to_owned(), format))
    }

    pub(super) fn time(nanoseconds: Option<u64>) -> Self {
        Self::measure(nanoseconds, text::time)
    }

    /// Adds the remark that this is `part` of `whole`.
    fn with_share(self, part: u64, whole: u64) -> Self {
        Self { remark: (part > 0).then(|| text::share(part, whole)), ..self }
    }
}

#[derive(Default)]
pub(super) struct CaseTotals {
    pub(super) rows: u64,
    pub(super) failed: u64,
    /// The rows of `--check` that had no answer file.
    pub(super) unchecked: u64,
    /// The files that could not be read to their end.
    pub(super) invalid: u64,
    solved: u64,
    unreachable: u64,
    skipped: u64,
    /// The failures that a package expects, which do not count as `failed`.
    expected: u64,
    checked: u64,
    parse_ns: u64,
    time_ns: u64,
    slowest_ns: Option<u64>,
    peak_memory: Option<u64>,
}

impl CaseTotals {
    pub(super) fn add(&mut self, listing: Listing, row: &CaseRow) {
        self.rows += 1;
        self.failed += u64::from(listing.is_failure());
        self.expected += u64::from(matches!(listing, Listing::Expected(_)));
        self.solved += u64::from(row.status == Status::Solved);
        self.unreachable += u64::from(row.status == Status::Unreachable);
        self.skipped += u64::from(row.status == Status::Skipped);
        self.invalid += u64::from(row.status == Status::InvalidInput);
        self.checked += u64::from(row.check.is_some_and(|check| check != Check::Missing));
        self.unchecked += u64::from(row.check == Some(Check::Missing));
        self.parse_ns = self.parse_ns.saturating_add(row.parse_ns.unwrap_or(0));
        self.time_ns = self.time_ns.saturating_add(row.time_ns.unwrap_or(0));
        self.slowest_ns = self.slowest_ns.max(row.time_ns);
        self.peak_memory = self.peak_memory.max(row.memory_bytes);
    }

    /// A case has several rows unless there is `one_contestant` on each problem.
    pub(super) fn of_solve(&self, one_contestant: bool) -> Vec<Total> {
        let parsing = format!("+ {} parsing", text::time(self.parse_ns));
        vec![
            Total::new(if one_contestant { "Cases" } else { "Results" }, Cell::count(self.rows)),
            Total::new("Failed", Cell::failures(self.failed).with_share(self.failed, self.rows)),
            Total::new("Solved", self.portion(self.solved)),
            Total::new("Unreachable", self.portion(self.unreachable)),
            Total::new("Answers checked", self.portion(self.checked)),
            Total::new("Time solving", Cell::time(Some(self.time_ns)).with_remark(parsing)),
        ]
    }

    pub(super) fn of_judge(&self) -> Vec<Total> {
        let skipped = (self.skipped > 0).then(|| format!("{} skipped", grouped(self.skipped)));
        let mut failed = Cell::failures(self.failed).with_share(self.failed, self.rows);
        if self.expected > 0 {
            failed.remark = Some(format!("besides {} expected", grouped(self.expected)));
        }
        let accepted = self.rows - self.failed - self.expected - self.skipped;
        vec![
            Total::new("Runs", Cell { remark: skipped, ..Cell::count(self.rows) }),
            Total::new("Failed", failed),
            Total::new("Accepted", self.portion(accepted)),
            Total::new("Slowest", Cell::time(self.slowest_ns)),
            Total::new("Peak memory", Cell::measure(self.peak_memory, bytes)),
            Total::new("Total time", Cell::time(Some(self.time_ns))),
        ]
    }

    fn portion(&self, count: u64) -> Cell {
        Cell::count(count).with_share(count, self.rows)
    }
}
