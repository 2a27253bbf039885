//! Puts candidates to the judge: on several threads, the validator first, and none twice.

use std::collections::hash_map::Entry;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

use super::TextJudge;
use crate::support::deadline;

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

pub(super) struct Trials<'a, J: TextJudge> {
    judge: &'a J,
    jobs: usize,
    adopt: &'a mut dyn FnMut(J::Failure),
    /// The smallest text that is known to fail.
    pub(super) best: Vec<u8>,
    known: Known<J::Failure>,
}

pub(super) struct Outcome {
    /// The number of the candidate that is now the best text.
    pub(super) adopted: Option<usize>,
    /// Whether the validator accepted any candidate up to that one.
    pub(super) any_valid: bool,
}

struct Known<F> {
    /// For the hash of each text that was tried, whether it is valid. `None` until that is known.
    validity: FxHashMap<u128, Option<bool>>,
    /// Failing texts that are not adopted, as when a thread ran ahead. They are kept in case an
    /// edit makes them again, so that the result is the same for any number of threads.
    failing: FxHashMap<u128, (Vec<u8>, F)>,
}

/// What the threads share while they try one series of candidates.
struct Series<'a, F> {
    known: &'a mut Known<F>,
    next: usize,
    /// The number and hash of each candidate so far, in order.
    made: Vec<(usize, u128)>,
    is_over: bool,
    error: Option<anyhow::Error>,
}

type Make<'a> = &'a (dyn Fn(usize) -> Option<Vec<u8>> + Sync);

impl<'a, J: TextJudge> Trials<'a, J> {
    pub(super) fn new(
        text: &[u8],
        judge: &'a J,
        jobs: usize,
        adopt: &'a mut dyn FnMut(J::Failure),
    ) -> Self {
        let known = Known { validity: FxHashMap::default(), failing: FxHashMap::default() };
        Self { judge, jobs, adopt, best: text.to_vec(), known }
    }

    /// Adopts the first of the candidates `make(0..count)` that is smaller and fails.
    pub(super) fn adopt_first(&mut self, count: usize, make: Make) -> Result<Outcome> {
        let known = &mut self.known;
        let series = Series { known, next: 0, made: Vec::new(), is_over: false, error: None };
        let series = Mutex::new(series);
        let judge = self.judge;
        let best = &self.best;
        let take = || series.lock().take(count, make, best);
        let end = deadline::current();
        let work = |first| {
            let mut next: Option<(u128, Vec<u8>)> = first;
            while let Some((hash, text)) = next {
                ask(judge, hash, text, &series);
                next = take();
            }
        };
        // Many series hold nothing new, and no thread is started for those.
        if let first @ Some(_) = take() {
            std::thread::scope(|scope| {
                for _ in 1..self.jobs.min(count) {
                    scope.spawn(|| deadline::until(end, || work(take())));
                }
                work(first);
            });
        }
        let Series { made, error, .. } = series.into_inner();
        let mut outcome = Outcome { adopted: None, any_valid: false };
        for (number, hash) in made {
            let Some(is_valid) = self.known.validity[&hash] else { break };
            outcome.any_valid |= is_valid;
            if let Some((text, failure)) = self.known.failing.remove(&hash) {
                self.known.failing.retain(|_, (other, _)| is_smaller(other, &text));
                self.best = text;
                outcome.adopted = Some(number);
                (self.adopt)(failure);
                break;
            }
        }
        error.map_or(Ok(outcome), Err)
    }
}

/// Has `text` judged, and takes the lock only to record the result.
fn ask<J: TextJudge>(judge: &J, hash: u128, text: Vec<u8>, series: &Mutex<Series<J::Failure>>) {
    let result = judge.group(&text).and_then(|group| match group {
        Some(group) => Ok((true, judge.failure(&text, group)?)),
        None => Ok((false, None)),
    });
    let mut series = series.lock();
    match result {
        Ok((is_valid, failure)) => {
            series.known.validity.insert(hash, Some(is_valid));
            if let Some(failure) = failure {
                series.known.failing.insert(hash, (text, failure));
                series.is_over |= series.made.iter().any(|made| made.1 == hash);
            }
        }
        Err(error) => {
            series.error.get_or_insert(error);
            series.is_over = true;
        }
    }
}

impl<F> Series<'_, F> {
    /// The next text that nobody has tried, and its hash.
    fn take(&mut self, count: usize, make: Make, best: &[u8]) -> Option<(u128, Vec<u8>)> {
        while !self.is_over && self.next < count {
            // Guesses that differ often make the same candidates, so the judge may go unasked for
            // long.
            if let Err(time_up) = deadline::check() {
                self.error.get_or_insert(time_up.into());
                break;
            }
            let number = self.next;
            self.next += 1;

            let Some(text) = make(number).filter(|text| is_smaller(text, best)) else { continue };
            let hash = XxHash3_128::oneshot(&text);
            self.made.push((number, hash));
            if let Entry::Vacant(untried) = self.known.validity.entry(hash) {
                untried.insert(None);
                return Some((hash, text));
            }
            self.is_over = self.known.failing.contains_key(&hash);
        }
        None
    }
}
