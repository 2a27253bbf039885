//! The ratios as bars, a panel for each problem.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::solving::Ratios;

const SIZE: (u32, u32) = (880, 330);
const BAR: RGBColor = RGBColor(0x1D, 0x6A, 0xE5);
const FONT: (&str, u32) = ("sans-serif", 17);

pub fn draw(panels: &[Ratios], path: &Path) -> Result<()> {
    let sheet = SVGBackend::new(path, SIZE).into_drawing_area();
    sheet.fill(&WHITE)?;
    let rows = panels.iter().map(|panel| panel.families.len()).max().unwrap_or(1) as f64;
    for (area, panel) in sheet.split_evenly((1, panels.len().max(1))).iter().zip(panels) {
        let most = panel.families.iter().map(|&(_, ratio)| ratio).fold(1.0, f64::max);
        let mut chart = ChartBuilder::on(area)
            .caption(format!("{}: times as fast as C++", panel.title), ("sans-serif", 20))
            .margin(14)
            .build_cartesian_2d(-0.25 * most..1.2 * most, rows..0.0)?;
        let label = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
        for (row, &(family, ratio)) in panel.families.iter().enumerate() {
            let middle = row as f64 + 0.5;
            let gap = 0.02 * most;
            chart.draw_series([Rectangle::new(
                [(0.0, middle - 0.33), (ratio, middle + 0.33)],
                BAR.filled(),
            )])?;
            chart.draw_series([
                Text::new(family.to_owned(), (-gap, middle), label(HPos::Right)),
                Text::new(format!("{ratio:.1}x"), (ratio + gap, middle), label(HPos::Left)),
            ])?;
        }
    }
    Ok(sheet.present()?)
}
