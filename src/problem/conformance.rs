//! Differential testing: every solver, on every set of vector instructions that this machine has,
//! against the plainest solver that is fast enough. Every plan is also replayed under the rules.

use std::time::Instant;

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Problem;
use crate::generators::longest_corridor;
use crate::grid::{Bitmap, Cell, Grid, Point, Size};
use crate::problem::{Answer, REFERENCE};
use crate::support::deadline;
use crate::testgen::{Extent, Generator, Shape};

/// The cases that have to be chosen for each problem.
struct HardCases {
    /// A side and a number of targets that make a crowded grid.
    crowded: (usize, usize),
    /// Makes a grid whose answer needs more than 16 bits.
    longest: fn(Problem) -> Grid,
}

/// A new problem fails here until it has its cases, so no test can skip it.
fn hard_cases(problem: Problem) -> HardCases {
    match problem.name() {
        "bomb-man" => HardCases { crowded: (9, 13), longest: |_| four_long_arms() },
        "crafting-mines" => HardCases {
            crowded: (90, 700),
            longest: |problem| {
                let shape = Shape::default().family("longest").size(330, 330);
                generated(problem, &shape, 1, Extent::Full).remove(0)
            },
        },
        other => panic!("the conformance suite has no hard cases for {other}"),
    }
}

/// Every set of vector instructions that this machine can run.
fn simd_levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    levels.sort_by_key(|level| format!("{level:?}"));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// Asserts that all solvers agree, and returns their answers. The solvers are kept between cases,
/// as in a real run, so that anything left over from an earlier case would show.
fn assert_conform(problem: Problem, grids: &[Grid]) -> Vec<Answer> {
    let mut solvers = Vec::new();
    for info in problem.rules().solvers().iter().filter(|info| info.name != REFERENCE) {
        for level in simd_levels() {
            solvers.push((info.name, level, (info.build_on)(level)));
        }
    }
    let check = |grid: &Grid| {
        let right = problem.trusted_answer(grid, 300_000_000).unwrap();
        let input = || problem.input(std::slice::from_ref(grid));
        for (name, level, solver) in &mut solvers {
            let answer = solver.solve(grid);
            assert_eq!(answer, Ok(right), "{name} with {level:?} on\n{:.2000}", input());
        }
        assert_eq!(problem.rules().replayed_answer(grid), Ok(right), "{:.2000}", input());
        right
    };
    grids.iter().map(check).collect()
}

fn generated(problem: Problem, shape: &Shape, count: u64, extent: Extent) -> Vec<Grid> {
    let generator = Generator::new(problem, shape, 11).unwrap();
    (1..=count).map(|number| generator.case_of(number, extent)).collect()
}

/// Thin random grids with lengths around a word's size, made without the project's generators.
fn any_grid(max_targets: usize) -> impl Strategy<Value = Grid> {
    let width = prop::sample::select(vec![1, 2, 3, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 128, 129]);
    (width, 1..=4_usize, any::<bool>(), 0..50_u8).prop_flat_map(
        move |(long, short, is_tall, walls)| {
            let (width, height) = if is_tall { (short, long) } else { (long, short) };
            let point = (0..width, 0..height).prop_map(|(x, y)| Point::new(x, y));
            let cells = prop::collection::vec(0..100_u8, width * height);
            (cells, point.clone(), prop::collection::vec(point, 0..=max_targets)).prop_map(
                move |(cells, start, targets)| {
                    let mut grid = Grid::new(
                        Bitmap::from_fn(width, height, |at| cells[at.y * width + at.x] >= walls),
                        start,
                    );
                    targets.into_iter().for_each(|at| grid.set(at, Cell::Target));
                    grid
                },
            )
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn solvers_agree_on_any_grid(grids in prop::collection::vec(any_grid(4), 2)) {
        for problem in Problem::all() {
            assert_conform(problem, &grids);
        }
    }
}

#[test]
fn solvers_agree_on_every_family() {
    for problem in Problem::all() {
        for (side, count) in [(4, 400), (7, 200), (18, 40), (30, 60), (70, 60), (300, 20)] {
            let grids = generated(problem, &Shape::default(), count, Extent::About(side));
            assert_conform(problem, &grids);
        }
    }
}

#[test]
fn solvers_agree_with_many_targets() {
    for problem in Problem::all() {
        let (side, targets) = hard_cases(problem).crowded;
        let shape = Shape::default().size(side, side).targets(targets);
        assert_conform(problem, &generated(problem, &shape, 16, Extent::Full));
    }
}

#[test]
fn solvers_count_past_8_and_16_bits() {
    for problem in Problem::all() {
        let shape = Shape::default().family("longest").size(24, 24);
        let mut grids = generated(problem, &shape, 2, Extent::Full);
        grids.push((hard_cases(problem).longest)(problem));
        let costs: Vec<_> = assert_conform(problem, &grids).into_iter().map(Answer::cost).collect();
        assert!(costs[0].min(costs[1]) > Some(255) && costs[2] > Some(65_535), "{costs:?}");
    }
}

#[test]
fn solvers_agree_on_large_maps_of_odd_sizes() {
    let problem = Problem::named("crafting-mines").unwrap();
    let shapes = [
        ("noise", 1025, 513),
        ("walled-diamonds", 769, 300),
        ("maze", 515, 771),
        ("spiral", 640, 257),
        ("caves", 16_384, 19),
        ("serpentine", 5, 16_384),
    ];
    let grids = shapes.map(|(family, width, height)| {
        let shape = Shape::default().family(family).size(width, height).targets(2);
        generated(problem, &shape, 1, Extent::Full).remove(0)
    });
    assert_conform(problem, &grids);
}

#[test]
fn solvers_take_the_leftmost_of_a_thousand_tied_diamonds() {
    let problem = Problem::named("crafting-mines").unwrap();
    let start = Point::new(260, 255);
    let ring = |is_wall: fn(Point) -> bool| {
        Grid::from_fn(521, 511, start, |at| match at.manhattan(start) {
            _ if is_wall(at) => Cell::Wall,
            250.. => Cell::Target,
            _ => Cell::Floor,
        })
    };
    // The second map has pillars, and a wall in the place of the first map's answer.
    let grids = [ring(|_| false), ring(|at| at.x % 2 == 1 && at.y % 2 == 0 || at.x < 12)];
    let answers = assert_conform(problem, &grids);
    assert_eq!(answers, [Point::new(10, 255), Point::new(12, 253)].map(|at| Answer::at(at, 250)));

    let shape = Shape::default().family("ties").size(300, 300).targets(150);
    assert_conform(problem, &generated(problem, &shape, 3, Extent::Full));
}

#[test]
fn every_map_solver_stops_at_a_deadline_and_can_be_used_again() {
    let problem = Problem::named("crafting-mines").unwrap();
    let shape = |side| Shape::default().family("longest").size(side, side).targets(1);
    // A search looks at the deadline after a fixed amount of work, which each needs on this map.
    let [long, short] =
        [2000, 40].map(|side| generated(problem, &shape(side), 1, Extent::Full).remove(0));
    let right = problem.solver(REFERENCE).unwrap().solve(&short);
    for name in problem.solvers() {
        let mut solver = problem.solver(name).unwrap();
        let result = deadline::until(Some(Instant::now()), || solver.solve(&long));
        assert!(result.is_err_and(|refusal| refusal.is_time_up()), "{name}");
        assert_eq!(solver.solve(&short), right, "{name}");
    }
}

/// Four corridors that hang from the top row, each with a target at its end.
fn four_long_arms() -> Grid {
    let (_, route) = longest_corridor(Size::new(63, 254));
    let route: Vec<Point> = route.points().collect();
    let mut grid = Grid::from_fn(256, 256, Point::default(), |at| {
        if at.y == 0 || at.y < 4 && at.x % 64 == 0 { Cell::Floor } else { Cell::Wall }
    });
    for left in [0, 64, 128, 192] {
        route.iter().for_each(|at| grid.set(at.shifted(left, 2), Cell::Floor));
        grid.set(route[0].shifted(left, 2), Cell::Target);
    }
    grid
}

#[test]
fn auto_takes_twenty_crates() {
    let problem = Problem::named("bomb-man").unwrap();
    let grid = Grid::sketch(&format!("@{}", "x".repeat(20)));
    assert_eq!(problem.solver("auto").unwrap().solve(&grid).unwrap().cost(), Some(59));
    let refusal = problem.solver(REFERENCE).unwrap().solve(&grid).unwrap_err();
    assert!(refusal.to_string().contains("limit of 2^28"));
}
