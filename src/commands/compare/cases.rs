//! Compares two runs of `solve` or `judge` case by case, in bounded memory.

use std::cmp::Reverse;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::families::ByFamily;
use super::join::Entry;
use crate::input::Check;
use crate::results::CaseRow;
use crate::support::stats::{PairedTimes, Smallest};

const EXAMPLES: usize = 20;
const MOST_CHANGED: usize = 5;
const SAMPLED: usize = 600;

/// The rows that two runs have for one case.
pub(crate) struct CasePair {
    pub(crate) old: CaseRow,
    pub(crate) new: CaseRow,
}

/// How many cases there are of some kind, and the first of them.
pub(crate) struct Examples<T> {
    pub(crate) count: u64,
    pub(crate) first: Smallest<u64, T, EXAMPLES>,
}

#[derive(Default, Serialize)]
pub(crate) struct CaseComparison {
    /// How many cases both runs have.
    pub(crate) shared: u64,
    pub(super) same: u64,
    /// The shared cases whose answer or verdict differs.
    pub(crate) differing: Examples<CasePair>,
    /// The shared cases that have no answer or verdict in either run, for the same reason.
    pub(super) unanswered: u64,
    /// Those of `unanswered` that failed, and were not just skipped.
    #[serde(skip)]
    pub(super) failed_in_both: u64,
    /// The shared cases whose rows show different grids.
    #[serde(skip)]
    pub(super) other_inputs: u64,
    pub(crate) only_old: Examples<CaseRow>,
    pub(crate) only_new: Examples<CaseRow>,
    pub(crate) times: TimeComparison,
    /// It covers only the shared cases.
    pub(crate) families: ByFamily<FamilyComparison>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct FamilyComparison {
    pub(super) cases: u64,
    pub(super) differing: u64,
    pub(super) old_failed: u64,
    pub(super) new_failed: u64,
    pub(crate) times: PairedTimes,
}

/// The times of the cases that both runs got right. Failing fast is not being fast, so no other
/// case counts.
#[derive(Default, Serialize)]
pub(crate) struct TimeComparison {
    #[serde(flatten)]
    pub(crate) total: PairedTimes,
    /// The sum of the logarithms of the cases' ratios.
    #[serde(skip)]
    log_ratios: f64,
    /// The bits of a positive float sort as its value does, so they serve as the key.
    #[serde(skip)]
    most_slowed: Smallest<(Reverse<u64>, u64), CasePair, MOST_CHANGED>,
    #[serde(skip)]
    most_sped_up: Smallest<(u64, u64), CasePair, MOST_CHANGED>,
    /// The old and the new time of an even sample of the cases, chosen by their hashes.
    #[serde(skip)]
    pub(crate) sample: Smallest<u128, (u64, u64), SAMPLED>,
}

impl CaseComparison {
    pub(crate) fn add(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        match (old, new) {
            (Some(old), Some(new)) => self.add_shared(old, new),
            (Some(old), None) => self.only_old.add(old.position, || old.row.clone()),
            (None, Some(new)) => self.only_new.add(new.position, || new.row.clone()),
            (None, None) => {}
        }
    }

    fn add_shared(&mut self, old: &Entry, new: &Entry) {
        // One of the two CSVs may have no `family` column.
        let name = if old.row.family.is_empty() { &new.row.family } else { &old.row.family };
        let family = self.families.entry(&old.row.problem, name);
        self.shared += 1;
        family.cases += 1;
        family.old_failed += u64::from(old.row.status.is_failure());
        family.new_failed += u64::from(new.row.status.is_failure());
        match Agreement::of(&old.row, &new.row) {
            Agreement::Differs => {
                self.differing.add(old.position, || CasePair::of(old, new));
                family.differing += 1;
            }
            Agreement::Unanswered => {
                self.unanswered += 1;
                self.failed_in_both += u64::from(old.row.status.is_failure());
            }
            Agreement::Same => self.same += 1,
        }
        self.other_inputs += u64::from(inputs_differ(&old.row, &new.row));
        if let Some((old_ns, new_ns)) = comparable_times(&old.row, &new.row) {
            family.times.add(old_ns, new_ns);
        }
        self.times.add(old, new);
    }
}

impl TimeComparison {
    /// The new total time as a multiple of the old.
    pub(crate) fn ratio(&self) -> Option<f64> {
        self.total.ratio()
    }

    /// The geometric mean of the cases' ratios, in which a small case counts as much as a large.
    pub(super) fn geometric_mean(&self) -> Option<f64> {
        (self.total.cases > 0).then(|| (self.log_ratios / self.total.cases as f64).exp())
    }

    /// Whether the new total time exceeds the old by more than the share `threshold`.
    pub(crate) fn is_regression(&self, threshold: f64) -> bool {
        let PairedTimes { old_ns, new_ns, .. } = self.total;
        new_ns - old_ns > threshold * old_ns
    }

    fn add(&mut self, old: &Entry, new: &Entry) {
        let Some((old_ns, new_ns)) = comparable_times(&old.row, &new.row) else { return };
        let ratio = ratio(old_ns, new_ns);
        self.total.add(old_ns, new_ns);
        self.log_ratios += ratio.ln();
        self.sample.offer(old.key, || (old_ns, new_ns));
        let pair = || CasePair::of(old, new);
        if ratio > 1.0 {
            self.most_slowed.offer((Reverse(ratio.to_bits()), old.position), pair);
        } else if ratio < 1.0 {
            self.most_sped_up.offer((ratio.to_bits(), old.position), pair);
        }
    }

    /// The cases whose time grew by the largest factors, and then those whose time shrank so.
    pub(crate) fn most_changed(&self) -> impl Iterator<Item = &CasePair> + Clone {
        self.most_slowed.items().chain(self.most_sped_up.items())
    }
}

impl CasePair {
    fn of(old: &Entry, new: &Entry) -> Self {
        Self { old: old.row.clone(), new: new.row.clone() }
    }

    /// The old and the new time, which are 0 if a row has none.
    pub(crate) fn times(&self) -> (u64, u64) {
        times(&self.old, &self.new).unwrap_or_default()
    }

    /// The new time as a multiple of the old.
    pub(crate) fn ratio(&self) -> f64 {
        let (old_ns, new_ns) = self.times();
        ratio(old_ns, new_ns)
    }
}

/// How the two rows of one case compare.
pub(super) enum Agreement {
    Same,
    Differs,
    Unanswered,
}

impl Agreement {
    pub(super) fn of(old: &CaseRow, new: &CaseRow) -> Self {
        let checks = [old.check, new.check];
        let has_other_check =
            checks.contains(&Some(Check::Pass)) && checks.contains(&Some(Check::Fail));
        match old.has_same_result(new) && !has_other_check {
            false => Self::Differs,
            true if old.is_unanswered() => Self::Unanswered,
            true => Self::Same,
        }
    }
}

/// Whether the rows show that the two runs were given different grids under one name.
pub(super) fn inputs_differ(old: &CaseRow, new: &CaseRow) -> bool {
    let sizes = old.size.zip(new.size);
    let targets = old.targets.zip(new.targets);
    sizes.is_some_and(|(old, new)| old != new) || targets.is_some_and(|(old, new)| old != new)
}

/// The times of two rows of one case, if both got it right.
pub(super) fn comparable_times(old: &CaseRow, new: &CaseRow) -> Option<(u64, u64)> {
    let are_right = !old.status.is_failure() && !new.status.is_failure();
    times(old, new).filter(|_| are_right && old.has_same_result(new))
}

/// A program's time includes its parsing, so beside a program, a solver's time does too.
fn times(old: &CaseRow, new: &CaseRow) -> Option<(u64, u64)> {
    let has_program = old.parse_ns.is_none() || new.parse_ns.is_none();
    let time = |row: &CaseRow| {
        let parsing = row.parse_ns.filter(|_| has_program).unwrap_or(0);
        Some(row.time_ns?.saturating_add(parsing))
    };
    time(old).zip(time(new))
}

/// A time of 0 is less than the clock can tell, and counts as 1 ns.
pub(super) fn ratio(old_ns: u64, new_ns: u64) -> f64 {
    new_ns.max(1) as f64 / old_ns.max(1) as f64
}

impl<T> Default for Examples<T> {
    fn default() -> Self {
        Self { count: 0, first: Smallest::default() }
    }
}

impl<T> Examples<T> {
    fn add(&mut self, position: u64, make: impl FnOnce() -> T) {
        self.count += 1;
        self.first.offer(position, make);
    }
}

impl<T: Example> Serialize for Examples<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let first: Vec<Value> = self.first.items().map(T::json).collect();
        json!({ "count": self.count, "first": first }).serialize(serializer)
    }
}

/// What a script is told of one of the [`Examples`].
pub(crate) trait Example {
    fn json(&self) -> Value;
}

impl Example for CaseRow {
    fn json(&self) -> Value {
        json!({ "file": self.file, "case": self.case, "result": self.result() })
    }
}

impl Example for CasePair {
    fn json(&self) -> Value {
        let Self { old, new } = self;
        json!({ "file": old.file, "case": old.case, "old": old.result(), "new": new.result() })
    }
}
