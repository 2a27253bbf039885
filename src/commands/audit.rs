//! Finds out which known mistakes a corpus lets through, and which edges it lacks.

use anyhow::Result;

use crate::input::corpus::{Diagnostics, Input};
use crate::problem::Problem;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::sync::Locked;
use crate::testgen::Coverage;

/// What a corpus achieves for one problem.
pub(crate) struct Audit {
    pub(crate) problem: Problem,
    pub(crate) files: u64,
    pub(crate) cases: u64,
    pub(crate) coverage: Coverage,
    /// Each mistake that is caught, with the file by which it is.
    pub(crate) catches: Vec<(&'static str, String)>,
}

/// An audit for each problem that occurs. `report` hears of each input in turn.
pub(crate) fn audit(
    inputs: &[Input],
    forced: Option<Problem>,
    jobs: usize,
    mut report: impl FnMut(&Input, &Diagnostics) + Send,
) -> Result<Vec<Audit>> {
    let new = |problem| Audit {
        problem,
        files: 0,
        cases: 0,
        coverage: Coverage::none(problem),
        catches: Vec::new(),
    };
    let audits = Locked::new(Problem::all().map(new).collect::<Vec<_>>());
    let examine = |(): &mut (), index: usize| {
        let (mut file, mut cases) = (None, 0);
        let diagnostics = inputs[index].read_cases(forced, |problem, grid| {
            // Only earlier files have counted so far, so what they settled needs no second look.
            let (_, solver, coverage) = file.get_or_insert_with(|| {
                (problem, problem.auto().build(), audits.lock()[problem.index()].coverage.clone())
            });
            cases += 1;
            solver.solve(grid).into_iter().for_each(|right| coverage.add(cases, grid, right));
            Flow::Continue(())
        });
        (&inputs[index], diagnostics, cases, file.map(|(problem, _, coverage)| (problem, coverage)))
    };
    let pipeline = Pipeline { jobs, sources: inputs.len(), window: 16 * jobs };
    pipeline.map(
        || (),
        examine,
        |(input, diagnostics, cases, file)| {
            report(input, &diagnostics);
            if let Some((problem, coverage)) = file {
                audits.lock()[problem.index()].add(input, cases, &coverage);
            }
            Ok(Flow::Continue(()))
        },
    )?;
    Ok(audits.into_inner().into_iter().filter(|audit| audit.files > 0).collect())
}

impl Audit {
    fn add(&mut self, input: &Input, cases: u64, coverage: &Coverage) {
        let before: Vec<_> = self.coverage.survivors().map(|mistake| mistake.name).collect();
        self.coverage.merge(coverage);
        let is_caught = |name: &&str| self.coverage.survivors().all(|left| left.name != *name);
        let caught = before.into_iter().filter(is_caught);
        self.catches.extend(caught.map(|name| (name, input.name().into_owned())));
        self.files += 1;
        self.cases += cases;
    }
}
