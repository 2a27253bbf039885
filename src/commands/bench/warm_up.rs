//! The first pass over a workload. It works out the right answers, finds the contestants that
//! cannot be timed, and decides how many cases there is time for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::budget::{TimeBudget, TimeShare};
use super::timer::{Engine, Timer, out_of_time, time_parsing, time_program, time_solving};
use super::workload::{Item, TimedFile, Workload};
use crate::exec::{CheckFlags, ToolError};
use crate::grid::Grid;
use crate::problem::{Answer, Problem};
use crate::results::{NotTimed, StopReason};
use crate::support::deadline::{self, TimeUp};
use crate::task::{Cases, Task};

/// The warm-up takes no more cases once this many rounds over them would fill the time left.
const ROUNDS_TO_LEAVE_TIME_FOR: u32 = 8;

/// It also stops once the time left is less than this many times what it has taken.
const TIME_LEFT_PER_WARM_UP: u32 = 3;

/// A right answer comes from the plainest solver that has it within about this many nanoseconds.
const ORACLE_NS: u64 = 500_000;

/// A case that is quicker than this is timed twice, as the first run may have had to fetch memory.
const QUICK_CASE: Duration = Duration::from_millis(5);

/// The cases that the rounds are run on.
#[derive(Default)]
pub(super) struct TimedCases {
    /// For solvers. Empty if the problem has none.
    pub(super) grids: Vec<Grid>,
    pub(super) answers: Vec<Answer>,
    /// The same cases as the files that the contest would send.
    pub(super) files: Vec<TimedFile>,
    /// The time to parse the files once, if there are grids.
    pub(super) parse_time: Duration,
    /// How many cases the files hold.
    pub(super) count: u64,
}

struct WarmUp<'a, 'b> {
    timers: &'a mut [Timer<'b>],
    share: TimeShare,
    cases: TimedCases,
}

/// Warms `timers` up on as much of `workload` as fits the first of `turns_left` shares of `budget`.
pub(super) fn warm_up(
    workload: &Workload,
    timers: &mut [Timer],
    budget: TimeBudget,
    turns_left: u32,
) -> Result<(TimedCases, TimeShare)> {
    let share = budget.share(turns_left);
    let mut warm_up = WarmUp { timers, share, cases: TimedCases::default() };
    let mut began = Instant::now();
    // Why the workload could not go on. It matters only if there is no case at all.
    let mut obstacle = out_of_time("no time was left for this workload");
    for index in (0..).take_while(|_| !budget.is_used_up()) {
        let item = match deadline::until(Some(budget.cutoff()), || workload.item(index)) {
            Err(error) if error.is::<TimeUp>() => {
                obstacle = out_of_time("the time ran out while a case was being generated");
                break;
            }
            item => item?,
        };
        let Some(item) = item else { break };
        if index == 0 {
            // A huge first case may have taken more than this workload's share to generate.
            began = Instant::now();
            warm_up.share = budget.share(turns_left);
        }
        if let Some(cause) = warm_up.add_item(&workload.task, item)? {
            obstacle = cause;
            break;
        }
        if warm_up.has_enough(began) {
            break;
        }
    }
    if let Some(problem) = workload.task.format.built_in() {
        warm_up.finish_file(problem)?;
    }
    if warm_up.cases.count == 0 {
        warm_up.timers.iter_mut().for_each(|timer| timer.samples = Err(obstacle.clone()));
    }
    Ok((warm_up.cases, warm_up.share))
}

impl WarmUp<'_, '_> {
    /// Times the contestants on `item`, or returns why its right output is unknown.
    fn add_item(&mut self, task: &Task, item: Item) -> Result<Option<NotTimed>> {
        match item {
            Item::File(file) => self.add_file(file)?,
            Item::Cases(Cases::BuiltIn(problem, grids)) => {
                for grid in grids {
                    match self.right_answer(problem, &grid) {
                        Ok(answer) => self.add_case(problem, grid, answer)?,
                        Err(cause) => return Ok(Some(cause)),
                    }
                }
            }
            Item::Cases(own) => {
                let deadline = self.share.deadline_for_one_of(2);
                let time = deadline.saturating_duration_since(Instant::now());
                let test = match task.test(&own, time) {
                    Err(error) if error.downcast_ref().is_some_and(ToolError::is_time_out) => {
                        let advice = "give a smaller --size or a longer --time";
                        return Ok(Some(out_of_time(&format!("{error}; {advice}"))));
                    }
                    test => Arc::new(test?),
                };
                self.add_file(TimedFile { test, cases: own.len() as u64 })?;
            }
        }
        Ok(None)
    }

    fn right_answer(&self, problem: Problem, grid: &Grid) -> Result<Answer, NotTimed> {
        let deadline = Some(self.share.deadline_for_one_of(2));
        deadline::until(deadline, || problem.trusted_answer(grid, ORACLE_NS)).map_err(|cause| {
            if cause.is_time_up() {
                return out_of_time("auto ran out of time while working out the right answer");
            }
            let message = format!("the right answer is unknown, as the case is {cause}");
            NotTimed { reason: StopReason::Refused, message, after: Duration::ZERO }
        })
    }

    /// Times the solvers on one case. The programs get it once its file is full.
    fn add_case(&mut self, problem: Problem, grid: Grid, answer: Answer) -> Result<()> {
        let grids = std::slice::from_ref(&grid);
        for index in 0..self.timers.len() {
            // One more share is kept for the rounds.
            let tasks = 1 + self.timers[index..].iter().filter(|timer| timer.is_active()).count();
            let timer = &mut self.timers[index];
            if let (Engine::Solver(solver), Ok(_)) = (&mut timer.engine, &timer.samples) {
                let deadline = self.share.deadline_for_one_of(tasks);
                let time = match time_solving(solver, grids, &[answer], 1, Some(deadline)) {
                    Ok(first) if first < QUICK_CASE => {
                        time_solving(solver, grids, &[answer], 1, None)
                            .map(|again| again.min(first))
                    }
                    other => other,
                };
                timer.record(time);
            }
        }
        self.cases.grids.push(grid);
        self.cases.answers.push(answer);
        if self.cases.grids.len() as u64 - self.cases.count == problem.format().contest.cases {
            self.finish_file(problem)?;
        }
        Ok(())
    }

    /// Makes a file of the grids that are in none yet.
    fn finish_file(&mut self, problem: Problem) -> Result<()> {
        let first = self.cases.count as usize;
        let grids = &self.cases.grids[first..];
        let answers = &self.cases.answers[first..];
        if grids.is_empty() {
            return Ok(());
        }
        let cases = Cases::BuiltIn(problem, grids.to_vec());
        let test = Arc::new(cases.test(problem.outputs(answers), CheckFlags::default()));
        let file = TimedFile { test, cases: grids.len() as u64 };
        self.cases.parse_time += time_parsing(std::slice::from_ref(&file), 1);
        self.add_file(file)
    }

    /// Times the programs on one file.
    fn add_file(&mut self, file: TimedFile) -> Result<()> {
        for timer in self.timers.iter_mut().filter(|timer| timer.is_active()) {
            if let Engine::Program(tester) = timer.engine {
                let time = match self.share.budget.is_used_up() {
                    true => Err(out_of_time("no time was left to start it")),
                    false => time_program(tester, &file.test, self.share.budget)?,
                };
                timer.record(time);
            }
        }
        self.cases.count += file.cases;
        self.cases.files.push(file);
        Ok(())
    }

    fn has_enough(&self, began: Instant) -> bool {
        let active = self.timers.iter().filter(|timer| timer.is_active());
        let round: Duration = active.clone().map(|timer| timer.warm_up_time).sum();
        // The attempt that ended a contestant will not be repeated, so it predicts nothing.
        let stopped = self.timers.iter().filter_map(|timer| timer.samples.as_ref().err());
        let taken = began.elapsed().saturating_sub(stopped.map(|it| it.after).sum());
        let left = self.share.time_left();
        active.count() == 0
            || round * ROUNDS_TO_LEAVE_TIME_FOR > left
            || taken * TIME_LEFT_PER_WARM_UP > left
    }
}
