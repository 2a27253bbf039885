//! Every solver against `reference`, and every plan against the rules.

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Problem;
use crate::generate::{Extent, Generator, Shape};
use crate::grid::{Bitmap, Cell, Grid, Point};
use crate::problem::{Answer, REFERENCE};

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
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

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
    for (problem, long_side) in Problem::all().zip([256, 330]) {
        for (side, least) in [(24, 255), (long_side, 65_535)] {
            let shape = Shape::default().family("longest").size(side, side).targets(6);
            let answers = assert_conform(problem, &generated(problem, &shape, 2, Extent::Full));
            assert!(answers.iter().all(|answer| answer.cost() > Some(least)), "{answers:?}");
        }
    }
}

#[test]
fn auto_takes_twenty_crates() {
    let problem = Problem::named("bomb-man").unwrap();
    let grid = Grid::sketch(&format!("@{}", "x".repeat(20)));
    assert_eq!(problem.solver("auto").unwrap().solve(&grid).unwrap().cost(), Some(59));
    let refusal = problem.solver(REFERENCE).unwrap().solve(&grid).unwrap_err();
    assert!(refusal.to_string().contains("limit of 2^28"));
}
