//! The bound on `auto`'s work. Work is counted in steps, so these tests do not depend on a clock.

use super::super::lean_bfs::CELL_WORK;
use super::super::search::answer_of;
use super::*;
use crate::grid::{Bfs, Cell, Point};

const SIDE: usize = 400;
const LAST: usize = SIDE - 1;

/// A map whose start is at the top left. A wall wins over a diamond.
fn map(is_wall: impl Fn(usize, usize) -> bool, is_diamond: impl Fn(usize, usize) -> bool) -> Grid {
    Grid::from_fn(SIDE, SIDE, Point::default(), |Point { x, y }| match () {
        () if is_wall(x, y) => Cell::Wall,
        () if is_diamond(x, y) => Cell::Target,
        () => Cell::Floor,
    })
}

/// The walls of one corridor of `width` that goes down and up.
fn lanes(width: usize, x: usize, y: usize) -> bool {
    x % (width + 1) == width && y != if (x / (width + 1)).is_multiple_of(2) { LAST } else { 0 }
}

fn noise(percent: u64, x: usize, y: usize) -> bool {
    x + y > 4 && twox_hash::XxHash3_64::oneshot(&(x * SIDE + y).to_le_bytes()) % 100 < percent
}

/// The work of `auto` as a share of the textbook's, after checking its answer. The textbook is
/// charged the lowest price for each cell that it visits, and little for laying out the map.
fn relative_work(grid: &Grid) -> f64 {
    let mut distances = Vec::new();
    Bfs::visit_all(grid.open_bits(), grid.start(), |at, distance| distances.push((distance, at)));
    let best = distances.iter().filter(|&&(_, at)| grid.is_target(at)).min();
    let visited = distances.iter().filter(|cell| best.is_none_or(|best| cell.0 <= best.0)).count();

    let mut auto = Portfolio::new(Level::new());
    auto.begin(grid);
    let answer = std::iter::repeat_with(|| auto.run(grid, 10_000)).flatten().next();
    assert_eq!(answer, Some(answer_of(best.copied())));
    auto.work() as f64 / (CELL_WORK * visited + grid.area() / 8) as f64
}

#[test]
fn awkward_maps_cost_little_more_than_the_textbook_search() {
    let far = |x, y| x > LAST - 8 && y == SIDE / 2;
    let maps = [
        ("a diamond beside the start", map(|_, _| false, |x, y| (x, y) == (1, 0))),
        ("a start sealed in among diamonds", map(|x, y| x.max(y) == 40, |x, y| x.max(y) > 40)),
        ("a detour", map(|x, y| x == 1 && y < LAST, |x, y| (x, y) == (2, 0))),
        ("narrow lanes", map(|x, y| lanes(2, x, y), far)),
        ("lanes in which the sweep barely pays", map(|x, y| lanes(14, x, y), far)),
        ("open ground and then lanes", map(|x, y| x > SIDE / 2 && lanes(2, x, y), far)),
        ("a corridor and then open ground", map(|x, y| x < SIDE / 2 && lanes(1, x, y), far)),
        (
            "wide lanes and then narrow ones",
            map(|x, y| lanes(if x < 360 { 19 } else { 1 }, x, y), far),
        ),
        ("a comb", map(|x, y| x % 2 == 1 && y < LAST, far)),
        (
            "noise that the sample never reaches",
            map(|x, y| if x < 60 { lanes(2, x, y) } else { noise(40, x, y) }, |x, _| x == 57),
        ),
    ];
    for (name, grid) in maps {
        let work = relative_work(&grid);
        assert!(work < 2.0, "{name}: {work:.2} times the textbook's work");
    }
}

#[test]
fn easy_maps_cost_a_fraction_of_the_textbook_search() {
    let maps = [
        ("scattered walls", map(|x, y| noise(15, x, y), |x, y| x.min(y) > LAST - 4)),
        ("tied diamonds", map(|_, _| false, |x, y| x + y == LAST)),
        ("a straight corridor", map(|x, y| lanes(1, x, y), |x, _| x == LAST - 1)),
        (
            "a walled-in diamond",
            map(|x, y| x.abs_diff(300).max(y.abs_diff(300)) == 3, |x, y| (x, y) == (300, 300)),
        ),
    ];
    for (name, grid) in maps {
        let work = relative_work(&grid);
        assert!(work < 0.1, "{name}: {work:.2} times the textbook's work");
    }
}

#[test]
fn the_sample_favours_the_search_that_suits_the_terrain() {
    let favourite = |grid: Grid| Sample::of(&grid).favourite();
    let corner = |x, y| (x, y) == (LAST - 1, LAST - 1);
    assert_eq!(favourite(map(|x, y| noise(15, x, y), corner)), Favourite::Sweep);
    assert_eq!(favourite(map(|x, y| x % 2 == 1 && y % 2 == 1, corner)), Favourite::Sweep);
    assert_eq!(favourite(map(|x, y| noise(45, x, y), corner)), Favourite::Crawl);
    assert_eq!(favourite(map(|x, y| lanes(1, x, y), corner)), Favourite::Leap);
    assert_eq!(favourite(map(|x, y| (x + y) % 3 == 2, corner)), Favourite::Leap);
}

#[test]
fn a_wasted_head_start_costs_a_bounded_amount() {
    // Each favourite is caught in lanes that are two cells wide, and the sample sees what is below.
    let terrains: [fn(usize, usize) -> bool; 4] = [
        |x, y| (x + y) % 3 == 2,
        |x, y| noise(10, x, y),
        |x, y| noise(45, x, y),
        |_, y| y % 2 == 1,
    ];
    for is_wall_below in terrains {
        let grid = Grid::from_fn(150, 150, Point::default(), |Point { x, y }| match y {
            ..40 if x % 3 == 2 && y != [39, 0][x / 3 % 2] => Cell::Wall,
            0 if x == 147 => Cell::Target,
            40 => Cell::Wall,
            41.. if is_wall_below(x, y) => Cell::Wall,
            _ => Cell::Floor,
        });
        let work = relative_work(&grid);
        assert!(work < 4.0, "{work:.2} times the textbook's work");
    }
}
