//! Coordinates, the four directions in which one can step, and sizes.

use std::fmt;

/// A cell's column and row, from 0 at the top left. Points sort leftmost first, then topmost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

impl Point {
    pub(crate) const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }

    /// The next point. Left of column 0 or above row 0 it wraps, and so lies outside every grid.
    pub(crate) fn step(self, direction: Direction) -> Self {
        let (dx, dy) = direction.offset();
        self.shifted(dx, dy)
    }

    /// Wraps like [`Self::step`].
    pub(crate) fn shifted(self, dx: isize, dy: isize) -> Self {
        Self::new(self.x.wrapping_add_signed(dx), self.y.wrapping_add_signed(dy))
    }

    pub(crate) fn neighbours(self) -> [Self; 4] {
        Direction::ALL.map(|direction| self.step(direction))
    }

    /// This point and the eight around it.
    pub(crate) fn square(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |place| self.shifted(place % 3 - 1, place / 3 - 1))
    }

    /// The steps to `other` if nothing were in the way.
    pub(crate) fn manhattan(self, other: Self) -> usize {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Left,
    Right,
    Down,
}

impl Direction {
    pub(crate) const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Right, Self::Down];

    /// The 24 orders in which a search can try the directions.
    pub(crate) fn orders() -> impl Iterator<Item = [Self; 4]> {
        (0..24).map(|number| {
            let mut order = Self::ALL;
            order.swap(3, number % 4);
            order.swap(2, number / 4 % 3);
            order.swap(1, number / 12);
            order
        })
    }

    pub(crate) fn offset(self) -> (isize, isize) {
        [(0, -1), (-1, 0), (1, 0), (0, 1)][self as usize]
    }

    pub(crate) fn opposite(self) -> Self {
        Self::ALL[3 - self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        ["up", "left", "right", "down"][self as usize]
    }
}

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
        let right = self.width - 1;
        let bottom = self.height - 1;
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
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
