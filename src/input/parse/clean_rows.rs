//! The fast path: rows of cells with nothing between them, turned into bits 64 cells at a time.
//!
//! It stops at the first row that is anything else, and leaves that row and its diagnosis to
//! [`super::rows`]. So the other forms of input cost clean files nothing.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::grid::{Point, low_bits};
use crate::problem::Symbols;

/// What the rows so far hold.
#[derive(Default)]
pub(super) struct RowContents {
    pub(super) rows: usize,
    pub(super) targets: usize,
    pub(super) start: Option<Point>,
}

/// How much text was taken: whole lines, and then perhaps one row with some other blank after it.
#[derive(Default)]
pub(super) struct Taken {
    pub(super) line_bytes: usize,
    pub(super) lines: usize,
    pub(super) cells: usize,
}

/// Reads as many rows as `open` and `targets` have room for, from the first `length` bytes of
/// `text`. At least 64 more bytes follow those.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "the hot loop wants them all in registers")]
pub(super) fn read<S: Simd>(
    simd: S,
    symbols: Symbols,
    width: usize,
    text: &[u8],
    length: usize,
    open: &mut [u64],
    targets: &mut [u64],
    contents: &mut RowContents,
) -> Taken {
    let stride = width.div_ceil(64);
    let last_word = low_bits(width - (stride - 1) * 64);
    let mut taken = Taken::default();
    // Whether the row before held only walls and floor, so that this one probably does too.
    let mut was_plain = true;
    for (open, targets) in open.chunks_exact_mut(stride).zip(targets.chunks_exact_mut(stride)) {
        if taken.line_bytes + width >= length {
            break;
        }
        let row = &text[taken.line_bytes..];
        let line_end = match row[width] {
            b'\n' => 1,
            b'\r' if row[width + 1] == b'\n' && taken.line_bytes + width + 1 < length => 2,
            b'\r' | b' ' | b'\t' => 0,
            _ => break,
        };
        let (mut start, mut found) = (contents.start, 0);
        let blocks = &row.as_chunks::<64>().0[..stride];
        let whole_blocks = &blocks[..stride - 1];
        let is_plain =
            stride > 1 && was_plain && read_plain(simd, symbols, whole_blocks, open, targets);
        for index in if is_plain { stride - 1 } else { 0 }..stride {
            let in_row = if index + 1 == stride { last_word } else { u64::MAX };
            let block = u8x64::load_array_ref(simd, &blocks[index]);
            let walls = find(block, symbols.wall);
            open[index] = !walls & in_row;
            targets[index] = find(block, symbols.target) & in_row;
            found += targets[index].count_ones() as usize;
            let rest = open[index] & !targets[index] & !find(block, symbols.floor);
            if rest != 0 {
                let x = index * 64 + rest.trailing_zeros() as usize;
                let is_start = row[x].eq_ignore_ascii_case(&symbols.start);
                if !rest.is_power_of_two() || !is_start || start.is_some() {
                    return taken;
                }
                start = Some(Point::new(x, contents.rows));
            }
        }
        was_plain = found == 0;
        *contents =
            RowContents { rows: contents.rows + 1, targets: contents.targets + found, start };
        if line_end == 0 {
            taken.cells = width;
            break;
        }
        taken.line_bytes += width + line_end;
        taken.lines += 1;
    }
    taken
}

/// Reads `blocks` if they hold only walls and floor, as nearly all of a large map does.
/// Returns false if they hold anything else, and must be read again.
#[inline(always)]
fn read_plain<S: Simd>(
    simd: S,
    symbols: Symbols,
    blocks: &[[u8; 64]],
    open: &mut [u64],
    targets: &mut [u64],
) -> bool {
    let mut is_plain = mask8x64::splat(simd, true);
    for ((block, open), targets) in blocks.iter().zip(open).zip(targets) {
        let block = u8x64::load_array_ref(simd, block);
        let is_floor = block.simd_eq(symbols.floor);
        is_plain &= is_floor | block.simd_eq(symbols.wall);
        (*open, *targets) = (is_floor.to_bitmask(), 0);
    }
    is_plain.all_true()
}

/// A bit for each cell of `block` that is `symbol`, in either letter case.
#[inline(always)]
fn find<S: Simd>(block: u8x64<S>, symbol: u8) -> u64 {
    let case_bit = symbol.to_ascii_lowercase() ^ symbol.to_ascii_uppercase();
    (block | case_bit).simd_eq(symbol | case_bit).to_bitmask()
}
