//! The textbook search: breadth first over a byte for each cell, until a ring holds a diamond.
//! A ring is the set of cells at one distance from the start.

use crate::grid::{Cell, Grid, Point};
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline::{self, TimeUp};
use crate::support::memory;

/// The cells that are visited, or laid out, between two looks at the deadline.
const CELLS_BETWEEN_CHECKS: usize = 1 << 16;

#[derive(Default)]
pub(super) struct TextbookBfs {
    /// The map in a frame of walls. Visited cells become walls.
    cells: Vec<Cell>,
    ring: Vec<u32>,
    next_ring: Vec<u32>,
}

impl Solver for TextbookBfs {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        let lease = memory::lease(grid.area())?;
        let answer = self.search(grid);
        if lease.is_some() {
            *self = Self::default();
        }
        Ok(answer?)
    }
}

impl TextbookBfs {
    fn search(&mut self, grid: &Grid) -> Result<Answer, TimeUp> {
        let Self { cells, ring, next_ring } = self;
        let stride = grid.width() + 1;
        let cell_of = |point: Point| (point.y + 1) * stride + point.x;
        cells.clear();
        cells.resize(stride * (grid.height() + 2), Cell::Wall);
        for (bitmap, kind) in [(grid.open_bits(), Cell::Floor), (grid.target_bits(), Cell::Target)]
        {
            for (count, point) in (1..).zip(bitmap.ones()) {
                cells[cell_of(point)] = kind;
                if count % CELLS_BETWEEN_CHECKS == 0 {
                    deadline::check()?;
                }
            }
        }
        cells[cell_of(grid.start())] = Cell::Wall;

        ring.clear();
        ring.push(cell_of(grid.start()) as u32);
        let mut blocks = 0;
        let mut unchecked = 0;
        while !ring.is_empty() {
            unchecked += ring.len();
            if unchecked >= CELLS_BETWEEN_CHECKS {
                deadline::check()?;
                unchecked = 0;
            }
            blocks += 1;
            next_ring.clear();
            let mut chosen: Option<Point> = None;
            for &cell in ring.iter() {
                let cell = cell as usize;
                for next in [cell - stride, cell - 1, cell + 1, cell + stride] {
                    match std::mem::replace(&mut cells[next], Cell::Wall) {
                        Cell::Wall => {}
                        Cell::Floor => next_ring.push(next as u32),
                        Cell::Target => {
                            let diamond = Point::new(next % stride, next / stride - 1);
                            chosen = Some(chosen.map_or(diamond, |other| other.min(diamond)));
                        }
                    }
                }
            }
            if let Some(diamond) = chosen {
                return Ok(Answer::at(diamond, blocks));
            }
            std::mem::swap(ring, next_ring);
        }
        Ok(Answer::Unreachable)
    }
}
