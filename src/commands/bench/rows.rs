//! The samples as CSV.

use std::io::{self, Write};

use super::race::Race;
use crate::results::csv::RowWriter;

const COLUMNS: [&str; 7] =
    ["problem", "workload", "contestant", "round", "cases", "parse_ns", "solve_ns"];

pub(crate) fn write_samples<W: Write>(races: &[Race], out: W) -> io::Result<W> {
    let mut rows = RowWriter::new(out);
    rows.verbatim(COLUMNS)?;
    for race in races {
        for lane in &race.lanes {
            for (round, sample) in (1_u64..).zip(lane.samples.iter().flatten()) {
                [race.problem.name(), &race.workload, &lane.name]
                    .into_iter()
                    .for_each(|text| rows.text(text));
                rows.number(Some(round));
                rows.number(Some(sample.cases));
                rows.number(sample.parse.map(|time| time.as_nanos()));
                rows.number(Some(sample.solve.as_nanos()));
                rows.end()?;
            }
        }
    }
    rows.into_inner()
}
