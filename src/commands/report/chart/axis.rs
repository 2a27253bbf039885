//! Axes whose ticks are round in their unit, for any range down to a single value.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::support::units::Scale;

/// As many labels as fit side by side.
const MOST_TICKS: usize = 6;

/// Candidates for the ticks of a logarithmic axis: round values from 1 up, each list sparser than
/// the one before.
fn tick_candidates(scale: Scale) -> impl Iterator<Item = Vec<f64>> {
    let base: f64 = if scale == Scale::BYTES { 2.0 } else { 10.0 };
    let powers = move |stride| (0..70).step_by(stride).map(move |power| base.powi(power));
    let fine = powers(1).flat_map(|power| [power, 2.0 * power, 5.0 * power]).collect();
    let fine = (base == 10.0).then_some(fine);
    fine.into_iter().chain((1..).map(move |stride| powers(stride).collect()))
}

#[derive(Clone)]
pub(super) struct Axis {
    scale: Scale,
    is_logarithmic: bool,
    range: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    /// A logarithmic axis around `values`, on which 0 is drawn as 1. `None` without values.
    pub(super) fn logarithmic(scale: Scale, values: impl Iterator<Item = u64>) -> Option<Self> {
        let (least, most) = values.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let (least, most) = (least.max(1) as f64, most.max(1) as f64);
        // Wide enough for two ticks, and for the marks at either end.
        let margin = (6.5 * least / most).sqrt().max((most / least).powf(0.04));
        let range = least / margin..most * margin;
        let ticks = tick_candidates(scale)
            .map(|ticks| ticks.into_iter().filter(|tick| range.contains(tick)).collect())
            .find(|ticks: &Vec<f64>| ticks.len() <= MOST_TICKS)?;
        Some(Self { scale, is_logarithmic: true, range, ticks })
    }

    /// An axis with ticks at whole numbers.
    pub(super) fn linear(scale: Scale, range: Range<f64>) -> Self {
        let step = round_step((range.end - range.start) / (MOST_TICKS - 1) as f64);
        let first = (range.start.max(0.0) / step).ceil();
        let ticks = (0..MOST_TICKS).map(|index| (first + index as f64) * step);
        let ticks = ticks.filter(|&tick| tick <= range.end).collect();
        Self { scale, is_logarithmic: false, range, ticks }
    }

    /// An axis without ticks or labels.
    pub(super) fn bare(range: Range<f64>) -> Self {
        Self { scale: Scale::COUNT, is_logarithmic: false, range, ticks: Vec::new() }
    }

    pub(super) fn has_ticks(&self) -> bool {
        !self.ticks.is_empty()
    }

    /// How far along `value` lies, from 0 to 1.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        let Range { start, end } = self.range;
        match self.is_logarithmic {
            true => (value.max(start) / start).ln() / (end / start).ln(),
            false => (value - start) / (end - start),
        }
    }
}

/// The least of 1, 2, 5, 10, 20 and so on that reaches `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.max(1.0).log10().floor());
    [power, 2.0 * power, 5.0 * power]
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        (f64::from(from) + self.fraction(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.scale.shortest(*value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: [u64; 2]) -> String {
        let axis = Axis::logarithmic(scale, values.into_iter()).unwrap();
        axis.ticks.iter().map(|tick| axis.format_ext(tick)).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn ticks_are_few_and_round() {
        assert_eq!(labels(Scale::NANOSECONDS, [900, 900]), "500 ns, 1 µs, 2 µs");
        assert_eq!(labels(Scale::NANOSECONDS, [80, 200_000]), "100 ns, 1 µs, 10 µs, 100 µs");
        assert_eq!(labels(Scale::BYTES, [1 << 20, 1 << 23]), "1 MiB, 2 MiB, 4 MiB, 8 MiB");
        assert_eq!(labels(Scale::COUNT, [0, u64::MAX]), "1, 10k, 100M, 1T, 10P, 100E");
    }
}
