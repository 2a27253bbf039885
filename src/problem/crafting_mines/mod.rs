//! Crafting Mines: find the diamond that takes the fewest blocks to reach.

mod annotations;
mod edge_cases;
mod families;
mod mistakes;
mod plan;
mod solvers;
mod wide_searches;

use crate::generators::Catalogue;
use crate::grid::Grid;
use crate::problem::{
    Annotations, Answer, EdgeCase, Field, Format, Mistake, Rules, SizeLimits, SolverInfo, Symbols,
    write_number,
};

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
        plan::replayed(grid).map(|(answer, plan)| (answer, annotations::annotate(grid, &plan)))
    }

    fn catalogue(&self) -> &'static Catalogue {
        &families::CATALOGUE
    }

    fn mistakes(&self) -> &'static [Mistake] {
        mistakes::ALL
    }

    fn edge_cases(&self) -> &'static [EdgeCase] {
        edge_cases::ALL
    }
}
