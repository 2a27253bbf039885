//! Times one contestant on some cases, and checks its answers.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::sample::Sample;
use crate::exec::contestant::Contestant;
use crate::exec::{Ruling, Test, TestResult, Tester, Verdict};
use crate::grid::Grid;
use crate::input::parse::{Buffer, Reader};
use crate::problem::Problem;
use crate::problem::{Answer, Solver};

/// Cases with their right answers, and as the files that the contest would send.
pub(super) struct Course<'a> {
    pub(super) problem: Problem,
    pub(super) grids: &'a [Grid],
    pub(super) answers: Vec<Answer>,
    pub(super) files: Vec<Test>,
}

/// Why a contestant has no figures on a workload.
pub(crate) enum Withdrawal {
    /// A case is beyond its limits.
    Refused(String),
    /// A wrong answer, or a program's other failure.
    Failed(String),
}

pub(super) enum Entrant<'a> {
    Solver(Box<dyn Solver>),
    Program(&'a Tester),
}

impl<'a> Entrant<'a> {
    pub(super) fn new(contestant: Contestant<'a>) -> Self {
        match contestant {
            Contestant::Solver(info) => Self::Solver(info.build()),
            Contestant::Program(tester) => Self::Program(tester),
        }
    }

    /// A solver goes through the course `laps` times, and a program once.
    pub(super) fn sample(
        &mut self,
        course: &Course,
        laps: u64,
    ) -> Result<Result<Sample, Withdrawal>> {
        let cases = course.grids.len() as u64;
        match self {
            Self::Solver(solver) => {
                let parse = Some(time_parsing(course, laps));
                let solve = time_solving(solver.as_mut(), course.grids, &course.answers, laps);
                Ok(solve.map(|solve| Sample { cases: cases * laps, parse, solve }))
            }
            Self::Program(tester) => {
                let mut solve = Duration::ZERO;
                for file in &course.files {
                    match time_program(tester, file)? {
                        Ok(time) => solve += time,
                        Err(withdrawal) => return Ok(Err(withdrawal)),
                    }
                }
                Ok(Ok(Sample { cases, parse: None, solve }))
            }
        }
    }
}

pub(super) fn time_solving(
    solver: &mut dyn Solver,
    grids: &[Grid],
    answers: &[Answer],
    laps: u64,
) -> Result<Duration, Withdrawal> {
    let began = Instant::now();
    for _ in 0..laps {
        for (grid, &right) in grids.iter().zip(answers) {
            match solver.solve(black_box(grid)) {
                Ok(answer) if answer == right => {}
                Ok(answer) => {
                    return Err(Withdrawal::Failed(format!("says {answer} instead of {right}")));
                }
                Err(refusal) => return Err(Withdrawal::Refused(refusal.to_string())),
            }
        }
    }
    Ok(began.elapsed())
}

/// The time of one process from its start to its end, on the clock that its limit uses.
pub(super) fn time_program(tester: &Tester, file: &Test) -> Result<Result<Duration, Withdrawal>> {
    let TestResult { execution, ruling } = tester.test(file)?;
    Ok(match ruling {
        Ruling { verdict: Verdict::Accepted, .. } => Ok(execution.time(tester.limits().clock)),
        Ruling { verdict, message, .. } => {
            Err(Withdrawal::Failed(format!("{}: {message}", verdict.name())))
        }
    })
}

/// As in `solve`, fetching the text is not part of parsing it.
fn time_parsing(course: &Course, laps: u64) -> Duration {
    let (mut grid, mut buffer, mut time) = (Grid::blank(), Buffer::default(), Duration::ZERO);
    for file in (0..laps).flat_map(|_| &course.files) {
        let mut reader = Reader::with(Box::new(&file.input[..]), Some(course.problem), buffer);
        let began = Instant::now();
        while let Ok(Some(_)) = reader.read_into(black_box(&mut grid)) {}
        time += began.elapsed().saturating_sub(reader.window().waited());
        buffer = reader.into_buffer();
    }
    time
}
