//! The charts of a benchmark: its contestants on one workload, and their times along a sweep.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Axis, DOT_RADIUS, FONT, Figure, HEIGHT, PALETTE, Trace, css, draw, line};
use crate::commands::compare::Estimate;
use crate::commands::report::sweeps::Sweep;
use crate::commands::report::text;
use crate::support::units::{Scale, nanoseconds};

const BAR_HEIGHT: u32 = 36;

pub(crate) struct BarChart<'a> {
    pub(crate) title: String,
    pub(crate) bars: Vec<Trace<'a, Estimate>>,
}

/// Those `charts` that have bars, all on one scale. `colors` says what the first colours of the
/// palette stand for, if the bars' labels do not.
pub(crate) fn bars(measure: &str, charts: &[BarChart], colors: &[&str]) -> Result<Vec<Figure>> {
    let ranges = charts.iter().flat_map(|chart| &chart.bars).map(|bar| bar.data.range);
    let extremes = ranges.flat_map(|(least, most)| [least as u64, most.ceil() as u64]);
    let Some(x) = Axis::logarithmic(Scale::NANOSECONDS, extremes) else { return Ok(Vec::new()) };
    let figure = |chart: &BarChart| {
        Ok(Figure {
            title: text::name(&chart.title),
            caption: format!("{measure}: the median, and the range of the samples"),
            svg: bar_chart(&chart.bars, &x)?,
            legend: colors
                .iter()
                .zip(PALETTE)
                .map(|(&it, color)| (css(color), it.into()))
                .collect(),
        })
    };
    charts.iter().filter(|chart| !chart.bars.is_empty()).map(figure).collect()
}

fn bar_chart(bars: &[Trace<Estimate>], x: &Axis) -> Result<String> {
    let left = x.range().start;
    let right = x.range().end;
    let font = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Bottom));
    let y = Axis::bare(0.0..bars.len() as f64);
    draw(BAR_HEIGHT * bars.len() as u32 + 32, x.clone(), y, &|chart| {
        for (floor, &Trace { label, color, data: time }) in
            (0..).map(f64::from).zip(bars.iter().rev())
        {
            let at = |time: f64| (time, floor + 0.3);
            chart.draw_series([
                PathElement::new([at(left), at(time.median)], color.mix(0.6)),
                PathElement::new(
                    [at(time.range.0), at(time.range.1)],
                    color.mix(0.45).stroke_width(8),
                ),
            ])?;
            chart.draw_series([Circle::new(at(time.median), 4, color.filled())])?;
            chart.draw_series([
                Text::new(label.to_owned(), (left, floor + 0.48), font(HPos::Left)),
                Text::new(nanoseconds(time.median), (right, floor + 0.48), font(HPos::Right)),
            ])?;
        }
        Ok(())
    })
}

/// Steps that span more than this factor get a logarithmic axis.
const WIDE_SWEEP: u64 = 64;

/// Each of `lines` has a contestant's nanoseconds at each value of the swept quantity.
pub(in crate::commands::report) fn sweep(
    Sweep { name, quantity, .. }: &Sweep,
    measure: &str,
    mut lines: Vec<Trace<Vec<(f64, f64)>>>,
) -> Result<Option<Figure>> {
    lines.retain(|line| !line.data.is_empty());
    let points = lines.iter().flat_map(|line| &line.data);
    let values = points.clone().map(|&(value, _)| value as u64);
    let x = values.clone().min().zip(values.clone().max()).and_then(|(min, max)| {
        if quantity == "cells" || quantity == "size" || max / min.max(1) > WIDE_SWEEP {
            return Axis::logarithmic(Scale::COUNT, values);
        }
        let margin = ((max - min) as f64 * 0.04).max(0.5).max(max as f64 * 1e-6);
        Some(Axis::linear(Scale::COUNT, min as f64 - margin..max as f64 + margin))
    });
    let y = Axis::logarithmic(Scale::NANOSECONDS, points.map(|&(_, time)| time as u64));
    let Some((x, y)) = x.zip(y) else { return Ok(None) };

    let svg = draw(HEIGHT, x, y, &|chart| {
        lines.iter().try_for_each(|it| line(chart, &it.data, it.color, DOT_RADIUS))
    })?;
    let axis = if quantity == "cells" { "size".to_owned() } else { text::label(quantity) };
    let by = match quantity.as_str() {
        "size" => "the size that the generator was given".to_owned(),
        _ => format!("the number of {}", text::label(quantity)),
    };
    Ok(Some(Figure {
        title: format!("{}: time against {axis}", text::name(name)),
        caption: format!("{measure}, by {by}"),
        svg,
        legend: lines.iter().map(Trace::legend_entry).collect(),
    }))
}
