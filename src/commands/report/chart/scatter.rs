//! One contestant's time against another's, with a dot for each case.

use anyhow::Result;
use plotters::prelude::*;

use super::axis::Axis;
use super::canvas::{Figure, PALETTE, draw, legend_entry};
use crate::commands::compare::{CasePair, TimeComparison};
use crate::support::units::{Scale, grouped};

/// Makes the plotting area about square.
const HEIGHT: u32 = 320;

/// The dots that all scatter plots of one section share, which keeps the page small.
const MOST_DOTS: usize = 1200;

/// The times of the series with this `index` and `label` against those of `yardstick`. It is one
/// of `plots` in its section.
pub(crate) fn scatter(
    yardstick: &str,
    (index, label): (usize, &str),
    times: &TimeComparison,
    plots: usize,
) -> Result<Option<Figure>> {
    let mut dots: Vec<_> = times.sample.items().copied().take(MOST_DOTS / plots).collect();
    let mut caption = format!("Across: {yardstick}. Up: {label}, which is slower above the line.");
    if (dots.len() as u64) < times.cases {
        caption += &format!(
            " A sample of {} of the {} is drawn, and those that differ most.",
            dots.len(),
            grouped(times.cases)
        );
        dots.extend(times.most_changed().map(CasePair::times));
    }
    // Both axes are the same, so that equal times lie on the diagonal.
    let all = dots.iter().flat_map(|&(across, up)| [across, up]);
    let Some(axis) = Axis::logarithmic(Scale::NANOSECONDS, all) else { return Ok(None) };
    let (range, color) = (axis.range(), PALETTE[index].mix(0.5));
    let svg = draw(HEIGHT, axis.clone(), axis, |chart| {
        let diagonal = [(range.start, range.start), (range.end, range.end)];
        chart.draw_series([PathElement::new(diagonal, RGBColor(0x88, 0x90, 0x9C))])?;
        let dot = |&(x, y): &(u64, u64)| Circle::new((x as f64, y as f64), 3, color.filled());
        chart.draw_series(dots.iter().map(dot))?;
        Ok(())
    })?;
    let (title, legend) =
        (format!("{label} against {yardstick}"), vec![legend_entry(index, label)]);
    Ok(Some(Figure { title, caption, svg, legend }))
}
