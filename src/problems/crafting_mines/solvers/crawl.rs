//! Breadth-first search, a cell at a time and without a branch that depends on the map.
//!
//! # The idea
//!
//! In a maze every turn is a surprise, and a textbook search spends most of its time on branches
//! that were guessed wrong. Here each cell has a byte that says which neighbours are open, and a
//! table turns that byte into the offsets of just those. One vector store queues them all:
//!
//! ```text
//!   code   0101 1010           table   [ left | down | 0 | 0 ]       the tail moves on by 2
//!          |    down, left            +[ cell | cell | cell | cell ]
//!          where in its block
//! ```
//!
//! Cells are numbered in blocks of 64x64, a page of memory each, and a block gets its codes only
//! when the search first comes to it. So a short search touches little, and a huge map is as kind
//! to the caches as a small one.
//!
//! # Why it is right
//!
//! A cell is queued by each neighbour that is visited, except the one that it came from. Its first
//! turn in the queue is at its true distance. That wipes its exits, so later turns add nothing.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64, u32x4};

use super::search::Search;
use crate::grid::{Direction, Grid, Point, set_bits};
use crate::problem::Answer;

const SIDE: usize = 64;
const BLOCK: usize = SIDE * SIDE;

/// A queue entry is a cell's number, and then four bits for the directions that do not lead back.
const EXIT_BITS: u32 = 4;
const ALL_EXITS: u32 = 0b1111;

/// A code's high bits count 1, and then 1 or 2 for the block's left or right edge, and 3 or 6 for
/// its top or bottom. The codes below that are free.
const INNER: u8 = 1 << EXIT_BITS;
const CODES: usize = 256;
const UNKNOWN: u8 = 0;
const DIAMOND: u8 = 1;

/// The queue is tidied after at most this many cells.
const STRETCH: usize = 2048;

pub(super) struct Crawl {
    level: Level,
    /// Blocks in a row.
    stride: usize,
    /// By code: what to add to a cell's entry to get those of its neighbours.
    offsets: Vec<[u32; 4]>,
    codes: Vec<u8>,
    known_blocks: Vec<usize>,
    queue: Vec<u32>,
    cursor: Cursor,
}

/// `queue[head..ring_end]` is `blocks` away, and `queue[ring_end..tail]` one more.
#[derive(Clone, Copy, Default)]
struct Cursor {
    head: usize,
    ring_end: usize,
    tail: usize,
    blocks: usize,
}

impl Search for Crawl {
    const BITS_A_CELL: usize = 8;

    fn on(level: Level) -> Self {
        let (offsets, codes, known_blocks, queue, cursor) = Default::default();
        Self { level, stride: 0, offsets, codes, known_blocks, queue, cursor }
    }

    fn begin(&mut self, grid: &Grid) {
        let stride = grid.width().div_ceil(SIDE);
        if std::mem::replace(&mut self.stride, stride) != stride {
            self.offsets = (0..CODES).map(|code| offsets(code, stride)).collect();
        }
        for block in self.known_blocks.drain(..) {
            self.codes[block * BLOCK..][..BLOCK].fill(UNKNOWN);
        }
        let blocks = stride * grid.height().div_ceil(SIDE);
        if self.codes.len() < blocks * BLOCK {
            // Zeroed memory costs nothing until it is touched.
            self.codes = vec![UNKNOWN; blocks * BLOCK];
        }
        let Point { x, y } = grid.start();
        let start = (y / SIDE * stride + x / SIDE) * BLOCK + y % SIDE * SIDE + x % SIDE;
        self.queue.resize(self.queue.len().max(1), 0);
        self.queue[0] = (start as u32) << EXIT_BITS | ALL_EXITS;
        self.cursor = Cursor { head: 0, ring_end: 1, tail: 1, blocks: 0 };
    }

    /// A step takes a cell from the queue.
    fn run(&mut self, grid: &Grid, mut budget: usize) -> Option<Answer> {
        while budget > 0 {
            let stretch = budget.min(STRETCH);
            self.make_room(stretch);
            let first = self.cursor.head;
            dispatch!(self.level, simd => self.advance(simd, first + stretch));
            let Cursor { head, tail, blocks, .. } = self.cursor;
            if head == tail {
                return Some(Answer::Unreachable);
            }
            if self.learn(grid, self.queue[head]) == DIAMOND {
                return self.first_diamond(grid).map(|diamond| Answer::at(diamond, blocks));
            }
            budget -= head - first;
        }
        None
    }
}

impl Crawl {
    /// Goes on until the head gets to `stop`, the tail, a diamond or an unknown block.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, stop: usize) {
        let (codes, queue, offsets) =
            (&mut self.codes[..], &mut self.queue[..], &self.offsets[..CODES]);
        let Cursor { mut head, mut ring_end, mut tail, mut blocks } = self.cursor;
        while head < tail && head < stop {
            let entry = queue[head];
            let code = &mut codes[(entry >> EXIT_BITS) as usize];
            if *code < INNER {
                break;
            }
            let onward = std::mem::replace(code, INNER) & (entry | !ALL_EXITS) as u8;
            let offsets = u32x4::load_array_ref(simd, &offsets[usize::from(onward)]);
            (offsets + (entry & !ALL_EXITS)).store_slice(&mut queue[tail..tail + 4]);
            tail += (u32::from(onward) & ALL_EXITS).count_ones() as usize;
            head += 1;
            blocks += usize::from(head == ring_end);
            ring_end = std::hint::select_unpredictable(head == ring_end, tail, ring_end);
        }
        self.cursor = Cursor { head, ring_end, tail, blocks };
    }

    /// Room for the neighbours of `cells` more cells.
    fn make_room(&mut self, cells: usize) {
        let Cursor { head, ring_end, tail, .. } = &mut self.cursor;
        if *head > (*tail - *head).max(STRETCH) {
            self.queue.copy_within(*head..*tail, 0);
            (*head, *ring_end, *tail) = (0, *ring_end - *head, *tail - *head);
        }
        self.queue.resize(self.queue.len().max(*tail + 4 * cells + 4), 0);
    }

    /// The leftmost and then topmost diamond in the rest of the ring.
    fn first_diamond(&self, grid: &Grid) -> Option<Point> {
        let ring = &self.queue[self.cursor.head..self.cursor.ring_end];
        let points = ring.iter().map(|&entry| self.point((entry >> EXIT_BITS) as usize));
        points.filter(|&point| grid.is_target(point)).min()
    }

    fn point(&self, cell: usize) -> Point {
        let block = cell / BLOCK;
        Point::new(
            block % self.stride * SIDE + cell % SIDE,
            block / self.stride * SIDE + cell % BLOCK / SIDE,
        )
    }

    /// The code of an entry's cell, after working out those of its block if need be.
    fn learn(&mut self, grid: &Grid, entry: u32) -> u8 {
        let cell = (entry >> EXIT_BITS) as usize;
        if self.codes[cell] == UNKNOWN {
            let (block, corner) = (cell / BLOCK, self.point(cell / BLOCK * BLOCK));
            let (rows, _) = self.codes[block * BLOCK..][..BLOCK].as_chunks_mut();
            dispatch!(self.level, simd => write_codes(simd, grid, corner, rows));
            self.known_blocks.push(block);
        }
        self.codes[cell]
    }
}

/// Fills the `rows` of the block whose top left cell is `corner`. A row is one word of the map.
#[inline(always)]
fn write_codes<S: Simd>(simd: S, grid: &Grid, corner: Point, rows: &mut [[u8; SIDE]]) {
    let (open, index) = (grid.open_bits(), corner.x / SIDE);
    let word = |y: usize, index: usize| match y < open.height() && index < open.stride() {
        true => open.row(y)[index],
        false => 0,
    };
    let across = u8x64::load_array(simd, std::array::from_fn(|x| INNER + INNER * edge(x)));
    let none = u8x64::splat(simd, 0);
    for (row, y) in rows.iter_mut().zip(corner.y..grid.height()) {
        let own = word(y, index);
        let exits = [
            word(y.wrapping_sub(1), index),
            own << 1 | word(y, index.wrapping_sub(1)) >> 63,
            own >> 1 | word(y, index + 1) << 63,
            word(y + 1, index),
        ];
        let mut codes = across + 3 * INNER * edge(y % SIDE);
        for (way, cells) in exits.into_iter().enumerate() {
            codes |= mask8x64::from_bitmask(simd, cells).select(u8x64::splat(simd, 1 << way), none);
        }
        codes.store_slice(row);
        set_bits(grid.target_bits().row(y)[index]).for_each(|x| row[x] = DIAMOND);
    }
}

/// 1 for a block's first column or row, 2 for its last, and 0 between.
fn edge(place: usize) -> u8 {
    u8::from(place == 0) + 2 * u8::from(place == SIDE - 1)
}

/// The row of the table for `code`, with `stride` blocks in a row of the map.
fn offsets(code: usize, stride: usize) -> [u32; 4] {
    let place = (code >> EXIT_BITS).saturating_sub(1);
    let mut offsets = [0; 4];
    for (offset, way) in offsets.iter_mut().zip(set_bits(code as u64 & u64::from(ALL_EXITS))) {
        let way = Direction::ALL[way];
        let (dx, dy) = way.offset();
        let (edge, step, block_step) =
            if dy == 0 { (place % 3, 1, BLOCK) } else { (place / 3, SIDE, stride * BLOCK) };
        let leaves_block = edge == if dx + dy < 0 { 1 } else { 2 };
        let cells = if leaves_block { block_step - (SIDE - 1) * step } else { step };
        let onward = ALL_EXITS ^ 1 << way.opposite() as u32;
        *offset = (((dx + dy) * cells as isize) as u32) << EXIT_BITS | onward;
    }
    offsets
}
