//! Decides which generated workloads a benchmark has: one for each family and step of a sweep.

use anyhow::{Result, ensure};

use super::workload::Workload;
use crate::exec::AnyProblem;
use crate::generators::Sizing;
use crate::grid::Size;
use crate::problem::Problem;
use crate::support::bounds::Bounds;
use crate::support::units::counted;
use crate::testgen::{AnyGenerator, Shape};

/// Runs are meant to be compared, so by default they all have the same cases.
pub(crate) const USUAL_SEED: u64 = 1;

/// The family of a sweep that names none.
const SWEPT_FAMILY: &str = "noise";

pub(crate) struct GenerationPlan<'a> {
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) swept_sizes: &'a [Size],
    pub(crate) swept_targets: &'a [usize],
}

impl GenerationPlan<'_> {
    /// The workloads of every problem that has these `solvers` and can take this shape.
    pub(crate) fn workloads_of_any_problem(&self, solvers: &[&str]) -> Result<Vec<Workload>> {
        let (mut workloads, mut complaints) = (Vec::new(), Vec::new());
        for problem in Problem::all() {
            let known = solvers.iter().try_for_each(|name| problem.solver_info(name).map(drop));
            match known
                .map_err(Into::into)
                .and_then(|()| self.workloads(&AnyProblem::BuiltIn(problem)))
            {
                Ok(generated) => workloads.extend(generated),
                Err(error) => complaints.push(error.to_string()),
            }
        }
        complaints.dedup();
        ensure!(!workloads.is_empty(), complaints.join("; and "));
        Ok(workloads)
    }

    pub(crate) fn workloads(&self, problem: &AnyProblem) -> Result<Vec<Workload>> {
        let workload = |shape: Shape| {
            let generator = AnyGenerator::new(problem, &shape, self.seed)?;
            Ok(Workload::generated(name(problem, &shape), generator))
        };
        self.shapes(problem)?.into_iter().map(workload).collect()
    }

    /// The names of the workloads that the contest could not send.
    pub(crate) fn beyond_contest(&self, problem: &AnyProblem) -> Vec<String> {
        let is_beyond =
            |shape: &Shape| problem.built_in().is_some_and(|it| !shape.is_within_contest(it));
        let shapes = self.shapes(problem).unwrap_or_default().into_iter();
        shapes.filter(is_beyond).map(|shape| name(problem, &shape)).collect()
    }

    fn shapes(&self, problem: &AnyProblem) -> Result<Vec<Shape>> {
        let mut shapes = Vec::new();
        for family in self.families(problem)? {
            for size in steps(self.swept_sizes, self.shape.size) {
                for targets in steps(self.swept_targets, self.shape.targets) {
                    let families = vec![family.clone()];
                    shapes.push(Shape { families, size, targets, ..self.shape });
                }
            }
        }
        Ok(shapes)
    }

    fn families(&self, problem: &AnyProblem) -> Result<Vec<String>> {
        if !self.shape.families.is_empty() {
            return Ok(self.shape.families.clone());
        }
        if !self.swept_sizes.is_empty() || !self.swept_targets.is_empty() {
            return Ok(vec![SWEPT_FAMILY.to_owned()]);
        }
        let mut families = AnyGenerator::new(problem, &self.shape, self.seed)?.families().to_vec();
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
/// `report` finds the steps of a sweep in these names.
fn name(problem: &AnyProblem, shape: &Shape) -> String {
    let noun = problem.built_in().map_or("target", |problem| problem.format().target_noun);
    let mut words = shape.families.clone();
    words.extend(shape.size.map(|size| size.to_string()));
    words.extend(shape.targets.map(|counts| match counts.only() {
        Some(count) => counted(count as u64, noun),
        None => format!("{counts} {noun}s"),
    }));
    words.extend(shape.density.map(|share| format!("density {share}")));
    words.join(" ")
}
