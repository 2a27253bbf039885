//! Makes inputs by running the user's generator.
//!
//! The seeds and the sizes that follow from `--seed` are released: they must stay the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use twox_hash::XxHash3_128;

use super::generator::Extent;
use super::shape::Shape;
use crate::exec::Tool;
use crate::generators::StableRng;
use crate::support::bounds::Bounds;
use crate::support::deadline;
use crate::task::{Cases, Task};

const DEFAULT_SIZES: Bounds<usize> = Bounds::new(1, 100);

/// The first so many sizes all have a turn. Each later one is an eighth further from the smallest.
const SINGLE_STEPS: usize = 100;

/// A generator ignores its seed if this many further seeds all give the same input.
const SEEDS_COMPARED: u64 = 5;

pub(crate) struct ProgramGenerator {
    task: Arc<Task>,
    tool: Tool,
    seed: u64,
    /// The sizes that take turns, in rising order.
    sizes: Vec<usize>,
    /// How many of them are still in use. `stress` lowers it for a slow reference.
    usable: AtomicUsize,
    /// The size, the number and the hash of the input that had the largest size so far.
    largest: Mutex<Option<(usize, u64, u128)>>,
}

impl ProgramGenerator {
    pub(super) fn new(task: Arc<Task>, tool: Tool, shape: &Shape, seed: u64) -> Result<Self> {
        ensure!(
            Shape { size: None, ..shape.clone() }.is_open(),
            "--family, --targets and --density shape gridmill's own grids, and not those of a \
             generator"
        );
        let has_size = tool.program().has_placeholder("{size}");
        let Bounds { min, max } = match shape.size {
            None if has_size => DEFAULT_SIZES,
            None => Bounds::exactly(DEFAULT_SIZES.min),
            Some(_) if !has_size => {
                bail!("--size has no effect, because the generator's command has no {{size}}")
            }
            Some(sizes) => {
                let widths = sizes.map(|size| size.width);
                ensure!(
                    widths == sizes.map(|size| size.height),
                    "a generator's --size is a number, or a range such as 1..100"
                );
                widths
            }
        };
        let next = |&size: &usize| {
            let step = if size - min < SINGLE_STEPS { 1 } else { (size - min) / 8 };
            (size < max).then(|| size.saturating_add(step).min(max))
        };
        let sizes: Vec<_> = std::iter::successors(Some(min), next).collect();
        tool.prepare()?;
        let usable = AtomicUsize::new(sizes.len());
        Ok(Self { task, tool, seed, sizes, usable, largest: Mutex::default() })
    }

    pub(crate) fn sizes(&self) -> &[usize] {
        &self.sizes[..self.usable.load(Ordering::Relaxed)]
    }

    pub(crate) fn size_range(&self) -> Bounds<usize> {
        Bounds::new(self.sizes[0], self.sizes[self.sizes.len() - 1])
    }

    /// The `{size}` of the `number`th input, from 1.
    pub(crate) fn size_of(&self, number: u64, extent: Extent) -> usize {
        let sizes = self.sizes();
        match extent {
            Extent::Varied => sizes[((number - 1) % sizes.len() as u64) as usize],
            Extent::About(size) => self.size_range().clamp(size),
            Extent::Full => self.size_range().max,
        }
    }

    /// From now on, the sizes that take turns go up to half of `size`. Just below it, the reference
    /// would take nearly all the time.
    pub(crate) fn keep_below(&self, size: usize) {
        let usable = self.sizes.partition_point(|&it| it <= size / 2);
        self.usable.fetch_min(usable.max(1), Ordering::Relaxed);
    }

    /// The generator's command for the `number`th input.
    pub(crate) fn command(&self, number: u64, size: usize) -> Tool {
        let seed = StableRng::new(self.seed, number).below(1 << 31).to_string();
        let program = self.tool.program();
        let size = size.to_string();
        let words = program.arguments.iter().map(|word| word.to_string_lossy());
        let filled = words.map(|word| word.replace("{seed}", &seed).replace("{size}", &size));
        let last = (!program.has_placeholder("{seed}")).then(|| seed.clone());
        self.tool.with_arguments(filled.chain(last))
    }

    /// The `number`th input. Whatever is wrong with it is the generator's fault, and an error.
    pub(crate) fn input(&self, number: u64, size: usize) -> Result<Cases> {
        deadline::check()?;
        let command = self.command(number, size);
        let text = Arc::new(command.output(&[], Tool::DEFAULT_TIME)?);
        ensure!(!text.trim_ascii().is_empty(), command.error(format_args!("printed nothing")));
        let invalid = |cause: String| {
            command.error(format_args!("printed an invalid input: {cause}")).on_input(&text)
        };
        let cases =
            self.task.format.parse(text.clone()).map_err(|fault| invalid(fault.to_string()))?;
        let cause = cases.violation().map(Ok).or_else(|| self.task.rejection(&text).transpose());
        if let Some(cause) = cause {
            bail!(invalid(cause?));
        }
        let mut largest = self.largest.lock();
        if largest.is_none_or(|(largest, ..)| largest < size) {
            *largest = Some((size, number, XxHash3_128::oneshot(&text)));
        }
        Ok(cases)
    }

    /// Warns unless the inputs follow from the seed. A small size may allow only one input, so this
    /// is tried at the largest that the run has used.
    pub(super) fn check_seed(&self) {
        let Some((size, number, hash)) = *self.largest.lock() else { return };
        // The run's result stands, whether or not these further inputs can be made.
        let is_same = |later| {
            let text =
                self.command(number.wrapping_add(later), size).output(&[], Tool::DEFAULT_TIME);
            text.ok().map(|text| XxHash3_128::oneshot(&text) == hash)
        };
        match is_same(0) {
            Some(false) => self.tool.warn(format_args!(
                "ignores its seed: the same seed gave two different inputs, so this run cannot \
                 be repeated"
            )),
            Some(true) if (1..=SEEDS_COMPARED).all(|later| is_same(later) == Some(true)) => {
                let seeds = SEEDS_COMPARED + 1;
                self.tool
                    .warn(format_args!("ignores its seed: {seeds} seeds all gave the same input"));
            }
            _ => {}
        }
    }
}
