//! TODO

mod grid;

pub(crate) use grid::shrink;
