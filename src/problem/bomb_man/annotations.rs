//! The bombs of a plan, numbered, and what each destroys.

use super::replay::{Game, Move};
use crate::grid::Grid;
use crate::problem::{Annotations, Mark, Role};

pub(super) fn annotate(grid: &Grid, plan: &[Move]) -> Annotations {
    let mut game = Game::new(grid);
    let (mut events, mut marks, mut number) = (Vec::new(), Vec::new(), 0);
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
