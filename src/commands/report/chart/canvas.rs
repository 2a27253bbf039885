//! What all charts share: the size, the colours, the frame, and axes whose ticks are round in their
//! unit, for any range down to a single value.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::prelude::*;
use plotters::style::Color as _;

use crate::support::units::Scale;

pub(crate) type Color = RGBColor;

/// A colour for each series that one chart can tell apart. They differ in hue, and are of medium
/// brightness so that they show on white and on black.
pub(crate) const PALETTE: [Color; 8] = [
    RGBColor(0x3B, 0x82, 0xF6),
    RGBColor(0xE8, 0x83, 0x1A),
    RGBColor(0x14, 0xA8, 0x8A),
    RGBColor(0xB0, 0x6A, 0xE8),
    RGBColor(0xE8, 0x5D, 0x8F),
    RGBColor(0x8F, 0xA3, 0x1E),
    RGBColor(0x22, 0xB1, 0xD6),
    RGBColor(0x94, 0x86, 0x7A),
];

/// About a phone's width, so that the text is never scaled down by much.
const WIDTH: u32 = 360;
pub(super) const HEIGHT: u32 = 220;
pub(super) const DOT_RADIUS: u32 = 3;
pub(super) const FONT: (&str, u32) = ("sans-serif", 14);

/// A chart with its title, caption and legend.
pub(crate) struct Figure {
    pub(crate) title: String,
    pub(crate) caption: String,
    /// Markup, in which plotters has escaped all text.
    pub(crate) svg: String,
    /// The CSS colour and the label of each series.
    pub(crate) legend: Vec<(String, String)>,
}

/// What a chart shows of one contestant.
pub(crate) struct Trace<'a, T> {
    pub(crate) label: &'a str,
    pub(crate) color: Color,
    pub(crate) data: T,
}

impl<'a, T> Trace<'a, T> {
    pub(crate) fn new(label: &'a str, color: Color, data: T) -> Self {
        Self { label, color, data }
    }

    pub(super) fn legend_entry(&self) -> (String, String) {
        (css(self.color), self.label.to_owned())
    }
}

pub(crate) fn css(RGBColor(red, green, blue): Color) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

pub(super) type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

/// Draws a line through `points`, with a dot of this `radius` on each.
pub(super) fn line(
    chart: &mut Chart,
    points: &[(f64, f64)],
    color: Color,
    radius: u32,
) -> Result<()> {
    chart.draw_series([PathElement::new(points, color.stroke_width(2))])?;
    chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, color.filled())))?;
    Ok(())
}

/// The SVG of a grid with the axes `x` and `y`, and of what `plot` puts on it.
pub(super) fn draw(
    height: u32,
    x: Axis,
    y: Axis,
    plot: &dyn Fn(&mut Chart) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(22)
            .x_label_area_size(24)
            .y_label_area_size(if y.ticks.is_empty() { 20 } else { 48 })
            .build_cartesian_2d(x, y)?;
        let mut grid = chart.configure_mesh();
        grid.label_style(FONT).axis_style(TRANSPARENT).set_all_tick_mark_size(3).draw()?;
        plot(&mut chart)?;
        area.present()?;
    }
    Ok(svg)
}

/// As many labels as fit side by side.
const MAX_TICKS: usize = 6;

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
        let (min, max) = values.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let min = min.max(1) as f64;
        let max = max.max(1) as f64;
        // Wide enough for two ticks, and for the marks at either end.
        let margin = (6.5 * min / max).sqrt().max((max / min).powf(0.04));
        let range = min / margin..max * margin;
        let ticks = tick_candidates(scale)
            .map(|ticks| ticks.into_iter().filter(|tick| range.contains(tick)).collect())
            .find(|ticks: &Vec<f64>| ticks.len() <= MAX_TICKS)?;
        Some(Self { scale, is_logarithmic: true, range, ticks })
    }

    /// An axis with ticks at whole numbers.
    pub(super) fn linear(scale: Scale, range: Range<f64>) -> Self {
        let step = round_step((range.end - range.start) / (MAX_TICKS - 1) as f64);
        let first = (range.start.max(0.0) / step).ceil();
        let ticks = (0..MAX_TICKS).map(|index| (first + index as f64) * step);
        let ticks = ticks.filter(|&tick| tick <= range.end).collect();
        Self { scale, is_logarithmic: false, range, ticks }
    }

    /// An axis without ticks or labels.
    pub(super) fn bare(range: Range<f64>) -> Self {
        Self { scale: Scale::COUNT, is_logarithmic: false, range, ticks: Vec::new() }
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

/// The least of 1, 2, 5, 10, 20 and so on that reaches `min`.
pub(super) fn round_step(min: f64) -> f64 {
    let power = 10_f64.powf(min.max(1.0).log10().floor());
    [power, 2.0 * power, 5.0 * power].into_iter().find(|&step| step >= min).unwrap_or(10.0 * power)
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
