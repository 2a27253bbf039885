//! Rates a test set by mutation testing: which known mistakes it lets through. It also finds the
//! edge cases that the set lacks, and the inputs that it has twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use parking_lot::Mutex;
use twox_hash::XxHash3_128;

use crate::input::corpus::{Diagnostics, Input};
use crate::problem::Problem;
use crate::support::pipeline::{Flow, Pipeline};
use crate::testgen::Coverage;

/// What a corpus achieves for one problem.
pub(crate) struct Audit<'a> {
    pub(crate) problem: Problem,
    pub(crate) files: u64,
    pub(crate) cases: u64,
    pub(crate) coverage: Coverage,
    /// Each mistake that is caught, with the first input that catches it.
    pub(crate) catches: Vec<(&'static str, &'a Input)>,
    /// Each input that has the same cases as an earlier one, followed by that one.
    pub(crate) identical: Vec<[&'a Input; 2]>,
    first_with_hash: HashMap<u128, &'a Input>,
}

/// What one input contributes.
struct InputAudit {
    problem: Problem,
    cases: u64,
    coverage: Coverage,
    /// A hash of its cases in the exact form, so that line ends and compression make no difference.
    hash: u128,
}

/// An audit for each problem that occurs. `report` is called for each input, in their order.
pub(crate) fn audit(
    inputs: &[Input],
    forced: Option<Problem>,
    jobs: usize,
    mut report: impl FnMut(&Input, &Diagnostics) + Send,
) -> Result<Vec<Audit<'_>>> {
    let audits = Mutex::new(Problem::all().map(Audit::new).collect::<Vec<_>>());
    let examine = |text: &mut Vec<u8>, index: usize| {
        let mut state = None;
        let diagnostics = inputs[index].read_cases(forced, |problem, grid| {
            let (solver, found) = state.get_or_insert_with(|| {
                // A mistake that an earlier input has caught need not be tried again.
                let coverage = audits.lock()[problem.index()].coverage.clone();
                (problem.auto().build(), InputAudit { problem, cases: 0, coverage, hash: 0 })
            });
            found.cases += 1;
            if let Ok(right) = solver.solve(grid) {
                found.coverage.add(found.cases, grid, right);
            }
            text.clear();
            text.extend(found.hash.to_le_bytes());
            problem.format().write_case(grid, text);
            found.hash = XxHash3_128::oneshot(text);
            Flow::Continue(())
        });
        (&inputs[index], diagnostics, state.map(|(_, found)| found))
    };
    let pipeline = Pipeline { jobs, sources: inputs.len(), window: 16 * jobs };
    pipeline.map(Vec::new, examine, |(input, diagnostics, found)| {
        report(input, &diagnostics);
        if let Some(found) = found {
            let audit = &mut audits.lock()[found.problem.index()];
            audit.add(input, &found);
            if diagnostics.fault.is_none() {
                audit.note_contents(input, found.hash);
            }
        }
        Ok(Flow::Continue(()))
    })?;
    Ok(audits.into_inner().into_iter().filter(|audit| audit.files > 0).collect())
}

impl<'a> Audit<'a> {
    fn new(problem: Problem) -> Self {
        Self {
            problem,
            files: 0,
            cases: 0,
            coverage: Coverage::none(problem),
            catches: Vec::new(),
            identical: Vec::new(),
            first_with_hash: HashMap::new(),
        }
    }

    fn add(&mut self, input: &'a Input, found: &InputAudit) {
        let before: Vec<_> = self.coverage.survivors().map(|mistake| mistake.name).collect();
        self.coverage.merge(&found.coverage);
        let is_caught = |name: &&str| self.coverage.survivors().all(|left| left.name != *name);
        let caught = before.into_iter().filter(is_caught);
        self.catches.extend(caught.map(|name| (name, input)));
        self.files += 1;
        self.cases += found.cases;
    }

    fn note_contents(&mut self, input: &'a Input, hash: u128) {
        match self.first_with_hash.entry(hash) {
            Entry::Occupied(first) => self.identical.push([input, first.get()]),
            Entry::Vacant(place) => _ = place.insert(input),
        }
    }
}
