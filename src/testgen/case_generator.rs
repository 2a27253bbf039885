//! Makes the cases of a task, whichever way its inputs are generated.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use twox_hash::XxHash3_128;

use super::generator::{Extent, Generator, family_in_turn};
use super::own::{OwnGenerator, Rejections};
use super::program::ProgramGenerator;
use super::shape::Shape;
use crate::generators::Family;
use crate::grid::{MAX_CELLS, Size};
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::deadline::{self, TimeUp};
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{counted, grouped};
use crate::task::{Cases, InputFormat, Task};

/// An input that must hold many cases gets smaller ones, so that it has no more cells than this.
const MAX_INPUT_CELLS: usize = 1 << 25;
/// An input is made in memory, so a problem file may demand no more cases in one than this. A
/// validator reads a whole input for each case that is made again, so its limit is lower.
const MAX_DEMANDED_CASES: usize = 1_000_000;
const MAX_VALIDATED_CASES: usize = 10_000;
/// A case of more cells than this can take seconds to make.
const SLOW_CELLS: usize = 1 << 20;

/// After this many repeats in a row, the shape is taken to have no further case. The second number
/// is for a problem whose every case costs a run of a program.
const MAX_REPEATS: u64 = 50_000;
const MAX_VALIDATED_REPEATS: u64 = 1000;

#[derive(Clone)]
pub(crate) struct CaseGenerator {
    pub(crate) task: Arc<Task>,
    pub(crate) seed: u64,
    /// The families that take turns. A user's generator has none.
    pub(crate) families: Vec<&'static Family>,
    /// The sizes with the fewest and with the most cells that a case can have. Nothing tells those
    /// of a user's generator.
    pub(crate) sizes: Option<Bounds<Size>>,
    method: Method,
}

#[derive(Clone)]
enum Method {
    BuiltIn(Problem, Arc<Generator>),
    Grid(Arc<OwnGenerator>),
    Program(Arc<ProgramGenerator>),
}

impl CaseGenerator {
    pub(crate) fn new(task: &Arc<Task>, shape: &Shape, seed: u64) -> Result<Self> {
        let (families, sizes, method) = match (&task.generator, &task.format) {
            (Some(tool), _) => {
                let generator = ProgramGenerator::new(task.clone(), tool.clone(), shape, seed)?;
                (Vec::new(), None, Method::Program(generator.into()))
            }
            (None, InputFormat::Text) => bail!("nothing makes inputs of {task}; give --generator"),
            (None, InputFormat::Grid(format)) => {
                let generator = OwnGenerator::new(task.clone(), format.clone(), shape, seed)?;
                let sizes = Bounds::new(generator.sizes.smallest(), generator.sizes.largest());
                ensure_input_fits(task, sizes.min)?;
                (generator.families.clone(), Some(sizes), Method::Grid(generator.into()))
            }
            (None, other) => {
                ensure!(
                    task.validators.is_empty(),
                    "gridmill's own cases of {task} do not follow a validator; give --generator"
                );
                let problem = other.built_in().context("say which problem to make cases of")?;
                let generator = Generator::new(problem, shape, seed)?;
                let families = generator.families.clone();
                (families, Some(generator.sizes()), Method::BuiltIn(problem, generator.into()))
            }
        };
        Ok(Self { task: task.clone(), seed, families, sizes, method })
    }

    /// One input of the requested cases, each given by its number from 1 and its extent. It may
    /// hold only the first of them: see [`OwnGenerator::cases`]. It keeps to the thread's deadline.
    pub(crate) fn cases(&self, requests: &[(u64, Extent)]) -> Result<Cases> {
        let is_small = |&(_, extent): &(u64, Extent)| match extent {
            Extent::About(side) => side * side <= SLOW_CELLS,
            _ => false,
        };
        let is_quick = self.sizes.is_none_or(|sizes| {
            sizes.max.area() <= SLOW_CELLS
                || sizes.min.area() <= SLOW_CELLS && requests.iter().all(is_small)
        });
        let Some(end) = deadline::current().filter(|_| !is_quick) else {
            return self.make(requests);
        };
        // A family cannot be interrupted. So a huge grid is made on another thread, which is left
        // to finish by itself if the deadline comes first.
        let generator = self.clone();
        let requests = requests.to_vec();
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            sender.send(deadline::until(Some(end), || generator.make(&requests))).is_ok()
        })?;
        receiver.recv_timeout(end.saturating_duration_since(Instant::now())).or(Err(TimeUp))?
    }

    /// The user's generator, if that makes the inputs. It makes one whole input for each request.
    pub(crate) fn program(&self) -> Option<&ProgramGenerator> {
        if let Method::Program(generator) = &self.method { Some(generator) } else { None }
    }

    /// How many of its largest cases fit into `cells`. There is no limit for a user's generator.
    pub(crate) fn cases_within(&self, cells: usize) -> usize {
        self.sizes.map_or(usize::MAX, |sizes| cells / sizes.max.area())
    }

    /// The family whose turn the `number`th case is.
    pub(crate) fn family_of(&self, number: u64) -> &'static Family {
        family_in_turn(&self.families, self.seed, number)
    }

    /// The same generator, for a search that holds several whole inputs in memory.
    pub(crate) fn within_memory(mut self) -> Self {
        if let Method::Grid(generator) = &self.method
            && let Some(sizes) = &mut self.sizes
            && let cases @ 2.. = self.task.format.cases_per_input().min
        {
            generator.limit_cells(MAX_INPUT_CELLS / cases);
            sizes.max = generator.sizes.nearest(sizes.max, MAX_INPUT_CELLS / cases);
        }
        self
    }

    /// Keeps later cases to `max_cells`, for a reference that is slow. A built-in problem needs
    /// none.
    pub(crate) fn limit_cells(&self, max_cells: usize) {
        if let Method::Grid(generator) = &self.method {
            generator.limit_cells(max_cells);
        }
    }

    /// A warning for the end of a run, if the validator has rejected most of the candidates. A
    /// user's generator is tried for ignoring its seed, which becomes one of the task's warnings.
    pub(crate) fn review(&self) -> Option<Rejections> {
        match &self.method {
            Method::Grid(generator) => Some(generator.rejections()).filter(Rejections::are_most),
            Method::Program(generator) => {
                generator.check_seed();
                None
            }
            Method::BuiltIn(..) => None,
        }
    }

    fn make(&self, requests: &[(u64, Extent)]) -> Result<Cases> {
        match &self.method {
            Method::BuiltIn(problem, generator) => {
                let case = |&(number, extent): &_| {
                    deadline::check().map(|()| generator.case_of(number, extent))
                };
                Ok(Cases::BuiltIn(*problem, requests.iter().map(case).collect::<Result<_, _>>()?))
            }
            Method::Grid(generator) => {
                Ok(Cases::Grid(generator.format.clone(), generator.cases(requests)?))
            }
            Method::Program(generator) => {
                let &(number, extent) = requests.first().context("no input was asked for")?;
                generator.input(number, generator.size_of(number, extent))
            }
        }
    }
}

/// Refuses a problem file whose `cases` demands more in one input than can be made, if no case is
/// below the `smallest` size.
fn ensure_input_fits(task: &Task, smallest: Size) -> Result<()> {
    let demanded = task.format.cases_per_input().min;
    let by_count =
        if task.validators.is_empty() { MAX_DEMANDED_CASES } else { MAX_VALIDATED_CASES };
    let limit = by_count.min(MAX_CELLS / smallest.area()).max(1);
    ensure!(
        demanded <= limit,
        "{task} demands {} in each input, but gridmill can make at most {} of them; lower `cases`",
        counted(demanded as u64, "case"),
        grouped(limit as u64)
    );
    Ok(())
}

/// The numbers of the first `count` cases that differ from all before them.
///
/// Only the numbers are kept, so that a corpus of any size fits in memory. Each case is therefore
/// generated once here, and once more when it is written.
pub(crate) fn unique_numbers(
    generator: &CaseGenerator,
    count: u64,
    jobs: usize,
) -> Result<Vec<u64>> {
    let is_cheap = generator.task.validators.is_empty() && generator.program().is_none();
    let max_repeats = if is_cheap { MAX_REPEATS } else { MAX_VALIDATED_REPEATS };
    let hash = |text: &mut Vec<u8>, index: usize| {
        text.clear();
        generator.cases(&[(index as u64 + 1, Extent::Varied)])?.write(text);
        anyhow::Ok((index as u64 + 1, XxHash3_128::oneshot(text)))
    };
    let mut seen = HashSet::new();
    let mut numbers = Vec::new();
    Pipeline { jobs, sources: usize::MAX, window: 64 * jobs }.map_with(
        Vec::new,
        hash,
        |hashed| {
            let (number, hash) = hashed?;
            numbers.extend(seen.insert(hash).then_some(number));
            ensure!(
                number - numbers.last().copied().unwrap_or(0) < max_repeats,
                "found only {} of this shape, and {} are needed; ask for fewer, or widen the shape",
                counted(numbers.len() as u64, "different case"),
                grouped(count)
            );
            Ok(if numbers.len() as u64 == count { Flow::Break(()) } else { Flow::Continue(()) })
        },
    )?;
    Ok(numbers)
}
