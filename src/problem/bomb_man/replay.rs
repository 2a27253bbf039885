//! The rules of Bomb man, applied one move at a time.

use crate::grid::{Cell, Direction, Grid, Point};
use crate::problem::Answer;

/// What the player can do in one second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Step(Direction),
    PlaceBomb,
    Detonate,
}

/// A game in progress.
pub(super) struct Game {
    /// Destroyed crates have become floor.
    pub(super) grid: Grid,
    pub(super) at: Point,
    pub(super) bomb: Option<Point>,
}

impl Game {
    pub(super) fn new(grid: &Grid) -> Self {
        Self { grid: grid.clone(), at: grid.start(), bomb: None }
    }

    /// The standing crates that a bomb at `site` would destroy.
    pub(super) fn blast(&self, site: Point) -> Vec<Point> {
        site.neighbours().into_iter().filter(|&cell| self.grid.is_target(cell)).collect()
    }

    /// Makes a move, or names the rule that forbids it.
    pub(super) fn play(&mut self, action: Move) -> Result<(), &'static str> {
        match (action, self.bomb) {
            (Move::Step(direction), _) => match self.grid.cell(self.at.step(direction)) {
                Cell::Floor => self.at = self.at.step(direction),
                Cell::Target => return Err("steps onto a standing crate"),
                Cell::Wall => return Err("steps into a wall or off the grid"),
            },
            (Move::PlaceBomb, None) => self.bomb = Some(self.at),
            (Move::PlaceBomb, Some(_)) => return Err("places a bomb while one is waiting"),
            (Move::Detonate, None) => return Err("sets off a bomb that is not there"),
            (Move::Detonate, Some(site)) => {
                self.blast(site).into_iter().for_each(|cell| self.grid.set(cell, Cell::Floor));
                self.bomb = None;
            }
        }
        Ok(())
    }
}

pub(super) fn replay(grid: &Grid, plan: &[Move]) -> Result<Answer, String> {
    let mut game = Game::new(grid);
    for (second, &action) in (1..).zip(plan) {
        game.play(action).map_err(|fault| format!("in second {second} the plan {fault}"))?;
    }
    match game.grid.targets().next() {
        Some(standing) => Err(format!("the plan leaves the crate at {standing}")),
        None => Ok(Answer::of_cost(Some(plan.len() as u32))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Direction::{Left, Right};
    use Move::{Detonate, PlaceBomb, Step};

    #[test]
    fn accepts_a_bomb_set_off_from_afar() {
        let plan = [Step(Right), PlaceBomb, Step(Left), Detonate];
        assert_eq!(replay(&Grid::sketch("@.x"), &plan), Ok(Answer::of_cost(Some(4))));
    }

    #[test]
    fn names_each_broken_rule() {
        let fault = |plan: &[Move]| replay(&Grid::sketch("@xx"), plan).unwrap_err();
        assert_eq!(
            fault(&[PlaceBomb, Step(Right)]),
            "in second 2 the plan steps onto a standing crate"
        );
        assert!(fault(&[Step(Left)]).ends_with("off the grid"));
        assert!(fault(&[PlaceBomb, PlaceBomb]).ends_with("while one is waiting"));
        assert!(fault(&[Detonate]).ends_with("is not there"));
        assert_eq!(fault(&[PlaceBomb, Detonate]), "the plan leaves the crate at (2, 0)");
    }
}
