//! The map's bits unpacked into a byte for each cell.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};

use crate::grid::Grid;

/// A wall, or a cell that has been visited.
pub(super) const CLOSED: u8 = 0;
pub(super) const FLOOR: u8 = 1;
pub(super) const DIAMOND: u8 = 2;
/// A cell of a row that is not unpacked yet.
pub(super) const PACKED: u8 = 3;

/// The cells that one vector unpacks, and those that one word does in a narrower map.
const VECTOR: usize = 32;
const WORD: usize = 8;

/// The bytes in a row, which ends in at least one wall.
pub(super) fn stride(grid: &Grid) -> usize {
    match grid.width() + 1 {
        ..=WORD => WORD,
        // An odd number of vectors spreads a column of cells over the whole cache.
        width => width.next_multiple_of(VECTOR) | VECTOR,
    }
}

/// Fills `cells` with the rows from `first_row` on, where the map's own first row is row 1.
#[inline(always)]
pub(super) fn unpack<S: Simd>(
    simd: S,
    grid: &Grid,
    first_row: usize,
    stride: usize,
    cells: &mut [u8],
) {
    let (open, diamonds) = (grid.open_bits(), grid.target_bits());
    if stride == WORD {
        for (row, bytes) in (first_row..).zip(cells.as_chunks_mut::<WORD>().0) {
            let spread = |words: &[u64]| {
                // The product has the seven bits again every seven places: one in each byte's bit 0.
                let bits = words.get(row.wrapping_sub(1)).copied().unwrap_or(0);
                (bits * 0x0000_0408_1020_4081) & 0x0001_0101_0101_0101
            };
            *bytes = (spread(open.words()) + spread(diamonds.words())).to_le_bytes();
        }
        return;
    }
    for (row, bytes) in (first_row..).zip(cells.chunks_exact_mut(stride)) {
        let (pairs, last) = bytes.as_chunks_mut::<VECTOR>().0.as_chunks_mut::<2>();
        let (open, diamonds): (&[u64], &[u64]) = match row.wrapping_sub(1) {
            y if y < grid.height() => (open.row(y), diamonds.row(y)),
            _ => {
                bytes.fill(CLOSED);
                continue;
            }
        };
        for (([low, high], &open), &diamonds) in pairs.iter_mut().zip(open).zip(diamonds) {
            unpack_vector(simd, open, diamonds).store_array(low);
            unpack_vector(simd, open >> VECTOR, diamonds >> VECTOR).store_array(high);
        }
        let word = |words: &[u64]| words.get(pairs.len()).copied().unwrap_or(0);
        unpack_vector(simd, word(open), word(diamonds)).store_array(&mut last[0]);
    }
}

/// The bytes of the cells in the low halves of `open` and `diamonds`.
#[inline(always)]
fn unpack_vector<S: Simd>(simd: S, open: u64, diamonds: u64) -> u8x32<S> {
    let all = |byte| u8x32::splat(simd, byte);
    let floor = mask8x32::from_bitmask(simd, open).select(all(FLOOR), all(CLOSED));
    match diamonds {
        0 => floor,
        _ => mask8x32::from_bitmask(simd, diamonds).select(all(DIAMOND), floor),
    }
}
