//! The fast path: rows of cells with nothing between them, turned into bits 64 cells at a time.
//!
//! It stops at the first row that is anything else, and leaves that row and its diagnosis to
//! [`super::rows`]. So the other forms of input cost clean files nothing.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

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
    let mut rows = 0;
    let mut target_count = 0;
    // Whether the row before held only walls and floor, so that this one probably does too.
    let mut was_plain = true;
    let mut short_lines = ShortLines::of(width);
    'rows: while (rows + 1) * stride <= open.len() && taken.line_bytes + width < length {
        let row = &text[taken.line_bytes..];
        let first = rows * stride;
        let open = &mut open[first..];
        let targets = &mut targets[first..];
        if let Some(lines) = short_lines
            && lines.count <= open.len()
            && taken.line_bytes + lines.bytes() <= length
            && let Some(found) = lines.read(simd, symbols, row, open, targets)
        {
            rows += lines.count;
            target_count += found;
            taken.line_bytes += lines.bytes();
            taken.lines += lines.count;
            continue;
        }
        let line_end = match row[width] {
            b'\n' => 1,
            b'\r' if row[width + 1] == b'\n' && taken.line_bytes + width + 1 < length => {
                short_lines = None;
                2
            }
            b'\r' | b' ' | b'\t' => 0,
            _ => break,
        };
        if stride > 1 && was_plain && line_end > 0 {
            let layout = (width, &row[width..][..line_end]);
            let count = read_plain(simd, symbols, layout, &row[..length - taken.line_bytes], open);
            targets[..count * stride].fill(0);
            rows += count;
            was_plain = false;
            taken.line_bytes += count * (width + line_end);
            taken.lines += count;
            continue;
        }
        let open = &mut open[..stride];
        let targets = &mut targets[..stride];
        let mut start_x = None;
        let mut found = 0;
        let blocks = &row.as_chunks::<64>().0[..stride];
        for index in 0..stride {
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
                let is_second = contents.start.is_some() || start_x.is_some();
                if !rest.is_power_of_two() || !is_start || is_second {
                    break 'rows;
                }
                start_x = Some(x);
            }
        }
        if let Some(x) = start_x {
            contents.start = Some(Point::new(x, contents.rows + rows));
        }
        was_plain = found == 0;
        rows += 1;
        target_count += found;
        if line_end == 0 {
            taken.cells = width;
            break;
        }
        taken.line_bytes += width + line_end;
        taken.lines += 1;
    }
    contents.rows += rows;
    contents.targets += target_count;
    taken
}

/// As many rows as fit into one block of 64 bytes, each with its line feed.
#[derive(Clone, Copy)]
struct ShortLines {
    width: usize,
    count: usize,
    /// A bit for the place of each line feed.
    line_feeds: u64,
}

impl ShortLines {
    #[inline(always)]
    fn of(width: usize) -> Option<Self> {
        let mut lines = Self { width, count: 0, line_feeds: 0 };
        while lines.bytes() + width < 64 {
            lines.line_feeds |= 1 << (lines.bytes() + width);
            lines.count += 1;
        }
        (lines.count > 0).then_some(lines)
    }

    #[inline(always)]
    fn bytes(self) -> usize {
        self.count * (self.width + 1)
    }

    /// Reads the rows at the beginning of `text`, and returns their number of targets. `None` if
    /// they hold the start, or anything that is no cell.
    #[inline(always)]
    fn read<S: Simd>(
        self,
        simd: S,
        symbols: Symbols,
        text: &[u8],
        open: &mut [u64],
        targets: &mut [u64],
    ) -> Option<usize> {
        let block = u8x64::load_array_ref(simd, text.first_chunk()?);
        let cells = low_bits(self.bytes()) & !self.line_feeds;
        let mut found = find(block, symbols.target) & cells;
        let mut passable = found | find(block, symbols.floor);
        let known = (passable | find(block, symbols.wall)) & cells;
        if known != cells || self.line_feeds & !block.simd_eq(b'\n').to_bitmask() != 0 {
            return None;
        }
        let count = found.count_ones() as usize;
        let in_row = low_bits(self.width);
        for (open, targets) in open[..self.count].iter_mut().zip(targets) {
            *open = passable & in_row;
            *targets = found & in_row;
            passable = passable >> self.width >> 1;
            found = found >> self.width >> 1;
        }
        Some(count)
    }
}

/// Reads rows of more than 64 cells for as long as they hold only walls and floor, as nearly all of
/// a large map does, and end in `line_end`. Returns how many it has read.
#[inline(always)]
fn read_plain<S: Simd>(
    simd: S,
    symbols: Symbols,
    (width, line_end): (usize, &[u8]),
    text: &[u8],
    open: &mut [u64],
) -> usize {
    let stride = width.div_ceil(64);
    let mut rows = 0;
    for (line, open) in text.chunks_exact(width + line_end.len()).zip(open.chunks_exact_mut(stride))
    {
        let mut others = u8x64::splat(simd, 0);
        let (row, end) = line.split_at(width);
        let (Some(last_block), Some((last_word, words))) =
            (row.last_chunk(), open.split_last_mut())
        else {
            break;
        };
        for (word, block) in words.iter_mut().zip(row.as_chunks().0) {
            *word = find_floor(block, symbols, &mut others);
        }
        // The last block overlaps the one before it, so that it holds nothing but cells.
        *last_word = find_floor(last_block, symbols, &mut others) >> (64 * stride - width);
        if others.simd_ne(0).any_true()
            || end.first() != line_end.first()
            || end.last() != Some(&b'\n')
        {
            break;
        }
        rows += 1;
    }
    rows
}

/// A bit for each cell of `block` that is floor. A byte of `others` stays zero as long as the cell
/// in its place is a wall or floor.
#[inline(always)]
fn find_floor<S: Simd>(block: &[u8; 64], symbols: Symbols, others: &mut u8x64<S>) -> u64 {
    let block = u8x64::load_array_ref(others.simd, block);
    *others |= (block ^ symbols.floor).min(block ^ symbols.wall);
    block.simd_eq(symbols.floor).to_bitmask()
}

/// A bit for each cell of `block` that is `symbol`, in either letter case.
#[inline(always)]
fn find<S: Simd>(block: u8x64<S>, symbol: u8) -> u64 {
    let case_bit = symbol.to_ascii_lowercase() ^ symbol.to_ascii_uppercase();
    (block | case_bit).simd_eq(symbol | case_bit).to_bitmask()
}
