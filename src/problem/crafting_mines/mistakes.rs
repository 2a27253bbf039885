//! The ways people get Crafting Mines wrong.

use std::cmp::Reverse;

use super::plan::nearest_diamonds;
use crate::grid::{Bfs, Direction, Grid, Point};
use crate::problem::rules::Rules;
use crate::problem::{Answer, Mistake};

pub(super) const ALL: &[Mistake] = &[
    Mistake::in_solving(
        "row-first",
        "prints the row before the column, as the statement says; the samples have the column \
         first",
        |_, right| vec![row_first(right)],
    ),
    Mistake::in_printing(
        "capital-luck",
        "prints 'No Luck!', as the statement says; the samples have 'No luck!' (Kattis's default \
         validator ignores letter case and accepts it, as --ignore-case does)",
        |_, _, answer| output(answer).replace("luck", "Luck"),
    ),
    Mistake::in_solving(
        "counts-from-one",
        "counts columns and rows from 1, as the statement suggests; the samples count from 0",
        |grid, right| {
            // Some also take the header's start to count from 1.
            let moved = flood(grid, grid.start().shifted(-1, -1), Point::neighbours);
            vec![from_one(right), from_one(moved)]
        },
    ),
    Mistake::in_solving(
        "ties-topmost",
        "breaks a tie by the topmost diamond; the leftmost comes first",
        |grid, _| vec![choose(grid, |at| (at.y, at.x))],
    ),
    Mistake::in_solving(
        "ties-first-found",
        "breaks a tie by whichever diamond its search finds first",
        first_found,
    ),
    Mistake::in_solving(
        "ties-lowest",
        "breaks a tie within a column by the lowest diamond, not the topmost",
        |grid, _| vec![choose(grid, |at| (at.x, Reverse(at.y)))],
    ),
    Mistake::in_solving(
        "straight-line",
        "chooses the diamond that is nearest as the crow flies, whatever is in the way",
        straight_line,
    ),
    Mistake::in_solving(
        "diamond-not-counted",
        "leaves the diamond's own block out of the count",
        |_, right| vec![adjusted(right, |at, cost| (at, cost - 1))],
    ),
    Mistake::in_solving("start-counted", "counts the start's cell as a block", |_, right| {
        vec![adjusted(right, |at, cost| (at, cost + 1))]
    }),
    Mistake::in_solving("diagonal-moves", "moves diagonally too", |grid, _| {
        vec![flood(grid, grid.start(), Point::square)]
    }),
    Mistake::in_solving(
        "rows-wrap",
        "steps from the end of a row to the beginning of the next, as in one flat array",
        |grid, _| vec![flood(grid, grid.start(), |at| grid.neighbours_by_index(at))],
    ),
    Mistake::in_solving(
        "border-ignored",
        "never enters the first row and column, or never the last: a bound is off by one",
        |grid, _| {
            let right = grid.width() - 1;
            let bottom = grid.height() - 1;
            let avoiding = |(x, y)| {
                let inner = move |next: &Point| next.x != x && next.y != y;
                flood(grid, grid.start(), |at| at.neighbours().into_iter().filter(inner))
            };
            [(0, 0), (right, bottom)].map(avoiding).into()
        },
    ),
    Mistake::in_solving(
        "16-bit-count",
        "counts blocks in 16 bits, which overflow past 32,767 or 65,535",
        |_, right| vec![adjusted(right, |at, cost| (at, cost % (1 << 16))); 2],
    )
    .printing(|variant, _, answer| match answer {
        Answer::Solved { cost, target: Some(Point { x, y }) } if variant == 1 => {
            format!("{x} {y} Blocks: {}", cost as i16)
        }
        _ => output(answer),
    }),
    Mistake::in_solving(
        "ties-packed",
        "breaks a tie by one number, such as 100 * x + y, whose factor is too small",
        |grid, _| {
            [100, 256, 512].map(|factor| choose(grid, |at| (factor * at.x + at.y, at.x))).into()
        },
    ),
    Mistake::in_solving(
        "literal-statement",
        "follows the statement in two or all of: row first, counting from 1, and 'No Luck!'",
        |_, right| {
            let swapped = row_first(right);
            let both = from_one(row_first(right));
            vec![both, both, swapped, from_one(right)]
        },
    )
    .printing(|variant, _, answer| {
        output(answer).replace("luck", if variant > 0 { "Luck" } else { "luck" })
    })
    .blend(),
];

fn output(answer: Answer) -> String {
    let mut text = Vec::new();
    super::CraftingMines.write_answer(1, answer, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn row_first(answer: Answer) -> Answer {
    adjusted(answer, |at, cost| (Point::new(at.y, at.x), cost))
}

fn from_one(answer: Answer) -> Answer {
    adjusted(answer, |at, cost| (at.shifted(1, 1), cost))
}

fn adjusted(answer: Answer, change: impl Fn(Point, usize) -> (Point, usize)) -> Answer {
    let changed = answer.target().zip(answer.cost()).map(|(at, cost)| change(at, cost as usize));
    changed.map_or(Answer::Unreachable, |(at, cost)| Answer::at(at, cost))
}

/// The nearest diamond, with ties going to the least `rank`.
fn choose<R: Ord>(grid: &Grid, rank: impl Fn(&Point) -> R) -> Answer {
    let (bfs, diamonds) = nearest_diamonds(grid);
    let chosen = diamonds.into_iter().min_by_key(rank);
    chosen.map_or(Answer::Unreachable, |at| Answer::at(at, bfs.distance()))
}

fn first_found(grid: &Grid, right: Answer) -> Vec<Answer> {
    let has_tie = nearest_diamonds(grid).1.len() > 1;
    let first_in = |order| {
        let mut bfs = Bfs::new(grid.open_bits(), grid.start()).in_order(order);
        Answer::at(bfs.nearest(|cell| grid.is_target(cell))[0], bfs.distance())
    };
    Direction::orders().map(|order| if has_tie { first_in(order) } else { right }).collect()
}

/// By Manhattan or Euclidean distance; among all diamonds or those in reach; counting the blocks
/// as the crow flies or by path.
fn straight_line(grid: &Grid, _: Answer) -> Vec<Answer> {
    let start = grid.start();
    let region = grid.region();
    let squared = |at: Point| at.x.abs_diff(start.x).pow(2) + at.y.abs_diff(start.y).pow(2);
    let by_path = |diamond| {
        let mut bfs = Bfs::new(grid.open_bits(), start);
        let reached = bfs.nearest(|cell| cell == diamond).pop();
        reached.map(|at| Answer::at(at, bfs.distance()))
    };
    let mut answers = Vec::new();
    for is_euclidean in [false, true] {
        for in_reach in [false, true] {
            let rank =
                |&at: &Point| (if is_euclidean { squared(at) } else { at.manhattan(start) }, at);
            let chosen = grid.targets().filter(|&at| !in_reach || region.get(at)).min_by_key(rank);
            answers.push(chosen.map(|at| Answer::at(at, at.manhattan(start))));
            answers.push(chosen.and_then(by_path));
        }
    }
    answers.into_iter().map(|answer| answer.unwrap_or(Answer::Unreachable)).collect()
}

/// The right search, but from `start` and with other `moves`.
fn flood<M: IntoIterator<Item = Point>>(
    grid: &Grid,
    start: Point,
    moves: impl Fn(Point) -> M,
) -> Answer {
    let mut unvisited = grid.open_bits().clone();
    unvisited.set(start, false);
    let mut ring = vec![start];
    let mut blocks = 0;
    while !ring.is_empty() {
        if let Some(&diamond) = ring.iter().filter(|&&at| grid.is_target(at)).min() {
            return Answer::at(diamond, blocks);
        }
        for next in std::mem::take(&mut ring).into_iter().flat_map(&moves) {
            ring.extend(unvisited.get(next).then_some(next));
            unvisited.set(next, false);
        }
        blocks += 1;
    }
    Answer::Unreachable
}
