//! Turns a seed and a shape into cases, files and suites.

mod coverage;
mod edge_cases;
mod enumeration;
mod files;
mod folder;
mod generator;
mod shape;
mod shrink;
mod spread;
mod suite;
#[cfg(test)]
mod tests;

pub(crate) use coverage::Coverage;
pub(crate) use enumeration::Enumeration;
pub(crate) use files::Cases;
pub(crate) use folder::{ANSWER_EXTENSIONS, Folder};
pub(crate) use generator::Extent;
pub use generator::Generator;
pub use shape::Shape;
pub(crate) use shrink::shrink;
pub(crate) use spread::Spread;
pub(crate) use suite::suite;
