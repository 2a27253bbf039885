//! The cases that contestants are timed on: generated ones, with a workload for each family and
//! step of a sweep, or those that were read from a PATH.

use std::sync::Arc;

use anyhow::Result;

use crate::exec::Test;
use crate::generators::Sizing;
use crate::grid::Size;
use crate::support::bounds::Bounds;
use crate::support::units::counted;
use crate::task::{Cases, Task};
use crate::testgen::{CaseGenerator, Extent, Shape};

/// A generated workload has about this many cells, in at most this many cases. With only a few
/// small cases, the processor would learn their branches.
const GENERATED_CELLS: usize = 4_000_000;
const GENERATED_CASES: usize = 200;

/// Runs are meant to be compared, so by default they all have the same cases.
pub(super) const DEFAULT_SEED: u64 = 1;

/// The family of a sweep that names none.
const SWEPT_FAMILY: &str = "noise";

pub(super) struct Workload {
    pub(super) task: Arc<Task>,
    /// A family with its shape, or a path.
    pub(super) name: String,
    pub(super) origin: CaseOrigin,
    /// All of its cases, also those that were read but found no room.
    pub(super) case_count: u64,
}

pub(super) enum CaseOrigin {
    /// So many cases make one [`Item`].
    Generated {
        generator: CaseGenerator,
        per_item: usize,
        is_beyond_contest: bool,
    },
    Loaded(Vec<Item>),
}

/// What a program is given in one run.
#[derive(Clone)]
pub(super) struct TimedFile {
    pub(super) test: Arc<Test>,
    pub(super) cases: u64,
}

/// The step by which the warm-up goes through a workload.
#[derive(Clone)]
pub(super) enum Item {
    /// The cases of the smallest legal input, whose right output is still to be worked out.
    Cases(Cases),
    File(TimedFile),
}

impl Item {
    pub(super) fn case_count(&self) -> u64 {
        match self {
            Self::Cases(cases) => cases.len() as u64,
            Self::File(file) => file.cases,
        }
    }

    /// In cells or bytes.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Cases(cases) => cases.cell_count(),
            Self::File(file) => file.test.input.len() + file.test.expected.len(),
        }
    }
}

impl Workload {
    fn generated(task: &Arc<Task>, shape: &Shape, seed: u64) -> Result<Self> {
        let generator = CaseGenerator::new(task, shape, seed)?.within_memory();
        let has_families = task.generator.is_none();
        let per_item = if has_families { task.format.cases_per_input().min.max(1) } else { 1 };
        let items = generator.cases_within(GENERATED_CELLS).min(GENERATED_CASES) / per_item;
        let is_beyond_contest = has_families
            && task.format.built_in().is_some_and(|problem| !shape.is_within_contest(problem));
        Ok(Self {
            task: task.clone(),
            name: name(task, shape),
            origin: CaseOrigin::Generated { generator, per_item, is_beyond_contest },
            case_count: (items.max(1) * per_item) as u64,
        })
    }

    /// The problem's name and its own, by which a baseline is matched.
    pub(super) fn identity(&self) -> (&str, &str) {
        (&self.task.name, &self.name)
    }

    /// `None` past the last one. A generated case is made only now, so that those there is no time
    /// for cost nothing. Generating keeps to the thread's deadline.
    pub(super) fn item(&self, index: usize) -> Result<Option<Item>> {
        match &self.origin {
            CaseOrigin::Generated { generator, per_item, .. } => {
                let before = (index * per_item) as u64;
                if before >= self.case_count {
                    return Ok(None);
                }
                let requests = (1..=*per_item as u64).map(|case| (before + case, Extent::Full));
                Ok(Some(Item::Cases(generator.cases(&requests.collect::<Vec<_>>())?)))
            }
            CaseOrigin::Loaded(items) => Ok(items.get(index).cloned()),
        }
    }
}

pub(super) struct GenerationPlan<'a> {
    pub(super) shape: Shape,
    pub(super) seed: u64,
    pub(super) swept_sizes: &'a [Size],
    pub(super) swept_targets: &'a [usize],
}

impl GenerationPlan<'_> {
    pub(super) fn is_sweep(&self) -> bool {
        !self.swept_sizes.is_empty() || !self.swept_targets.is_empty()
    }

    pub(super) fn workloads(&self, task: &Arc<Task>) -> Result<Vec<Workload>> {
        // A user's generator has no families, and refuses any that was asked for.
        let choices = match task.generator {
            Some(_) => vec![self.shape.families.clone()],
            None => self.families(task)?.into_iter().map(|family| vec![family]).collect(),
        };
        let mut workloads = Vec::new();
        for families in choices {
            for size in steps(self.swept_sizes, self.shape.size) {
                for targets in steps(self.swept_targets, self.shape.targets) {
                    let shape = Shape { families: families.clone(), size, targets, ..self.shape };
                    workloads.push(Workload::generated(task, &shape, self.seed)?);
                }
            }
        }
        Ok(workloads)
    }

    fn families(&self, task: &Arc<Task>) -> Result<Vec<String>> {
        if !self.shape.families.is_empty() {
            return Ok(self.shape.families.clone());
        }
        if self.is_sweep() {
            return Ok(vec![SWEPT_FAMILY.to_owned()]);
        }
        let mut families = CaseGenerator::new(task, &self.shape, self.seed)?.families;
        // The other families have nothing to solve, or are one of these at a fixed size.
        families.retain(|family| family.sizing == Sizing::Any && family.has_targets());
        families.retain(|family| family.is_noisy || self.shape.density.is_none());
        Ok(families.iter().map(|family| family.name.to_owned()).collect())
    }
}

/// Each of the `swept` values or, without a sweep, the shape's own.
fn steps<T: Copy + PartialEq>(swept: &[T], own: Option<Bounds<T>>) -> Vec<Option<Bounds<T>>> {
    match swept {
        [] => vec![own],
        _ => swept.iter().map(|&value| Some(Bounds::exactly(value))).collect(),
    }
}

/// The family and whatever else was asked for, so that a baseline matches only the same cases.
/// `report` finds the steps of a sweep in these names. Stored CSVs have them, so they never change.
fn name(task: &Task, shape: &Shape) -> String {
    if task.generator.is_some() {
        let size = shape.size.map(|sizes| format!(" size {}", sizes.map(|size| size.width)));
        return format!("generator{}", size.unwrap_or_default());
    }
    let noun = task.format.built_in().map_or("target", |problem| problem.format().target_noun);
    let mut words = shape.families.clone();
    words.extend(shape.size.map(|size| size.to_string()));
    words.extend(shape.targets.map(|counts| match counts.only() {
        Some(count) => counted(count as u64, noun),
        None => format!("{counts} {noun}s"),
    }));
    words.extend(shape.density.map(|share| format!("density {share}")));
    words.join(" ")
}
