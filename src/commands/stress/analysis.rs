//! Looks into a failure: shrinks it, hears every contestant, and names a program's mistake.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Stress;
use super::case_source::{Case, CheckLevel};
use super::diff_tester::{FULL_BUDGET, can_afford};
use super::fault::{Failure, Fault};
use super::panics::caught;
use crate::exec::contestant::Contestant;
use crate::exec::verdict::quoted;
use crate::exec::{ExitReason, MistakeMatcher, Verdict};
use crate::grid::Grid;
use crate::input::parse::answers_in;
use crate::problem::{Mistake, SolverInfo};
use crate::testgen::shrink;

/// One wrong answer can fit a mistake by chance, so a suspect must also fit up to this many
/// further batches, or as many as take this long.
const CONFIRMING_BATCHES: u64 = 200;
const CONFIRMING_TIME: Duration = Duration::from_secs(3);

pub(crate) struct FailureAnalysis<'a> {
    stress: &'a Stress<'a>,
    /// The smallest one so far.
    pub(crate) failure: Failure,
    matcher: MistakeMatcher,
}

impl<'a> FailureAnalysis<'a> {
    pub(crate) fn new(stress: &'a Stress<'a>, failure: Failure) -> Self {
        let mut matcher = MistakeMatcher::all(stress.tester.problem);
        if let Fault::Program(index, kind) = &failure.fault
            && let Contestant::Program(tester) = stress.tester.contestants[*index]
            && kind.verdict == Verdict::WrongAnswer
        {
            matcher = tester.mistake_matcher(stress.tester.problem);
        } else {
            matcher.dismiss();
        }
        Self { stress, failure, matcher }
    }

    /// Shrinks until no step helps, which gives true, or until `budget` is spent.
    pub(crate) fn shrink(&mut self, budget: Duration) -> Result<bool> {
        let deadline = Instant::now().checked_add(budget);
        let (grids, culprit) = (self.failure.grids.clone(), self.failure.culprit);
        shrink(grids, culprit, deadline, |candidate| {
            let failure =
                self.replay(candidate)?.filter(|failure| failure.fault == self.failure.fault);
            Ok(failure.map(|failure| self.failure = failure).is_some())
        })
    }

    /// The known mistakes that fit all that the program has printed. It failed in `batch`.
    pub(crate) fn diagnose(&mut self, batch: u64) -> Result<Vec<&'static Mistake>> {
        let stress = self.stress;
        let grids_of = |batch| stress.batch(batch).map(|case| case.grid).collect::<Vec<_>>();
        let began = Instant::now();
        for later in batch..=batch + CONFIRMING_BATCHES {
            let grids = grids_of(later);
            if !self.has_suspects()
                || grids.is_empty()
                || later > batch && began.elapsed() > CONFIRMING_TIME
            {
                break;
            }
            self.replay(&grids)?;
        }
        for earlier in 0..batch {
            if !self.has_suspects() {
                break;
            }
            let grids = grids_of(earlier);
            let right = stress.tester.problem.answers(&grids)?;
            self.matcher.observe(&grids, &right, &stress.tester.problem.outputs(&right));
        }
        Ok(self.matcher.culprits())
    }

    /// What each contestant makes of the grid on which the failure shows.
    pub(crate) fn statements(&self) -> Result<Vec<(&'a str, String)>> {
        let (tester, Failure { grids, culprit, .. }) = (&self.stress.tester, &self.failure);
        let mut statements = Vec::new();
        for &contestant in &tester.contestants {
            let statement = match contestant {
                Contestant::Solver(info) => solver_statement(info, &grids[..=*culprit]),
                Contestant::Program(program) => match tester.run(program, grids)? {
                    (_, run, _) if run.exit_reason == ExitReason::Finished => {
                        format!(
                            "prints {}",
                            quoted(answers_in(tester.problem, &run.stdout).nth(*culprit))
                        )
                    }
                    (.., ruling) => ruling.message,
                },
            };
            statements.push((contestant.name(), statement));
        }
        Ok(statements)
    }

    fn has_suspects(&self) -> bool {
        self.matcher.remaining().next().is_some()
    }

    /// Plays `grids` among those who are involved, and notes what a program prints.
    fn replay(&mut self, grids: &[Grid]) -> Result<Option<Failure>> {
        let cases =
            grids.iter().map(|grid| Case { grid: grid.clone(), check_level: CheckLevel::Full });
        let round = self.stress.tester.play(cases, Some(&self.failure.fault))?;
        match round.transcript {
            Some((right, run)) if run.exit_reason == ExitReason::Finished => {
                self.matcher.observe(grids, &right, &run.stdout);
            }
            _ => self.matcher.dismiss(),
        }
        Ok(round.failure)
    }
}

/// The answer to the last of `grids`, from a solver that has seen the others.
fn solver_statement(info: &SolverInfo, grids: &[Grid]) -> String {
    let mut solver = info.build();
    grids.iter().fold(String::new(), |_, grid| {
        match can_afford(info, grid, FULL_BUDGET).then(|| caught(|| solver.solve(grid))) {
            None => "would take too long".to_owned(),
            Some(Ok(Ok(answer))) => format!("says {answer}"),
            Some(Ok(Err(refusal))) => refusal.to_string(),
            Some(Err(panic)) => panic,
        }
    })
}
