//! A* from all diamonds to the start, a tile at a time.
//!
//! # The idea
//!
//! Give a cell the *level* `blocks from a diamond + Manhattan distance to the start`. A step
//! toward the start keeps the level, and any other step raises it by 2. So a level is a plain
//! flood in two directions, and the next begins with the neighbours of what this one won. A diamond
//! joins at the level of its own Manhattan distance, and the level that wins the start is the answer.
//!
//! The start lies in a tile's corner, so all cells of a tile flow the same way:
//!
//! ```text
//!    right, down  |  left, down
//!   --------------S--------------
//!    right, up    |  left, up
//! ```
//!
//! A level is flooded depth first, so the last one ends as soon as any way gets through. Diamonds
//! that are walled in run dry at once.
//!
//! # Why it is right
//!
//! Manhattan distance is a consistent estimate, so each cell is won at its lowest level. Within a
//! level the diamonds flood one after another, leftmost and then topmost first, and a cell belongs
//! to the first that wins it. That is Dijkstra's order on (level, diamond), which settles ties.

mod board;

use fearless_simd::{Level, dispatch};

use super::search::Search;
use crate::grid::{Grid, Point};
use crate::problem::Answer;
use board::{Board, Patch};

pub(super) struct TileAStar {
    vectors: Level,
    board: Board,
    level: usize,
    /// The diamonds that have yet to join, with their levels; the next one is last.
    waiting: Vec<(usize, Point)>,
    /// What the latest even and the latest odd level won.
    won: [Winnings; 2],
    spare: Winnings,
    last_turn: (usize, usize),
}

/// What one level won: `patches`, in a run for each diamond, and where each run ends.
#[derive(Default)]
struct Winnings {
    patches: Vec<Patch>,
    runs: Vec<(Point, usize)>,
}

impl Search for TileAStar {
    const BITS_A_CELL: usize = 4;

    fn on(vectors: Level) -> Self {
        let (board, waiting, won, spare) = Default::default();
        Self { vectors, board, level: 0, waiting, won, spare, last_turn: (0, 0) }
    }

    fn begin(&mut self, grid: &Grid) {
        self.board.lay_out(self.vectors, grid);
        self.waiting.clear();
        self.waiting
            .extend(grid.targets().map(|diamond| (diamond.manhattan(grid.start()), diamond)));
        self.waiting.sort_unstable_by(|a, b| b.cmp(a));
        self.won.iter_mut().for_each(Winnings::clear);
        self.level = 0;
    }

    /// A step is a stroke, which floods a tile. It pauses only between levels.
    fn run(&mut self, _: &Grid, budget: usize) -> Option<Answer> {
        dispatch!(self.vectors, _simd => {
            let (mut strokes, mut cells) = (0, 0);
            while strokes < budget {
                if let Some(answer) = self.flood_level() {
                    return Some(answer);
                }
                let patches = &self.won[(self.level - 1) % 2].patches;
                strokes += patches.len();
                cells += patches.iter().map(|patch| patch.cells.count_ones() as usize).sum::<usize>();
            }
            self.last_turn = (strokes, cells);
            None
        })
    }
}

impl TileAStar {
    /// The strokes of the last run, and the cells that they won.
    pub(super) fn last_turn(&self) -> (usize, usize) {
        self.last_turn
    }

    #[inline(always)]
    fn flood_level(&mut self) -> Option<Answer> {
        let Self { board, level, waiting, won, spare: winning, .. } = self;
        if won.iter().all(|winnings| winnings.runs.is_empty()) {
            let Some(&(next, _)) = waiting.last() else { return Some(Answer::Unreachable) };
            *level = next;
        }
        let earlier = &mut won[*level % 2];
        winning.clear();
        let (mut runs, mut run_start) = (earlier.runs.iter().peekable(), 0);
        loop {
            let is_next = |&mut (joins, diamond): &mut (usize, Point)| {
                joins == *level && runs.peek().is_none_or(|(other, _)| diamond < *other)
            };
            let (diamond, spring, shores) = match waiting.pop_if(is_next) {
                Some((_, diamond)) => (diamond, Some(diamond), 0..0),
                None => {
                    let Some(&(diamond, run_end)) = runs.next() else { break };
                    (diamond, None, std::mem::replace(&mut run_start, run_end)..run_end)
                }
            };
            let before = winning.patches.len();
            if board.flood(spring, &earlier.patches[shores], &mut winning.patches) {
                return Some(Answer::at(diamond, *level));
            }
            if winning.patches.len() > before {
                winning.runs.push((diamond, winning.patches.len()));
            }
        }
        std::mem::swap(earlier, winning);
        *level += 1;
        None
    }
}

impl Winnings {
    fn clear(&mut self) {
        self.patches.clear();
        self.runs.clear();
    }
}
