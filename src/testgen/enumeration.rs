//! Every grid up to a small size.

use crate::grid::{Cell, Grid, Point, Size, points};
use crate::support::error::Error;
use crate::support::order::Order;

/// There are already 23 billion grids of this many cells.
const MAX_AREA: usize = 20;

/// Gives every grid a number, the smallest first. A grid is a start, with a wall, floor or a
/// target on each other cell.
pub(crate) struct Enumeration {
    sizes: Vec<Size>,
    max_targets: usize,
}

impl Enumeration {
    /// A grid with more than `max_targets` loses its last ones, and so repeats another.
    pub(crate) fn up_to(largest: Size, max_targets: usize) -> Result<Self, Error> {
        if !(1..=MAX_AREA).contains(&largest.width.saturating_mul(largest.height)) {
            return Err(Error::new(format!(
                "the grids of {largest} cannot all be tried; choose a size of 1 to {MAX_AREA} cells"
            )));
        }
        let corners = points(largest.width, largest.height);
        let mut sizes: Vec<Size> = corners.map(|at| Size::new(at.x + 1, at.y + 1)).collect();
        sizes.order_by_key(|size| size.area());
        Ok(Self { sizes, max_targets })
    }

    pub(crate) fn count(&self) -> u64 {
        self.sizes.iter().copied().map(grids_of).sum()
    }

    /// The `index`th grid, from 0.
    pub(crate) fn grid(&self, mut index: u64) -> Option<Grid> {
        let mut sizes = self.sizes.iter().copied();
        let mut size = sizes.next()?;
        while index >= grids_of(size) {
            index -= grids_of(size);
            size = sizes.next()?;
        }
        let place = (index % size.area() as u64) as usize;
        let start = Point::new(place % size.width, place / size.width);
        let mut filling = index / size.area() as u64;
        let mut grid = Grid::new(size.full(), start);
        for point in grid.points().filter(|&point| point != start) {
            let target =
                if grid.target_count() < self.max_targets { Cell::Target } else { Cell::Floor };
            grid.set(point, [Cell::Floor, target, Cell::Wall][(filling % 3) as usize]);
            filling /= 3;
        }
        Some(grid)
    }
}

fn grids_of(size: Size) -> u64 {
    size.area() as u64 * 3_u64.pow(size.area() as u32 - 1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn gives_each_grid_once() {
        let all = Enumeration::up_to(Size::new(3, 2), 8).unwrap();
        let grids: HashSet<Grid> = (0..).map_while(|index| all.grid(index)).collect();
        assert_eq!(all.count(), 1 + 2 * 6 + 27 + 108 + 1458);
        assert_eq!(grids.len() as u64, all.count());
        assert!(Enumeration::up_to(Size::new(5, 5), 8).is_err());
    }
}
