//! A grid as one byte for each cell, which is the form in which the searches walk it.

use crate::grid::{Grid, Point};

/// Cells are numbered row by row inside a frame of walls, so every open cell has four neighbours.
#[derive(Default)]
pub(crate) struct Floor {
    /// What to add to a cell's number to move down a row.
    pub(crate) stride: usize,
    pub(crate) start: usize,
    /// The cells of the crates, in reading order.
    pub(crate) crates: Vec<usize>,
    /// Loaded as 1 for floor or a crate, and 0 for a wall. A search may keep its marks here.
    pub(crate) open: Vec<u8>,
}

impl Floor {
    /// Replaces the contents by those of `grid`.
    pub(crate) fn load(&mut self, grid: &Grid) {
        self.load_part(grid, grid.open_bits().words());
    }

    /// The same, if only the cells in the words `open` count as open.
    pub(crate) fn load_part(&mut self, grid: &Grid, open: &[u64]) {
        self.stride = grid.width() + 1;
        self.start = self.cell(grid.start());
        self.crates.clear();
        grid.targets().for_each(|point| self.crates.push(self.cell(point)));

        let cells = self.stride * (grid.height() + 2);
        self.open.clear();
        self.open.resize(cells + 8, 0);
        let rows = open.chunks_exact(grid.open_bits().stride());
        for (y, words) in rows.enumerate() {
            // The last eight bytes may spill into the next row. They are zero there, and that row
            // is written later.
            let row = self.open[(y + 1) * self.stride..].as_chunks_mut().0;
            for (part, &word) in row[..grid.width().div_ceil(8)].chunks_mut(8).zip(words) {
                for (eight, bits) in part.iter_mut().zip(word.to_le_bytes()) {
                    *eight = BITS_AS_BYTES[usize::from(bits)];
                }
            }
        }
        self.open.truncate(cells);
    }

    #[inline]
    pub(crate) fn point(&self, cell: usize) -> Point {
        Point::new(cell % self.stride, cell / self.stride - 1)
    }

    #[inline]
    pub(crate) fn cell(&self, point: Point) -> usize {
        (point.y + 1) * self.stride + point.x
    }

    #[inline(always)]
    pub(crate) fn neighbours(&self, cell: usize) -> [usize; 4] {
        neighbours(cell, self.stride)
    }
}

#[inline(always)]
pub(crate) fn neighbours(cell: usize, stride: usize) -> [usize; 4] {
    [cell - stride, cell - 1, cell + 1, cell + stride]
}

/// For each byte, its eight bits as bytes of 0 or 1, lowest first.
static BITS_AS_BYTES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = ((index / 8) >> (index % 8)) as u8 & 1;
        index += 1;
    }
    table
};
