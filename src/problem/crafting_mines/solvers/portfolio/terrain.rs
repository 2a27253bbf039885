//! A sample of the map, which sets the prices that the shortcuts earn and decides nothing else.

use crate::grid::Grid;

/// The number of samples. Each is one word of this many rows.
const SAMPLES: usize = 32;
const SAMPLE_ROWS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Terrain {
    /// A repeating pattern. The processor predicts the textbook search's branches, so it is cheap.
    Regular,
    /// Irregular, with room to move.
    Roomy,
    /// Irregular, and mostly passages one cell wide.
    Narrow,
}

impl Terrain {
    pub(super) fn of(grid: &Grid) -> Self {
        let (words, stride) = (grid.open_bits().words(), grid.open_bits().stride());
        let (mut hashes, mut samples, mut cells, mut squares) = ([0_u64; 4], 0, 0, 0);
        // An odd step does not stay in one column, or on every other row.
        for index in ((SAMPLE_ROWS - 1) * stride..words.len()).step_by((words.len() / SAMPLES) | 1)
        {
            let rows: [u64; SAMPLE_ROWS] = std::array::from_fn(|up| words[index - up * stride]);
            let mixed =
                rows.iter().fold(0, |mixed: u64, &row| mixed.rotate_left(11).wrapping_add(row));
            let hash = mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
            hashes[hash as usize / 64] |= 1 << (hash % 64);
            samples += 1;
            for &[own, above] in rows.array_windows().step_by(2) {
                cells += own.count_ones();
                squares += (own & above & (own & above) >> 1).count_ones();
            }
        }
        // A pattern gives few different samples, and narrow passages have few open 2x2 squares.
        let different: u32 = hashes.iter().map(|bits| bits.count_ones()).sum();
        if 5 * different <= 3 * samples {
            Self::Regular
        } else if 4 * squares > cells {
            Self::Roomy
        } else {
            Self::Narrow
        }
    }
}
