//! The distances between all sites with the gates closed, by breadth-first searches.
//!
//! # One search for the four sites of a lone crate
//!
//! A grid is coloured like a chessboard, so a site is exactly one step nearer to any cell than its
//! crate is, or one step farther. It is nearer if a shortest route from the crate begins on its
//! side. So the search starts at the crate, and each cell collects those sides from its neighbours:
//!
//! ```text
//!     a cell's byte    down right left up | . . | is a site | not yet queued
//! ```
//!
//! # Routes that are left out
//!
//! A gate can always be crossed for the price of one bomb. A detour that takes as long as that is
//! of no use, since the bomb only destroys more. So a search crosses gates after a wait of two
//! seconds, and passes no sides through them. A site that is reached without sides gets
//! [`NO_ROUTE`], and no search wanders the whole grid to look for a route that is not needed.
//!
//! # Why it takes linear time
//!
//! A search queues a cell once, so it is linear on every grid. Better, it stays near the start
//! when the best tour does. Distances are symmetric, so the search from `a` stops once it has found
//! the sites `b` that are farther from the start than `a`. Any tour visits both crates, which takes
//! at least `start..a` plus `a..b` seconds, give or take a few for each crate. The textbook search
//! therefore walks every cell that ours does, in the states that follow a bomb at `a`. A search out
//! of this order is given up once it has cost twice as much as the latest search in order.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use super::{CrateLayout, neighbours};
use crate::grid::low_bits;
use crate::problem::bomb_man::solvers::work::{BOMB_SECONDS, WorkMeter};
use crate::support::deadline::TimeUp;
use crate::support::memory;

pub(crate) const NO_ROUTE: u32 = u32::MAX;

const UNQUEUED: u8 = 1;
const SITE: u8 = 2;
const FIRST_SIDE: u8 = 0x10;
const SIDES: u8 = 0xF0;

const WORK_PER_CELL: usize = 4;

/// A route may begin or end on a gate, but passes through none.
#[derive(Default)]
pub(crate) struct Distances {
    /// A row for each site and then one for the start, with a column for each site.
    matrix: Vec<u32>,
    /// What the latest search found at each site.
    arrivals: Vec<Arrival>,
    /// Whether each site's row and column are complete.
    is_measured: Vec<bool>,
    /// The cells that are yet to be searched from, each with its distance from the start.
    origins: Vec<(u32, Origin)>,
    queue: Vec<u32>,
    /// How many cells the latest search queued.
    queued: usize,
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    distance: u32,
    /// The sides of the origin on which shortest routes without a gate begin.
    sides: u8,
    /// How often the site has come out of the queue. A gate goes back in while it is bombed.
    visits: u8,
}

#[derive(Clone, Copy)]
enum Origin {
    Site(usize),
    LoneCrate(usize),
}

impl Distances {
    /// The distances from the site `from` to every site. The start comes after the last site.
    #[inline]
    pub(crate) fn row(&self, from: usize) -> &[u32] {
        &self.matrix[from * self.arrivals.len()..][..self.arrivals.len()]
    }

    /// Measures `layout`, whose floor it leaves marked. False if some crate is out of reach.
    pub(crate) fn measure(
        &mut self,
        layout: &mut CrateLayout,
        work: &mut WorkMeter,
    ) -> Result<bool, TimeUp> {
        let count = layout.sites.len();
        layout.sites.iter().for_each(|site| layout.floor.open[site.cell] = SITE | UNQUEUED);
        let longest_queue = layout.floor.open.len() + usize::from(BOMB_SECONDS) * count;
        memory::zeroed_at_least(&mut self.queue, longest_queue);
        self.is_measured.clear();
        self.is_measured.resize(count, false);
        if !self.search(layout, layout.floor.start, usize::MAX, work)? {
            return Ok(false);
        }
        self.matrix.resize(count * count, 0);
        self.matrix.truncate(count * count);
        self.matrix.extend(self.arrivals.iter().map(|arrival| arrival.route_length()));

        self.list_origins(layout);
        while let Some((_, origin)) = self.origins.pop() {
            self.measure_from(layout, origin, usize::MAX, work)?;
            if let Origin::Site(_) = origin {
                self.measure_lone_crates_early(layout, work)?;
            }
        }
        Ok(true)
    }

    /// Gates have many sites, and each would search all the way to the distant lone crates. So
    /// those search first, for as long as none takes over twice as long as the latest search.
    fn measure_lone_crates_early(
        &mut self,
        layout: &mut CrateLayout,
        work: &mut WorkMeter,
    ) -> Result<(), TimeUp> {
        let max_cells = 2 * self.queued;
        let is_lone = |(_, origin): &(u32, Origin)| matches!(origin, Origin::LoneCrate(_));
        while let Some(index) = self.origins.iter().rposition(is_lone)
            && self.measure_from(layout, self.origins[index].1, max_cells, work)?
        {
            self.origins.remove(index);
        }
        Ok(())
    }

    /// Measures the sites that `origin` covers. False if that would take more than `max_cells`.
    fn measure_from(
        &mut self,
        layout: &mut CrateLayout,
        origin: Origin,
        max_cells: usize,
        work: &mut WorkMeter,
    ) -> Result<bool, TimeUp> {
        let cell = match origin {
            Origin::Site(site) => layout.sites[site].cell,
            Origin::LoneCrate(cell) => cell,
        };
        if !self.search(layout, cell, max_cells, work)? {
            return Ok(false);
        }
        if let Origin::Site(site) = origin {
            self.record(site, Arrival::route_length);
            return Ok(true);
        }
        for (side, beside) in layout.floor.neighbours(cell).into_iter().enumerate() {
            if let Some(site) = layout.site_at(beside).filter(|&site| site >= layout.gate_count()) {
                self.record(site, |arrival| arrival.route_length_from(side));
            }
        }
        Ok(true)
    }

    /// Lists the origins that cover all sites, with the nearest to the start at the end.
    fn list_origins(&mut self, layout: &CrateLayout) {
        let distance = |site: usize| self.arrivals[site].distance;
        let lone = layout.crates[..layout.lone_count].iter();
        let is_uncovered = |&site: &usize| {
            site < layout.gate_count()
                || layout.sites[site].blast & low_bits(layout.lone_count) == 0
        };
        let others = (0..layout.sites.len()).filter(is_uncovered);
        self.origins.clear();
        self.origins
            .extend(lone.map(|it| (distance(it.sites[0].into()), Origin::LoneCrate(it.cell))));
        self.origins.extend(others.map(|site| (distance(site), Origin::Site(site))));
        self.origins.sort_by_key(|&(distance, _)| Reverse(distance));
    }

    /// Fills what is missing of the row and the column of `site`.
    fn record(&mut self, site: usize, length: impl Fn(Arrival) -> u32) {
        let count = self.arrivals.len();
        for other in (0..count).filter(|&other| !self.is_measured[other]) {
            let length = length(self.arrivals[other]);
            self.matrix[site * count + other] = length;
            self.matrix[other * count + site] = length;
        }
        self.is_measured[site] = true;
    }

    /// Searches until it has reached every site that is not yet measured. False if it cannot, or
    /// not within `max_cells`.
    fn search(
        &mut self,
        layout: &mut CrateLayout,
        origin: usize,
        max_cells: usize,
        work: &mut WorkMeter,
    ) -> Result<bool, TimeUp> {
        self.arrivals.clear();
        self.arrivals.resize(layout.sites.len(), Arrival::default());
        let is_wanted = |site: usize| usize::from(!self.is_measured[site]);
        let mut missing: usize = (0..layout.sites.len()).map(is_wanted).sum();
        missing -= layout.site_at(origin).map_or(0, is_wanted);

        let gates = layout.gate_count();
        let stride = layout.floor.stride;
        let cells = &mut layout.floor.open[..];
        let queue = &mut self.queue[..];
        cells[origin] &= SITE;
        queue[0] = origin as u32;
        let mut tail = 1;
        for (side, next) in neighbours(origin, stride).into_iter().enumerate() {
            if cells[next] & UNQUEUED != 0 {
                cells[next] = cells[next] & SITE | FIRST_SIDE << side;
                queue[tail] = next as u32;
                tail += 1;
            }
        }

        let mut head = 1;
        let mut ring_end = tail;
        let mut distance = 1;
        while head < tail.min(max_cells) && missing > 0 {
            let cell = queue[head] as usize;
            let own = cells[cell];
            let around = neighbours(cell, stride).map(|next| cells[next]);
            let mut sides = around.into_iter().fold(own, |all, next| all | next) & SIDES;
            let mut must_wait = false;
            if own & SITE != 0 {
                let site = usize::from(layout.site_numbers[cell]) - 1;
                let arrival = &mut self.arrivals[site];
                if arrival.visits == 0 {
                    arrival.distance = distance;
                    arrival.sides = sides;
                    missing -= is_wanted(site);
                }
                arrival.visits += 1;
                if site < gates {
                    sides = 0;
                    must_wait = arrival.visits <= BOMB_SECONDS;
                }
            }
            cells[cell] = own & SITE | sides;
            if must_wait {
                queue[tail] = cell as u32;
                tail += 1;
            } else {
                // Every neighbour is written, and the tail moves past only the new ones. That
                // spares a branch on the walls, which cannot be predicted.
                for (next, byte) in neighbours(cell, stride).into_iter().zip(around) {
                    queue[tail] = next as u32;
                    tail += usize::from(byte & UNQUEUED);
                    cells[next] = byte & !UNQUEUED;
                }
            }
            head += 1;
            distance += u32::from(head == ring_end);
            ring_end = select_unpredictable(head == ring_end, tail, ring_end);
        }
        for &cell in &queue[..tail] {
            cells[cell as usize] = cells[cell as usize] & SITE | UNQUEUED;
        }
        self.queued = tail;
        work.add(WORK_PER_CELL * tail)?;
        Ok(missing == 0)
    }
}

impl Arrival {
    fn route_length(self) -> u32 {
        if self.sides != 0 || self.distance == 0 { self.distance } else { NO_ROUTE }
    }

    /// The same from the origin's neighbour on `side`.
    fn route_length_from(self, side: usize) -> u32 {
        let is_nearer = self.sides & FIRST_SIDE << side != 0;
        if is_nearer { self.distance - 1 } else { self.route_length().saturating_add(1) }
    }
}
