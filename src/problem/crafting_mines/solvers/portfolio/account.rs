//! What a shortcut has earned and spent on one map.

use fearless_simd::Level;

use super::super::lean_bfs::CELL_WORK;
use super::super::search::{Shortcut, Work};
use crate::grid::Grid;
use crate::problem::Answer;

/// A shortcut is given this fraction of the textbook's work, whether it earns anything or not.
const SHARE: usize = 64;

/// It can keep this fraction of its earnings for later.
const SAVINGS: usize = 4;

/// The places at which a map is sampled for [`is_irregular`].
const SAMPLES: usize = 32;

/// What is known about the textbook search on the present map.
#[derive(Default)]
pub(super) struct Textbook {
    /// It has to do at least this much.
    least_work: Work,
    price_of_cell: Option<Work>,
}

impl Textbook {
    pub(super) fn note_work(&mut self, work: Work) {
        self.least_work = self.least_work.max(work);
    }

    /// What it costs to visit a cell. That doubles where the processor cannot predict the branches.
    fn price_of_cell(&mut self, grid: &Grid) -> Work {
        *self.price_of_cell.get_or_insert_with(|| CELL_WORK << usize::from(is_irregular(grid)))
    }
}

/// Whether most of a sample of the map's words differ from each other.
fn is_irregular(grid: &Grid) -> bool {
    let (words, stride) = (grid.open_bits().words(), grid.open_bits().stride());
    let (mut hashes, mut samples) = ([0_u64; 4], 0);
    // An odd step does not stay in one column, or on every other row.
    for index in (stride..words.len()).step_by((words.len() / SAMPLES) | 1) {
        let sample = words[index] ^ words[index - stride].rotate_left(31);
        let hash = sample.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
        hashes[hash as usize / 64] |= 1 << (hash % 64);
        samples += 1;
    }
    2 * hashes.iter().map(|bits| bits.count_ones()).sum::<u32>() > samples
}

pub(super) struct Account<S> {
    search: S,
    ledger: Ledger,
}

#[derive(Default)]
struct Ledger {
    stage: Stage,
    /// The work up to which the search may go on.
    limit: Work,
    /// The share and the proven cells that `limit` includes.
    share: Work,
    proven_cells: usize,
    has_run_since_count: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    NotSetUp,
    Running,
    DoesNotApply,
}

impl<S: Shortcut> Account<S> {
    pub(super) fn new(simd_level: Level) -> Self {
        Self { search: S::new(simd_level), ledger: Ledger::default() }
    }

    /// Forgets the last map.
    pub(super) fn reset(&mut self) {
        self.ledger = Ledger::default();
    }

    /// The search, once it has begun on this map.
    pub(super) fn search(&self) -> Option<&S> {
        (self.ledger.stage == Stage::Running).then_some(&self.search)
    }

    pub(super) fn work(&self) -> Work {
        self.search().map_or(0, S::work)
    }

    /// What the cells that a running search has proven would cost the textbook search.
    pub(super) fn earnings(&mut self, grid: &Grid, textbook: &mut Textbook) -> Work {
        self.search.proven_cells() * textbook.price_of_cell(grid)
    }

    /// Whether the search may take a turn. Sets it up when it first may.
    pub(super) fn has_credit(&mut self, grid: &Grid, textbook: &mut Textbook) -> bool {
        if self.ledger.stage == Stage::NotSetUp && S::set_up_work(grid) <= textbook.least_work {
            self.ledger.stage = Stage::DoesNotApply;
            if S::applies_to(grid) {
                self.search.begin(grid);
                (self.ledger.stage, self.ledger.limit) = (Stage::Running, S::trial_work(grid));
            }
        }
        if self.ledger.stage != Stage::Running {
            return false;
        }
        let share = textbook.least_work / SHARE;
        self.ledger.limit += share - std::mem::replace(&mut self.ledger.share, share);
        // Counting the proven cells takes time, so it waits until the credit runs out.
        if !self.can_afford_turn() && std::mem::take(&mut self.ledger.has_run_since_count) {
            let (price, ledger) = (textbook.price_of_cell(grid), &mut self.ledger);
            let new_cells = self.search.proven_cells().saturating_sub(ledger.proven_cells);
            ledger.proven_cells += new_cells;
            let savings = S::trial_work(grid) + price * ledger.proven_cells / SAVINGS;
            ledger.limit = (ledger.limit + price * new_cells).min(self.search.work() + savings);
        }
        self.can_afford_turn()
    }

    /// A turn that adds little to the work so far is not worth the count that follows it.
    fn can_afford_turn(&self) -> bool {
        self.ledger.limit > self.search.work() + self.search.work() / 16
    }

    /// Runs the search for `turn`, or until its credit runs out.
    pub(super) fn run(&mut self, grid: &Grid, turn: Work) -> Option<Answer> {
        self.ledger.has_run_since_count = true;
        self.search.run(grid, turn.min(self.ledger.limit - self.search.work()))
    }
}
