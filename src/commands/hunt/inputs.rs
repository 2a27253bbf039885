//! The inputs that a hunt may try: those that it starts from, and edits of them.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use parking_lot::RwLock;

use crate::generators::StableRng;
use crate::input::corpus::Input;
use crate::support::order::Order;
use crate::task::{Cases, Task};
use crate::testgen::{CaseGenerator, Extent, Extremes, GridMutator, Mutator, Shape, mutator_for};

/// A program's input repeats its case this often, if the rules allow it and the cells are few
/// enough.
const MAX_COPIES: usize = 1000;
const MAX_COPIED_CELLS: usize = 4_000_000;

/// An edited text may grow to this many bytes.
const MAX_TEXT_BYTES: usize = 4 << 20;

pub(super) struct Inputs {
    task: Arc<Task>,
    start: Start,
    /// `None` if nothing could tell whether a changed input is valid.
    mutator: Option<RwLock<Box<dyn Mutator>>>,
    are_for_program: bool,
}

enum Start {
    Families(CaseGenerator, Extremes),
    Generator(CaseGenerator),
    /// The problem's own, the largest first.
    Tests(Vec<Input>),
}

impl Inputs {
    pub(super) fn new(
        task: &Arc<Task>,
        shape: &Shape,
        seed: u64,
        are_for_program: bool,
    ) -> Result<Self> {
        let mut mutator = mutator_for(task).filter(|_| !task.validators.is_empty());
        let start = if task.generator.is_some() {
            Start::Generator(CaseGenerator::new(task, shape, seed)?)
        } else if !task.validators.is_empty() && !task.tests.inputs.is_empty() {
            shape.ensure_open_for_own_tests()?;
            let mut tests = task.tests.inputs.clone();
            tests.order_by_key(|test| Reverse(test.size()));
            Start::Tests(tests)
        } else {
            let generator = CaseGenerator::new(task, shape, seed)?.within_memory();
            mutator = Some(Box::new(grid_mutator(&generator, shape)?));
            let extremes = Extremes::of(&generator, shape, 1)?;
            Start::Families(generator, extremes)
        };
        Ok(Self { task: task.clone(), start, mutator: mutator.map(RwLock::new), are_for_program })
    }

    pub(super) fn generator(&self) -> Option<&CaseGenerator> {
        match &self.start {
            Start::Families(generator, _) | Start::Generator(generator) => Some(generator),
            Start::Tests(_) => None,
        }
    }

    /// Words for where the inputs to start from come from. `None` if they cannot be edited.
    pub(super) fn edited_origin(&self) -> Option<&'static str> {
        self.mutator.as_ref().map(|_| match self.start {
            Start::Families(..) => "the families",
            Start::Generator(_) => "the generator",
            Start::Tests(_) => "the tests",
        })
    }

    /// How many families and other extremes there are. They are the first inputs to start from.
    pub(super) fn extreme_count(&self) -> u64 {
        if let Start::Families(_, extremes) = &self.start { extremes.count() } else { 0 }
    }

    /// How many inputs there are to start from.
    pub(super) fn start_count(&self) -> u64 {
        if let Start::Tests(tests) = &self.start { tests.len() as u64 } else { u64::MAX }
    }

    /// The `number`th input to start from, from 0, if there is a valid one.
    ///
    /// After the extremes, two generated cases in three have the largest size, and the others vary
    /// their pieces more.
    pub(super) fn starting(&self, number: u64) -> Result<Option<Cases>> {
        match &self.start {
            Start::Families(generator, extremes) => {
                let later = number.saturating_sub(extremes.count());
                self.filled(&match later % 3 {
                    2 => generator.cases(&[(1 + later / 3, Extent::Varied)])?,
                    _ => extremes.input(generator, number - later / 3)?,
                })
            }
            Start::Generator(generator) => generator.cases(&[(1 + number, Extent::Full)]).map(Some),
            Start::Tests(tests) => {
                let Some(test) = tests.get(number as usize) else { return Ok(None) };
                let cases = self.task.format.cases(test, &mut drop).whole();
                cases.map(Some).map_err(|error| anyhow!(error.in_file(&test.name())))
            }
        }
    }

    /// `parent` with random edits, which may copy from `other`, if that gives a valid input.
    pub(super) fn edited(
        &self,
        parent: &Cases,
        other: &Cases,
        rng: &mut StableRng,
    ) -> Result<Option<Cases>> {
        let Some(mutator) = &self.mutator else { return Ok(None) };
        let size = parent.largest_size().amount();
        let max_size = match self.start {
            Start::Families(..) => usize::MAX,
            // The user has chosen the size.
            Start::Generator(_) => size,
            Start::Tests(_) => size.max(MAX_TEXT_BYTES),
        };
        // An input may have to hold many cases, and one of each is enough to go on from.
        let child = mutator.read().mutated(&parent.resized(1), &other.resized(1), max_size, rng);
        let Some(child) = child else { return Ok(None) };
        let input = self.filled(&child.cases)?;
        mutator.write().learn(&child.choices, input.is_some());
        Ok(input)
    }

    /// The input that stands for the first of `cases`, unless the problem's validator rejects it.
    ///
    /// The slowest input of a program holds its slowest case as often as an input may. That also
    /// lifts the cost of a small case above the noise of starting the program.
    fn filled(&self, cases: &Cases) -> Result<Option<Cases>> {
        let task = &self.task;
        let case = cases.resized(1);
        if !task.format.has_cases() {
            return Ok(task.group_of_edited(&case.input(), [0])?.map(|_| case));
        }
        let allowed = task.format.cases_per_input();
        let most = MAX_COPIES.min(MAX_COPIED_CELLS / case.cell_count());
        let mut copies =
            vec![allowed.clamp(if self.are_for_program { most } else { 1 }), allowed.min];
        copies.dedup();
        for cases in copies.into_iter().map(|count| case.resized(count)) {
            if task.accepts(&cases)? {
                return Ok(Some(cases));
            }
        }
        Ok(None)
    }
}

/// It keeps to the shape, and otherwise to the contest's limits.
fn grid_mutator(generator: &CaseGenerator, shape: &Shape) -> Result<GridMutator> {
    let format = &generator.task.format;
    let rules = format.contest_rules().zip(format.widest_rules());
    let (mut rules, widest) = rules.context("a hunt needs a grid problem")?;
    if let Some(asked) = shape.size.map(|sizes| widest.narrowed_to(sizes)) {
        rules.rows = asked.rows;
        rules.columns = asked.columns;
    }
    for (piece, widest) in rules.pieces.iter_mut().zip(&widest.pieces) {
        if let Some(counts) = shape.targets.filter(|_| piece.count.only().is_none()) {
            piece.count = widest.count.intersection(counts);
        }
    }
    if let Some(sizes) = generator.sizes.filter(|_| rules.cases.min > 1) {
        rules.cells.max = rules.cells.max.min(sizes.max.area());
    }
    GridMutator::new(rules).context("no grid has this shape")
}
