//! Compares two benchmark runs, and holds the rule for what a regression is.

use std::collections::HashMap;

use super::stats::{Estimate, Trend};
use super::timings::{ContestantTimings, Timings, WorkloadTimings};
use crate::results::read::{NotTimed, StopReason};

/// One contestant on one workload, in two runs.
pub(crate) struct Change {
    pub(crate) problem: String,
    pub(crate) workload: String,
    pub(crate) contestant: String,
    /// The time to parse and solve a case. `None` if that run lacks this contestant or workload.
    pub(crate) old: Option<Result<Estimate, NotTimed>>,
    pub(crate) new: Option<Result<Estimate, NotTimed>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    /// Both runs have a time.
    Timed(Trend),
    /// One run failed or refused where the other did not.
    Differs,
    /// The new run lacks it, or ran out of time before it.
    OnlyOld,
    OnlyNew,
    /// Neither run has a time.
    NeitherTimed,
}

impl Change {
    /// What the old run has, in its order, and then what only the new run has.
    pub(crate) fn between(old: &Timings, new: &Timings) -> Vec<Self> {
        type Entry<'a> = (&'a WorkloadTimings, &'a ContestantTimings);
        fn key<'a>((workload, contestant): Entry<'a>) -> [&'a String; 3] {
            [&workload.problem, &workload.name, &contestant.name]
        }
        let time = |(_, contestant): Entry| match &contestant.samples {
            Ok(_) => contestant.total().map(Ok),
            Err(not_timed) => Some(Err(not_timed.clone())),
        };
        let change = |entry, old, new| {
            let [problem, workload, contestant] = key(entry).map(String::clone);
            Self { problem, workload, contestant, old, new }
        };
        let mut unmatched: HashMap<_, _> = new.entries().map(|it| (key(it), it)).collect();
        let mut changes: Vec<_> = (old.entries())
            .map(|it| change(it, time(it), unmatched.remove(&key(it)).and_then(time)))
            .collect();
        let only_new = new.entries().filter(|&it| unmatched.contains_key(&key(it)));
        changes.extend(only_new.map(|it| change(it, None, time(it))));
        changes
    }

    pub(crate) fn kind(&self) -> ChangeKind {
        // Running out of time says nothing about a contestant's answers.
        let [old, new] = [&self.old, &self.new].map(|side| match side {
            Some(Err(NotTimed { reason: StopReason::OutOfTime, .. })) | None => None,
            Some(result) => Some(result.as_ref().map_err(|not_timed| not_timed.reason)),
        });
        match (old, new) {
            (Some(Ok(old)), Some(Ok(new))) => ChangeKind::Timed(new.trend_since(*old)),
            (Some(Err(old)), Some(Err(new))) if old == new => ChangeKind::NeitherTimed,
            (Some(_), Some(_)) => ChangeKind::Differs,
            (Some(_), None) => ChangeKind::OnlyOld,
            (None, Some(_)) => ChangeKind::OnlyNew,
            (None, None) => ChangeKind::NeitherTimed,
        }
    }

    /// The old and the new median, in nanoseconds per case.
    pub(crate) fn medians(&self) -> [Option<f64>; 2] {
        [&self.old, &self.new].map(|side| Some(side.as_ref()?.as_ref().ok()?.median))
    }

    /// The new median as a multiple of the old.
    pub(crate) fn ratio(&self) -> Option<f64> {
        let [old, new] = self.medians();
        Some(new? / old?)
    }

    /// Whether the time has clearly grown, and by more than the share `threshold`.
    pub(crate) fn is_regression(&self, threshold: f64) -> bool {
        self.kind() == ChangeKind::Timed(Trend::Slower) && self.ratio() > Some(1.0 + threshold)
    }
}

impl ChangeKind {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Timed(trend) => trend.label(),
            Self::Differs => "differs",
            Self::OnlyOld => "only in the old run",
            Self::OnlyNew => "only in the new run",
            Self::NeitherTimed => "timed in neither run",
        }
    }
}
