//! Every solver against `reference`, and every plan against the rules.

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Problem;
use crate::generators::{Size, longest_corridor};
use crate::grid::{Bitmap, Cell, Grid, Point};
use crate::problem::{Answer, REFERENCE};
use crate::testgen::{Extent, Generator, Shape};

/// Asserts that all agree, with the best vector instructions, the usual ones and none.
/// The solvers are kept between cases, as in a real run.
fn assert_conform(problem: Problem, grids: &[Grid]) -> Vec<Answer> {
    let listed = problem.rules().solvers().iter().filter(|info| info.name != REFERENCE);
    let levels = [Level::new(), Level::baseline(), Level::fallback()];
    let mut solvers: Vec<_> = listed.flat_map(|info| levels.map(info.build_on)).collect();
    let check = |grid: &Grid| {
        let right = problem.trusted_answer(grid, 300_000_000).unwrap();
        let input = || problem.input(std::slice::from_ref(grid));
        for (index, solver) in solvers.iter_mut().enumerate() {
            assert_eq!(solver.solve(grid), Ok(right), "solver {index} on\n{:.2000}", input());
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

/// Grids that owe nothing to the generators.
fn any_grid(most_targets: usize) -> impl Strategy<Value = Grid> {
    let width = prop::sample::select(vec![1, 2, 3, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 128, 129]);
    (width, 1..=4_usize, any::<bool>(), 0..50_u8).prop_flat_map(
        move |(long, short, is_tall, walls)| {
            let (width, height) = if is_tall { (short, long) } else { (long, short) };
            let point = (0..width, 0..height).prop_map(|(x, y)| Point::new(x, y));
            let cells = prop::collection::vec(0..100_u8, width * height);
            (cells, point.clone(), prop::collection::vec(point, 0..=most_targets)).prop_map(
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
        for (side, count) in [(4, 400), (7, 200), (18, 40), (70, 60), (300, 20)] {
            assert_conform(
                problem,
                &generated(problem, &Shape::default(), count, Extent::About(side)),
            );
        }
    }
}

#[test]
fn solvers_agree_with_many_targets() {
    for (problem, (side, targets)) in Problem::all().zip([(9, 13), (90, 700)]) {
        assert_conform(
            problem,
            &generated(
                problem,
                &Shape::default().size(side, side).targets(targets),
                16,
                Extent::Full,
            ),
        );
    }
}

#[test]
fn solvers_count_past_8_and_16_bits() {
    for problem in Problem::all() {
        let shape = Shape::default().family("longest").size(24, 24);
        let mut grids = generated(problem, &shape, 2, Extent::Full);
        grids.push(match problem.format().product.side {
            256 => four_long_arms(),
            _ => generated(problem, &shape.size(330, 330), 1, Extent::Full).remove(0),
        });
        let costs: Vec<_> = assert_conform(problem, &grids).into_iter().map(Answer::cost).collect();
        assert!(costs[0].min(costs[1]) > Some(255) && costs[2] > Some(65_535), "{costs:?}");
    }
}

/// Four corridors that hang from the top row, each with a target at its end.
fn four_long_arms() -> Grid {
    let (_, way) = longest_corridor(Size::new(63, 254));
    let way: Vec<Point> = way.points().collect();
    let mut grid = Grid::from_fn(256, 256, Point::default(), |at| {
        if at.y == 0 || at.y < 4 && at.x % 64 == 0 { Cell::Floor } else { Cell::Wall }
    });
    for left in [0, 64, 128, 192] {
        way.iter().for_each(|at| grid.set(at.shifted(left, 2), Cell::Floor));
        grid.set(way[0].shifted(left, 2), Cell::Target);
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
