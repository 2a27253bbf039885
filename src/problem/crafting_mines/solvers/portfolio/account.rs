//! What a shortcut has earned and spent on one map, at prices that the map's terrain sets.

use fearless_simd::Level;

use super::sample::Terrain;
use crate::grid::Grid;
use crate::problem::Answer;
use crate::problem::crafting_mines::solvers::search::{Shortcut, Work};

/// A shortcut is given this fraction of the textbook's work, whether it earns anything or not.
const SHARE: usize = 64;

/// Before its first step, the textbook search has to lay the map out in memory.
const CELLS_LAID_OUT_A_NANOSECOND: usize = 16;

/// A search that proves its first cells late is paid in advance for one in this many cells of the
/// largest square in the map, and for at most so many.
const ADVANCE_SHARE: usize = 64;
const MAX_ADVANCE: usize = 4000;

/// The credit that it can keep for later, for each cell that it has proven.
const SAVINGS_A_CELL: Work = 1;

/// What a shortcut earns for a proven cell on each kind of [`Terrain`]. Where the price is zero, it
/// is not even tried.
pub(super) type Prices = [Work; 3];

/// What is known about the textbook search on the present map.
#[derive(Default)]
pub(super) struct Textbook {
    /// It has to do at least this much.
    least_work: Work,
    terrain: Terrain,
}

impl Textbook {
    pub(super) fn on(terrain: Terrain) -> Self {
        Self { least_work: 0, terrain }
    }

    pub(super) fn note_work(&mut self, work: Work) {
        self.least_work = self.least_work.max(work);
    }

    fn price(&self, prices: Prices) -> Work {
        prices[self.terrain as usize]
    }
}

pub(super) struct Account<S> {
    search: S,
    prices: Prices,
    advance_prices: Prices,
    ledger: Ledger,
}

#[derive(Default)]
struct Ledger {
    stage: Stage,
    /// The work up to which the search may go on.
    limit: Work,
    /// The share and the earnings that `limit` includes.
    share: Work,
    earned: Work,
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
    pub(super) fn new(simd_level: Level, prices: Prices, advance_prices: Prices) -> Self {
        Self { search: S::new(simd_level), prices, advance_prices, ledger: Ledger::default() }
    }

    /// Forgets the last map.
    pub(super) fn reset(&mut self) {
        self.ledger = Ledger::default();
    }

    pub(super) fn work(&self) -> Work {
        if self.ledger.stage == Stage::Running { self.search.work() } else { 0 }
    }

    /// What the cells that a running search has proven would cost the textbook search.
    pub(super) fn earnings(&mut self, textbook: &Textbook) -> Work {
        self.search.proven_cells() * textbook.price(self.prices)
    }

    /// Whether the search may take a turn. Sets it up when it first may.
    pub(super) fn has_credit(&mut self, grid: &Grid, textbook: &Textbook) -> bool {
        if self.ledger.stage == Stage::NotSetUp
            && S::set_up_work(grid)
                <= grid.area() / CELLS_LAID_OUT_A_NANOSECOND + textbook.least_work
        {
            self.ledger.stage = Stage::DoesNotApply;
            if textbook.price(self.prices) > 0 && S::applies_to(grid) {
                self.set_up(grid);
            }
        }
        if self.ledger.stage != Stage::Running {
            return false;
        }
        let share = textbook.least_work / SHARE;
        self.ledger.limit += share - std::mem::replace(&mut self.ledger.share, share);
        // Counting the proven cells takes time, so it waits until the credit runs out.
        if !self.can_afford_turn() && std::mem::take(&mut self.ledger.has_run_since_count) {
            let cells_in_advance =
                (grid.width().min(grid.height()).pow(2) / ADVANCE_SHARE).min(MAX_ADVANCE);
            let advance = cells_in_advance * textbook.price(self.advance_prices);
            let cells = self.search.proven_cells();
            let ledger = &mut self.ledger;
            let earned = ledger.earned.max(advance + cells * textbook.price(self.prices));
            let savings = S::trial_work(grid) + advance + SAVINGS_A_CELL * cells;
            ledger.limit += earned - std::mem::replace(&mut ledger.earned, earned);
            ledger.limit = ledger.limit.min(self.search.work() + savings);
        }
        self.can_afford_turn()
    }

    /// Sets the search up and runs it for `work`, which it does not have to earn.
    pub(super) fn run_first(&mut self, grid: &Grid, work: Work) -> Option<Answer> {
        if self.ledger.stage == Stage::NotSetUp {
            self.set_up(grid);
        }
        self.ledger.has_run_since_count = true;
        self.search.run(grid, work)
    }

    fn set_up(&mut self, grid: &Grid) {
        self.search.begin(grid);
        self.ledger.stage = Stage::Running;
        self.ledger.limit = S::trial_work(grid);
    }

    fn can_afford_turn(&self) -> bool {
        self.ledger.limit > self.search.work()
    }

    /// Runs the search for `turn`, or until its credit runs out.
    pub(super) fn run(&mut self, grid: &Grid, turn: Work) -> Option<Answer> {
        self.ledger.has_run_since_count = true;
        self.search.run(grid, turn.min(self.ledger.limit - self.search.work()))
    }
}
