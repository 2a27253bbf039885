//! Plays contestants against each other on case after case, and shrinks the first failure.
//!
//! Cases are numbered, and played in packs by solvers that are built for that pack. So a pack's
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

pub(crate) use analysis::Autopsy;
pub(crate) use case_source::Supply;
pub(crate) use diff_tester::{Referee, Tally};
pub(crate) use fault::Failure;

use crate::support::pipeline::{Flow, Pipeline};

/// The cases in a pack, where no contest's limit decides.
const PACK: u64 = 64;

pub(crate) struct Stress<'a> {
    pub(crate) referee: Referee<'a>,
    pub(crate) supply: Supply,
    /// The most cases to play.
    pub(crate) cases: u64,
}

impl Stress<'_> {
    /// Plays until the cases or the time are used up, or a pack fails. A failure comes with its
    /// pack's number.
    pub(crate) fn search(
        &self,
        jobs: usize,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&Tally) + Send,
    ) -> Result<(Tally, Option<(u64, Failure)>)> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let earliest_failure = AtomicU64::new(u64::MAX);
        let play = |(): &mut (), pack: usize| {
            let pack = pack as u64;
            let is_wanted = || !is_late() && pack < earliest_failure.load(Ordering::Relaxed);
            let mut cases =
                self.pack(pack).take((self.cases_through(pack) - pack * self.pack_size()) as usize);
            let round = self
                .referee
                .play(std::iter::from_fn(|| is_wanted().then(|| cases.next())?), None)?;
            if round.failure.is_some() {
                earliest_failure.fetch_min(pack, Ordering::Relaxed);
            }
            anyhow::Ok((pack, round))
        };

        let (mut tally, mut found) = (Tally::new(self.referee.contestants.len()), None);
        let sources = self.cases.div_ceil(self.pack_size()).try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: 1024 * jobs }.map(
            || (),
            play,
            |played| {
                let (pack, round) = played?;
                tally.add(&round.tally);
                progress(&tally);
                found = round.failure.map(|failure| (pack, failure));
                Ok(if found.is_some() || round.tally.cases == 0 {
                    Flow::Break(())
                } else {
                    Flow::Continue(())
                })
            },
        )?;
        Ok((tally, found))
    }

    /// How many cases it takes to get to the end of `pack`.
    pub(crate) fn cases_through(&self, pack: u64) -> u64 {
        self.cases.min((pack + 1).saturating_mul(self.pack_size()))
    }

    /// A program gets only files that its contest could send.
    fn pack_size(&self) -> u64 {
        if self.referee.has_programs() { self.referee.problem.format().contest.cases } else { PACK }
    }

    fn pack(&self, pack: u64) -> impl Iterator<Item = case_source::Case> {
        let programs_pack = self.referee.has_programs().then(|| self.pack_size());
        let indices = pack * self.pack_size()..(pack + 1) * self.pack_size();
        indices.map_while(move |index| self.supply.case(index, programs_pack))
    }
}
