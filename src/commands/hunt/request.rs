//! What a user asks of a hunt, and the inputs that the hunt may try.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::commands::stress::{DiffTester, Oracle};
use crate::exec::contestant::Contestant;
use crate::exec::{AnyProblem, Cases, Tester};
use crate::grid::SymbolGrid;
use crate::problem::{AUTO, GridRules, LegalSizes, Problem, REFERENCE};
use crate::testgen::{AnyGenerator, Extremes, Shape};

/// A program's input repeats its case this often, if the rules allow it and the cells are few enough.
const MOST_COPIES: usize = 1000;
const MOST_COPIED_CELLS: usize = 4_000_000;

/// A hunt is after large inputs, so it does not wait long for a user's reference to check one.
const REFERENCE_TIME: Duration = Duration::from_millis(500);
const LONGEST_REFERENCE_TIME: Duration = Duration::from_secs(6);

pub(crate) struct HuntRequest<'a> {
    pub(crate) problem: AnyProblem,
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) hunted: Hunted<'a>,
    /// The solver to whose time the ratio is taken.
    pub(crate) against: Option<&'a str>,
    pub(crate) time: Duration,
    pub(crate) time_limit: Duration,
}

/// What is to be made slow.
#[derive(Clone, Copy)]
pub(crate) enum Hunted<'a> {
    Program(&'a Tester),
    Solver(&'a str),
}

/// A hunt that is ready to begin.
pub(crate) struct Hunt<'a> {
    /// Its first contestant is the hunted one. The second, if any, is timed or checks the answers.
    pub(crate) tester: DiffTester<'a>,
    pub(crate) generator: AnyGenerator,
    pub(super) extremes: Extremes,
    /// What every case must keep to: the shape, and otherwise the contest's limits.
    pub(super) rules: GridRules,
    pub(super) sizes: LegalSizes,
    pub(super) is_ratio: bool,
    pub(super) time: Duration,
    pub(super) time_limit: Duration,
}

impl<'a> HuntRequest<'a> {
    pub(crate) fn prepare(self) -> Result<Hunt<'a>> {
        let Self { problem, shape, hunted, against, time, time_limit, .. } = &self;
        let built_in = || {
            problem.built_in().with_context(|| {
                format!(
                    "{problem} has no solvers; hunt a program with --exec, and without --against"
                )
            })
        };
        let solver = |name: &str| anyhow::Ok(Contestant::listed(built_in()?.solver_info(name)?));
        let (first, second) = match *hunted {
            Hunted::Program(tester) => (Contestant::Program(tester), *against),
            Hunted::Solver(name) => (solver(name)?, against.or(checking_solver(built_in()?, name))),
        };
        let contestants =
            std::iter::once(Ok(first)).chain(second.map(solver)).collect::<Result<_>>()?;

        let generator = AnyGenerator::new(problem, shape, self.seed)?;
        let mut rules = problem.contest_rules();
        if let Some(sizes) = shape.size {
            (rules.rows, rules.columns) =
                (sizes.map(|size| size.height), sizes.map(|size| size.width));
        }
        let widest = problem.widest_rules();
        for (piece, widest) in rules.pieces.iter_mut().zip(&widest.pieces) {
            if let Some(counts) = shape.targets.filter(|_| piece.count.only().is_none()) {
                piece.count = widest.count.intersection(counts);
            }
        }
        (rules.rows, rules.columns) =
            (rules.rows.intersection(widest.rows), rules.columns.intersection(widest.columns));
        let oracle = Oracle::new(REFERENCE_TIME, LONGEST_REFERENCE_TIME, generator.smallest_size());
        Ok(Hunt {
            tester: DiffTester { contestants, oracle, patience: None },
            extremes: Extremes::of(&generator, shape, 1)?,
            sizes: LegalSizes::of(&rules).context("no grid has this shape")?,
            is_ratio: against.is_some(),
            time: *time,
            time_limit: *time_limit,
            generator,
            rules,
        })
    }
}

/// The solver that checks the answers of `hunted`: the fastest, or the textbook one for the fastest.
fn checking_solver(problem: Problem, hunted: &str) -> Option<&'static str> {
    problem.solvers().find(|&name| name != hunted && (name == AUTO || name != REFERENCE))
}

impl Hunt<'_> {
    /// The input that stands for `grid`, unless the problem's validator rejects it.
    ///
    /// The slowest input of a program holds its slowest case as often as an input may. That also
    /// lifts the cost of a small case above the noise of starting the program.
    pub(super) fn input_of(&self, grid: &SymbolGrid) -> Result<Option<Cases>> {
        let allowed = self.rules.cases;
        let wanted = match self.tester.contestants[0].is_program() {
            true => MOST_COPIES.min(MOST_COPIED_CELLS / grid.size().area()),
            false => 1,
        };
        let mut copies = vec![allowed.nearest(wanted), allowed.least];
        copies.dedup();
        for count in copies {
            let cases =
                self.generator.problem().cases_of(std::slice::from_ref(grid)).repeated(count);
            if cases.rejection()?.is_none() {
                return Ok(Some(cases));
            }
        }
        Ok(None)
    }
}
