//! The time against the crates, as a line for each solver on a logarithmic scale.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use super::Curve;

const SIZE: (u32, u32) = (880, 400);
const COLOURS: [RGBColor; 3] =
    [RGBColor(0x66, 0x66, 0x66), RGBColor(0xC2, 0x5E, 0x00), RGBColor(0x1D, 0x6A, 0xE5)];
const FONT: (&str, u32) = ("sans-serif", 17);

pub fn draw(curves: &[Curve], path: &Path) -> Result<()> {
    let sheet = SVGBackend::new(path, SIZE).into_drawing_area();
    sheet.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&sheet)
        .caption("Bomb man: CPU time for an open 20x20 grid", ("sans-serif", 20))
        .margin(14)
        .x_label_area_size(45)
        .y_label_area_size(65)
        .build_cartesian_2d(6_u64..64, (3e-6..10.0).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .x_desc("crates")
        .y_label_formatter(&|&seconds| time_label(seconds))
        .draw()?;
    for (curve, colour) in curves.iter().zip(COLOURS) {
        let line = colour.stroke_width(3);
        chart
            .draw_series(LineSeries::new(curve.points.iter().copied(), line))?
            .label(curve.label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line));
        chart.draw_series(curve.points.iter().map(|&at| Circle::new(at, 4, colour.filled())))?;
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerRight)
        .background_style(WHITE)
        .label_font(FONT)
        .draw()?;
    Ok(sheet.present()?)
}

fn time_label(seconds: f64) -> String {
    match seconds {
        ..0.9e-3 => format!("{:.0} µs", seconds * 1e6),
        0.9e-3..0.9 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.0} s"),
    }
}
