//! What each contestant makes of a failing input, in a few words.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::case_source::CheckLevel;
use super::diff_tester::{DiffTester, run_program};
use super::fault::{Failure, ProgramRun};
use super::panics::caught;
use super::solver_checks::is_affordable;
use crate::exec::contestant::{Contestant, SolverFactory};
use crate::exec::{ExitReason, quoted};
use crate::grid::Grid;
use crate::input::parse::answers_in;
use crate::support::deadline;

/// A solver that takes longer than this over the failing input is not waited for.
const SOLVER_TIME: Duration = Duration::from_secs(2);

/// Each contestant's name with its statement, after that of a user's reference.
pub(super) fn statements(tester: &DiffTester, failure: &Failure) -> Result<Vec<(String, String)>> {
    let (cases, mut statements) = (&failure.cases, Vec::new());
    let expected = failure.run.as_ref().and_then(|run| run.expected.as_deref());
    if let Some(expected) = expected.filter(|_| cases.built_in().is_none()) {
        statements.push(("expected".to_owned(), quoted(Some(expected))));
    }
    for (index, &contestant) in tester.contestants.iter().enumerate() {
        let statement = match (contestant, &failure.run, cases.built_in()) {
            // The run that failed is the one to show, even if another would pass.
            (Contestant::Program(_), Some(run), _) if failure.fault.involves(index) => {
                of_run(run, failure)
            }
            (Contestant::Program(program), ..) => match run_program(index, program, cases, None)? {
                Ok(run) => of_run(&run, failure),
                Err(other) => other.run.map(|run| of_run(&run, failure)).unwrap_or_default(),
            },
            (Contestant::Solver(factory), _, Some((_, grids))) => {
                of_solver(factory, &grids[..=failure.culprit])
            }
            (_, _, None) => continue,
        };
        statements.push((contestant.name().to_owned(), statement));
    }
    Ok(statements)
}

fn of_run(ProgramRun { result, .. }: &ProgramRun, failure: &Failure) -> String {
    let output = &result.execution.stdout[..];
    match failure.cases.built_in() {
        _ if result.execution.exit_reason != ExitReason::Finished => {
            format!("gets {}", result.ruling.verdict.name())
        }
        Some((problem, _)) => {
            format!("prints {}", quoted(answers_in(problem, output).nth(failure.culprit)))
        }
        None => format!(
            "prints {}",
            quoted(Some(output).filter(|output| !output.trim_ascii().is_empty()))
        ),
    }
}

/// The answer to the last of `grids`, from a solver that has seen the others.
fn of_solver(factory: SolverFactory, grids: &[Grid]) -> String {
    let mut solver = factory.build();
    let statement = |grid| match is_affordable(factory, grid, CheckLevel::Full)
        .then(|| caught(|| solver.solve(grid)))
    {
        Some(Ok(Ok(answer))) => format!("says {answer}"),
        Some(Ok(Err(refusal))) if !refusal.is_time_up() => refusal.to_string(),
        Some(Err(panic)) => panic,
        _ => "would take too long".to_owned(),
    };
    deadline::until(Some(Instant::now() + SOLVER_TIME), || {
        grids.iter().map(statement).reduce(|_, last| last)
    })
    .unwrap_or_default()
}
