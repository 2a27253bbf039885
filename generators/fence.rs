//! A wall that cuts a grid in two, for families in which something cannot be reached.

use super::builder::GridBuilder;
use crate::grid::{Bitmap, Point, Size};

/// Noise with a diamond-shaped wall. Its cells touch only at their corners, which stops steps but
/// not a solver that moves diagonally.
pub(crate) struct Fence {
    pub(crate) open: Bitmap,
    /// The cells on either side of the wall, open or not.
    pub(crate) inside: Bitmap,
    pub(crate) outside: Bitmap,
}

impl Fence {
    /// The most cells that a fence can be asked to leave on one side, with one on the other.
    pub(crate) fn capacity(size: Size) -> usize {
        if size.long_side() < 3 { 0 } else { (size.area() / 8).max(1) }
    }

    /// A fence with at least so many cells on each side.
    pub(crate) fn build(builder: &mut GridBuilder, inside: usize, outside: usize) -> Self {
        let size = builder.size;
        let noise = builder.noise();
        let around = |centre, mut radius| {
            let mut within = nearer_than(radius, centre, size);
            while within.count() < inside {
                radius += 1 + radius / 4;
                within = nearer_than(radius, centre, size);
            }
            let beyond = nearer_than(radius + 1, centre, size).inverted();
            let wall = within.inverted().without(&beyond);
            Self { open: noise.clone().without(&wall), inside: within, outside: beyond }
        };
        let centre = builder.rng.cell(&noise);
        let fence = around(centre, builder.rng.magnitude(size.long_side() / 3));
        if fence.outside.count() >= outside { fence } else { around(Point::default(), 1) }
    }
}

fn nearer_than(radius: usize, centre: Point, size: Size) -> Bitmap {
    let mut cells = size.empty();
    for y in 0..size.height {
        if let Some(reach) = radius.checked_sub(1 + y.abs_diff(centre.y)) {
            cells.fill(centre.x.saturating_sub(reach)..centre.x + reach + 1, y..y + 1, true);
        }
    }
    cells
}
