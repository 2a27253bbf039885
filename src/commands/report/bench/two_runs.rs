//! Two benchmark runs side by side.

use anyhow::Result;

use super::{CHARTS_PER_SECTION, Room, median_cell, rows_omission, trend_cell};
use crate::commands::compare::{Change, ChangeKind};
use crate::commands::report::chart::{self, Bar, MOST_SERIES};
use crate::commands::report::labels::shortened;
use crate::commands::report::text::{self, ABSENT};
use crate::commands::report::view::{Cell, Section};

/// The old and the new run, which are called `names`, with the changes between them.
pub(super) fn section(names: [&str; 2], changes: &[Change], room: &mut Room) -> Result<Section> {
    let shown = &changes[..changes.len().min(room.rows)];
    room.rows -= shown.len();
    let labels = shortened(&shown.iter().map(|it| &*it.contestant).collect::<Vec<_>>());
    let place = |change: &Change| format!("{}, {}", change.problem, change.workload);
    let (mut rows, mut bars) = (Vec::new(), Vec::<(String, Vec<Bar>)>::new());
    for (change, label) in shown.iter().zip(&labels) {
        let sides = [&change.old, &change.new];
        let mut row = vec![Cell::plain(text::name(&place(change))), Cell::plain(label)];
        row.extend(sides.map(|side| match side {
            Some(Err(not_timed)) => Cell::plain(not_timed.reason.name()),
            timed => median_cell(timed.clone().and_then(Result::ok)),
        }));
        row.push(Cell::plain(change.ratio().map_or(ABSENT.to_owned(), text::ratio)));
        row.push(match change.kind() {
            ChangeKind::Timed(trend) => trend_cell(trend),
            kind => Cell::plain(kind.label()),
        });
        rows.push(row);

        if bars.last().is_none_or(|(title, _)| *title != place(change)) {
            bars.push((place(change), Vec::new()));
        }
        if let (Some((_, bars)), [Some(Ok(old)), Some(Ok(new))]) = (bars.last_mut(), sides)
            && bars.len() < 2 * MOST_SERIES
        {
            let bar = |color, time| Bar { label: label.clone(), color, time };
            bars.extend([bar(0, *old), bar(1, *new)]);
        }
    }
    bars.truncate(room.charts.min(CHARTS_PER_SECTION));
    let figures = chart::bars("Time to parse and solve a case", &bars, &names)?;
    room.charts -= figures.len();
    let [old, new] = names;
    Ok(Section {
        title: format!("{old} against {new}"),
        explanation: format!(
            "Median time to parse and solve a case in the old run, {old}, and the new run, {new}."
        ),
        columns: vec!["Workload", "Contestant", "Old", "New", "Ratio", "Result"],
        name_columns: 2,
        rows,
        figures,
        omissions: rows_omission(changes.len() - shown.len()).into_iter().collect(),
    })
}
