//! The edge cases that a test set should reach: those of every problem, and then the problem's own.

use crate::grid::Grid;
use crate::problem::Problem;
use crate::problem::{Answer, EdgeCase, SizeLimits};

/// Whether a case is such an edge case, given its number in its file, its grid and its answer.
type Predicate = Box<dyn Fn(u64, &Grid, Answer) -> bool + Send + Sync>;

pub(super) struct NamedEdgeCase {
    pub(super) name: String,
    pub(super) holds: Predicate,
}

pub(super) fn of(problem: Problem) -> Vec<NamedEdgeCase> {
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
    edges.extend(
        problem.rules().edge_cases().iter().map(|&EdgeCase { name, holds }| edge(name, holds)),
    );
    edges
}

fn edge(
    name: impl Into<String>,
    holds: impl Fn(&Grid, Answer) -> bool + Send + Sync + 'static,
) -> NamedEdgeCase {
    NamedEdgeCase { name: name.into(), holds: Box::new(move |_, grid, answer| holds(grid, answer)) }
}
