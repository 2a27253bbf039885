//! The table of the failing and the slowest cases. It has only the columns that some row fills.

use super::case_list::ListedCase;
use super::text;
use super::view::only;

/// Each column's title, and its classes in the style sheet.
const COLUMNS: [(&str, &str); 12] = [
    ("Outcome", "outcome"),
    ("File", "file"),
    ("Case", "number case"),
    ("Time", "number"),
    ("Problem", "detail"),
    ("Family", "detail"),
    ("Solver", "detail solver"),
    ("Size", "number detail"),
    ("Answer", "number detail answer"),
    ("Picture", "link"),
    ("Message", "message"),
    ("Command", "shell"),
];

/// What the page knows of a listed case beyond its row.
pub(super) struct CaseEntry<'a> {
    pub(super) case: &'a ListedCase,
    pub(super) contestant: String,
    /// The number of the picture that shows it.
    pub(super) picture: Option<usize>,
    pub(super) command: Option<&'a str>,
}

pub(super) struct CaseTable<'a> {
    pub(super) columns: Vec<(&'static str, &'static str)>,
    pub(super) rows: Vec<(&'a ListedCase, Vec<CaseCell>)>,
}

#[derive(Default)]
pub(super) struct CaseCell {
    pub(super) text: String,
    /// The number that it is sorted by.
    pub(super) key: Option<u64>,
}

impl<'a> CaseTable<'a> {
    pub(super) fn of(entries: impl Iterator<Item = CaseEntry<'a>>) -> Self {
        let rows: Vec<_> = entries.map(|entry| (entry.case, cells(entry))).collect();
        let is_filled: [bool; COLUMNS.len()] =
            std::array::from_fn(|at| rows.iter().any(|(_, cells)| !cells[at].text.is_empty()));
        let rows = rows.into_iter().map(|(case, cells)| (case, only(cells, &is_filled))).collect();
        Self { columns: only(COLUMNS, &is_filled), rows }
    }
}

fn cells(CaseEntry { case, contestant, picture, command }: CaseEntry) -> [CaseCell; COLUMNS.len()] {
    let row = &case.row;
    let plain = |text: String| CaseCell { text, key: None };
    let number = |key: Option<u64>, text: fn(u64) -> String| CaseCell {
        text: key.map(text).unwrap_or_default(),
        key,
    };
    let size = row.size.map(|(width, height)| CaseCell {
        text: format!("{width}×{height}"),
        key: Some(width.saturating_mul(height)),
    });
    [
        plain(case.listing.label()),
        plain(text::name(&row.file)),
        number(row.case, |number| number.to_string()),
        number(case.time(), text::time),
        plain(text::label(&row.problem)),
        plain(text::label(&row.family)),
        plain(contestant),
        size.unwrap_or_default(),
        number(case.cost(), |cost| cost.to_string()),
        plain(picture.map(|number| format!("picture{number}")).unwrap_or_default()),
        plain(row.message.clone()),
        plain(command.unwrap_or_default().to_owned()),
    ]
}
