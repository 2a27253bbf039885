//! Compares two runs: which results differ, and how the times have changed.
//!
//! `report` and `bench` build on the same parts, so that all three give the same figures.
//!
//! | Rows of | Are matched by | And compared by |
//! |---|---|---|
//! | `solve` and `judge` | [`join()`] | [`CaseComparison`] |
//! | `bench` | problem, workload and contestant | [`Change`], from two [`Timings`] |

mod cases;
mod changes;
mod join;
mod joined_csv;
mod result_csv;
mod spill;
mod stats;
mod timings;

use std::io::Write;

use anyhow::{Error, Result, ensure};

use crate::results::RowWriter;
use crate::results::read::CsvKind;
pub(crate) use cases::{CaseComparison, CasePair, Examples, TimeComparison};
pub(crate) use changes::{Change, ChangeKind};
pub(crate) use join::{Entry, join};
pub(crate) use result_csv::ResultCsv;
pub(crate) use stats::{Estimate, Trend};
pub(crate) use timings::{ContestantTimings, Timings, WorkloadTimings};

pub(crate) enum Comparison {
    /// One for two runs of `solve`. For two runs of `judge`, one for each pair of programs.
    Cases(Vec<(ProgramPair, CaseComparison)>),
    Benchmarks(Vec<Change>),
}

/// The commands of two programs that are compared. `None` where a run has no counterpart.
#[derive(Clone, Default)]
pub(crate) struct ProgramPair {
    pub(crate) old: Option<String>,
    pub(crate) new: Option<String>,
}

/// What happens while CSVs are read.
pub(crate) enum Event<'a> {
    /// A row was read.
    Row,
    /// A row or a whole file could not be read, and is left out.
    Fault(&'a Error),
}

impl Comparison {
    /// Compares `old` with `new`, and writes the joined rows to `joined`.
    pub(crate) fn of<W: Write>(
        old: &ResultCsv,
        new: &ResultCsv,
        mut joined: Option<&mut RowWriter<W>>,
        observe: &dyn Fn(Event),
    ) -> Result<Self> {
        ensure!(
            old.kind == new.kind,
            "{} is a CSV of {} and {} is one of {}; only runs of one command can be compared",
            old.name,
            old.kind.command(),
            new.name,
            new.kind.command()
        );
        if let Some(out) = &mut joined {
            joined_csv::write_header(old.kind, out)?;
        }
        if old.kind == CsvKind::Bench {
            let [old, new] = [old, new].map(|csv| csv.samples(observe).map(Timings::from_iter));
            let changes = Change::between(&old?, &new?);
            if let Some(out) = joined {
                changes.iter().try_for_each(|change| joined_csv::write_change(change, out))?;
            }
            return Ok(Self::Benchmarks(changes));
        }

        let pairs = match old.kind {
            CsvKind::Judge => pair_programs(old.programs()?, new.programs()?),
            _ => vec![ProgramPair::default()],
        };
        // A solver's name is no part of the match, since two solvers are what one compares.
        let pair_of = |is_old: bool, program: &str| {
            let is_it = |pair: &ProgramPair| {
                (if is_old { &pair.old } else { &pair.new }).as_deref() == Some(program)
            };
            pairs.iter().position(is_it).unwrap_or(0)
        };
        let entries = |csv: &ResultCsv, is_old: bool| -> Result<_> {
            let kind = csv.kind;
            Ok(csv.cases(observe)?.zip(0..).map(move |(row, position)| {
                Entry::new(kind, pair_of(is_old, &row.contestant), position, row)
            }))
        };
        let mut comparisons: Vec<_> = pairs.iter().map(|_| CaseComparison::default()).collect();
        join(&mut [entries(old, true)?, entries(new, false)?], &mut |group| {
            let (old_entry, new_entry) = (group[0].as_deref(), group[1].as_deref());
            let pair = old_entry.or(new_entry).map_or(0, |entry| entry.pair);
            comparisons[pair].add(old_entry, new_entry);
            let rows = [old_entry, new_entry].map(|entry| Some(&entry?.row));
            joined.as_mut().map_or(Ok(()), |out| Ok(joined_csv::write_case(old.kind, rows, out)?))
        })?;
        Ok(Self::Cases(pairs.into_iter().zip(comparisons).collect()))
    }

    /// Whether a result differs, or something in the old run is missing from the new one.
    pub(crate) fn has_differences(&self) -> bool {
        match self {
            Self::Cases(pairs) => {
                pairs.iter().any(|(_, cases)| cases.differing.count + cases.only_old.count > 0)
            }
            Self::Benchmarks(changes) => changes
                .iter()
                .any(|it| matches!(it.kind(), ChangeKind::Differs | ChangeKind::OnlyOld)),
        }
    }
}

/// Pairs the programs that have the same command, and then the others in their order.
fn pair_programs(old: Vec<String>, new: Vec<String>) -> Vec<ProgramPair> {
    let mut others = new.iter().filter(|program| !old.contains(program));
    let mut pairs: Vec<_> = (old.iter())
        .map(|program| {
            let partner = if new.contains(program) { Some(program) } else { others.next() };
            ProgramPair { old: Some(program.clone()), new: partner.cloned() }
        })
        .collect();
    pairs.extend(others.map(|program| ProgramPair { old: None, new: Some(program.clone()) }));
    pairs
}
