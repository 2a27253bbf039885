//! Random cases of a user's own problem, made from nothing but the rules in its problem file.
//!
//! Seeds last here as they do for the built-in problems, so the order of the draws never changes.

mod families;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod generator;
mod pieces;
#[cfg(test)]
mod tests;

pub(crate) use families::own_families;
pub(crate) use generator::{OwnGenerator, Rejections};
pub(super) use pieces::interesting_number;
