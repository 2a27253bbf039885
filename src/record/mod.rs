//! The rows that runs write.

pub(crate) mod cell;
