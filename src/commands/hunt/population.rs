//! The slowest cases that a hunt has found so far.

use std::sync::Arc;

use super::meter::Cost;
use crate::generators::StableRng;
use crate::grid::SymbolGrid;

/// How many cases are climbed from. More than one keeps the hunt from staying on the first hill.
const SIZE: usize = 6;

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) grid: Arc<SymbolGrid>,
    pub(super) cost: Cost,
    /// The number of the generated case that it descends from.
    pub(super) lineage: u64,
}

/// At most one case of each lineage, the slowest first.
#[derive(Default)]
pub(super) struct Population {
    members: Vec<Candidate>,
    /// The slowest of the generated cases, as it was before any change.
    pub(super) slowest_generated: Option<Candidate>,
}

impl Population {
    pub(super) fn members(&self) -> &[Candidate] {
        &self.members
    }

    /// The score that a newly generated case must beat to be kept.
    pub(super) fn score_to_beat(&self) -> f64 {
        self.members.get(SIZE - 1).map_or(0.0, |last| last.cost.score())
    }

    pub(super) fn add_generated(&mut self, candidate: Candidate) {
        if self
            .slowest_generated
            .as_ref()
            .is_none_or(|slowest| slowest.cost.score() < candidate.cost.score())
        {
            self.slowest_generated = Some(candidate.clone());
        }
        self.add(candidate);
    }

    /// Keeps `candidate` unless its lineage has a slower case.
    pub(super) fn add(&mut self, candidate: Candidate) {
        match self.members.iter_mut().find(|member| member.lineage == candidate.lineage) {
            Some(member) if member.cost.score() > candidate.cost.score() => return,
            Some(member) => *member = candidate,
            None => self.members.push(candidate),
        }
        self.sort();
    }

    /// Takes in a further measurement of `grid`, if it is still a member.
    pub(super) fn correct(&mut self, grid: &Arc<SymbolGrid>, cost: Cost) {
        let all = self.members.iter_mut().chain(&mut self.slowest_generated);
        all.filter(|member| Arc::ptr_eq(&member.grid, grid))
            .for_each(|member| member.cost = member.cost.min(cost));
        self.sort();
    }

    /// A case to change, and another to borrow from. The more of the hunt is `done`, from 0 to 1,
    /// the likelier the first is the slowest.
    pub(super) fn parents(&self, rng: &mut StableRng, done: f64) -> Option<(Candidate, Candidate)> {
        let is_slowest = (rng.below(100) as f64) < 30.0 + 70.0 * done;
        let first = if is_slowest { 0 } else { rng.below(self.members.len()) };
        Some((
            self.members.get(first)?.clone(),
            self.members[rng.below(self.members.len())].clone(),
        ))
    }

    fn sort(&mut self) {
        self.members.sort_by(|a, b| b.cost.score().total_cmp(&a.cost.score()));
        self.members.truncate(SIZE);
    }
}
