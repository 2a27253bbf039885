//! A plan in its problem's own terms, for drawing.

use crate::grid::{Direction, Point};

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
