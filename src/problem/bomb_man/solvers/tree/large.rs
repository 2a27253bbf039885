//! Measures a tree of any size by one breadth-first search, which gives up at the first loop.
//!
//! A loop that is farther from the start than the formula's answer cannot be part of a better
//! tour, so the search stops at that distance.

use std::hint::select_unpredictable;

use super::tour_seconds;
use crate::grid::Grid;
use crate::problem::Answer;
use crate::problem::bomb_man::solvers::layout::{Floor, neighbours};
use crate::support::memory;

// The bits of a cell's byte. The sum of four bytes counts the queued cells in its high half.
const UNQUEUED: u8 = 1;
const CRATE: u8 = 2;
const QUEUED: u8 = 0x10;

/// Replaces the parent of an entry that lies on the route to a site, once it has been counted.
const COUNTED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct TreeSearch {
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
        let (cells, queue, stride) = (&mut floor.open[..], &mut queue[..], floor.stride);
        floor.crates.iter().for_each(|&cell| cells[cell] |= CRATE);
        (cells[floor.start], queue[0]) = (QUEUED, [floor.start as u32, COUNTED]);

        let (mut head, mut tail, mut ring_end, mut distance) = (0, 1, 1, 0);
        let (mut missing, mut seconds) = (floor.crates.len(), u32::MAX);
        while head < tail && distance < seconds {
            let [cell, parent] = queue[head];
            let mut around = 0;
            for next in neighbours(cell as usize, stride) {
                let (byte, is_new) = (cells[next], cells[next] & UNQUEUED);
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
    let (open, is_square) = (grid.open_bits(), |both: u64| both & both >> 1 != 0);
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
