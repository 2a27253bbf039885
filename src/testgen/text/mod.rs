//! A model of an input whose format nobody has described: its counts, its lists, and the numbers
//! that refer to items. Texts are shrunk and mutated with it.
//!
//! A count must change together with what it counts, so editing lines or words at random gets
//! nowhere. We guess the layout, and a validator tells which guesses are right.

mod cases;
mod edit;
mod guess;
mod layout;
mod lists;
mod loose;
mod references;
mod renumber;
mod words;

pub(super) use edit::{Block, Edit, Items, doubt};
pub(super) use guess::layouts;
pub(super) use layout::{Column, Field, Layout, Row, Rule, Scalar, Scale};
pub(super) use lists::{Dimension, Entries, List, frequencies};
pub(super) use words::{Draft, Text, integer, sample};

/// The edits that drop some of `text`, and keep its counts and references true.
pub(super) fn cuts<'a>(text: &'a Text, layouts: &'a [Layout]) -> Vec<Edit<'a>> {
    let mut edits = cases::edits(text);
    edits.extend(references::edits(text, layouts));
    edits.extend(loose::edits(text, &layouts[0]));
    edits
}
