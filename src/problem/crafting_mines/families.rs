//! Where diamonds go, and the families that aim at Crafting Mines' pitfalls.

use crate::generators::{
    Catalogue, Family, Fence, NEVER, Size, SuiteFile, Workshop, corridor_guarantee,
    longest_corridor,
};
use crate::grid::{Bitmap, Cell, Grid, Point, Walk};

pub(super) const CATALOGUE: Catalogue = Catalogue {
    furnish,
    families: &[
        Family::new("ties", "every diamond is equally near", ties)
            .holding(|size| if size.long_side() < 3 { NEVER } else { 2..=size.short_side().max(2) })
            .noisy(),
        Family::new("far-ties", "two tied diamonds, the leftmost far below the other", far_ties)
            .holding(|size| if size.width < 2 || size.height < 4 { NEVER } else { 2..=2 })
            .noisy(),
        Family::new("decoy", "the nearest diamond as the crow flies is far by path", decoy)
            .holding(|size| if size.short_side() < 4 { NEVER } else { 2..=size.area() / 4 })
            .noisy(),
        Family::new("walled-start", "obsidian shuts the start in", walled_start)
            .holding(|size| 1..=Fence::capacity(size))
            .noisy(),
        Family::new("walled-diamonds", "obsidian shuts the diamonds in", walled_diamonds)
            .holding(|size| 1..=Fence::capacity(size))
            .noisy(),
        Family::new("edge-start", "the start is on an edge or in a corner", edge_start).noisy(),
        Family::new("longest", "one path through two thirds of a large map", longest)
            .holding(|size| 1..=corridor_guarantee(size) - 1),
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
    ],
};

fn furnish(shop: &mut Workshop, open: Bitmap) -> Grid {
    let (grid, region) = shop.settle(open);
    scatter_afar(shop, grid, region)
}

/// Diamonds keep out of a random square around the start, or most searches would end at once.
fn scatter_afar(shop: &mut Workshop, mut grid: Grid, region: Bitmap) -> Grid {
    let Point { x, y } = grid.start();
    let farthest = [x, y, grid.width() - 1 - x, grid.height() - 1 - y].into_iter().max();
    let reach = shop.dice.below(farthest.unwrap_or_default());
    let around = |middle: usize| middle.saturating_sub(reach)..middle + reach + 1;
    let mut afar = region.clone();
    afar.fill(around(x), around(y), false);
    shop.scatter_up_to(shop.targets, &mut grid, afar);
    shop.scatter(grid, region)
}

fn ties(shop: &mut Workshop) -> Grid {
    let noise = shop.noise();
    let (mut grid, _) = shop.settle(noise);
    let mut distances = roomy_distances(&grid, shop.targets);
    if distances.is_empty() {
        let Size { width, height } = shop.size;
        grid = Grid::new(shop.size.full(), Point::new(width / 2, height / 2));
        distances = roomy_distances(&grid, shop.targets);
    }
    let (chosen, mut ring) = (shop.dice.pick(&distances), shop.size.empty());
    Walk::visit_all(grid.open_bits(), grid.start(), |at, distance| {
        ring.set(at, distance == chosen)
    });
    shop.scatter(grid, ring)
}

/// The diamonds are in adjacent columns, so only a solver that compares columns first gets it right.
fn far_ties(shop: &mut Workshop) -> Grid {
    let Size { width, height } = shop.size;
    let (x, reach) = (shop.dice.below(width - 1), height / 2);
    let mut open = shop.noise();
    open.fill(x..x + 2, 0..height, true);
    let mut grid = Grid::new(open, Point::new(x, reach - 1));
    grid.set(Point::new(x, 2 * reach - 1), Cell::Target);
    grid.set(Point::new(x + 1, 0), Cell::Target);
    grid
}

/// The distances from the start at which there are at least `room` cells.
fn roomy_distances(grid: &Grid, room: usize) -> Vec<usize> {
    let (mut distances, mut ring) = (Vec::new(), (0, 0));
    Walk::visit_all(grid.open_bits(), grid.start(), |_, distance| {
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
fn decoy(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        let Size { width, height } = shop.size;
        let start = Point::new(shop.dice.below(width - 2), shop.dice.below(height - 3));
        let Point { x, y } = start;
        let mut open = shop.noise();
        open.fill(x..x + 3, y..height, true);
        open.fill(x + 1..x + 2, 0..height - 1, false);
        let mut places = open.clone();
        places.fill(x.saturating_sub(2)..x + 3, y.saturating_sub(2)..y + 3, false);

        let mut grid = Grid::new(open, start);
        grid.set(Point::new(x + 2, y), Cell::Target);
        grid.set(Point::new(x, shop.dice.between(y + 3, height - 1)), Cell::Target);
        shop.scatter_up_to(shop.targets, &mut grid, places);
        let is_spare = |at: Point| at.x != x + 1 && at.manhattan(start) > 2;
        shop.scatter(grid, Bitmap::from_fn(width, height, is_spare))
    })
}

fn walled_start(shop: &mut Workshop) -> Grid {
    let Fence { open, inside, outside } = Fence::build(shop, 1, shop.targets);
    let grid = Grid::new(open, shop.dice.cell(&inside));
    shop.scatter(grid, outside)
}

/// The start has the largest region outside, so that a search has far to go before it gives up.
fn walled_diamonds(shop: &mut Workshop) -> Grid {
    let Fence { open, inside, outside } = Fence::build(shop, shop.targets, 1);
    let roomiest = open.clone().without(&inside).largest_region();
    let start = shop.dice.cell(if roomiest.count() > 0 { &roomiest } else { &outside });
    shop.scatter(Grid::new(open, start), inside)
}

fn edge_start(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        let x = if shop.dice.one_in(2) { 0 } else { shop.dice.below(shop.size.width) };
        let grid = Grid::new(shop.noise(), Point::new(x, 0));
        let region = grid.region();
        scatter_afar(shop, grid, region)
    })
}

fn longest(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        let (open, way) = longest_corridor(shop.size);
        let mut grid = Grid::new(open, way.points().next().unwrap_or_default());
        way.points()
            .skip(way.cell_count() - shop.targets)
            .for_each(|point| grid.set(point, Cell::Target));
        grid
    })
}
