//! Dijkstra's search over the junctions of a maze, with eight corridors being walked at once.
//!
//! # The idea
//!
//! Once its short dead ends are gone (see [`lattice`]), a maze is long corridors between few
//! junctions. Following a corridor is a chain of loads in which each has to wait for the one
//! before. So eight *walkers* follow eight corridors in step, and the processor overlaps their
//! waiting.
//!
//! A walker is one word, and a step is one addition from a table, with no branch and no store:
//!
//! ```text
//!    walker   [ node: 27 bits | distance: 29 bits | the direction back: 8 bits ]
//!    code     [ special | down | right | left | up | 0 | 0 ]        one byte for each node
//!
//!    walker += table[code of its node + direction back]
//! ```
//!
//! The table has zero for any node that is not plain corridor, so a walker that gets to a junction
//! stays there. After every 16 steps those walkers hand in their distances, and are replaced by the
//! nearest corridors that wait in a heap.
//!
//! # Why it is right
//!
//! No shortest route to a diamond enters a dead end that holds neither the start nor a diamond.
//! Walkers arrive out of order, so a junction sends out new ones whenever it is reached by a
//! shorter route. When no walker is left that is as near as the best diamond, every junction that
//! near has its true distance, and every diamond that near has been seen from a node on it or
//! beside it.

mod lattice;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch};

use super::crawl::Crawl;
use super::search::{Candidate, Search, Shortcut, Work, answer_of};
use crate::grid::{Direction, Grid, set_bits};
use crate::problem::{Answer, Solver};
use lattice::{FIRST_EXIT, Lattice, SPECIAL};

const WALKERS: usize = 8;
const STEPS_AT_ONCE: usize = 16;

/// Where the fields of a walker begin.
const DISTANCE_SHIFT: u32 = 8;
const NODE_SHIFT: u32 = 37;

/// A walker that has nothing to do waits on node 0.
const IDLE: u64 = 0;

/// The cost of 16 steps of all walkers, and of one arrival with its visits to the heap.
const STEPS_WORK: Work = 80;
const ARRIVAL_WORK: Work = 30;

/// A maze that the textbook search finishes with less work than this is quicker to crawl through.
const MIN_SET_UP_WORK: Work = 5000;

/// The solver of this name, which leaves any map but a lattice with few loops to [`Crawl`].
pub(super) fn solver(simd_level: Level) -> Box<dyn Solver> {
    let mut walkers = Walkers::solver(simd_level);
    let mut crawl = Crawl::solver(simd_level);
    Box::new(move |grid: &Grid| match Walkers::applies_to(grid) {
        true => walkers.solve(grid),
        false => crawl.solve(grid),
    })
}

pub(super) struct Walkers {
    simd_level: Level,
    lattice: Lattice,
    /// By a node's code plus the direction back: what a step adds to a walker.
    steps: [u64; 256],
    /// By direction: what a step adds to a walker whose direction back is zero.
    first_steps: [u64; 4],
    walkers: [u64; WALKERS],
    /// The distance at which each walker set out.
    set_out_at: [u32; WALKERS],
    /// The walkers that have yet to set out, rotated so that the distance is in the highest bits.
    waiting: BinaryHeap<Reverse<u64>>,
    /// For each stop: the least distance found, and the length of that route's last corridor.
    arrivals: Vec<(u32, u32)>,
    best: Option<Candidate>,
    work: Work,
}

impl Search for Walkers {
    const BITS_A_CELL: usize = 6;

    fn new(simd_level: Level) -> Self {
        let steps = [0; 256];
        Self {
            simd_level,
            lattice: Default::default(),
            steps,
            first_steps: Default::default(),
            walkers: Default::default(),
            set_out_at: Default::default(),
            waiting: Default::default(),
            arrivals: Default::default(),
            best: None,
            work: 0,
        }
    }

    fn begin(&mut self, grid: &Grid) {
        let origin = lattice::origin(grid).unwrap_or_default();
        dispatch!(self.simd_level, simd => self.lattice.build(simd, grid, origin));
        self.first_steps = Direction::ALL.map(|direction| {
            let moved = (self.lattice.offset(direction) as u64) << NODE_SHIFT;
            moved | 2 << DISTANCE_SHIFT | direction.opposite() as u64
        });
        for back in 0..4 {
            for onward in (0..4).filter(|&onward| onward != back) {
                let code = (1 << back | 1 << onward) << FIRST_EXIT;
                self.steps[code + back] = self.first_steps[onward].wrapping_sub(back as u64);
            }
        }
        self.arrivals.clear();
        self.arrivals.resize(self.lattice.stop_count(), (u32::MAX, 0));
        self.waiting.clear();
        self.walkers = [IDLE; WALKERS];
        self.best = None;
        self.work = 0;
        for (node, distance) in self.lattice.nodes_at(grid, grid.start()) {
            self.arrive(
                grid,
                (node as u64) << NODE_SHIFT | (distance as u64) << DISTANCE_SHIFT,
                0,
                0,
            );
        }
    }

    fn run(&mut self, grid: &Grid, budget: Work) -> Option<Answer> {
        let stop = self.work + budget;
        dispatch!(self.simd_level, _simd => {
            let mut idle = (0..WALKERS).fold(0, |idle, i| idle | u64::from(self.walkers[i] == IDLE) << i);
            while self.work <= stop {
                for index in set_bits(idle) {
                    let Some(Reverse(rotated)) = self.waiting.pop() else { break };
                    self.walkers[index] = rotated.rotate_left(NODE_SHIFT);
                    self.set_out_at[index] = distance(self.walkers[index]) - 2;
                    idle ^= 1 << index;
                }
                if idle.count_ones() as usize == WALKERS {
                    return Some(answer_of(self.best));
                }
                let ended = self.walk() & !idle;
                for index in set_bits(ended) {
                    let walker = std::mem::replace(&mut self.walkers[index], IDLE);
                    if distance(walker) <= self.farthest_of_use() {
                        self.arrive(grid, walker, self.set_out_at[index], 1 << (walker as u8));
                    }
                }
                idle |= ended;
                self.work += STEPS_WORK + ARRIVAL_WORK * ended.count_ones() as usize;
            }
            None
        })
    }
}

impl Shortcut for Walkers {
    fn set_up_work(grid: &Grid) -> Work {
        let words = grid.height().div_ceil(2) * (grid.width() / 128 + 2);
        (12 * words + 20 * grid.target_count()).max(MIN_SET_UP_WORK)
    }

    fn applies_to(grid: &Grid) -> bool {
        lattice::origin(grid).is_some_and(|origin| lattice::has_few_loops(grid, origin))
    }

    fn trial_work(grid: &Grid) -> Work {
        grid.area() / 32 + 1000
    }

    fn work(&self) -> Work {
        self.work
    }

    /// No route that is still to be found is shorter than that of the nearest walker. So the stops
    /// up to there are settled, and their last corridors are different cells within the answer.
    fn proven_cells(&mut self) -> usize {
        let waiting = self.waiting.peek().map(|rotated| rotated.0.rotate_left(NODE_SHIFT));
        let live = self.walkers.into_iter().filter(|&walker| walker != IDLE).chain(waiting);
        let settled = live.map(distance).min().unwrap_or(0).min(self.farthest_of_use());
        let lengths = self
            .arrivals
            .iter()
            .map(|&(distance, length)| if distance <= settled { length } else { 0 });
        self.work += self.arrivals.len() / 2;
        lengths.sum::<u32>().max(settled) as usize
    }
}

impl Walkers {
    /// Moves all walkers on. Returns a bit for each that has come to a stop or is too far to
    /// matter.
    #[inline(always)]
    fn walk(&mut self) -> u64 {
        let codes = self.lattice.codes();
        let steps = &self.steps;
        let step = |walker: u64| steps[usize::from(codes[node(walker)] ^ walker as u8)];
        let mut walkers = self.walkers;
        for _ in 1..STEPS_AT_ONCE {
            for walker in &mut walkers {
                *walker = walker.wrapping_add(step(*walker));
            }
        }
        let mut ended = 0;
        let farthest = self.farthest_of_use();
        for (index, walker) in walkers.into_iter().enumerate() {
            let last = step(walker);
            self.walkers[index] = walker.wrapping_add(last);
            ended |= u64::from((last == 0) | (distance(walker) > farthest)) << index;
        }
        ended
    }

    /// Takes in a walker that stands on a stop. If no shorter route to there is known, it looks for
    /// diamonds and sends new walkers through all exits but the `entrance`.
    #[inline(always)]
    fn arrive(&mut self, grid: &Grid, walker: u64, set_out_at: u32, entrance: u8) {
        let node = node(walker);
        let distance = distance(walker);
        let arrival = &mut self.arrivals[self.lattice.stop_index(node)];
        if distance >= arrival.0 {
            return;
        }
        *arrival = (distance, distance - set_out_at);
        let code = self.lattice.codes()[node];
        if code & SPECIAL != 0 {
            let point = self.lattice.point(node);
            let diamonds =
                point.neighbours().into_iter().chain([point]).filter(|&at| grid.is_target(at));
            let found = diamonds.map(|at| (distance as usize + at.manhattan(point), at));
            self.best = found.chain(self.best).min();
        }
        for exit in set_bits(u64::from(code >> FIRST_EXIT & 0b1111 & !entrance)) {
            let next = (walker & !0xFF).wrapping_add(self.first_steps[exit]);
            self.waiting.push(Reverse(next.rotate_right(NODE_SHIFT)));
        }
    }

    #[inline(always)]
    fn farthest_of_use(&self) -> u32 {
        self.best.map_or(u32::MAX, |(blocks, _)| blocks as u32)
    }
}

#[inline(always)]
fn node(walker: u64) -> usize {
    (walker >> NODE_SHIFT) as usize
}

#[inline(always)]
fn distance(walker: u64) -> u32 {
    ((walker & ((1 << NODE_SHIFT) - 1)) >> DISTANCE_SHIFT) as u32
}
