//! Puts candidates to the judge: on several threads, the validator first, and none twice.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

use crate::support::deadline;
use crate::support::pipeline::on_threads;

/// Tells the shrinker which texts are inputs, and which of those fail. An error from either method
/// ends the shrinking.
pub(crate) trait TextJudge: Sync {
    type Failure: Send;
    /// The group of tests for which the validator accepts `text`, if there is one. Cheap.
    fn group(&self, text: &[u8]) -> Result<Option<usize>>;
    /// Runs the programs on a valid `text`: the failure, if it fails as the original did.
    fn failure(&self, text: &[u8], group: usize) -> Result<Option<Self::Failure>>;
}

/// The order of characters from plain to unusual. A dot is the empty cell of most grids.
pub(super) fn weight(byte: u8) -> u16 {
    if byte == b'.' { 0 } else { u16::from(byte) + 1 }
}

/// Whether `a` is shorter than `b`, or as long and plainer where they first differ. Only finitely
/// many texts are smaller than a given one, so shrinking always ends.
pub(super) fn is_smaller(a: &[u8], b: &[u8]) -> bool {
    let weigh = |byte: &u8| weight(*byte);
    a.len().cmp(&b.len()).then_with(|| a.iter().map(weigh).cmp(b.iter().map(weigh))).is_lt()
}

/// The lowest number below `count` for which `attempt` finds something or fails, with what it
/// found. That is the same for any number of `jobs`. They keep to this thread's deadline.
pub(crate) fn first_found<T: Send>(
    count: usize,
    jobs: usize,
    attempt: &(dyn Fn(usize) -> Result<Option<T>> + Sync),
) -> Result<Option<(usize, T)>> {
    let end = deadline::current();
    let next = AtomicUsize::new(0);
    let work = |_| {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let found = numbers.take_while(|&number| number < count).find_map(|number| {
            Some((number, deadline::until(end, || attempt(number)).transpose()?))
        });
        // Every lower number has been taken by now, and no higher one is needed.
        next.store(count, Ordering::Relaxed);
        found
    };
    let found = match jobs.min(count) {
        ..=1 => work(0),
        jobs => on_threads(jobs, work)?.into_iter().flatten().min_by_key(|(number, _)| *number),
    };
    found.map(|(number, outcome)| Ok((number, outcome?))).transpose()
}

pub(super) struct Trials<'a, J: TextJudge> {
    judge: &'a J,
    jobs: usize,
    adopt: &'a mut dyn FnMut(J::Failure),
    /// The smallest text that is known to fail.
    pub(super) best: Vec<u8>,
    /// By the hash of each text that was tried. A thread that is judging the text holds its lock.
    known: Mutex<FxHashMap<u128, Arc<Mutex<Known>>>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Known {
    #[default]
    Nothing,
    Invalid,
    /// It is valid for this group, and has not been seen to pass.
    Valid(usize),
    Passes,
}

pub(super) struct Outcome {
    /// The number of the candidate that is now the best text.
    pub(super) adopted: Option<usize>,
    /// Whether the validator accepted any of the candidates.
    pub(super) any_valid: bool,
}

impl<'a, J: TextJudge> Trials<'a, J> {
    pub(super) fn new(
        text: &[u8],
        judge: &'a J,
        jobs: usize,
        adopt: &'a mut dyn FnMut(J::Failure),
    ) -> Self {
        Self { judge, jobs, adopt, best: text.to_vec(), known: Mutex::default() }
    }

    /// Adopts the first of the candidates `make(0..count)` that is smaller and fails.
    pub(super) fn adopt_first(
        &mut self,
        count: usize,
        make: &(dyn Fn(usize) -> Option<Vec<u8>> + Sync),
    ) -> Result<Outcome> {
        let Self { judge, best, known, .. } = &*self;
        let any_valid = AtomicBool::new(false);
        let attempt = |number| {
            // Guesses that differ often make the same candidates, so the judge may go unasked for long.
            deadline::check()?;
            let Some(text) = make(number).filter(|it| is_smaller(it, best)) else {
                return Ok(None);
            };
            let known = known.lock().entry(XxHash3_128::oneshot(&text)).or_default().clone();
            let mut known = known.lock();
            if let Known::Nothing = *known {
                *known = judge.group(&text)?.map_or(Known::Invalid, Known::Valid);
            }
            any_valid.fetch_or(*known != Known::Invalid, Ordering::Relaxed);
            let Known::Valid(group) = *known else { return Ok(None) };
            let failure = judge.failure(&text, group)?;
            if failure.is_none() {
                *known = Known::Passes;
            }
            Ok(failure.map(|failure| (text, failure)))
        };
        let mut adopted = None;
        if let Some((number, (text, failure))) = first_found(count, self.jobs, &attempt)? {
            adopted = Some(number);
            self.best = text;
            (self.adopt)(failure);
        }
        Ok(Outcome { adopted, any_valid: any_valid.into_inner() })
    }
}
