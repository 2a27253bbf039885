//! The cases that contestants are timed on: generated ones, with a workload for each family and
//! step of a sweep, or those that were read from a PATH.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::exec::Test;
use crate::generators::Sizing;
use crate::grid::Size;
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::units::counted;
use crate::task::{Cases, Task};
use crate::testgen::{CaseGenerator, Extent, Shape};

/// A generated workload has about this many cells, in at most this many cases. With only a few
/// small cases, the processor would learn their branches.
const GENERATED_CELLS: usize = 4_000_000;
const GENERATED_CASES: usize = 200;

pub(super) struct Workload {
    pub(super) task: Arc<Task>,
    /// A family with its shape, or a path.
    pub(super) name: String,
    pub(super) source: CaseOrigin,
    /// How many more cases were read than there was room for.
    pub(super) unloaded: u64,
}

pub(crate) enum CaseOrigin {
    Generated(CaseGenerator),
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
    fn case_count(&self) -> u64 {
        match self {
            Self::Cases(cases) => cases.len() as u64,
            Self::File(file) => file.cases,
        }
    }
}

impl Workload {
    /// The problem's name and its own, by which a baseline is matched.
    pub(super) fn identity(&self) -> (&str, &str) {
        (&self.task.name, &self.name)
    }

    pub(super) fn generator(&self) -> Option<&CaseGenerator> {
        if let CaseOrigin::Generated(generator) = &self.source { Some(generator) } else { None }
    }

    pub(super) fn item_count(&self) -> usize {
        match &self.source {
            CaseOrigin::Generated(generator) => {
                let cases = generator.cases_within(GENERATED_CELLS).min(GENERATED_CASES);
                (cases / cases_per_item(generator)).max(1)
            }
            CaseOrigin::Loaded(items) => items.len(),
        }
    }

    pub(super) fn case_count(&self) -> u64 {
        self.unloaded
            + match &self.source {
                CaseOrigin::Loaded(items) => items.iter().map(Item::case_count).sum(),
                CaseOrigin::Generated(it) => (self.item_count() * cases_per_item(it)) as u64,
            }
    }

    /// A generated case is made only now, so that those there is no time for cost nothing.
    /// Generating keeps to the thread's deadline.
    pub(super) fn item(&self, index: usize) -> Result<Item> {
        Ok(match &self.source {
            CaseOrigin::Generated(generator) => {
                let count = cases_per_item(generator);
                let request = |case| ((index * count + case) as u64, Extent::Full);
                Item::Cases(generator.cases(&(1..=count).map(request).collect::<Vec<_>>())?)
            }
            CaseOrigin::Loaded(items) => items[index].clone(),
        })
    }
}

fn cases_per_item(generator: &CaseGenerator) -> usize {
    if generator.program().is_some() {
        1
    } else {
        generator.task.format.cases_per_input().min.max(1)
    }
}

/// Runs are meant to be compared, so by default they all have the same cases.
pub(super) const DEFAULT_SEED: u64 = 1;

/// What stands for the family in the name of a workload that a user's generator makes.
const GENERATOR_WORKLOAD: &str = "generator";
/// The family of a sweep that names none.
const SWEPT_FAMILY: &str = "noise";

pub(super) struct GenerationPlan<'a> {
    pub(super) shape: Shape,
    pub(super) seed: u64,
    pub(super) swept_sizes: &'a [Size],
    pub(super) swept_targets: &'a [usize],
}

impl GenerationPlan<'_> {
    /// The workloads of every built-in problem that has one of these `solvers` and can take this
    /// shape.
    pub(super) fn workloads_of_any_problem(&self, solvers: &[&str]) -> Result<Vec<Workload>> {
        let mut workloads = Vec::new();
        let mut complaints = Vec::new();
        for problem in Problem::all() {
            let known = solvers
                .iter()
                .map(|name| problem.solver_info(name).map(drop))
                .reduce(|a, b| a.or(b))
                .unwrap_or(Ok(()));
            match known.map_err(Into::into).and_then(|()| self.workloads(&Task::built_in(problem)))
            {
                Ok(generated) => workloads.extend(generated),
                Err(error) => complaints.push(error.to_string()),
            }
        }
        complaints.dedup();
        ensure!(!workloads.is_empty(), complaints.join("; and "));
        Ok(workloads)
    }

    pub(super) fn workloads(&self, task: &Arc<Task>) -> Result<Vec<Workload>> {
        let workload = |shape: Shape| {
            let generator = CaseGenerator::new(task, &shape, self.seed)?.within_memory();
            Ok(Workload {
                task: task.clone(),
                name: name(task, &shape),
                source: CaseOrigin::Generated(generator),
                unloaded: 0,
            })
        };
        self.shapes(task)?.into_iter().map(workload).collect()
    }

    /// The names of the workloads that the contest could not send.
    pub(super) fn beyond_contest(&self, task: &Arc<Task>) -> Vec<String> {
        let is_beyond = |shape: &Shape| {
            task.format
                .built_in()
                .filter(|_| task.generator.is_none())
                .is_some_and(|it| !shape.is_within_contest(it))
        };
        let shapes = self.shapes(task).unwrap_or_default().into_iter();
        shapes.filter(is_beyond).map(|shape| name(task, &shape)).collect()
    }

    fn shapes(&self, task: &Arc<Task>) -> Result<Vec<Shape>> {
        let mut shapes = Vec::new();
        for family in self.families(task)? {
            for size in steps(self.swept_sizes, self.shape.size) {
                for targets in steps(self.swept_targets, self.shape.targets) {
                    let families = if task.generator.is_some() {
                        self.shape.families.clone()
                    } else {
                        vec![family.clone()]
                    };
                    shapes.push(Shape { families, size, targets, ..self.shape });
                }
            }
        }
        Ok(shapes)
    }

    fn families(&self, task: &Arc<Task>) -> Result<Vec<String>> {
        if task.generator.is_some() {
            return Ok(vec![GENERATOR_WORKLOAD.to_owned()]);
        }
        if !self.shape.families.is_empty() {
            return Ok(self.shape.families.clone());
        }
        if !self.swept_sizes.is_empty() || !self.swept_targets.is_empty() {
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
fn name(task: &Arc<Task>, shape: &Shape) -> String {
    if task.generator.is_some() {
        let size = shape.size.map(|sizes| format!(" size {}", sizes.map(|size| size.width)));
        return format!("{GENERATOR_WORKLOAD}{}", size.unwrap_or_default());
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
