//! Compares two runs of `solve` or `judge` case by case, in bounded memory.

use std::cmp::Reverse;

use super::join::Entry;
use crate::results::read::CaseRow;
use crate::support::stats::Smallest;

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

#[derive(Default)]
pub(crate) struct CaseComparison {
    /// How many cases both runs have.
    pub(crate) shared: u64,
    /// The shared cases whose answer or verdict differs.
    pub(crate) differing: Examples<CasePair>,
    pub(crate) only_old: Examples<CaseRow>,
    pub(crate) only_new: Examples<CaseRow>,
    pub(crate) times: TimeComparison,
}

/// The times of the cases that both runs got right. Failing fast is not being fast, so no other
/// case counts.
#[derive(Default)]
pub(crate) struct TimeComparison {
    pub(crate) cases: u64,
    pub(crate) old_ns: f64,
    pub(crate) new_ns: f64,
    /// The sum of the logarithms of the cases' ratios.
    log_ratios: f64,
    /// The bits of a positive float sort as its value does, so they serve as the key.
    most_slowed: Smallest<(Reverse<u64>, u64), CasePair, MOST_CHANGED>,
    most_sped_up: Smallest<(u64, u64), CasePair, MOST_CHANGED>,
    /// The old and the new time of an even sample of the cases, chosen by their hashes.
    pub(crate) sample: Smallest<u128, (u64, u64), SAMPLED>,
}

impl CaseComparison {
    pub(crate) fn add(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        match (old, new) {
            (Some(old), Some(new)) => {
                self.shared += 1;
                if !old.row.has_same_result(&new.row) {
                    self.differing.add(old.position, || CasePair::of(old, new));
                }
                self.times.add(old, new);
            }
            (Some(old), None) => self.only_old.add(old.position, || old.row.clone()),
            (None, Some(new)) => self.only_new.add(new.position, || new.row.clone()),
            (None, None) => {}
        }
    }
}

impl TimeComparison {
    /// The new total time as a multiple of the old.
    pub(crate) fn ratio(&self) -> Option<f64> {
        (self.cases > 0).then(|| self.new_ns.max(1.0) / self.old_ns.max(1.0))
    }

    /// The geometric mean of the cases' ratios, in which a small case counts as much as a large.
    pub(crate) fn geometric_mean(&self) -> Option<f64> {
        (self.cases > 0).then(|| (self.log_ratios / self.cases as f64).exp())
    }

    /// Whether the new total time exceeds the old by more than the share `threshold`.
    pub(crate) fn is_regression(&self, threshold: f64) -> bool {
        self.ratio().is_some() && self.new_ns - self.old_ns > threshold * self.old_ns
    }

    fn add(&mut self, old: &Entry, new: &Entry) {
        let Some((old_ns, new_ns)) = comparable_times(&old.row, &new.row) else { return };
        let ratio = ratio(old_ns, new_ns);
        self.cases += 1;
        self.old_ns += old_ns as f64;
        self.new_ns += new_ns as f64;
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

    /// The old and the new time, which are 0 where a row has none.
    pub(crate) fn times(&self) -> (u64, u64) {
        (self.old.time_ns.unwrap_or(0), self.new.time_ns.unwrap_or(0))
    }

    /// The new time as a multiple of the old.
    pub(crate) fn ratio(&self) -> f64 {
        let (old_ns, new_ns) = self.times();
        ratio(old_ns, new_ns)
    }

    /// Whether the rows show that the two runs were given different grids under one name.
    pub(crate) fn inputs_differ(&self) -> bool {
        let sizes = self.old.size.zip(self.new.size);
        let targets = self.old.targets.zip(self.new.targets);
        sizes.is_some_and(|(old, new)| old != new) || targets.is_some_and(|(old, new)| old != new)
    }
}

/// The times of two rows of one case, if both got it right.
pub(super) fn comparable_times(old: &CaseRow, new: &CaseRow) -> Option<(u64, u64)> {
    let are_right = !old.status.is_failure() && !new.status.is_failure();
    old.time_ns.zip(new.time_ns).filter(|_| are_right && old.has_same_result(new))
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
