//! Tests batch after batch on every core, until one fails or the run's budget is spent.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Error, Result};

use super::case_source::CaseSource;
use super::counts::StressCounts;
use super::diff_tester::{BatchResult, DiffTester};
use super::fault::Failure;
use crate::problem::BeyondLimits;
use crate::support::deadline::{self, TimeUp};
use crate::support::pipeline::{Flow, Pipeline};

/// A stress run that is ready to begin.
pub(crate) struct StressRun<'a> {
    pub(crate) tester: DiffTester<'a>,
    pub(crate) source: CaseSource,
    /// The most cases to test.
    pub(crate) cases: u64,
    /// The longest that the search may take.
    pub(crate) time: Option<Duration>,
}

/// The first failure of a run.
pub(crate) struct Finding {
    /// The number of its batch, from 0.
    pub(crate) batch: u64,
    pub(crate) failure: Failure,
}

impl StressRun<'_> {
    /// Calls `progress` with the counts so far, and with the share of the run that is done.
    pub(crate) fn search(
        &self,
        jobs: usize,
        mut progress: impl FnMut(&StressCounts, f64) + Send,
    ) -> Result<(StressCounts, Option<Finding>)> {
        let began = Instant::now();
        let end = self.time.map(|time| began + time);
        // Once a batch has failed, those after it are no longer needed.
        let first_unwanted = AtomicU64::new(u64::MAX);
        let test = |(): &mut (), batch: usize| {
            let batch = batch as u64;
            let is_wanted = batch < first_unwanted.load(Ordering::Relaxed);
            let result = is_wanted.then(|| deadline::until(end, || self.test_batch(batch)));
            let result =
                result.filter(|result| !result.as_ref().is_err_and(is_time_up)).transpose();
            if !matches!(result, Ok(Some(BatchResult { failure: None, .. }))) {
                first_unwanted.fetch_min(batch, Ordering::Relaxed);
            }
            (batch, result)
        };

        let (mut counts, mut finding) = (StressCounts::new(self.tester.contestants.len()), None);
        let batches = self.source.batch_count(self.cases);
        let sources = batches.try_into().unwrap_or(usize::MAX);
        Pipeline { jobs, sources, window: 1024 * jobs }.map(
            || (),
            test,
            |(batch, result)| {
                let Some(result) = result? else { return Ok(Flow::Break(())) };
                counts.add(&result.counts);
                let of_time = self.time.map_or(0.0, |time| began.elapsed().div_duration_f64(time));
                progress(&counts, of_time.max((batch + 1) as f64 / batches as f64));
                finding = result.failure.map(|failure| Finding { batch, failure });
                let is_over = finding.is_some() || result.is_time_up || counts.cases >= self.cases;
                Ok(if is_over { Flow::Break(()) } else { Flow::Continue(()) })
            },
        )?;
        Ok((counts, finding))
    }

    /// How many cases it takes to get to the end of `batch`.
    pub(crate) fn cases_through(&self, batch: u64) -> u64 {
        self.cases.min((batch + 1).saturating_mul(self.source.batch_size()))
    }

    fn test_batch(&self, number: u64) -> Result<BatchResult> {
        deadline::check()?;
        let mut batch = self.source.batch(number)?;
        if !matches!(self.source, CaseSource::Files(..)) {
            let wanted = self.cases_through(number) - number * self.source.batch_size();
            if wanted < batch.cases.len() as u64 {
                let fewest = batch.cases.problem().contest_rules().cases.least;
                batch.cases.truncate(fewest.max(wanted as usize));
            }
        }
        let result = self.tester.test(&batch, None);
        self.source
            .generator()
            .inspect(|generator| generator.limit_cells(self.tester.oracle.most_cells()));
        result
    }
}

/// Whether `error` only says that the thread's deadline has passed.
pub(crate) fn is_time_up(error: &Error) -> bool {
    error.is::<TimeUp>() || error.downcast_ref().is_some_and(BeyondLimits::is_time_up)
}
