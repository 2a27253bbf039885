//! Percentiles of a stream of numbers, in bounded memory.

use std::collections::BTreeMap;

use crate::support::quantile::percentile;

/// Counts numbers by their first three digits: at most 900 counters for each power of ten.
///
/// Decimal buckets lose nothing that the page prints, and line up with the bars of a histogram.
#[derive(Default)]
pub(super) struct Distribution {
    buckets: BTreeMap<u64, u64>,
    count: u64,
    sum: u64,
    max: u64,
}

impl Distribution {
    /// How far apart the buckets lie around `value`.
    pub(super) fn resolution(value: u64) -> u64 {
        10_u64.pow(value.max(1).ilog10().saturating_sub(2))
    }

    pub(super) fn add(&mut self, value: u64) {
        *self.buckets.entry(value - value % Self::resolution(value)).or_default() += 1;
        self.count += 1;
        self.sum = self.sum.saturating_add(value);
        self.max = self.max.max(value);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.buckets().for_each(|(value, count)| *self.buckets.entry(value).or_default() += count);
        self.count += other.count;
        self.sum = self.sum.saturating_add(other.sum);
        self.max = self.max.max(other.max);
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn sum(&self) -> Option<u64> {
        (self.count > 0).then_some(self.sum)
    }

    pub(super) fn min(&self) -> Option<u64> {
        self.percentile(0)
    }

    pub(super) fn median(&self) -> Option<u64> {
        self.percentile(50)
    }

    pub(super) fn max(&self) -> Option<u64> {
        (self.count > 0).then_some(self.max)
    }

    /// The least number that `percent` of all do not exceed (the nearest rank).
    pub(super) fn percentile(&self, percent: u64) -> Option<u64> {
        percentile(self.buckets(), percent)
    }

    /// Each bucket's least value and its count, in rising order.
    pub(super) fn buckets(&self) -> impl Iterator<Item = (u64, u64)> + Clone {
        self.buckets.iter().map(|(&value, &count)| (value, count))
    }
}

impl Extend<u64> for Distribution {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn percentiles_are_within_a_hundredth(
            mut values in prop::collection::vec(prop_oneof![0..2000_u64, any::<u64>()], 1..200),
            percent in 0..=100_usize,
        ) {
            let mut distribution = Distribution::default();
            distribution.extend(values.iter().copied());
            values.sort_unstable();
            let exact = values[(values.len() * percent).div_ceil(100).saturating_sub(1)];
            let found = distribution.percentile(percent as u64).unwrap();
            prop_assert!((exact - exact / 100..=exact).contains(&found));
            prop_assert_eq!(distribution.max(), values.last().copied());
        }
    }
}
