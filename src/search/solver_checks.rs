//! Tests the solvers of a built-in problem on a case.
//!
//! Their answers are compared. Further checks need no second solver: replaying a plan, and the
//! metamorphic checks, which change the grid in a way whose effect on the answer is known.

use std::time::Duration;

use super::batch::{CheckLevel, StressCounts};
use super::failure::FailureKind;
use crate::generators::StableRng;
use crate::grid::{Cell, Grid, Symmetry};
use crate::problem::{AUTO, Answer, Problem, REFERENCE};
use crate::support::deadline;
use crate::task::{NoAnswer, ReadySolver, SolverFactory, caught};

/// The estimated nanoseconds that the `reference` solver may take for a case.
const DEFAULT_BUDGET: u64 = 250_000;
const FULL_BUDGET: u64 = 50_000_000;

/// A thorough check removes up to this many walls, one at a time.
const WALLS_TRIED: usize = 16;

/// `reference` can take many seconds at full size, so it plays only where it is quick.
pub(crate) fn is_affordable(solver: SolverFactory, grid: &Grid, check_level: CheckLevel) -> bool {
    let budget = if check_level == CheckLevel::Full { FULL_BUDGET } else { DEFAULT_BUDGET };
    solver.name != REFERENCE || (solver.estimated_ns)(grid) <= budget
}

/// The solvers among the contestants. They are built once for a batch, and keep their state.
pub(super) struct SolverChecks<'a> {
    pub(super) problem: Problem,
    /// Each with its place among all contestants.
    pub(super) solvers: Vec<(usize, SolverFactory<'a>, ReadySolver)>,
    pub(super) has_programs: bool,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(super) max_case_time: Option<Duration>,
    /// If there is one, only this fault is looked for, and that thoroughly.
    pub(super) focus: Option<&'a FailureKind>,
}

/// Why the checks of a case did not pass.
pub(super) enum Interruption {
    Failure(FailureKind, String),
    TimeUp,
}

impl SolverChecks<'_> {
    pub(super) fn check(
        &mut self,
        grid: &Grid,
        check_level: CheckLevel,
        counts: &mut StressCounts,
    ) -> Result<(), Interruption> {
        let mut first = None;
        let mut is_compared = false;
        for &mut (index, factory, ref mut solver) in &mut self.solvers {
            let name = factory.name;
            let own_counts = &mut counts.contestants[index];
            if !is_affordable(factory, grid, check_level) {
                continue;
            }
            let estimate = || Duration::from_nanos((factory.estimated_ns)(grid));
            if name != AUTO && self.max_case_time.is_some_and(|time| estimate() > time) {
                own_counts.spared += 1;
                continue;
            }
            let answer = match solver.solve(grid) {
                Ok(answer) => answer,
                Err(NoAnswer::Refused(_)) => continue,
                Err(NoAnswer::TimeUp) => {
                    own_counts.ran_out_of_time = true;
                    return Err(Interruption::TimeUp);
                }
                Err(NoAnswer::Panicked(panic)) => {
                    let message = format!("{name} {panic}");
                    return Err(Interruption::Failure(FailureKind::Panic(index), message));
                }
            };
            own_counts.answered += 1;
            is_compared = first.is_some();
            let claim = first.get_or_insert(Claim { index, solver: factory, grid, answer });
            if claim.answer != answer {
                let kind = FailureKind::Disagreement(claim.index, index);
                return Err(claim.fault(kind, &format!("and {name} says {answer}")));
            }
        }
        // Where nobody else could answer, the plan is all that there is to check against.
        let is_alone = !is_compared && !self.has_programs;
        let examined = first.filter(|_| check_level != CheckLevel::Answers || is_alone);
        if let Some(claim) = &examined {
            self.examine(claim)?;
            counts.examined += 1;
        }
        counts.checked += u64::from(is_compared || examined.is_some());
        Ok(())
    }

    /// Makes the checks that need no second solver.
    fn examine(&self, claim: &Claim) -> Result<(), Interruption> {
        let is_thorough = self.focus.is_some();
        let examine = |kind, check: &dyn Fn() -> Option<String>| {
            let objection = self.focus.is_none_or(|focus| *focus == kind).then(check).flatten();
            // A check that was cut short says nothing about the solver, whatever it returned.
            deadline::check().or(Err(Interruption::TimeUp))?;
            objection.map_or(Ok(()), |words| Err(claim.fault(kind, &format!("but {words}"))))
        };
        examine(FailureKind::Plan(claim.index), &|| claim.check_plan(self.problem))?;
        examine(FailureKind::Turning(claim.index), &|| claim.check_turning(is_thorough))?;
        examine(FailureKind::WallRemoval(claim.index), &|| claim.check_wall_removal(is_thorough))
    }
}

/// A solver's answer to a case. Each check gives an objection to it, if there is one. A thorough
/// check tries many variations of the grid, and another only one.
struct Claim<'a> {
    /// The solver's place among all contestants.
    index: usize,
    solver: SolverFactory<'a>,
    grid: &'a Grid,
    answer: Answer,
}

impl Claim<'_> {
    fn fault(&self, kind: FailureKind, objection: &str) -> Interruption {
        Interruption::Failure(
            kind,
            format!("{} says {}, {objection}", self.solver.name, self.answer),
        )
    }

    /// The best plan, played by the literal rules, achieves the answer.
    fn check_plan(&self, problem: Problem) -> Option<String> {
        match caught(|| problem.rules().replayed_answer(self.grid)).flatten() {
            Ok(played) => (played != self.answer).then(|| format!("the best plan gives {played}")),
            Err(fault) => Some(fault),
        }
    }

    /// Turning or mirroring the grid keeps the cost.
    fn check_turning(&self, is_thorough: bool) -> Option<String> {
        let symmetries = &Symmetry::ALL[1..];
        let count = if is_thorough { symmetries.len() } else { 1 };
        self.rng().sample(symmetries.len(), count).find_map(|index| {
            let turned = symmetries[index].of_grid(self.grid);
            let other = self.differs(&turned, |other| other.cost() != self.answer.cost())?;
            Some(format!("{other} when the grid is {}", symmetries[index].name()))
        })
    }

    /// Removing a wall never raises the cost.
    fn check_wall_removal(&self, is_thorough: bool) -> Option<String> {
        let cost = |answer: Answer| answer.cost().unwrap_or(u32::MAX);
        let walls = self.grid.open_bits().inverted();
        self.rng().cells(&walls, if is_thorough { WALLS_TRIED } else { 1 }).find_map(|wall| {
            let mut opened = self.grid.clone();
            opened.set(wall, Cell::Floor);
            let other = self.differs(&opened, |other| cost(other) > cost(self.answer))?;
            Some(format!("{other} without the wall at {wall}"))
        })
    }

    /// What the solver makes of `variation`, if that `is_wrong` or a panic.
    fn differs(&self, variation: &Grid, is_wrong: impl Fn(Answer) -> bool) -> Option<String> {
        match self.solver.build().solve(variation) {
            Ok(answer) => is_wrong(answer).then(|| answer.to_string()),
            Err(NoAnswer::Panicked(panic)) => Some(panic),
            Err(_) => None,
        }
    }

    /// The grid alone decides which variation is tried, so that a failure can be repeated.
    fn rng(&self) -> StableRng {
        let start = self.grid.index(self.grid.start());
        StableRng::new(self.grid.open_bits().count() as u64, start as u64)
    }
}
