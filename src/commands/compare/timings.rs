//! The samples of one benchmark run, whether they were just taken or are read from its CSV, and
//! their medians with confidence intervals. Timings have long tails, so nothing here assumes a
//! normal distribution.

use std::collections::HashMap;

use anstyle::Style;
use serde::Serialize;

use crate::cli::table::Cell;
use crate::cli::{BAD, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::results::{NotTimed, Sample, SampleRow, StopReason};
use crate::support::order::{Order, distinct};
use crate::support::stats::percentile;
use crate::support::units::{multiple, nanoseconds, ratio_interval};

#[derive(Default)]
pub(crate) struct Timings {
    pub(crate) workloads: Vec<WorkloadTimings>,
}

pub(crate) struct WorkloadTimings {
    pub(crate) problem: String,
    pub(crate) name: String,
    pub(crate) contestants: Vec<ContestantTimings>,
}

#[derive(Clone)]
pub(crate) struct ContestantTimings {
    /// Differs from the name of every other contestant on the workload.
    pub(crate) name: String,
    pub(crate) samples: Result<Vec<Sample>, NotTimed>,
}

impl Timings {
    /// Each contestant on each workload.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&WorkloadTimings, &ContestantTimings)> {
        self.workloads.iter().flat_map(|it| it.contestants.iter().map(move |who| (it, who)))
    }

    /// The problems, in the order of their first workloads.
    pub(crate) fn problems(&self) -> Vec<&str> {
        distinct(self.workloads.iter().map(|it| it.problem.as_str()))
    }

    /// The rows of the run's CSV.
    pub(crate) fn rows(&self) -> impl Iterator<Item = SampleRow> {
        self.entries().flat_map(|(workload, contestant)| {
            let samples = contestant.samples.iter().flatten().copied().map(Ok);
            samples.chain(contestant.samples.as_ref().err().cloned().map(Err)).map(|result| {
                let problem = workload.problem.clone();
                let workload = workload.name.clone();
                SampleRow { problem, workload, contestant: contestant.name.clone(), result }
            })
        })
    }
}

impl FromIterator<SampleRow> for Timings {
    fn from_iter<I: IntoIterator<Item = SampleRow>>(rows: I) -> Self {
        let mut workloads = Vec::new();
        let mut workload_places = HashMap::new();
        let mut contestant_places = HashMap::new();
        for SampleRow { problem, workload: name, contestant, result } in rows {
            let key = (problem.clone(), name.clone());
            let workload = *workload_places.entry(key).or_insert_with(|| {
                workloads.push(WorkloadTimings { problem, name, contestants: Vec::new() });
                workloads.len() - 1
            });
            let contestants = &mut workloads[workload].contestants;
            let place =
                contestant_places.entry((workload, contestant.clone())).or_insert_with(|| {
                    contestants
                        .push(ContestantTimings { name: contestant, samples: Ok(Vec::new()) });
                    contestants.len() - 1
                });
            match (&mut contestants[*place].samples, result) {
                (Ok(samples), Ok(sample)) => samples.push(sample),
                (samples, Err(not_timed)) => *samples = Err(not_timed),
                (Err(_), Ok(_)) => {}
            }
        }
        Self { workloads }
    }
}

impl WorkloadTimings {
    /// The contestant that the others are compared with: the first one that was timed.
    pub(crate) fn baseline(&self) -> Option<&ContestantTimings> {
        self.contestants.iter().find(|contestant| contestant.samples.is_ok())
    }

    /// The time of `contestant` as a multiple of the baseline's, taken round by round. An
    /// outside program's time includes its parsing, so beside one, a solver's does too.
    pub(crate) fn ratio(&self, contestant: &ContestantTimings) -> Option<Estimate> {
        let baseline = self.baseline().filter(|it| it.name != contestant.name)?;
        let with_parsing = baseline.is_program() || contestant.is_program();
        let time = if with_parsing { Sample::total } else { Sample::solving };
        let theirs: HashMap<u64, f64> =
            baseline.samples.iter().flatten().map(|it| (it.round, time(it))).collect();
        let ours = contestant.samples.iter().flatten();
        Estimate::of(ours.filter_map(|sample| Some(time(sample) / theirs.get(&sample.round)?)))
    }

    /// The cells of `contestant` under parse, solve, ratio and result. The ratio's remark is its
    /// interval.
    pub(crate) fn cells(&self, contestant: &ContestantTimings) -> [Cell; 4] {
        let median = |time: Option<Estimate>| Cell::optional(time.map(|it| nanoseconds(it.median)));
        let ratio = self.ratio(contestant);
        let result = match (&contestant.samples, ratio.map(Estimate::trend)) {
            (Err(NotTimed { reason, message, .. }), _) => {
                let style = if *reason == StopReason::Failed { BAD } else { DOUBTFUL };
                Cell::from((style, reason.name())).with_remark(message.clone())
            }
            (Ok(_), trend) => trend.map(Cell::from).unwrap_or_default(),
        };
        let interval = ratio.and_then(|it| it.interval).map(ratio_interval);
        let ratio =
            Cell { remark: interval, ..Cell::optional(ratio.map(|it| multiple(it.median))) };
        [median(contestant.parsing()), median(contestant.solving()), ratio, result]
    }
}

impl ContestantTimings {
    /// In nanoseconds per case, like [`Self::solving`] and [`Self::total`].
    pub(crate) fn parsing(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().filter_map(Sample::parsing))
    }

    pub(crate) fn solving(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().map(Sample::solving))
    }

    pub(crate) fn total(&self) -> Option<Estimate> {
        Estimate::of(self.samples.iter().flatten().map(Sample::total))
    }

    /// Whether its samples are those of an outside program.
    pub(crate) fn is_program(&self) -> bool {
        self.samples.iter().flatten().next().is_some_and(|sample| sample.parse.is_none())
    }
}

/// The chance that the true median lies beyond one end of its interval, which leaves 95% inside.
const TAIL: f64 = 0.025;

/// A median has settled when its interval is within this share of it.
const SETTLED: f64 = 0.02;

/// Where code and data happen to lie in memory can move a time by a few percent, which no number
/// of rounds evens out. So a ratio below this factor counts as no difference.
const NOTICEABLE: f64 = 1.05;

/// What a number of samples say about their true median.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Estimate {
    pub(crate) median: f64,
    /// Half the interquartile range, as a share of the median.
    pub(crate) spread: f64,
    /// The median's 95% confidence interval, which needs [`Self::MIN_SAMPLES`].
    pub(crate) interval: Option<(f64, f64)>,
    /// The least and the greatest sample.
    #[serde(skip)]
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
    pub(crate) const MIN_SAMPLES: usize = 6;

    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.order_by(f64::total_cmp);
        let at = |percent| percentile(values.iter().map(|&value| (value, 1)), percent);
        let median = at(50)?;
        let last = values.len() - 1;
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
        self.interval.map_or(Trend::TooFewRounds, Trend::of_ratio)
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

    /// Whether a ratio of times with this confidence interval is clearly less or greater than 1.
    pub(crate) fn of_ratio((low, high): (f64, f64)) -> Self {
        if high * NOTICEABLE < 1.0 {
            Self::Faster
        } else if low > NOTICEABLE {
            Self::Slower
        } else {
            Self::NoClearDifference
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::NoClearDifference => "no clear difference",
            Self::TooFewRounds => "too few rounds",
        }
    }

    pub(crate) fn style(self) -> Style {
        match self {
            Self::Faster => GOOD,
            Self::Slower => PLAIN,
            Self::NoClearDifference => DIM,
            Self::TooFewRounds => DOUBTFUL,
        }
    }
}

impl From<Trend> for Cell {
    fn from(trend: Trend) -> Self {
        (trend.style(), trend.label()).into()
    }
}

/// The rank at which the sign test's interval begins. Each value is below the true median with a
/// chance of one half, so the value of rank `r` is above it only if at most `r` of `count` tossed
/// coins show heads.
fn outermost_rank(count: usize) -> Option<usize> {
    let mut log_chance = count as f64 * 0.5_f64.ln();
    let mut tail = 0.0;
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
        let ranks = [1, 5, Estimate::MIN_SAMPLES, 9, 20, 100, 2000].map(outermost_rank);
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
        let many = estimate(&[1.0; 6]);
        let few = estimate(&[9.0; 5]);
        assert_eq!([few.trend_since(many), many.trend_since(few)], [Trend::TooFewRounds; 2]);
        assert_eq!(estimate(&[9.0; 6]).trend_since(many), Trend::Slower);
    }
}
