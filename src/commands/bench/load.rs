//! Reads the workloads of a PATH into memory, as far as the time and the room allow.

use std::sync::Arc;
use std::time::Instant;

use super::budget::TimeBudget;
use super::workload::{Source, TimedFile, Workload};
use crate::exec::InputFormat;
use crate::input::corpus::{Diagnostics, Input};
use crate::problem::Problem;
use crate::support::pipeline::Flow;

/// The most that is kept of one PATH: cells of grids or bytes of files, and cases.
const MOST_CELLS: usize = 1 << 27;
const MOST_CASES: usize = 100_000;

/// Reading all PATHs may take one of this many parts of the time.
const READING_PARTS: u32 = 4;

pub(crate) struct Loader<'a> {
    name: &'a str,
    deadline: Instant,
    /// Whether the time ran out before every input was read.
    pub(crate) is_cut_short: bool,
}

/// Cases or files, up to the limits.
struct Collected<T> {
    items: Vec<T>,
    size: usize,
    unloaded: u64,
}

impl<'a> Loader<'a> {
    /// A loader for the PATH called `name`, which is the first of `paths_left` to be read.
    pub(crate) fn new(name: &'a str, budget: TimeBudget, paths_left: usize) -> Self {
        let deadline = budget.share(READING_PARTS * paths_left as u32).deadline_for_one_of(1);
        Self { name, deadline, is_cut_short: false }
    }

    /// A workload for each built-in problem among `inputs`.
    pub(crate) fn grids(
        &mut self,
        inputs: &[Input],
        forced: Option<Problem>,
        mut report: impl FnMut(&Input, &Diagnostics),
    ) -> Vec<Workload> {
        let mut by_problem: Vec<_> = Problem::all().map(|_| Collected::new()).collect();
        let mut has_case = false;
        for input in inputs {
            let diagnostics = input.read_cases(forced, |problem, grid| {
                if has_case && self.is_out_of_time() {
                    return Flow::Break(());
                }
                has_case = true;
                by_problem[problem.index()].add(grid.area(), || grid.clone());
                Flow::Continue(())
            });
            report(input, &diagnostics);
            if self.is_cut_short {
                break;
            }
        }
        let workload = |(problem, grids): (Problem, Collected<_>)| {
            self.workload(problem.name(), grids, |grids| Source::Grids(problem, grids))
        };
        Problem::all().zip(by_problem).filter_map(workload).collect()
    }

    /// One workload of whole files in `format`.
    pub(crate) fn files(
        &mut self,
        inputs: &[Input],
        (problem, format): (&str, &InputFormat),
        mut report: impl FnMut(&Input, &Diagnostics),
    ) -> Option<Workload> {
        let mut files = Collected::new();
        for input in inputs {
            if !files.items.is_empty() && self.is_out_of_time() {
                break;
            }
            match format.read(input, &mut Vec::new()) {
                Ok(file) => {
                    let size = file.test.input.len() + file.test.expected.len();
                    let cases = file.case_count;
                    files.add(size, || TimedFile { test: Arc::new(file.test), cases });
                }
                Err(fault) => report(input, &Diagnostics { fault: Some(fault), warnings: vec![] }),
            }
        }
        self.workload(problem, files, Source::Files)
    }

    fn is_out_of_time(&mut self) -> bool {
        self.is_cut_short = Instant::now() >= self.deadline;
        self.is_cut_short
    }

    fn workload<T>(
        &self,
        problem: &str,
        Collected { items, unloaded, .. }: Collected<T>,
        source: impl FnOnce(Vec<T>) -> Source,
    ) -> Option<Workload> {
        let (problem, name) = (problem.to_owned(), self.name.to_owned());
        (!items.is_empty()).then(|| Workload { problem, name, source: source(items), unloaded })
    }
}

impl<T> Collected<T> {
    fn new() -> Self {
        Self { items: Vec::new(), size: 0, unloaded: 0 }
    }

    fn add(&mut self, size: usize, make: impl FnOnce() -> T) {
        if self.size < MOST_CELLS && self.items.len() < MOST_CASES {
            self.size += size;
            self.items.push(make());
        } else {
            self.unloaded += 1;
        }
    }
}
