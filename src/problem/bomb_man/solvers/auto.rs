//! The default solver, which gives each case to the method that suits it.
//!
//! | The case | The method |
//! |---|---|
//! | One crate on a small grid | the shortest route to it |
//! | Tiny | the textbook search, [`Dijkstra`] |
//! | No loop matters | the [formula for trees](super::tree) |
//! | The textbook search ends within a short trial | [`Dijkstra`] |
//! | Few crates | the [table](HeldKarp) |
//! | Many crates | the [pruned search](BranchAndBound) |
//!
//! # Why there are no cliffs
//!
//! The textbook search is fast when it has few states to visit: when the crates are near the
//! start, or can be taken in only a few orders. So it gets one trial, which is a moment if all
//! crates are near, and otherwise a part of the work that is expected. The work here then stays
//! within a small multiple of that search's, plus the cost of a contest-size case, which is about
//! 20 µs:
//!
//! - The flood to a single crate takes a few vector instructions for each step of the route.
//! - The formula looks once at the cells that are no farther from the start than its answer, and
//!   gives up at the first loop.
//! - The [distances](super::layout::Distances) take linear time, and visit only cells that the
//!   textbook search visits too. Small grids are swept instead, for a limited number of passes.
//!   Crates that share a site need several searches where the textbook needs one, so on a large
//!   grid the textbook's trial grows by the work that those searches may take.
//! - The table's work depends on the number of crates alone. Beyond the contest's size, the
//!   textbook search is tried first for an eighth of it. So either that ends and the case has cost
//!   no more than it, or the textbook needs at least a ninth of what the case costs.
//! - The pruned search is tried after the textbook in the same way. Its states are a part of the
//!   textbook's, and it spends about as long on its bound as on them. Where the table can take the
//!   case, the search gets the work of a wide table, and the table finishes it otherwise.

use fearless_simd::{Level, Simd, dispatch};

use super::branch_and_bound::BranchAndBound;
use super::dijkstra::Dijkstra;
use super::held_karp::{self, HeldKarp};
use super::layout::{Cells, Tour, is_small};
use super::tree::TreeFormula;
use super::work::{BOMB_SECONDS, MAX_CRATES, check_size, for_each_set, search_work, table_work};
use crate::grid::{Bitmap, Grid, Point};
use crate::problem::{Answer, BeyondLimits, Solver};

/// Up to this many crates, the table is faster than the pruned search.
const MAX_FOR_TABLE: usize = 15;

/// With up to this many cells x 2^crates, the textbook search ends before the others are set up.
const MAX_STATES_OF_TINY: u64 = 80;

/// A table with many sites takes this many times the work of one with few.
const WIDE_TABLE: u64 = 4;

/// The textbook search gets one part in this many of the expected work.
const TEXTBOOK_SHARE: u64 = 8;

/// The textbook search ends no case with less work, so a smaller share is not worth starting.
const MIN_TEXTBOOK_WORK: u64 = 1000;

/// Crates that are all within this many steps get the textbook search with this much work. The more
/// there are, the nearer they must be: their number times the steps may be at most `NEAR_PRODUCT`.
/// That does not apply if most of them are gates, since one bomb then destroys several.
const NEAR: usize = 8;
const NEAR_PRODUCT: usize = 32;
const NEAR_WORK: u64 = 2000;

/// The smaller the grid, the less its distances cost, so there the crates must be nearer still.
const CELLS_PER_NEAR_STEP: usize = 48;

/// On a grid of up to this many cells, the distances are too cheap to matter.
const MAX_CELLS_OF_CHEAP: usize = 1024;

/// A gate has about four sites, and a search takes about four units of work for a cell.
const WORK_PER_GATE_AND_CELL: u64 = 16;

pub(super) struct Auto {
    level: Level,
    tree: TreeFormula,
    textbook: Dijkstra,
    table: HeldKarp,
    search: BranchAndBound,
}

impl Auto {
    pub(super) fn on(level: Level) -> Self {
        Self {
            level,
            tree: TreeFormula::on(level),
            textbook: Dijkstra::default(),
            table: HeldKarp::on(level),
            search: BranchAndBound::on(level),
        }
    }
}

impl Solver for Auto {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        check_size(grid, MAX_CRATES)?;
        let crates = grid.target_count();
        if crates == 0 {
            return Ok(Answer::of_cost(Some(0)));
        }
        if crates == 1 && is_small(grid) {
            let seconds = dispatch!(self.level, simd => seconds_for_one_crate(simd, grid));
            return Ok(Answer::of_cost(seconds));
        }
        if for_each_set(crates, grid.area() as u64) <= MAX_STATES_OF_TINY {
            return self.textbook.solve(grid);
        }
        if let Some(answer) = self.tree.answer(grid) {
            return Ok(answer);
        }
        let share = expected_work(crates) / TEXTBOOK_SHARE + gate_distance_work(grid);
        // The textbook search would use up a large share before it noticed a crate behind walls.
        if share > NEAR_WORK && grid.target_bits().clone().without(&grid.region()).count() > 0 {
            return Ok(Answer::Unreachable);
        }
        let trial = if has_only_near_crates(grid) { share.max(NEAR_WORK) } else { share };
        if trial >= MIN_TEXTBOOK_WORK
            && let Some(answer) = self.textbook.solve_within(grid, trial)?
        {
            return Ok(answer);
        }
        if crates <= MAX_FOR_TABLE {
            self.table.solve(grid)
        } else if crates <= held_karp::MAX_CRATES {
            match self.search.solve_within(grid, WIDE_TABLE * table_work(crates)) {
                Err(refusal) if !refusal.is_time_up() => self.table.solve(grid),
                result => result,
            }
        } else {
            self.search.solve(grid)
        }
    }
}

/// Floods a small grid from the start, a step at a time, until it touches the only crate.
#[inline(always)]
fn seconds_for_one_crate<S: Simd>(simd: S, grid: &Grid) -> Option<u32> {
    let [mut ring, target, open] = Cells::of_grid(simd, grid);
    let mut unreached = open ^ ring;
    let mut steps = 0;
    while !ring.is_empty() {
        ring = ring.neighbours() & unreached;
        if !(ring & target).is_empty() {
            // The bomb is placed beside the crate, so this last step is not taken.
            return Some(steps + u32::from(BOMB_SECONDS));
        }
        unreached = unreached ^ ring;
        steps += 1;
    }
    None
}

/// The work that a case usually takes once its distances are known.
pub(super) fn expected_work(crates: usize) -> u64 {
    if crates <= MAX_FOR_TABLE { table_work(crates) } else { search_work(crates) }
}

/// Whether the textbook search may end sooner than the distances on this grid can be measured.
fn has_only_near_crates(grid: &Grid) -> bool {
    let crates = grid.target_count();
    let are_within = |steps| grid.targets().all(|target| target.manhattan(grid.start()) <= steps);
    are_within(NEAR.min(grid.area() / CELLS_PER_NEAR_STEP))
        && (are_within(NEAR_PRODUCT / crates) || 4 * gate_count(grid) >= 3 * crates)
}

/// The most that the distances from the sites of gates can take, which is a search for each. A
/// search ends when it has found all crates, so in a single cluster it costs next to nothing.
fn gate_distance_work(grid: &Grid) -> u64 {
    let gates = if grid.area() > MAX_CELLS_OF_CHEAP { gate_count(grid) } else { 0 };
    if gates == 0 || is_one_cluster(grid) {
        return 0;
    }
    (gates * grid.area()) as u64 * WORK_PER_GATE_AND_CELL
}

/// Whether the crates are connected within a small square around the first.
fn is_one_cluster(grid: &Grid) -> bool {
    let Some(first) = grid.targets().next() else { return true };
    let dx = first.x as isize - NEAR as isize;
    let dy = first.y as isize - NEAR as isize;
    let square = Bitmap::from_fn(2 * NEAR + 1, 2 * NEAR + 1, |at| grid.is_open(at.shifted(dx, dy)));
    let connected = square.region(Point::new(NEAR, NEAR));
    grid.targets().all(|target| connected.get(target.shifted(-dx, -dy)))
}

/// The crates that would share a site with another if there were no walls.
fn gate_count(grid: &Grid) -> usize {
    let crates: Vec<Point> = grid.targets().collect();
    crates.iter().filter(|&&a| crates.iter().any(|&b| a.manhattan(b) == 2)).count()
}

/// The bomb sites of a best solution for a grid with crates, if there is one.
pub(crate) fn best_tour(grid: &Grid) -> Result<Option<Tour>, BeyondLimits> {
    if grid.target_count() <= MAX_FOR_TABLE {
        HeldKarp::on(Level::new()).tour(grid)
    } else {
        BranchAndBound::on(Level::new()).tour(grid)
    }
}
