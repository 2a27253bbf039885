//! Times contestants against each other, so that the figures can be trusted.
//!
//! A workload is warmed up and then timed in rounds. Each round takes one sample of every
//! contestant, in an order that rotates, so whatever else the machine does hits all alike. Ratios
//! are taken within a round. Every timed answer is checked.

mod baseline;
mod entrant;
mod race;
mod rows;
mod sample;
mod stats;
mod workload;

use std::time::{Duration, Instant};

use anyhow::Result;

pub(crate) use baseline::{Baseline, Change};
pub(crate) use entrant::Withdrawal;
pub(crate) use race::{Lane, Race};
pub(crate) use rows::write_samples;
pub(crate) use stats::Comparison;
pub(crate) use workload::Workload;

use crate::exec::contestant::Contestant;
use crate::support::pipeline::{Flow, Pipeline};

/// Races the contestants of each workload, which get equal shares of what is left of `budget`.
pub(crate) fn bench<'a>(
    heats: &[(Workload, Vec<Contestant<'a>>)],
    budget: Duration,
    jobs: usize,
    progress: impl Fn() + Sync,
) -> Result<Vec<Race<'a>>> {
    let began = Instant::now();
    let run = |(): &mut (), index: usize| {
        let turns_left = (heats.len() - index).div_ceil(jobs) as u32;
        let (workload, contestants) = &heats[index];
        Race::run(workload, contestants, budget.saturating_sub(began.elapsed()) / turns_left)
    };
    let mut races = Vec::new();
    Pipeline { jobs, sources: heats.len(), window: usize::MAX }.map(
        || (),
        run,
        |race| {
            races.push(race?);
            progress();
            Ok(Flow::Continue(()))
        },
    )?;
    Ok(races)
}
