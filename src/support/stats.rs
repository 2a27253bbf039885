//! Summaries of a stream of values in bounded memory: percentiles, a histogram and the best few.

use std::collections::BTreeMap;

use serde::ser::{Serialize, SerializeMap, Serializer};

/// The least value that `percent` per cent of all values do not exceed (the nearest-rank method).
///
/// `counted` holds the values in rising order, each with the number of times that it occurs.
pub(crate) fn percentile<T>(
    mut counted: impl Iterator<Item = (T, u64)> + Clone,
    percent: u64,
) -> Option<T> {
    let total: u64 = counted.clone().map(|(_, count)| count).sum();
    let rank = (total * percent).div_ceil(100);
    let mut seen = 0;
    counted.find_map(|(value, count)| {
        seen += count;
        (seen >= rank).then_some(value)
    })
}

pub(crate) fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logarithms: f64 = values.iter().map(|value| value.ln()).sum();
    (!values.is_empty()).then(|| (logarithms / values.len() as f64).exp())
}

/// The times that two contestants took for the same cases. The old one is the baseline.
#[derive(Clone, Copy, Default)]
pub(crate) struct PairedTimes {
    pub(crate) cases: u64,
    pub(crate) old_ns: f64,
    pub(crate) new_ns: f64,
    /// These three sums tell how much the ratio varies from case to case.
    old_squares: f64,
    new_squares: f64,
    products: f64,
}

impl PairedTimes {
    /// With fewer cases, the normal distribution is too poor a guide for an interval.
    const MIN_CASES: u64 = 30;
    /// 95% of a normal distribution lies within so many standard deviations of its mean.
    const DEVIATIONS: f64 = 1.96;

    pub(crate) fn add(&mut self, old_ns: u64, new_ns: u64) {
        let old = old_ns as f64;
        let new = new_ns as f64;
        self.cases += 1;
        self.old_ns += old;
        self.new_ns += new;
        self.old_squares += old * old;
        self.new_squares += new * new;
        self.products += old * new;
    }

    /// The new total time as a multiple of the old.
    pub(crate) fn ratio(&self) -> Option<f64> {
        (self.cases > 0).then(|| self.new_ns.max(1.0) / self.old_ns.max(1.0))
    }

    /// The 95% confidence interval of [`Self::ratio`], for other cases of the same kind. It comes
    /// from how far each new time lies from the old one times the ratio.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        let ratio = self.ratio().filter(|_| self.cases >= Self::MIN_CASES)?;
        let residuals =
            self.new_squares - 2.0 * ratio * self.products + ratio * ratio * self.old_squares;
        let relative_error = residuals.max(0.0).sqrt() / self.new_ns.max(1.0);
        let margin = (Self::DEVIATIONS * relative_error).exp();
        Some((ratio / margin, ratio * margin))
    }
}

impl Serialize for PairedTimes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("cases", &self.cases)?;
        map.serialize_entry("old_ns", &(self.old_ns as u64))?;
        map.serialize_entry("new_ns", &(self.new_ns as u64))?;
        map.serialize_entry("ratio", &self.ratio())?;
        map.serialize_entry("interval", &self.interval())?;
        map.end()
    }
}

/// Counts numbers by their first `DIGITS` digits. With three, that is at most 900 counters for each
/// power of ten.
///
/// Decimal buckets lose nothing that the page prints, and line up with the bars of a histogram.
#[derive(Default)]
pub(crate) struct Distribution<const DIGITS: u32 = 3> {
    buckets: BTreeMap<u64, u64>,
    count: u64,
    sum: u64,
    max: u64,
}

impl<const DIGITS: u32> Distribution<DIGITS> {
    /// How far apart the buckets lie around `value`.
    pub(crate) fn resolution(value: u64) -> u64 {
        10_u64.pow(value.max(1).ilog10().saturating_sub(DIGITS - 1))
    }

    pub(crate) fn add(&mut self, value: u64) {
        *self.buckets.entry(value - value % Self::resolution(value)).or_default() += 1;
        self.count += 1;
        self.sum = self.sum.saturating_add(value);
        self.max = self.max.max(value);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.buckets().for_each(|(value, count)| *self.buckets.entry(value).or_default() += count);
        self.count += other.count;
        self.sum = self.sum.saturating_add(other.sum);
        self.max = self.max.max(other.max);
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn sum(&self) -> Option<u64> {
        (self.count > 0).then_some(self.sum)
    }

    pub(crate) fn mean(&self) -> Option<u64> {
        self.sum.checked_div(self.count)
    }

    pub(crate) fn min(&self) -> Option<u64> {
        self.percentile(0)
    }

    pub(crate) fn median(&self) -> Option<u64> {
        self.percentile(50)
    }

    pub(crate) fn max(&self) -> Option<u64> {
        (self.count > 0).then_some(self.max)
    }

    /// The least number that `percent` of all do not exceed (the nearest rank).
    pub(crate) fn percentile(&self, percent: u64) -> Option<u64> {
        percentile(self.buckets(), percent)
    }

    /// Each bucket's least value and its count, in rising order.
    pub(crate) fn buckets(&self) -> impl Iterator<Item = (u64, u64)> + Clone {
        self.buckets.iter().map(|(&value, &count)| (value, count))
    }
}

impl Extend<u64> for Distribution {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

/// The `LIMIT` items with the smallest keys so far. Of equal keys, the earlier comes first.
pub(crate) struct Smallest<K, T, const LIMIT: usize>(Vec<(K, T)>);

impl<K, T, const LIMIT: usize> Default for Smallest<K, T, LIMIT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Ord, T, const LIMIT: usize> Smallest<K, T, LIMIT> {
    /// Few items are kept, so `make` is called only for those.
    #[inline]
    pub(crate) fn offer(&mut self, key: K, make: impl FnOnce() -> T) {
        if self.would_rank(&key, LIMIT) {
            self.0.truncate(LIMIT - 1);
            self.0.insert(self.0.partition_point(|(other, _)| *other <= key), (key, make()));
        }
    }

    /// Whether an item with `key` would be among the first `count`, which is from 1 to `LIMIT`.
    #[inline]
    pub(crate) fn would_rank(&self, key: &K, count: usize) -> bool {
        self.0.get(count - 1).is_none_or(|(last, _)| key < last)
    }

    /// From the smallest key up.
    pub(crate) fn items(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|(_, item)| item)
    }

    pub(crate) fn entries(&self) -> &[(K, T)] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn takes_the_nearest_rank() {
        let values = [(10, 1), (20, 1), (30, 1), (40, 1)].into_iter();
        let found = [0, 25, 26, 50, 100].map(|percent| percentile(values.clone(), percent));
        assert_eq!(found, [10, 10, 20, 20, 40].map(Some));
        assert_eq!(percentile([(1, 1), (2, 9)].into_iter(), 11), Some(2));
        assert_eq!(percentile(std::iter::empty::<(u8, u64)>(), 50), None);
    }

    proptest! {
        #[test]
        fn percentiles_are_within_a_hundredth(
            mut values in prop::collection::vec(prop_oneof![0..2000_u64, any::<u64>()], 1..200),
            percent in 0..=100_usize,
        ) {
            let mut distribution = <Distribution>::default();
            distribution.extend(values.iter().copied());
            values.sort_unstable();
            let exact = values[(values.len() * percent).div_ceil(100).saturating_sub(1)];
            let found = distribution.percentile(percent as u64).unwrap();
            prop_assert!((exact - exact / 100..=exact).contains(&found));
            prop_assert_eq!(distribution.max(), values.last().copied());
        }
    }
}
