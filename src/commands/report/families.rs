//! The section that breaks the times and failures of one problem down by family.

use super::sections::Labelled;
use super::series::FamilyResults;
use super::text::{self, ABSENT};
use super::view::Section;
use crate::cli::table::Cell;
use crate::cli::{BAD, GOOD};
use crate::commands::compare::family_label;
use crate::support::order::Order;
use crate::support::units::grouped;

/// So many contestants are named in a family's cell of failures.
const NAMED_FAILING: usize = 8;

/// `None` if no case has a family.
pub(super) fn section(labelled: &Labelled) -> Option<Section> {
    let group = labelled.group;
    let mut families = group.families();
    let mean = |family| group.series[group.baseline()].families.get(family)?.mean();
    families.order_by_key(|&family| std::cmp::Reverse(mean(family)));
    let mut columns = ["Family", "Cases", "Failed"].map(str::to_owned).to_vec();
    let explanation = if group.series.len() == 1 {
        columns.extend(["Mean", "Median", "99%", "Slowest", "Total"].map(str::to_owned));
        "Time to solve a case, with the slowest family first.".to_owned()
    } else {
        columns.push("Fastest".to_owned());
        columns.extend(labelled.charted.iter().map(|&index| labelled.labels[index].clone()));
        format!(
            "Mean time for a case, with the slowest family first. Below it is the ratio to {}, \
             on the cases that both got right.",
            labelled.labels[group.baseline()]
        )
    };
    (!families.is_empty()).then(|| Section {
        title: format!("{}, by family", labelled.title),
        explanation,
        columns,
        name_columns: 1,
        rows: families.iter().map(|family| row(labelled, family)).collect(),
        ..Section::default()
    })
}

fn row(labelled: &Labelled, family: &str) -> Vec<Cell> {
    let Labelled { group, labels, charted, .. } = labelled;
    let results: Vec<_> = group.series.iter().map(|series| series.families.get(family)).collect();
    let cases = results.iter().flatten().map(|it| it.rows).max().unwrap_or(0);
    let failed = results.iter().flatten().map(|it| it.failed).sum();
    let mut row = vec![Cell::plain(text::label(family_label(family))), Cell::count(cases)];
    if let [Some(only @ FamilyResults { times, .. })] = results[..] {
        row.push(Cell::failures(failed));
        let figures = [only.mean(), times.median(), times.percentile(99), times.max(), times.sum()];
        row.extend(figures.map(Cell::time));
        return row;
    }

    let failing = results.iter().zip(labels).filter_map(|(results, label)| {
        let failed = results.filter(|it| it.failed > 0)?.failed;
        Some(format!("{} of {label}", grouped(failed)))
    });
    let failing: Vec<_> = failing.take(NAMED_FAILING).collect();
    row.push(Cell { remark: (failed > 0).then(|| failing.join(", ")), ..Cell::failures(failed) });
    let fastest = group.fastest(Some(family));
    row.push(fastest.map_or(Cell::plain(ABSENT), |index| labelled.name(index)));
    row.extend(charted.iter().map(|&index| {
        let ratio = group.ratio(index, Some(family)).filter(|_| index != group.baseline());
        let mut cell = Cell::time(results[index].and_then(FamilyResults::mean));
        cell.remark = ratio.map(text::ratio);
        if results[index].is_some_and(|it| it.failed > 0) {
            cell.style = BAD;
        } else if fastest == Some(index) {
            cell.style = GOOD;
        }
        cell
    }));
    row
}
