//! Medians and their confidence intervals. Timings have long tails, so nothing here assumes a
//! normal distribution.

use crate::support::stats::percentile;

/// The chance that the true median lies beyond one end of its interval, which leaves 95% inside.
const TAIL: f64 = 0.025;

/// A median has settled when its interval is within this share of it.
const SETTLED: f64 = 0.02;

/// Where code and data happen to lie in memory can move a time by a few percent, which no number
/// of rounds evens out. So a ratio below this factor counts as no difference.
const NOTICEABLE: f64 = 1.05;

/// What a number of samples say about their true median.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) median: f64,
    /// Half the interquartile range, as a share of the median.
    pub(crate) spread: f64,
    /// The median's 95% confidence interval, which needs [`Self::FEWEST_SAMPLES`].
    pub(crate) interval: Option<(f64, f64)>,
    /// The least and the greatest sample.
    pub(crate) range: (f64, f64),
}

/// What can be concluded about one time against another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trend {
    Faster,
    Slower,
    NoClearDifference,
    TooFewRounds,
}

impl Estimate {
    pub(crate) const FEWEST_SAMPLES: usize = 6;

    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let at = |percent| percentile(values.iter().map(|&value| (value, 1)), percent);
        let (median, last) = (at(50)?, values.len() - 1);
        Some(Self {
            median,
            spread: (at(75)? - at(25)?) / 2.0 / median,
            interval: outermost_rank(values.len()).map(|rank| (values[rank], values[last - rank])),
            range: (values[0], values[last]),
        })
    }

    pub(crate) fn is_settled(self) -> bool {
        self.interval.is_some_and(|(low, high)| (high - low) / 2.0 <= SETTLED * self.median)
    }

    /// For an estimate of a ratio of times: whether it is clearly less or greater than 1.
    pub(crate) fn trend(self) -> Trend {
        match self.interval {
            None => Trend::TooFewRounds,
            Some((_, high)) if high * NOTICEABLE < 1.0 => Trend::Faster,
            Some((low, _)) if low > NOTICEABLE => Trend::Slower,
            Some(_) => Trend::NoClearDifference,
        }
    }

    /// For estimates of a time in two runs, whose samples cannot be paired: whether the
    /// confidence intervals lie apart.
    pub(super) fn trend_since(self, old: Self) -> Trend {
        match self.interval.zip(old.interval) {
            None => Trend::TooFewRounds,
            Some(((_, high), (old_low, _))) if high < old_low => Trend::Faster,
            Some(((low, _), (_, old_high))) if low > old_high => Trend::Slower,
            Some(_) => Trend::NoClearDifference,
        }
    }
}

impl Trend {
    pub(crate) const ALL: [Self; 4] =
        [Self::Faster, Self::Slower, Self::NoClearDifference, Self::TooFewRounds];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::NoClearDifference => "no clear difference",
            Self::TooFewRounds => "too few rounds",
        }
    }
}

/// The rank at which the sign test's interval begins. Each value is below the true median with a
/// chance of one half, so the value of rank `r` is above it only if at most `r` of `count` tossed
/// coins show heads.
fn outermost_rank(count: usize) -> Option<usize> {
    let (mut log_chance, mut tail) = (count as f64 * 0.5_f64.ln(), 0.0);
    let within_tail = |&heads: &usize| {
        tail += log_chance.exp();
        log_chance += ((count - heads) as f64 / (heads + 1) as f64).ln();
        tail <= TAIL
    };
    (0..count).take_while(within_tail).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(values: &[f64]) -> Estimate {
        Estimate::of(values.iter().copied()).unwrap()
    }

    #[test]
    fn the_interval_has_the_ranks_of_the_sign_test() {
        let ranks = [1, 5, Estimate::FEWEST_SAMPLES, 9, 20, 100, 2000].map(outermost_rank);
        assert_eq!(ranks, [None, None, Some(0), Some(1), Some(5), Some(39), Some(955)]);
    }

    #[test]
    fn an_outlier_moves_nothing() {
        assert_eq!(
            estimate(&[10.0, 9.0, 11.0, 10.0, 1e6, 8.0, 10.0, 12.0, 9.0]),
            Estimate { median: 10.0, spread: 0.1, interval: Some((9.0, 12.0)), range: (8.0, 1e6) }
        );
    }

    #[test]
    fn only_a_clear_difference_counts() {
        assert_eq!(estimate(&[1.02; 50]).trend(), Trend::NoClearDifference);
        assert_eq!(estimate(&[1.5, 1.5, 1.5, 1.5, 1.5, 0.9]).trend(), Trend::NoClearDifference);
        assert_eq!(estimate(&[1.2; 6]).trend(), Trend::Slower);
        assert_eq!(estimate(&[0.8; 6]).trend(), Trend::Faster);
        assert_eq!(estimate(&[9.0; 5]).trend(), Trend::TooFewRounds);
    }

    #[test]
    fn a_change_needs_enough_rounds_in_both_runs() {
        let (many, few) = (estimate(&[1.0; 6]), estimate(&[9.0; 5]));
        assert_eq!([few.trend_since(many), many.trend_since(few)], [Trend::TooFewRounds; 2]);
        assert_eq!(estimate(&[9.0; 6]).trend_since(many), Trend::Slower);
    }
}
