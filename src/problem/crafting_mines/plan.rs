//! The way to the chosen diamond, its replay, and the diamonds that tie with it.

use crate::grid::{Bfs, Direction, Grid, Point};
use crate::problem::Answer;
use crate::problem::rules::{Annotations, Mark, Role};

/// The diamonds that take the fewest blocks, and the walk that found them.
pub(super) fn nearest_diamonds(grid: &Grid) -> (Bfs, Vec<Point>) {
    let mut bfs = Bfs::new(grid.open_bits(), grid.start());
    let diamonds = bfs.nearest(|cell| grid.is_target(cell));
    (bfs, diamonds)
}

/// The steps to the chosen diamond, and what they achieve when they are played. There are none if
/// no diamond can be reached.
pub(super) fn replayed(grid: &Grid) -> Result<(Answer, Vec<Direction>), String> {
    let (bfs, diamonds) = nearest_diamonds(grid);
    match diamonds.into_iter().min().map(|diamond| bfs.route(diamond)) {
        Some(plan) => Ok((replay(grid, &plan)?, plan)),
        None => Ok((Answer::Unreachable, Vec::new())),
    }
}

fn replay(grid: &Grid, plan: &[Direction]) -> Result<Answer, String> {
    let mut at = grid.start();
    for (number, &direction) in (1..).zip(plan) {
        at = at.step(direction);
        if !grid.is_open(at) {
            return Err(format!("move {number} goes into obsidian or off the map"));
        }
    }
    match grid.is_target(at) {
        true => Ok(Answer::at(at, plan.len())),
        false => Err(format!("the plan ends at {at}, which is no diamond")),
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Direction::{Down, Right};

    #[test]
    fn names_each_broken_rule() {
        let fault = |plan: &[Direction]| replay(&Grid::sketch("@.x #.."), plan).unwrap_err();
        assert_eq!(fault(&[Down]), "move 1 goes into obsidian or off the map");
        assert_eq!(fault(&[Right]), "the plan ends at (1, 0), which is no diamond");
    }
}
