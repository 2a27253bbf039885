//! From PATHs to cases: [`corpus`] finds and opens the files, and [`parse`] reads their text.

pub(crate) mod corpus;
pub(crate) mod parse;
