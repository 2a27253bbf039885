//! Goes on from the given tests with edits of them.
//!
//! The edits come in rounds. A round follows from the seed and from the results of the rounds
//! before it, so the first failure is the same with any number of threads. A valid input becomes a
//! parent of later ones, above all if its answer is rare.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::batch::{CaseBatch, Provenance, StressCounts};
use super::checks::BatchResult;
use super::sources::{EditCounts, GivenTests, InputSource};
use crate::generators::StableRng;
use crate::support::deadline;
use crate::task::{Cases, Task};
use crate::testgen::{Mutant, Mutator};

/// The first rounds are short, so that what they teach is soon put to use.
const MIN_ROUND: u64 = 16;
const MAX_ROUND: u64 = 256;

/// The bytes or cells that an input may grow to. The smaller ones show most faults, and quickly.
const MIN_GROWTH: usize = 16;
const MAX_SIZE: usize = 8192;

/// This many of the smallest given tests are parents, but only a few that must first be cut down.
const GIVEN_PARENTS: usize = 64;
const LARGE_PARENTS: usize = 4;

/// Each doubling of the size has this many parents.
const PARENTS_OF_A_SIZE: usize = 48;

/// An answer is rare until this many inputs have had it.
const RARE: u64 = 3;

/// The search ends when this many edits in a row have given no new valid input.
const MAX_FRUITLESS: u64 = 2000;

/// Nearly all edits were rejected if fewer than one in this many were valid.
const FEWEST_VALID: u64 = 50;

pub(super) struct EditedTests {
    given: GivenTests,
    seed: u64,
    /// The number of the round's first batch.
    first: u64,
    round: Vec<Candidate>,
    state: Mutex<State>,
}

struct Candidate {
    mutant: Mutant,
    /// The groups to validate it for, in order.
    groups: Vec<usize>,
    parent_size: usize,
}

#[derive(Clone)]
struct Parent {
    cases: Arc<Cases>,
    group: usize,
    answer: u64,
}

struct State {
    mutator: Box<dyn Mutator>,
    rng: StableRng,
    /// By their size, their hash and their group.
    given: BTreeMap<(usize, u64, usize), Parent>,
    /// By the binary digits of their size.
    made: BTreeMap<u32, Vec<Parent>>,
    /// For the hash of each input so far, whether it is known to be valid.
    seen: FxHashMap<u64, bool>,
    /// For the hash of each answer, how many inputs have had it.
    answers: FxHashMap<u64, u64>,
    /// It falls when the reference is too slow.
    max_size: usize,
    counts: EditCounts,
    /// The edits that gave a valid input again. A problem with few inputs has many of them.
    valid_repeats: u64,
    fruitless: u64,
}

impl EditedTests {
    pub(super) fn new(given: GivenTests, mutator: Box<dyn Mutator>, seed: u64) -> Self {
        let state = State {
            mutator,
            rng: StableRng::new(seed, 0),
            given: BTreeMap::new(),
            made: BTreeMap::new(),
            seen: FxHashMap::default(),
            answers: FxHashMap::default(),
            max_size: MAX_SIZE,
            counts: EditCounts::default(),
            valid_repeats: 0,
            fruitless: 0,
        };
        let first = given.inputs.len() as u64;
        Self { given, seed, first, round: Vec::new(), state: Mutex::new(state) }
    }

    /// `None` for a given test.
    fn candidate(&self, number: u64) -> Option<&Candidate> {
        self.round.get(number.checked_sub(self.first)? as usize)
    }
}

impl InputSource for EditedTests {
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        let Some(Candidate { mutant, groups, .. }) = self.candidate(number) else {
            let batch = self.given.batch(number)?;
            batch.iter().for_each(|batch| self.state.lock().add_given(batch));
            return Ok(batch);
        };
        let group =
            self.given.task.group_of_edited(&mutant.cases.input(), groups.iter().copied())?;
        Ok(group.map(|group| CaseBatch::valid(mutant.cases.clone(), group, Provenance::Mutant)))
    }

    fn batch_count(&self, _cases: u64) -> u64 {
        self.first + self.round.len() as u64
    }

    fn extend(&mut self) -> Result<bool> {
        self.first += self.round.len() as u64;
        self.round.clear();
        let state = self.state.get_mut();
        let length = (state.counts.made / 4).clamp(MIN_ROUND, MAX_ROUND) as usize;
        while self.round.len() < length && state.fruitless < MAX_FRUITLESS {
            deadline::check()?;
            match state.candidate(&self.given.task) {
                Some(candidate) => self.round.push(candidate),
                None => state.fruitless += 1,
            }
        }
        Ok(!self.round.is_empty())
    }

    fn learn(&self, number: u64, result: &BatchResult) {
        self.candidate(number).inspect(|candidate| self.state.lock().learn(candidate, result));
    }

    fn seed(&self) -> Option<u64> {
        Some(self.seed)
    }

    fn edit_counts(&self) -> Option<EditCounts> {
        let state = self.state.lock();
        let EditCounts { made, valid, .. } = state.counts;
        Some(EditCounts {
            different_answers: state.answers.len() as u64,
            could_not_search: made >= MIN_ROUND
                && (valid + state.valid_repeats) * FEWEST_VALID < made,
            ..state.counts
        })
    }

    fn shortfall(&self, counts: &StressCounts) -> Option<String> {
        self.given.shortfall(counts)
    }
}

impl State {
    /// Keeps the smallest of the given tests, in whichever order they come.
    fn add_given(&mut self, batch: &CaseBatch) {
        let hash = hash_of(&batch.cases);
        let group = batch.group.unwrap_or(0);
        let parent = Parent { cases: Arc::new(batch.cases.clone()), group, answer: 0 };
        self.seen.insert(hash, true);
        self.given.insert((size_of(&batch.cases), hash, group), parent);
        while let Some((&(size, ..), _)) = self.given.last_key_value()
            && self.given.len() > if size > MAX_SIZE { LARGE_PARENTS } else { GIVEN_PARENTS }
        {
            self.given.pop_last();
        }
    }

    /// Small inputs and rare answers are the likelier.
    fn parent(&mut self) -> Option<Parent> {
        let rng = &mut self.rng;
        let size = rng.below(self.made.len()).min(rng.below(self.made.len() + 1));
        match self.made.values().nth(size).filter(|_| !rng.one_in(6)) {
            Some(parents) => {
                let drawn = (0..3).map(|_| &parents[rng.below(parents.len())]);
                drawn.min_by_key(|parent| self.answers[&parent.answer]).cloned()
            }
            None => self.given.values().nth(rng.below(self.given.len())).cloned(),
        }
    }

    /// `None` if the edits gave nothing new.
    fn candidate(&mut self, task: &Task) -> Option<Candidate> {
        let parent = self.parent()?;
        let other = self.parent()?;
        let parent_size = size_of(&parent.cases);
        let growth = MIN_GROWTH * self.rng.magnitude(MAX_SIZE / MIN_GROWTH);
        // Grids are not cut down, so a large one stays as large.
        let least = if parent.cases.format().has_cases() { parent_size } else { 0 };
        let max_size = (parent_size + growth).min(self.max_size).max(least);
        let mutant = self.mutator.mutated(&parent.cases, &other.cases, max_size, &mut self.rng)?;
        let hash = hash_of(&mutant.cases);
        if let Some(&is_valid) = self.seen.get(&hash) {
            self.valid_repeats += u64::from(is_valid && hash != hash_of(&parent.cases));
            return None;
        }
        self.seen.insert(hash, false);
        // Each group that rejects the input costs a run of the validators, so only a few are tried.
        let secret_groups = task.tests.secret_groups();
        let mut groups = Vec::from_iter(self.rng.one_in(4).then(|| self.rng.below(secret_groups)));
        groups.extend((parent.group < secret_groups).then_some(parent.group));
        groups.push(0);
        Some(Candidate { mutant, groups, parent_size })
    }

    fn learn(&mut self, candidate: &Candidate, result: &BatchResult) {
        let Mutant { cases, choices } = &candidate.mutant;
        let size = size_of(cases);
        self.counts.made += 1;
        self.counts.valid += u64::from(result.group.is_some());
        self.seen.insert(hash_of(cases), result.group.is_some());
        self.mutator.learn(choices, result.answer.is_some());
        if result.counts.unanswered > 0 && size > candidate.parent_size {
            self.max_size = self.max_size.min(size.midpoint(candidate.parent_size));
        }
        let Some((group, answer)) = result.group.zip(result.answer) else {
            self.fruitless += 1;
            return;
        };
        self.fruitless = 0;
        let count = self.answers.entry(answer).or_default();
        *count += 1;
        if *count <= RARE || self.rng.one_in(6) {
            let parents = self.made.entry(size.max(1).ilog2()).or_default();
            if parents.len() == PARENTS_OF_A_SIZE {
                parents.swap_remove(self.rng.below(PARENTS_OF_A_SIZE));
            }
            parents.push(Parent { cases: Arc::new(cases.clone()), group, answer });
        }
    }
}

fn size_of(cases: &Cases) -> usize {
    cases.largest_size().amount()
}

fn hash_of(cases: &Cases) -> u64 {
    XxHash3_64::oneshot(&cases.input())
}
