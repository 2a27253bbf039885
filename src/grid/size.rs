//! The width and height of a grid.

use std::fmt;

use super::Bitmap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
