//! A small set of files that is worth running on any solution of a problem.
//!
//! For a built-in problem it catches every known mistake and reaches every edge case. It has a file
//! of each family and the problem's extremes. Whatever those miss is covered by small cases that
//! are searched for. Then the search starts afresh, to fill the spare files: a case that catches
//! many known mistakes is likely to catch unknown ones of the same kind.
//!
//! A user's problem has no known mistakes, so its suite is each family, small and at full size.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::case_generator::CaseGenerator;
use super::coverage::Coverage;
use super::extremes::Extremes;
use super::generator::{Extent, Generator};
use super::own::own_families;
use super::shape::Shape;
use crate::generators::StableRng;
use crate::grid::Grid;
use crate::problem::{Problem, Solver};
use crate::support::order::Order;
use crate::task::{Cases, Task};

const MAX_FILES: usize = 40;

/// About this many small cases catch all that small cases can.
const FILES_A_SEARCH: usize = 4;

/// Each further case is the best of this many.
const CANDIDATES: u64 = 1000;

/// A file of a user's problem has this many cases, if its rules allow that.
const OWN_CASES_PER_FILE: usize = 10;

/// The long side of the small cases of a user's problem.
const OWN_SMALL_SIDE: usize = 8;

pub(crate) struct NamedTest {
    pub(crate) name: String,
    /// Only a built-in problem's are told, and only if all the cases have the same.
    pub(crate) family: Option<&'static str>,
    pub(crate) cases: Cases,
}

/// No two files are the same.
pub(crate) fn suite(task: &Arc<Task>, seed: u64) -> Result<Vec<NamedTest>> {
    ensure!(
        task.generator.is_none(),
        "a suite is made of gridmill's own families, and not by a generator"
    );
    task.format.built_in().map_or_else(|| own_suite(task, seed), |it| built_in_suite(it, seed))
}

fn own_suite(task: &Arc<Task>, seed: u64) -> Result<Vec<NamedTest>> {
    let per_file = task.format.cases_per_input().clamp(OWN_CASES_PER_FILE);
    let mut small = Vec::new();
    let mut large = Vec::new();
    for (family, first) in own_families().zip((1..).step_by(per_file)) {
        let shape = Shape::default().family(family.name);
        let generator = CaseGenerator::new(task, &shape, seed)?;
        let request = |number| (number, Extent::About(OWN_SMALL_SIDE));
        let cases = generator.cases(&Vec::from_iter((first..).take(per_file).map(request)))?;
        small.push(NamedTest { name: family.name.to_owned(), family: None, cases });
        let cases = Extremes::of(&generator, &shape, per_file)?.input(&generator, first)?;
        let name = format!("{}-{}", family.name, cases.largest_size());
        large.push(NamedTest { name, family: None, cases });
    }
    let mut seen = HashSet::new();
    Ok(small.into_iter().chain(large).filter(|test| seen.insert(test.cases.input())).collect())
}

/// All its files have as many cases as the contest allows.
fn built_in_suite(problem: Problem, seed: u64) -> Result<Vec<NamedTest>> {
    let per_file = problem.format().contest.cases;
    let catalogue = problem.rules().catalogue();
    let mut rng = StableRng::new(seed, 0);
    let mut generator =
        |shape| Generator::new(problem, &shape, rng.below(u32::MAX as usize) as u64);
    let cases =
        |generator: Generator| (1..=per_file).map(|number| generator.case(number)).collect();
    let solver = problem.auto().build();
    let mut suite =
        SuiteBuilder { problem, solver, coverage: Coverage::none(problem), files: Vec::new() };
    // A family that is not in the mix is among the extremes, so that earlier files keep their seeds.
    for name in problem.families().map(|it| it.name).filter(|it| catalogue.mix.contains(it)) {
        suite.add(name.to_owned(), Some(name), cases(generator(Shape::default().family(name))?))?;
    }
    for extreme in catalogue.extremes {
        let name = format!("{}-{}-with-{}", extreme.family, extreme.size, extreme.targets);
        suite.add(name, Some(extreme.family), cases(generator(Shape::of(extreme))?))?;
    }
    let mut spare = 0;
    while suite.files.len() < MAX_FILES {
        if spare > 0 || suite.coverage.gap_count() == 0 {
            if spare % FILES_A_SEARCH == 0 {
                suite.coverage = Coverage::none(problem);
            }
            spare += 1;
        }
        let grids = suite.search(&generator(Shape::default())?, per_file)?;
        suite.add("aimed".to_owned(), None, grids)?;
    }
    Ok(suite.files)
}

struct SuiteBuilder {
    problem: Problem,
    solver: Box<dyn Solver>,
    coverage: Coverage,
    files: Vec<NamedTest>,
}

impl SuiteBuilder {
    /// Adds a file, unless there is one with the same cases.
    fn add(&mut self, name: String, family: Option<&'static str>, grids: Vec<Grid>) -> Result<()> {
        for (case, grid) in (1..).zip(&grids) {
            self.coverage.add(case, grid, self.solver.solve(grid)?);
        }
        if !self.has_file(&grids) {
            self.files.push(NamedTest { name, family, cases: Cases::BuiltIn(self.problem, grids) });
        }
        Ok(())
    }

    /// The `count` candidates that each leave the fewest gaps.
    fn search(&mut self, generator: &Generator, count: u64) -> Result<Vec<Grid>> {
        let mut ranked = Vec::new();
        for number in 1..=CANDIDATES {
            let grid = generator.case_of(number, Extent::About(3 + number as usize % 11));
            if !self.has_file(std::slice::from_ref(&grid)) {
                let mut coverage = self.coverage.clone();
                coverage.add(1, &grid, self.solver.solve(&grid)?);
                ranked.push((coverage.gap_count(), grid));
            }
        }
        ranked.order_by_key(|(gaps, _)| *gaps);
        Ok(ranked.into_iter().take(count as usize).map(|(_, grid)| grid).collect())
    }

    fn has_file(&self, grids: &[Grid]) -> bool {
        self.files.iter().any(|file| file.cases.built_in() == Some((self.problem, grids)))
    }
}
