//! What a test set of Crafting Mines should reach.

use super::plan::nearest_diamonds;
use crate::problem::EdgeCase;

pub(super) const ALL: &[EdgeCase] = &[
    EdgeCase { name: "an answer above 65,535", holds: |_, answer| answer.cost() > Some(65_535) },
    EdgeCase {
        name: "equally near diamonds in the leftmost column",
        holds: |grid, answer| {
            let ties = |x| nearest_diamonds(grid).1.iter().filter(|tied| tied.x == x).count();
            grid.target_count() > 1 && answer.target().is_some_and(|chosen| ties(chosen.x) > 1)
        },
    },
    EdgeCase { name: "a thousand diamonds", holds: |grid, _| grid.target_count() >= 1000 },
];
