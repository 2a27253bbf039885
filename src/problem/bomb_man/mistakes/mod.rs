//! Common mistakes in solutions of Bomb man, each as a solver that makes it.

mod misreading;

use super::replay::Game;
use crate::grid::{Bfs, Cell, Direction, Grid, Point};
use crate::problem::{Answer, Mistake};
use crate::support::deadline::{self, TimeUp};
use misreading::{Blast, Misreading, RIGHT, play};

pub(super) const ALL: &[Mistake] = &[
    Mistake::in_solving(
        "rubble-blocks",
        "never walks onto the cell of a destroyed crate",
        |grid, _| play(grid, [Misreading { enters_rubble: false, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "walks-through-crates",
        "walks through crates that still stand",
        |grid, _| {
            let ghost = Misreading { enters_crates: true, ..RIGHT };
            play(grid, [ghost, Misreading { blast: Blast::OwnCellToo, ..ghost }])
        },
    ),
    Mistake::in_solving(
        "nearest-first",
        "always goes for the nearest crate, which is not always the best order",
        |grid, _| {
            let by_search = Direction::orders().map(|order| greedy(grid, order, |_| 0));
            let answers = by_search.chain([greedy(grid, Direction::ALL, |site| grid.index(site))]);
            answers.collect::<Result<_, _>>().unwrap_or_default()
        },
    ),
    Mistake::in_solving("one-crate-a-bomb", "lets a bomb destroy only one crate", |grid, _| {
        play(grid, [Misreading { takes_one_crate: true, ..RIGHT }])
    }),
    Mistake::in_solving(
        "no-bomb-on-rubble",
        "never places a bomb on the cell of a destroyed crate",
        |grid, _| play(grid, [Misreading { bombs_on_rubble: false, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "free-detonation",
        "counts one second for a bomb; placing it and setting it off take one each",
        |grid, _| play(grid, [Misreading { bomb_seconds: 1, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "last-detonation-free",
        "stops the clock when the last bomb is placed, before it is set off",
        |_, right| vec![Answer::of_cost(right.cost().map(|cost| cost.saturating_sub(1)))],
    ),
    Mistake::in_solving(
        "long-blast",
        "lets a blast reach further than the next cell",
        |grid, _| {
            let blasts = [Blast::ToWall(2), Blast::ToWall(usize::MAX), Blast::ThroughWalls(2)];
            play(grid, blasts.map(|blast| Misreading { blast, ..RIGHT }))
        },
    ),
    Mistake::in_solving(
        "diagonal-blast",
        "lets a blast reach the diagonal cells too",
        |grid, _| play(grid, [Misreading { blast: Blast::Square, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "start-blocks",
        "never returns to the start, whose 'Y' is floor",
        |grid, _| play(grid, [Misreading { enters_start: false, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "rows-wrap",
        "steps from the end of a row to the beginning of the next, as in one flat array",
        |grid, _| play(grid, [Misreading { wraps: true, ..RIGHT }]),
    ),
    Mistake::in_solving(
        "8-bit-clock",
        "keeps times in 8 bits, which overflow past 127 or 255",
        |_, right| {
            let (cost, wrapped) = (right.cost(), right.cost().map(|cost| cost % 256));
            [wrapped, wrapped, cost.filter(|&cost| cost < 255)].map(Answer::of_cost).into()
        },
    )
    .printing(|variant, case, answer| {
        output(case, answer, |cost| if variant == 1 { (cost as i8).into() } else { cost.into() })
    }),
    Mistake::in_solving(
        "no-crates-impossible",
        "prints -1 when there is no crate, not 0",
        |_, right| vec![Answer::of_cost(right.cost().filter(|&cost| cost > 0))],
    ),
    Mistake::in_printing(
        "cases-from-zero",
        "numbers the cases from 0, not 1",
        |_, case, answer| output(case - 1, answer, i64::from),
    ),
    Mistake::in_solving(
        "small-infinity",
        "takes 400 seconds, a step for each cell, to mean never",
        |_, right| vec![Answer::of_cost(right.cost().filter(|&cost| cost < 400))],
    ),
];

fn output(case: u64, answer: Answer, shown: impl Fn(u32) -> i64) -> String {
    format!("Case #{case}: {}", answer.cost().map_or(-1, shown))
}

/// Bombs again and again from the nearest cell beside a crate. Ties go to the least `rank`, and
/// then to the first that a search in this `order` finds.
fn greedy(
    grid: &Grid,
    order: [Direction; 4],
    rank: impl Fn(Point) -> usize,
) -> Result<Answer, TimeUp> {
    let (mut game, mut seconds) = (Game::new(grid), 0);
    while game.grid.target_count() > 0 {
        deadline::check()?;
        let mut bfs = Bfs::new(&game.grid.floor_bits(), game.at).in_order(order);
        let sites = bfs.nearest(|site| site.neighbours().iter().any(|&at| game.grid.is_target(at)));
        let Some(site) = sites.into_iter().min_by_key(|&site| rank(site)) else {
            return Ok(Answer::Unreachable);
        };
        game.blast(site).into_iter().for_each(|cell| game.grid.set(cell, Cell::Floor));
        game.at = site;
        seconds += bfs.distance() as u32 + 2;
    }
    Ok(Answer::of_cost(Some(seconds)))
}
