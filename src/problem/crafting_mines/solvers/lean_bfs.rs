//! The textbook search with less set-up and fewer instructions. No map makes it much slower.
//!
//! # The idea
//!
//! It has a byte for each cell and a queue, as the textbook does, and it keeps the textbook's
//! branches, which let the processor run ahead wherever the map is regular. But it unpacks a row
//! from the map's bits only when it gets there, and it has no loop over rings, because each entry
//! of the queue carries its distance:
//!
//! ```text
//!    P P P P P P P     PACKED: stepping here unpacks more rows
//!    F F 0 F D F 0     FLOOR, DIAMOND, and 0 for a wall or a visited cell
//!    F 0 0 0 F F 0
//!    P P P P P P P     an entry is  distance << 32 | cell,  so a step is one addition
//! ```
//!
//! The inner loop knows only floor and zero. It leaves everything else to the code around it.
//!
//! # Why it is right
//!
//! It is breadth-first search. When a cell first has a diamond beside it, the answer is the
//! leftmost, then topmost diamond beside any queued cell of the same distance.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};

use super::search::{Search, Work};
use crate::grid::{Grid, Point};
use crate::problem::Answer;
use crate::support::memory;

/// About this many cells are unpacked at a time, and at least four rows.
const UNPACKED_AT_ONCE: usize = 4096;

/// What a step adds to the distance of an entry.
const ONE_BLOCK: u64 = 1 << 32;

/// The queue is moved back to the front of its buffer after at most this many cells.
const STRETCH: usize = 1024;

/// The cost of visiting one cell.
pub(super) const CELL_WORK: Work = 4;

pub(super) struct LeanBfs {
    simd_level: Level,
    /// The map's rows, between two rows of walls. Each ends in at least one wall.
    cells: Vec<u8>,
    stride: usize,
    /// The rows of `cells` that are unpacked. The row above and the row below them are `PACKED`.
    unpacked: Range<usize>,
    /// `queue[head..tail]` are the entries. A cell is `y * stride + x`.
    queue: Vec<u64>,
    head: usize,
    tail: usize,
}

impl Search for LeanBfs {
    const BITS_A_CELL: usize = 8;

    fn new(simd_level: Level) -> Self {
        Self {
            simd_level,
            cells: Default::default(),
            stride: 0,
            unpacked: 0..0,
            queue: vec![0],
            head: 0,
            tail: 0,
        }
    }

    fn begin(&mut self, grid: &Grid) {
        self.stride = stride(grid);
        memory::zeroed_at_least(&mut self.cells, self.stride * (grid.height() + 2));
        let Point { x, y } = grid.start();
        self.unpacked = y + 1..y + 1;
        self.unpack_around(grid, y + 1);
        self.cells[(y + 1) * self.stride + x] = CLOSED;
        self.queue[0] = (y * self.stride + x) as u64;
        self.head = 0;
        self.tail = 1;
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let mut cells_left = budget / CELL_WORK + 1;
        while cells_left > 0 {
            let stretch = cells_left.min(STRETCH);
            if self.head >= (self.tail - self.head).max(STRETCH) {
                self.queue.copy_within(self.head..self.tail, 0);
                self.tail -= self.head;
                self.head = 0;
            }
            self.queue.resize(self.queue.len().max(self.tail + 4 * stretch), 0);
            let first = self.head;
            match self.advance(first + stretch) {
                DIAMOND => return self.nearest_diamond(grid),
                PACKED => self.unpack_around(grid, self.point(self.queue[self.head]).y + 1),
                _ if self.head == self.tail => return Some(Answer::Unreachable),
                _ => {}
            }
            cells_left -= self.head - first;
        }
        None
    }
}

impl LeanBfs {
    /// The distance of the next cell in the queue.
    fn distance(&self) -> usize {
        (self.queue[self.head] / ONE_BLOCK) as usize
    }

    /// Expands entries until the head gets to `stop` or to the tail, and returns `CLOSED`. It stops
    /// early at an entry that has a `DIAMOND` or a `PACKED` cell beside it, and returns that.
    #[inline(never)]
    fn advance(&mut self, stop: usize) -> u8 {
        // Four views of the map, each shifted by one step, need only one bounds check for a cell.
        let cells = Cell::from_mut(&mut self.cells[..]).as_slice_of_cells();
        let stride = self.stride;
        let view = |first: usize| &cells[first..][..cells.len() - 2 * stride];
        let sides = [
            (view(stride + 1), ONE_BLOCK + 1),
            (view(stride - 1), ONE_BLOCK - 1),
            (view(2 * stride), ONE_BLOCK + stride as u64),
            (view(0), ONE_BLOCK - stride as u64),
        ];
        let queue = Cell::from_mut(&mut self.queue[..]).as_slice_of_cells();
        let mut head = self.head;
        let mut tail = self.tail;
        let mut obstacle = CLOSED;
        'entries: for entry in &queue[head..stop] {
            if head == tail {
                break;
            }
            let entry = entry.get();
            for (view, step) in sides {
                let neighbour = &view[entry as u32 as usize];
                if neighbour.get() != CLOSED {
                    if neighbour.get() != FLOOR {
                        std::hint::cold_path();
                        obstacle = neighbour.get();
                        break 'entries;
                    }
                    neighbour.set(CLOSED);
                    queue[tail].set(entry + step);
                    tail += 1;
                }
            }
            head += 1;
        }
        self.head = head;
        self.tail = tail;
        obstacle
    }

    fn nearest_diamond(&self, grid: &Grid) -> Option<Answer> {
        let entries = self.queue[self.head..self.tail].iter();
        let ring = entries.take_while(|&&entry| entry / ONE_BLOCK == self.distance() as u64);
        let beside = ring.flat_map(|&entry| self.point(entry).neighbours());
        let diamond = beside.filter(|&point| grid.is_target(point)).min()?;
        Some(Answer::at(diamond, self.distance() + 1))
    }

    fn point(&self, entry: u64) -> Point {
        let cell = entry as u32 as usize;
        Point::new(cell % self.stride, cell / self.stride)
    }

    /// Extends the unpacked rows to some rows on both sides of `row`.
    fn unpack_around(&mut self, grid: &Grid, row: usize) {
        let old = self.unpacked.clone();
        let stride = self.stride;
        let ahead = (UNPACKED_AT_ONCE / stride).max(4);
        let top = row.saturating_sub(ahead).min(old.start);
        let bottom = (row + ahead).clamp(old.end, grid.height() + 2);
        for rows in [top..old.start, old.end..bottom] {
            let cells = &mut self.cells[rows.start * stride..rows.end * stride];
            dispatch!(self.simd_level, simd => unpack(simd, grid, rows.start, stride, cells));
        }
        for (is_new, row) in [(top < old.start, top.wrapping_sub(1)), (bottom > old.end, bottom)] {
            if is_new && row < grid.height() + 2 {
                self.cells[row * stride..][..stride].fill(PACKED);
            }
        }
        self.unpacked = top..bottom;
    }
}

/// A wall, or a cell that has been visited.
const CLOSED: u8 = 0;
const FLOOR: u8 = 1;
const DIAMOND: u8 = 2;
/// A cell of a row that is not unpacked yet.
const PACKED: u8 = 3;

/// The cells that one vector unpacks, and those that one word does in a narrower map.
const VECTOR: usize = 32;
const WORD: usize = 8;

/// The bytes in a row, which ends in at least one wall.
pub(super) fn stride(grid: &Grid) -> usize {
    match grid.width() + 1 {
        ..=WORD => WORD,
        // An odd number of vectors spreads a column of cells over the whole cache.
        width => width.next_multiple_of(VECTOR) | VECTOR,
    }
}

/// Fills `cells` with the rows from `first_row` on, where the map's own first row is row 1.
#[inline(always)]
pub(super) fn unpack<S: Simd>(
    simd: S,
    grid: &Grid,
    first_row: usize,
    stride: usize,
    cells: &mut [u8],
) {
    let open = grid.open_bits();
    let diamonds = grid.target_bits();
    if stride == WORD {
        for (row, bytes) in (first_row..).zip(cells.as_chunks_mut::<WORD>().0) {
            let spread = |words: &[u64]| {
                // The product has the seven bits again every seven places: one in each byte's bit
                // 0.
                let bits = words.get(row.wrapping_sub(1)).copied().unwrap_or(0);
                (bits * 0x0000_0408_1020_4081) & 0x0001_0101_0101_0101
            };
            *bytes = (spread(open.words()) + spread(diamonds.words())).to_le_bytes();
        }
        return;
    }
    for (row, bytes) in (first_row..).zip(cells.chunks_exact_mut(stride)) {
        let (pairs, last) = bytes.as_chunks_mut::<VECTOR>().0.as_chunks_mut::<2>();
        let (open, diamonds): (&[u64], &[u64]) = match row.wrapping_sub(1) {
            y if y < grid.height() => (open.row(y), diamonds.row(y)),
            _ => {
                bytes.fill(CLOSED);
                continue;
            }
        };
        for (([low, high], &open), &diamonds) in pairs.iter_mut().zip(open).zip(diamonds) {
            unpack_vector(simd, open, diamonds).store_array(low);
            unpack_vector(simd, open >> VECTOR, diamonds >> VECTOR).store_array(high);
        }
        let word = |words: &[u64]| words.get(pairs.len()).copied().unwrap_or(0);
        unpack_vector(simd, word(open), word(diamonds)).store_array(&mut last[0]);
    }
}

/// The bytes of the cells in the low halves of `open` and `diamonds`.
#[inline(always)]
fn unpack_vector<S: Simd>(simd: S, open: u64, diamonds: u64) -> u8x32<S> {
    let all = |byte| u8x32::splat(simd, byte);
    let floor = mask8x32::from_bitmask(simd, open).select(all(FLOOR), all(CLOSED));
    match diamonds {
        0 => floor,
        _ => mask8x32::from_bitmask(simd, diamonds).select(all(DIAMOND), floor),
    }
}
