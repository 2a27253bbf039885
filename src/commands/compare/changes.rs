//! Compares two benchmark runs, and holds the rule for what a regression is.

use std::collections::HashMap;

use anstyle::Style;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::timings::{ContestantTimings, Estimate, Timings, Trend, WorkloadTimings};
use crate::cli::table::{Cell, Table};
use crate::cli::{BAD, BOLD, Console, DIM, DOUBTFUL, PLAIN, breakdown};
use crate::results::{NotTimed, StopReason};
use crate::support::units::{multiple, nanoseconds, percent_change};

const CHANGE_HEADINGS: [&str; 7] = ["workload", "contestant", "old", "new", "ratio", "change", ""];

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

    /// Its cells in a table, after those of the workload and the contestant.
    pub(crate) fn cells(&self, threshold: Option<f64>) -> [Cell; 5] {
        let [old, new] = [&self.old, &self.new].map(|side| match side {
            Some(Ok(time)) => Cell::plain(nanoseconds(time.median)),
            Some(Err(not_timed)) => Cell::plain(not_timed.reason.name()),
            None => Cell::plain("none"),
        });
        let ratio = Cell::optional(self.ratio().map(multiple));
        let change = Cell::optional(self.ratio().map(percent_change));
        [old, new, ratio, change, verdict(self, threshold).into()]
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("problem", &self.problem)?;
        map.serialize_entry("workload", &self.workload)?;
        map.serialize_entry("contestant", &self.contestant)?;
        map.serialize_entry("old_ns", &self.old.iter().flatten().next())?;
        map.serialize_entry("new_ns", &self.new.iter().flatten().next())?;
        map.serialize_entry("ratio", &self.ratio())?;
        map.serialize_entry("result", self.kind().label())?;
        map.end()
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

/// A table of `changes` under `title`, and their counts. Where there is a `threshold`, a change is
/// called slower only if it counts as a regression.
pub(crate) fn changes_text(title: &str, changes: &[Change], threshold: Option<f64>) -> String {
    let mut table = Table::headed(DIM, CHANGE_HEADINGS);
    let mut counts: Vec<(u64, &str, Style)> = Vec::new();
    let mut previous = String::new();
    for change in changes {
        let workload = format!("{}, {}", change.problem, change.workload);
        let (style, verdict) = verdict(change, threshold);
        let names = [
            (BOLD, if workload == previous { "" } else { &workload }),
            (PLAIN, &change.contestant),
        ];
        table.row(names.map(Cell::from).into_iter().chain(change.cells(threshold)));
        match counts.iter_mut().find(|(_, known, _)| *known == verdict) {
            Some((count, ..)) => *count += 1,
            None => counts.push((1, verdict, style)),
        }
        previous = workload;
    }
    format!(
        "{BOLD}{title}{BOLD:#}: median time to parse and solve a case\n{}  In all: {}\n",
        table.fitted_text("  ", 2, |column| (2..6).contains(&column)),
        breakdown(counts)
    )
}

/// Names each regression, and says how many changes could not be judged. True if there is one.
pub(crate) fn report_regressions(changes: &[Change], threshold: f64, console: &Console) -> bool {
    let too_few = ChangeKind::Timed(Trend::TooFewRounds);
    let unjudged = changes.iter().filter(|change| change.kind() == too_few).count();
    if unjudged > 0 {
        console.warn(format_args!(
            "{unjudged} of {} times could not be judged, which takes {} rounds in both runs; \
             a longer --time gives more",
            changes.len(),
            Estimate::MIN_SAMPLES
        ));
    }
    let regressions: Vec<_> = changes.iter().filter(|it| it.is_regression(threshold)).collect();
    for change in &regressions {
        let growth = 100.0 * (change.ratio().unwrap_or(1.0) - 1.0);
        console.finding("regression", format_args!("{}: {growth:.0}% slower", place(change)));
    }
    !regressions.is_empty()
}

/// `auto on bomb-man, maze`.
pub(crate) fn place(Change { contestant, problem, workload, .. }: &Change) -> String {
    format!("{contestant} on {problem}, {workload}")
}

fn verdict(change: &Change, threshold: Option<f64>) -> (Style, &'static str) {
    match (change.kind(), threshold) {
        (_, Some(threshold)) if change.is_regression(threshold) => (BAD, "slower"),
        (ChangeKind::Timed(Trend::Slower), Some(_)) => (DIM, "within the threshold"),
        (ChangeKind::Timed(trend), _) => (trend.style(), trend.label()),
        (kind @ ChangeKind::Differs, _) => (BAD, kind.label()),
        (kind, _) => (DOUBTFUL, kind.label()),
    }
}
