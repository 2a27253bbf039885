//! Completes a case once the solvers have answered it: verifies their answer, runs the programs on
//! it, and checks every answer.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::cases::{ParsedCase, Row, Settings};
use super::lineup::Lineup;
use super::solving::time_limit_message;
use crate::exec::{CheckFlags, TestResult, Tester, Verdict};
use crate::grid::Grid;
use crate::input::Check;
use crate::input::parse::Diagnostic;
use crate::problem::{Answer, Problem};
use crate::results::Outcome;
use crate::support::deadline;
use crate::task::Cases;

/// Completes the `rows` of `case`. `output` is room for the text of an answer. An error means that
/// a program could not be given a verdict.
#[inline]
pub(super) fn complete(
    case: &ParsedCase,
    grid: &Grid,
    rows: &mut [Row],
    lineup: &Lineup,
    settings: &Settings,
    output: &mut Vec<u8>,
) -> Result<()> {
    let (solvers, programs) = rows.split_at_mut(lineup.solvers.len());
    // The first solver that has an answer. The others are compared with it, so they need no
    // verification of their own.
    let first = solvers.iter_mut().position(|row| {
        if settings.verify {
            verify(lineup.problem, grid, row, settings.time_limit);
        }
        row.record.answer().is_some()
    });
    let first_answer = first.and_then(|place| solvers[place].record.answer());

    if !programs.is_empty() {
        let began = Instant::now();
        for (tester, row) in lineup.programs.iter().zip(programs) {
            run_program(tester, lineup.problem, grid, first_answer, settings, row)?;
        }
        lineup.note_time_of_programs(began.elapsed());
    }

    for Row { record, .. } in rows {
        let Some(answer) = record.answer() else { continue };
        if let Some(expectation) = &case.expectation {
            output.clear();
            record.write_answer(output);
            let (check, complaint) = expectation.compare(output, case.is_last);
            record.check = Some(check);
            record.diagnostic = complaint.map(|text| Diagnostic::general(text).into());
        }
        if let (None | Some(Check::Missing), Some((first, expected))) =
            (record.check, first.zip(first_answer))
            && first != record.contestant
        {
            if answer == expected {
                record.check.get_or_insert(Check::Pass);
            } else {
                let complaint =
                    format!("says {answer}, but {} says {expected}", lineup.names[first]);
                record.check = Some(Check::Fail);
                record.diagnostic = Some(Diagnostic::general(complaint).into());
            }
        }
    }
    Ok(())
}

/// Replays a best plan under the literal rules, which has a time limit of its own. It takes the
/// answer of `row` away unless the plan confirms it.
fn verify(problem: Problem, grid: &Grid, row: &mut Row, limit: Option<Duration>) {
    let Some(answer) = row.record.answer() else { return };
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    let fault =
        deadline::until(deadline, || match (problem.rules().replayed_answer(grid), limit) {
            (Ok(played), _) if played == answer => None,
            (Ok(played), _) => Some(format!("the solver says {answer}, and the plan {played}")),
            (Err(_), Some(limit)) if deadline::check().is_err() => Some(time_limit_message(limit)),
            (Err(fault), _) => Some(fault),
        });
    if let Some(fault) = fault {
        row.fail(format!("verification failed: {fault}"));
    }
}

/// Gives a program `grid` as a file of one case, and enters its answer and its CPU time in `row`.
/// The answer is checked later, like any other. Here `expected` only explains a malformed output.
fn run_program(
    tester: &Tester,
    problem: Problem,
    grid: &Grid,
    expected: Option<Answer>,
    settings: &Settings,
    row: &mut Row,
) -> Result<()> {
    let expected = problem.outputs(&[expected.unwrap_or(Answer::Unreachable)]);
    let test = Cases::BuiltIn(problem, vec![grid.clone()]).test(expected, CheckFlags::default());
    for _ in 0..=settings.extra_attempts {
        let TestResult { execution, ruling } = tester.test(&test)?;
        row.note_time(execution.cpu);
        let has_finished = matches!(ruling.verdict, Verdict::Accepted | Verdict::WrongAnswer);
        let Some(answer) = problem.read_answer(&execution.stdout).filter(|_| has_finished) else {
            row.fail(format!("{}: {}", ruling.verdict.name(), ruling.message));
            row.record.check = Some(Check::Fail);
            row.details = ruling.details;
            break;
        };
        row.record.outcome = Outcome::Answered(answer);
        // A later attempt must not hide a wrong answer.
        if !ruling.is_accepted() {
            row.details = ruling.details;
            break;
        }
    }
    Ok(())
}
