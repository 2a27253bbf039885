//! Common mistakes in solutions of Bomb man, each as a solver that makes it.

use std::collections::VecDeque;

use super::plan::Game;
use super::solvers::WorkMeter;
use crate::grid::{Bfs, Cell, Direction, Grid, Point, set_bits};
use crate::problem::{Answer, Mistake};
use crate::support::deadline::{self, TimeUp};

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
            let cost = right.cost();
            let wrapped = cost.map(|cost| cost % 256);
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
    let mut game = Game::new(grid);
    let mut seconds = 0;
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

const MAX_STATES: u128 = 1 << 24;
const WORK_PER_STATE: usize = 10;
const WORK_PER_PLACE: usize = 1000;

/// A version of the rules, as someone might have understood them. Rubble is the cell of a destroyed
/// crate.
#[derive(Clone, Copy)]
struct Misreading {
    enters_crates: bool,
    enters_rubble: bool,
    enters_start: bool,
    /// Whether the last cell of a row counts as a neighbour of the first cell of the next.
    wraps: bool,
    bombs_on_rubble: bool,
    takes_one_crate: bool,
    bomb_seconds: usize,
    blast: Blast,
}

/// The real rules, from which each mistake differs in a field or two.
const RIGHT: Misreading = Misreading {
    enters_crates: false,
    enters_rubble: true,
    enters_start: true,
    wraps: false,
    bombs_on_rubble: true,
    takes_one_crate: false,
    bomb_seconds: 2,
    blast: Blast::Neighbours,
};

/// The cells on which a bomb destroys crates.
#[derive(Clone, Copy)]
enum Blast {
    Neighbours,
    OwnCellToo,
    Square,
    /// Up to this many cells in each direction, but not past a wall.
    ToWall(usize),
    ThroughWalls(usize),
}

/// What can be done on one cell. A set of crates has a bit for each.
struct Place {
    /// The cells that can be stepped to, each with the crate on it.
    steps: Vec<(usize, u64)>,
    own_crate: u64,
    blast: u64,
}

/// The answer under each of `readings`. There are none if the case is too large, or if this
/// thread's deadline passes.
fn play(grid: &Grid, readings: impl IntoIterator<Item = Misreading>) -> Vec<Answer> {
    let fits = (grid.area() as u128) << grid.target_count().min(64) <= MAX_STATES;
    let answers = readings.into_iter().filter(|_| fits).map(|reading| reading.search(grid));
    answers.collect::<Result<_, _>>().unwrap_or_default()
}

impl Misreading {
    fn search(self, grid: &Grid) -> Result<Answer, TimeUp> {
        let mut work = WorkMeter::default();
        let places = self.places(grid, &mut work)?;
        let mut settled = vec![false; places.len() << grid.target_count()];
        let first = (grid.index(grid.start()), (1 << grid.target_count()) - 1);
        // The states (cell, standing crates) that are due in this second and the next two.
        let mut due = VecDeque::from([vec![first], Vec::new(), Vec::new()]);
        let mut seconds = 0;
        while due.iter().any(|states| !states.is_empty()) {
            while let Some((cell, standing)) = due[0].pop() {
                if standing == 0 {
                    return Ok(Answer::of_cost(Some(seconds)));
                }
                work.add(WORK_PER_STATE)?;
                if std::mem::replace(&mut settled[standing as usize * places.len() + cell], true) {
                    continue;
                }
                let Place { steps, own_crate, blast } = &places[cell];
                let allowed =
                    steps.iter().filter(|(_, on)| self.enters_crates || standing & on == 0);
                due[1].extend(allowed.map(|&(next, _)| (next, standing)));
                let hit =
                    if self.bombs_on_rubble || *own_crate == 0 { blast & standing } else { 0 };
                let after_bomb = &mut due[self.bomb_seconds];
                match self.takes_one_crate {
                    true => after_bomb.extend(set_bits(hit).map(|bit| (cell, standing ^ 1 << bit))),
                    false => after_bomb.extend((hit != 0).then_some((cell, standing ^ hit))),
                }
            }
            due.rotate_left(1);
            seconds += 1;
        }
        Ok(Answer::Unreachable)
    }

    fn places(self, grid: &Grid, work: &mut WorkMeter) -> Result<Vec<Place>, TimeUp> {
        let crates: Vec<Point> = grid.targets().collect();
        let crate_at = |cell| crates.iter().position(|&at| at == cell).map_or(0, |bit| 1 << bit);
        let can_enter = |&cell: &Point| {
            grid.is_open(cell)
                && (self.enters_rubble || !grid.is_target(cell))
                && (self.enters_start || cell != grid.start())
        };
        let place = |cell| {
            let steps = self.neighbours(grid, cell).into_iter().filter(can_enter);
            Place {
                steps: steps.map(|next| (grid.index(next), crate_at(next))).collect(),
                own_crate: crate_at(cell),
                blast: self.reach(grid, cell).into_iter().fold(0, |all, hit| all | crate_at(hit)),
            }
        };
        grid.points().map(|cell| work.add(WORK_PER_PLACE).map(|()| place(cell))).collect()
    }

    fn neighbours(self, grid: &Grid, cell: Point) -> [Point; 4] {
        if self.wraps { grid.neighbours_by_index(cell) } else { cell.neighbours() }
    }

    fn reach(self, grid: &Grid, site: Point) -> Vec<Point> {
        let rays = |length, through_walls: bool| {
            let ray = move |direction: Direction| {
                let cells = std::iter::successors(Some(site.step(direction)), move |at| {
                    Some(at.step(direction))
                });
                cells.take(length).take_while(move |&at| through_walls || grid.is_open(at))
            };
            Direction::ALL.into_iter().flat_map(ray).collect()
        };
        match self.blast {
            Blast::Neighbours => self.neighbours(grid, site).into(),
            Blast::OwnCellToo => site.neighbours().into_iter().chain([site]).collect(),
            Blast::Square => site.square().collect(),
            Blast::ToWall(length) => rays(length, false),
            Blast::ThroughWalls(length) => rays(length, true),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Generator, Problem, Shape};

    #[test]
    fn the_right_reading_gives_the_right_answers() {
        let problem = Problem::named("bomb-man").unwrap();
        let generator = Generator::new(problem, &Shape::default(), 1).unwrap();
        for grid in (1..200).map(|number| generator.case(number)) {
            assert_eq!(play(&grid, [RIGHT]), [problem.trusted_answer(&grid, 0).unwrap()]);
        }
    }
}
