//! Breadth-first search, two steps at a time and without a branch that depends on the map.
//!
//! # The idea
//!
//! In a maze every turn is a surprise, and a textbook search spends most of its time on branches
//! that were guessed wrong. Here each cell has a code with a bit for each cell that two steps can
//! reach. A table turns that into the offsets of just those, and one vector store queues them all:
//!
//! ```text
//!       0                        the code   0101 0000
//!     1 . 2        O O O O       its row  [ 4 | 6 | 0 | 0 | 0 | 0 | 0 | 0 ]  of offsets
//!   3 . c . 4      O c - 4       plus     [ c | c | c | c | c | c | c | c ]
//!     5 . 6        O O 6 O
//!       7                        goes to the queue's tail, which moves on by 2
//! ```
//!
//! So only the start's colour of the checkerboard is visited: half the cells, in half the rings.
//!
//! # Why it is right
//!
//! Every route to a cell of the start's colour has an even length, so ring `r` is `2r` blocks away.
//! A cell may be queued several times, but first in its own ring. That clears its code, so later
//! visits add nothing. The search stops at the first ring that holds a diamond or is beside one.

mod codes;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};

use super::search::{Search, Shortcut, Work};
use crate::grid::Grid;
use crate::problem::Answer;
use crate::support::memory;
use codes::{Codes, HOPS, KNOWN, NEAR_DIAMOND};

/// A queue entry is a cell's number, and then the hop that leads back.
const BACK_BITS: u32 = 3;
const BACK: u32 = 0b111;

/// The cost of an entry of the queue, of waiting for a ring's first entry, and of a block's codes.
const ENTRY_WORK: Work = 4;
const RING_WORK: Work = 8;
const BLOCK_WORK: Work = 1200;

/// By the hop that leads back: the hops that are worth taking. The others lead to the cell before,
/// or to one that is two steps from it.
const ONWARD_HOPS: [u8; 8] = [!0x07, !0x0B, !0x15, !0x2A, !0x54, !0xA8, !0xD0, !0xE0];

/// The queue is moved back to the front of its buffer after at most this many entries.
const STRETCH: usize = 2048;

/// The codes of a ring of more cells than this outgrow the cache, and are fetched ahead.
const WIDE_RING: usize = 2048;
const LOOKAHEAD: usize = 32;

pub(super) struct Crawl {
    simd_level: Level,
    codes: Codes,
    /// By the low byte of a code: what to add to a cell's entry to get those that it leads to.
    offsets: Vec<[u32; 8]>,
    queue: Vec<u32>,
    cursor: Cursor,
    entries_taken: usize,
}

/// `queue[head..ring_end]` is the rest of the `ring`th ring, and `queue[ring_end..tail]` the next.
#[derive(Clone, Copy, Default)]
struct Cursor {
    head: usize,
    ring_end: usize,
    tail: usize,
    ring: usize,
    /// The different cells that have been taken from the queue.
    visited: usize,
}

impl Search for Crawl {
    const BITS_A_CELL: usize = 8;

    fn new(simd_level: Level) -> Self {
        Self {
            simd_level,
            codes: Default::default(),
            offsets: vec![[0; 8]; 256],
            queue: Default::default(),
            cursor: Default::default(),
            entries_taken: 0,
        }
    }

    fn begin(&mut self, grid: &Grid) {
        if self.codes.reset(grid) {
            self.fill_offsets();
        }
        // Every entry names the hop that leads back, and the start has none. So the start is
        // expanded here, outside the main loop.
        let start = self.codes.number(grid.start());
        self.queue.resize(self.queue.len().max(HOPS.len()), 0);
        self.queue[0] = (start as u32) << BACK_BITS;
        self.cursor = Cursor { head: 0, ring_end: 1, tail: 1, ring: 0, visited: 0 };
        self.entries_taken = 0;
        let code = self.codes.get_or_compute(self.simd_level, grid, start);
        if code != NEAR_DIAMOND {
            let entries = self.offsets[usize::from(code as u8)]
                .map(|offset| offset.wrapping_add(self.queue[0]));
            self.queue[..HOPS.len()].copy_from_slice(&entries);
            let count = (code as u8).count_ones() as usize;
            self.codes.all_mut()[start] = KNOWN;
            self.cursor = Cursor { head: 0, ring_end: count, tail: count, ring: 1, visited: 1 };
        }
    }

    /// It pauses only between rings.
    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let stop = self.work() + budget;
        loop {
            let Cursor { head, ring_end, tail, .. } = self.cursor;
            let stretch = match stop.checked_sub(self.work()) {
                Some(left) => (left / ENTRY_WORK + 16).min(STRETCH),
                None if ring_end == tail => return None,
                None => (ring_end - head).min(STRETCH),
            };
            self.make_room(stretch);
            let first = self.cursor.head;
            dispatch!(self.simd_level, simd => match self.cursor.tail - first > WIDE_RING {
                true => self.advance::<_, true>(simd, first + stretch),
                false => self.advance::<_, false>(simd, first + stretch),
            });
            let Cursor { head, tail, .. } = self.cursor;
            if head == tail {
                return Some(Answer::Unreachable);
            }
            if self.codes.get_or_compute(self.simd_level, grid, cell(self.queue[head]))
                == NEAR_DIAMOND
            {
                return self.nearest_diamond(grid);
            }
            self.entries_taken += head - first;
        }
    }
}

impl Shortcut for Crawl {
    fn trial_work(grid: &Grid) -> Work {
        grid.area() / 64 + (grid.area() / 4 + BLOCK_WORK).min(6 * BLOCK_WORK)
    }

    fn work(&self) -> Work {
        let steps = ENTRY_WORK * self.entries_taken + RING_WORK * self.cursor.ring;
        steps + BLOCK_WORK * self.codes.block_count()
    }

    /// It visits only one colour of the checkerboard, and takes the other to have as many cells.
    /// That is at most twice the true number.
    fn proven_cells(&mut self) -> usize {
        2 * self.cursor.visited
    }
}

impl Crawl {
    /// Goes on until the head gets to `stop`, the tail, a diamond or a cell without a code.
    #[inline(always)]
    fn advance<S: Simd, const IS_WIDE: bool>(&mut self, simd: S, stop: usize) {
        let codes = self.codes.all_mut();
        let queue = &mut self.queue[..];
        let offsets = &self.offsets[..256];
        let Cursor { mut head, mut ring_end, mut tail, mut ring, mut visited } = self.cursor;
        while head < tail && head < stop {
            if IS_WIDE
                && let Some(code) =
                    queue.get(head + LOOKAHEAD).and_then(|&later| codes.get(cell(later)))
            {
                memory::prefetch(code);
            }
            let entry = queue[head];
            let code = &mut codes[cell(entry)];
            if *code < KNOWN {
                break;
            }
            visited += usize::from(*code != KNOWN);
            let hops = std::mem::replace(code, KNOWN) as u8 & ONWARD_HOPS[(entry & BACK) as usize];
            let hops = usize::from(hops);
            let count = hops.count_ones() as usize;
            let halves = offsets[hops].as_chunks().0;
            let room = &mut queue[tail..tail + HOPS.len()];
            let entries =
                |half: usize| u32x4::load_array_ref(simd, &halves[half]) + (entry & !BACK);
            entries(0).store_slice(&mut room[..4]);
            // In a maze this is rare, and a wide store would be slower to read back.
            if count > 4 {
                entries(1).store_slice(&mut room[4..]);
            }
            tail += count;
            head += 1;
            ring += usize::from(head == ring_end);
            ring_end = std::hint::select_unpredictable(head == ring_end, tail, ring_end);
        }
        self.cursor = Cursor { head, ring_end, tail, ring, visited };
    }

    /// Each row is its first hop, and then the row of its other hops, which is filled already.
    fn fill_offsets(&mut self) {
        // Opposite hops lie at opposite ends of the list.
        let of_hop: [u32; 8] = std::array::from_fn(|hop| {
            (self.codes.hop_length(hop) as u32) << BACK_BITS | (BACK - hop as u32)
        });
        for hops in 1..self.offsets.len() {
            let others = self.offsets[hops & (hops - 1)];
            self.offsets[hops][0] = of_hop[hops.trailing_zeros() as usize];
            self.offsets[hops][1..].copy_from_slice(&others[..7]);
        }
    }

    /// Makes room in the queue for the hops of `cells` more cells.
    fn make_room(&mut self, cells: usize) {
        let Cursor { head, ring_end, tail, .. } = &mut self.cursor;
        if *head > (*tail - *head).max(STRETCH) {
            self.queue.copy_within(*head..*tail, 0);
            *ring_end -= *head;
            *tail -= *head;
            *head = 0;
        }
        self.queue.resize(self.queue.len().max(*tail + HOPS.len() * cells), 0);
    }

    /// The first diamond in the rest of the ring, or else the first one beside it.
    fn nearest_diamond(&self, grid: &Grid) -> Option<Answer> {
        let Cursor { head, ring_end, ring, .. } = self.cursor;
        let points = self.queue[head..ring_end].iter().map(|&entry| self.codes.point(cell(entry)));
        let reached = points
            .flat_map(|at| at.neighbours().map(|next| (1, next)).into_iter().chain([(0, at)]));
        let (steps, diamond) = reached.filter(|&(_, at)| grid.is_target(at)).min()?;
        Some(Answer::at(diamond, 2 * ring + steps))
    }
}

#[inline(always)]
fn cell(entry: u32) -> usize {
    (entry >> BACK_BITS) as usize
}
