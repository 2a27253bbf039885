//! All contestants on one workload: the warm-up, and then the rounds.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::entrant::{Course, Entrant, Withdrawal, time_program, time_solving};
use super::sample::Sample;
use super::stats::{Comparison, Estimate};
use super::workload::Workload;
use crate::exec::Test;
use crate::exec::contestant::Contestant;
use crate::grid::Grid;
use crate::problem::Problem;

/// The warm-up ends the workload early rather than take more than this part of the time.
const WARM_UP_PARTS: u32 = 4;

/// The right answers come from the plainest solver that has them within about this many nanoseconds.
const ORACLE_EFFORT: u64 = 500_000;

/// A sample repeats a short workload until the clock's grain does not matter.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);
const MOST_LAPS: u128 = 1000;

const FEWEST_SETTLED_ROUNDS: usize = 12;
const MOST_ROUNDS: usize = 1000;

pub(crate) struct Race<'a> {
    pub(crate) problem: Problem,
    pub(crate) workload: String,
    pub(crate) cases: u64,
    /// The workload's cases that there was no time or room for.
    pub(crate) left_out: u64,
    pub(crate) is_settled: bool,
    pub(crate) lanes: Vec<Lane<'a>>,
}

pub(crate) struct Lane<'a> {
    pub(crate) contestant: Contestant<'a>,
    /// Differs from every other lane's, even if the contestant is the same.
    pub(crate) name: String,
    /// One for each round.
    pub(crate) samples: Result<Vec<Sample>, Withdrawal>,
    /// The time of its slowest case; for a program, of its slowest file.
    pub(crate) slowest: Duration,
    /// The time of all cases in the warm-up.
    lap: Duration,
}

impl<'a> Race<'a> {
    pub(super) fn run(
        workload: &Workload,
        contestants: &[Contestant<'a>],
        budget: Duration,
    ) -> Result<Self> {
        let (began, problem) = (Instant::now(), workload.problem);
        let (grids, unloaded) = workload.cases();
        let lanes = (0..contestants.len()).map(|index| Lane::new(contestants, index)).collect();
        let mut race = Self {
            problem,
            workload: workload.name.clone(),
            cases: 0,
            left_out: 0,
            is_settled: false,
            lanes,
        };
        let mut entrants: Vec<Entrant> = contestants.iter().copied().map(Entrant::new).collect();

        let course = race.warm_up(&mut entrants, &grids, budget / WARM_UP_PARTS)?;
        race.cases = course.grids.len() as u64;
        race.left_out = unloaded + grids.len() as u64 - race.cases;
        for round in 0..MOST_ROUNDS {
            let round_began = Instant::now();
            for turn in 0..entrants.len() {
                let index = (round + turn) % entrants.len();
                race.lanes[index].take_sample(&mut entrants[index], &course)?;
            }
            race.is_settled =
                round + 1 >= FEWEST_SETTLED_ROUNDS && race.lanes.iter().all(Lane::is_settled);
            if race.is_settled || began.elapsed() + round_began.elapsed() > budget {
                break;
            }
        }
        Ok(race)
    }

    /// How `lane` does against the first. An outside program's time includes its parsing, so
    /// beside one, a solver's does too.
    pub(crate) fn compare(&self, lane: &Lane) -> Option<Comparison> {
        let first = &self.lanes[0];
        let with_parsing = first.contestant.is_program() || lane.contestant.is_program();
        let time = |sample: &Sample| if with_parsing { sample.total() } else { sample.solving() };
        let pairs = lane.samples.as_ref().ok()?.iter().zip(first.samples.as_ref().ok()?);
        Estimate::of(pairs.map(|(ours, theirs)| time(ours) / time(theirs))).map(Comparison)
    }

    /// Gives every entrant the cases, a file at a time, for as long as `budget` lasts.
    fn warm_up<'g>(
        &mut self,
        entrants: &mut [Entrant],
        grids: &'g [Grid],
        budget: Duration,
    ) -> Result<Course<'g>> {
        let (began, problem) = (Instant::now(), self.problem);
        let per_file = problem.format().contest.cases as usize;
        let (mut answers, mut files) = (Vec::new(), Vec::new());
        for (index, grid) in grids.iter().enumerate() {
            answers.push(problem.trusted_answer(grid, ORACLE_EFFORT)?);
            let is_last = index + 1 == grids.len() || began.elapsed() > budget;
            let first = files.len() * per_file;
            let file = (is_last || index + 1 == first + per_file)
                .then(|| Test::of(problem, &grids[first..=index], &answers[first..]));
            for (lane, entrant) in self.lanes.iter_mut().zip(&mut *entrants) {
                match (entrant, &file) {
                    _ if lane.samples.is_err() => {}
                    (Entrant::Solver(solver), _) => {
                        // The better of two, as the first may have had to fetch memory.
                        let mut time = || {
                            time_solving(
                                solver.as_mut(),
                                &grids[index..=index],
                                &answers[index..],
                                1,
                            )
                        };
                        lane.note(time().and_then(|first| Ok(first.min(time()?))));
                    }
                    (Entrant::Program(tester), Some(file)) => {
                        lane.note(time_program(tester, file)?)
                    }
                    (Entrant::Program(_), None) => {}
                }
            }
            files.extend(file);
            if is_last {
                break;
            }
        }
        Ok(Course { problem, grids: &grids[..answers.len()], answers, files })
    }
}

impl<'a> Lane<'a> {
    fn new(contestants: &[Contestant<'a>], index: usize) -> Self {
        let contestant = contestants[index];
        let name = match contestants[..index]
            .iter()
            .filter(|other| other.name() == contestant.name())
            .count()
        {
            0 => contestant.name().to_owned(),
            earlier => format!("{} ({})", contestant.name(), earlier + 1),
        };
        Self {
            contestant,
            name,
            samples: Ok(Vec::new()),
            slowest: Duration::ZERO,
            lap: Duration::ZERO,
        }
    }

    /// Of the nanoseconds a case that `time` takes from each sample.
    pub(crate) fn estimate(&self, time: impl Fn(&Sample) -> Option<f64>) -> Option<Estimate> {
        Estimate::of(self.samples.as_ref().ok()?.iter().filter_map(time))
    }

    fn note(&mut self, time: Result<Duration, Withdrawal>) {
        match time {
            Ok(time) => (self.slowest, self.lap) = (self.slowest.max(time), self.lap + time),
            Err(withdrawal) => self.samples = Err(withdrawal),
        }
    }

    fn take_sample(&mut self, entrant: &mut Entrant, course: &Course) -> Result<()> {
        if let Ok(samples) = &mut self.samples {
            let laps =
                SHORTEST_SAMPLE.as_nanos().div_ceil(self.lap.as_nanos().max(1)).min(MOST_LAPS);
            match entrant.sample(course, laps as u64)? {
                Ok(sample) => samples.push(sample),
                Err(withdrawal) => self.samples = Err(withdrawal),
            }
        }
        Ok(())
    }

    fn is_settled(&self) -> bool {
        self.estimate(|sample| Some(sample.solving())).is_none_or(|estimate| estimate.is_settled())
    }
}
