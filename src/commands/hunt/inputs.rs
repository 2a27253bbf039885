//! What a hunt is after, and the inputs that it may try.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::grid::SymbolGrid;
use crate::problem::{AUTO, GridRules, LegalSizes, Problem, REFERENCE};
use crate::search::DiffTester;
use crate::task::{Cases, Contestant, Oracle};
use crate::testgen::{CaseGenerator, Extremes, Shape};

/// A program's input repeats its case this often, if the rules allow it and the cells are few
/// enough.
const MAX_COPIES: usize = 1000;
const MAX_COPIED_CELLS: usize = 4_000_000;

/// A hunt is after large inputs, so it does not wait long for a user's reference to check one.
const REFERENCE_TIME: Duration = Duration::from_millis(500);
const MAX_REFERENCE_TIME: Duration = Duration::from_secs(6);

/// A hunt that is ready to begin.
pub(crate) struct Hunt<'a> {
    /// Its first contestant is the hunted one. The second, if any, is timed or checks the answers.
    pub(super) tester: DiffTester<'a>,
    pub(super) generator: CaseGenerator,
    /// `None` with a user's generator, whose inputs may keep rules that a change would break.
    pub(super) grids: Option<GridSearch>,
    pub(super) is_ratio: bool,
    pub(super) time: Duration,
    pub(super) time_limit: Duration,
}

/// The grids that a hunt starts from, and what their changes must keep to.
pub(super) struct GridSearch {
    pub(super) extremes: Extremes,
    /// The shape, and otherwise the contest's limits.
    pub(super) rules: GridRules,
    pub(super) sizes: LegalSizes,
}

impl<'a> Hunt<'a> {
    /// A hunt for a slow input of `hunted`, or for its largest ratio to the solver `against`.
    pub(super) fn new(
        generator: CaseGenerator,
        shape: &Shape,
        hunted: Contestant<'a>,
        against: Option<&str>,
        time: Duration,
    ) -> Result<Self> {
        let task = generator.task.clone();
        let second = match hunted.solver() {
            Some(solver) => against.or(checking_solver(task.solvers()?, solver.name)),
            None => against,
        };
        let mut contestants = vec![hunted];
        if let Some(name) = second {
            contestants.push(Contestant::listed(task.solvers()?.solver_info(name)?));
        }
        let oracle = Oracle::new(
            task.clone(),
            REFERENCE_TIME,
            MAX_REFERENCE_TIME,
            generator.sizes.map(|sizes| sizes.min),
        );
        Ok(Hunt {
            tester: DiffTester { contestants, oracle, max_case_time: None },
            grids: generator
                .program()
                .is_none()
                .then(|| GridSearch::new(&generator, shape))
                .transpose()?,
            is_ratio: against.is_some(),
            time,
            time_limit: task.limits().time,
            generator,
        })
    }
}

impl GridSearch {
    fn new(generator: &CaseGenerator, shape: &Shape) -> Result<Self> {
        let format = &generator.task.format;
        let rules = format.contest_rules().zip(format.widest_rules());
        let (mut rules, widest) = rules.context("a hunt needs a grid problem")?;
        if let Some(sizes) = shape.size {
            rules.rows = sizes.map(|size| size.height);
            rules.columns = sizes.map(|size| size.width);
        }
        for (piece, widest) in rules.pieces.iter_mut().zip(&widest.pieces) {
            if let Some(counts) = shape.targets.filter(|_| piece.count.only().is_none()) {
                piece.count = widest.count.intersection(counts);
            }
        }
        rules.rows = rules.rows.intersection(widest.rows);
        rules.columns = rules.columns.intersection(widest.columns);
        if let Some(sizes) = generator.sizes
            && rules.cases.min > 1
        {
            rules.cells.max = rules.cells.max.min(sizes.max.area());
        }
        let sizes = LegalSizes::of(&rules).context("no grid has this shape")?;
        Ok(Self { extremes: Extremes::of(generator, shape, 1)?, rules, sizes })
    }
}

/// The solver that checks the answers of `hunted`: the fastest, or the textbook one for the
/// fastest.
fn checking_solver(problem: Problem, hunted: &str) -> Option<&'static str> {
    problem.solvers().find(|&name| name != hunted && (name == AUTO || name != REFERENCE))
}

impl Hunt<'_> {
    /// The input that stands for `grid`, unless the problem's validator rejects it.
    ///
    /// The slowest input of a program holds its slowest case as often as an input may. That also
    /// lifts the cost of a small case above the noise of starting the program.
    pub(super) fn input_of(&self, grid: &SymbolGrid) -> Result<Option<Cases>> {
        let allowed = self.generator.task.format.cases_per_input();
        let wanted = match self.tester.contestants[0].program().is_some() {
            true => MAX_COPIES.min(MAX_COPIED_CELLS / grid.size().area()),
            false => 1,
        };
        let mut copies = vec![allowed.clamp(wanted), allowed.min];
        copies.dedup();
        for count in copies {
            let cases =
                self.generator.task.format.of_symbols(std::slice::from_ref(grid)).resized(count);
            if self.generator.task.accepts(&cases)? {
                return Ok(Some(cases));
            }
        }
        Ok(None)
    }
}
