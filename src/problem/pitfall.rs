//! Where solutions and test sets go wrong: known mistakes, and edges that tests should reach.

use crate::grid::Grid;
use crate::problem::Answer;

type WriteAnswer = fn(u64, Answer, &mut Vec<u8>);

/// A way in which people get a problem wrong, as a working wrong solver.
pub(crate) struct Mistake {
    pub(crate) name: &'static str,
    /// What such a program does, in a line.
    pub(crate) about: &'static str,
    /// From a case and its right answer: the answer of each variant of the mistake, such as each
    /// order of the neighbours. Always as many, up to 64, or none if the case is too large.
    pub(crate) solve: fn(&Grid, Answer) -> Vec<Answer>,
    /// How it prints an answer, if not as the judge expects.
    pub(crate) write: Option<WriteAnswer>,
}

impl Mistake {
    pub(crate) const fn in_solving(
        name: &'static str,
        about: &'static str,
        solve: fn(&Grid, Answer) -> Vec<Answer>,
    ) -> Self {
        Self { name, about, solve, write: None }
    }

    pub(crate) const fn in_printing(
        name: &'static str,
        about: &'static str,
        write: WriteAnswer,
    ) -> Self {
        Self { name, about, solve: |_, right| vec![right], write: Some(write) }
    }
}

/// Something that at least one case of a good test set has.
pub(crate) struct Edge {
    pub(crate) name: &'static str,
    pub(crate) holds: fn(&Grid, Answer) -> bool,
}
