//! The width and height of a grid.

use std::fmt;

use super::{Bitmap, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Size {
    pub(crate) const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub(crate) fn area(self) -> usize {
        self.width * self.height
    }

    pub(crate) fn long_side(self) -> usize {
        self.width.max(self.height)
    }

    pub(crate) fn short_side(self) -> usize {
        self.width.min(self.height)
    }

    pub(crate) fn swapped_if(self, swap: bool) -> Self {
        if swap { Self::new(self.height, self.width) } else { self }
    }

    pub(crate) fn contains(self, point: Point) -> bool {
        point.x < self.width && point.y < self.height
    }

    /// Top left, top right, bottom left and bottom right.
    pub(crate) fn corners(self) -> [Point; 4] {
        let (right, bottom) = (self.width - 1, self.height - 1);
        [(0, 0), (right, 0), (0, bottom), (right, bottom)].map(|(x, y)| Point::new(x, y))
    }

    /// Whether `point` is in the first or the last row or column.
    pub(crate) fn is_on_rim(self, Point { x, y }: Point) -> bool {
        x == 0 || y == 0 || x + 1 == self.width || y + 1 == self.height
    }

    /// The cells of the first and the last row and column, in reading order.
    pub(crate) fn rim(self) -> impl Iterator<Item = Point> {
        (0..self.height).flat_map(move |y| {
            let is_whole_row = y == 0 || y + 1 == self.height;
            let step = if is_whole_row { 1 } else { (self.width - 1).max(1) };
            (0..self.width).step_by(step).map(move |x| Point::new(x, y))
        })
    }

    /// A bitmap of this size with no cell set.
    pub(crate) fn empty(self) -> Bitmap {
        Bitmap::empty(self.width, self.height)
    }

    /// A bitmap of this size with every cell set.
    pub(crate) fn full(self) -> Bitmap {
        Bitmap::full(self.width, self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
