use std::time::Instant;

use anyhow::Result;

use super::*;
use crate::grid::{Point, Size, SymbolGrid};
use crate::problem::{GridFormat, GridRules};
use crate::support::deadline::{self, TimeUp};
use crate::testgen::repair::repaired;

const SIDES: &str = "rows = [1, 1000]\ncolumns = [1, 1000]\nfloor = '.'\nwall = '#'\n";

fn rules(header: &str, keys: &str) -> GridRules {
    let text = format!("header = '{header}'\n{SIDES}{keys}");
    GridFormat::of(&text).rules
}

/// Shrinks `grids`, and asserts that every candidate keeps the rules.
fn smallest(
    rules: &GridRules,
    grids: Vec<SymbolGrid>,
    fails: impl Fn(&[SymbolGrid]) -> bool,
) -> Vec<SymbolGrid> {
    let mut last = grids.clone();
    let mut test = |candidate: &[SymbolGrid]| {
        assert!(rules.cases.contains(candidate.len()));
        assert!(candidate.iter().all(|grid| rules.check(grid).is_ok()));
        Ok(fails(candidate).then(|| last = candidate.to_vec()).is_some())
    };
    shrink_grids(rules, grids, 0, &mut test).unwrap();
    last
}

#[test]
fn keeps_only_what_the_failure_needs() {
    let rules = rules("{rows} {columns}", "cases = [1, 9]\npieces = { S = 1, x = 'any' }");
    let sketches = |texts: &[&str]| texts.iter().map(|text| SymbolGrid::sketch(text)).collect();

    let has_two = |grids: &[SymbolGrid]| grids.iter().any(|grid| grid.count(b'x') >= 2);
    let grids = smallest(&rules, sketches(&["S.#", "#x..x ..#.. x.S#."]), has_two);
    assert_eq!((grids.len(), grids[0].size().area()), (1, 3));

    let area = |grid: &SymbolGrid| grid.size().area();
    let grows = |grids: &[SymbolGrid]| grids.windows(2).any(|pair| area(&pair[0]) < area(&pair[1]));
    let grids = smallest(&rules, sketches(&["S.x #..", "S#x", "S... x..#", "S"]), grows);
    assert_eq!(grids.iter().map(area).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_large_square_ends_as_a_few_legal_cells_and_small_numbers() {
    let keys = "border = '#'\ncorners.top-left = 'C'\npieces = { S = 1, G = 1 }\n\
                numbers = { A = [1, 1000000], B = [-1000000, -3] }";
    let rules = rules("{rows} {A} {B}", keys);
    let size = Size::new(1000, 1000);
    let walls = (0..size.area()).map(|cell| if cell % 7 == 0 { b'#' } else { b'.' }).collect();
    let anchors = [(b'S', Point::new(20, 900)), (b'G', Point::new(990, 5))];
    let grid =
        repaired(&rules, SymbolGrid::new(size, walls, vec![999_999, -5000]), &anchors).unwrap();

    let grid = smallest(&rules, vec![grid], |grids| grids[0].numbers[0] >= 37).remove(0);
    assert_eq!((grid.size(), &grid.numbers[..]), (Size::new(4, 4), &[37, -3][..]));
}

#[test]
fn a_tie_between_two_long_routes_becomes_a_short_one() {
    let rules = rules("{rows} {columns}", "pieces = { S = 1, x = 2 }");
    let size = Size::new(90, 70);
    let mut grid = SymbolGrid::new(size, vec![b'.'; size.area()], vec![]);
    for (x, y, symbol) in [(20, 30, b'S'), (0, 0, b'x'), (60, 40, b'x')] {
        grid.set(Point::new(x, y), symbol);
    }
    let is_long_tie = |grids: &[SymbolGrid]| {
        let start = grids[0].find(b'S').next().unwrap();
        let distance = |at: Point| at.x.abs_diff(start.x) + at.y.abs_diff(start.y);
        let distances: Vec<_> = grids[0].find(b'x').map(distance).collect();
        distances[0] == distances[1] && distances[0] >= 2
    };
    assert!(smallest(&rules, vec![grid], is_long_tie)[0].size().area() <= 9);
}

#[test]
fn stops_at_the_deadline() {
    let mut never = |_: &[SymbolGrid]| -> Result<bool> { panic!("tried after the deadline") };
    let rules = rules("{rows} {columns}", "");
    let grids = vec![SymbolGrid::sketch("..#")];
    let shrink = || shrink_grids(&rules, grids, 0, &mut never);
    assert!(deadline::until(Some(Instant::now()), shrink).unwrap_err().is::<TimeUp>());
}
