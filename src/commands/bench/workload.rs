//! The cases that contestants are timed on.

use std::borrow::Cow;

use crate::grid::Grid;
use crate::input::corpus::{Diagnostics, Input};
use crate::problem::Problem;
use crate::support::pipeline::Flow;
use crate::testgen::{Extent, Generator};

/// A generated workload has about this many cells, in at most this many cases. With only a few
/// small cases, the processor would learn their branches.
const GENERATED_CELLS: usize = 4_000_000;
const GENERATED_CASES: usize = 200;

/// The most that is taken from one PATH.
const LOADED_CELLS: usize = 1 << 27;
const LOADED_CASES: usize = 100_000;

pub(crate) struct Workload {
    pub(crate) problem: Problem,
    /// A family or a path.
    pub(crate) name: String,
    source: Source,
}

enum Source {
    Generated(Generator),
    Loaded { grids: Vec<Grid>, left_out: u64 },
}

impl Workload {
    pub(crate) fn generated(name: String, generator: Generator) -> Self {
        Self { problem: generator.problem(), name, source: Source::Generated(generator) }
    }

    /// A workload for each problem among `inputs`.
    pub(crate) fn load(
        name: &str,
        inputs: &[Input],
        forced: Option<Problem>,
        mut report: impl FnMut(&Input, &Diagnostics),
    ) -> Vec<Self> {
        let mut loaded: Vec<_> =
            Problem::all().map(|problem| (problem, Vec::new(), 0, 0)).collect();
        for input in inputs {
            let diagnostics = input.read_cases(forced, |problem, grid| {
                let (_, grids, cells, left_out) = &mut loaded[problem.index()];
                if *cells < LOADED_CELLS && grids.len() < LOADED_CASES {
                    *cells += grid.area();
                    grids.push(grid.clone());
                } else {
                    *left_out += 1;
                }
                Flow::Continue(())
            });
            report(input, &diagnostics);
        }
        loaded.retain(|(_, grids, ..)| !grids.is_empty());
        let workload = |(problem, grids, _, left_out)| Self {
            problem,
            name: name.to_owned(),
            source: Source::Loaded { grids, left_out },
        };
        loaded.into_iter().map(workload).collect()
    }

    /// The cases to time, and how many more there are.
    pub(super) fn cases(&self) -> (Cow<'_, [Grid]>, u64) {
        match &self.source {
            Source::Loaded { grids, left_out } => (grids.into(), *left_out),
            Source::Generated(generator) => {
                let count =
                    (GENERATED_CELLS / generator.largest_size().area()).clamp(1, GENERATED_CASES);
                (
                    (1..=count as u64)
                        .map(|number| generator.case_of(number, Extent::Full))
                        .collect(),
                    0,
                )
            }
        }
    }
}
