//! Text into grids: the one reader behind every command.

mod answers;
mod clean_rows;
mod error;
mod header;
mod own_reader;
mod reader;
mod rows;
mod scanner;
mod skimmer;
mod strict;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use answers::{
    AnswerReader, CleanAnswer, answers_in, is_space, one_line, same_words, words,
};
pub(crate) use error::Diagnostic;
pub use error::ParseError;
pub(crate) use own_reader::OwnReader;
pub use reader::Reader;
pub(crate) use skimmer::{Bookmark, HEADER_ROOM, Skimmer};
pub(crate) use strict::{check_exact_form, check_own_exact_form};
pub(crate) use window::{Buffer, Source};
