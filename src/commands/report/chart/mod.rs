//! Charts, as SVG to be set into the page.
//!
//! Only the series have colours of their own. The style sheet colours the text and the rules,
//! so that one picture serves light and dark.

mod benchmarks;
mod canvas;
mod cases;

pub(super) use benchmarks::{BarChart, bars, sweep};
pub(super) use canvas::{Color, Figure, PALETTE, Trace, css};
pub(super) use cases::{BySize, answers, growth, histograms, scatter};
