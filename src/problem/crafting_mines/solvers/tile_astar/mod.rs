//! A* from all diamonds to the start, a tile at a time.
//!
//! # The idea
//!
//! Give a cell the *estimate* `blocks from a diamond + Manhattan distance to the start`, which is
//! A*'s f-value. A step toward the start keeps the estimate, and any other step raises it by 2. So
//! the cells of one estimate, a *layer*, are a plain flood fill in two directions, and the next
//! layer begins with their neighbours. A diamond joins in the layer of its own Manhattan distance,
//! and the estimate of the layer that reaches the start is the answer.
//!
//! The start lies in a tile's corner, so all cells of a tile are filled in the same directions:
//!
//! ```text
//!    right, down  |  left, down
//!   --------------S--------------
//!    right, up    |  left, up
//! ```
//!
//! A layer is filled depth first, so the last one ends as soon as any route gets through. The
//! search from a diamond that is walled in ends at once.
//!
//! # Why it is right
//!
//! Manhattan distance is a consistent heuristic, so each cell is reached with its lowest estimate.
//! Within a layer the diamonds fill one after another, leftmost and then topmost first, and a cell
//! belongs to the first that reaches it. That is Dijkstra's order on (estimate, diamond), which
//! settles ties.

mod board;

use fearless_simd::{Level, dispatch};

use super::search::{Search, Work};
use crate::grid::{Grid, Point};
use crate::problem::Answer;
use board::{Board, Patch};

/// The cost of filling one tile.
const TILE_WORK: Work = 20;

pub(super) struct TileAStar {
    simd_level: Level,
    board: Board,
    /// The estimate of the next layer.
    estimate: usize,
    /// The diamonds that have yet to join, with their estimates. The next one is last.
    waiting: Vec<(usize, Point)>,
    /// The latest layer with an even estimate, and the latest with an odd one.
    latest: [Layer; 2],
    /// Memory for the layer that is being filled.
    filling: Layer,
}

/// The cells of one estimate, grouped by the diamond that reached them.
#[derive(Default)]
struct Layer {
    patches: Vec<Patch>,
    /// Each diamond, and where its group ends in `patches`.
    groups: Vec<(Point, usize)>,
}

impl Search for TileAStar {
    const BITS_A_CELL: usize = 4;

    fn new(simd_level: Level) -> Self {
        let (board, waiting, latest, filling) = Default::default();
        Self { simd_level, board, estimate: 0, waiting, latest, filling }
    }

    fn begin(&mut self, grid: &Grid) {
        self.board.lay_out(self.simd_level, grid);
        self.waiting.clear();
        self.waiting
            .extend(grid.targets().map(|diamond| (diamond.manhattan(grid.start()), diamond)));
        self.waiting.sort_unstable_by(|a, b| b.cmp(a));
        self.latest.iter_mut().for_each(Layer::clear);
        self.estimate = 0;
    }

    /// It pauses only between layers.
    fn run(&mut self, _: &Grid, budget: Work) -> Option<Answer> {
        dispatch!(self.simd_level, _simd => {
            let mut spent = 0;
            while spent <= budget {
                if let Some(answer) = self.fill_layer() {
                    return Some(answer);
                }
                spent += TILE_WORK * self.latest[(self.estimate - 1) % 2].patches.len().max(1);
            }
            None
        })
    }
}

impl TileAStar {
    #[inline(always)]
    fn fill_layer(&mut self) -> Option<Answer> {
        let Self { board, estimate, waiting, latest, filling, .. } = self;
        if latest.iter().all(|layer| layer.groups.is_empty()) {
            let Some(&(next, _)) = waiting.last() else { return Some(Answer::Unreachable) };
            *estimate = next;
        }
        let earlier = &mut latest[*estimate % 2];
        filling.clear();
        let (mut groups, mut group_start) = (earlier.groups.iter().peekable(), 0);
        loop {
            let is_next = |&mut (joins, diamond): &mut (usize, Point)| {
                joins == *estimate && groups.peek().is_none_or(|(other, _)| diamond < *other)
            };
            let (diamond, source, frontier) = match waiting.pop_if(is_next) {
                Some((_, diamond)) => (diamond, Some(diamond), 0..0),
                None => {
                    let Some(&(diamond, group_end)) = groups.next() else { break };
                    (diamond, None, std::mem::replace(&mut group_start, group_end)..group_end)
                }
            };
            let before = filling.patches.len();
            if board.fill(source, &earlier.patches[frontier], &mut filling.patches) {
                return Some(Answer::at(diamond, *estimate));
            }
            if filling.patches.len() > before {
                filling.groups.push((diamond, filling.patches.len()));
            }
        }
        std::mem::swap(earlier, filling);
        *estimate += 1;
        None
    }
}

impl Layer {
    fn clear(&mut self) {
        self.patches.clear();
        self.groups.clear();
    }
}
