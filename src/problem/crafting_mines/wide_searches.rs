//! Families on which a breadth-first search has a great many cells in its queue at once.
//!
//! They catch a queue of a fixed size, and their far diamonds catch one search for each diamond.

use crate::generators::GridBuilder;
use crate::grid::{Bfs, Bitmap, Cell, Grid, Point, Size};

/// From the middle of open ground, the queue grows to twice the side of the map.
pub(super) fn far_diamonds(builder: &mut GridBuilder) -> Grid {
    let Size { width, height } = builder.size;
    with_farthest_diamonds(
        builder,
        Grid::new(builder.size.full(), Point::new(width / 2, height / 2)),
    )
}

/// An H with a smaller H at each of its four ends, and so on. The ends are all equally far from
/// the middle, so in a map of 1000x1000 the queue holds 16,384 cells.
///
/// ```text
///     -OOO-OOO-OOO-
///     -OOO-OOO-OOO-
///     -----OOO-----
///     -O-O-OOO-O-O-
///     -O-O-OOO-O-O-
///     OO-OOOOOOO-OO
///     OO----S----OO      and the same below
/// ```
pub(super) fn h_tree(builder: &mut GridBuilder) -> Grid {
    let Size { width, height } = builder.size;
    let (middle, mut open) = (Point::new(width / 2, height / 2), builder.size.empty());
    // An H whose arms have length `a` fits a square of side 4a - 1, with all its smaller ones.
    let arm = (1 << (builder.size.short_side() + 1).ilog2()) / 4;
    dig_h(&mut open, middle, arm);
    with_farthest_diamonds(builder, Grid::new(open, middle))
}

fn dig_h(open: &mut Bitmap, Point { x, y }: Point, arm: usize) {
    open.fill(x - arm..x + arm + 1, y..y + 1, true);
    for x in [x - arm, x + arm] {
        open.fill(x..x + 1, y - arm..y + arm + 1, true);
        // An H with arms of one cell would touch the larger one, and so shorten some routes.
        if arm > 2 {
            [y - arm, y + arm].into_iter().for_each(|y| dig_h(open, Point::new(x, y), arm / 2));
        }
    }
}

/// Puts the diamonds on the cells that are farthest from the start. Among equally far ones, the
/// choice is random.
fn with_farthest_diamonds(builder: &mut GridBuilder, mut grid: Grid) -> Grid {
    let (open, mut ring_sizes) = (grid.open_bits().clone(), Vec::new());
    Bfs::visit_all(&open, grid.start(), |_, distance| {
        ring_sizes.resize(distance + 1, 0);
        ring_sizes[distance] += 1;
    });
    let mut farther = 0;
    let nearest = ring_sizes.iter().rposition(|cells| {
        farther += cells;
        farther >= builder.targets
    });
    let mut nearest_ring = builder.size.empty();
    Bfs::visit_all(&open, grid.start(), |at, distance| match nearest {
        Some(nearest) if distance <= nearest => nearest_ring.set(at, distance == nearest),
        _ => grid.set(at, Cell::Target),
    });
    builder.scatter(grid, nearest_ring)
}
