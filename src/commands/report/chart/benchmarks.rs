//! The charts of a benchmark: its contestants on one workload, and their times along a sweep.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Axis, FONT, Figure, HEIGHT, PALETTE, draw, legend_entry};
use crate::commands::compare::Estimate;
use crate::commands::report::text;
use crate::support::units::{Scale, nanoseconds};

const BAR_HEIGHT: u32 = 36;

pub(crate) struct Bar {
    pub(crate) label: String,
    /// An index into the palette.
    pub(crate) color: usize,
    pub(crate) time: Estimate,
}

/// A chart for each of `workloads` that has bars, all on one scale. `colors` says what each colour
/// stands for, if the bars' labels do not.
pub(crate) fn bars(
    measure: &str,
    workloads: &[(String, Vec<Bar>)],
    colors: &[&str],
) -> Result<Vec<Figure>> {
    let all = workloads.iter().flat_map(|(_, bars)| bars);
    let extremes = all.flat_map(|bar| [bar.time.range.0 as u64, bar.time.range.1.ceil() as u64]);
    let Some(x) = Axis::logarithmic(Scale::NANOSECONDS, extremes) else { return Ok(Vec::new()) };
    let figure = |(workload, bars): &(String, Vec<Bar>)| {
        Ok(Figure {
            title: text::name(workload),
            caption: format!("{measure}: the median, and the range of the samples"),
            svg: bar_chart(bars, &x)?,
            legend: colors.iter().enumerate().map(|(index, it)| legend_entry(index, it)).collect(),
        })
    };
    workloads.iter().filter(|(_, bars)| !bars.is_empty()).map(figure).collect()
}

fn bar_chart(bars: &[Bar], x: &Axis) -> Result<String> {
    let left = x.range().start;
    let right = x.range().end;
    let font = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Bottom));
    let y = Axis::bare(0.0..bars.len() as f64);
    draw(BAR_HEIGHT * bars.len() as u32 + 32, x.clone(), y, |chart| {
        for (floor, Bar { label, color, time }) in (0..).map(f64::from).zip(bars.iter().rev()) {
            let at = |time: f64| (time, floor + 0.3);
            let color = PALETTE[*color];
            chart.draw_series([
                PathElement::new([at(left), at(time.median)], color.mix(0.6)),
                PathElement::new(
                    [at(time.range.0), at(time.range.1)],
                    color.mix(0.45).stroke_width(8),
                ),
            ])?;
            chart.draw_series([Circle::new(at(time.median), 4, color.filled())])?;
            chart.draw_series([
                Text::new(label.clone(), (left, floor + 0.48), font(HPos::Left)),
                Text::new(nanoseconds(time.median), (right, floor + 0.48), font(HPos::Right)),
            ])?;
        }
        Ok(())
    })
}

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
    let x = values.clone().min().zip(values.clone().max()).and_then(|(min, max)| {
        if matches!(quantity, "cells" | "size") || max / min.max(1) > WIDE_SWEEP {
            return Axis::logarithmic(Scale::COUNT, values);
        }
        let margin = ((max - min) as f64 * 0.04).max(0.5).max(max as f64 * 1e-6);
        Some(Axis::linear(Scale::COUNT, min as f64 - margin..max as f64 + margin))
    });
    let y = Axis::logarithmic(Scale::NANOSECONDS, points.map(|&(_, time)| time as u64));
    let Some((x, y)) = x.zip(y) else { return Ok(None) };

    let drawn = lines.iter().enumerate().filter(|(_, (_, points))| !points.is_empty());
    let svg = draw(HEIGHT, x, y, |chart| {
        for (index, (_, points)) in drawn.clone() {
            let color = PALETTE[index];
            let points = points.iter().map(|&(x, y)| (x as f64, y));
            chart.draw_series(LineSeries::new(points.clone(), color.stroke_width(2)))?;
            chart.draw_series(points.map(|point| Circle::new(point, 3, color.filled())))?;
        }
        Ok(())
    })?;
    let axis = if quantity == "cells" { "size".to_owned() } else { text::label(quantity) };
    let by = match quantity {
        "size" => "the size that the generator was given".to_owned(),
        _ => format!("the number of {}", text::label(quantity)),
    };
    Ok(Some(Figure {
        title: format!("{}: time against {axis}", text::name(workload)),
        caption: format!("{measure}, by {by}"),
        svg,
        legend: drawn.map(|(index, (label, _))| legend_entry(index, label)).collect(),
    }))
}
