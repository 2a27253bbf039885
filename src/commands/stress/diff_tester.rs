//! Plays one batch of cases, and finds its first fault.

use anyhow::Result;

use super::case_source::{Case, CheckLevel};
use super::fault::{Failure, Fault};
use super::metamorphic::Claim;
use super::panics::caught;
use crate::exec::contestant::Contestant;
use crate::exec::{Execution, Ruling, Test, TestResult, Tester, Verdict};
use crate::grid::Grid;
use crate::problem::Problem;
use crate::problem::{Answer, REFERENCE, Solver, SolverInfo};

/// The estimated nanoseconds that the reference solver may take for a case.
const USUAL_BUDGET: u64 = 250_000;
pub(super) const FULL_BUDGET: u64 = 50_000_000;

pub(crate) struct DiffTester<'a> {
    pub(crate) problem: Problem,
    pub(crate) contestants: Vec<Contestant<'a>>,
}

/// How much was checked.
pub(crate) struct Tally {
    pub(crate) cases: u64,
    /// By contestant, the cases that it answered.
    pub(crate) seen: Vec<u64>,
    /// The cases whose plan and relations were checked.
    pub(crate) examined: u64,
}

pub(super) struct Round {
    pub(super) tally: Tally,
    pub(super) failure: Option<Failure>,
    /// The right answers, and what the last program to play did.
    pub(super) transcript: Option<(Vec<Answer>, Execution)>,
}

struct Player {
    index: usize,
    info: &'static SolverInfo,
    solver: Box<dyn Solver>,
}

impl DiffTester<'_> {
    pub(crate) fn has_programs(&self) -> bool {
        self.contestants.iter().any(|contestant| contestant.is_program())
    }

    /// With a `focus`, only that fault is looked for.
    pub(super) fn play(
        &self,
        cases: impl Iterator<Item = Case>,
        focus: Option<&Fault>,
    ) -> Result<Round> {
        let (mut players, mut programs) = (Vec::new(), Vec::new());
        for (index, &contestant) in self.contestants.iter().enumerate() {
            match contestant {
                _ if focus.is_some_and(|fault| !fault.involves(index)) => {}
                Contestant::Solver(info) => {
                    players.push(Player { index, info, solver: info.build() })
                }
                Contestant::Program(tester) => programs.push((index, tester)),
            }
        }
        let mut round =
            Round { tally: Tally::new(self.contestants.len()), failure: None, transcript: None };
        let mut grids = Vec::new();
        for case in cases {
            round.tally.cases += 1;
            let examined = self.examine(&case, &mut players, focus, &mut round.tally);
            grids.push(case.grid);
            if let Err((fault, message)) = examined {
                round.failure = Some(Failure { fault, culprit: grids.len() - 1, grids, message });
                return Ok(round);
            }
        }
        for (index, tester) in programs.into_iter().filter(|_| round.tally.cases > 0) {
            let (right, run, ruling) = self.run(tester, &grids)?;
            let fault = Fault::Program(index, ruling.kind());
            round.tally.seen[index] += round.tally.cases;
            round.transcript = Some((right, run));
            if ruling.verdict != Verdict::Accepted {
                let message = format!(
                    "{} gets {}: {}",
                    tester.program(),
                    ruling.verdict.name(),
                    ruling.message
                );
                let culprit = ruling.case.unwrap_or(1).min(grids.len()) - 1;
                round.failure = Some(Failure { fault, grids, culprit, message });
                break;
            }
        }
        Ok(round)
    }

    pub(super) fn run(
        &self,
        tester: &Tester,
        grids: &[Grid],
    ) -> Result<(Vec<Answer>, Execution, Ruling)> {
        let right = self.problem.answers(grids)?;
        let TestResult { execution, ruling } =
            tester.test(&Test::of(self.problem, grids, &right))?;
        Ok((right, execution, ruling))
    }

    fn examine(
        &self,
        Case { grid, check_level }: &Case,
        players: &mut [Player],
        focus: Option<&Fault>,
        tally: &mut Tally,
    ) -> Result<(), (Fault, String)> {
        let budget = if *check_level == CheckLevel::Full { FULL_BUDGET } else { USUAL_BUDGET };
        let mut first: Option<(usize, Claim)> = None;
        for &mut Player { index, info, ref mut solver } in players {
            if !can_afford(info, grid, budget) {
                continue;
            }
            let panicked = |panic| (Fault::Panic(index), format!("{} {panic}", info.name));
            let Ok(answer) = caught(|| solver.solve(grid)).map_err(panicked)? else { continue };
            tally.seen[index] += 1;
            let is_thorough = focus.is_some();
            let (other, claim) =
                first.get_or_insert((index, Claim { solver: info, grid, answer, is_thorough }));
            if claim.answer != answer {
                let (name, other_name) = (info.name, claim.solver.name);
                let message =
                    format!("{other_name} says {}, and {name} says {answer}", claim.answer);
                return Err((Fault::Disagreement(*other, index), message));
            }
        }
        let Some((index, claim)) = first.filter(|_| *check_level > CheckLevel::Answers) else {
            return Ok(());
        };
        tally.examined += 1;
        let check = |fault: Fault, complaint: &dyn Fn() -> Option<String>| match focus
            .is_none_or(|focus| *focus == fault)
            .then(complaint)
            .flatten()
        {
            Some(complaint) => Err((fault, format!("{} {complaint}", claim.solver.name))),
            None => Ok(()),
        };
        check(Fault::Plan(index), &|| claim.check_plan(self.problem))?;
        check(Fault::Turning(index), &|| claim.check_turning())?;
        check(Fault::WallRemoval(index), &|| claim.check_wall_removal())
    }
}

pub(super) fn can_afford(solver: &SolverInfo, grid: &Grid, budget: u64) -> bool {
    solver.name != REFERENCE || (solver.effort)(grid) <= budget
}

impl Tally {
    pub(super) fn new(contestants: usize) -> Self {
        Self { cases: 0, seen: vec![0; contestants], examined: 0 }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.cases += other.cases;
        self.examined += other.examined;
        self.seen.iter_mut().zip(&other.seen).for_each(|(ours, theirs)| *ours += theirs);
    }
}
