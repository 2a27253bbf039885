//! Time against size.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::prelude::*;

use super::axis::Axis;
use super::canvas::{Figure, HEIGHT, PALETTE, draw, legend_entry};
use crate::support::stats::Distribution;
use crate::support::units::Scale;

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

/// A class's mean size, with the 5th, 50th and 95th percentiles of its times.
struct Mark {
    cells: u64,
    low: u64,
    median: u64,
    high: u64,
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

    fn marks(&self) -> Vec<Mark> {
        let mark = |Class { cells, times }: &Class| {
            Some(Mark {
                cells: cells.checked_div(times.count())?,
                low: times.percentile(5)?,
                median: times.median()?,
                high: times.percentile(95)?,
            })
        };
        self.classes.values().filter_map(mark).collect()
    }
}

/// A line of medians for each of `series`, in a band that holds nine cases in ten.
pub(crate) fn growth(series: &[(&str, &BySize)]) -> Result<Option<Figure>> {
    let lines: Vec<_> = series.iter().map(|(_, by_size)| by_size.marks()).collect();
    let marks = lines.iter().flatten();
    let x = Axis::logarithmic(Scale::COUNT, marks.clone().map(|mark| mark.cells));
    let y = Axis::logarithmic(Scale::NANOSECONDS, marks.flat_map(|mark| [mark.low, mark.high]));
    let Some((x, y)) = x.zip(y) else { return Ok(None) };

    let drawn = lines.iter().enumerate().filter(|(_, marks)| !marks.is_empty());
    let svg = draw(HEIGHT, x, y, |chart| {
        for (index, marks) in drawn.clone() {
            let color = PALETTE[index];
            let trace = |time: fn(&Mark) -> u64| {
                marks.iter().map(move |mark| (mark.cells as f64, time(mark) as f64))
            };
            let band: Vec<_> =
                trace(|mark| mark.low).chain(trace(|mark| mark.high).rev()).collect();
            if marks.len() == 1 {
                chart.draw_series([PathElement::new(band, color.mix(0.3).stroke_width(8))])?;
            } else {
                chart.draw_series([Polygon::new(band, color.mix(0.18))])?;
            }
            let medians = trace(|mark| mark.median);
            chart.draw_series(LineSeries::new(medians.clone(), color.stroke_width(2)))?;
            let radius = if marks.len() > 12 { 2 } else { 3 };
            chart.draw_series(medians.map(|point| Circle::new(point, radius, color.filled())))?;
        }
        Ok(())
    })?;
    Ok(Some(Figure {
        title: "Time against size".to_owned(),
        caption: "Median and middle 90%, by cells in the grid".to_owned(),
        svg,
        legend: drawn.map(|(index, _)| legend_entry(index, series[index].0)).collect(),
    }))
}
