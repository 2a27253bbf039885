//! The samples of an earlier run, to tell whether something has got slower.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::race::{Lane, Race};
use super::sample::Sample;
use super::stats::Estimate;
use super::workload::Workload;
use crate::results::csv::reader::CsvReader;

/// By problem, workload and contestant.
pub(crate) struct Baseline(HashMap<[String; 3], Vec<Sample>>);

/// A time against the baseline's.
pub(crate) struct Change {
    /// As a share of the baseline's: 0.1 is a tenth slower.
    pub(crate) growth: f64,
    /// Whether noise could explain it: the two confidence intervals overlap.
    pub(crate) is_within_noise: bool,
}

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut table = CsvReader::open(path)?;
        let key =
            [table.column("problem")?, table.column("workload")?, table.column("contestant")?];
        let (cases, parse, solve) =
            (table.column("cases")?, table.column("parse_ns")?, table.column("solve_ns")?);
        let mut samples = HashMap::<_, Vec<_>>::new();
        while let Some(row) = table.next_row().transpose()? {
            let sample = Sample {
                cases: row.required_number(cases)?,
                parse: row.number(parse)?.map(Duration::from_nanos),
                solve: Duration::from_nanos(row.required_number(solve)?),
            };
            if sample.cases == 0 {
                return Err(row.fault(cases, "is too few for a sample"));
            }
            samples
                .entry(key.map(|column| row.text(column).into_owned()))
                .or_default()
                .push(sample);
        }
        Ok(Self(samples))
    }

    pub(crate) fn has(&self, workload: &Workload, contestant: &str) -> bool {
        self.0
            .contains_key(&[workload.problem.name(), &workload.name, contestant].map(str::to_owned))
    }

    /// Of the time to parse and solve a case. `None` if either run lacks the figure.
    pub(crate) fn change(&self, race: &Race, lane: &Lane) -> Option<Change> {
        let key = [race.problem.name(), &race.workload, &lane.name].map(str::to_owned);
        let before = Estimate::of(self.0.get(&key)?.iter().map(Sample::total))?;
        let after = lane.estimate(|sample| Some(sample.total()))?;
        let [earlier, now] =
            [before, after].map(|it| it.interval.unwrap_or((it.median, it.median)));
        let is_within_noise = now.0 <= earlier.1 && earlier.0 <= now.1;
        Some(Change { growth: after.median / before.median - 1.0, is_within_noise })
    }
}
