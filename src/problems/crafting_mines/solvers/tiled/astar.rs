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

use fearless_simd::{Level, dispatch};

use super::tiles::{Frame, LEFT_EDGE, RIGHT_EDGE, TOP_EDGE, neighbours_beyond, neighbours_within};
use crate::grid::{Grid, Point};
use crate::problem::Answer;

#[derive(Default)]
pub(super) struct AStar {
    board: Board,
    level: usize,
    /// The diamonds that have yet to join, with their levels; the next one is last.
    waiting: Vec<(usize, Point)>,
    /// What the latest even and the latest odd level won.
    won: [Winnings; 2],
    spare: Winnings,
}

/// What one level won: `patches`, in a run for each diamond, and where each run ends.
#[derive(Default)]
struct Winnings {
    patches: Vec<(Place, u64)>,
    runs: Vec<(Point, usize)>,
}

/// A tile, and how many tiles it lies to the right of the start's.
#[derive(Clone, Copy, Default)]
struct Place {
    tile: u32,
    column: i32,
}

#[derive(Default)]
struct Board {
    frame: Frame,
    start_tile: usize,
    /// The open cells that no flood has reached.
    free: Vec<u64>,
    /// The cells that are reached and have yet to flow on. All zero between floods.
    wet: Vec<u64>,
    /// The tiles with wet cells are `stack[..height]`.
    stack: Vec<Place>,
    height: usize,
}

pub(super) enum Turn {
    Done(Answer),
    /// So many tiles were flooded, and so many cells won.
    Paused {
        strokes: usize,
        cells: usize,
    },
}

impl AStar {
    pub(super) fn begin(&mut self, level: Level, frame: Frame, grid: &Grid) {
        let board = &mut self.board;
        // The last search stopped in the middle of a flood.
        board.stack[..board.height].iter().for_each(|place| board.wet[place.tile as usize] = 0);
        (board.frame, board.start_tile, board.height) = (frame, frame.locate(grid.start()).0, 0);
        frame.cut(level, grid.open_bits(), &mut board.free);
        if board.wet.len() < frame.tile_count() {
            // Zeroed memory costs nothing until it is touched.
            board.wet = vec![0; frame.tile_count()];
            board.stack = vec![Place::default(); frame.tile_count()];
        }
        self.waiting.clear();
        self.waiting
            .extend(grid.targets().map(|diamond| (diamond.manhattan(grid.start()), diamond)));
        self.waiting.sort_unstable_by(|a, b| b.cmp(a));
        self.won.iter_mut().for_each(Winnings::clear);
        self.level = 0;
    }

    /// Floods whole levels until `budget` strokes are spent.
    pub(super) fn run(&mut self, level: Level, budget: usize) -> Turn {
        dispatch!(level, _simd => {
            let (mut strokes, mut cells) = (0, 0);
            while strokes < budget {
                if let Some(answer) = self.flood_level() {
                    return Turn::Done(answer);
                }
                let patches = &self.won[(self.level - 1) % 2].patches;
                strokes += patches.len();
                cells += patches.iter().map(|(_, cells)| cells.count_ones() as usize).sum::<usize>();
            }
            Turn::Paused { strokes, cells }
        })
    }

    #[inline(always)]
    fn flood_level(&mut self) -> Option<Answer> {
        let Self { board, level, waiting, won, spare: winning } = self;
        if won.iter().all(|winnings| winnings.runs.is_empty()) {
            let Some(&(next, _)) = waiting.last() else { return Some(Answer::Unreachable) };
            *level = next;
        }
        let earlier = &mut won[*level % 2];
        winning.clear();
        let (mut runs, mut run_start) = (earlier.runs.iter().peekable(), 0);
        loop {
            let comes_first = |diamond| runs.peek().is_none_or(|(other, _)| diamond < *other);
            let mut comes_first = comes_first;
            let diamond = match waiting
                .pop_if(|&mut (joins, diamond)| joins == *level && comes_first(diamond))
            {
                Some((_, diamond)) => {
                    board.wet_diamond(diamond);
                    diamond
                }
                None => {
                    let Some(&(diamond, run_end)) = runs.next() else { break };
                    board.wet_neighbours(&earlier.patches[run_start..run_end]);
                    run_start = run_end;
                    diamond
                }
            };
            let before = winning.patches.len();
            if board.flood(&mut winning.patches) {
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

impl Board {
    fn wet_diamond(&mut self, diamond: Point) {
        let (tile, cell) = self.frame.locate(diamond);
        let column =
            (tile % self.frame.stride) as i32 - (self.start_tile % self.frame.stride) as i32;
        self.wet(tile, column, cell);
    }

    /// The steps toward the start are taken already, so whatever is still free is a detour.
    #[inline(always)]
    fn wet_neighbours(&mut self, patches: &[(Place, u64)]) {
        for &(Place { tile, column }, cells) in patches {
            let [up, left, right, down] = self.frame.around(tile as usize);
            let [above, leftward, rightward, below] = neighbours_beyond(cells);
            self.wet(tile as usize, column, neighbours_within(cells));
            self.wet(up, column, above);
            self.wet(left, column - 1, leftward);
            self.wet(right, column + 1, rightward);
            self.wet(down, column, below);
        }
    }

    /// Reaches those of `cells` that are free, without a branch on whether there are any.
    #[inline(always)]
    fn wet(&mut self, tile: usize, column: i32, cells: u64) {
        let reached = cells & self.free[tile];
        self.free[tile] ^= reached;
        self.stack[self.height] = Place { tile: tile as u32, column };
        self.height += usize::from((self.wet[tile] == 0) & (reached != 0));
        self.wet[tile] |= reached;
    }

    /// Lets the wet cells flow toward the start. True if they get there.
    #[inline(always)]
    fn flood(&mut self, patches: &mut Vec<(Place, u64)>) -> bool {
        let stride = self.frame.stride;
        let start_row = self.start_tile - self.start_tile % stride;
        while self.height > 0 {
            self.height -= 1;
            let place = self.stack[self.height];
            let (tile, column) = (place.tile as usize, place.column);
            let across = &ACROSS[(column.signum() + 1) as usize];
            let along =
                &ALONG[usize::from(tile >= start_row) + usize::from(tile >= start_row + stride)];

            let free = self.free[tile];
            let (free_across, free_along) = (free & !across.entrance, free & !along.entrance);
            let flow = |cells: u64| {
                cells
                    | cells.rotate_left(across.step) & free_across
                    | cells.rotate_left(along.step) & free_along
            };
            let mut cells = std::mem::take(&mut self.wet[tile]);
            loop {
                let nearly = flow(flow(flow(cells)));
                cells = flow(nearly);
                if cells == nearly {
                    break;
                }
            }
            self.free[tile] = free & !cells;
            if tile == self.start_tile && cells & 1 == 1 {
                return true;
            }
            patches.push((place, cells));
            self.wet(
                tile.wrapping_add_signed(across.sign),
                column + across.sign as i32,
                across.onward(cells),
            );
            self.wet(
                tile.wrapping_add_signed(along.sign * stride as isize),
                column,
                along.onward(cells),
            );
        }
        false
    }
}

/// How cells flow toward the start along one axis.
struct Current {
    sign: isize,
    /// The rotation that is one step.
    step: u32,
    /// The edge where the current enters a tile, and where a rotation wraps around to.
    entrance: u64,
    /// The edge where it leaves. It never leaves the start's own column or row of tiles.
    exit: u64,
}

/// For tiles left of, in, and right of the start's column of tiles.
const ACROSS: [Current; 3] = [
    Current { sign: 1, step: 1, entrance: LEFT_EDGE, exit: RIGHT_EDGE },
    Current { sign: -1, step: 63, entrance: RIGHT_EDGE, exit: 0 },
    Current { sign: -1, step: 63, entrance: RIGHT_EDGE, exit: LEFT_EDGE },
];

/// For tiles above, in, and below the start's row of tiles.
const ALONG: [Current; 3] = [
    Current { sign: 1, step: 8, entrance: TOP_EDGE, exit: TOP_EDGE << 56 },
    Current { sign: -1, step: 56, entrance: TOP_EDGE << 56, exit: 0 },
    Current { sign: -1, step: 56, entrance: TOP_EDGE << 56, exit: TOP_EDGE },
];

impl Current {
    /// Where those of `cells` that leave the tile arrive in the next: seven steps back.
    #[inline(always)]
    fn onward(&self, cells: u64) -> u64 {
        (cells & self.exit).rotate_right(7 * self.step)
    }
}
