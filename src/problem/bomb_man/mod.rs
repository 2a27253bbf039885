//! Bomb man: destroy every crate in the fewest seconds.

mod families;
mod mistakes;
mod plan;
mod solvers;

use super::rules::{Annotations, EdgeCase, Rules};
use super::{Answer, Field, Format, Mistake, SizeLimits, SolverInfo, Symbols, write_number};
use crate::generators::Catalogue;
use crate::grid::{Grid, Point};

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
    EdgeCase {
        name: "four crates around one cell",
        holds: |grid, answer| {
            let is_ringed = |site: Point| site.neighbours().iter().all(|&at| grid.is_target(at));
            answer.cost().is_some() && grid.open_bits().ones().any(is_ringed)
        },
    },
    EdgeCase {
        name: "a crate that can be reached only through another",
        holds: |grid, answer| answer.cost().is_some() && has_hidden_crate(grid),
    },
];

/// Whether some crate cannot be bombed until another has been destroyed.
fn has_hidden_crate(grid: &Grid) -> bool {
    let free = grid.floor_bits().region(grid.start());
    grid.targets().any(|target| !target.neighbours().iter().any(|&at| free.get(at)))
}
