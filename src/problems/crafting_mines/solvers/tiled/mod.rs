//! Two searches over 8x8 tiles of bits, which take turns until one of them has the answer.
//!
//! [`astar`] works from the diamonds toward the start and floods a tile at a stroke. It is far
//! ahead wherever there is room to move. In corridors one cell wide it wins a cell or two a
//! stroke, and there [`bfs`], whose strokes are cheaper, is better.
//!
//! Nothing is known of a map beforehand, so the turns follow what A* meets. While its strokes win
//! few cells, the breadth-first search gets twice as long a turn each time. Otherwise that gets a
//! short one, enough to see that the start is walled in. Both are exact, so it does not matter
//! which finishes.

mod astar;
mod bfs;
mod tiles;

use fearless_simd::Level;

use crate::grid::Grid;
use crate::memory;
use crate::problem::{Answer, BeyondLimits, Solver};
use astar::AStar;
use bfs::Bfs;
use tiles::Frame;

/// The strokes in one turn of A*.
const ASTAR_TURN: usize = 256;

/// Below this many cells a stroke, A* is in corridors.
const CORRIDOR_YIELD: usize = 3;

/// A* sorts the diamonds first.
const MAX_ASTAR_DIAMONDS: usize = 1 << 22;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Strategy {
    AStar,
    Bfs,
    Both,
}

pub(crate) struct Tiled {
    level: Level,
    strategy: Strategy,
    astar: AStar,
    bfs: Bfs,
}

impl Solver for Tiled {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        if grid.target_count() == 0 {
            return Ok(Answer::Unreachable);
        }
        if matches!(self.strategy, Strategy::AStar) && grid.target_count() > MAX_ASTAR_DIAMONDS {
            return Err(BeyondLimits::new("2^22 diamonds"));
        }
        // Four boards of a bit for each cell, and the searches' lists.
        let lease = memory::lease(grid.area() * 3 / 4);
        let answer = self.search(grid);
        if lease.is_some() {
            *self = Self::on(self.level, self.strategy);
        }
        Ok(answer)
    }
}

impl Tiled {
    /// A solver that uses the vector instructions of `level`.
    pub(crate) fn on(level: Level, strategy: Strategy) -> Self {
        Self { level, strategy, astar: AStar::default(), bfs: Bfs::default() }
    }

    fn search(&mut self, grid: &Grid) -> Answer {
        let Self { level, strategy, astar, bfs } = self;
        let frame = Frame::of(grid);
        // Among that many diamonds one is likely near, and sorting them would cost more.
        let crowded = grid.target_count() > 16 + grid.area() / 1024;
        let (use_astar, use_bfs) = match strategy {
            Strategy::AStar => (true, false),
            Strategy::Bfs => (false, true),
            Strategy::Both => (!crowded, true),
        };
        if use_astar {
            astar.begin(*level, frame, grid);
        }
        let mut bfs_began = false;
        let mut bfs_turn = ASTAR_TURN;
        loop {
            bfs_turn = bfs_turn.saturating_mul(2);
            if use_astar {
                match astar.run(*level, ASTAR_TURN) {
                    astar::Turn::Done(answer) => return answer,
                    astar::Turn::Paused { strokes, cells } if cells >= CORRIDOR_YIELD * strokes => {
                        bfs_turn = strokes / 16;
                    }
                    astar::Turn::Paused { .. } => bfs_turn = bfs_turn.max(2 * ASTAR_TURN),
                }
            }
            if use_bfs {
                if !std::mem::replace(&mut bfs_began, true) {
                    bfs.begin(*level, frame, grid);
                }
                if let Some(answer) = bfs.run(*level, bfs_turn) {
                    return answer;
                }
            }
        }
    }
}
