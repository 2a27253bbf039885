//! What all charts share: the size, the colours, the grid and the frame.

use anyhow::Result;
use plotters::prelude::*;

use super::axis::Axis;

/// The colours differ in hue, and are of medium brightness so that they show on white and on black.
pub(super) const PALETTE: [RGBColor; MOST_SERIES] = [
    RGBColor(0x3B, 0x82, 0xF6),
    RGBColor(0xE8, 0x83, 0x1A),
    RGBColor(0x14, 0xA8, 0x8A),
    RGBColor(0xB0, 0x6A, 0xE8),
    RGBColor(0xE8, 0x5D, 0x8F),
    RGBColor(0x8F, 0xA3, 0x1E),
    RGBColor(0x22, 0xB1, 0xD6),
    RGBColor(0x94, 0x86, 0x7A),
];

/// How many series one chart can tell apart.
pub(crate) const MOST_SERIES: usize = 8;

/// About a phone's width, so that the text is never scaled down by much.
const WIDTH: u32 = 360;
pub(super) const HEIGHT: u32 = 220;
pub(super) const FONT: (&str, u32) = ("sans-serif", 14);

/// A chart with its title, caption and legend.
pub(crate) struct Figure {
    pub(crate) title: String,
    pub(crate) caption: String,
    /// Markup, in which plotters has escaped all text.
    pub(crate) svg: String,
    /// The colour and name of each series.
    pub(crate) legend: Vec<(String, String)>,
}

pub(super) type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

/// The CSS colour of the series with this `index`.
pub(crate) fn color(index: usize) -> String {
    let RGBColor(red, green, blue) = PALETTE[index];
    format!("#{red:02X}{green:02X}{blue:02X}")
}

pub(super) fn legend_entry(index: usize, label: &str) -> (String, String) {
    (color(index), label.to_owned())
}

/// The SVG of a grid with the axes `x` and `y`, and of what `plot` puts on it.
pub(super) fn draw(
    height: u32,
    x: Axis,
    y: Axis,
    plot: impl FnOnce(&mut Chart) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(22)
            .x_label_area_size(24)
            .y_label_area_size(if y.has_ticks() { 48 } else { 20 })
            .build_cartesian_2d(x, y)?;
        let mut grid = chart.configure_mesh();
        grid.label_style(FONT).axis_style(TRANSPARENT).set_all_tick_mark_size(3).draw()?;
        plot(&mut chart)?;
        area.present()?;
    }
    Ok(svg)
}
