//! Where diamonds go, and the families that aim at Crafting Mines' pitfalls.
//!
//! On the last two, a breadth-first search has a great many cells in its queue at once. They catch
//! a queue of a fixed size, and their far diamonds catch one search for each diamond.

use crate::generators::{
    Catalogue, Family, Fence, GridBuilder, NEVER, SuiteFile, corridor_guarantee, longest_corridor,
};
use crate::grid::{Bfs, Bitmap, Cell, Grid, Point, Size};

pub(super) const CATALOGUE: Catalogue = Catalogue {
    place_pieces,
    families: &[
        Family::new("ties", "every diamond is equally near", ties)
            .with_targets(
                |size| if size.long_side() < 3 { NEVER } else { 2..=size.short_side().max(2) },
            )
            .with_random_walls(),
        Family::new("far-ties", "two tied diamonds, the leftmost far below the other", far_ties)
            .with_targets(|size| if size.width < 2 || size.height < 4 { NEVER } else { 2..=2 })
            .with_random_walls(),
        Family::new("decoy", "the nearest diamond as the crow flies is far by path", decoy)
            .with_targets(|size| if size.short_side() < 4 { NEVER } else { 2..=size.area() / 4 })
            .with_random_walls(),
        Family::new("walled-start", "obsidian shuts the start in", walled_start)
            .with_targets(|size| 1..=Fence::capacity(size))
            .with_random_walls(),
        Family::new("walled-diamonds", "obsidian shuts the diamonds in", walled_diamonds)
            .with_targets(|size| 1..=Fence::capacity(size))
            .with_random_walls(),
        Family::new("edge-start", "the start is on an edge or in a corner", edge_start)
            .with_random_walls(),
        Family::new("longest", "one path through two thirds of a large map", longest)
            .with_targets(|size| 1..=corridor_guarantee(size) - 1),
        Family::new(
            "far-diamonds",
            "open ground, with the diamonds farthest from a start in the middle",
            far_diamonds,
        )
        .with_targets(|size| 1..=size.area() - 1),
        Family::new(
            "h-tree",
            "corridors that branch again and again, so that a search grows very wide",
            h_tree,
        )
        .with_targets(|size| {
            if size.short_side() < 3 { NEVER } else { 1..=(size.short_side().pow(2) / 20).max(1) }
        }),
    ],
    mix: &[
        "noise",
        "open",
        "ties",
        "percolation",
        "maze",
        "decoy",
        "braided",
        "one-row",
        "caves",
        "walled-start",
        "rooms",
        "one-column",
        "spiral",
        "edge-start",
        "serpentine",
        "one-cell",
        "largest",
        "walled-diamonds",
        "longest",
        "no-targets",
        "far-ties",
    ],
    extremes: &[
        SuiteFile::new("open", 11, 11, 120),
        SuiteFile::new("ties", 13, 11, 11),
        SuiteFile::new("ties", 1000, 1000, 1000),
        SuiteFile::new("far-ties", 11, 1000, 2),
        SuiteFile::new("longest", 1000, 1, 1),
        SuiteFile::new("longest", 1, 1000, 1),
        SuiteFile::new("braided", 1000, 11, 2),
        SuiteFile::new("braided", 11, 1000, 2),
        SuiteFile::new("open", 1000, 1000, 1),
        SuiteFile::new("no-targets", 1000, 1000, 0),
        SuiteFile::new("percolation", 1000, 1000, 2),
        SuiteFile::new("walled-diamonds", 1000, 1000, 50_000),
        SuiteFile::new("longest", 1000, 1000, 1),
        SuiteFile::new("h-tree", 1000, 1000, 1),
        SuiteFile::new("far-diamonds", 1000, 1000, 100_000),
        SuiteFile::new("far-diamonds", 1000, 1000, 1),
    ],
};

fn place_pieces(builder: &mut GridBuilder, open: Bitmap) -> Grid {
    let (grid, region) = builder.start_in_largest_region(open);
    scatter_afar(builder, grid, region)
}

/// Diamonds keep out of a random square around the start, or most searches would end at once.
fn scatter_afar(builder: &mut GridBuilder, mut grid: Grid, region: Bitmap) -> Grid {
    let Point { x, y } = grid.start();
    let farthest = [x, y, grid.width() - 1 - x, grid.height() - 1 - y].into_iter().max();
    let reach = builder.rng.below(farthest.unwrap_or_default());
    let around = |middle: usize| middle.saturating_sub(reach)..middle + reach + 1;
    let mut afar = region.clone();
    afar.fill(around(x), around(y), false);
    builder.scatter_up_to(builder.targets, &mut grid, afar);
    builder.scatter(grid, region)
}

fn ties(builder: &mut GridBuilder) -> Grid {
    let noise = builder.noise();
    let (mut grid, _) = builder.start_in_largest_region(noise);
    let mut distances = roomy_distances(&grid, builder.targets);
    if distances.is_empty() {
        let Size { width, height } = builder.size;
        grid = Grid::new(builder.size.full(), Point::new(width / 2, height / 2));
        distances = roomy_distances(&grid, builder.targets);
    }
    let chosen = builder.rng.pick(&distances);
    let mut ring = builder.size.empty();
    Bfs::visit_all(grid.open_bits(), grid.start(), |at, distance| ring.set(at, distance == chosen));
    builder.scatter(grid, ring)
}

/// The diamonds are in adjacent columns, so only a solver that compares columns first gets it
/// right.
fn far_ties(builder: &mut GridBuilder) -> Grid {
    let Size { width, height } = builder.size;
    let x = builder.rng.below(width - 1);
    let reach = height / 2;
    let mut open = builder.noise();
    open.fill(x..x + 2, 0..height, true);
    let mut grid = Grid::new(open, Point::new(x, reach - 1));
    grid.set(Point::new(x, 2 * reach - 1), Cell::Target);
    grid.set(Point::new(x + 1, 0), Cell::Target);
    grid
}

/// The distances from the start at which there are at least `room` cells.
fn roomy_distances(grid: &Grid, room: usize) -> Vec<usize> {
    let mut distances = Vec::new();
    let mut ring = (0, 0);
    Bfs::visit_all(grid.open_bits(), grid.start(), |_, distance| {
        ring = (distance, if ring.0 == distance { ring.1 + 1 } else { 1 });
        distances.extend((ring.1 == room).then_some(distance));
    });
    distances
}

/// ```text
///     SO*        the decoy is two cells away, and the only gap is at the bottom
///     -O-
///     -O-
///     *--
/// ```
fn decoy(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        let Size { width, height } = builder.size;
        let start = Point::new(builder.rng.below(width - 2), builder.rng.below(height - 3));
        let Point { x, y } = start;
        let mut open = builder.noise();
        open.fill(x..x + 3, y..height, true);
        open.fill(x + 1..x + 2, 0..height - 1, false);
        let mut places = open.clone();
        places.fill(x.saturating_sub(2)..x + 3, y.saturating_sub(2)..y + 3, false);

        let mut grid = Grid::new(open, start);
        grid.set(Point::new(x + 2, y), Cell::Target);
        grid.set(Point::new(x, builder.rng.between(y + 3, height - 1)), Cell::Target);
        builder.scatter_up_to(builder.targets, &mut grid, places);
        let is_spare = |at: Point| at.x != x + 1 && at.manhattan(start) > 2;
        builder.scatter(grid, Bitmap::from_fn(width, height, is_spare))
    })
}

fn walled_start(builder: &mut GridBuilder) -> Grid {
    let Fence { open, inside, outside } = Fence::build(builder, 1, builder.targets);
    let grid = Grid::new(open, builder.rng.cell(&inside));
    builder.scatter(grid, outside)
}

/// The start has the largest region outside, so that a search has far to go before it gives up.
fn walled_diamonds(builder: &mut GridBuilder) -> Grid {
    let Fence { open, inside, outside } = Fence::build(builder, builder.targets, 1);
    let roomiest = open.clone().without(&inside).largest_region();
    let start = builder.rng.cell(if roomiest.count() > 0 { &roomiest } else { &outside });
    builder.scatter(Grid::new(open, start), inside)
}

fn edge_start(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        let x = if builder.rng.one_in(2) { 0 } else { builder.rng.below(builder.size.width) };
        let grid = Grid::new(builder.noise(), Point::new(x, 0));
        let region = grid.region();
        scatter_afar(builder, grid, region)
    })
}

fn longest(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        let (open, route) = longest_corridor(builder.size);
        let mut grid = Grid::new(open, route.points().next().unwrap_or_default());
        route
            .points()
            .skip(route.cell_count() - builder.targets)
            .for_each(|point| grid.set(point, Cell::Target));
        grid
    })
}

/// From the middle of open ground, the queue grows to twice the side of the map.
fn far_diamonds(builder: &mut GridBuilder) -> Grid {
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
fn h_tree(builder: &mut GridBuilder) -> Grid {
    let Size { width, height } = builder.size;
    let middle = Point::new(width / 2, height / 2);
    let mut open = builder.size.empty();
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
    let open = grid.open_bits().clone();
    let mut ring_sizes = Vec::new();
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
