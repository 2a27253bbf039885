//! The charts of `solve` and `judge`: histograms, time against size, and one contestant's time
//! against another's.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::prelude::*;

use super::canvas::{Axis, DOT_RADIUS, Figure, HEIGHT, Trace, draw, line, round_step};
use crate::commands::compare::{CasePair, TimeComparison};
use crate::support::stats::Distribution;
use crate::support::units::{Scale, grouped};

/// The highest bar leaves some room above it.
const HEADROOM: f64 = 1.08;

/// The histograms of `series`, laid over each other on a logarithmic scale.
pub(crate) fn histograms(
    title: &str,
    scale: Scale,
    mut series: Vec<Trace<&Distribution>>,
) -> Result<Option<Figure>> {
    series.retain(|it| it.data.count() > 0);
    let extremes = series.iter().flat_map(|it| [it.data.min(), it.data.max()]).flatten();
    let Some(x) = Axis::logarithmic(scale, extremes) else { return Ok(None) };
    let largest = series.iter().map(|it| it.data.count()).max().unwrap_or(0);
    let bins = (2 * largest.isqrt()).clamp(16, 56) as usize;

    let outlines: Vec<_> = series.iter().map(|it| outline(it.data, &x, bins)).collect();
    let peak = outlines.iter().flatten().map(|&(_, share)| share).fold(0.0, f64::max);
    let y = Axis::linear(Scale::PERCENT, 0.0..peak * HEADROOM);
    let svg = draw(HEIGHT, x, y, &|chart| {
        for (outline, Trace { color, .. }) in outlines.iter().zip(&series) {
            chart.draw_series([Polygon::new(outline.clone(), color.mix(0.22))])?;
            chart.draw_series([PathElement::new(outline.clone(), color)])?;
        }
        Ok(())
    })?;
    let caption = "Share of the cases in each range".to_owned();
    let legend = series.iter().map(Trace::legend_entry).collect();
    Ok(Some(Figure { title: title.to_owned(), caption, svg, legend }))
}

/// The outline of the histogram of `values` in per cent, over `bins` equal parts of the logarithmic
/// axis `x`.
fn outline(values: &Distribution, x: &Axis, bins: usize) -> Vec<(f64, f64)> {
    let mut shares = vec![0.0; bins];
    for (value, count) in values.buckets() {
        let bin = (x.fraction(value.max(1) as f64) * bins as f64) as usize;
        shares[bin.min(bins - 1)] += 100.0 * count as f64 / values.count() as f64;
    }
    let first = shares.iter().position(|&share| share > 0.0).unwrap_or(0);
    let last = shares.iter().rposition(|&share| share > 0.0).unwrap_or(0);
    let range = x.range();
    let edge = |bin: usize| range.start * (range.end / range.start).powf(bin as f64 / bins as f64);

    let mut points = vec![(edge(first), 0.0)];
    points.extend((first..=last).flat_map(|bin| [bin, bin + 1].map(|at| (edge(at), shares[bin]))));
    points.push((edge(last + 1), 0.0));
    points
}

/// The histogram of one solver's answers.
pub(crate) fn answers(solver: Trace<&Distribution>) -> Result<Option<Figure>> {
    let answers = solver.data;
    let Some((min, max)) = answers.min().zip(answers.max()) else { return Ok(None) };
    let step = round_step((max - min) as f64 / 48.0) as u64;
    let step = step.max(<Distribution>::resolution(max));
    let first = min / step;
    let mut counts = vec![0; (max / step - first + 1) as usize];
    for (answer, count) in answers.buckets() {
        counts[(answer / step - first) as usize] += count;
    }

    // A bar for a single answer stands over its tick, and a bar for several starts at theirs.
    let shift = if step == 1 { 0.5 } else { 0.0 };
    let position = |bar: f64| (first as f64 + bar) * step as f64 - shift;
    let margin = (10_usize.saturating_sub(counts.len()) as f64 / 2.0).max(0.3);
    let x = Axis::linear(Scale::COUNT, position(-margin)..position(counts.len() as f64 + margin));
    let peak = counts.iter().copied().max().unwrap_or(1) as f64;
    let y = Axis::linear(Scale::COUNT, 0.0..peak * HEADROOM);
    let svg = draw(HEIGHT, x, y, &|chart| {
        let filled = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        chart.draw_series(filled.map(|(bar, &count)| {
            // Even a single case gets a bar that is tall enough to be seen.
            let top = (count as f64).max(peak / 150.0);
            let corners = [(position(bar as f64), top), (position(bar as f64 + 1.0), 0.0)];
            let mut bar = Rectangle::new(corners, solver.color.mix(0.8).filled());
            bar.set_margin(0, 0, 0, 1);
            bar
        }))?;
        Ok(())
    })?;
    let caption = "Number of cases, by their answer".to_owned();
    let legend = vec![solver.legend_entry()];
    Ok(Some(Figure { title: "Answers".to_owned(), caption, svg, legend }))
}

/// Larger sizes share one class, which bounds the marks in a chart.
const LAST_CLASS: u32 = 64;

/// Times in classes of size, two for each doubling. Every case counts, not a sample.
#[derive(Default)]
pub(crate) struct BySize {
    classes: BTreeMap<u32, Class>,
}

#[derive(Default)]
struct Class {
    cells: u64,
    times: Distribution,
}

impl BySize {
    pub(crate) fn add(&mut self, cells: u64, nanoseconds: u64) {
        let class = u128::from(cells.max(1)).pow(2).ilog2().min(LAST_CLASS);
        let class = self.classes.entry(class).or_default();
        class.cells = class.cells.saturating_add(cells);
        class.times.add(nanoseconds);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (&class, Class { cells, times }) in &other.classes {
            let class = self.classes.entry(class).or_default();
            class.cells = class.cells.saturating_add(*cells);
            class.times.merge(times);
        }
    }

    /// For each class, its mean size and this percentile of its times.
    fn points(&self, percent: u64) -> Vec<(f64, f64)> {
        let point = |Class { cells, times }: &Class| {
            Some((cells.checked_div(times.count())? as f64, times.percentile(percent)? as f64))
        };
        self.classes.values().filter_map(point).collect()
    }

    /// The outline of the band that holds nine cases in ten.
    fn band(&self) -> Vec<(f64, f64)> {
        self.points(5).into_iter().chain(self.points(95).into_iter().rev()).collect()
    }
}

/// A line with more points than this gets smaller dots.
const MANY_POINTS: usize = 12;

/// A line of medians for each of `series`, in its band.
pub(crate) fn growth(mut series: Vec<Trace<&BySize>>) -> Result<Option<Figure>> {
    series.retain(|it| !it.data.classes.is_empty());
    let points = series.iter().flat_map(|it| it.data.band());
    let x = Axis::logarithmic(Scale::COUNT, points.clone().map(|(cells, _)| cells as u64));
    let y = Axis::logarithmic(Scale::NANOSECONDS, points.map(|(_, time)| time as u64));
    let Some((x, y)) = x.zip(y) else { return Ok(None) };

    let svg = draw(HEIGHT, x, y, &|chart| {
        for &Trace { color, data, .. } in &series {
            let medians = data.points(50);
            match medians.len() {
                1 => chart
                    .draw_series([PathElement::new(data.band(), color.mix(0.3).stroke_width(8))])?,
                _ => chart.draw_series([Polygon::new(data.band(), color.mix(0.18))])?,
            };
            line(chart, &medians, color, DOT_RADIUS - u32::from(medians.len() > MANY_POINTS))?;
        }
        Ok(())
    })?;
    let caption = "Median and middle 90%, by cells in the grid".to_owned();
    let legend = series.iter().map(Trace::legend_entry).collect();
    Ok(Some(Figure { title: "Time against size".to_owned(), caption, svg, legend }))
}

/// Makes the plotting area of a scatter plot about square.
const SCATTER_HEIGHT: u32 = 320;

/// The dots that all scatter plots of one section share, which keeps the page small.
const MAX_DOTS: usize = 1200;

/// The times of `series` against those of `baseline`. It is one of `plots` in its section.
pub(crate) fn scatter(
    baseline: &str,
    series: &Trace<&TimeComparison>,
    plots: usize,
) -> Result<Option<Figure>> {
    let Trace { label, color, data: times } = series;
    let mut dots: Vec<_> = times.sample.items().copied().take(MAX_DOTS / plots).collect();
    let mut caption = format!("Across: {baseline}. Up: {label}, which is slower above the line.");
    if (dots.len() as u64) < times.total.cases {
        caption += &format!(
            " A sample of {} of the {} is drawn, and those that differ most.",
            dots.len(),
            grouped(times.total.cases)
        );
        dots.extend(times.most_changed().map(CasePair::times));
    }
    // Both axes are the same, so that equal times lie on the diagonal.
    let all = dots.iter().flat_map(|&(across, up)| [across, up]);
    let Some(axis) = Axis::logarithmic(Scale::NANOSECONDS, all) else { return Ok(None) };
    let range = axis.range();
    let fill = color.mix(0.5).filled();
    let svg = draw(SCATTER_HEIGHT, axis.clone(), axis, &|chart| {
        let diagonal = [(range.start, range.start), (range.end, range.end)];
        chart.draw_series([PathElement::new(diagonal, RGBColor(0x88, 0x90, 0x9C))])?;
        let dot = |&(x, y): &(u64, u64)| Circle::new((x as f64, y as f64), DOT_RADIUS, fill);
        chart.draw_series(dots.iter().map(dot))?;
        Ok(())
    })?;
    let title = format!("{label} against {baseline}");
    Ok(Some(Figure { title, caption, svg, legend: vec![series.legend_entry()] }))
}
