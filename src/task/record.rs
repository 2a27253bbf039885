//! What a run of `judge` records of its problem, and what a resumed run takes over from that.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::description::{Concern, DerivedLimit, Task};
use crate::exec::Verdict;
use crate::input::corpus::Corpus;
use crate::problem::Problem;
use crate::results::grading::{Entrant, GradingRecord};
use crate::results::{JudgeRow, RunFile};
use crate::support::order::distinct;
use crate::support::units;

impl Task {
    /// The name and the value of the option under which a run file names the problem. The run may
    /// resume an `earlier` one.
    pub(crate) fn as_option(&self, earlier: Option<&RunFile>) -> (&'static str, Option<String>) {
        if self.foreign_format.is_some() {
            return ("package", self.given());
        }
        // A run that recognised a built-in problem in a package goes on with --problem.
        let was_recognised =
            self.path.is_none() && earlier.is_some_and(|run| run.option("problem").is_none());
        ("problem", self.given().filter(|_| !was_recognised))
    }

    /// Makes sure that the task has the rules that `run`, which is to be resumed, had.
    pub(crate) fn follow_earlier_run(&self, run: &RunFile) -> Result<()> {
        if self.foreign_format.is_some() && run.option("package").is_none() {
            let problem = run.option("problem").or(self.format.built_in().map(Problem::name));
            let flag = match problem {
                _ if run.is_raw() && run.option("problem").is_none() => "--raw".to_owned(),
                problem => format!("--problem {}", problem.unwrap_or("NAME")),
            };
            bail!(
                "cannot resume: the run began without the rules of the package {self}; add {flag} \
                 to go on without them, or leave out --resume to start again with them"
            );
        }
        // Deriving the limit again could give another one.
        let earlier_limit = run.option("time-limit").and_then(|text| units::time(text).ok());
        if let Some((derived, time)) = self.derived_time.as_ref().zip(earlier_limit) {
            let doubt = run.notes.grading.as_ref().and_then(|it| it.time_doubt.clone());
            derived.limit.get_or_init(|| DerivedLimit { time, doubt });
        }
        Ok(())
    }

    /// What grading needs to know of a run of `entrants` on `corpus`.
    pub(crate) fn grading_record(
        &self,
        corpus: &Corpus,
        entrants: Vec<Entrant>,
        has_submissions: bool,
    ) -> GradingRecord {
        let mut tests = BTreeMap::new();
        let mut shown_groups = Vec::new();
        for input in &corpus.inputs {
            let Some(settings) = self.tests.own_settings(input) else { continue };
            shown_groups.push(settings.name.group.clone());
            tests.insert(input.name().into_owned(), settings.name.clone());
        }
        GradingRecord {
            problem: self.to_string(),
            groups: self.tests.groups.clone(),
            shown_groups: distinct(shown_groups),
            has_points: self.tests.has_points,
            lacks_tests: !self.causes(&[Concern::Tests]).is_empty(),
            tests,
            entrants,
            has_submissions,
            time_limit: self.limits().time,
            clock: self.limits().clock,
            margins: self.time_margins,
            time_doubt: self.time_doubt(),
        }
    }

    /// Whether `row` would have the same verdict under the time limit that has been derived. The
    /// row may be from the `earlier` run, whose limit may have been another.
    pub(crate) fn time_limit_suits(&self, row: &JudgeRow, earlier: Option<&RunFile>) -> bool {
        let Ok((ruling, usage)) = &row.outcome else { return true };
        let limits = self.limits();
        let time = usage.time(limits.clock);
        if ruling.verdict != Verdict::TimeLimit {
            return time <= limits.time;
        }
        let had_this_limit = |run: &RunFile| {
            // An unfinished run may still have rows from the run before it.
            (run.finished || time > limits.time)
                && run.notes.grading.as_ref().is_some_and(|it| it.time_limit == limits.time)
        };
        time.div_duration_f64(limits.time) > self.time_margins.above
            || earlier.is_some_and(had_this_limit)
    }
}
