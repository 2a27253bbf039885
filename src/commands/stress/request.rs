//! What a user asks of a stress run, and the defaults for what they leave open.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::case_source::CaseSource;
use super::diff_tester::DiffTester;
use super::oracle::Oracle;
use super::search::StressRun;
use crate::exec::contestant::Contestant;
use crate::exec::{AnyProblem, Tester, Tool};
use crate::grid::Size;
use crate::input::corpus::Input;
use crate::problem::AUTO;
use crate::testgen::{Enumeration, Shape};

/// How long a run takes if nothing else ends it.
const USUAL_TIME: Duration = Duration::from_secs(10);

const USUAL_EXHAUSTIVE_SIZE: Size = Size::new(3, 3);

/// No one case should use more than this part of a run's time, in a solver or in a reference.
const PARTS_OF_THE_TIME: u32 = 10;

/// A reference may always take this long.
const LEAST_REFERENCE_TIME: Duration = Duration::from_secs(1);

/// A reference that takes this many time limits on a tiny case has hung.
pub(super) const TIME_LIMITS_TO_HANG: u32 = 3;

pub(crate) struct StressRequest<'a> {
    pub(crate) problem: AnyProblem,
    /// The solvers that were named, if any.
    pub(crate) solvers: &'a [&'a str],
    pub(crate) programs: &'a [Tester],
    pub(crate) choice: CaseChoice,
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
}

/// Which cases to test.
pub(crate) enum CaseChoice {
    Random {
        shape: Shape,
        seed: u64,
    },
    /// Every grid up to a size.
    Exhaustive(Option<Size>),
    Files(Vec<Input>),
}

impl<'a> StressRequest<'a> {
    pub(crate) fn prepare(self) -> Result<StressRun<'a>> {
        let (contestants, has_programs) = (self.contestants()?, !self.programs.is_empty());
        let (problem, is_endless) =
            (&self.problem, matches!(self.choice, CaseChoice::Random { .. }));
        let ensure_sendable = |shape: &Shape| {
            ensure!(
                !has_programs
                    || problem.built_in().is_none_or(|problem| shape.is_within_contest(problem)),
                "a program gets only what the contest could send, and this shape is beyond its limits"
            );
            Ok(())
        };
        let source = match self.choice {
            CaseChoice::Random { shape, seed } => {
                ensure_sendable(&shape)?;
                CaseSource::random(problem, &shape, seed, has_programs)?
            }
            CaseChoice::Exhaustive(size) => {
                let built_in =
                    problem.built_in().context("--exhaustive needs a built-in problem")?;
                let size = size.unwrap_or(USUAL_EXHAUSTIVE_SIZE);
                let most_targets =
                    if has_programs { built_in.format().contest.targets } else { usize::MAX };
                CaseSource::exhaustive(
                    built_in,
                    Enumeration::up_to(size, most_targets)?,
                    has_programs,
                )
            }
            CaseChoice::Files(inputs) => CaseSource::Files(problem.clone(), inputs),
        };

        let time = self.time.or((is_endless && self.cases.is_none()).then_some(USUAL_TIME));
        let time_limit =
            self.programs.first().map_or(Duration::ZERO, |tester| tester.limits().time);
        let oracle = match source.generator() {
            Some(generator) => Oracle::new(
                time.map_or(time_limit, |time| time / PARTS_OF_THE_TIME).max(LEAST_REFERENCE_TIME),
                TIME_LIMITS_TO_HANG * time_limit.max(LEAST_REFERENCE_TIME),
                generator.smallest_size(),
            ),
            // These inputs were chosen by the user, so they are all worth waiting for.
            None => Oracle::new(Tool::USUAL_TIME, Tool::USUAL_TIME, Size::new(1, 1)),
        };
        // A solver that was asked for by name is given every case, however long it takes.
        let patience = time
            .filter(|_| self.solvers.is_empty())
            .map(|time| (time / PARTS_OF_THE_TIME).max(LEAST_REFERENCE_TIME / 4));
        let cases = self.cases.into_iter().chain(source.case_count()).min().unwrap_or(u64::MAX);
        Ok(StressRun { tester: DiffTester { contestants, oracle, patience }, source, cases, time })
    }

    /// Without names, all solvers play each other, but beside a program only the fastest plays.
    fn contestants(&self) -> Result<Vec<Contestant<'a>>> {
        let problem = match &self.problem {
            AnyProblem::BuiltIn(problem) => *problem,
            AnyProblem::Own(own) => {
                ensure!(
                    self.solvers.is_empty(),
                    "{} has no solvers; test a program with --exec",
                    self.problem
                );
                ensure!(!self.programs.is_empty(), "say which program to test with --exec");
                own.reference()?;
                return Ok(self.programs.iter().map(Contestant::Program).collect());
            }
        };
        let names = match (self.solvers, self.programs) {
            ([], []) => problem.solvers().collect(),
            ([], _) => vec![AUTO],
            (named, _) => named.to_vec(),
        };
        Ok(Contestant::line_up(problem, &names, self.programs)?)
    }
}
