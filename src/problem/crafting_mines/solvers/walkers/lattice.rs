//! A maze on a lattice, as a graph of nodes without its short dead ends.
//!
//! In a lattice, every other cell of every other row is a wall. The cells diagonally between those
//! walls are the *nodes*, and the remaining cells are the *links* between two nodes:
//!
//! ```text
//!    N - N - N        the nodes are packed into bitmaps of half the width and half the height:
//!    | # | # |        one for "linked to the right", one for "linked downward"
//!    N - N - N
//! ```
//!
//! A node with one link is a dead end, unless the start or a diamond is on it or beside it. A few
//! word operations remove all dead ends at once, and repeating that removes most side branches.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::grid::{Direction, Grid, Point};
use crate::support::memory;

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// About this many rows of nodes tell whether a lattice has many loops.
const SAMPLED_ROWS: usize = 24;

/// How often the dead ends are removed.
const PRUNING_ROUNDS: usize = 16;

/// The words that go through all rounds together, so that they stay in the fastest cache.
const PRUNED_AT_ONCE: usize = 512;

/// A node's code has a bit for each exit, in the order of `Direction::ALL`, from this bit up.
pub(super) const FIRST_EXIT: u32 = 2;

/// The bit of a code that says that the start or a diamond is on the node or beside it.
pub(super) const SPECIAL: u8 = 1 << 6;

/// The column and the row, 0 or 1 each, of the first node, if the map is a lattice.
pub(super) fn origin(grid: &Grid) -> Option<Point> {
    (0..2).find_map(|y| {
        let mut open = 0;
        for wall_row in (1 - y..grid.height()).step_by(2) {
            open |= grid.open_bits().row(wall_row).iter().fold(0, |any, word| any | word);
            if open & EVEN_BITS != 0 && open & !EVEN_BITS != 0 {
                return None;
            }
        }
        Some(Point::new(usize::from(open & !EVEN_BITS != 0), y))
    })
}

/// Whether a sample of a lattice's rows has hardly more links than nodes. Each extra link closes a
/// loop, and loops cannot be removed like dead ends.
pub(super) fn has_few_loops(grid: &Grid, origin: Point) -> bool {
    let open = grid.open_bits();
    let node_bits = EVEN_BITS << origin.x;
    let mut nodes = 0;
    let mut cells = 0;
    let step = 2 * (grid.height() / (2 * SAMPLED_ROWS) + 1);
    for y in (origin.y..grid.height() - 1).step_by(step) {
        for (own, below) in open.row(y).iter().zip(open.row(y + 1)) {
            nodes += (own & node_bits).count_ones();
            cells += own.count_ones() + below.count_ones();
        }
    }
    cells <= 2 * nodes + nodes / 32 + SAMPLED_ROWS as u32
}

/// A node's number is its place in the bitmaps. These have an empty row at the top and at the
/// bottom, and each row ends in at least one empty bit.
#[derive(Default)]
pub(super) struct Lattice {
    origin: Point,
    /// The words in a row.
    stride: usize,
    rightward: Vec<u64>,
    downward: Vec<u64>,
    special: Vec<u64>,
    /// At first the open nodes. At the end those at which a walk stops: all but the plain corridor.
    nodes: Vec<u64>,
    /// For each word of `nodes`, the number of stops before it.
    stops_before: Vec<u32>,
    codes: Vec<u8>,
}

impl Lattice {
    #[inline(always)]
    pub(super) fn build<S: Simd>(&mut self, simd: S, grid: &Grid, origin: Point) {
        let rows = (grid.height() - origin.y).div_ceil(2);
        self.origin = origin;
        self.stride = grid.width().div_ceil(2) / 64 + 1;
        for words in [&mut self.rightward, &mut self.downward, &mut self.special, &mut self.nodes] {
            words.clear();
            words.resize((rows + 2) * self.stride, 0);
        }
        self.pack(grid, rows);
        for point in grid.targets().chain([grid.start()]) {
            for (node, _) in self.nodes_at(grid, point) {
                self.special[node / 64] |= 1 << (node % 64);
            }
        }
        let first = self.stride;
        let end = (rows + 1) * self.stride;
        // A link counts only if the nodes at both of its ends are open.
        self.drop_loose_links(first, end - first);
        let at_once = PRUNED_AT_ONCE.max(32 * self.stride);
        for first in (first..end).step_by(at_once) {
            let len = at_once.min(end - first);
            for _ in 0..PRUNING_ROUNDS {
                self.drop_dead_ends(first, len);
                self.drop_loose_links(first - self.stride, len + self.stride);
            }
        }
        self.write_codes(simd, first, end);
    }

    #[inline(always)]
    fn pack(&mut self, grid: &Grid, rows: usize) {
        let open = grid.open_bits();
        let origin = self.origin;
        let stride = self.stride;
        for row in 0..rows {
            let y = 2 * row + origin.y;
            let first = (row + 1) * stride;
            pack_row(open.row(y), origin.x, &mut self.nodes[first..][..stride]);
            pack_row(open.row(y), 1 - origin.x, &mut self.rightward[first..][..stride]);
            if y + 1 < grid.height() {
                pack_row(open.row(y + 1), origin.x, &mut self.downward[first..][..stride]);
            }
        }
        // If the nodes are in the odd columns, those were the links to their left.
        if origin.x == 1 {
            for index in 1..self.rightward.len() {
                self.rightward[index - 1] =
                    self.rightward[index - 1] >> 1 | self.rightward[index] << 63;
            }
        }
    }

    /// Removes the nodes with fewer than two links from `len` words, except the special ones.
    #[inline(always)]
    fn drop_dead_ends(&mut self, first: usize, len: usize) {
        let right = &self.rightward[first..][..len];
        let before = &self.rightward[first - 1..][..len];
        let down = &self.downward[first..][..len];
        let up = &self.downward[first - self.stride..][..len];
        let special = &self.special[first..][..len];
        let nodes = &mut self.nodes[first..][..len];
        for i in 0..len {
            let right = right[i];
            let left = right << 1 | before[i] >> 63;
            let down = down[i];
            let up = up[i];
            nodes[i] = right & left | down & up | (right | left) & (down | up) | special[i];
        }
    }

    /// Removes the links from `len` words that do not have a node at both ends.
    #[inline(always)]
    fn drop_loose_links(&mut self, first: usize, len: usize) {
        let nodes = |shift: usize| &self.nodes[first + shift..][..len];
        let own = nodes(0);
        let after = nodes(1);
        let below = nodes(self.stride);
        let right = &mut self.rightward[first..][..len];
        let down = &mut self.downward[first..][..len];
        for i in 0..len {
            right[i] &= own[i] & (own[i] >> 1 | after[i] << 63);
            down[i] &= own[i] & below[i];
        }
    }

    #[inline(always)]
    fn write_codes<S: Simd>(&mut self, simd: S, first: usize, end: usize) {
        memory::zeroed_at_least(&mut self.codes, end * 64);
        let codes = self.codes.as_chunks_mut::<64>().0;
        let none = u8x64::splat(simd, 0);
        codes[0] = [0; 64];
        self.stops_before.clear();
        self.stops_before.resize(end + 1, 0);
        let mut stops = 0;
        for (index, word_codes) in (first..end).zip(&mut codes[first..end]) {
            let right = self.rightward[index];
            let down = self.downward[index];
            let up = self.downward[index - self.stride];
            let left = right << 1 | self.rightward[index - 1] >> 63;
            let mut bytes = none;
            for (exit, nodes) in (FIRST_EXIT..).zip([up, left, right, down]) {
                bytes |= mask8x64::from_bitmask(simd, nodes).select(none + (1 << exit), none);
            }
            if self.special[index] != 0 {
                bytes |=
                    mask8x64::from_bitmask(simd, self.special[index]).select(none + SPECIAL, none);
            }
            bytes.store_array(word_codes);
            self.nodes[index] =
                up ^ left ^ right ^ down | up & left & right & down | self.special[index];
            self.stops_before[index] = stops;
            stops += self.nodes[index].count_ones();
        }
        self.stops_before[end] = stops;
    }

    /// The code of each node. Node 0 has no exits.
    #[inline(always)]
    pub(super) fn codes(&self) -> &[u8] {
        &self.codes
    }

    pub(super) fn stop_count(&self) -> usize {
        self.stops_before.last().map_or(0, |&count| count as usize)
    }

    /// The place among the stops of a node that is one.
    #[inline(always)]
    pub(super) fn stop_index(&self, node: usize) -> usize {
        let earlier = self.nodes[node / 64] & ((1 << (node % 64)) - 1);
        (self.stops_before[node / 64] + earlier.count_ones()) as usize
    }

    /// What a step in `direction` adds to a node's number.
    pub(super) fn offset(&self, direction: Direction) -> isize {
        let (dx, dy) = direction.offset();
        dx + dy * 64 * self.stride as isize
    }

    pub(super) fn point(&self, node: usize) -> Point {
        let column = node % (64 * self.stride);
        let row = node / (64 * self.stride) - 1;
        Point::new(2 * column + self.origin.x, 2 * row + self.origin.y)
    }

    /// The open nodes on or beside `point`, each with its distance from there.
    pub(super) fn nodes_at<'a>(
        &self,
        grid: &'a Grid,
        point: Point,
    ) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let origin = self.origin;
        let stride = self.stride;
        let is_node =
            move |at: &Point| at.x % 2 == origin.x && at.y % 2 == origin.y && grid.is_open(*at);
        let nodes = point.neighbours().into_iter().chain([point]).filter(is_node);
        nodes.map(move |at| ((at.y / 2 + 1) * 64 * stride + at.x / 2, at.manhattan(point)))
    }
}

/// Packs every other bit of `row`, from bit `first` on, into `packed`.
#[inline(always)]
fn pack_row(row: &[u64], first: usize, packed: &mut [u64]) {
    let pack = |word: u64| {
        let mut bits = word >> first & EVEN_BITS;
        bits = (bits | bits >> 1) & 0x3333_3333_3333_3333;
        bits = (bits | bits >> 2) & 0x0F0F_0F0F_0F0F_0F0F;
        bits = (bits | bits >> 4) & 0x00FF_00FF_00FF_00FF;
        bits = (bits | bits >> 8) & 0x0000_FFFF_0000_FFFF;
        (bits | bits >> 16) & 0xFFFF_FFFF
    };
    let (pairs, odd) = row.as_chunks();
    for (packed, &[low, high]) in packed.iter_mut().zip(pairs) {
        *packed = pack(low) | pack(high) << 32;
    }
    if let [last] = odd {
        packed[pairs.len()] = pack(*last);
    }
}
