//! A grid of any symbols, as a user's own problem has them.

use super::{Bitmap, Point, Size};

/// A case as its file shows it: a byte for each cell, and the further numbers of its header.
///
/// It is also the form in which the cases of every problem are shrunk and mutated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SymbolGrid {
    size: Size,
    /// Row after row.
    cells: Vec<u8>,
    /// In the order of the problem's rules.
    pub(crate) numbers: Vec<i64>,
}

impl SymbolGrid {
    /// `cells` holds the rows one after another.
    pub(crate) fn new(size: Size, cells: Vec<u8>, numbers: Vec<i64>) -> Self {
        debug_assert_eq!(cells.len(), size.area());
        Self { size, cells, numbers }
    }

    /// A grid with the same numbers as this one, and the given size and cells.
    pub(crate) fn redrawn(&self, size: Size, mut symbol: impl FnMut(Point) -> u8) -> Self {
        let mut cells = Vec::with_capacity(size.area());
        for y in 0..size.height {
            cells.extend((0..size.width).map(|x| symbol(Point::new(x, y))));
        }
        Self::new(size, cells, self.numbers.clone())
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    /// The symbol at `point`, which lies inside.
    pub(crate) fn get(&self, point: Point) -> u8 {
        self.cells[point.y * self.size.width + point.x]
    }

    /// Changes the symbol at `point`, which lies inside.
    pub(crate) fn set(&mut self, point: Point, symbol: u8) {
        self.cells[point.y * self.size.width + point.x] = symbol;
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.chunks_exact(self.size.width)
    }

    /// Where `symbol` stands, in reading order.
    pub(crate) fn find(&self, symbol: u8) -> impl Iterator<Item = Point> {
        let width = self.size.width;
        let indices = memchr::memchr_iter(symbol, &self.cells);
        indices.map(move |index| Point::new(index % width, index / width))
    }

    pub(crate) fn count(&self, symbol: u8) -> usize {
        memchr::memchr_iter(symbol, &self.cells).count()
    }

    /// The cells on which `symbol` stands.
    pub(crate) fn bitmap_of(&self, symbol: u8) -> Bitmap {
        let bits = |cells: &[u8]| {
            cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(cell == symbol))
        };
        let mut words = self.rows().flat_map(|row| row.chunks(64)).map(bits);
        Bitmap::from_words(self.size.width, self.size.height, || words.next().unwrap_or(0))
    }

    /// A grid from rows that are split at blanks.
    #[cfg(test)]
    pub(crate) fn sketch(text: &str) -> Self {
        let rows: Vec<&str> = text.split_whitespace().collect();
        Self::new(Size::new(rows[0].len(), rows.len()), rows.concat().into(), Vec::new())
    }
}
