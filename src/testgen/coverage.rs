//! Mutation testing of a test set: which known mistakes it catches, and which edge cases it has.

use std::sync::Arc;

use super::edge_cases::{self, NamedEdgeCase};
use crate::exec::verdict::MistakeMatcher;
use crate::grid::Grid;
use crate::problem::Problem;
use crate::problem::{Answer, Mistake};

#[derive(Clone)]
pub(crate) struct Coverage {
    matcher: MistakeMatcher,
    edges: Arc<[NamedEdgeCase]>,
    /// For each edge case, whether some case has it.
    reached: Vec<bool>,
}

impl Coverage {
    pub(crate) fn none(problem: Problem) -> Self {
        let edges = edge_cases::of(problem);
        Self {
            matcher: MistakeMatcher::all(problem),
            reached: vec![false; edges.len()],
            edges: edges.into(),
        }
    }

    /// Counts the `case`th case of a file.
    pub(crate) fn add(&mut self, case: u64, grid: &Grid, right: Answer) {
        self.matcher.observe_right(case, grid, right);
        for (edge, reached) in self.edges.iter().zip(&mut self.reached) {
            *reached = *reached || (edge.holds)(case, grid, right);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.matcher.merge(&other.matcher);
        self.reached.iter_mut().zip(&other.reached).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// The mistakes of which some variant gets every case right.
    pub(crate) fn survivors(&self) -> impl Iterator<Item = &'static Mistake> {
        self.matcher.remaining()
    }

    /// Whether some cases were too large to try every mistake on.
    pub(crate) fn has_gaps(&self) -> bool {
        self.matcher.has_gaps
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.reached.len()
    }

    pub(crate) fn missing_edges(&self) -> Vec<&str> {
        let edges = self.edges.iter().zip(&self.reached);
        edges.filter(|&(_, reached)| !reached).map(|(edge, _)| edge.name.as_str()).collect()
    }

    /// The variants of mistakes that are not caught, plus the edge cases that are not reached.
    pub(crate) fn gap_count(&self) -> usize {
        let unreached = self.reached.iter().filter(|&reached| !reached).count();
        self.matcher.variants_left() as usize + unreached
    }
}
