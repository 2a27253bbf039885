//! Rules on a run: whether the output is right, what made the program crash, and which known
//! mistake it makes.

mod error_output;
mod mistake_matcher;
mod output;
mod ruling;

pub(super) use error_output::ErrorOutput;
pub(crate) use mistake_matcher::MistakeMatcher;
pub(crate) use output::quoted;
pub(super) use output::{LetterCase, Mismatch, first_difference};
pub(crate) use ruling::{FailureKind, Ruling, Verdict};
