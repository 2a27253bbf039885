//! The textbook search over (cell, destroyed crates).
//!
//! Setting a bomb off at once costs the same second as later and opens cells sooner, so a bomb is
//! one action of two seconds. With costs of only 1 and 2, a few lists replace the heap.

use crate::grid::{Grid, Point};
use crate::problem::bomb_man::work::WorkMeter;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline::TimeUp;
use crate::support::memory;

const MAX_STATES: u128 = 1 << 29;

/// No set of crates has this bit, so a cell that needs it is never entered.
const NEVER: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Dijkstra {
    /// For each cell of the grid in its frame of walls, what must be destroyed to enter it.
    needs: Vec<u32>,
    /// A bit for each state.
    reached: Vec<u64>,
    /// The states (cell, destroyed crates) of this second and the next: by a step, and by a bomb.
    rings: [Vec<(u32, u32)>; 2],
    bombed: [Vec<(u32, u32)>; 2],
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
        let lease = memory::lease(words * 32)?;
        self.reached.clear();
        self.reached.resize(words, 0);
        let seconds = self.search(cell_of(grid.start()), stride, (1 << grid.target_count()) - 1);
        if lease.is_some() {
            *self = Self::default();
        }
        Ok(Answer::of_cost(seconds?))
    }
}

impl Dijkstra {
    fn search(
        &mut self,
        start: usize,
        stride: usize,
        all_crates: u32,
    ) -> Result<Option<u32>, TimeUp> {
        let Self { needs, reached, rings, bombed } = self;
        let mut is_new = |cell: usize, destroyed: u32| {
            let state = destroyed as usize * needs.len() + cell;
            let (word, bit) = (&mut reached[state / 64], 1 << (state % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        rings.iter_mut().chain(&mut *bombed).for_each(Vec::clear);
        bombed[0].push((start as u32, 0));
        let (mut seconds, mut work) = (0, WorkMeter::default());
        while rings.iter().chain(&*bombed).any(|states| !states.is_empty()) {
            let ([now, next], [after_bomb, _]) = (&mut *rings, &mut *bombed);
            // A step in between may have got there sooner, so these count only now.
            now.extend(
                after_bomb.drain(..).filter(|&(cell, destroyed)| is_new(cell as usize, destroyed)),
            );
            for (cell, destroyed) in now.drain(..) {
                if destroyed == all_crates {
                    return Ok(Some(seconds));
                }
                work.add(10)?;
                let (here, mut blast) = (cell as usize, 0);
                for there in [here - stride, here - 1, here + 1, here + stride] {
                    let obstacle = needs[there] & !destroyed;
                    if obstacle == 0 && is_new(there, destroyed) {
                        next.push((there as u32, destroyed));
                    }
                    blast |= obstacle & !NEVER;
                }
                if blast != 0 {
                    after_bomb.push((cell, destroyed | blast));
                }
            }
            rings.swap(0, 1);
            bombed.swap(0, 1);
            seconds += 1;
        }
        Ok(None)
    }
}
