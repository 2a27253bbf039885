//! The rows that runs write.

pub(crate) mod cell;
mod result;
mod solve_row;
pub(crate) mod table;
mod writer;

pub use result::Record;
pub(crate) use result::UNREADABLE_ANSWER;
pub(crate) use result::{Check, Measures, Outcome};
pub(crate) use writer::RowWriter;
