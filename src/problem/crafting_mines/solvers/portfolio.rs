//! Three exact searches that take turns, until one of them has the answer.
//!
//! A* floods a tile at a stroke, and is far ahead wherever there is room to move. In corridors
//! one cell wide it wins only a cell or two a stroke. There the crawl is better if they wind, and
//! the tile search, which leaps, if they are straight.
//!
//! Nothing is known of a map beforehand, so the turns follow what A* meets. While its strokes win
//! few cells, a breadth-first search gets four times as long a turn each time. Otherwise the crawl gets
//! a short one, enough to see that the start is walled in. The choice affects only the time.

use fearless_simd::Level;

use super::crawl::Crawl;
use super::search::Search;
use super::tile_astar::TileAStar;
use super::tile_bfs::TileBfs;
use crate::grid::Grid;
use crate::problem::Answer;

/// The strokes in one turn of A*.
const ASTAR_TURN: usize = 256;

/// Below this many cells a stroke, A* is in corridors.
const CORRIDOR_YIELD: f32 = 3.5;

/// How the turn of a breadth-first search grows in corridors, and shrinks outside them.
const GROWTH: usize = 4;

/// About this many rows tell whether a map's corridors are straight.
const SAMPLED_ROWS: usize = 16;

pub(super) struct Portfolio {
    astar: TileAStar,
    crawl: Lazy<Crawl>,
    leaping: Lazy<TileBfs>,
}

/// A search that begins at its first turn, which most maps never get to.
struct Lazy<S> {
    search: S,
    has_begun: bool,
}

impl Search for Portfolio {
    const BITS_A_CELL: usize = TileAStar::BITS_A_CELL + Crawl::BITS_A_CELL;

    fn on(level: Level) -> Self {
        let crawl = Lazy { search: Crawl::on(level), has_begun: false };
        let leaping = Lazy { search: TileBfs::on(level), has_begun: false };
        Self { astar: TileAStar::on(level), crawl, leaping }
    }

    fn begin(&mut self, _: &Grid) {
        (self.crawl.has_begun, self.leaping.has_begun) = (false, false);
    }

    fn run(&mut self, grid: &Grid, _: usize) -> Option<Answer> {
        // Among that many diamonds one is likely near, and sorting them for A* would cost more.
        if grid.target_count() > 16 + grid.area() / 1024 {
            return self.crawl.run(grid, usize::MAX);
        }
        self.astar.begin(grid);
        let (mut turn, mut is_straight) = (ASTAR_TURN, None);
        loop {
            let answer = self.astar.run(grid, ASTAR_TURN).or_else(|| {
                let (strokes, cells) = self.astar.last_turn();
                if cells as f32 >= CORRIDOR_YIELD * strokes as f32 {
                    turn = ASTAR_TURN.max(turn / GROWTH);
                    return self.crawl.run(grid, strokes / 32);
                }
                turn = turn.saturating_mul(GROWTH);
                match *is_straight.get_or_insert_with(|| has_straight_corridors(grid)) {
                    true => self.leaping.run(grid, turn),
                    false => self.crawl.run(grid, turn),
                }
            });
            if answer.is_some() {
                return answer;
            }
        }
    }
}

impl<S: Search> Lazy<S> {
    fn run(&mut self, grid: &Grid, budget: usize) -> Option<Answer> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.search.begin(grid);
        }
        self.search.run(grid, budget)
    }
}

/// Whether at most one open cell in ten is a bend: open both across and up or down.
fn has_straight_corridors(grid: &Grid) -> bool {
    let open = grid.open_bits();
    let (mut cells, mut bends) = (0, 0);
    // An odd step meets both the corridors and the walls between them.
    for y in (1..grid.height() - 1).step_by((grid.height() / SAMPLED_ROWS) | 1) {
        for ((own, above), below) in open.row(y).iter().zip(open.row(y - 1)).zip(open.row(y + 1)) {
            cells += own.count_ones();
            bends += (own & (own << 1 | own >> 1) & (above | below)).count_ones();
        }
    }
    10 * bends <= cells
}
