//! TODO

mod grid;
#[cfg(test)]
mod tests;

pub(crate) use grid::shrink;
