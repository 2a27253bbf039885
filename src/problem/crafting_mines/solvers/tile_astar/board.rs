//! One flood toward the start, over the tiles that earlier floods have left free.

use fearless_simd::Level;

use super::super::tiles::{Frame, LEFT_EDGE, RIGHT_EDGE, TOP_EDGE, neighbours_within};
use crate::grid::{Grid, Point};
use crate::support::memory;

const BOTTOM_EDGE: u64 = TOP_EDGE << 56;

#[derive(Default)]
pub(super) struct Board {
    frame: Frame,
    start_tile: usize,
    start_column: usize,
    /// The open cells that no flood has reached.
    free: Vec<u64>,
    /// The cells that are reached and have yet to flow on. All zero between floods.
    wet: Vec<u64>,
    /// Room for the tiles with wet cells.
    stack: Vec<Place>,
}

/// The cells that one stroke won.
pub(super) struct Patch {
    place: Place,
    pub(super) cells: u64,
}

/// A tile in the low half, and in the high half how many tiles it lies right of the start's.
/// So one addition moves both.
type Place = i64;

const RIGHTWARD: Place = 1 << 32 | 1;

/// The board's parts, borrowed so that they stay in registers.
struct Water<'a> {
    free: &'a mut [u64],
    wet: &'a mut [u64],
    stack: &'a mut [Place],
    height: usize,
}

/// How cells flow toward the start along one axis.
struct Current {
    /// 1 or -1 tile.
    sign: Place,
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
    Current { sign: 1, step: 8, entrance: TOP_EDGE, exit: BOTTOM_EDGE },
    Current { sign: -1, step: 56, entrance: BOTTOM_EDGE, exit: 0 },
    Current { sign: -1, step: 56, entrance: BOTTOM_EDGE, exit: TOP_EDGE },
];

impl Board {
    pub(super) fn lay_out(&mut self, vectors: Level, grid: &Grid) {
        self.frame = Frame::of(grid);
        self.start_tile = self.frame.locate(grid.start()).0;
        self.start_column = self.start_tile % self.frame.stride;
        self.frame.cut(vectors, grid.open_bits(), &mut self.free);
        memory::zeroed_at_least(&mut self.wet, self.free.len());
        memory::zeroed_at_least(&mut self.stack, self.free.len());
    }

    /// Floods from a `spring` and from the neighbours of `shores`, and adds what that wins to
    /// `patches`. True if it gets to the start.
    #[inline(always)]
    pub(super) fn flood(
        &mut self,
        spring: Option<Point>,
        shores: &[Patch],
        patches: &mut Vec<Patch>,
    ) -> bool {
        let (stride, start_tile) = (self.frame.stride, self.start_tile);
        let (start_row, downward) = (start_tile - self.start_column, stride as Place);
        let currents = |place: Place| {
            let row = usize::from(tile(place) >= start_row)
                + usize::from(tile(place) >= start_row + stride);
            (&ACROSS[((place >> 32).signum() + 1) as usize], &ALONG[row])
        };
        let wet = &mut self.wet[..self.free.len()];
        let mut water = Water { free: &mut self.free, wet, stack: &mut self.stack, height: 0 };

        if let Some((tile, cell)) = spring.map(|point| self.frame.locate(point)) {
            let column = (tile % stride) as Place - self.start_column as Place;
            water.reach(column << 32 | tile as Place, cell);
        }
        // The steps with the current are taken already, which leaves those against it.
        for &Patch { place, cells } in shores {
            let (across, along) = currents(place);
            water.reach(place, neighbours_within(cells));
            water.reach(place - across.sign * RIGHTWARD, across.backward(cells));
            water.reach(place - along.sign * downward, along.backward(cells));
            if across.exit == 0 {
                water.reach(place - RIGHTWARD, ACROSS[0].backward(cells));
            }
            if along.exit == 0 {
                water.reach(place - downward, ALONG[0].backward(cells));
            }
        }

        while water.height > 0 {
            water.height -= 1;
            let place = water.stack[water.height];
            let (across, along) = currents(place);
            let cells = water.stroke(tile(place), across, along);
            if tile(place) == start_tile && cells & 1 == 1 {
                water.stack[..water.height].iter().for_each(|&place| water.wet[tile(place)] = 0);
                return true;
            }
            patches.push(Patch { place, cells });
            water.reach(place + across.sign * RIGHTWARD, across.onward(cells));
            water.reach(place + along.sign * downward, along.onward(cells));
        }
        false
    }
}

#[inline(always)]
fn tile(place: Place) -> usize {
    place as u32 as usize
}

impl Water<'_> {
    /// Wets those of `cells` that are free, without a branch on whether there are any.
    #[inline(always)]
    fn reach(&mut self, place: Place, cells: u64) {
        let (free, wet) = (self.free[tile(place)], self.wet[tile(place)]);
        let reached = cells & free;
        (self.free[tile(place)], self.wet[tile(place)]) = (free ^ reached, wet | reached);
        self.stack[self.height] = place;
        self.height += usize::from((wet == 0) & (reached != 0));
    }

    /// Lets a tile's wet cells flow as far as they can within it, and returns all that is won.
    #[inline(always)]
    fn stroke(&mut self, tile: usize, across: &Current, along: &Current) -> u64 {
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
        cells
    }
}

impl Current {
    /// Where those of `cells` that leave the tile arrive in the next: seven steps back.
    #[inline(always)]
    fn onward(&self, cells: u64) -> u64 {
        (cells & self.exit).rotate_right(7 * self.step)
    }

    /// The same for a step against the current.
    #[inline(always)]
    fn backward(&self, cells: u64) -> u64 {
        (cells & self.entrance).rotate_left(7 * self.step)
    }
}
