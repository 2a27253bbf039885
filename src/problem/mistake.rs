//! Where solutions and test sets go wrong: known mistakes, and edge cases that tests should reach.

use crate::grid::Grid;
use crate::problem::Answer;

/// Prints an answer, given the variant of the mistake, the case's number and the answer.
type WriteAnswer = fn(usize, u64, Answer) -> String;

/// A way in which people get a problem wrong, as a working wrong solver.
pub(crate) struct Mistake {
    pub(crate) name: &'static str,
    /// What such a program does, in a line.
    pub(crate) about: &'static str,
    /// Given a case and its right answer, this returns the answer of each variant of the mistake,
    /// such as each order of the neighbours. A mistake always has the same number of variants, up
    /// to 64. The list is empty if the case is too large to try.
    pub(crate) solve: fn(&Grid, Answer) -> Vec<Answer>,
    /// How it prints an answer, if not as the judge expects.
    pub(crate) write: Option<WriteAnswer>,
    /// Whether it is made of other mistakes, and so is named only if none of those fits alone.
    pub(crate) is_blend: bool,
}

impl Mistake {
    pub(crate) const fn in_solving(
        name: &'static str,
        about: &'static str,
        solve: fn(&Grid, Answer) -> Vec<Answer>,
    ) -> Self {
        Self { name, about, solve, write: None, is_blend: false }
    }

    pub(crate) const fn in_printing(
        name: &'static str,
        about: &'static str,
        write: WriteAnswer,
    ) -> Self {
        Self::in_solving(name, about, |_, right| vec![right]).printing(write)
    }

    pub(crate) const fn printing(self, write: WriteAnswer) -> Self {
        Self { write: Some(write), ..self }
    }

    pub(crate) const fn blend(self) -> Self {
        Self { is_blend: true, ..self }
    }
}

/// Something that at least one case of a good test set has.
pub(crate) struct EdgeCase {
    pub(crate) name: &'static str,
    pub(crate) holds: fn(&Grid, Answer) -> bool,
}
