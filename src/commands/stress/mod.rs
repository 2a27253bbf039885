//! Plays contestants against each other on case after case, and shrinks the first failure.
//!
//! Cases are numbered, and played in batches by solvers that are built for that batch. So a batch's
//! outcome depends on nothing else, the first failure is the same with any number of threads, and
//! state that one case leaves to the next can be found and shrunk like any other fault.

mod analysis;
mod case_source;
mod diff_tester;
mod fault;
mod metamorphic;
mod panics;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::Result;

pub(crate) use analysis::FailureAnalysis;
pub(crate) use case_source::CaseSource;
pub(crate) use diff_tester::{DiffTester, Tally};
pub(crate) use fault::Failure;

use crate::support::pipeline::{Flow, Pipeline};

/// The cases in a batch, where no contest's limit decides.
const BATCH: u64 = 64;

pub(crate) struct Stress<'a> {
    pub(crate) tester: DiffTester<'a>,
    pub(crate) source: CaseSource,
    /// The most cases to play.
    pub(crate) cases: u64,
}

impl Stress<'_> {
    /// Plays until the cases or the time are used up, or a batch fails. A failure comes with its
    /// batch's number.
    pub(crate) fn search(
        &self,
        jobs: usize,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&Tally) + Send,
    ) -> Result<(Tally, Option<(u64, Failure)>)> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let earliest_failure = AtomicU64::new(u64::MAX);
        let play = |(): &mut (), batch: usize| {
            let batch = batch as u64;
            let is_wanted = || !is_late() && batch < earliest_failure.load(Ordering::Relaxed);
            let mut cases = self
                .batch(batch)
                .take((self.cases_through(batch) - batch * self.batch_size()) as usize);
            let round = self
                .tester
                .play(std::iter::from_fn(|| is_wanted().then(|| cases.next())?), None)?;
            if round.failure.is_some() {
                earliest_failure.fetch_min(batch, Ordering::Relaxed);
            }
            anyhow::Ok((batch, round))
        };

        let (mut tally, mut found) = (Tally::new(self.tester.contestants.len()), None);
        let sources = self.cases.div_ceil(self.batch_size()).try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: 1024 * jobs }.map(
            || (),
            play,
            |played| {
                let (batch, round) = played?;
                tally.add(&round.tally);
                progress(&tally);
                found = round.failure.map(|failure| (batch, failure));
                Ok(if found.is_some() || round.tally.cases == 0 {
                    Flow::Break(())
                } else {
                    Flow::Continue(())
                })
            },
        )?;
        Ok((tally, found))
    }

    /// How many cases it takes to get to the end of `batch`.
    pub(crate) fn cases_through(&self, batch: u64) -> u64 {
        self.cases.min((batch + 1).saturating_mul(self.batch_size()))
    }

    /// A program gets only files that its contest could send.
    fn batch_size(&self) -> u64 {
        if self.tester.has_programs() { self.tester.problem.format().contest.cases } else { BATCH }
    }

    fn batch(&self, batch: u64) -> impl Iterator<Item = case_source::Case> {
        let programs_batch = self.tester.has_programs().then(|| self.batch_size());
        let indices = batch * self.batch_size()..(batch + 1) * self.batch_size();
        indices.map_while(move |index| self.source.case(index, programs_batch))
    }
}
