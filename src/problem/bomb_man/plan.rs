//! A plan of Bomb man: its moves, made from the best bomb sites; their replay under the literal
//! rules; and its bombs, numbered for a picture.

use super::solvers;
use crate::grid::{Bfs, Cell, Direction, Grid, Point};
use crate::problem::rules::{Annotations, Mark, Role};
use crate::problem::{Answer, BeyondLimits};
use crate::support::deadline;

/// A best plan, and what it achieves when it is played. It is empty if the goal is unreachable.
pub(super) fn replayed(grid: &Grid) -> Result<(Answer, Vec<Move>), String> {
    match best(grid).map_err(|refusal| refusal.to_string())? {
        Some(plan) => Ok((replay(grid, &plan)?, plan)),
        None => Ok((Answer::Unreachable, Vec::new())),
    }
}

/// The moves of a best solution, or `None` if there is none.
fn best(grid: &Grid) -> Result<Option<Vec<Move>>, BeyondLimits> {
    if grid.target_count() == 0 {
        return Ok(Some(Vec::new()));
    }
    let Some(tour) = solvers::best_tour(grid)? else { return Ok(None) };
    let mut passable = tour.passable;
    let mut player = Player { game: Game::new(grid), plan: Vec::new() };
    for site in tour.sites {
        deadline::check()?;
        let mut bfs = Bfs::new(&passable, player.game.at);
        if bfs.nearest(|cell| cell == site).is_empty() {
            // Only a faulty tour gets here. The replay then reports the crates that still stand.
            break;
        }
        for step in bfs.route(site) {
            // The tour walks through lone crates. Each gets its bomb now instead of later.
            if player.game.grid.is_target(player.game.at.step(step)) {
                player.bomb();
            }
            player.make(Move::Step(step));
        }
        let destroyed = player.game.blast(site);
        if !destroyed.is_empty() {
            player.bomb();
        }
        destroyed.into_iter().for_each(|cell| passable.set(cell, true));
    }
    Ok(Some(player.plan))
}

struct Player {
    game: Game,
    plan: Vec<Move>,
}

impl Player {
    fn make(&mut self, action: Move) {
        // A forbidden move stays in the plan, for the replay to report.
        let _ = self.game.play(action);
        self.plan.push(action);
    }

    fn bomb(&mut self) {
        self.make(Move::PlaceBomb);
        self.make(Move::Detonate);
    }
}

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

fn replay(grid: &Grid, plan: &[Move]) -> Result<Answer, String> {
    let mut game = Game::new(grid);
    for (second, &action) in (1..).zip(plan) {
        game.play(action).map_err(|fault| format!("in second {second} the plan {fault}"))?;
    }
    match game.grid.targets().next() {
        Some(standing) => Err(format!("the plan leaves the crate at {standing}")),
        None => Ok(Answer::of_cost(Some(plan.len() as u32))),
    }
}

pub(super) fn annotate(grid: &Grid, plan: &[Move]) -> Annotations {
    let mut game = Game::new(grid);
    let mut events = Vec::new();
    let mut marks = Vec::new();
    let mut number = 0;
    for (index, &action) in plan.iter().enumerate() {
        if action == Move::PlaceBomb {
            number += 1;
            events.push((index, format!("place bomb {number} at {}", game.at)));
            marks.push(Mark { at: game.at, role: Role::Action, label: format!("@{number}") });
        } else if let (Move::Detonate, Some(site)) = (action, game.bomb) {
            let crates = game.blast(site);
            let places: Vec<String> = crates.iter().map(ToString::to_string).collect();
            let places = places.join(" and ");
            events.push((index, format!("set off bomb {number}, destroying {places}")));
            let mark = |at| Mark { at, role: Role::Won, label: format!("x{number}") };
            marks.extend(crates.into_iter().map(mark));
        }
        if game.play(action).is_err() {
            break;
        }
    }
    let legend = &[(Role::Action, "@1", "bomb 1"), (Role::Won, "x1", "destroyed by bomb 1")];
    let direction =
        |&action| if let Move::Step(direction) = action { Some(direction) } else { None };
    let moves = plan.iter().map(direction).collect();
    Annotations { moves, step_verb: "step", events, marks, legend }
}

#[cfg(test)]
mod tests {
    use Move::{Detonate, PlaceBomb, Step};

    use super::*;
    use crate::grid::Direction::{Left, Right};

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
