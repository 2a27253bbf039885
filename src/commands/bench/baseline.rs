//! The samples of an earlier run, to tell whether something has become slower.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Benchmark;
use super::timer::distinct_names;
use crate::commands::compare::{Change, ChangeKind, Timings};
use crate::results::CsvReader;
use crate::results::read::SampleColumns;

pub(crate) struct Baseline(Timings);

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut csv = CsvReader::open(path)?;
        let columns = SampleColumns::find(&csv)?;
        let rows = std::iter::from_fn(|| Some(csv.next_row()?.and_then(|row| columns.read(&row))));
        Ok(Self(rows.collect::<Result<_>>()?))
    }

    /// Fails before any time is spent if there would be nothing to compare.
    pub(crate) fn ensure_overlap(&self, benchmark: &Benchmark) -> Result<()> {
        let has_any = benchmark.entries.iter().any(|(workload, contestants)| {
            let names = distinct_names(contestants);
            self.0.entries().any(|(old, contestant)| {
                (&*old.problem, &*old.name) == workload.identity()
                    && names.contains(&contestant.name)
            })
        });
        ensure!(has_any, "the baseline has no contestant on any of these workloads");
        Ok(())
    }

    /// A change for each contestant on each workload of `timings`. A run may repeat only a part
    /// of its baseline, so the rest of the baseline is left out.
    pub(crate) fn changes(&self, timings: &Timings) -> Vec<Change> {
        let mut changes = Change::between(&self.0, timings);
        changes.retain(|change| change.new.is_some());
        changes
    }

    /// Fails if none of `changes` compares anything, as when all contestants ran out of time.
    pub(crate) fn ensure_compared(changes: &[Change]) -> Result<()> {
        let compares =
            |it: &Change| matches!(it.kind(), ChangeKind::Timed(_) | ChangeKind::Differs);
        ensure!(
            changes.iter().any(compares),
            "no contestant was timed on a workload in both runs, so nothing was compared with \
             the baseline"
        );
        Ok(())
    }
}
