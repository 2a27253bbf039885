//! Time against the quantity that a benchmark sweeps, with a line for each contestant.

use anyhow::Result;
use plotters::prelude::*;

use super::axis::Axis;
use super::canvas::{Figure, HEIGHT, PALETTE, draw, legend_entry};
use crate::commands::report::text;
use crate::support::units::Scale;

/// Steps that span more than this factor get a logarithmic axis.
const WIDE_SWEEP: u64 = 64;

/// Each of `lines` has a contestant's label, and its nanoseconds at each value of `quantity`.
pub(crate) fn sweep(
    workload: &str,
    measure: &str,
    quantity: &str,
    lines: &[(&str, Vec<(u64, f64)>)],
) -> Result<Option<Figure>> {
    let points = lines.iter().flat_map(|(_, points)| points);
    let values = points.clone().map(|&(value, _)| value);
    let x = values.clone().min().zip(values.clone().max()).and_then(|(least, most)| {
        if quantity == "cells" || most / least.max(1) > WIDE_SWEEP {
            return Axis::logarithmic(Scale::COUNT, values);
        }
        let margin = ((most - least) as f64 * 0.04).max(0.5).max(most as f64 * 1e-6);
        Some(Axis::linear(Scale::COUNT, least as f64 - margin..most as f64 + margin))
    });
    let y = Axis::logarithmic(Scale::NANOSECONDS, points.map(|&(_, time)| time as u64));
    let Some((x, y)) = x.zip(y) else { return Ok(None) };

    let drawn = lines.iter().enumerate().filter(|(_, (_, points))| !points.is_empty());
    let svg = draw(HEIGHT, x, y, |chart| {
        for (index, (_, points)) in drawn.clone() {
            let (color, points) = (PALETTE[index], points.iter().map(|&(x, y)| (x as f64, y)));
            chart.draw_series(LineSeries::new(points.clone(), color.stroke_width(2)))?;
            chart.draw_series(points.map(|point| Circle::new(point, 3, color.filled())))?;
        }
        Ok(())
    })?;
    let axis = if quantity == "cells" { "size".to_owned() } else { text::label(quantity) };
    Ok(Some(Figure {
        title: format!("{}: time against {axis}", text::name(workload)),
        caption: format!("{measure}, by the number of {}", text::label(quantity)),
        svg,
        legend: drawn.map(|(index, (label, _))| legend_entry(index, label)).collect(),
    }))
}
