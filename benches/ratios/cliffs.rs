//! Shapes that are aimed at a tuned solver's wrong guesses, and the hardest of gridmill's families.

use std::fs;

use anyhow::Result;
use gridmill::{Cell, Grid, Point, Problem};
use twox_hash::XxHash3_64;

use crate::harness::Harness;
use crate::solving::compare;

/// A map is named this often, up to about this many bytes, so that starting the process counts
/// little.
const MOST_REPEATS: usize = 400;
const MOST_BYTES: usize = 30_000_000;

/// A grid of Bomb man is repeated in one file, up to this many cells.
const CELLS_A_FILE: usize = 50 * 256 * 256;

const TERRAINS: [&str; 6] = ["noise", "percolation", "braided", "caves", "rooms", "serpentine"];

/// Its name, width, height and start, and each cell's symbol: `#` a wall, `*` a target, `.` floor.
struct Cliff(&'static str, usize, usize, (usize, usize), fn(usize, usize) -> char);

const MAPS: [Cliff; 14] = [
    Cliff("sealed-start", 1000, 1000, (0, 0), |x, y| match x.max(y) {
        100 => '#',
        101.. if one_in(1100, x, y) => '*',
        _ => '.',
    }),
    Cliff("tied-ring", 1000, 1000, (500, 500), |x, y| {
        symbol(x.abs_diff(500) + y.abs_diff(500) == 499, false)
    }),
    Cliff("diamond-field", 1000, 1000, (0, 0), |x, y| symbol(x + y > 1500, false)),
    Cliff("wide-corridors", 1000, 1000, (0, 0), |x, y| {
        symbol((x, y) == (998, 500), x % 4 == 3 && y != [999, 0][x / 4 % 2])
    }),
    Cliff("diagonal-corridors", 1000, 1000, (0, 0), |x, y| {
        let is_closed = if (x + y) / 6 % 2 == 1 { x > 1 && y < 998 } else { y > 1 && x < 998 };
        symbol((x, y) == (999, 999), (x + y) % 6 == 5 && is_closed)
    }),
    Cliff("thin-serpentine", 3, 16_384, (0, 0), |x, y| {
        symbol((x, y) == (1, 16_382), y % 2 == 1 && x != [2, 0][y / 2 % 2])
    }),
    Cliff("next-door", 1000, 1000, (500, 500), |x, y| symbol((x, y) == (501, 500), false)),
    Cliff("detour", 1000, 1000, (500, 0), |x, y| symbol((x, y) == (502, 0), x == 501 && y < 999)),
    Cliff("ladder", 1000, 1000, (0, 0), |x, y| {
        let is_open =
            y % 2 == 0 || y % 4 == 1 && x % 2 == 0 || y % 4 == 3 && x == [998, 0][y / 4 % 2];
        symbol((x, y) == (500, 996), !is_open)
    }),
    Cliff("comb", 1000, 1000, (0, 0), |x, y| symbol((x, y) == (0, 998), x < 999 && y % 2 == 1)),
    // The search stays in the lanes, while a sample of the map mostly sees the noise below them.
    Cliff("lanes-over-noise", 1000, 1000, (0, 0), |x, y| {
        let is_wall = match y {
            ..119 => y % 4 == 3 && x != [999, 0][y / 4 % 2],
            119 => false,
            120 => true,
            _ => one_in(2, x, y),
        };
        symbol((x, y) == (0, 119), is_wall)
    }),
    // The sweep nearly keeps up in the wide lanes, and fails in the last tenth.
    Cliff("wide-then-narrow", 1000, 1000, (0, 0), |x, y| {
        let period = if x < 900 { 20 } else { 2 };
        symbol((x, y) == (998, 500), x % period == period - 1 && y != [999, 0][x / period % 2])
    }),
    // Here the cost of each file outweighs the search.
    Cliff("tiny-sealed", 32, 32, (0, 0), |x, y| symbol((x, y) == (31, 31), x.max(y) == 4)),
    Cliff("one-column", 1, 16_384, (0, 0), |_, y| symbol(y == 16_383, false)),
];

const BOMB_GRIDS: [Cliff; 7] = [
    Cliff("staircase", 256, 256, (0, 0), |x, y| {
        let is_open = matches!(x + y, 254 | 255) || x + y < 255 && (y == 0 || x % 2 == 0);
        symbol((x, y) == (0, 255), !is_open)
    }),
    Cliff("large-one-crate", 256, 256, (0, 0), |x, y| {
        symbol((x, y) == (40, 30), x.min(y) > 0 && one_in(5, x, y))
    }),
    Cliff("near-crates", 256, 256, (0, 0), |x, y| symbol(x == 2 && y < 3, false)),
    // Two bombs end these, while the distances are measured over a whole grid of the contest's
    // size.
    Cliff("near-clusters", 20, 20, (9, 9), |x, y| two_clusters(x, y, 14)),
    Cliff("clusters-apart", 20, 20, (9, 9), |x, y| two_clusters(x, y, 18)),
    // The gates look like one cluster, but each search between them goes around the wall.
    Cliff("split-cluster", 64, 64, (1, 2), |x, y| {
        symbol(matches!((x, y), (1 | 3, 1 | 3) | (0 | 4, 2)), x == 2 && y < 63)
    }),
    Cliff("corner-pairs", 256, 256, (0, 0), |x, y| {
        symbol(matches!((x, y), (2 | 4, 2) | (251 | 253, 253)), false)
    }),
];

fn symbol(is_target: bool, is_wall: bool) -> char {
    match (is_target, is_wall) {
        (true, _) => '*',
        (_, true) => '#',
        _ => '.',
    }
}

/// Four crates around the start at (9, 9), and four more at the end of a passage to its right.
fn two_clusters(x: usize, y: usize, second_x: usize) -> char {
    let is_crate = [9, second_x].iter().any(|&middle| x.abs_diff(middle) + y.abs_diff(9) == 1);
    symbol(is_crate, y != 9 && (y.abs_diff(9) == 1 && x > 8 || one_in(4, x, y)))
}

fn one_in(count: u64, x: usize, y: usize) -> bool {
    XxHash3_64::oneshot_with_seed(y as u64, &x.to_le_bytes()).is_multiple_of(count)
}

pub fn cliffs(harness: &Harness) -> Result<()> {
    for (problem, baseline, cliffs, is_one_file) in [
        ("crafting-mines", "crafting_mines", &MAPS[..], false),
        ("bomb-man", "bomb_man", &BOMB_GRIDS[..], true),
    ] {
        let names: Vec<_> = cliffs.iter().map(|cliff| cliff.0).collect();
        compare(harness, &format!("{problem}, cliffs"), baseline, &names, |name| {
            let Cliff(_, width, height, (x, y), symbol) =
                cliffs[names.iter().take_while(|&&it| it != name).count()];
            let cell = |at: Point| match symbol(at.x, at.y) {
                '*' => Cell::Target,
                '#' => Cell::Wall,
                _ => Cell::Floor,
            };
            let grid = Grid::build(width, height, Point { x, y }, cell)?;
            let cases = if is_one_file { CELLS_A_FILE / (width * height) } else { 1 };
            let input = Problem::named(problem)?.input(&vec![grid; cases]);
            let file = harness.folder.join(format!("{name}.in"));
            fs::write(&file, &input)?;
            let repeats = if cases == 1 { MOST_REPEATS.min(MOST_BYTES / input.len()) } else { 1 };
            Ok((vec![file; repeats], repeats * cases))
        })?;
    }
    Ok(())
}

/// The families of `gridmill gen`: maps of the contest's size, and large grids with two crates.
pub fn own_families(harness: &Harness) -> Result<()> {
    let generated = |problem: &str, family: &str, options: &str| {
        let arguments = format!("{problem} --family {family} {options}");
        harness.generated(&format!("{problem}-{family}"), &arguments)
    };
    compare(
        harness,
        "crafting-mines, gen",
        "crafting_mines",
        &[&TERRAINS[..], &["longest", "decoy"]].concat(),
        |family| Ok((generated("crafting-mines", family, "--size 1000x1000 --files 30")?, 30)),
    )?;
    compare(harness, "bomb-man, gen, 128x128", "bomb_man", &TERRAINS, |family| {
        Ok((generated("bomb-man", family, "--size 128x128 --targets 2 --cases-per-file 200")?, 200))
    })?;
    Ok(())
}
