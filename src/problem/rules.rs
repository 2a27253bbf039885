//! What a built-in problem must provide: the trait [`Rules`], with its known mistakes, its edge
//! cases and the annotations of a plan.

use super::Answer;
use super::format::Format;
use super::solver::SolverInfo;
use crate::generators::Catalogue;
use crate::grid::{Direction, Grid, Point};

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

pub(crate) struct Annotations {
    /// For each move of the plan, where it steps. `None` is a move that stays in place.
    pub(crate) moves: Vec<Option<Direction>>,
    /// What one does to get to the next cell, such as "step".
    pub(crate) step_verb: &'static str,
    /// What happens in the moves that are more than a step, by their index in the plan.
    pub(crate) events: Vec<(usize, String)>,
    pub(crate) marks: Vec<Mark>,
    /// For each role: an example of its labels, and what they mean.
    pub(crate) legend: &'static [(Role, &'static str, &'static str)],
}

/// A label on a cell. A cell can have several.
pub(crate) struct Mark {
    pub(crate) at: Point,
    pub(crate) role: Role,
    pub(crate) label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Something is done here.
    Action,
    /// A target that the plan gets.
    Won,
    /// A target that lost by the rule for ties.
    Tied,
}

/// All that the commands know of a problem.
pub(crate) trait Rules: Sync {
    fn name(&self) -> &'static str;

    /// The task, in a line.
    fn about(&self) -> &'static str;

    fn format(&self) -> &'static Format;

    /// `auto` comes first, and then the others from the plainest to the cleverest.
    fn solvers(&self) -> &'static [SolverInfo];

    /// Appends what the contest's judge expects for the `case`th case of a file, from 1.
    fn write_answer(&self, case: u64, answer: Answer, out: &mut Vec<u8>);

    /// How many words an answer has that begins with `first`; `None` if none begins so.
    fn answer_words(&self, first: &str) -> Option<usize>;

    /// Works out a best plan and plays it under the literal rules. Returns what the plan achieves,
    /// or the rule that it breaks.
    fn replayed_answer(&self, grid: &Grid) -> Result<Answer, String>;

    /// The same, with the plan described for drawing.
    fn annotated_plan(&self, grid: &Grid) -> Result<(Answer, Annotations), String>;

    fn catalogue(&self) -> &'static Catalogue;

    fn mistakes(&self) -> &'static [Mistake];

    /// Its edge cases beyond those that every problem has.
    fn edge_cases(&self) -> &'static [EdgeCase];
}
