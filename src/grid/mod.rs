//! The grid that every problem is played on.

mod bfs;
mod bitmap;
mod geometry;
mod symbols;
mod symmetry;

use crate::support::error::Error;
pub(crate) use bfs::{Bfs, Route};
pub(crate) use bitmap::{Bitmap, low_bits, points, runs_through, set_bits};
pub use geometry::Point;
pub(crate) use geometry::{Direction, Size};
pub(crate) use symbols::SymbolGrid;
pub(crate) use symmetry::Symmetry;

/// The most rows or columns of any grid.
pub(crate) const MAX_SIDE: usize = 16_384;

/// The most cells of a problem file's grid, whose sides may be longer.
pub(crate) const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;

/// What stands on a cell. The start is floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Never passable: a wall, or obsidian.
    Wall,
    /// Free to walk on: floor, or cobblestone.
    Floor,
    /// What the problem is after: a crate, or a diamond.
    Target,
}

/// One case of a problem: walls, floor, targets and a start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    /// Everything but walls.
    open: Bitmap,
    targets: Bitmap,
    target_count: usize,
    start: Point,
}

impl Grid {
    /// A grid with `cell(point)` at each point. The start is floor, whatever `cell` says of it.
    ///
    /// ```
    /// use gridmill::{Cell, Grid, Point, Problem};
    ///
    /// let cell = |at: Point| if at.x == 2 { Cell::Target } else { Cell::Floor };
    /// let grid = Grid::build(3, 1, Point { x: 0, y: 0 }, cell)?;
    /// assert_eq!(Problem::named("bomb-man")?.input(&[grid]), "1\n1 3\nY.x\n");
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `start` lies outside, or a side is longer than 16,384, which no solver takes.
    pub fn build(
        width: usize,
        height: usize,
        start: Point,
        cell: impl Fn(Point) -> Cell,
    ) -> Result<Self, Error> {
        let size = Size::new(width, height);
        if size.long_side() > MAX_SIDE {
            return Err(Error::new(format!(
                "the size {size} is past gridmill's limit of {MAX_SIDE} a side"
            )));
        }
        if !size.contains(start) {
            return Err(Error::new(format!("the start {start} lies outside a grid of {size}")));
        }
        Ok(Self::from_fn(width, height, start, cell))
    }

    /// A grid without targets. The start's cell is opened.
    pub(crate) fn new(mut open: Bitmap, start: Point) -> Self {
        open.set(start, true);
        Self { targets: Bitmap::empty(open.width(), open.height()), open, target_count: 0, start }
    }

    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        start: Point,
        cell: impl Fn(Point) -> Cell,
    ) -> Self {
        let mut grid = Self::new(Bitmap::from_fn(width, height, |point| point == start), start);
        points(width, height).for_each(|point| grid.set(point, cell(point)));
        grid
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.open.width()
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.open.height()
    }

    pub(crate) fn size(&self) -> Size {
        Size::new(self.width(), self.height())
    }

    /// The cell on which the player begins.
    pub fn start(&self) -> Point {
        self.start
    }

    /// What stands at `point`. Outside the grid it is wall.
    pub fn cell(&self, point: Point) -> Cell {
        match (self.open.get(point), self.targets.get(point)) {
            (false, _) => Cell::Wall,
            (true, false) => Cell::Floor,
            (true, true) => Cell::Target,
        }
    }

    /// The crates or diamonds, in reading order.
    pub fn targets(&self) -> impl Iterator<Item = Point> {
        self.targets.ones().take(self.target_count)
    }

    pub(crate) fn target_count(&self) -> usize {
        self.target_count
    }

    pub(crate) fn area(&self) -> usize {
        self.width() * self.height()
    }

    /// The place of `point` in reading order.
    pub(crate) fn index(&self, point: Point) -> usize {
        point.y * self.width() + point.x
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        points(self.width(), self.height())
    }

    pub(crate) fn is_open(&self, point: Point) -> bool {
        self.open.get(point)
    }

    pub(crate) fn is_target(&self, point: Point) -> bool {
        self.targets.get(point)
    }

    pub(crate) fn open_bits(&self) -> &Bitmap {
        &self.open
    }

    pub(crate) fn target_bits(&self) -> &Bitmap {
        &self.targets
    }

    /// The cells that are neither wall nor target, the start among them.
    pub(crate) fn floor_bits(&self) -> Bitmap {
        self.open.clone().without(&self.targets)
    }

    /// The neighbours of `point` for a program that keeps the grid in one flat array, and forgets
    /// that rows end. The known mistakes use it.
    pub(crate) fn neighbours_by_index(&self, point: Point) -> [Point; 4] {
        let index = self.index(point);
        let width = self.width();
        [index.wrapping_sub(width), index.wrapping_sub(1), index + 1, index + width]
            .map(|index| Point::new(index % width, index / width))
    }

    /// The cells that can be reached from the start, if targets do not block.
    pub(crate) fn region(&self) -> Bitmap {
        self.open.region(self.start)
    }

    /// Does nothing at the start or outside the grid, so the grid stays valid.
    pub(crate) fn set(&mut self, point: Point, cell: Cell) {
        if point != self.start && self.open.contains(point) {
            self.target_count -= usize::from(self.is_target(point));
            self.target_count += usize::from(cell == Cell::Target);
            self.open.set(point, cell != Cell::Wall);
            self.targets.set(point, cell == Cell::Target);
        }
    }

    /// Becomes a grid of a new size in its old memory. `fill` writes every row of the open cells
    /// and of the targets, and returns the start and the number of targets. If it fails, the grid
    /// is good only for another refill.
    pub(crate) fn refill<E>(
        &mut self,
        width: usize,
        height: usize,
        fill: impl FnOnce(&mut Bitmap, &mut Bitmap) -> Result<(Point, usize), E>,
    ) -> Result<(), E> {
        self.open.reshape(width, height);
        self.targets.reshape(width, height);
        (self.start, self.target_count) = fill(&mut self.open, &mut self.targets)?;
        Ok(())
    }

    /// A grid of one cell, to be refilled.
    pub(crate) fn blank() -> Self {
        Self::new(Bitmap::empty(1, 1), Point::default())
    }

    /// A grid from rows of `#` walls, `.` floor, `x` targets and one `@` start, split at blanks.
    #[cfg(test)]
    pub(crate) fn sketch(text: &str) -> Self {
        let rows: Vec<&[u8]> = text.split_whitespace().map(str::as_bytes).collect();
        let width = rows[0].len();
        let height = rows.len();
        let start = points(width, height).find(|point| rows[point.y][point.x] == b'@').unwrap();
        Self::from_fn(width, height, start, |point| match rows[point.y][point.x] {
            b'#' => Cell::Wall,
            b'x' => Cell::Target,
            _ => Cell::Floor,
        })
    }
}
