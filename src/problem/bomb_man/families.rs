//! Where crates go, and the families that aim at Bomb man's pitfalls.

use crate::generators::{
    Catalogue, Family, Fence, NEVER, Size, SuiteFile, Workshop, corridor, corridor_guarantee,
    longest_corridor, maze, maze_cells,
};
use crate::grid::{Bitmap, Cell, Grid, Point, Walk, points};

pub(super) const CATALOGUE: Catalogue = Catalogue {
    furnish,
    families: &[
        Family::new("doors", "crates that block the only way to other crates", doors)
            .holding(|size| 2..=maze_cells(size) - 1),
        Family::new("chains", "a corridor packed with crates, one behind the other", chain)
            .holding(|size| 2..=corridor_guarantee(size) - 1),
        Family::new("clusters", "crates in groups that one bomb takes", clusters)
            .holding(|size| if size.short_side() < 2 { NEVER } else { 2..=size.area() / 2 })
            .noisy(),
        Family::new("greedy-trap", "going for the nearest crate first costs time", greedy_trap)
            .holding(|size| 3..=corridor_guarantee(size).saturating_sub(TRAP_FLOOR)),
        Family::new("unreachable", "a crate behind walls", unreachable)
            .holding(|size| 1..=Fence::capacity(size))
            .noisy(),
        Family::new("longest", "long corridors that are walked twice, for huge answers", longest)
            .holding(|size| 1..=corridor_guarantee(size) - 1),
    ],
    mix: &[
        "open",
        "noise",
        "doors",
        "percolation",
        "maze",
        "chains",
        "braided",
        "one-row",
        "caves",
        "clusters",
        "rooms",
        "one-column",
        "spiral",
        "greedy-trap",
        "serpentine",
        "one-cell",
        "largest",
        "unreachable",
        "longest",
        "no-targets",
    ],
    extremes: &[
        SuiteFile::new("noise", 2, 2, 2),
        SuiteFile::new("open", 3, 3, 8),
        SuiteFile::new("noise", 4, 4, 6),
        SuiteFile::new("clusters", 6, 6, 8),
        SuiteFile::new("open", 20, 1, 8),
        SuiteFile::new("open", 1, 20, 8),
        SuiteFile::new("noise", 20, 3, 8),
        SuiteFile::new("noise", 3, 20, 8),
        SuiteFile::new("open", 20, 20, 1),
        SuiteFile::new("open", 20, 20, 8),
        SuiteFile::new("clusters", 20, 20, 8),
        SuiteFile::new("doors", 20, 20, 8),
        SuiteFile::new("braided", 20, 20, 8),
        SuiteFile::new("unreachable", 20, 20, 8),
        SuiteFile::new("longest", 20, 20, 8),
    ],
};

/// Crates go where the start can get to, so that few cases end in `-1`.
fn furnish(shop: &mut Workshop, open: Bitmap) -> Grid {
    let (grid, region) = shop.settle(open);
    shop.scatter(grid, region)
}

/// A crate at the far end of a maze, and about half of the others on the way there.
fn doors(shop: &mut Workshop) -> Grid {
    let open = maze(&mut shop.dice, shop.size);
    let Point { x, y } = shop.dice.cell(&open);
    let way: Vec<Point> =
        Walk::way_to_farthest(&open, Point::new(x & !1, y & !1)).points().collect();
    let mut grid = Grid::new(open.clone(), way[0]);
    grid.set(way[way.len() - 1], Cell::Target);
    for index in shop.dice.sample(way.len() - 2, shop.targets / 2) {
        grid.set(way[index + 1], Cell::Target);
    }
    shop.scatter(grid, open)
}

fn chain(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        let (open, way) = corridor(&mut shop.dice, shop.size, shop.targets + 1);
        let first = shop.dice.between(1, way.len() - shop.targets);
        let mut grid = Grid::new(open, way[shop.dice.below(first)]);
        way[first..][..shop.targets].iter().for_each(|&point| grid.set(point, Cell::Target));
        grid
    })
}

fn clusters(shop: &mut Workshop) -> Grid {
    let noise = shop.noise();
    let (mut grid, region) = shop.settle(noise);
    let mut sites: Vec<Point> = (0..shop.targets).map(|_| shop.dice.cell(&region)).collect();
    // Two cells beside the start are always to be had.
    sites.push(grid.start());
    for site in sites {
        let is_free = |&cell: &Point| {
            grid.open_bits().contains(cell) && cell != grid.start() && !grid.is_target(cell)
        };
        let free: Vec<Point> = site.neighbours().into_iter().filter(is_free).collect();
        if free.len() >= 2 && grid.is_open(site) {
            let count = shop.dice.between(2, 5).min(shop.targets - grid.target_count());
            shop.dice.sample(free.len(), count).for_each(|at| grid.set(free[at], Cell::Target));
        }
    }
    shop.scatter(grid, region)
}

/// The cells without a crate in the shortest trap.
const TRAP_FLOOR: usize = 7;

/// The nearest crate lies toward the far ones, and the next nearest behind the start:
///
/// ```text
///     x..Y.x...xx        greedy goes right, left, and right again
/// ```
fn greedy_trap(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        let shortest = shop.targets + TRAP_FLOOR;
        let (open, way) = corridor(&mut shop.dice, shop.size, shortest);
        let ahead = 2 + shop.dice.between(0, (way.len() - shortest) / 4);
        let start = ahead + 1;
        let far = start + 3 * ahead;
        let mut grid = Grid::new(open, way[start]);
        let far_ones = shop.dice.sample(way.len() - far, shop.targets - 2).map(|at| far + at);
        far_ones.chain([0, start + ahead]).for_each(|at| grid.set(way[at], Cell::Target));
        grid
    })
}

fn unreachable(shop: &mut Workshop) -> Grid {
    let Fence { open, inside, outside } = Fence::build(shop, 1, shop.targets);
    let mut grid = Grid::new(open, shop.dice.cell(&outside));
    shop.scatter_up_to(1, &mut grid, inside);
    let region = grid.region();
    shop.scatter_up_to(shop.targets, &mut grid, region);
    shop.scatter(grid, outside)
}

/// The most seconds that we know of within the contest's limits: 477. It is a tree whose branches
/// are all walked twice but one, found by simulated annealing.
const LONGEST_KNOWN: [&[u8; 20]; 20] = [
    b"...##...#...##...#x.",
    b".#.#..#.#.#.#..#.##.",
    b".#...#..#.#.#x#..#..",
    b"..###..#..#..#..#..#",
    b"#.##..#..#..#..#..#x",
    b"..#..#..#..#..#..#..",
    b"x#..#..#..#..#..#..#",
    b"#..#..#..#..#..#..#x",
    b"..#..#..#..#..#..#..",
    b".#..#..#..#..#..#..#",
    b".#x#..#..#..#..#..#x",
    b"..#..#..#..#..#..#..",
    b"#...#..#..#..#..#..#",
    b".Y##..#..#..#..#..#x",
    b".#...#..#..#..#..#..",
    b"...##..#..#..#..#..#",
    b".##...#..#..#..##.##",
    b"....##..#..#..###...",
    b".###...##.##.#...##.",
    b".....#.........#....",
];

/// At other sizes it is a corridor with a crate at each end, one half of which is walked twice.
fn longest(shop: &mut Workshop) -> Grid {
    shop.turned(|shop| {
        if shop.size == Size::new(20, 20) && shop.targets >= 8 {
            let grid = longest_known();
            let floor = grid.floor_bits();
            return shop.scatter(grid, floor);
        }
        let (open, way) = longest_corridor(shop.size);
        let way: Vec<Point> = way.points().collect();
        let start = if shop.targets > 1 { way.len() / 2 } else { 0 };
        let mut grid = Grid::new(open.clone(), way[start]);
        grid.set(way[0], Cell::Target);
        grid.set(way[way.len() - 1], Cell::Target);
        shop.scatter(grid, open)
    })
}

fn longest_known() -> Grid {
    let symbol = |at: Point| LONGEST_KNOWN[at.y][at.x];
    let start = points(20, 20).find(|&at| symbol(at) == b'Y').unwrap_or_default();
    Grid::from_fn(20, 20, start, |at| match symbol(at) {
        b'#' => Cell::Wall,
        b'x' => Cell::Target,
        _ => Cell::Floor,
    })
}
