//! How times, memory and answers are distributed.

use anyhow::Result;
use plotters::prelude::*;

use super::axis::{Axis, round_step};
use super::canvas::{Figure, HEIGHT, PALETTE, draw, legend_entry};
use crate::support::stats::Distribution;
use crate::support::units::Scale;

/// The histograms of `series`, laid over each other on a logarithmic scale.
pub(crate) fn histograms(
    title: &str,
    scale: Scale,
    series: &[(&str, &Distribution)],
) -> Result<Option<Figure>> {
    let extremes = series.iter().flat_map(|(_, values)| [values.min(), values.max()]).flatten();
    let Some(x) = Axis::logarithmic(scale, extremes) else { return Ok(None) };
    let drawn = series.iter().enumerate().filter(|(_, (_, values))| values.count() > 0);
    let largest = series.iter().map(|(_, values)| values.count()).max().unwrap_or(0);
    let bins = (2 * largest.isqrt()).clamp(16, 56) as usize;

    let outlines: Vec<_> =
        drawn.clone().map(|(index, (_, values))| (index, outline(values, &x, bins))).collect();
    let peak = outlines.iter().flat_map(|(_, line)| line).map(|point| point.1).fold(0.0, f64::max);
    let y = Axis::linear(Scale::PERCENT, 0.0..peak * 1.08);
    let svg = draw(HEIGHT, x, y, |chart| {
        for (index, outline) in outlines {
            let color = PALETTE[index];
            chart.draw_series([Polygon::new(outline.clone(), color.mix(0.22))])?;
            chart.draw_series([PathElement::new(outline, color)])?;
        }
        Ok(())
    })?;
    Ok(Some(Figure {
        title: title.to_owned(),
        caption: "Share of the cases in each range".to_owned(),
        svg,
        legend: drawn.map(|(index, (name, _))| legend_entry(index, name)).collect(),
    }))
}

/// The outline of the histogram of `values` in per cent, over `bins` equal parts of the logarithmic axis `x`.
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

/// The histogram of one solver's answers, in the colour of the series with this `index`.
pub(crate) fn answers(
    index: usize,
    (solver, answers): (&str, &Distribution),
) -> Result<Option<Figure>> {
    let Some((least, most)) = answers.min().zip(answers.max()) else { return Ok(None) };
    let step = round_step((most - least) as f64 / 48.0) as u64;
    let step = step.max(Distribution::resolution(most));
    let first = least / step;
    let mut counts = vec![0; (most / step - first + 1) as usize];
    for (answer, count) in answers.buckets() {
        counts[(answer / step - first) as usize] += count;
    }

    // A bar for a single answer stands over its tick, and a bar for several starts at theirs.
    let shift = if step == 1 { 0.5 } else { 0.0 };
    let position = |bar: f64| (first as f64 + bar) * step as f64 - shift;
    let margin = (10_usize.saturating_sub(counts.len()) as f64 / 2.0).max(0.3);
    let x = Axis::linear(Scale::COUNT, position(-margin)..position(counts.len() as f64 + margin));
    let peak = counts.iter().copied().max().unwrap_or(1) as f64;
    let y = Axis::linear(Scale::COUNT, 0.0..peak * 1.08);
    let svg = draw(HEIGHT, x, y, |chart| {
        let filled = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        chart.draw_series(filled.map(|(bar, &count)| {
            // Even a single case gets a bar that is tall enough to be seen.
            let top = (count as f64).max(peak / 150.0);
            let corners = [(position(bar as f64), top), (position(bar as f64 + 1.0), 0.0)];
            let mut bar = Rectangle::new(corners, PALETTE[index].mix(0.8).filled());
            bar.set_margin(0, 0, 0, 1);
            bar
        }))?;
        Ok(())
    })?;
    Ok(Some(Figure {
        title: "Answers".to_owned(),
        caption: "Number of cases, by their answer".to_owned(),
        svg,
        legend: vec![legend_entry(index, solver)],
    }))
}
