//! Charts, as SVG to be set into the page.
//!
//! Only the series have colours of their own. The style sheet colours the text and the rules,
//! so that one picture serves light and dark.

mod axis;
mod bars;
mod canvas;
mod growth;
mod histogram;
mod scatter;
mod sweep;

pub(super) use bars::{Bar, bars};
pub(super) use canvas::{Figure, MOST_SERIES, color};
pub(super) use growth::{BySize, growth};
pub(super) use histogram::{answers, histograms};
pub(super) use scatter::scatter;
pub(super) use sweep::sweep;
