//! The passes for the diamonds of one quadrant.
//!
//! Forward steps would run on to the edge of the map, however near the diamonds are. So a pass
//! leaves out a block if all that it could reach there is farther away than the *horizon*, or than
//! the best diamond so far. That changes no distance up to there. If the bound passes the horizon,
//! the sweep starts again with one that is four times as far.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::super::search::{Candidate, Work};
use super::blocks::{BlockSet, Blocks, Changes, step};
use super::mirror::{Block, LANES, LINES, Mirror, cell_at};
use crate::grid::{Grid, low_bits};

/// The cost of cutting a block from the map, of a step on it, of counting its cells, and of a pass.
const CUT_WORK: Work = 80;
const STEP_WORK: Work = 50;
const COUNT_WORK: Work = 20;
const PASS_WORK: Work = 10;

/// The horizon for a diamond next to the start.
const MIN_HORIZON: usize = 1024;

#[derive(Default)]
pub(super) struct Quadrant {
    mirror: Mirror,
    /// The Manhattan distance of the quadrant's nearest diamond.
    nearest: usize,
    pass: usize,
    horizon: usize,
    has_begun: bool,
    /// Whether a pass has left out any block.
    is_clipped: bool,
    has_reached_all: bool,
    open: Blocks,
    /// The diamonds that are not reached yet, in the blocks of the kind `NearDiamonds`.
    diamonds: Blocks,
    /// All zero but for the blocks in `visited`.
    reached: Blocks,
    states: Vec<BlockState>,
    visited: Vec<u32>,
    this_pass: BlockSet,
    next_pass: BlockSet,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    kind: Kind,
    /// The forward steps minus the backward steps that lead to its first cell.
    advance: i32,
    /// The last pass that reached new cells in it.
    changed_in: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Unseen,
    Outside,
    NotCut,
    Plain,
    NearDiamonds,
}

impl Quadrant {
    /// Takes note of the task. The set-up waits for the first pass, which may never be needed.
    pub(super) fn begin(&mut self, mirror: Mirror, nearest: usize) {
        self.mirror = mirror;
        self.nearest = nearest;
        self.horizon = mirror.horizon(2 * nearest + MIN_HORIZON);
        self.pass = 0;
        self.has_begun = false;
        self.is_clipped = false;
        self.has_reached_all = false;
    }

    /// The least distance that a diamond of this quadrant can have if it is not reached yet.
    #[inline(always)]
    pub(super) fn bound(&self) -> usize {
        self.nearest + 2 * self.pass
    }

    /// Whether it has reached every cell that can be reached, in any quadrant.
    #[inline(always)]
    pub(super) fn has_reached_all(&self) -> bool {
        self.has_reached_all
    }

    /// Goes on to the end of the pass, or until `budget` is spent. Returns its work.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        diamond_bands: &[bool],
        budget: Work,
        best: &mut Option<Candidate>,
    ) -> Work {
        if self.bound() >= self.horizon {
            self.horizon = self.mirror.horizon(4 * self.horizon);
            self.has_begun &= !self.is_clipped;
        }
        if !self.has_begun {
            self.start_passes();
        }
        let Self { mirror, states, this_pass, next_pass, .. } = self;
        let open = self.open.all();
        let diamonds = self.diamonds.all();
        let reached = self.reached.all();
        let strip_len = mirror.strip_len;
        let mut work = PASS_WORK;
        while let Some(block) = this_pass.pop_first() {
            let state = &mut states[block];
            if state.kind == Kind::Unseen {
                let corner = mirror.corner(block);
                state.kind = if corner.is_some() { Kind::NotCut } else { Kind::Outside };
                state.advance = corner.map_or(0, |corner| mirror.advance_to(corner) as i32);
            }
            if state.kind == Kind::Outside {
                continue;
            }
            let least_distance = (2 * self.pass).saturating_add_signed(state.advance as isize);
            if least_distance > self.horizon.min(best.map_or(usize::MAX, |(blocks, _)| blocks)) {
                self.is_clipped = true;
                continue;
            }
            if state.kind == Kind::NotCut {
                let corner = mirror.corner(block).unwrap_or_default();
                work += CUT_WORK;
                self.visited.push(block as u32);
                mirror.cut(simd, grid.open_bits(), corner, &mut open[block]);
                state.kind = Kind::Plain;
                if diamond_bands[mirror.bands(corner)].contains(&true) {
                    mirror.cut(simd, grid.target_bits(), corner, &mut diamonds[block]);
                    state.kind = Kind::NearDiamonds;
                }
            }
            let changes = step(simd, reached, &open[block], block, strip_len, self.pass == 0);
            if changes.anywhere {
                state.changed_in = self.pass as u32;
                changes.schedule(block, strip_len, this_pass, next_pass);
            }
            if state.kind == Kind::NearDiamonds && overlap(simd, &diamonds[block], &reached[block])
            {
                collect(mirror, block, self.pass, &mut diamonds[block], &reached[block], best);
                work += STEP_WORK;
            }
            work += STEP_WORK;
            if work > budget {
                return work;
            }
        }
        std::mem::swap(this_pass, next_pass);
        self.pass += 1;
        if this_pass.span() == 0 && self.is_clipped {
            // Passes that would change nothing are skipped.
            self.pass = self.pass.max((self.horizon - self.nearest).div_ceil(2));
        }
        self.has_reached_all = this_pass.span() == 0 && !self.is_clipped;
        work + this_pass.span()
    }

    fn start_passes(&mut self) {
        let reached = self.reached.all();
        self.visited.drain(..).for_each(|block| reached[block as usize] = Block::default());
        let count = self.mirror.block_count();
        for blocks in [&mut self.open, &mut self.diamonds, &mut self.reached] {
            blocks.reserve(count);
        }
        self.states.clear();
        self.states.resize(count, BlockState::default());
        self.this_pass.reset(count);
        self.next_pass.reset(count);

        let (block, line, lane, bit) = self.mirror.locate_start();
        self.reached.all()[block][line][lane] = bit;
        self.this_pass.insert(block);
        // No step reports the start as a new cell, so that is done here.
        Changes::of_cell(line, lane, bit).schedule(
            block,
            self.mirror.strip_len,
            &mut self.this_pass,
            &mut self.next_pass,
        );
        self.pass = 0;
        self.has_begun = true;
        self.is_clipped = false;
    }

    /// A number of reached cells that are certainly at most `distance` from the start.
    #[inline(always)]
    pub(super) fn cells_within<S: Simd>(
        &mut self,
        simd: S,
        distance: usize,
        work: &mut Work,
    ) -> usize {
        if !self.has_begun {
            return 0;
        }
        let reached = self.reached.all();
        let mut cells = u64x4::splat(simd, 0);
        for block in self.visited.iter().map(|&block| block as usize) {
            let corner = self.mirror.corner(block).unwrap_or_default();
            let advance = distance as isize - 2 * self.states[block].changed_in as isize;
            let near = u64x4::from_fn(simd, |lane| {
                let spare = advance - self.mirror.advance_to(cell_at(corner, LINES - 1, lane, 0));
                low_bits((spare + 1).max(0) as usize)
            });
            for line in &reached[block] {
                cells += (u64x4::load_array_ref(simd, line) & near).count_ones();
            }
        }
        *work += COUNT_WORK * self.visited.len();
        cells.reduce_sum() as usize
    }
}

#[inline(always)]
fn overlap<S: Simd>(simd: S, a: &Block, b: &Block) -> bool {
    let mut both = u64x4::splat(simd, 0);
    for (a, b) in a.iter().zip(b) {
        both |= u64x4::load_array_ref(simd, a) & u64x4::load_array_ref(simd, b);
    }
    both.simd_ne(0).any_true()
}

/// Removes the diamonds of a block that `pass` has reached, and keeps the best of them in `best`.
fn collect(
    mirror: &Mirror,
    block: usize,
    pass: usize,
    diamonds: &mut Block,
    reached: &Block,
    best: &mut Option<Candidate>,
) {
    let corner = mirror.corner(block).unwrap_or_default();
    let words = diamonds.as_flattened_mut().iter_mut().zip(reached.as_flattened());
    for (index, (diamonds, reached)) in words.enumerate() {
        let found = *diamonds & reached;
        if found != 0 {
            *diamonds ^= found;
            // Of the diamonds that one pass finds in one row, the first is the nearest.
            let cell =
                cell_at(corner, index / LANES, index % LANES, found.trailing_zeros() as usize);
            let blocks = (2 * pass).wrapping_add_signed(mirror.advance_to(cell));
            let candidate = (blocks, mirror.reflect(cell));
            *best = Some(best.map_or(candidate, |best| best.min(candidate)));
        }
    }
}
