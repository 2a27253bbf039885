//! The rows that runs write.

pub(crate) mod cell;
pub(crate) mod table;
