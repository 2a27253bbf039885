//! An exact search under rules that differ from the real ones.

use std::collections::VecDeque;

use crate::grid::{Direction, Grid, Point, set_bits};
use crate::problem::Answer;
use crate::problem::bomb_man::work::WorkMeter;
use crate::support::deadline::TimeUp;

const MAX_STATES: u128 = 1 << 24;
const WORK_PER_STATE: usize = 10;
const WORK_PER_PLACE: usize = 1000;

/// A version of the rules, as someone might have understood them. Rubble is the cell of a destroyed
/// crate.
#[derive(Clone, Copy)]
pub(super) struct Misreading {
    pub(super) enters_crates: bool,
    pub(super) enters_rubble: bool,
    pub(super) enters_start: bool,
    /// Whether the last cell of a row counts as a neighbour of the first cell of the next.
    pub(super) wraps: bool,
    pub(super) bombs_on_rubble: bool,
    pub(super) takes_one_crate: bool,
    pub(super) bomb_seconds: usize,
    pub(super) blast: Blast,
}

/// The real rules, from which each mistake differs in a field or two.
pub(super) const RIGHT: Misreading = Misreading {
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
pub(super) enum Blast {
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
pub(super) fn play(grid: &Grid, readings: impl IntoIterator<Item = Misreading>) -> Vec<Answer> {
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
