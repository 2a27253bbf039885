//! Times all contestants on each workload, round after round, until the figures have settled.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::budget::{TimeBudget, TimeShare};
use super::timer::{Engine, Timer, out_of_time, time_parsing, time_program, time_solving};
use super::warm_up::{TimedCases, warm_up};
use super::workload::Workload;
use crate::commands::compare::{ContestantTimings, Estimate, Timings, WorkloadTimings};
use crate::results::{NotTimed, Sample, StopReason};
use crate::support::deadline::is_cut_short;
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Contestant, Task, distinct_names};

/// A sample repeats a short workload until the clock's resolution no longer matters.
const MIN_SAMPLE: Duration = Duration::from_millis(1);
const MAX_ITERATIONS: u128 = 1000;

/// Looking at the clock would be a visible part of a quicker case's time, so a solver whose cases
/// take less than this on average is timed without a deadline.
const WATCHED_CASE: Duration = Duration::from_micros(100);

const MIN_SETTLED_ROUNDS: usize = 12;
const MAX_ROUNDS: usize = 1000;

/// A workload with the contestants that are to be timed on it.
pub(super) struct Heat<'a> {
    pub(super) workload: Workload,
    pub(super) contestants: Vec<Contestant<'a>>,
}

/// All that a benchmark found.
#[derive(Default)]
pub(super) struct Measurements {
    /// What the CSV records.
    pub(super) timings: Timings,
    /// For each workload of `timings`, what only the summary shows.
    pub(super) details: Vec<WorkloadDetails>,
}

#[derive(Serialize)]
pub(super) struct WorkloadDetails {
    /// How many different cases were timed.
    pub(super) cases: u64,
    /// How many more there was no time or room for.
    pub(super) left_out: u64,
    #[serde(rename = "settled")]
    pub(super) is_settled: bool,
    /// For each contestant, the time of its slowest case; for a program, of its slowest file.
    #[serde(skip)]
    pub(super) slowest: Vec<Duration>,
}

/// A heat for each of `workloads`, with the `contestants` of its task.
pub(super) fn heats<'a>(
    workloads: Vec<Workload>,
    contestants: &dyn Fn(&Task) -> Result<Vec<Contestant<'a>>>,
) -> Result<Vec<Heat<'a>>> {
    let mut heats: Vec<Heat> = Vec::new();
    for workload in workloads {
        // The CSV could not tell two workloads of one name apart.
        if heats.iter().all(|earlier| earlier.workload.identity() != workload.identity()) {
            heats.push(Heat { contestants: contestants(&workload.task)?, workload });
        }
    }
    Ok(heats)
}

/// Times `jobs` heats at a time, and calls `progress` after each.
pub(super) fn measure_all(
    heats: &[Heat],
    budget: TimeBudget,
    jobs: usize,
    progress: &(dyn Fn() + Sync),
) -> Result<Measurements> {
    let work = |index: usize| {
        let turns_left = (heats.len() - index).div_ceil(jobs);
        measure(&heats[index], budget, turns_left as u32)
    };
    let mut measurements = Measurements::default();
    let keep = |measured: Result<_>| {
        if let Some((timings, details)) = measured? {
            measurements.timings.workloads.push(timings);
            measurements.details.push(details);
            progress();
        }
        Ok(Flow::Continue(()))
    };
    Pipeline { jobs, sources: heats.len(), window: usize::MAX }.map(work, keep)?;
    Ok(measurements)
}

/// Times a heat in the first of `turns_left` shares of `budget`. After an interruption it keeps the
/// rounds that are whole, and gives `None` if the warm-up was not.
fn measure(
    Heat { workload, contestants }: &Heat,
    budget: TimeBudget,
    turns_left: u32,
) -> Result<Option<(WorkloadTimings, WorkloadDetails)>> {
    let mut timers: Vec<Timer> = contestants.iter().copied().map(Timer::new).collect();
    let warmed_up = warm_up(workload, &mut timers, budget, turns_left);
    if is_cut_short() {
        return Ok(None);
    }
    let (cases, share) = warmed_up?;
    let is_settled = run_rounds(&mut timers, &cases, share)?;

    let mut timings = Vec::new();
    let mut slowest = Vec::new();
    for (name, mut timer) in distinct_names(contestants).into_iter().zip(timers) {
        // Without time for even one round, the warm-up is the only measurement that there is.
        if timer.samples.as_ref().is_ok_and(Vec::is_empty) {
            let parse = matches!(timer.engine, Engine::Solver(_)).then_some(cases.parse_time);
            let solve = timer.warm_up_time;
            timer.samples = Ok(vec![Sample { round: 1, cases: cases.count, parse, solve }]);
        }
        let contestant = ContestantTimings { name, samples: timer.samples };
        // Alone in the warm-up, a case finds its data in the cache. In a round it may not, and
        // then some case took at least the round's time per case.
        let median = contestant.solving().map_or(0.0, |estimate| estimate.median);
        slowest.push(timer.slowest.max(Duration::from_nanos(median.ceil() as u64)));
        timings.push(contestant);
    }
    let problem = workload.task.name.clone();
    let name = workload.name.clone();
    let left_out = workload.case_count - cases.count;
    Ok(Some((
        WorkloadTimings { problem, name, contestants: timings },
        WorkloadDetails { cases: cases.count, left_out, is_settled, slowest },
    )))
}

/// Returns whether the figures settled.
fn run_rounds(timers: &mut [Timer], cases: &TimedCases, share: TimeShare) -> Result<bool> {
    let active = timers.iter().filter(|timer| timer.is_active());
    let mut round_time = active.map(|timer| timer.warm_up_time + cases.parse_time).sum();
    for round in 1..=MAX_ROUNDS {
        let began = Instant::now();
        let is_needed = round <= Estimate::MIN_SAMPLES;
        let end = if is_needed { share.latest_end } else { share.planned_end };
        if began + round_time > end || !timers.iter().any(Timer::is_active) {
            break;
        }
        for turn in 0..timers.len() {
            let timer = &mut timers[(round + turn) % timers.len()];
            if !timer.is_active() {
                continue;
            }
            let sample = take_sample(timer, cases, round as u64, share);
            // An interruption also kills a program, which is then not to blame.
            match if is_cut_short() { Err(out_of_time("interrupted")) } else { sample? } {
                Ok(sample) => timer.samples.iter_mut().for_each(|samples| samples.push(sample)),
                Err(NotTimed { reason: StopReason::OutOfTime, .. }) => {
                    // Ratios are taken within a round, so an unfinished round is dropped.
                    let samples = timers.iter_mut().flat_map(|timer| &mut timer.samples);
                    samples.for_each(|samples| samples.truncate(round - 1));
                    return Ok(false);
                }
                Err(not_timed) => timer.samples = Err(not_timed),
            }
        }
        if round >= MIN_SETTLED_ROUNDS && timers.iter().all(is_settled) {
            return Ok(true);
        }
        round_time = began.elapsed();
    }
    Ok(false)
}

fn take_sample(
    timer: &mut Timer,
    cases: &TimedCases,
    round: u64,
    share: TimeShare,
) -> Result<Result<Sample, NotTimed>> {
    let deadline = share.latest_end;
    match &mut timer.engine {
        Engine::Solver(solver) => {
            let once = timer.warm_up_time.as_nanos().max(1);
            let iterations = MIN_SAMPLE.as_nanos().div_ceil(once).min(MAX_ITERATIONS) as u64;
            let is_watched = once >= WATCHED_CASE.as_nanos() * u128::from(cases.count);
            let parse = Some(time_parsing(&cases.files, iterations));
            let deadline = is_watched.then_some(deadline);
            let solve = time_solving(solver, &cases.grids, &cases.answers, iterations, deadline);
            Ok(solve.map(|solve| Sample { round, cases: cases.count * iterations, parse, solve }))
        }
        Engine::Program(tester) => {
            let mut solve = Duration::ZERO;
            for file in &cases.files {
                if Instant::now() >= deadline {
                    return Ok(Err(out_of_time("no time was left to start it")));
                }
                match time_program(tester, &file.test, share.budget)? {
                    Ok(time) => {
                        solve += time;
                        timer.slowest = timer.slowest.max(time);
                    }
                    Err(not_timed) => return Ok(Err(not_timed)),
                }
            }
            Ok(Ok(Sample { round, cases: cases.count, parse: None, solve }))
        }
    }
}

fn is_settled(timer: &Timer) -> bool {
    let times = timer.samples.iter().flatten().map(Sample::solving);
    Estimate::of(times).is_none_or(Estimate::is_settled)
}
