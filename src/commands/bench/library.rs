//! The library's benchmark: a solver of one's own against gridmill's.

use std::fmt;
use std::time::Duration;

use super::budget::TimeBudget;
use super::rounds::{heats, measure_all};
use super::workload::{DEFAULT_SEED, GenerationPlan};
use crate::commands::compare::{ContestantTimings, Estimate, WorkloadTimings};
use crate::problem::{AUTO, Problem, Solver};
use crate::results::{NotTimed, StopReason};
use crate::support::error::Error;
use crate::support::units::{multiple, nanoseconds};
use crate::task::{Contestant, Task};
use crate::testgen::Shape;

const DEFAULT_TIME: Duration = Duration::from_secs(5);

/// Times a solver of your own against one of gridmill's, as `gridmill bench` does. Every timed
/// answer is checked.
///
/// ```
/// use std::time::Duration;
///
/// use gridmill::{Answer, Bench, Grid, Problem, Shape};
///
/// let gives_up = || |_: &Grid| Ok(Answer::Unreachable);
/// let results = Bench::new(Problem::named("bomb-man")?, gives_up)
///     .shape(Shape::default().family("open").size(5, 5))
///     .time(Duration::from_secs(1))
///     .run()?;
/// assert_eq!(results[0].workload(), "open 5x5");
/// assert!(results[0].is_wrong() && results[0].ratio().is_none());
/// # Ok::<(), gridmill::Error>(())
/// ```
#[must_use]
pub struct Bench<'a> {
    problem: Problem,
    build: Box<dyn Fn() -> Box<dyn Solver> + Sync + 'a>,
    rival: String,
    shape: Shape,
    seed: u64,
    time: Duration,
}

/// How your solver did on one workload. It prints as one line.
#[derive(Clone, Debug)]
pub struct BenchResult {
    workload: String,
    rival: String,
    time: Result<Estimate, NotTimed>,
    ratio: Option<Estimate>,
}

impl<'a> Bench<'a> {
    /// A benchmark of the solver that `build` makes, once for each workload, against `auto`.
    pub fn new<S: Solver + 'static>(problem: Problem, build: impl Fn() -> S + Sync + 'a) -> Self {
        let build = Box::new(move || Box::new(build()) as Box<dyn Solver>);
        let rival = AUTO.to_owned();
        let shape = Shape::default();
        Self { problem, build, rival, shape, seed: DEFAULT_SEED, time: DEFAULT_TIME }
    }

    /// Compares with the solver called `name` instead of `auto`.
    pub fn against(self, name: impl Into<String>) -> Self {
        Self { rival: name.into(), ..self }
    }

    /// Each family of `shape` is a workload. By default these are the usual families, at the
    /// contest's largest size.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Generates other cases than those of seed 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops after about this long instead of five seconds, if the figures have not settled
    /// sooner. Your solver is never interrupted in the middle of a case.
    pub fn time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Returns a result for each workload.
    ///
    /// # Errors
    ///
    /// If the problem has no such solver or family, or the shape is impossible.
    pub fn run(&self) -> Result<Vec<BenchResult>, Error> {
        let budget = TimeBudget::starting_now(self.time);
        let plan = GenerationPlan {
            shape: self.shape.clone(),
            seed: self.seed,
            swept_sizes: &[],
            swept_targets: &[],
        };
        let rival = Contestant::listed(self.problem.solver_info(&self.rival)?);
        let own = Contestant::custom("your solver", &*self.build);
        let measure = || {
            let workloads = plan.workloads(&Task::built_in(self.problem))?;
            measure_all(&heats(workloads, &|_| Ok(vec![rival, own]))?, budget, 1, &|| ())
        };
        let measured = measure().map_err(Error::with_causes)?;
        Ok(measured.timings.workloads.iter().filter_map(BenchResult::of).collect())
    }
}

impl BenchResult {
    fn of(workload: &WorkloadTimings) -> Option<Self> {
        let [rival, own]: &[ContestantTimings; 2] = workload.contestants[..].try_into().ok()?;
        let time = match &own.samples {
            Ok(_) => Ok(own.solving()?),
            Err(not_timed) => Err(not_timed.clone()),
        };
        let ratio = workload.ratio(own);
        Some(Self { workload: workload.name.clone(), rival: rival.name.clone(), time, ratio })
    }

    /// The family, with the size and the number of targets if the shape fixes them.
    pub fn workload(&self) -> &str {
        &self.workload
    }

    /// The median time of your solver for a case. Where there is none, [`Self::message`] says why.
    pub fn time_per_case(&self) -> Option<Duration> {
        Some(Duration::from_nanos(self.time.as_ref().ok()?.median.round() as u64))
    }

    /// Your solver's time as a multiple of the other's, if both were timed.
    pub fn ratio(&self) -> Option<f64> {
        self.ratio.map(|ratio| ratio.median)
    }

    /// Whether your solver gave a wrong answer.
    pub fn is_wrong(&self) -> bool {
        matches!(self.time, Err(NotTimed { reason: StopReason::Failed, .. }))
    }

    /// Why your solver was not timed: a wrong answer, a refusal, or a lack of time.
    pub fn message(&self) -> Option<&str> {
        self.time.as_ref().err().map(|not_timed| not_timed.message.as_str())
    }
}

impl fmt::Display for BenchResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workload, rival, time, ratio } = self;
        let time = match time {
            Ok(time) => nanoseconds(time.median),
            Err(not_timed) => return write!(f, "{workload}: {}", not_timed.message),
        };
        write!(f, "{workload}: {time} per case")?;
        match ratio {
            Some(it) => {
                write!(f, ", {} the time of {rival} ({})", multiple(it.median), it.trend().label())
            }
            None => write!(f, "; {rival} could not be timed"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Grid;
    use crate::problem::{Answer, BeyondLimits};
    use crate::support::deadline;

    fn result_of<S: Solver + 'static>(build: impl Fn() -> S + Sync) -> BenchResult {
        let shape = Shape::default().family("open").size(4, 4);
        let bench = Bench::new(Problem::named("bomb-man").unwrap(), build).shape(shape);
        bench.time(Duration::from_millis(500)).run().unwrap().remove(0)
    }

    #[test]
    fn a_right_solver_is_timed_against_auto() {
        let result = result_of(|| {
            let mut solver = Problem::named("bomb-man").unwrap().solver("dijkstra").unwrap();
            move |grid: &Grid| solver.solve(grid)
        });
        assert!(result.time_per_case().is_some() && result.ratio().is_some(), "{result}");
        assert!(result.to_string().contains("x the time of auto"));
    }

    #[test]
    fn a_solver_that_never_finishes_runs_out_of_time() {
        let endless = |_: &Grid| -> Result<Answer, BeyondLimits> {
            loop {
                deadline::check()?;
            }
        };
        let result = result_of(|| endless);
        assert!(result.message().unwrap().starts_with("ran out of time") && !result.is_wrong());
    }
}
