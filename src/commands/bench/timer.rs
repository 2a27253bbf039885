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
use crate::results::StopReason::{Failed, OutOfTime, Refused};
use crate::results::{NotTimed, Sample};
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
        let samples = Ok(Vec::new());
        Self { engine, samples, slowest: Duration::ZERO, warm_up_time: Duration::ZERO }
    }

    /// Whether it has neither failed, refused a case nor run out of time.
    pub(super) fn is_active(&self) -> bool {
        self.samples.is_ok()
    }

    /// Takes the outcome of one case or file of the warm-up.
    pub(super) fn record(&mut self, time: Result<Duration, NotTimed>) {
        match time {
            Ok(time) => {
                self.slowest = self.slowest.max(time);
                self.warm_up_time += time;
            }
            Err(not_timed) => self.samples = Err(not_timed),
        }
    }
}

pub(super) fn out_of_time(message: &str) -> NotTimed {
    NotTimed { reason: OutOfTime, message: message.to_owned(), after: Duration::ZERO }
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
    let stop = |reason, message| NotTimed { reason, message, after: time };
    let given = given.map_err(|cause| match cause {
        NoAnswer::TimeUp => {
            stop(OutOfTime, format!("ran out of time after {} on one case", duration(time)))
        }
        NoAnswer::Refused(refusal) => stop(Refused, refusal.to_string()),
        NoAnswer::Panicked(panic) => stop(Failed, panic),
    })?;
    match given.iter().zip(answers.iter().cycle()).find(|(answer, right)| answer != right) {
        Some((answer, right)) => Err(stop(Failed, format!("says {answer} instead of {right}"))),
        None => Ok(time),
    }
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
    let stop = |reason, message| Err(NotTimed { reason, message, after: time });
    Ok(match result.ruling.verdict {
        Verdict::Accepted => Ok(time),
        Verdict::TimeLimit if limit < usual && time > usual => {
            stop(Failed, format!("TLE: past the time limit of {}", duration(usual)))
        }
        Verdict::TimeLimit if limit < usual => {
            stop(OutOfTime, format!("ran out of time after {}", duration(time)))
        }
        verdict => stop(Failed, format!("{}: {}", verdict.name(), result.ruling.message)),
    })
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
