//! Derives a time limit from how long a problem's submissions take.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::context::Context;
use crate::exec::{Tester, Verdict};
use crate::support::deadline;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{duration, printable};
use crate::task::{DEFAULT_LIMITS, DerivedLimit, Submission, Task};

/// A submission that must not time out has hung if it takes this long on a test.
pub(crate) const HUNG_AFTER: Duration = Duration::from_secs(60);

/// A run of a submission that must not time out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimedRun {
    pub(crate) time: Duration,
    pub(crate) program: String,
    pub(crate) test: String,
}

/// A submission whose runs set the limit.
struct Timed<'a> {
    submission: &'a Submission,
    tester: &'a Tester,
    has_hung: AtomicBool,
    /// Whether a run has got no verdict, so that its true times are not known.
    is_unjudged: AtomicBool,
}

impl Context {
    /// Gives the task and `testers` their time limit, if that is still to be derived.
    pub(crate) fn derive_time_limit(&self, task: &Task, testers: &mut [Tester]) -> Result<()> {
        self.time_submissions(task, testers)?;
        testers.iter_mut().for_each(|it| it.set_time_limit(task.limits().time, task.time_doubt()));
        Ok(())
    }

    /// Gives only the task its time limit, if that is still to be derived. A submission among
    /// `testers` remembers its runs, so that none is made twice.
    pub(crate) fn time_submissions(&self, task: &Task, testers: &[Tester]) -> Result<()> {
        if !task.is_time_open() {
            return Ok(());
        }
        let is_tester_of =
            |tester: &Tester, it: &Submission| tester.program().typed() == it.program.typed();
        let is_further = |it: &&Submission| {
            it.can_run() && !testers.iter().any(|tester| is_tester_of(tester, it))
        };
        let further: Vec<_> =
            task.timed_submissions().filter(is_further).map(|it| it.program.clone()).collect();
        let built: Vec<_> = self.build(task, &further, &[])?.into_iter().flatten().collect();
        let mut timed = Vec::new();
        for submission in task.timed_submissions() {
            let tester = testers.iter().chain(&built).find(|it| is_tester_of(it, submission));
            timed.extend(tester.map(|tester| Timed {
                submission,
                tester,
                has_hung: AtomicBool::new(false),
                is_unjudged: AtomicBool::new(false),
            }));
        }
        let slowest = self.slowest_run(task, &timed)?;
        timed.retain(|it| !it.is_unjudged.load(Ordering::Relaxed));
        let names: Vec<_> = timed.iter().map(|it| it.tester.program().typed()).collect();
        self.settle_time_limit(task, slowest, &names);
        Ok(())
    }

    /// Sets and announces the limit that follows from the `slowest` run of the `timed` programs.
    pub(crate) fn settle_time_limit(&self, task: &Task, slowest: Option<TimedRun>, timed: &[&str]) {
        let Some(derived) = &task.derived_time else { return };
        let mut untimed =
            task.timed_submissions().filter(|it| !timed.contains(&it.program.typed()));
        let cause = match untimed.next() {
            Some(submission) => Some(format!("{} could not be timed", submission.program)),
            None => slowest.is_none().then(|| "no accepted submission was timed".to_owned()),
        };
        let doubt = cause.map(|cause| {
            format!("the time limit may be too low, since {cause}; give --time-limit")
        });
        let Some(TimedRun { time, program, test }) = slowest else {
            derived.limit.get_or_init(|| DerivedLimit { time: DEFAULT_LIMITS.time, doubt });
            return;
        };
        let factor = task.time_margins.below;
        let steps = (time.div_duration_f64(derived.step) * factor).ceil().max(1.0);
        derived.limit.get_or_init(|| DerivedLimit { time: derived.step.mul_f64(steps), doubt });
        self.console.say(format_args!(
            "time limit: {}, which is {factor} times the {} of {} on {}, rounded up to a multiple of {}",
            duration(task.limits().time),
            duration(time),
            printable(&program),
            printable(&test),
            duration(derived.step)
        ));
    }

    /// The longest of the runs in which these submissions must not time out.
    fn slowest_run(&self, task: &Task, timed: &[Timed]) -> Result<Option<TimedRun>> {
        let run = |index: usize| {
            let input = &task.tests.inputs[index / timed.len()];
            let name = &task.tests.settings(Some(input)).name;
            let Timed { submission, tester, has_hung, is_unjudged } = &timed[index % timed.len()];
            let is_done = has_hung.load(Ordering::Relaxed) || is_unjudged.load(Ordering::Relaxed);
            if is_done || !submission.expectation.must_be_quick_on(name) {
                return Ok(None);
            }
            let Some(file) = task.read_test_quietly(input) else { return Ok(None) };
            let Ok(result) = tester.test_once(&file.test, HUNG_AFTER) else {
                deadline::check()?;
                is_unjudged.store(true, Ordering::Relaxed);
                return Ok(None);
            };
            if result.ruling.verdict == Verdict::TimeLimit {
                has_hung.store(true, Ordering::Relaxed);
                return Ok(None);
            }
            anyhow::Ok(Some(TimedRun {
                time: result.execution.time(tester.limits().clock),
                program: tester.program().to_string(),
                test: name.test.clone(),
            }))
        };
        let mut slowest = None;
        let sources = task.tests.inputs.len() * timed.len();
        Pipeline { jobs: self.jobs(), sources, window: usize::MAX }.map(run, |run| {
            slowest = slowest.take().max(run?);
            Ok(Flow::Continue(()))
        })?;
        Ok(slowest)
    }
}
