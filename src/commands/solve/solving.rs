//! Chooses the solvers of a run, solves and times the cases of a chunk, and then verifies and
//! checks their answers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::progress::CurrentCase;
use super::stopwatch::{Lap, Stopwatch};
use crate::grid::Grid;
use crate::input::Expectation;
use crate::input::parse::Diagnostic;
use crate::problem::{AUTO, Answer, BeyondLimits, Problem, Solver, SolverInfo};
use crate::results::{Outcome, Record};
use crate::support::deadline;
use crate::support::error::Error;
use crate::support::units::duration;

/// One worker's solvers and clock.
pub(super) struct CaseSolver<'s> {
    /// By problem. Each is built when it is first needed.
    solvers: Vec<Option<Result<Box<dyn Solver + 's>, Error>>>,
    stopwatch: Stopwatch,
    current: Arc<CurrentCase>,
    /// The text of the answer that is being checked.
    output: Vec<u8>,
}

impl<'s> CaseSolver<'s> {
    pub(super) fn new(current: Arc<CurrentCase>) -> Self {
        let solvers = Problem::all().map(|_| None).collect();
        Self { solvers, stopwatch: Stopwatch::new(), current, output: Vec::new() }
    }

    /// Completes the records of `parsed`.
    pub(super) fn solve_all(
        &mut self,
        choice: &SolverChoice<'s>,
        settings: &Settings,
        wants_times: bool,
        parsed: &mut ParsedCases,
    ) {
        let input = parsed.input;
        // All cases of an input are of one problem, and only the last can be a fault.
        let sound = parsed.cases.iter().take_while(|case| case.record.measures.is_some()).count();
        let cases = &mut parsed.cases[..sound];
        let Some(problem) = cases.first().and_then(|case| case.record.problem) else { return };
        let solver = match self.solvers[problem.index()]
            .get_or_insert_with(|| choice.build(problem))
        {
            Ok(solver) => solver.as_mut(),
            Err(lack) => {
                return cases.iter_mut().for_each(|case| fail(&mut case.record, lack.to_string()));
            }
        };

        let is_timed = wants_times || settings.time_limit.is_some() || settings.extra_attempts > 0;
        if is_timed {
            // Under a time limit, a preemption must be noticed even in the smallest chunk.
            let estimated_ns =
                if settings.time_limit.is_some() { u64::MAX } else { parsed.estimated_ns };
            self.stopwatch.start(choice.is_built_in(problem), estimated_ns);
        }
        for (case, grid) in cases.iter_mut().zip(&parsed.grids) {
            self.current.set(input, case.record.case);
            let answer = match is_timed {
                true => solve_timed(solver, grid, case, settings, &mut self.stopwatch),
                false => solver.solve(grid),
            };
            match answer {
                Ok(answer) => case.record.outcome = Outcome::Answered(answer),
                Err(refusal) => fail(&mut case.record, explain(&refusal, settings)),
            }
        }
        // This is a second loop so that the stopwatch runs straight from one case into the next.
        if settings.verify || settings.check {
            for (case, grid) in cases.iter_mut().zip(&parsed.grids) {
                self.current.set(input, case.record.case);
                self.confirm(problem, grid, case, settings);
            }
        }
        self.current.set(input, None);
    }

    /// Does `--verify` and `--check` for a case that has an answer.
    fn confirm(
        &mut self,
        problem: Problem,
        grid: &Grid,
        case: &mut ParsedCase,
        settings: &Settings,
    ) {
        let record = &mut case.record;
        let Some(answer) = record.answer() else { return };
        if settings.verify
            && let Err(fault) = verify(problem, grid, answer, settings.time_limit)
        {
            return fail(record, format!("verification failed: {fault}"));
        }
        if let Some(expectation) = &case.expectation {
            self.output.clear();
            record.write_answer(&mut self.output);
            let (check, complaint) = expectation.compare(&self.output, case.is_last);
            record.check = Some(check);
            record.diagnostic = complaint.map(|text| Diagnostic::general(text).into());
        }
    }
}

/// Solves a case as often as it takes to know its time, and enters that in its record.
#[inline]
fn solve_timed(
    solver: &mut dyn Solver,
    grid: &Grid,
    case: &mut ParsedCase,
    settings: &Settings,
    stopwatch: &mut Stopwatch,
) -> Result<Answer, BeyondLimits> {
    let mut attempt = |stopwatch: &mut Stopwatch| -> (Result<Answer, BeyondLimits>, Lap) {
        let answer = match settings.time_limit {
            Some(limit) => {
                deadline::until(stopwatch.lap_began().checked_add(limit), || solver.solve(grid))
            }
            None => solver.solve(grid),
        };
        (answer, stopwatch.lap())
    };
    let (mut answer, mut lap) = attempt(stopwatch);
    // The deadline is by the wall clock, so it can pass while the thread is not running. A case
    // that had less than half of its time gets one more attempt.
    if answer.as_ref().is_err_and(BeyondLimits::is_time_up)
        && settings.time_limit.is_some_and(|limit| lap.time < limit / 2)
    {
        (answer, lap) = attempt(stopwatch);
    }
    let mut time = lap.time;
    if answer.is_ok() {
        let is_retimed =
            settings.extra_attempts == 0 && stopwatch.wants_retiming(lap, case.estimated_ns);
        for _ in 0..settings.extra_attempts + u64::from(is_retimed) {
            let (again, lap) = attempt(stopwatch);
            if is_retimed {
                stopwatch.charge(lap);
            }
            if again.is_ok() {
                time = time.min(lap.time);
            }
        }
    }
    if let Some(measures) = &mut case.record.measures {
        measures.solve_ns = time.as_nanos() as u64;
    }
    // A solver looks at its deadline only now and then, so it may finish a little too late.
    match settings.time_limit {
        Some(limit) if answer.is_ok() && time >= limit => Err(deadline::TimeUp.into()),
        _ => answer,
    }
}

/// Replays a best plan under the literal rules, which has a time limit of its own.
fn verify(
    problem: Problem,
    grid: &Grid,
    answer: Answer,
    limit: Option<Duration>,
) -> Result<(), String> {
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    deadline::until(deadline, || match (problem.rules().replayed_answer(grid), limit) {
        (Ok(played), _) if played == answer => Ok(()),
        (Ok(played), _) => Err(format!("the solver says {answer}, and the plan {played}")),
        (Err(_), Some(limit)) if deadline::check().is_err() => Err(time_limit_message(limit)),
        (Err(fault), _) => Err(fault),
    })
}

fn explain(refusal: &BeyondLimits, settings: &Settings) -> String {
    match settings.time_limit.filter(|_| refusal.is_time_up()) {
        Some(limit) => refusal.followed_by_bounds(time_limit_message(limit)),
        None => refusal.to_string(),
    }
}

fn time_limit_message(limit: Duration) -> String {
    format!("reached the time limit of {}", duration(limit))
}

fn fail(record: &mut Record, message: String) {
    record.outcome = Outcome::Error;
    record.diagnostic = Some(Diagnostic::general(message).into());
}

type Build<'a> = Box<dyn Fn() -> Box<dyn Solver + 'a> + Sync + 'a>;

pub(super) struct SolverChoice<'a> {
    /// What the rows say if their problem is unknown, or has none of the named solvers.
    first_name: &'static str,
    /// By problem.
    chosen: Vec<Chosen<'a>>,
}

enum Chosen<'a> {
    Listed(&'static SolverInfo),
    Custom(Build<'a>),
    /// The chosen names are those of solvers that only other problems have.
    Lacking(Error),
}

impl Default for SolverChoice<'_> {
    fn default() -> Self {
        let chosen = Problem::all().map(|problem| Chosen::Listed(problem.auto())).collect();
        Self { first_name: AUTO, chosen }
    }
}

impl<'a> SolverChoice<'a> {
    /// Gives each problem one of `names`, and prefers a name that only it has. A name that is left
    /// over is refused, since whoever gave it expects it to run.
    pub(super) fn named(names: &[&'static str]) -> Result<Self> {
        let first_name = names.first().copied().unwrap_or(AUTO);
        let owners = |name| Problem::all().filter(move |problem| problem.solver_info(name).is_ok());
        let choose = |problem: Problem| {
            let own = names.iter().filter_map(|name| problem.solver_info(name).ok());
            let found = own.min_by_key(|info| owners(info.name).count());
            let found = found.map_or_else(|| problem.solver_info(first_name), Ok);
            found.map_or_else(Chosen::Lacking, Chosen::Listed)
        };
        let choice = Self { first_name, chosen: Problem::all().map(choose).collect() };
        for &name in names {
            if owners(name).all(|problem| choice.name(Some(problem)) != name)
                && let Some(problem) = owners(name).next()
            {
                let taken = choice.name(Some(problem));
                bail!(
                    "--solver takes one solver for each problem, and {problem} would have both \
                     {taken} and {name}"
                );
            }
        }
        Ok(choice)
    }

    pub(super) fn replace(
        &mut self,
        problem: Problem,
        build: impl Fn() -> Box<dyn Solver + 'a> + Sync + 'a,
    ) {
        self.chosen[problem.index()] = Chosen::Custom(Box::new(build));
    }

    /// The name in the rows of `problem`.
    #[inline]
    pub(super) fn name(&self, problem: Option<Problem>) -> &'static str {
        match problem.map(|problem| &self.chosen[problem.index()]) {
            Some(Chosen::Listed(info)) => info.name,
            _ => self.first_name,
        }
    }

    pub(super) fn build(&self, problem: Problem) -> Result<Box<dyn Solver + 'a>, Error> {
        match &self.chosen[problem.index()] {
            Chosen::Listed(info) => Ok(info.build()),
            Chosen::Custom(build) => Ok(build()),
            Chosen::Lacking(error) => Err(error.clone()),
        }
    }

    pub(super) fn is_built_in(&self, problem: Problem) -> bool {
        !matches!(self.chosen[problem.index()], Chosen::Custom(_))
    }

    /// Roughly the nanoseconds that `grid` takes. A solver that is not built in has no estimate of
    /// its own, and is taken to be like `auto`.
    #[inline]
    pub(super) fn estimated_ns(&self, problem: Problem, grid: &Grid) -> u64 {
        let info = match self.chosen[problem.index()] {
            Chosen::Listed(info) => info,
            Chosen::Custom(_) | Chosen::Lacking(_) => problem.auto(),
        };
        (info.estimated_ns)(grid)
    }
}

/// A case, or a fault in the place of one.
pub(super) struct ParsedCase {
    /// It has no answer yet.
    pub(super) record: Record,
    pub(super) estimated_ns: u64,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) expectation: Option<Expectation>,
    pub(super) is_last: bool,
}

/// What is done with each case.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    /// Overrides the guess of the problem.
    pub(crate) problem: Option<Problem>,
    pub(crate) check: bool,
    pub(crate) verify: bool,
    pub(crate) time_limit: Option<Duration>,
    /// How many more times it is solved after the first, to find its shortest time.
    pub(crate) extra_attempts: u64,
}

/// The cases of one chunk, between being read and being reported.
#[derive(Default)]
pub(super) struct ParsedCases {
    /// The number of their input.
    pub(super) input: usize,
    pub(super) cases: Vec<ParsedCase>,
    /// The grid of each case, and then spare ones whose memory is used again.
    pub(super) grids: Vec<Grid>,
    /// The estimated time to solve them all, in nanoseconds.
    pub(super) estimated_ns: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_that_ran_out_of_time_keeps_the_bounds_that_were_proved() {
        let refusal = BeyondLimits::from(deadline::TimeUp).with_bounds(212, 215, "second");
        let settings =
            Settings { time_limit: Some(Duration::from_millis(500)), ..Settings::default() };
        assert_eq!(
            explain(&refusal, &settings),
            "reached the time limit of 500 ms; the answer is between 212 and 215 seconds"
        );
    }
}
