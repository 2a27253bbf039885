//! The textbook search: breadth first over a byte for each cell, up to the first ring with a diamond.

use crate::grid::{Cell, Grid, Point};
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::memory;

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
        Ok(answer)
    }
}

impl TextbookBfs {
    fn search(&mut self, grid: &Grid) -> Answer {
        let Self { cells, ring, next_ring } = self;
        let stride = grid.width() + 1;
        let cell_of = |point: Point| (point.y + 1) * stride + point.x;
        cells.clear();
        cells.resize(stride * (grid.height() + 2), Cell::Wall);
        grid.open_bits().ones().for_each(|point| cells[cell_of(point)] = Cell::Floor);
        grid.targets().for_each(|point| cells[cell_of(point)] = Cell::Target);
        cells[cell_of(grid.start())] = Cell::Wall;

        ring.clear();
        ring.push(cell_of(grid.start()) as u32);
        let mut blocks = 0;
        while !ring.is_empty() {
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
                return Answer::at(diamond, blocks);
            }
            std::mem::swap(ring, next_ring);
        }
        Answer::Unreachable
    }
}
