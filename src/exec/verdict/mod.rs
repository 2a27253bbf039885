//! What a program's output shows: whether it is right, and if not, which mistake it makes.

mod mistake_matcher;
mod output;
mod ruling;

pub(crate) use mistake_matcher::MistakeMatcher;
pub(crate) use output::{answers_in, quoted};
pub(crate) use ruling::{Ruling, Verdict, output_limit};
