//! The diamond that a plan ends on, and those that tied with it.

use super::plan::nearest_diamonds;
use crate::grid::{Direction, Grid};
use crate::problem::{Annotations, Mark, Role};

pub(super) fn annotate(grid: &Grid, plan: &[Direction]) -> Annotations {
    let nearest = nearest_diamonds(grid).1;
    let chosen = nearest.iter().copied().min();
    let mark = |&at| match Some(at) == chosen {
        true => Mark { at, role: Role::Won, label: "*!".to_owned() },
        false => Mark { at, role: Role::Tied, label: "*=".to_owned() },
    };
    let mut events = Vec::new();
    if let (Some(way), Some(diamond)) = (plan.last(), chosen) {
        events.push((plan.len() - 1, format!("mine {} to the diamond at {diamond}", way.name())));
    }
    let legend = &[
        (Role::Won, "*!", "the chosen diamond"),
        (Role::Tied, "*=", "as near, but further right or down"),
    ];
    let moves = plan.iter().copied().map(Some).collect();
    Annotations {
        moves,
        step_verb: "mine",
        events,
        marks: nearest.iter().map(mark).collect(),
        legend,
    }
}
