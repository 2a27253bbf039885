//! Makes a failing input smaller for as long as it still fails: as grids if their rules are known,
//! and otherwise as text that a validator must accept.

mod grid;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use grid::shrink_grids;
pub(crate) use text::{TextJudge, first_found, shrink_text};
