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

use fearless_simd::{Level, dispatch};

use super::search::{Search, Work};
use super::tiles::{Frame, LEFT_EDGE, RIGHT_EDGE, TOP_EDGE, neighbours_within};
use crate::grid::{Grid, Point};
use crate::problem::Answer;
use crate::support::memory;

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
        Self {
            simd_level,
            board: Default::default(),
            estimate: 0,
            waiting: Default::default(),
            latest: Default::default(),
            filling: Default::default(),
        }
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
        let mut groups = earlier.groups.iter().peekable();
        let mut group_start = 0;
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

const BOTTOM_EDGE: u64 = TOP_EDGE << 56;

#[derive(Default)]
struct Board {
    frame: Frame,
    start_tile: usize,
    start_column: usize,
    /// The open cells that no fill has reached.
    free: Vec<u64>,
    /// The cells that are reached but not yet expanded. All zero between fills.
    pending: Vec<u64>,
    /// Room for the tiles with pending cells.
    stack: Vec<Place>,
}

/// The cells that were reached by filling one tile.
pub(super) struct Patch {
    place: Place,
    pub(super) cells: u64,
}

/// The low half is a tile's number, and the high half is how many tiles it lies right of the
/// start's tile. One addition moves both.
type Place = i64;

const RIGHTWARD: Place = 1 << 32 | 1;

/// The board's parts, borrowed so that they stay in registers.
struct Filler<'a> {
    free: &'a mut [u64],
    pending: &'a mut [u64],
    stack: &'a mut [Place],
    stack_len: usize,
}

/// The direction toward the start along one axis.
struct Heading {
    /// 1 or -1 tile.
    sign: Place,
    /// The rotation that is one step.
    step: u32,
    /// The edge at which this direction enters a tile. A rotation wraps around to it.
    entrance: u64,
    /// The edge at which it leaves. In the start's own column or row of tiles there is none.
    exit: u64,
}

/// For tiles left of, in, and right of the start's column of tiles.
const ACROSS: [Heading; 3] = [
    Heading { sign: 1, step: 1, entrance: LEFT_EDGE, exit: RIGHT_EDGE },
    Heading { sign: -1, step: 63, entrance: RIGHT_EDGE, exit: 0 },
    Heading { sign: -1, step: 63, entrance: RIGHT_EDGE, exit: LEFT_EDGE },
];

/// For tiles above, in, and below the start's row of tiles.
const ALONG: [Heading; 3] = [
    Heading { sign: 1, step: 8, entrance: TOP_EDGE, exit: BOTTOM_EDGE },
    Heading { sign: -1, step: 56, entrance: BOTTOM_EDGE, exit: 0 },
    Heading { sign: -1, step: 56, entrance: BOTTOM_EDGE, exit: TOP_EDGE },
];

impl Board {
    fn lay_out(&mut self, simd_level: Level, grid: &Grid) {
        self.frame = Frame::of(grid);
        self.start_tile = self.frame.locate(grid.start()).0;
        self.start_column = self.start_tile % self.frame.stride;
        self.frame.cut(simd_level, grid.open_bits(), &mut self.free);
        memory::zeroed_at_least(&mut self.pending, self.free.len());
        memory::zeroed_at_least(&mut self.stack, self.free.len());
    }

    /// Fills from `source` and from the neighbours of `frontier`, and adds the cells that it
    /// reaches to `patches`. Returns whether it got to the start.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        source: Option<Point>,
        frontier: &[Patch],
        patches: &mut Vec<Patch>,
    ) -> bool {
        let stride = self.frame.stride;
        let start_tile = self.start_tile;
        let start_row = start_tile - self.start_column;
        let downward = stride as Place;
        let headings = |place: Place| {
            let row = usize::from(tile(place) >= start_row)
                + usize::from(tile(place) >= start_row + stride);
            (&ACROSS[((place >> 32).signum() + 1) as usize], &ALONG[row])
        };
        let pending = &mut self.pending[..self.free.len()];
        let mut filler =
            Filler { free: &mut self.free, pending, stack: &mut self.stack, stack_len: 0 };

        if let Some((tile, cell)) = source.map(|point| self.frame.locate(point)) {
            let column = (tile % stride) as Place - self.start_column as Place;
            filler.reach(column << 32 | tile as Place, cell);
        }
        // The frontier has taken its steps toward the start, which leaves those away from it.
        for &Patch { place, cells } in frontier {
            let (across, along) = headings(place);
            filler.reach(place, neighbours_within(cells));
            filler.reach(place - across.sign * RIGHTWARD, across.backward(cells));
            filler.reach(place - along.sign * downward, along.backward(cells));
            if across.exit == 0 {
                filler.reach(place - RIGHTWARD, ACROSS[0].backward(cells));
            }
            if along.exit == 0 {
                filler.reach(place - downward, ALONG[0].backward(cells));
            }
        }

        while filler.stack_len > 0 {
            filler.stack_len -= 1;
            let place = filler.stack[filler.stack_len];
            let (across, along) = headings(place);
            let cells = filler.fill_tile(tile(place), across, along);
            if tile(place) == start_tile && cells & 1 == 1 {
                filler.stack[..filler.stack_len]
                    .iter()
                    .for_each(|&place| filler.pending[tile(place)] = 0);
                return true;
            }
            patches.push(Patch { place, cells });
            filler.reach(place + across.sign * RIGHTWARD, across.onward(cells));
            filler.reach(place + along.sign * downward, along.onward(cells));
        }
        false
    }
}

#[inline(always)]
fn tile(place: Place) -> usize {
    place as u32 as usize
}

impl Filler<'_> {
    /// Marks those of `cells` that are free as pending, without a branch on whether there are any.
    #[inline(always)]
    fn reach(&mut self, place: Place, cells: u64) {
        let free = self.free[tile(place)];
        let pending = self.pending[tile(place)];
        let reached = cells & free;
        self.free[tile(place)] = free ^ reached;
        self.pending[tile(place)] = pending | reached;
        self.stack[self.stack_len] = place;
        self.stack_len += usize::from((pending == 0) & (reached != 0));
    }

    /// Spreads a tile's pending cells as far as they get within it, and returns all that it
    /// reached.
    #[inline(always)]
    fn fill_tile(&mut self, tile: usize, across: &Heading, along: &Heading) -> u64 {
        let free = self.free[tile];
        let free_across = free & !across.entrance;
        let free_along = free & !along.entrance;
        let spread = |cells: u64| {
            cells
                | cells.rotate_left(across.step) & free_across
                | cells.rotate_left(along.step) & free_along
        };
        let mut cells = std::mem::take(&mut self.pending[tile]);
        loop {
            let nearly = spread(spread(spread(cells)));
            cells = spread(nearly);
            if cells == nearly {
                break;
            }
        }
        self.free[tile] = free & !cells;
        cells
    }
}

impl Heading {
    /// Where those of `cells` that leave the tile arrive in the next: seven steps back.
    #[inline(always)]
    fn onward(&self, cells: u64) -> u64 {
        (cells & self.exit).rotate_right(7 * self.step)
    }

    /// The same for a step in the opposite direction.
    #[inline(always)]
    fn backward(&self, cells: u64) -> u64 {
        (cells & self.entrance).rotate_left(7 * self.step)
    }
}
