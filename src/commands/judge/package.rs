//! What a run records of its package, and what a resumed run takes over from that.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use crate::cli::{Opened, values};
use crate::exec::Verdict;
use crate::problem::Problem;
use crate::results::grading::{Entrant, Expectation, GradingRecord, TestName};
use crate::results::{JudgeRow, RunFile};
use crate::task::{Concern, Task};

/// Makes sure that `task` has the rules that the run to be resumed had.
pub(super) fn follow_earlier_run(run: &RunFile, task: &Task) -> Result<()> {
    if task.has_own_tests() && run.option("package").is_none() {
        let problem = run.option("problem").or(task.format.built_in().map(Problem::name));
        let flag = match problem {
            _ if run.is_raw() && run.option("problem").is_none() => "--raw".to_owned(),
            problem => format!("--problem {}", problem.unwrap_or("NAME")),
        };
        bail!(
            "cannot resume: the run began without the rules of the package {task}; add {flag} to \
             go on without them, or leave out --resume to start again with them"
        );
    }
    // Deriving the limit again could give another one.
    let earlier_limit = run.option("time-limit").and_then(|text| values::time(text).ok());
    if let Some((derived, limit)) = task.derived_time.as_ref().zip(earlier_limit) {
        derived.limit.get_or_init(|| limit);
        if let Some(doubt) = run.notes.grading.as_ref().and_then(|it| it.time_doubt.clone()) {
            derived.doubt.get_or_init(|| doubt);
        }
    }
    Ok(())
}

/// What grading needs to know of the run. A program that is none of the package's own submissions
/// is expected to pass.
pub(super) fn grading_record(opened: &Opened, has_submissions: bool) -> GradingRecord {
    let task = &opened.task;
    let mut tests = BTreeMap::new();
    let mut shown_groups = Vec::new();
    let mut seen = HashSet::new();
    for input in &opened.corpus.inputs {
        let file = input.name().into_owned();
        let name = match task.tests.own_settings(input) {
            Some(settings) => settings.name.clone(),
            None => TestName { test: file.clone(), group: String::new() },
        };
        if !name.group.is_empty() && seen.insert(name.group.clone()) {
            shown_groups.push(name.group.clone());
        }
        tests.insert(file, name);
    }
    let entrant = |program: &str, obstacle| {
        let submission = task.submission(program).filter(|_| has_submissions);
        let expectation =
            submission.map_or_else(Expectation::accepted, |it| it.expectation.clone());
        Entrant { program: program.to_owned(), expectation, obstacle }
    };
    let running = opened.testers.iter().map(|tester| entrant(tester.program().typed(), None));
    let left_out = opened.left_out.iter().map(|it| entrant(&it.program, Some(it.cause.clone())));
    GradingRecord {
        problem: task.to_string(),
        groups: task.tests.groups.clone(),
        shown_groups,
        has_points: task.tests.has_points,
        lacks_tests: !task.causes(&[Concern::Tests]).is_empty(),
        tests,
        entrants: running.chain(left_out).collect(),
        has_submissions,
        time_limit: task.limits().time,
        clock: task.limits().clock,
        margins: task.time_margins,
        time_doubt: task.derived_time.as_ref().and_then(|derived| derived.doubt.get().cloned()),
    }
}

/// Whether a `row` would have the same verdict under the time limit that `task` has derived. The row
/// may be from the `earlier` run, whose limit may have been another.
pub(super) fn suits_time_limit(row: &JudgeRow, task: &Task, earlier: Option<&RunFile>) -> bool {
    let Ok((ruling, usage)) = &row.outcome else { return true };
    let limits = task.limits();
    let time = usage.time(limits.clock);
    if ruling.verdict != Verdict::TimeLimit {
        return time <= limits.time;
    }
    let had_this_limit = |run: &RunFile| {
        // An unfinished run may still have rows from the run before it.
        (run.finished || time > limits.time)
            && run.notes.grading.as_ref().is_some_and(|it| it.time_limit == limits.time)
    };
    let margin = task.time_margins.map_or(1.0, |margins| margins.above.max(1.0));
    time.div_duration_f64(limits.time) > margin || earlier.is_some_and(had_this_limit)
}
