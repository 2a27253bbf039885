//! The way to the chosen diamond, and its replay.

use crate::grid::{Bfs, Grid, Point};
use crate::problem::{Answer, Move};

/// The diamonds that take the fewest blocks, and the walk that found them.
pub(super) fn nearest_diamonds(grid: &Grid) -> (Bfs, Vec<Point>) {
    let mut bfs = Bfs::new(grid.open_bits(), grid.start());
    let diamonds = bfs.nearest(|cell| grid.is_target(cell));
    (bfs, diamonds)
}

pub(super) fn best(grid: &Grid) -> Option<Vec<Move>> {
    let (bfs, diamonds) = nearest_diamonds(grid);
    let diamond = diamonds.into_iter().min()?;
    Some(bfs.route(diamond).into_iter().map(Move::Step).collect())
}

pub(super) fn replay(grid: &Grid, plan: &[Move]) -> Result<Answer, String> {
    let mut at = grid.start();
    for (number, action) in (1..).zip(plan) {
        match *action {
            Move::Step(direction) if grid.is_open(at.step(direction)) => at = at.step(direction),
            Move::Step(_) => {
                return Err(format!("move {number} goes into obsidian or off the map"));
            }
            Move::Arm | Move::Fire => return Err(format!("move {number} is not a step")),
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
        let fault = |plan: &[Move]| replay(&Grid::sketch("@.x #.."), plan).unwrap_err();
        assert_eq!(fault(&[Move::Step(Down)]), "move 1 goes into obsidian or off the map");
        assert_eq!(fault(&[Move::Step(Right)]), "the plan ends at (1, 0), which is no diamond");
        assert_eq!(fault(&[Move::Arm]), "move 1 is not a step");
    }
}
