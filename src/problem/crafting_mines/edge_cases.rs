//! What a test set of Crafting Mines should reach.

use super::plan::nearest_diamonds;
use crate::grid::{Bfs, Grid};
use crate::problem::{Answer, EdgeCase};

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
    EdgeCase {
        name: "a thousand diamonds in reach, the nearest 500 blocks away",
        holds: |grid, answer| {
            let in_reach = || grid.target_bits().clone().without(&grid.region().inverted()).count();
            grid.target_count() >= 1000 && answer.cost() >= Some(500) && in_reach() >= 1000
        },
    },
    EdgeCase {
        name: "a search over 900,000 cells, with 1,900 of them equally far",
        holds: |grid, answer| {
            grid.area() >= 900_000 && {
                let rings = ring_sizes(grid, answer);
                rings.iter().sum::<usize>() >= 900_000 && rings.into_iter().max() >= Some(1900)
            }
        },
    },
    EdgeCase {
        name: "a search with 10,000 cells equally far",
        holds: |grid, answer| {
            grid.area() >= 10_000 && ring_sizes(grid, answer).into_iter().max() >= Some(10_000)
        },
    },
];

/// How many cells lie at each distance from the start, up to that of the chosen diamond.
fn ring_sizes(grid: &Grid, answer: Answer) -> Vec<usize> {
    let mut rings = vec![0; answer.cost().map_or(0, |cost| cost as usize + 1)];
    if !rings.is_empty() {
        Bfs::visit_all(grid.open_bits(), grid.start(), |_, distance| {
            rings.get_mut(distance).into_iter().for_each(|ring| *ring += 1)
        });
    }
    rings
}
