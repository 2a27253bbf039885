//! The textbook search over (cell, destroyed crates).
//!
//! Setting a bomb off at once costs the same second as later and opens cells sooner, so a bomb is
//! one action of two seconds. With costs of only 1 and 2, three buckets replace the heap.

use crate::grid::{Grid, Point};
use crate::memory;
use crate::problem::{Answer, BeyondLimits, Solver};

const MAX_STATES: u128 = 1 << 29;

/// No set of crates has this bit, so a cell that needs it is never entered.
const NEVER: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Dijkstra {
    /// For each cell of the grid in its frame of walls, what must be destroyed to enter it.
    needs: Vec<u32>,
    settled: Vec<u64>,
    /// The states (cell, destroyed crates) due in this second and the next two.
    due: [Vec<(u32, u32)>; 3],
}

impl Solver for Dijkstra {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        if (grid.area() as u128) << grid.target_count().min(64) > MAX_STATES {
            return Err(BeyondLimits::new("2^29 for cells x 2^crates"));
        }
        let stride = grid.width() + 1;
        let cell_of = |point: Point| (point.y + 1) * stride + point.x;
        self.needs.clear();
        self.needs.resize(stride * (grid.height() + 2), NEVER);
        grid.open_bits().ones().for_each(|point| self.needs[cell_of(point)] = 0);
        grid.targets().zip(0..).for_each(|(point, bit)| self.needs[cell_of(point)] = 1 << bit);

        let words = (self.needs.len() << grid.target_count()).div_ceil(64);
        // The buckets can take a few times the room of the bits.
        let lease = memory::lease(words * 32);
        self.settled.clear();
        self.settled.resize(words, 0);
        let seconds = self.search(cell_of(grid.start()), stride, (1 << grid.target_count()) - 1);
        if lease.is_some() {
            *self = Self::default();
        }
        Ok(Answer::of_cost(seconds))
    }
}

impl Dijkstra {
    fn search(&mut self, start: usize, stride: usize, all_crates: u32) -> Option<u32> {
        let Self { needs, settled, due } = self;
        let bit_of = |cell: usize, destroyed: u32| {
            let state = destroyed as usize * needs.len() + cell;
            (state / 64, 1 << (state % 64))
        };
        due.iter_mut().for_each(Vec::clear);
        due[0].push((start as u32, 0));
        let mut seconds = 0;
        while due.iter().any(|bucket| !bucket.is_empty()) {
            let [now, after_step, after_bomb] = due;
            for (cell, destroyed) in now.drain(..) {
                let cell = cell as usize;
                let (word, bit) = bit_of(cell, destroyed);
                if settled[word] & bit != 0 {
                    continue;
                }
                settled[word] |= bit;
                if destroyed == all_crates {
                    return Some(seconds);
                }
                let mut blast = 0;
                for next in [cell - stride, cell - 1, cell + 1, cell + stride] {
                    let obstacle = needs[next] & !destroyed;
                    let (word, bit) = bit_of(next, destroyed);
                    if obstacle == 0 && settled[word] & bit == 0 {
                        after_step.push((next as u32, destroyed));
                    }
                    blast |= obstacle & !NEVER;
                }
                if blast != 0 {
                    after_bomb.push((cell as u32, destroyed | blast));
                }
            }
            due.rotate_left(1);
            seconds += 1;
        }
        None
    }
}
