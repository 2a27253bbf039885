//! Differential and metamorphic tests of the solvers, on grids that are rich in gates.

use std::ops::RangeInclusive;
use std::time::Instant;

use fearless_simd::Level;

use super::branch_and_bound::BranchAndBound;
use super::dijkstra::Dijkstra;
use crate::generators::StableRng;
use crate::grid::{Cell, Grid, Point, Symmetry};
use crate::problem::bomb_man::plan;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline;

fn solver(name: &str) -> Box<dyn Solver> {
    super::ALL.iter().find(|info| info.name == name).unwrap().build()
}

fn cost(name: &str, grid: &Grid) -> Option<u32> {
    solver(name).solve(grid).unwrap().cost()
}

/// A grid with random walls and up to `crates` crates in reach. Most lie near the one before, so
/// that they form gates and chains and share bombs.
fn random_grid(rng: &mut StableRng, (width, height): (usize, usize), crates: usize) -> Grid {
    let walls = rng.below(4);
    let clustering = rng.below(4);
    let mut last = Point::new(rng.below(width), rng.below(height));
    let mut grid = Grid::from_fn(width, height, last, |_| Cell::Floor);
    for point in grid.points().filter(|_| rng.below(10) < walls) {
        grid.set(point, Cell::Wall);
    }
    let region = grid.region();
    for _ in 0..20 * crates {
        let next = if rng.below(4) < clustering {
            Point::new(
                (last.x + rng.below(5)).wrapping_sub(2),
                (last.y + rng.below(3)).wrapping_sub(1),
            )
        } else {
            Point::new(rng.below(width), rng.below(height))
        };
        if region.get(next) && grid.target_count() < crates {
            grid.set(next, Cell::Target);
            last = next;
        }
    }
    grid
}

fn random_grids(
    count: usize,
    sizes: &[(usize, usize)],
    crates: RangeInclusive<usize>,
) -> Vec<Grid> {
    let mut rng = StableRng::new(1, count as u64);
    let cases = sizes.iter().cycle().zip(crates.cycle()).take(count);
    cases.map(|(&size, crates)| random_grid(&mut rng, size, crates)).collect()
}

/// A corridor with `crates` crates, beside a room that puts a loop at the start.
fn corridor(crates: usize) -> Grid {
    Grid::sketch(&format!("@.{} ..{}", ".x".repeat(crates), "##".repeat(crates)))
}

fn assert_agree(names: &[&str], grids: &[Grid]) {
    let mut solvers: Vec<_> = names.iter().map(|name| solver(name)).collect();
    for grid in grids {
        let answers: Vec<_> = solvers.iter_mut().map(|it| it.solve(grid).unwrap()).collect();
        assert!(answers.iter().all(|&it| it == answers[0]), "{names:?}: {answers:?} on {grid:?}");
    }
}

#[test]
fn the_search_agrees_with_the_table_on_thousands_of_grids() {
    let sizes = [(3, 3), (4, 4), (5, 4), (6, 6), (2, 12), (3, 9), (9, 8)];
    assert_agree(&["held-karp", "branch-and-bound"], &random_grids(4000, &sizes, 2..=9));
}

#[test]
fn the_search_agrees_with_the_table_on_up_to_twenty_crates() {
    let sizes = [(5, 5), (3, 10), (7, 6), (2, 16), (8, 8)];
    let mut grids = random_grids(60, &sizes, 10..=15);
    grids.extend(random_grids(5, &sizes, 16..=20));
    assert_agree(&["held-karp", "branch-and-bound", "auto"], &grids);
}

#[test]
fn distances_on_grids_too_large_to_sweep_agree_with_the_textbook() {
    let grids = random_grids(1000, &[(33, 1), (34, 2), (3, 35), (40, 5), (6, 66)], 1..=6);
    assert_agree(&["dijkstra", "held-karp", "auto"], &grids);
}

#[test]
fn one_crate_takes_the_shortest_route_and_one_bomb() {
    assert_eq!(cost("auto", &Grid::sketch("@x")), Some(2));
    assert_eq!(cost("auto", &Grid::sketch("@#x ...")), Some(5));
    assert_eq!(cost("auto", &Grid::sketch("@#x ..#")), None);
    let grids = random_grids(500, &[(32, 32), (32, 1), (1, 32), (5, 7), (20, 20)], 1..=1);
    assert_agree(&["dijkstra", "auto"], &grids);
}

#[test]
fn dead_ends_that_are_peeled_off_change_no_answer() {
    let mut rng = StableRng::new(2, 0);
    let narrow = |mut grid: Grid| {
        for point in grid.points().filter(|_| rng.below(4) == 0) {
            grid.set(point, if grid.is_target(point) { Cell::Target } else { Cell::Wall });
        }
        grid
    };
    let grids = random_grids(1500, &[(5, 5), (32, 3), (3, 32), (9, 7)], 2..=6);
    assert_agree(&["dijkstra", "held-karp"], &grids.into_iter().map(narrow).collect::<Vec<_>>());
}

#[test]
fn searches_take_over_where_sweeps_do_not_settle() {
    // The route along the diagonal leads toward the start and away from it at every step.
    let staircase = Grid::from_fn(32, 32, Point::new(0, 0), |Point { x, y }| match x + y {
        31 if x == 0 || y == 0 => Cell::Target,
        sum if sum == 30 || sum == 31 || sum < 31 && (y == 0 || x % 2 == 0) => Cell::Floor,
        _ => Cell::Wall,
    });
    assert_agree(&["dijkstra", "held-karp"], &[staircase]);
}

#[test]
fn past_twenty_crates_the_search_agrees_with_the_textbook_on_narrow_grids() {
    let mut compared = 0;
    let mut rng = StableRng::new(1, 0);
    for crates in 21..=63 {
        // A corridor with a niche in some columns, which makes shared bombs and short loops.
        let mut grid = Grid::from_fn(crates + 20, 2, Point::new(rng.below(crates), 0), |at| {
            if at.y == 0 { Cell::Floor } else { Cell::Wall }
        });
        (0..20).for_each(|_| grid.set(Point::new(rng.below(crates + 20), 1), Cell::Floor));
        while grid.target_count() < crates {
            grid.set(rng.cell(grid.open_bits()), Cell::Target);
        }
        if let Some(answer) = Dijkstra::default().solve_within(&grid, 4_000_000).unwrap() {
            assert_eq!(solver("branch-and-bound").solve(&grid), Ok(answer), "{grid:?}");
            compared += 1;
        }
    }
    assert!(compared >= 20, "{compared}");
}

/// Open grids with 21 or 22 crates, and the answers that [`by_every_set`] gives.
const OPEN_GRIDS: [(u32, &str); 4] = [
    (
        77,
        "....x.......... ............x.. ............... ............... ...........x...
         ......x........ ..x............ x.............. ......x........ .x.............
         ...x.....xx.... .....x.x..@..x. .xxx.......x.x. .....x.x.......",
    ),
    (
        91,
        "x...........#.. x...@.......... .............x. ..#x......#.... .x...#......#..
         x...xx..#x..#.. ............... .x.x.#.x#...x.. .#.x...x#...... ...x......#x..#
         x##...#........ ............#.. ...x...#.x#.... ...x..#..#.....",
    ),
    (43, ".xx...@ ..xx..x x.....x xx.x... x.xx.x. x.xx... xxx..x."),
    (
        59,
        "xx......x. .x....x..x ...xx..... x...x.x.xx .......... .......x.x ......xx..
         .x....x..x ........@. .x.....x..",
    ),
];

#[test]
fn past_twenty_crates_the_search_gives_the_known_answers_on_open_grids() {
    for (seconds, sketch) in OPEN_GRIDS {
        assert_eq!(cost("branch-and-bound", &Grid::sketch(sketch)), Some(seconds), "{sketch}");
    }
}

#[test]
#[ignore = "it takes a gigabyte, and minutes without --release"]
fn the_known_answers_on_open_grids_are_right() {
    for (seconds, sketch) in OPEN_GRIDS {
        assert_eq!(by_every_set(&Grid::sketch(sketch)), Some(seconds), "{sketch}");
    }
}

/// The answer by a method that shares nothing with the solvers, for grids of up to 15x14 and tours
/// of under 255 seconds. For each set of destroyed crates it keeps the seconds that are left of 255
/// on each cell, and spreads them over the floor. It takes 256 bytes for each set.
fn by_every_set(grid: &Grid) -> Option<u32> {
    let cell = |at: Point| 16 * (at.y + 1) + at.x;
    let crates: Vec<usize> = grid.targets().map(cell).collect();
    let mut open = [0_u8; 256];
    let mut blasts = [0_usize; 256];
    grid.points().filter(|&at| grid.is_open(at)).for_each(|at| open[cell(at)] = u8::MAX);
    for (bit, &at) in crates.iter().enumerate() {
        [at - 16, at - 1, at + 1, at + 16].into_iter().for_each(|it| blasts[it] |= 1 << bit);
    }
    let sites: Vec<usize> = (0..256).filter(|&at| blasts[at] != 0).collect();
    let mut table = vec![0_u8; 256 << crates.len()];
    let table = table.as_chunks_mut::<256>().0;
    table[0][cell(grid.start())] = u8::MAX;
    for set in 0..table.len() - 1 {
        for (bit, &at) in crates.iter().enumerate() {
            open[at] = if set >> bit & 1 == 1 { u8::MAX } else { 0 };
        }
        let mut left = table[set];
        let mut before = [0; 256];
        while left != before {
            before = left;
            for at in 16..240 {
                let beside =
                    before[at - 16].max(before[at - 1]).max(before[at + 1]).max(before[at + 16]);
                left[at] = before[at].max(beside.saturating_sub(1) & open[at]);
            }
        }
        for &at in sites.iter().filter(|&&at| blasts[at] & !set != 0) {
            let after = &mut table[set | blasts[at]][at];
            *after = left[at].saturating_sub(2).max(*after);
        }
    }
    let most = *table.last()?.iter().max()?;
    (most > 0).then_some(u32::from(u8::MAX - most))
}

#[test]
fn past_twenty_crates_plans_replay_and_turning_changes_nothing() {
    for grid in random_grids(6, &[(12, 12), (7, 7), (4, 20), (40, 9)], 21..=26) {
        let (replayed, _) = plan::replayed(&grid).unwrap();
        for symmetry in Symmetry::ALL {
            assert_eq!(solver("auto").solve(&symmetry.of_grid(&grid)), Ok(replayed), "{grid:?}");
        }
    }
}

#[test]
fn sixty_three_crates_are_solved_and_sixty_four_refused() {
    // The walk to the last site takes 126 steps, and each crate takes a bomb.
    for name in ["auto", "dijkstra", "branch-and-bound"] {
        assert_eq!(cost(name, &corridor(63)), Some(126 + 2 * 63), "{name}");
        let refusal = solver(name).solve(&corridor(64)).unwrap_err();
        assert!(refusal.to_string().contains("63 crates"), "{refusal}");
    }
    assert_eq!(plan::replayed(&corridor(63)).unwrap().0, Answer::of_cost(Some(252)));
    assert!(
        solver("held-karp").solve(&corridor(21)).unwrap_err().to_string().contains("20 crates")
    );
}

#[test]
fn a_refusal_gives_bounds_that_hold_the_answer() {
    let grid = &random_grids(1, &[(16, 16)], 28..=28)[0];
    let refusal = BranchAndBound::on(Level::new()).solve_within(grid, 0).unwrap_err().to_string();
    let bounds = refusal.split_once("the answer is between ").unwrap().1;
    let (lower, upper) = bounds.strip_suffix(" seconds").unwrap().split_once(" and ").unwrap();
    let (lower, upper): (u32, u32) = (lower.parse().unwrap(), upper.parse().unwrap());
    assert!(0 < lower && lower < upper, "{refusal}");
    assert!((lower..=upper).contains(&cost("auto", grid).unwrap()), "{refusal}");
}

#[test]
fn every_solver_stops_at_its_deadline() {
    for (name, crates) in [
        ("reference", 6),
        ("dijkstra", 14),
        ("held-karp", 14),
        ("branch-and-bound", 40),
        ("auto", 40),
    ] {
        let mut grid = Grid::from_fn(20, 20, Point::new(0, 0), |_| Cell::Floor);
        (1..=crates)
            .for_each(|index| grid.set(Point::new(index * 7 % 20, index / 3), Cell::Target));
        let result = deadline::until(Some(Instant::now()), || solver(name).solve(&grid));
        assert!(result.as_ref().is_err_and(BeyondLimits::is_time_up), "{name}: {result:?}");
    }
}
