//! Searches for the input on which a program or a solver is slowest.
//!
//! It measures generated cases of every family first, and keeps the slowest few. Then it climbs: it
//! changes one of them at random, and keeps the change if the case has become slower. Timings are
//! noisy, so a case that seems slower is measured again before it is believed, and at the end the
//! best few are measured side by side on one thread.

mod climb;
mod meter;
mod population;
mod request;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::stress::{Failure, is_time_up};
use crate::exec::Cases;
use crate::results::OutputGuard;
use climb::{Climb, Discovery};
pub(crate) use meter::Cost;
pub(crate) use request::{Hunt, HuntRequest, Hunted};

/// The final measurement takes this many rounds, or as many as fit into this time.
const FINAL_ROUNDS: usize = 9;
const FINAL_TIME: Duration = Duration::from_millis(700);

/// How many of the slowest cases are in it, beside the slowest generated one.
const FINALISTS: usize = 3;

/// How far a hunt has come.
pub(crate) struct HuntProgress {
    /// The share of its time that has passed.
    pub(crate) done: f64,
    pub(crate) inputs: u64,
    /// The cost of the slowest input, and that of the slowest generated one.
    pub(crate) costs: Option<(Cost, Cost)>,
}

pub(crate) struct HuntReport {
    pub(crate) outcome: HuntOutcome,
    /// How many inputs were measured, and how many of those came straight from the families.
    pub(crate) inputs: u64,
    pub(crate) generated: u64,
    /// The inputs whose answers could not be checked.
    pub(crate) unchecked: u64,
}

pub(crate) enum HuntOutcome {
    /// The slowest input, its cost, and the cost of the slowest generated one.
    Slowest(Cases, Cost, Cost),
    /// An input that broke the time limit three times in a row.
    TimeOut(Cases),
    /// A wrong answer, a crash, or another broken limit.
    Failure(Box<Failure>),
}

impl Hunt<'_> {
    pub(crate) fn run(
        &self,
        jobs: usize,
        progress: impl Fn(&HuntProgress) + Sync,
    ) -> Result<HuntReport> {
        let (climb, has_trouble) = (Climb::new(self), AtomicBool::new(false));
        let after_step = || {
            let population = climb.population.lock();
            let costs = population.members().first().zip(population.slowest_generated.as_ref());
            let costs = costs.map(|(slowest, generated)| (slowest.cost, generated.cost));
            drop(population);
            progress(&HuntProgress {
                done: climb.done(),
                inputs: climb.measured.load(Ordering::Relaxed),
                costs,
            });
            !has_trouble.load(Ordering::Relaxed)
        };
        let search = |thread| match climb.run(thread, after_step) {
            Err(error) if is_time_up(&error) => Ok(()),
            other => other.inspect_err(|_| has_trouble.store(true, Ordering::Relaxed)),
        };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
        let threads = threads.with_context(|| format!("cannot start {jobs} threads"))?;
        threads.install(|| (0..jobs as u64).into_par_iter().try_for_each(search))?;

        let slowest = self.measure_finalists(&climb)?;
        let discovery = climb.discovery.lock().take();
        let outcome = match (discovery, slowest) {
            (Some(Discovery::TimeOut(cases)), _) => HuntOutcome::TimeOut(cases),
            (Some(Discovery::Failure(failure)), _) => HuntOutcome::Failure(failure),
            (None, slowest) => {
                slowest.context("no input could be measured; allow more time, or smaller cases")?
            }
        };
        let [inputs, generated, unchecked] = [&climb.measured, &climb.generated, &climb.unchecked]
            .map(|count| count.load(Ordering::Relaxed));
        Ok(HuntReport { outcome, inputs, generated: generated.min(inputs), unchecked })
    }

    /// Saves `cases` as `slowest.in`, with their answer if it can be had. Returns the path, and
    /// whether the answer is beside it.
    pub(crate) fn save(
        &self,
        cases: &Cases,
        guard: &mut OutputGuard,
        folder: &Path,
    ) -> Result<(PathBuf, bool)> {
        let test = match cases.problem().can_answer() {
            true => self.tester.oracle.test_patiently(cases),
            false => Ok(None),
        };
        let answer = test.as_ref().ok().and_then(Option::as_ref).map(|test| &test.expected[..]);
        let saved = guard.save_test(folder, "slowest", &cases.input(), answer)?;
        Ok((saved.path, test?.is_some()))
    }

    /// Measures the slowest few cases afresh, in turns and with nothing else running, so that a
    /// figure that was only lucky is not the one that is reported.
    fn measure_finalists(&self, climb: &Climb) -> Result<Option<HuntOutcome>> {
        let population = std::mem::take(&mut *climb.population.lock());
        let Some(generated) = &population.slowest_generated else { return Ok(None) };
        let mut finalists = Vec::new();
        for candidate in
            std::iter::once(generated).chain(population.members().iter().take(FINALISTS))
        {
            finalists.extend(self.input_of(&candidate.grid)?.map(|input| (input, None::<Cost>)));
        }
        let (began, mut meter, count) = (Instant::now(), climb.meter(), finalists.len());
        for turn in 0..FINAL_ROUNDS * count {
            if turn >= 2 && began.elapsed() > FINAL_TIME {
                break;
            }
            let (input, cost) = &mut finalists[turn % count];
            let measured = climb.measure(&mut meter, input, false)?;
            *cost = measured.into_iter().chain(*cost).reduce(Cost::min);
        }
        let generated = finalists.first().and_then(|(_, cost)| *cost);
        let measured = finalists.into_iter().filter_map(|(input, cost)| Some((input, cost?)));
        let slowest = measured.max_by(|(_, a), (_, b)| a.score().total_cmp(&b.score()));
        Ok(slowest
            .zip(generated)
            .map(|((input, cost), generated)| HuntOutcome::Slowest(input, cost, generated)))
    }
}
