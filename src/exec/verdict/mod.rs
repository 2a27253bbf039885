//! What a program's output shows: whether it is right, and if not, which mistake it makes.

mod output;
mod ruling;
mod suspects;

pub(crate) use output::{answers_in, quoted};
pub(crate) use ruling::{Ruling, Verdict, output_limit};
pub(crate) use suspects::Suspects;
