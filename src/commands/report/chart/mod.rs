//! Charts, as SVG to be set into the page.
//!
//! Only the series have colours of their own. The style sheet colours the text and the rules,
//! so that one picture serves light and dark.

mod axis;
mod canvas;
mod growth;
mod histogram;
mod race;

pub(super) use axis::Unit;
pub(super) use canvas::{Figure, MOST_SERIES, color};
pub(super) use growth::{BySize, growth};
pub(super) use histogram::{answers, spread};
pub(super) use race::races;
