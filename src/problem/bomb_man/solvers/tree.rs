//! The answer by formula, where exactly one route leads to each cell.
//!
//! # The idea
//!
//! A crate in a tree can be approached only from the start's side, so the site of its bomb is
//! fixed. The best walk goes out and back along each branch that leads to a site, except that it
//! ends at the farthest one:
//!
//! ```text
//!     x.Y...x       the routes to the 3 sites cover 5 steps, and the farthest is 3 away:
//!     ###.###       2 * 5 - 3 steps and 3 bombs make 13 seconds
//!     ###x###
//! ```
//!
//! # Why it is right
//!
//! Every walk must visit every site, and a depth-first walk visits a site before the cells behind
//! its crates.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch};

use super::layout::{Cells, Floor, is_small, neighbours};
use super::work::BOMB_SECONDS;
use crate::grid::{Bitmap, Grid};
use crate::problem::Answer;
use crate::support::memory;

pub(super) struct TreeFormula {
    level: Level,
    large: TreeSearch,
}

impl TreeFormula {
    pub(super) fn on(level: Level) -> Self {
        Self { level, large: TreeSearch::default() }
    }

    /// The answer for a grid with crates, unless a loop may matter.
    pub(super) fn answer(&mut self, grid: &Grid) -> Option<Answer> {
        if is_small(grid) {
            small_tree_seconds(self.level, grid).map(|seconds| Answer::of_cost(Some(seconds)))
        } else {
            self.large.answer(grid)
        }
    }
}

/// The formula, from the steps that the routes to all sites cover and those to the farthest.
#[inline(always)]
fn tour_seconds(covered: u32, farthest: u32, sites: u32) -> u32 {
    2 * covered - farthest + u32::from(BOMB_SECONDS) * sites
}

/// The answer for a small grid with crates, if the routes to them form one tree.
///
/// Peeling off the dead ends leaves the routes to the crates, and one flood over those finds the
/// sites and the distance. What the peeling leaves is a tree if the flood reaches all of it, and it
/// has one pair of neighbours fewer than cells.
fn small_tree_seconds(level: Level, grid: &Grid) -> Option<u32> {
    dispatch!(level, simd => {
        if has_pairs_of_a_tree(grid.open_bits()) { measure(simd, grid) } else { None }
    })
}

/// Whether there is one pair of open neighbours fewer than open cells. This quick test rules out
/// nearly all grids that are not trees.
#[inline(always)]
fn has_pairs_of_a_tree(open: &Bitmap) -> bool {
    let mut cells = 0;
    let mut pairs = 0;
    let mut above = 0;
    for &row in open.words() {
        cells += row.count_ones();
        pairs += (row & row >> 1).count_ones() + (row & above).count_ones();
        above = row;
    }
    pairs + 1 == cells
}

#[inline(always)]
fn measure<S: Simd>(simd: S, grid: &Grid) -> Option<u32> {
    let [start, crates, open] = Cells::of_grid(simd, grid);
    let none = Cells::of(simd, &[]);
    let routes = open.without_dead_ends(crates | start);

    // Rings of equal distance, gathered by that distance modulo 4.
    let mut rings = [none; 4];
    let mut ring = start;
    let mut unreached = routes ^ start;
    let mut passed = 0;
    while !ring.is_empty() {
        for gathered in &mut rings {
            *gathered = *gathered | ring;
            passed += u32::from(!ring.is_empty());
            ring = ring.neighbours() & unreached;
            unreached = unreached ^ ring;
        }
    }
    let mut sites = none;
    let mut on_a_route = none;
    for (index, &ring) in rings.iter().enumerate() {
        sites = sites | ring & (rings[(index + 1) % 4] & crates).neighbours();
        on_a_route = on_a_route | ring & rings[(index + 1) % 4].neighbours();
    }
    // The last ring holds only crates, and their sites are one step nearer.
    (unreached.is_empty() && routes.pairs() + 1 == routes.count())
        .then(|| tour_seconds(on_a_route.count() - 1, passed - 2, sites.count()))
}

// The bits of a cell's byte. The sum of four bytes counts the queued cells in its high half.
const UNQUEUED: u8 = 1;
const CRATE: u8 = 2;
const QUEUED: u8 = 0x10;

/// Replaces the parent of an entry that lies on the route to a site, once it has been counted.
const COUNTED: u32 = u32::MAX;

/// Measures a tree of any size by one breadth-first search, which gives up at the first loop.
///
/// A loop that is farther from the start than the formula's answer cannot be part of a better
/// tour, so the search stops at that distance.
#[derive(Default)]
struct TreeSearch {
    floor: Floor,
    /// Each cell, with the place of its parent in this queue.
    queue: Vec<[u32; 2]>,
    /// The places of the sites in the queue, in rising order.
    sites: Vec<u32>,
}

impl TreeSearch {
    pub(super) fn answer(&mut self, grid: &Grid) -> Option<Answer> {
        let Self { floor, queue, sites } = self;
        if has_open_square(grid) {
            return None;
        }
        floor.load(grid);
        memory::zeroed_at_least(queue, floor.open.len());
        sites.clear();
        let cells = &mut floor.open[..];
        let queue = &mut queue[..];
        let stride = floor.stride;
        floor.crates.iter().for_each(|&cell| cells[cell] |= CRATE);
        cells[floor.start] = QUEUED;
        queue[0] = [floor.start as u32, COUNTED];

        let mut head = 0;
        let mut tail = 1;
        let mut ring_end = 1;
        let mut distance = 0;
        let mut missing = floor.crates.len();
        let mut seconds = u32::MAX;
        while head < tail && distance < seconds {
            let [cell, parent] = queue[head];
            let mut around = 0;
            for next in neighbours(cell as usize, stride) {
                let byte = cells[next];
                let is_new = cells[next] & UNQUEUED;
                around += byte;
                queue[tail] = [next as u32, head as u32];
                tail += usize::from(is_new);
                cells[next] = byte + is_new * (QUEUED - UNQUEUED);
            }
            if around >= 2 * QUEUED {
                return None;
            }
            if cells[cell as usize] & CRATE != 0 {
                sites.push(parent);
                missing -= 1;
                if missing == 0 {
                    sites.dedup();
                    seconds = tour_seconds(cover(queue, sites), distance - 1, sites.len() as u32);
                }
            }
            head += 1;
            distance += u32::from(head == ring_end);
            ring_end = select_unpredictable(head == ring_end, tail, ring_end);
        }
        Some(Answer::of_cost((missing == 0).then_some(seconds)))
    }
}

/// Whether the start's row and the next (or the last two) hold a loop of four cells. This quick
/// look spares most open grids the search.
fn has_open_square(grid: &Grid) -> bool {
    let y = (grid.start().y + 1).min(grid.height() - 1);
    let open = grid.open_bits();
    let is_square = |both: u64| both & both >> 1 != 0;
    y > 0 && open.row(y - 1).iter().zip(open.row(y)).any(|(upper, lower)| is_square(upper & lower))
}

/// How many steps the routes from the start to `sites` cover together.
fn cover(queue: &mut [[u32; 2]], sites: &[u32]) -> u32 {
    let mut steps = 0;
    for &site in sites {
        let mut place = site as usize;
        while queue[place][1] != COUNTED {
            place = std::mem::replace(&mut queue[place][1], COUNTED) as usize;
            steps += 1;
        }
    }
    steps
}
