//! Bomb man: destroy every crate in the fewest seconds.

mod annotations;
mod edge_cases;
mod families;
mod mistakes;
mod plan;
mod replay;
mod solvers;

use crate::generators::Catalogue;
use crate::grid::Grid;
use crate::problem::{
    Annotations, Answer, BeyondLimits, EdgeCase, Field, Format, Mistake, Move, Rules, SizeLimits,
    SolverInfo, Symbols, write_number,
};

pub(super) struct BombMan;

impl Rules for BombMan {
    fn name(&self) -> &'static str {
        "bomb-man"
    }

    fn about(&self) -> &'static str {
        "destroy every crate in the fewest seconds"
    }

    fn format(&self) -> &'static Format {
        &const {
            Format {
                header: &[Field::Height, Field::Width],
                counted: true,
                symbols: Symbols { wall: b'#', floor: b'.', target: b'x', start: b'Y' },
                target_noun: "crate",
                cost_noun: "second",
                contest: SizeLimits::contest(20, 8, 50),
                product: SizeLimits::product(solvers::MAX_SIDE, solvers::MAX_CRATES),
            }
        }
    }

    fn solvers(&self) -> &'static [SolverInfo] {
        solvers::ALL
    }

    fn write_answer(&self, case: u64, answer: Answer, out: &mut Vec<u8>) {
        out.extend_from_slice(b"Case #");
        write_number(case, b':', out);
        out.push(b' ');
        write_number(answer.cost().map_or(-1, i64::from), b'\n', out);
    }

    fn answer_words(&self, first: &str) -> Option<usize> {
        first.eq_ignore_ascii_case("case").then_some(3)
    }

    fn plan(&self, grid: &Grid) -> Result<Option<Vec<Move>>, BeyondLimits> {
        plan::best(grid)
    }

    fn replay(&self, grid: &Grid, plan: &[Move]) -> Result<Answer, String> {
        replay::replay(grid, plan)
    }

    fn annotate(&self, grid: &Grid, plan: &[Move]) -> Annotations {
        annotations::annotate(grid, plan)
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
