//! The contestants of a benchmark, one above the other.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Unit};
use super::canvas::{FONT, Figure, PALETTE, draw};
use crate::commands::report::distribution::Distribution;
use crate::commands::report::text;

const LANE_HEIGHT: u32 = 36;

/// A chart for each of `workloads`, all on one scale. Its times are in the order of `contestants`.
pub(crate) fn races(
    contestants: &[&str],
    workloads: &[(&str, &[Distribution])],
) -> Result<Vec<Figure>> {
    let all = workloads.iter().flat_map(|(_, times)| *times);
    let extremes = all.flat_map(|times| [times.min(), times.max()]).flatten();
    let Some(x) = Axis::logarithmic(Unit::Nanoseconds, extremes) else { return Ok(Vec::new()) };
    let figure = |&(workload, times): &(&str, &[Distribution])| {
        Ok(Figure {
            title: text::name(workload),
            caption: "Time per case, on a logarithmic scale",
            svg: race(contestants, times, &x)?,
            legend: Vec::new(),
        })
    };
    workloads.iter().map(figure).collect()
}

fn race(contestants: &[&str], times: &[Distribution], x: &Axis) -> Result<String> {
    let lanes = contestants.len();
    let (left, right) = (x.range().start, x.range().end);
    let font = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Bottom));
    draw(LANE_HEIGHT * lanes as u32 + 32, x.clone(), Axis::bare(0.0..lanes as f64), |chart| {
        for (index, (name, times)) in contestants.iter().zip(times).enumerate() {
            let (Some(least), Some(median), Some(most)) =
                (times.min(), times.median(), times.max())
            else {
                continue;
            };
            let floor = (lanes - 1 - index) as f64;
            let at = |time: u64| (time as f64, floor + 0.3);
            let color = PALETTE[index];
            chart.draw_series([
                PathElement::new([(left, floor + 0.3), at(median)], color.mix(0.6)),
                PathElement::new([at(least), at(most)], color.mix(0.45).stroke_width(8)),
            ])?;
            chart.draw_series([Circle::new(at(median), 4, color.filled())])?;
            chart.draw_series([
                Text::new(text::label(name), (left, floor + 0.48), font(HPos::Left)),
                Text::new(text::time(median), (right, floor + 0.48), font(HPos::Right)),
            ])?;
        }
        Ok(())
    })
}
