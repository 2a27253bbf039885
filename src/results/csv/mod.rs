//! Reading and writing any CSV, so that users' text stays text.

pub(crate) mod cell;
pub(crate) mod reader;
mod writer;

pub(crate) use writer::{RowBuffer, RowWriter};
