//! A search that can be paused, so that several can take turns and a time limit can stop them, and
//! helpers for those that work on the map's own words and touch few of them.

use fearless_simd::Level;

use crate::grid::{Bitmap, Grid, MAX_SIDE, Point};
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::{deadline, memory};

// The searches pack a cell's number into 32 bits or fewer, which is enough up to this side.
const _: () = assert!(MAX_SIDE <= 16_384);

/// An amount of work, in nanoseconds on a typical processor. A search counts its steps and
/// multiplies them by a fixed cost. No clock is read, so a map is always solved by the same steps.
pub(super) type Work = usize;

/// The work between two looks at the deadline.
const WORK_BETWEEN_CHECKS: Work = 500_000;

/// The length of a route, and the diamond at its end. The least candidate is the answer.
pub(super) type Candidate = (usize, Point);

pub(super) fn answer_of(best: Option<Candidate>) -> Answer {
    best.map_or(Answer::Unreachable, |(blocks, diamond)| Answer::at(diamond, blocks))
}

pub(super) trait Search: Sized + 'static {
    /// Roughly the memory that it needs for each cell.
    const BITS_A_CELL: usize;

    /// A search that uses the vector instructions of `simd_level`.
    fn new(simd_level: Level) -> Self;

    /// Forgets the last map and prepares for this one, which has at least one diamond.
    fn begin(&mut self, grid: &Grid);

    /// Goes on for about `budget`, and always for at least one step. Returns the answer as soon as
    /// it is known, and must not be called again after that.
    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer>;

    /// A solver that runs this search to its end, or until the thread's deadline.
    fn solver(simd_level: Level) -> Box<dyn Solver> {
        let mut search = Self::new(simd_level);
        Box::new(move |grid: &Grid| {
            if grid.width().max(grid.height()) > MAX_SIDE {
                return Err(BeyondLimits::new(format!("sides of {MAX_SIDE}")));
            }
            if grid.target_count() == 0 {
                return Ok(Answer::Unreachable);
            }
            let lease = memory::lease(grid.area() * Self::BITS_A_CELL / 8)?;
            search.begin(grid);
            let result = loop {
                if let Some(answer) = search.run(grid, WORK_BETWEEN_CHECKS) {
                    break Ok(answer);
                }
                if let Err(time_up) = deadline::check() {
                    break Err(time_up.into());
                }
            };
            if lease.is_some() {
                search = Self::new(simd_level);
            }
            result
        })
    }
}

/// A search that is far faster than the textbook search on some maps and slower on others. It
/// reports what it has spent and achieved, so that `auto` can tell the two cases apart.
pub(super) trait Shortcut: Search {
    /// The work that it needs before it can be expected to break even, beyond that of `begin`.
    fn trial_work(grid: &Grid) -> Work;

    /// The work of `begin` and `applies_to`, if that is more than a glance at the map's words.
    fn set_up_work(_grid: &Grid) -> Work {
        0
    }

    /// Whether it can be run on this map.
    fn applies_to(_grid: &Grid) -> bool {
        true
    }

    /// Its work on this map since `begin`.
    fn work(&self) -> Work;

    /// A number of cells that it has shown to be no farther from the start than the answer. The
    /// textbook search has to visit every one of those. Counting them may add to the work.
    fn proven_cells(&mut self) -> usize;
}

/// A bit for each cell, laid out like the map's words. Clearing costs only as much as marking did.
#[derive(Default)]
pub(super) struct Marks {
    words: Vec<u64>,
    /// The indices of the words that are not zero.
    touched: Vec<u32>,
}

impl Marks {
    /// Clears all marks, and makes room for a map of the size of `bitmap`.
    pub(super) fn reset(&mut self, bitmap: &Bitmap) {
        self.touched.drain(..).for_each(|index| self.words[index as usize] = 0);
        memory::zeroed_at_least(&mut self.words, bitmap.words().len());
    }

    #[inline(always)]
    pub(super) fn word(&self, index: usize) -> u64 {
        self.words[index]
    }

    /// Marks `cells`, of which there is at least one, in the word at `index`.
    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, cells: u64) {
        if self.words[index] == 0 {
            self.touched.push(index as u32);
        }
        self.words[index] |= cells;
    }
}

/// The index of the first word from `first` on that is not zero. Diamonds are usually few, so it
/// tests many words at once. It is inlined to use the vector instructions of its caller.
#[inline(always)]
pub(super) fn next_nonzero(words: &[u64], first: usize) -> Option<usize> {
    let mut skipped = first;
    for group in words.get(first..)?.as_chunks::<32>().0 {
        if group[0] != 0 || group.iter().fold(0, |any, word| any | word) != 0 {
            break;
        }
        skipped += group.len();
    }
    words[skipped..].iter().position(|&word| word != 0).map(|index| skipped + index)
}
