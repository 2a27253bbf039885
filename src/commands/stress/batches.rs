//! Where the cases of a stress run come from, and in which order.
//!
//! Random cases open with a ramp: every family at a tiny size, then at a larger one, and so on, so
//! that a fault shows on a small case if it can. After that each doubling of the side is rarer,
//! which gives all sizes a like share of the time.
//!
//! A program may be so slow to start that it sees only a few dozen inputs. So for a program, every
//! third input is one of the largest, from the third on, until all the extremes have had a turn.
//! The order never depends on how fast anything runs, so a seed always finds the same failure.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use crate::exec::CheckFlags;
use crate::generators::StableRng;
use crate::input::corpus::Input;
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::task::{Cases, InputFormat, Task, read_answer_file};
use crate::testgen::{CaseGenerator, Enumeration, Extent, Extremes, ProgramGenerator, Shape};

/// The ramp's first sides. Each later one is three times the one before.
const RAMP: [usize; 3] = [3, 5, 8];

/// The cases in a batch, unless a problem allows fewer in one input.
const SOLVERS_BATCH: usize = 64;
const PROGRAMS_BATCH: usize = 50;

/// A batch holds fewer cases if they are all so large that it would have more cells than this.
const BATCH_CELLS: usize = 1 << 22;

/// One batch in this many is an extreme one, while there are any left.
const EXTREME_EVERY: u64 = 3;

pub(crate) enum CaseSource {
    Random(RandomCases),
    /// Each input of the user's generator is a batch.
    Generated(CaseGenerator),
    /// Every grid up to a size, in batches of so many.
    Exhaustive(Problem, Enumeration, usize),
    /// Each file is a batch.
    Files(Arc<Task>, Vec<Input>),
}

pub(crate) struct RandomCases {
    generator: CaseGenerator,
    batch_size: usize,
    /// `None` unless a program is tested.
    extremes: Option<Extremes>,
}

/// Cases that are tested together. A program gets them as one input.
pub(super) struct CaseBatch {
    pub(super) cases: Cases,
    /// By case. Those past its end get every check.
    pub(super) check_levels: Vec<CheckLevel>,
    /// The right output, if an answer file gives it.
    pub(super) expected: Option<Vec<u8>>,
    /// About the file that it was read from.
    pub(super) warnings: Vec<String>,
    /// How its output is checked, if it is a package's test or was shrunk from one.
    pub(super) flags: Option<CheckFlags>,
    /// How the user's generator made it, if that did.
    pub(super) generated: Option<Generated>,
}

#[derive(Clone)]
pub(super) struct Generated {
    pub(super) command: String,
    pub(super) size: usize,
    pub(super) is_smallest: bool,
}

/// How much checking a case gets. The dearer checks take a sample, so that the cheap ones see more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CheckLevel {
    /// The answers are compared.
    Answers,
    /// The plan is replayed too, and the metamorphic checks are made.
    Metamorphic,
    /// The `reference` solver gets a large budget too.
    Full,
}

impl CaseBatch {
    /// A batch in which every case gets every check.
    pub(super) fn thorough(cases: Cases) -> Self {
        Self {
            cases,
            check_levels: Vec::new(),
            expected: None,
            warnings: Vec::new(),
            flags: None,
            generated: None,
        }
    }

    /// The `number`th input of `generator`, from 1, with this `size`.
    pub(super) fn generated(
        generator: &ProgramGenerator,
        number: u64,
        size: usize,
    ) -> Result<Self> {
        let command = generator.command(number, size).program().to_string();
        let generated =
            Generated { command, size, is_smallest: size == generator.size_range().min };
        Ok(Self { generated: Some(generated), ..Self::thorough(generator.input(number, size)?) })
    }
}

impl CaseSource {
    pub(crate) fn random(
        task: &Arc<Task>,
        shape: &Shape,
        seed: u64,
        has_programs: bool,
    ) -> Result<Self> {
        let generator = CaseGenerator::new(task, shape, seed)?.within_memory();
        if generator.program().is_some() {
            return Ok(Self::Generated(generator));
        }
        let by_cells = (BATCH_CELLS / generator.sizes.min.area()).max(1);
        let batch_size = batch_size(&task.format, has_programs, by_cells);
        let extremes =
            has_programs.then(|| Extremes::of(&generator, shape, batch_size)).transpose()?;
        Ok(Self::Random(RandomCases { generator, batch_size, extremes }))
    }

    pub(crate) fn exhaustive(problem: Problem, all: Enumeration, has_programs: bool) -> Self {
        Self::Exhaustive(
            problem,
            all,
            batch_size(&InputFormat::BuiltIn(Some(problem)), has_programs, usize::MAX),
        )
    }

    pub(crate) fn generator(&self) -> Option<&CaseGenerator> {
        match self {
            Self::Random(RandomCases { generator, .. }) | Self::Generated(generator) => {
                Some(generator)
            }
            _ => None,
        }
    }

    pub(super) fn program(&self) -> Option<&ProgramGenerator> {
        self.generator()?.program()
    }

    /// How many cases there are, if that is known and they end.
    pub(crate) fn case_count(&self) -> Option<u64> {
        if let Self::Exhaustive(_, all, _) = self { Some(all.count()) } else { None }
    }

    /// How many batches it takes to have `cases`, or to have all that there are.
    pub(super) fn batch_count(&self, cases: u64) -> u64 {
        match self {
            Self::Files(_, inputs) => inputs.len() as u64,
            _ => cases.min(self.case_count().unwrap_or(u64::MAX)).div_ceil(self.batch_size()),
        }
    }

    pub(super) fn batch_size(&self) -> u64 {
        match self {
            Self::Random(RandomCases { batch_size, .. }) | Self::Exhaustive(_, _, batch_size) => {
                *batch_size as u64
            }
            Self::Files(..) | Self::Generated(_) => 1,
        }
    }

    /// Like [`Self::batch`], but `None` in place of an extreme one, which is slow to make.
    pub(super) fn ordinary_batch(&self, number: u64) -> Result<Option<CaseBatch>> {
        let is_extreme =
            matches!(self, Self::Random(random) if random.extremes_in(number).is_some());
        (!is_extreme).then(|| self.batch(number)).transpose()
    }

    /// The `number`th batch, from 0, which must be one of [`Self::batch_count`].
    pub(super) fn batch(&self, number: u64) -> Result<CaseBatch> {
        match self {
            Self::Random(random) => random.batch(number),
            Self::Generated(_) => {
                let generator = self.program().context("the generator is not a program")?;
                CaseBatch::generated(
                    generator,
                    number + 1,
                    generator.size_of(number + 1, Extent::Varied),
                )
            }
            Self::Exhaustive(problem, all, size) => {
                let grids =
                    (number * *size as u64..).take(*size).map_while(|index| all.grid(index));
                Ok(CaseBatch::thorough(Cases::BuiltIn(*problem, grids.collect())))
            }
            Self::Files(task, inputs) => read_batch(task, &inputs[number as usize]),
        }
    }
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
    let cases = task.format.cases(input, &mut warn).whole().map_err(in_input)?;
    // An answer file spares a run of the reference. A solver is quick, and is trusted more.
    let answer = input.answer().filter(|_| !task.format.is_solvable());
    let expected = answer
        .map(|file| read_answer_file(&cases, &file, file.open(), &mut warn))
        .transpose()
        .map_err(in_input)?;
    if let Some(cause) = cases
        .violation()
        .map_or_else(|| task.rejection_of_file(input, &cases.input()), |cause| Ok(Some(cause)))?
    {
        bail!("{} is not a valid input: {cause}", input.name());
    }
    Ok(CaseBatch {
        expected,
        warnings,
        flags: Some(task.check_flags(Some(input))),
        ..CaseBatch::thorough(cases)
    })
}

impl RandomCases {
    fn batch(&self, number: u64) -> Result<CaseBatch> {
        let earlier_extremes =
            (number / EXTREME_EVERY).min(self.extremes.as_ref().map_or(0, Extremes::count));
        if let Some(extremes) = self.extremes_in(number) {
            let cases = extremes.input(&self.generator, earlier_extremes)?;
            let check_levels = vec![CheckLevel::Answers; cases.len()];
            return Ok(CaseBatch { check_levels, ..CaseBatch::thorough(cases) });
        }
        let indices =
            ((number - earlier_extremes) * self.batch_size as u64..).take(self.batch_size);
        let (requests, check_levels): (Vec<_>, Vec<_>) = indices
            .map(|index| {
                let (extent, check_level) = self.extent_of(index);
                ((index + 1, extent), check_level)
            })
            .unzip();
        Ok(CaseBatch { check_levels, ..CaseBatch::thorough(self.generator.cases(&requests)?) })
    }

    /// The extremes, if the `number`th batch is one of them.
    fn extremes_in(&self, number: u64) -> Option<&Extremes> {
        let has_turn = (number + 1).is_multiple_of(EXTREME_EVERY);
        self.extremes
            .as_ref()
            .filter(|extremes| has_turn && number / EXTREME_EVERY < extremes.count())
    }

    /// How large the `index`th of the cases that are not extreme is, and how it is checked.
    fn extent_of(&self, index: u64) -> (Extent, CheckLevel) {
        let (largest, has_programs) =
            (self.generator.sizes.max.long_side(), self.extremes.is_some());
        let cases_a_step =
            self.generator.families.len().max(if has_programs { self.batch_size } else { 1 });
        let later = std::iter::successors(Some(3 * RAMP[2]), |side| Some(3 * side));
        let sides = RAMP
            .into_iter()
            .chain(later)
            .take_while(|&side| side == RAMP[0] || 2 * side <= largest);
        let mut ramp = sides.map(Extent::About).chain((!has_programs).then_some(Extent::Full));
        if let Some(extent) =
            ramp.nth((index / cases_a_step as u64).try_into().unwrap_or(usize::MAX))
        {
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
