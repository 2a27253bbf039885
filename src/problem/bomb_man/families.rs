//! Where crates go, and the families that aim at Bomb man's pitfalls.

use crate::generators::{
    Catalogue, Family, Fence, GridBuilder, NEVER, SuiteFile, corridor, corridor_guarantee,
    longest_corridor, maze, maze_cells,
};
use crate::grid::{Bfs, Bitmap, Cell, Grid, Point, Size, points};

pub(super) const CATALOGUE: Catalogue = Catalogue {
    place_pieces,
    families: &[
        Family::new("doors", "crates that block the only route to other crates", doors)
            .with_targets(|size| 2..=maze_cells(size) - 1),
        Family::new("chains", "a corridor packed with crates, one behind the other", chain)
            .with_targets(|size| 2..=corridor_guarantee(size) - 1),
        Family::new("clusters", "crates in groups that one bomb takes", clusters)
            .with_targets(|size| if size.short_side() < 2 { NEVER } else { 2..=size.area() / 2 })
            .with_random_walls(),
        Family::new("greedy-trap", "going for the nearest crate first costs time", greedy_trap)
            .with_targets(|size| 3..=corridor_guarantee(size).saturating_sub(TRAP_FLOOR)),
        Family::new("unreachable", "a crate behind walls", unreachable)
            .with_targets(|size| 1..=Fence::capacity(size))
            .with_random_walls(),
        Family::new("longest", "long corridors that are walked twice, for huge answers", longest)
            .with_targets(|size| 1..=corridor_guarantee(size) - 1),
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
fn place_pieces(builder: &mut GridBuilder, open: Bitmap) -> Grid {
    let (grid, region) = builder.start_in_largest_region(open);
    builder.scatter(grid, region)
}

/// A crate at the far end of a maze, and about half of the others on the route there.
fn doors(builder: &mut GridBuilder) -> Grid {
    let open = maze(&mut builder.rng, builder.size);
    let Point { x, y } = builder.rng.cell(&open);
    let route: Vec<Point> =
        Bfs::route_to_farthest(&open, Point::new(x & !1, y & !1)).points().collect();
    let mut grid = Grid::new(open.clone(), route[0]);
    grid.set(route[route.len() - 1], Cell::Target);
    for index in builder.rng.sample(route.len() - 2, builder.targets / 2) {
        grid.set(route[index + 1], Cell::Target);
    }
    builder.scatter(grid, open)
}

fn chain(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        let (open, route) = corridor(&mut builder.rng, builder.size, builder.targets + 1);
        let first = builder.rng.between(1, route.len() - builder.targets);
        let mut grid = Grid::new(open, route[builder.rng.below(first)]);
        route[first..][..builder.targets].iter().for_each(|&point| grid.set(point, Cell::Target));
        grid
    })
}

fn clusters(builder: &mut GridBuilder) -> Grid {
    let noise = builder.noise();
    let (mut grid, region) = builder.start_in_largest_region(noise);
    let mut sites: Vec<Point> = (0..builder.targets).map(|_| builder.rng.cell(&region)).collect();
    // Two cells beside the start are always to be had.
    sites.push(grid.start());
    for site in sites {
        let is_free = |&cell: &Point| {
            grid.open_bits().contains(cell) && cell != grid.start() && !grid.is_target(cell)
        };
        let free: Vec<Point> = site.neighbours().into_iter().filter(is_free).collect();
        if free.len() >= 2 && grid.is_open(site) {
            let count = builder.rng.between(2, 5).min(builder.targets - grid.target_count());
            builder.rng.sample(free.len(), count).for_each(|at| grid.set(free[at], Cell::Target));
        }
    }
    builder.scatter(grid, region)
}

/// The cells without a crate in the shortest trap.
const TRAP_FLOOR: usize = 7;

/// The nearest crate lies toward the far ones, and the next nearest behind the start:
///
/// ```text
///     x..Y.x...xx        greedy goes right, left, and right again
/// ```
fn greedy_trap(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        let shortest = builder.targets + TRAP_FLOOR;
        let (open, route) = corridor(&mut builder.rng, builder.size, shortest);
        let ahead = 2 + builder.rng.between(0, (route.len() - shortest) / 4);
        let start = ahead + 1;
        let far = start + 3 * ahead;
        let mut grid = Grid::new(open, route[start]);
        let far_ones =
            builder.rng.sample(route.len() - far, builder.targets - 2).map(|at| far + at);
        far_ones.chain([0, start + ahead]).for_each(|at| grid.set(route[at], Cell::Target));
        grid
    })
}

fn unreachable(builder: &mut GridBuilder) -> Grid {
    let Fence { open, inside, outside } = Fence::build(builder, 1, builder.targets);
    let mut grid = Grid::new(open, builder.rng.cell(&outside));
    builder.scatter_up_to(1, &mut grid, inside);
    let region = grid.region();
    builder.scatter_up_to(builder.targets, &mut grid, region);
    builder.scatter(grid, outside)
}

/// The most seconds that we know of within the contest's limits: 477. It is a tree whose branches
/// are all walked twice but one, found by simulated annealing.
const MAX_KNOWN: [&[u8; 20]; 20] = [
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
fn longest(builder: &mut GridBuilder) -> Grid {
    builder.turned(|builder| {
        if builder.size == Size::new(20, 20) && builder.targets >= 8 {
            let grid = longest_known();
            let floor = grid.floor_bits();
            return builder.scatter(grid, floor);
        }
        let (open, route) = longest_corridor(builder.size);
        let route: Vec<Point> = route.points().collect();
        let start = if builder.targets > 1 { route.len() / 2 } else { 0 };
        let mut grid = Grid::new(open.clone(), route[start]);
        grid.set(route[0], Cell::Target);
        grid.set(route[route.len() - 1], Cell::Target);
        builder.scatter(grid, open)
    })
}

fn longest_known() -> Grid {
    let symbol = |at: Point| MAX_KNOWN[at.y][at.x];
    let start = points(20, 20).find(|&at| symbol(at) == b'Y').unwrap_or_default();
    Grid::from_fn(20, 20, start, |at| match symbol(at) {
        b'#' => Cell::Wall,
        b'x' => Cell::Target,
        _ => Cell::Floor,
    })
}
