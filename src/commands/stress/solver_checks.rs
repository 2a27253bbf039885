//! Has the solvers answer one case of a built-in problem, and checks their answers.

use std::time::Duration;

use super::case_source::CheckLevel;
use super::counts::StressCounts;
use super::fault::Fault;
use super::metamorphic::Claim;
use super::panics::caught;
use crate::exec::contestant::SolverFactory;
use crate::grid::Grid;
use crate::problem::{AUTO, Problem, REFERENCE, Solver};
use crate::support::deadline;

/// The estimated nanoseconds that the `reference` solver may take for a case.
const USUAL_BUDGET: u64 = 250_000;
const FULL_BUDGET: u64 = 50_000_000;

/// The solvers among the contestants. They are built once for a batch, and keep their state.
pub(super) struct SolverChecks<'a> {
    pub(super) problem: Problem,
    /// Each one's place among all contestants.
    pub(super) solvers: Vec<(usize, SolverFactory<'a>, Box<dyn Solver>)>,
    /// A solver is left out of a case that would probably take it longer than this.
    pub(super) patience: Option<Duration>,
    /// If there is one, only this fault is looked for, and that thoroughly.
    pub(super) focus: Option<&'a Fault>,
}

/// Why the checks of a case did not pass.
pub(super) enum Interruption {
    Fault(Fault, String),
    TimeUp,
}

impl SolverChecks<'_> {
    pub(super) fn check(
        &mut self,
        grid: &Grid,
        check_level: CheckLevel,
        counts: &mut StressCounts,
    ) -> Result<(), Interruption> {
        let mut first: Option<(usize, Claim)> = None;
        let mut is_compared = false;
        for &mut (index, factory, ref mut solver) in &mut self.solvers {
            let (name, own_counts) = (factory.name, &mut counts.contestants[index]);
            if !is_affordable(factory, grid, check_level) {
                continue;
            }
            if self
                .patience
                .is_some_and(|patience| name != AUTO && effort(factory, grid) > patience)
            {
                own_counts.spared += 1;
                continue;
            }
            let answer = match caught(|| solver.solve(grid)) {
                Ok(Ok(answer)) => answer,
                Ok(Err(refusal)) if refusal.is_time_up() => {
                    own_counts.ran_out_of_time = true;
                    return Err(Interruption::TimeUp);
                }
                Ok(Err(_)) => continue,
                Err(panic) => {
                    return Err(Interruption::Fault(
                        Fault::Panic(index),
                        format!("{name} {panic}"),
                    ));
                }
            };
            own_counts.answered += 1;
            is_compared = first.is_some();
            let is_thorough = self.focus.is_some();
            let (other, claim) =
                first.get_or_insert((index, Claim { solver: factory, grid, answer, is_thorough }));
            if claim.answer != answer {
                let message = format!(
                    "{} says {}, and {name} says {answer}",
                    claim.solver.name, claim.answer
                );
                return Err(Interruption::Fault(Fault::Disagreement(*other, index), message));
            }
        }
        counts.compared += u64::from(is_compared);
        // Where nobody else could answer, the plan is all that there is to check against.
        let is_alone = !is_compared && self.solvers.len() > 1;
        if let Some((index, claim)) =
            first.filter(|_| check_level > CheckLevel::Answers || is_alone)
        {
            self.examine(Fault::Plan(index), &claim, |claim| claim.check_plan(self.problem))?;
            self.examine(Fault::Turning(index), &claim, Claim::check_turning)?;
            self.examine(Fault::WallRemoval(index), &claim, Claim::check_wall_removal)?;
            counts.examined += 1;
        }
        Ok(())
    }

    fn examine<'c>(
        &self,
        fault: Fault,
        claim: &Claim<'c>,
        check: impl Fn(&Claim<'c>) -> Option<String>,
    ) -> Result<(), Interruption> {
        let complaint =
            self.focus.is_none_or(|focus| *focus == fault).then(|| check(claim)).flatten();
        // A check that was cut short says nothing about the solver, whatever it returned.
        deadline::check().or(Err(Interruption::TimeUp))?;
        complaint.map_or(Ok(()), |complaint| {
            Err(Interruption::Fault(fault, format!("{} {complaint}", claim.solver.name)))
        })
    }
}

/// `reference` can take many seconds at full size, so it plays only where it is quick.
pub(super) fn is_affordable(solver: SolverFactory, grid: &Grid, check_level: CheckLevel) -> bool {
    let budget = if check_level == CheckLevel::Full { FULL_BUDGET } else { USUAL_BUDGET };
    solver.name != REFERENCE || effort(solver, grid) <= Duration::from_nanos(budget)
}

fn effort(solver: SolverFactory, grid: &Grid) -> Duration {
    Duration::from_nanos((solver.effort)(grid))
}
