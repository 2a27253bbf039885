//! Breadth-first search from the start, in patches of a tile, leaping along straight corridors.
//!
//! # The idea
//!
//! A ring of equally distant cells is a list of patches, each some cells of one tile. A patch grows
//! without a branch, which matters in a maze, where no turn can be predicted.
//!
//! When the ring is small, a cell that enters a tile looks whether it is in a straight corridor:
//!
//! ```text
//!       OOOOOOOO OOOOOOOO OOOOO-OO
//!     > -------- -------L --------     two whole tiles: the cell lands on L, 15 rings from now
//!       OOOOOOOO OOOOOOOO OOOOOOOO
//! ```
//!
//! # Why it is right
//!
//! The cells that are leapt over hold no diamond and have no unvisited neighbours but each other,
//! so visiting them would only lead to `L`. They stay unmarked until the landing, so a search that
//! gets to them sooner by another route is not held up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch};

use super::search::{Search, Work};
use super::tiles::{Frame, LEFT_EDGE, TOP_EDGE, neighbours_beyond, neighbours_within};
use crate::grid::{Grid, Point, set_bits};
use crate::problem::Answer;

/// The cost of growing one patch by a step.
const PATCH_WORK: Work = 10;

/// Rings of more patches than this do not look for corridors.
const NARROW_RING: usize = 4;

pub(super) struct TileBfs {
    simd_level: Level,
    frame: Frame,
    /// The open cells that are not visited yet.
    free: Vec<u64>,
    diamonds: Vec<u64>,
    blocks: usize,
    /// The cells `blocks` away are `ring[..ring_len]`.
    ring: Vec<Patch>,
    ring_len: usize,
    next_ring: Vec<Patch>,
    leaps: BinaryHeap<Reverse<Leap>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Patch {
    tile: usize,
    cells: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Leap {
    blocks: usize,
    landing: Patch,
    /// The corridor's cells in the landing's tile.
    line: u64,
}

impl Search for TileBfs {
    const BITS_A_CELL: usize = 3;

    fn new(simd_level: Level) -> Self {
        Self {
            simd_level,
            frame: Default::default(),
            free: Default::default(),
            diamonds: Default::default(),
            blocks: 0,
            ring: Default::default(),
            ring_len: 0,
            next_ring: Default::default(),
            leaps: Default::default(),
        }
    }

    fn begin(&mut self, grid: &Grid) {
        let simd_level = self.simd_level;
        let frame = Frame::of(grid);
        frame.cut(simd_level, grid.open_bits(), &mut self.free);
        frame.cut(simd_level, grid.target_bits(), &mut self.diamonds);
        let (tile, cells) = frame.locate(grid.start());
        self.free[tile] ^= cells;
        self.ring.clear();
        self.ring.push(Patch { tile, cells });
        self.leaps.clear();
        self.frame = frame;
        self.blocks = 0;
        self.ring_len = 1;
    }

    /// It pauses only between rings.
    fn run(&mut self, _: &Grid, budget: Work) -> Option<Answer> {
        dispatch!(self.simd_level, _simd => {
            let mut spent = 0;
            while spent <= budget {
                if self.ring_len == 0 {
                    let Some(Reverse(leap)) = self.leaps.peek() else {
                        return Some(Answer::Unreachable);
                    };
                    self.blocks = leap.blocks;
                }
                self.land();
                spent += PATCH_WORK * self.ring_len.max(1);
                if let Some(diamond) = self.grow() {
                    return Some(Answer::at(diamond, self.blocks));
                }
            }
            None
        })
    }
}

impl TileBfs {
    /// Adds to the ring the leaps that end now.
    #[inline(always)]
    fn land(&mut self) {
        while let Some(&Reverse(Leap { blocks, landing, line })) = self.leaps.peek()
            && blocks == self.blocks
        {
            self.leaps.pop();
            if self.free[landing.tile] & landing.cells != 0 {
                self.free[landing.tile] &= !line;
                self.ring.truncate(self.ring_len);
                self.ring.push(landing);
                self.ring_len += 1;
            }
        }
    }

    /// Returns the ring's first diamond if it has any, and otherwise moves on to the next ring.
    #[inline(always)]
    fn grow(&mut self) -> Option<Point> {
        let ring = &self.ring[..self.ring_len];
        if self.next_ring.len() < 5 * ring.len() {
            self.next_ring.resize(5 * ring.len(), Patch::default());
        }
        let frame = self.frame;
        let free = &mut self.free[..];
        let next = &mut self.next_ring[..];
        let diamonds = &self.diamonds[..free.len()];
        let mut len = 0;
        let mut found = 0;
        for &Patch { tile, cells } in ring {
            found |= cells & diamonds[tile];
            let within = neighbours_within(cells) & free[tile];
            free[tile] ^= within;
            next[len] = Patch { tile, cells: within };
            len += usize::from(within != 0);

            let around = frame.around(tile);
            let beyond = neighbours_beyond(cells);
            let entered: [u64; 4] = std::array::from_fn(|side| beyond[side] & free[around[side]]);
            if entered[0] | entered[1] | entered[2] | entered[3] == 0 {
                continue;
            }
            if ring.len() <= NARROW_RING
                && let Some(leap) = leap(frame, free, diamonds, tile, entered, self.blocks)
            {
                self.leaps.push(Reverse(leap));
                continue;
            }
            for side in 0..4 {
                free[around[side]] ^= entered[side];
                next[len] = Patch { tile: around[side], cells: entered[side] };
                len += usize::from(entered[side] != 0);
            }
        }
        if found != 0 {
            let points = |&Patch { tile, cells }| {
                set_bits(cells & diamonds[tile]).map(move |bit| frame.point(tile, bit))
            };
            return ring.iter().flat_map(points).min();
        }
        std::mem::swap(&mut self.ring, &mut self.next_ring);
        self.ring_len = len;
        self.blocks += 1;
        None
    }
}

/// The leap of a lone cell that has `entered` a tile around `from`, if a corridor fills that tile.
fn leap(
    frame: Frame,
    free: &[u64],
    diamonds: &[u64],
    from: usize,
    entered: [u64; 4],
    blocks: usize,
) -> Option<Leap> {
    if entered.iter().map(|cells| cells.count_ones()).sum::<u32>() != 1 {
        return None;
    }
    let side = entered.iter().position(|&cells| cells != 0)?;
    let bit = entered[side].trailing_zeros();
    let vertical = side == 0 || side == 3;
    let line = if vertical { LEFT_EDGE << (bit % 8) } else { TOP_EDGE << (bit / 8 * 8) };
    let own_walls = neighbours_within(line) & !line;
    // A corridor on a tile's edge has one of its walls in the tile beside.
    let beyond = neighbours_beyond(line);
    let [first, second] = if vertical { [1, 2] } else { [0, 3] };
    let flank = if beyond[first] != 0 { first } else { second };

    let offset = |side: usize| frame.around(from)[side].wrapping_sub(from);
    // Without a wall in the tile beside, looking at the same tile again spares a cache line.
    let onward = offset(side);
    let beside = if beyond[flank] == 0 { 0 } else { offset(flank) };
    let watched = line | own_walls;
    let diamonds = &diamonds[..free.len()];
    let mut tile = from;
    let mut tiles = 0;
    loop {
        let next = tile.wrapping_add(onward);
        if free[next] & watched != line
            || free[next.wrapping_add(beside)] & beyond[flank] | diamonds[next] & line != 0
        {
            break;
        }
        tile = next;
        tiles += 1;
    }
    let last = if side < 2 { line.trailing_zeros() } else { line.ilog2() };
    (tiles > 0).then(|| Leap {
        blocks: blocks + 8 * tiles,
        landing: Patch { tile, cells: 1 << last },
        line,
    })
}
