//! Crafting Mines: find the diamond that takes the fewest blocks to reach.

mod families;
mod mistakes;
mod plan;
mod solvers;

use super::rules::{Annotations, EdgeCase, Rules};
use super::{Answer, Field, Format, Mistake, SizeLimits, SolverInfo, Symbols, write_number};
use crate::generators::Catalogue;
use crate::grid::{Bfs, Grid};
use plan::nearest_diamonds;

pub(super) struct CraftingMines;

impl Rules for CraftingMines {
    fn name(&self) -> &'static str {
        "crafting-mines"
    }

    fn about(&self) -> &'static str {
        "find the diamond that takes the fewest blocks to reach"
    }

    fn format(&self) -> &'static Format {
        &const {
            Format {
                header: &[Field::Width, Field::Height, Field::StartX, Field::StartY],
                counted: false,
                symbols: Symbols { wall: b'O', floor: b'-', target: b'*', start: b'S' },
                target_noun: "diamond",
                cost_noun: "block",
                contest: SizeLimits::contest(1000, usize::MAX, 1),
                product: SizeLimits::product(crate::grid::MAX_SIDE, usize::MAX),
            }
        }
    }

    fn solvers(&self) -> &'static [SolverInfo] {
        solvers::ALL
    }

    fn write_answer(&self, _case: u64, answer: Answer, out: &mut Vec<u8>) {
        let Answer::Solved { cost, target } = answer else {
            return out.extend_from_slice(b"No luck!\n");
        };
        if let Some(diamond) = target {
            write_number(diamond.x, b' ', out);
            write_number(diamond.y, b'\n', out);
        }
        out.extend_from_slice(b"Blocks: ");
        write_number(cost, b'\n', out);
    }

    fn answer_words(&self, first: &str) -> Option<usize> {
        match first {
            _ if first.eq_ignore_ascii_case("no") => Some(2),
            _ => first.parse::<i64>().ok().map(|_| 4),
        }
    }

    fn replayed_answer(&self, grid: &Grid) -> Result<Answer, String> {
        plan::replayed(grid).map(|(answer, _)| answer)
    }

    fn annotated_plan(&self, grid: &Grid) -> Result<(Answer, Annotations), String> {
        plan::replayed(grid).map(|(answer, plan)| (answer, plan::annotate(grid, &plan)))
    }

    fn catalogue(&self) -> &'static Catalogue {
        &families::CATALOGUE
    }

    fn mistakes(&self) -> &'static [Mistake] {
        mistakes::ALL
    }

    fn edge_cases(&self) -> &'static [EdgeCase] {
        EDGE_CASES
    }
}

const EDGE_CASES: &[EdgeCase] = &[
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
