//! The textbook search over (cell, destroyed crates).
//!
//! Setting a bomb off at once costs the same second as later and opens cells sooner, so a bomb is
//! one action of two seconds. With costs of only 1 and 2, a few lists replace the heap.
//!
//! A set of crates gets its memory when it is first reached. So the search also takes many crates
//! where few sets can be reached, as in a corridor.

use rustc_hash::FxHashMap;

use super::layout::{Floor, neighbours};
use super::work::MAX_CRATES;
use super::work::{WorkMeter, check_size};
use crate::grid::{Grid, low_bits};
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline::TimeUp;
use crate::support::memory;

/// A case with up to this many cells x 2^crates is always searched to the end.
const MAX_STATES: u128 = 1 << 29;

/// The work that any other case gets, which is enough for about a million states.
const TRIAL_WORK: u64 = 12_000_000;

const WORK_PER_STATE: usize = 10;
const WORK_PER_SET: usize = 30;

/// A cell's byte is 0 for a wall, 1 for floor, and this plus its index for a crate.
const FIRST_CRATE: usize = 2;

/// No set of crates has this bit, so a cell that needs it is never entered.
const NEVER: u64 = 1 << MAX_CRATES;

/// For each byte of a cell, what must be destroyed to enter it.
static NEEDS: [u64; 256] = {
    let mut needs = [0; 256];
    let mut index = 0;
    needs[0] = NEVER;
    while index < MAX_CRATES {
        needs[FIRST_CRATE + index] = 1 << index;
        index += 1;
    }
    needs
};

#[derive(Default)]
pub(super) struct Dijkstra {
    floor: Floor,
    /// A block of words for each set of destroyed crates: the set, then a bit for each cell.
    reached: Vec<u64>,
    /// Where each set's block begins.
    blocks: FxHashMap<u64, u32>,
    /// The states (cell, block) that a step reaches in this second and in the next.
    stepped: [Vec<(u32, u32)>; 2],
    /// The states (cell, destroyed crates) that a bomb reaches in this second and in the next.
    bombed: [Vec<(u32, u64)>; 2],
}

impl Solver for Dijkstra {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        check_size(grid, MAX_CRATES)?;
        let fits = (grid.area() as u128) << grid.target_count() <= MAX_STATES;
        self.solve_within(grid, if fits { u64::MAX } else { TRIAL_WORK })?.ok_or_else(|| {
            BeyondLimits::new("2^29 for cells x 2^crates, or else a million reachable states")
        })
    }
}

impl Dijkstra {
    /// The answer, unless it takes more than `most_work`.
    pub(super) fn solve_within(
        &mut self,
        grid: &Grid,
        most_work: u64,
    ) -> Result<Option<Answer>, TimeUp> {
        self.floor.load(grid);
        for (&cell, byte) in self.floor.crates.iter().zip(FIRST_CRATE as u8..) {
            self.floor.open[cell] = byte;
        }
        // The lists and the map can take a few times the room of the bits. No unit of work needs
        // more than two bytes.
        let bytes_per_set = 32 * self.block_words() as u64;
        let bytes = bytes_per_set.saturating_mul(1 << grid.target_count());
        let lease = memory::lease(bytes.min(most_work.saturating_mul(2)) as usize)?;
        let answer = self.search(most_work);
        if lease.is_some() {
            *self = Self::default();
        }
        answer
    }

    fn block_words(&self) -> usize {
        1 + self.floor.open.len().div_ceil(64)
    }

    fn search(&mut self, most_work: u64) -> Result<Option<Answer>, TimeUp> {
        let block_words = self.block_words();
        let Self { floor, reached, blocks, stepped, bombed } = self;
        let cells = &floor.open[..];
        let all_crates = low_bits(floor.crates.len());
        reached.clear();
        blocks.clear();
        stepped.iter_mut().for_each(Vec::clear);
        bombed.iter_mut().for_each(Vec::clear);
        bombed[0].push((floor.start as u32, 0));

        let mut seconds = 0;
        let mut work = WorkMeter::default();
        while !(stepped[0].is_empty() && bombed[0].is_empty() && bombed[1].is_empty()) {
            let [now, next] = &mut *stepped;
            let [after_bomb, _] = &mut *bombed;
            // A step may have reached such a state a second sooner, so they are marked only now.
            for (cell, destroyed) in after_bomb.drain(..) {
                if destroyed == all_crates {
                    return Ok(Some(Answer::of_cost(Some(seconds))));
                }
                let fresh = reached.len();
                let block = *blocks.entry(destroyed).or_insert(fresh as u32);
                if block as usize == fresh {
                    reached.resize(fresh + block_words, 0);
                    reached[fresh] = destroyed;
                    work.add(WORK_PER_SET + 6 * block_words)?;
                    if work.done() > most_work {
                        return Ok(None);
                    }
                }
                if mark(&mut reached[block as usize..], cell as usize) {
                    now.push((cell, block));
                }
            }
            for batch in now.chunks(1024) {
                work.add(WORK_PER_STATE * batch.len())?;
                if work.done() > most_work {
                    return Ok(None);
                }
                for &(cell, block) in batch {
                    let words = &mut reached[block as usize..];
                    let destroyed = words[0];
                    let mut blast = 0;
                    for there in neighbours(cell as usize, floor.stride) {
                        let obstacle = NEEDS[usize::from(cells[there])] & !destroyed;
                        if obstacle == 0 && mark(words, there) {
                            next.push((there as u32, block));
                        }
                        blast |= obstacle & !NEVER;
                    }
                    if blast != 0 {
                        after_bomb.push((cell, destroyed | blast));
                    }
                }
            }
            now.clear();
            stepped.swap(0, 1);
            bombed.swap(0, 1);
            seconds += 1;
        }
        Ok(Some(Answer::Unreachable))
    }
}

/// Marks `cell` as reached in a set's block, and returns whether it is new there.
#[inline(always)]
fn mark(block: &mut [u64], cell: usize) -> bool {
    let word = &mut block[1 + cell / 64];
    let bit = 1 << (cell % 64);
    std::mem::replace(word, *word | bit) & bit == 0
}
