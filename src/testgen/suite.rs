//! A small set of files that catches every known mistake and reaches every edge.
//!
//! It has a file of each family and the problem's extremes. Whatever those leave wanting is made
//! up for with small cases that are searched for. Then the search starts afresh, to fill the
//! spare files: a case that catches many known mistakes is likely to catch their unknown kin.

use anyhow::Result;

use super::generator::{Extent, Generator};
use super::shape::Shape;
use crate::generators::{Size, StableRng, SuiteFile};
use crate::grid::Grid;
use crate::problem::Problem;
use crate::problem::Solver;
use crate::testgen::Coverage;

const MAX_FILES: usize = 40;

/// About this many small cases catch all that small cases can.
const FILES_A_SEARCH: usize = 4;

/// Each further case is the best of this many.
const CANDIDATES: u64 = 1000;

/// Each file's name and cases. All files have as many cases as the contest allows.
pub(crate) fn suite(problem: Problem, seed: u64) -> Result<Vec<(String, Vec<Grid>)>> {
    let per_file = problem.format().contest.cases;
    let families = problem
        .families()
        .map(|family| (family.name.to_owned(), Shape::default().family(family.name)));
    let extremes = problem.rules().catalogue().extremes.iter().map(|extreme| {
        let SuiteFile { family, size: size @ Size { width, height }, targets } = *extreme;
        let shape = Shape::default().family(family).size(width, height).targets(targets);
        (format!("{family}-{size}-with-{targets}"), shape)
    });

    let mut rng = StableRng::new(seed, 0);
    let mut generator =
        |shape: &Shape| Generator::new(problem, shape, rng.below(u32::MAX as usize) as u64);
    let mut builder = Builder {
        solver: problem.auto().build(),
        coverage: Coverage::none(problem),
        files: Vec::new(),
    };
    for (name, shape) in families.chain(extremes) {
        let generator = generator(&shape)?;
        builder.add(name, (1..=per_file).map(|number| generator.case(number)).collect())?;
    }
    let mut spare = 0;
    while builder.files.len() < MAX_FILES {
        if spare > 0 || builder.coverage.wants() == 0 {
            if spare % FILES_A_SEARCH == 0 {
                builder.coverage = Coverage::none(problem);
            }
            spare += 1;
        }
        let grids = builder.search(&generator(&Shape::default())?, per_file)?;
        builder.add("aimed".to_owned(), grids)?;
    }
    Ok(builder.files)
}

struct Builder {
    solver: Box<dyn Solver>,
    coverage: Coverage,
    files: Vec<(String, Vec<Grid>)>,
}

impl Builder {
    fn add(&mut self, name: String, grids: Vec<Grid>) -> Result<()> {
        for (case, grid) in (1..).zip(&grids) {
            self.coverage.add(case, grid, self.solver.solve(grid)?);
        }
        self.files.push((name, grids));
        Ok(())
    }

    /// The `count` candidates that leave the least wanting.
    fn search(&mut self, generator: &Generator, count: u64) -> Result<Vec<Grid>> {
        let mut ranked = Vec::new();
        for number in 1..=CANDIDATES {
            let grid = generator.case_of(number, Extent::About(3 + number as usize % 11));
            let mut coverage = self.coverage.clone();
            coverage.add(1, &grid, self.solver.solve(&grid)?);
            ranked.push((coverage.wants(), grid));
        }
        ranked.sort_by_key(|(wants, _)| *wants);
        Ok(ranked.into_iter().take(count as usize).map(|(_, grid)| grid).collect())
    }
}
