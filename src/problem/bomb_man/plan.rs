//! Turns the best bomb sites into moves.

use super::replay::{Game, Move};
use super::solvers;
use crate::grid::{Bfs, Grid};
use crate::problem::BeyondLimits;
use crate::support::deadline;

/// The moves of a best solution, or `None` if there is none.
pub(super) fn best(grid: &Grid) -> Result<Option<Vec<Move>>, BeyondLimits> {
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
