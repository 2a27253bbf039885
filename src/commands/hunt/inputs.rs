//! What a hunt is after, and the inputs that it may try.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use parking_lot::RwLock;

use crate::input::corpus::Input;
use crate::problem::{AUTO, Problem, REFERENCE};
use crate::search::DiffTester;
use crate::support::order::Order;
use crate::task::{Cases, Contestant, Oracle, Task};
use crate::testgen::{CaseGenerator, Extent, Extremes, GridMutator, Mutator, Shape, mutator_for};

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
    pub(super) start: Start,
    /// `None` if nothing could tell whether a changed input is valid.
    pub(super) mutator: Option<RwLock<Box<dyn Mutator>>>,
    pub(super) seed: u64,
    pub(super) is_ratio: bool,
    pub(super) time: Duration,
    pub(super) time_limit: Duration,
}

/// The inputs that a hunt starts from.
pub(super) enum Start {
    Families(CaseGenerator, Extremes),
    Generator(CaseGenerator),
    /// The problem's own, the largest first.
    Tests(Vec<Input>),
}

impl<'a> Hunt<'a> {
    /// A hunt for a slow input of `hunted`, or for its largest ratio to the solver `against`.
    pub(super) fn new(
        task: &Arc<Task>,
        shape: &Shape,
        seed: u64,
        hunted: Contestant<'a>,
        against: Option<&str>,
        time: Duration,
    ) -> Result<Self> {
        let second = match hunted.solver() {
            Some(solver) => against.or(checking_solver(task.solvers()?, solver.name)),
            None => against,
        };
        let mut contestants = vec![hunted];
        if let Some(name) = second {
            contestants.push(Contestant::listed(task.solvers()?.solver_info(name)?));
        }
        let has_only_tests = task.generator.is_none()
            && !task.validators.is_empty()
            && !task.tests.inputs.is_empty();
        let mut mutator = mutator_for(task).filter(|_| !task.validators.is_empty());
        let mut smallest = None;
        let start = if has_only_tests {
            anyhow::ensure!(
                shape.is_open(),
                "a package's own tests have no shape to set; give --generator"
            );
            let mut tests = task.tests.inputs.clone();
            tests.order_by_key(|test| std::cmp::Reverse(test.size()));
            Start::Tests(tests)
        } else {
            let generator = CaseGenerator::new(task, shape, seed)?.within_memory();
            smallest = generator.sizes.map(|sizes| sizes.min);
            if generator.program().is_some() {
                Start::Generator(generator)
            } else {
                mutator = Some(Box::new(grid_mutator(&generator, shape)?));
                let extremes = Extremes::of(&generator, shape, 1)?;
                Start::Families(generator, extremes)
            }
        };
        let oracle = Oracle::new(task.clone(), REFERENCE_TIME, MAX_REFERENCE_TIME, smallest);
        Ok(Hunt {
            tester: DiffTester::new(contestants, oracle),
            start,
            mutator: mutator.map(RwLock::new),
            seed,
            is_ratio: against.is_some(),
            time,
            time_limit: task.limits().time,
        })
    }

    /// The `number`th input to start from, from 0. `None` after the last.
    ///
    /// The extremes come first. After them two generated cases in three have the largest size, and
    /// the others vary their pieces more.
    pub(super) fn starting_input(&self, number: u64) -> Result<Option<Cases>> {
        Ok(Some(match &self.start {
            Start::Families(generator, extremes) => {
                let cases = match number.checked_sub(extremes.count()) {
                    Some(later) if later % 3 == 2 => {
                        generator.cases(&[(1 + later / 3, Extent::Varied)])?
                    }
                    later => extremes.input(generator, number - later.unwrap_or(0) / 3)?,
                };
                return self.input_of(&cases);
            }
            Start::Generator(generator) => generator.cases(&[(1 + number, Extent::Full)])?,
            Start::Tests(tests) => {
                let Some(test) = tests.get(number as usize) else { return Ok(None) };
                let cases = self.tester.oracle.task.format.cases(test, &mut drop).whole();
                cases.map_err(|error| anyhow!(error.in_file(&test.name())))?
            }
        }))
    }
}

/// It keeps to the shape, and otherwise to the contest's limits.
fn grid_mutator(generator: &CaseGenerator, shape: &Shape) -> Result<GridMutator> {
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
    GridMutator::new(rules).context("no grid has this shape")
}

/// The solver that checks the answers of `hunted`: the fastest, or the textbook one for the
/// fastest.
fn checking_solver(problem: Problem, hunted: &str) -> Option<&'static str> {
    problem.solvers().find(|&name| name != hunted && (name == AUTO || name != REFERENCE))
}

impl Hunt<'_> {
    /// The input that stands for the first of `cases`, unless the problem's validator rejects it.
    ///
    /// The slowest input of a program holds its slowest case as often as an input may. That also
    /// lifts the cost of a small case above the noise of starting the program.
    pub(super) fn input_of(&self, cases: &Cases) -> Result<Option<Cases>> {
        let task = &self.tester.oracle.task;
        let case = cases.resized(1);
        if !task.format.has_cases() {
            return Ok(task.group_of_edited(&case.input(), [0])?.map(|_| case));
        }
        let allowed = task.format.cases_per_input();
        let wanted = match self.tester.contestants[0].program().is_some() {
            true => MAX_COPIES.min(MAX_COPIED_CELLS / case.cell_count()),
            false => 1,
        };
        let mut copies = vec![allowed.clamp(wanted), allowed.min];
        copies.dedup();
        for count in copies {
            let cases = case.resized(count);
            if task.accepts(&cases)? {
                return Ok(Some(cases));
            }
        }
        Ok(None)
    }
}
