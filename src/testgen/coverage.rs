//! Mutation testing of a test set: which known mistakes it catches, and which edge cases it has.

use std::sync::Arc;

use crate::exec::MistakeMatcher;
use crate::grid::Grid;
use crate::problem::{Answer, Mistake, Problem, SizeLimits};

#[derive(Clone)]
pub(crate) struct Coverage {
    matcher: MistakeMatcher,
    edges: Arc<[NamedEdgeCase]>,
    /// For each edge case, whether some case has it.
    reached: Vec<bool>,
}

impl Coverage {
    pub(crate) fn none(problem: Problem) -> Self {
        let edges: Arc<[_]> = edge_cases_of(problem).into();
        Self { matcher: MistakeMatcher::all(problem), reached: vec![false; edges.len()], edges }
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

/// Whether a case is such an edge case, given its number in its file, its grid and its answer.
type Predicate = Box<dyn Fn(u64, &Grid, Answer) -> bool + Send + Sync>;

struct NamedEdgeCase {
    name: String,
    holds: Predicate,
}

fn edge_cases_of(problem: Problem) -> Vec<NamedEdgeCase> {
    let noun = problem.format().target_noun;
    let SizeLimits { side, targets, cases, .. } = problem.format().contest;
    let is_largest = move |grid: &Grid| grid.width().min(grid.height()) >= side;
    let mut edges = vec![
        edge("a single cell", |grid, _| grid.area() == 1),
        edge("a single row", |grid, _| grid.height() == 1 && grid.target_count() > 0),
        edge("a single column", |grid, _| grid.width() == 1 && grid.target_count() > 0),
        edge("more columns than rows", |grid, _| grid.width() > grid.height()),
        edge("more rows than columns", |grid, _| grid.width() < grid.height()),
        edge(format!("the largest size, {side}x{side}"), move |grid, _| is_largest(grid)),
        edge(format!("no {noun}"), |grid, _| grid.target_count() == 0),
        edge(format!("a {noun} beside the start"), |grid, _| {
            grid.start().neighbours().iter().any(|&at| grid.is_target(at))
        }),
        edge(format!("a {noun} in a corner"), |grid, _| {
            grid.size().corners().into_iter().any(|at| grid.is_target(at))
        }),
        edge("the start in a corner", |grid, _| {
            grid.width().min(grid.height()) > 1
                && grid.size().corners().into_iter().any(|at| at == grid.start())
        }),
        edge(format!("a {noun} out of reach, which decides the case"), |grid, answer| {
            answer == Answer::Unreachable && grid.target_count() > 0
        }),
        edge("an answer above 255", |_, answer| answer.cost() > Some(255)),
    ];
    if targets < side * side {
        edges.push(edge(format!("{targets} {noun}s at the largest size"), move |grid, _| {
            is_largest(grid) && grid.target_count() >= targets
        }));
    }
    if cases > 1 {
        let holds = Box::new(move |case, _: &Grid, _| case >= cases);
        edges.push(NamedEdgeCase { name: format!("{cases} cases in one file"), holds });
    }
    edges.extend(problem.rules().edge_cases().iter().map(|it| edge(it.name, it.holds)));
    edges
}

fn edge(
    name: impl Into<String>,
    holds: impl Fn(&Grid, Answer) -> bool + Send + Sync + 'static,
) -> NamedEdgeCase {
    NamedEdgeCase { name: name.into(), holds: Box::new(move |_, grid, answer| holds(grid, answer)) }
}
