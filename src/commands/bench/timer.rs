//! Times one contestant on some cases, and checks its answers.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::budget::TimeBudget;
use super::workload::TimedFile;
use crate::exec::{Test, Tester, Verdict};
use crate::grid::Grid;
use crate::input::parse::{Buffer, Reader};
use crate::problem::Answer;
use crate::results::{NotTimed, Sample, StopReason};
use crate::support::cpu_clock::CpuTimer;
use crate::support::units::duration;
use crate::task::{Attempt, Contestant, NoAnswer, ReadySolver};

/// A contestant that is ready to run on one workload, with what is known of it so far.
pub(super) struct Timer<'a> {
    pub(super) engine: Engine<'a>,
    /// One for each round.
    pub(super) samples: Result<Vec<Sample>, NotTimed>,
    /// The time of its slowest case in the warm-up; for a program, of its slowest file.
    pub(super) slowest: Duration,
    /// The time of all cases in the warm-up.
    pub(super) warm_up_time: Duration,
}

pub(super) enum Engine<'a> {
    Solver(ReadySolver),
    Program(&'a Tester),
}

impl<'a> Timer<'a> {
    pub(super) fn new(contestant: Contestant<'a>) -> Self {
        let engine = match contestant {
            Contestant::Program(tester) => Engine::Program(tester),
            Contestant::Solver(factory) => Engine::Solver(factory.build()),
        };
        Self {
            engine,
            samples: Ok(Vec::new()),
            slowest: Duration::ZERO,
            warm_up_time: Duration::ZERO,
        }
    }

    /// Whether it has neither failed, refused a case nor run out of time.
    pub(super) fn is_active(&self) -> bool {
        self.samples.is_ok()
    }
}

/// The time that `solver` takes to go through `grids` `iterations` times.
pub(super) fn time_solving(
    solver: &mut ReadySolver,
    grids: &[Grid],
    answers: &[Answer],
    iterations: u64,
    deadline: Option<Instant>,
) -> Result<Duration, NotTimed> {
    let Attempt { answers: given, time } = solver.run(grids, iterations, deadline);
    let (reason, message) = match given {
        Ok(given) => {
            match given.iter().zip(answers.iter().cycle()).find(|(answer, right)| answer != right) {
                None => return Ok(time),
                Some((answer, right)) => {
                    (StopReason::Failed, format!("says {answer} instead of {right}"))
                }
            }
        }
        Err(NoAnswer::TimeUp) => {
            (StopReason::OutOfTime, format!("ran out of time after {} on one case", duration(time)))
        }
        Err(NoAnswer::Refused(refusal)) => (StopReason::Refused, refusal.to_string()),
        Err(NoAnswer::Panicked(panic)) => (StopReason::Failed, panic),
    };
    Err(NotTimed { reason, message, after: time })
}

/// The time of one process from its start to its end, by the clock that its limit goes by.
pub(super) fn time_program(
    tester: &Tester,
    test: &Test,
    budget: TimeBudget,
) -> Result<Result<Duration, NotTimed>> {
    // A program is killed only at one and a half times its limit, but a run may outlast its budget
    // by just one limit. So toward the end of the run, a program gets a shorter one.
    let usual = tester.limits().time;
    let time_left = budget.cutoff().saturating_duration_since(Instant::now());
    let limit = usual.min((time_left + usual) * 2 / 3);
    let result = tester.test_within(test, limit)?;
    let time = result.execution.time(tester.limits().clock);
    let ruling = result.ruling;
    if ruling.verdict == Verdict::TimeLimit && limit < usual {
        let (reason, message) = match time > usual {
            true => {
                (StopReason::Failed, format!("TLE: past the time limit of {}", duration(usual)))
            }
            false => (StopReason::OutOfTime, format!("ran out of time after {}", duration(time))),
        };
        return Ok(Err(NotTimed { reason, message, after: time }));
    }
    if ruling.is_accepted() {
        return Ok(Ok(time));
    }
    let message = format!("{}: {}", ruling.verdict.name(), ruling.message);
    Ok(Err(NotTimed { reason: StopReason::Failed, message, after: time }))
}

/// The time to parse `files` `iterations` times. As in `solve`, fetching the text is not counted.
pub(super) fn time_parsing(files: &[TimedFile], iterations: u64) -> Duration {
    let mut grid = Grid::blank();
    let mut buffer = Buffer::default();
    let mut time = Duration::ZERO;
    let wall = Instant::now();
    let cpu = CpuTimer::start(true);
    for TimedFile { test, .. } in (0..iterations).flat_map(|_| files) {
        let mut reader = Reader::with(Box::new(&test.input[..]), test.problem, buffer);
        let waited = reader.waited();
        let began = Instant::now();
        while let Ok(Some(_)) = reader.read_into(black_box(&mut grid)) {}
        time += began.elapsed().saturating_sub(reader.waited() - waited);
        buffer = reader.into_buffer();
    }
    // The CPU clock is too slow to read for each file, so the share that was spent running is
    // applied.
    let cpu = cpu.elapsed();
    let wall = wall.elapsed();
    if cpu < wall { time.mul_f64(cpu.div_duration_f64(wall)) } else { time }
}
