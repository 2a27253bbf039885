//! Compares the solvers or programs of one problem case by case.

use anyhow::Result;

use super::case_list::CaseList;
use super::labels::series_labels;
use super::series::{ProblemGroup, Series};
use super::sources::ReportedCsv;
use crate::commands::compare::{CaseComparison, Entry, Event, join};

pub(super) struct Matchup {
    /// The series that the others are compared with: the first that got any case right.
    pub(super) yardstick: usize,
    /// For each series, how it compares with the yardstick. The yardstick's own is empty.
    pub(super) comparisons: Vec<CaseComparison>,
    /// How many cases some series has and another lacks.
    pub(super) uneven_cases: u64,
}

impl Matchup {
    /// Also adds the cases on which two answers differ to `cases`.
    pub(super) fn of(
        group: &ProblemGroup,
        sources: &[ReportedCsv],
        cases: &mut CaseList,
    ) -> Result<Self> {
        let yardstick = group.series.iter().position(|it| it.failed < it.rows).unwrap_or(0);
        let comparisons = group.series.iter().map(|_| CaseComparison::default()).collect();
        let mut matchup = Self { yardstick, comparisons, uneven_cases: 0 };
        let labels = series_labels(group, sources);
        let mut runs: Vec<_> = group.series.iter().map(|it| entries(group, it, sources)).collect();
        join(&mut runs, &mut |entries| {
            matchup.uneven_cases += u64::from(entries.iter().any(Option::is_none));
            for (index, comparison) in matchup.comparisons.iter_mut().enumerate() {
                if index != yardstick {
                    comparison.add(entries[yardstick].as_deref(), entries[index].as_deref());
                }
            }
            let answered = (entries.iter().enumerate())
                .filter_map(|(index, entry)| Some((index, &entry.as_ref()?.row)))
                .filter(|(_, row)| row.answer().is_some());
            if let Some((index, first)) = answered.clone().next()
                && answered.clone().any(|(_, row)| !row.has_same_result(first))
            {
                cases.add_disagreement(group.series[index].sources[0], first, || {
                    let says =
                        answered.map(|(by, row)| format!("{} says {}", labels[by], row.result()));
                    says.collect::<Vec<_>>().join("; ")
                });
            }
            Ok(())
        })?;
        Ok(matchup)
    }
}

/// Reads the rows of `series` again. The first pass has reported whatever cannot be read.
fn entries<'a>(
    group: &'a ProblemGroup,
    series: &'a Series,
    sources: &'a [ReportedCsv],
) -> impl Iterator<Item = Entry> {
    let ignore: &dyn Fn(Event) = &|_| ();
    let rows = series.sources.iter().flat_map(move |&it| sources[it].csv.cases(ignore)).flatten();
    rows.filter(|row| row.problem == group.problem && row.contestant == series.contestant)
        .zip(0..)
        .map(|(row, position)| Entry::new(group.kind, 0, position, row))
}
