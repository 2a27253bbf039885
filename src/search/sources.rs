//! Where the cases of a search come from, and in which order.
//!
//! Random cases open with a ramp: every family at a tiny size, then at a larger one, and so on, so
//! that a fault shows on a small case if it can. After that each doubling of the side is rarer,
//! which gives all sizes a like share of the time.
//!
//! A program may be so slow to start that it sees only a few dozen inputs. So for a program, every
//! third input is one of the largest, from the third on, until all the extremes have had a turn.
//! The order never depends on how fast anything runs, so a seed always finds the same failure.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::batch::{CaseBatch, CheckLevel, Provenance, StressCounts};
use super::checks::BatchResult;
use crate::generators::StableRng;
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::units::{counted, grouped};
use crate::task::{Cases, InputFormat, Task, read_answer_file};
use crate::testgen::{CaseGenerator, Enumeration, Extent, Extremes, Shape};

/// The ramp's first sides. Each later one is three times the one before.
const RAMP: [usize; 3] = [3, 5, 8];

/// The cases in a batch, unless a problem allows fewer in one input.
const SOLVERS_BATCH: usize = 64;
const PROGRAMS_BATCH: usize = 50;

/// A batch holds fewer cases if they are all so large that it would have more cells than this.
const BATCH_CELLS: usize = 1 << 22;

/// One batch in this many is an extreme one, while there are any left.
const EXTREME_EVERY: u64 = 3;

/// Gives the inputs of a search, as numbered batches.
pub(crate) trait InputSource: Sync {
    /// The `number`th batch, from 0, which must be below [`Self::batch_count`]. `None` if it
    /// is an edit that the validators reject.
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>>;

    /// How many batches it takes to have `cases`, or to have all that there are.
    fn batch_count(&self, cases: u64) -> u64 {
        cases.div_ceil(self.batch_size().unwrap_or(1))
    }

    /// Adds batches that follow from the results of all so far. Returns whether it did.
    fn extend(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Takes in the result of each batch, in order.
    fn learn(&self, _number: u64, _result: &BatchResult) {}

    fn edit_counts(&self) -> Option<EditCounts> {
        None
    }

    fn seed(&self) -> Option<u64> {
        self.generator().map(|generator| generator.seed)
    }

    /// The cases in each batch. `None` if a batch is one whole input, whatever that holds.
    fn batch_size(&self) -> Option<u64> {
        None
    }

    /// Whether the batch takes long to make, so that shrinking should not look at it.
    fn is_extreme(&self, _number: u64) -> bool {
        false
    }

    fn generator(&self) -> Option<&CaseGenerator> {
        None
    }

    /// If all its inputs are to be tested and `counts` fall short of that, words that say so.
    fn shortfall(&self, _counts: &StressCounts) -> Option<String> {
        None
    }
}

/// What became of the edits of the given tests.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct EditCounts {
    pub(crate) made: u64,
    pub(crate) valid: u64,
    pub(crate) different_answers: u64,
    /// Whether nearly all were rejected.
    pub(crate) could_not_search: bool,
}

/// The batch in which a search found a failure.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(super) source: &'a dyn InputSource,
    pub(super) batch: u64,
}

/// Each input of the user's generator is a batch.
pub(super) struct GeneratedInputs(pub(super) CaseGenerator);

impl InputSource for GeneratedInputs {
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        let generator = self.0.program().context("the generator is not a program")?;
        let size = generator.size_of(number + 1, Extent::Varied);
        CaseBatch::generated(generator, number + 1, size).map(Some)
    }

    fn generator(&self) -> Option<&CaseGenerator> {
        Some(&self.0)
    }
}

/// Every grid up to a size.
pub(super) struct AllGrids {
    problem: Problem,
    all: Enumeration,
    batch_size: usize,
}

impl AllGrids {
    pub(super) fn new(problem: Problem, all: Enumeration, has_programs: bool) -> Self {
        let batch_size = batch_size(&InputFormat::BuiltIn(Some(problem)), has_programs, usize::MAX);
        Self { problem, all, batch_size }
    }
}

impl InputSource for AllGrids {
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        let indices = (number * self.batch_size as u64..).take(self.batch_size);
        let grids = indices.map_while(|index| self.all.grid(index));
        Ok(Some(CaseBatch::new(Cases::BuiltIn(self.problem, grids.collect()))))
    }

    fn batch_count(&self, cases: u64) -> u64 {
        cases.min(self.all.count()).div_ceil(self.batch_size as u64)
    }

    fn batch_size(&self) -> Option<u64> {
        Some(self.batch_size as u64)
    }

    fn shortfall(&self, counts: &StressCounts) -> Option<String> {
        shortfall(counts.cases, self.all.count(), "grid")
    }
}

/// Each file is a batch.
pub(super) struct GivenTests {
    pub(super) task: Arc<Task>,
    pub(super) inputs: Vec<Input>,
}

impl InputSource for GivenTests {
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        read_batch(&self.task, &self.inputs[number as usize]).map(Some)
    }

    fn batch_count(&self, _cases: u64) -> u64 {
        self.inputs.len() as u64
    }

    fn shortfall(&self, counts: &StressCounts) -> Option<String> {
        shortfall(counts.given, self.inputs.len() as u64, "file")
    }
}

fn shortfall(done: u64, all: u64, noun: &str) -> Option<String> {
    (done < all).then(|| format!("only {} of {} were tested", grouped(done), counted(all, noun)))
}

/// A program gets only inputs that its contest could send.
fn batch_size(format: &InputFormat, has_programs: bool, max: usize) -> usize {
    match has_programs {
        true => format.cases_per_input().clamp(PROGRAMS_BATCH.min(max)),
        false => SOLVERS_BATCH.min(max),
    }
}

/// A user's own input must be valid, since shrinking could not make a legal test of it otherwise.
fn read_batch(task: &Arc<Task>, input: &Input) -> Result<CaseBatch> {
    let mut warnings = Vec::new();
    let mut warn = |warning| warnings.push(warning);
    let in_input = |error: Diagnostic| anyhow!(error.in_file(&input.name()));
    let cases = match task.format.cases(input, &mut warn).whole().map_err(in_input)? {
        Cases::Text(text) => Cases::Text(task.tests.as_read(text)),
        cases => cases,
    };
    // An answer file spares a run of the reference. A solver is quick, and is trusted more.
    let answer = input.answer().filter(|_| !task.format.is_solvable());
    let expected = answer
        .map(|file| read_answer_file(&cases, &file, file.open(), &mut warn))
        .transpose()
        .map_err(in_input)?;
    let validity = match cases.violation() {
        Some(cause) => Err(cause),
        None => task.group_of_file(input, &cases.input())?,
    };
    let group =
        validity.map_err(|cause| anyhow!("{} is not a valid input: {cause}", input.name()))?;
    Ok(CaseBatch { expected, warnings, ..CaseBatch::valid(cases, group, Provenance::Given) })
}

/// The cases of gridmill's own families.
pub(super) struct RandomCases {
    generator: CaseGenerator,
    largest_side: usize,
    batch_size: usize,
    /// `None` unless a program is tested.
    extremes: Option<Extremes>,
}

impl InputSource for RandomCases {
    fn batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        let earlier_extremes =
            (number / EXTREME_EVERY).min(self.extremes.as_ref().map_or(0, Extremes::count));
        let mut check_levels = Vec::new();
        let cases = if let Some(extremes) = self.extremes_in(number) {
            check_levels.resize(self.batch_size, CheckLevel::Answers);
            extremes.input(&self.generator, earlier_extremes)?
        } else {
            let first = (number - earlier_extremes) * self.batch_size as u64;
            let mut requests = Vec::new();
            for index in (first..).take(self.batch_size) {
                let (extent, check_level) = self.extent_of(index);
                requests.push((index + 1, extent));
                check_levels.push(check_level);
            }
            self.generator.cases(&requests)?
        };
        Ok(Some(CaseBatch { check_levels, ..CaseBatch::new(cases) }))
    }

    fn batch_size(&self) -> Option<u64> {
        Some(self.batch_size as u64)
    }

    fn is_extreme(&self, number: u64) -> bool {
        self.extremes_in(number).is_some()
    }

    fn generator(&self) -> Option<&CaseGenerator> {
        Some(&self.generator)
    }
}

impl RandomCases {
    /// `sizes` are those of the `generator`, which was made for `shape`.
    pub(super) fn new(
        generator: CaseGenerator,
        sizes: Bounds<Size>,
        shape: &Shape,
        has_programs: bool,
    ) -> Result<Self> {
        let by_cells = (BATCH_CELLS / sizes.min.area()).max(1);
        let batch_size = batch_size(&generator.task.format, has_programs, by_cells);
        let extremes =
            has_programs.then(|| Extremes::of(&generator, shape, batch_size)).transpose()?;
        Ok(Self { generator, largest_side: sizes.max.long_side(), batch_size, extremes })
    }

    /// The extremes, if the `number`th batch is one of them.
    fn extremes_in(&self, number: u64) -> Option<&Extremes> {
        let has_turn = (number + 1).is_multiple_of(EXTREME_EVERY);
        self.extremes.as_ref().filter(|it| has_turn && number / EXTREME_EVERY < it.count())
    }

    /// How large the `index`th of the cases that are not extreme is, and how it is checked.
    fn extent_of(&self, index: u64) -> (Extent, CheckLevel) {
        let largest = self.largest_side;
        let has_programs = self.extremes.is_some();
        let cases_a_step =
            self.generator.families.len().max(if has_programs { self.batch_size } else { 1 });
        let later = std::iter::successors(Some(3 * RAMP[2]), |side| Some(3 * side));
        let sides = RAMP.into_iter().chain(later);
        let sides = sides.take_while(|&side| side == RAMP[0] || 2 * side <= largest);
        let mut ramp = sides.map(Extent::About).chain((!has_programs).then_some(Extent::Full));
        let step = (index / cases_a_step as u64).try_into().unwrap_or(usize::MAX);
        if let Some(extent) = ramp.nth(step) {
            return (extent, CheckLevel::Full);
        }
        let mut rng = StableRng::new(!self.generator.seed, index);
        let mut side = rng.between(3, 6);
        // Starting a program costs as much as a large case, so programs get more of those.
        while side < largest && rng.one_in(if has_programs { 2 } else { 4 }) {
            side = rng.between(side + side / 2, 2 * side + side / 2);
        }
        let check_level = match rng.below(256) {
            0 => CheckLevel::Full,
            1..32 => CheckLevel::Metamorphic,
            _ => CheckLevel::Answers,
        };
        (Extent::About(side), check_level)
    }
}
