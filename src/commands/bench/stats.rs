//! Medians and their confidence intervals. Timings have long tails, so nothing assumes a bell curve.

use std::cmp::Ordering;

/// The chance that the true median lies beyond one end of its interval: 95% in all.
const TAIL: f64 = 0.025;

/// A median has settled when its interval is within this share of it.
const SETTLED: f64 = 0.02;

/// Where code and data happen to lie in memory can move a time by a few percent, which no number
/// of rounds evens out. So a difference below this factor counts as none.
const NOTICEABLE: f64 = 1.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) median: f64,
    /// Half the range of the middle half of the values, as a share of the median.
    pub(crate) spread: f64,
    /// The median's 95% confidence interval, which takes six values.
    pub(crate) interval: Option<(f64, f64)>,
}

impl Estimate {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let median = values[last / 2].midpoint(values[last.div_ceil(2)]);
        let spread = (values[last - last / 4] - values[last / 4]) / 2.0 / median;
        let interval = outermost_rank(values.len()).map(|rank| (values[rank], values[last - rank]));
        Some(Self { median, spread, interval })
    }

    pub(super) fn is_settled(self) -> bool {
        self.interval.is_some_and(|(low, high)| (high - low) / 2.0 <= SETTLED * self.median)
    }
}

/// The sign test's interval. Each value is below the true median by a coin's toss, so the value
/// of rank `r` is above it only if at most `r` of `count` coins show heads.
fn outermost_rank(count: usize) -> Option<usize> {
    let (mut log_chance, mut tail) = (count as f64 * 0.5_f64.ln(), 0.0);
    let within_tail = |&heads: &usize| {
        tail += log_chance.exp();
        log_chance += ((count - heads) as f64 / (heads + 1) as f64).ln();
        tail <= TAIL
    };
    (0..count).take_while(within_tail).last()
}

/// One contestant's time as a multiple of another's.
#[derive(Clone, Copy)]
pub(crate) struct Comparison(pub(crate) Estimate);

impl Comparison {
    /// Whether it is clearly less or greater than 1. `None` if there are too few rounds to say.
    pub(crate) fn ordering(self) -> Option<Ordering> {
        self.0.interval.map(|(low, high)| match (high * NOTICEABLE < 1.0, low > NOTICEABLE) {
            (true, _) => Ordering::Less,
            (_, true) => Ordering::Greater,
            _ => Ordering::Equal,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_has_the_ranks_of_the_sign_test() {
        let ranks = [1, 5, 6, 9, 20, 100, 2000].map(outermost_rank);
        assert_eq!(ranks, [None, None, Some(0), Some(1), Some(5), Some(39), Some(955)]);
    }

    #[test]
    fn an_outlier_moves_nothing() {
        let estimate = Estimate::of([10.0, 9.0, 11.0, 10.0, 1e6, 8.0, 10.0, 12.0, 9.0].into_iter());
        assert_eq!(
            estimate,
            Some(Estimate { median: 10.0, spread: 0.1, interval: Some((9.0, 12.0)) })
        );
    }

    #[test]
    fn only_a_clear_difference_counts() {
        let ordering =
            |ratios: &[f64]| Comparison(Estimate::of(ratios.iter().copied()).unwrap()).ordering();
        assert_eq!(ordering(&[1.02; 50]), Some(Ordering::Equal));
        assert_eq!(ordering(&[1.5, 1.5, 1.5, 1.5, 1.5, 0.9]), Some(Ordering::Equal));
        assert_eq!(ordering(&[1.2; 6]), Some(Ordering::Greater));
        assert_eq!(ordering(&[0.8; 6]), Some(Ordering::Less));
        assert_eq!(ordering(&[9.0; 5]), None);
    }
}
