//! From PATHs to cases: [`corpus`] finds and opens the files, [`decode`] turns their bytes into
//! text, and [`parse`] reads the cases in that text.

pub(crate) mod corpus;
pub(crate) mod decode;
pub(crate) mod parse;
