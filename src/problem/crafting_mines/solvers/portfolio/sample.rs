//! A few counts over some words of a map, which say what kind of map it probably is.

use crate::grid::Grid;
use crate::problem::crafting_mines::solvers::search::Work;

/// A sample is one word of this many rows.
const SAMPLE_ROWS: usize = 6;

/// One sample is taken for this many words of the map, within the bounds below. A middling map is
/// solved in a microsecond or two, so it cannot pay for many.
const WORDS_A_SAMPLE: usize = 32;
const MIN_SAMPLES: usize = 6;
const MAX_SAMPLES: usize = 32;

/// On a map with more cells, trying every shortcut costs little beside the search itself.
const MAX_CELLS_FOR_HEAD_START: usize = 200 * 200;

/// What sets the prices that the shortcuts earn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Terrain {
    /// A repeating pattern. The processor predicts the textbook search's branches, so it is cheap.
    #[default]
    Regular,
    /// Irregular, with room to move.
    Roomy,
    /// Irregular, and mostly passages one cell wide.
    Narrow,
}

/// The shortcut that is most likely to be the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Favourite {
    Leap,
    Sweep,
    Crawl,
}

#[derive(Default)]
pub(super) struct Sample {
    taken: u32,
    /// Roughly how many of the samples differ from each other.
    different: u32,
    open_cells: u32,
    /// The open 2x2 squares. Narrow passages have few.
    squares: u32,
    /// The cells at which a route can turn from a column into a row. Straight corridors have few.
    turns: u32,
    /// The stairs that have another one diagonally above them. Diagonal corridors have many.
    stairs: u32,
}

impl Sample {
    /// It is inlined to count bits with the instructions of its caller.
    #[inline(always)]
    pub(super) fn of(grid: &Grid) -> Self {
        let words = grid.open_bits().words();
        let stride = grid.open_bits().stride();
        let wanted = (words.len() / WORDS_A_SAMPLE).clamp(MIN_SAMPLES, MAX_SAMPLES);
        // An odd step does not stay in one column, or on every other row.
        let step = (words.len() / wanted) | 1;

        let mut sample = Self::default();
        let mut hashes = [0_u64; 4];
        for index in ((SAMPLE_ROWS - 1) * stride..words.len()).step_by(step) {
            let rows: [u64; SAMPLE_ROWS] = std::array::from_fn(|up| words[index - up * stride]);
            let mixed =
                rows.iter().fold(0, |mixed: u64, &row| mixed.rotate_left(11).wrapping_add(row));
            let hash = mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
            hashes[hash as usize / 64] |= 1 << (hash % 64);
            sample.taken += 1;
            for &[own, above] in rows.as_chunks().0 {
                let pairs = own & above;
                let sideways = own | above;
                sample.open_cells += own.count_ones();
                sample.squares += (pairs & pairs >> 1).count_ones();
                sample.turns += (pairs & (sideways << 1 | sideways >> 1)).count_ones();
                let stairs_above = stairs(above);
                sample.stairs +=
                    (stairs(own) & (stairs_above << 1 | stairs_above >> 1)).count_ones();
            }
        }
        sample.different = hashes.iter().map(|bits| bits.count_ones()).sum();
        sample
    }

    pub(super) fn terrain(&self) -> Terrain {
        if self.is_regular() {
            Terrain::Regular
        } else if self.is_roomy() {
            Terrain::Roomy
        } else {
            Terrain::Narrow
        }
    }

    pub(super) fn favourite(&self) -> Favourite {
        let is_winding = 6 * self.turns > self.open_cells;
        if self.is_diagonal() {
            Favourite::Leap
        } else if self.is_roomy() || is_winding && self.is_regular() {
            // A pattern with many turns is a mesh of streets, which is as good as open ground.
            Favourite::Sweep
        } else if is_winding {
            Favourite::Crawl
        } else {
            Favourite::Leap
        }
    }

    /// The work with which the favourite finishes most maps of this size, if it suits them.
    pub(super) fn head_start(&self, grid: &Grid) -> Work {
        let cells = grid.area();
        match self.favourite() {
            _ if cells > MAX_CELLS_FOR_HEAD_START => 0,
            // A staircase costs a step for each row, and several leaps at each end.
            Favourite::Leap if self.is_diagonal() => 2 * cells + 4000,
            Favourite::Leap => cells / 4 + 1500,
            // In a pattern, the sweep either runs straight through or is caught in lanes.
            Favourite::Sweep if self.is_regular() => 2500,
            Favourite::Sweep => cells / 2 + 2500,
            Favourite::Crawl => 2 * cells + 4000,
        }
    }

    /// A pattern gives few different samples.
    fn is_regular(&self) -> bool {
        5 * self.different <= 3 * self.taken
    }

    /// Whether more than half of the open cells are in stairs.
    fn is_diagonal(&self) -> bool {
        4 * self.stairs > self.open_cells
    }

    fn is_roomy(&self) -> bool {
        4 * self.squares > self.open_cells
    }
}

/// The first cell of each stair in `row`. A stair is two open cells between two walls.
#[inline(always)]
fn stairs(row: u64) -> u64 {
    row & row >> 1 & !(row << 1 | row >> 2)
}
