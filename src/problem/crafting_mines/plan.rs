//! The way to the chosen diamond, and its replay.

use crate::grid::{Bfs, Direction, Grid, Point};
use crate::problem::Answer;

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
