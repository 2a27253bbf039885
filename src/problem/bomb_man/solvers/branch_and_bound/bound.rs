//! The lower bound: the cheapest relaxed walk from each departure, for each number of credits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8};

use super::distances::{BOMB, INFINITE, LANES, SiteGraph, Walk};
use super::legs::Legs;
use super::memories::{Memories, pack, unpack};
use crate::grid::{low_bits, set_bits};
use crate::problem::bomb_man::solvers::layout::subsets;
use crate::problem::bomb_man::solvers::work::MAX_CRATES;
use crate::problem::bomb_man::solvers::work::WorkMeter;
use crate::support::deadline::TimeUp;

/// A site has at most four crates beside it, and so this many subsets of them.
const MAX_CREDITS: usize = 16;

pub(super) struct Bound<'a> {
    pub(super) graph: &'a SiteGraph,
    memories: &'a Memories,
    legs: Legs,
    /// In ticks, for each crate.
    multipliers: [i32; MAX_CRATES],
    /// For each site and packed subset of its crates, a bomb's cost less their multipliers.
    bomb_costs: Vec<[i32; MAX_CREDITS]>,
    /// A layer for each number of credits, with the cheapest walk from each departure.
    departures: Vec<i32>,
    layer_size: usize,
    /// The cheapest walk from each arrival, for the layer that is being filled.
    arrivals: Vec<i32>,
    /// A row for each number of credits, with the cheapest arrival at each site.
    best_arrivals: Vec<i32>,
}

impl<'a> Bound<'a> {
    /// The most memory that a bound with these memories can take.
    pub(super) fn most_bytes(graph: &SiteGraph, memories: &Memories) -> usize {
        let costs = (graph.crate_count + MAX_CREDITS) * memories.entries();
        costs * size_of::<i32>() + Legs::most_bytes(graph, memories)
    }

    /// A bound that has yet to be [filled](Self::fill).
    pub(super) fn new(
        graph: &'a SiteGraph,
        memories: &'a Memories,
        work: &mut WorkMeter,
    ) -> Result<Self, TimeUp> {
        let legs = Legs::new(graph, memories, work)?;
        let layers = graph.crate_count + 1;
        let layer_size = memories.entries();
        Ok(Self {
            multipliers: [0; MAX_CRATES],
            bomb_costs: vec![[0; MAX_CREDITS]; graph.site_count],
            departures: vec![0; layers * layer_size],
            layer_size,
            arrivals: vec![0; legs.arrivals(graph.start()).end],
            best_arrivals: vec![INFINITE; layers * graph.stride],
            graph,
            memories,
            legs,
        })
    }

    /// The sum of the multipliers of `crates`.
    #[inline]
    pub(super) fn price(&self, crates: u64) -> i32 {
        set_bits(crates).map(|bit| self.multipliers[bit]).sum()
    }

    /// With the price of `standing`, a lower bound on what remains after a bomb at `site`.
    #[inline]
    pub(super) fn after_bomb(&self, site: usize, standing: u64) -> i32 {
        let departure = self.legs.departures(site).start + pack(!standing, self.memories.of(site));
        self.departures[standing.count_ones() as usize * self.layer_size + departure]
    }

    /// The same just before a bomb at each site, whichever `count` crates stand.
    #[inline]
    pub(super) fn before_bomb(&self, count: usize) -> &[i32] {
        &self.best_arrivals[count * self.graph.stride..][..self.graph.stride]
    }

    /// Computes the bound for `multipliers`, and returns its value for the whole tour.
    pub(super) fn fill(
        &mut self,
        level: Level,
        multipliers: [i32; MAX_CRATES],
        work: &mut WorkMeter,
    ) -> Result<i32, TimeUp> {
        self.multipliers = multipliers;
        for (costs, &blast) in self.bomb_costs.iter_mut().zip(&self.graph.blast) {
            costs[0] = BOMB;
            for (place, bit) in set_bits(blast).enumerate() {
                (0..1 << place)
                    .for_each(|rest| costs[rest | 1 << place] = costs[rest] - multipliers[bit]);
            }
        }
        for credits in 1..=self.graph.crate_count {
            let steps = dispatch!(level, simd => {
                let cheapest = self.fill_arrivals(simd, credits);
                self.fill_departures(simd, credits, cheapest)
            });
            work.add(steps + self.layer_size + self.arrivals.len() / 4)?;
        }
        let all = low_bits(self.graph.crate_count);
        let start = self.legs.departures(self.graph.start()).start;
        Ok(self.departures[self.graph.crate_count * self.layer_size + start] + self.price(all))
    }

    /// Returns the cheapest of them.
    #[inline(always)]
    fn fill_arrivals<S: Simd>(&mut self, simd: S, credits: usize) -> i32 {
        let mut cheapest = INFINITE;
        for (site, bomb_costs) in self.bomb_costs.iter().enumerate() {
            let departures = self.legs.departures(site);
            let (blocks, _) = self.arrivals[self.legs.arrivals(site)].as_chunks_mut::<LANES>();
            let size = departures.len() / LANES;
            let all = (1 << self.graph.blast[site].count_ones()) - 1;
            for (allowed, &bomb_cost) in (1..).zip(&bomb_costs[1..all + 1]) {
                let (smaller, rest) = blocks.split_at_mut((allowed - 1) * size);
                let block = &mut rest[..size];
                // The bomb is credited with all that is allowed, or with what a smaller set allows.
                match credits.checked_sub(usize::count_ones(allowed) as usize) {
                    Some(left) => {
                        let layer = &self.departures[left * self.layer_size..];
                        for (arrival, onward) in
                            block.iter_mut().zip(layer[departures.clone()].as_chunks().0)
                        {
                            *arrival = (i32x8::load_array_ref(simd, onward) + bomb_cost).to_array();
                        }
                    }
                    None => block.fill([INFINITE; LANES]),
                }
                for subset in
                    set_bits(allowed as u64).map(|place| allowed ^ 1 << place).filter(|&it| it != 0)
                {
                    keep_least(simd, block, &smaller[(subset - 1) * size..]);
                }
            }
            if all > 0 {
                let best = blocks[(all - 1) * size][0];
                self.best_arrivals[credits * self.graph.stride + site] = best;
                cheapest = cheapest.min(best);
            }
        }
        cheapest
    }

    /// Returns the work that the legs took.
    #[inline(always)]
    fn fill_departures<S: Simd>(&mut self, simd: S, credits: usize, cheapest: i32) -> usize {
        let layer = &mut self.departures[credits * self.layer_size..][..self.layer_size];
        layer.fill(INFINITE);
        let start = self.graph.start();
        let sites = if credits == self.graph.crate_count { start..start + 1 } else { 0..start };
        let arrivals = &self.arrivals[..];
        let mut steps = 0;
        for site in sites.clone() {
            let departures = &mut layer[self.legs.departures(site)];
            // The departure that remembers everything is the dearest, so a leg that cannot beat
            // it improves none.
            let mut dearest = INFINITE;
            for leg in self.legs.from(site) {
                if leg.cost + cheapest >= dearest {
                    break;
                }
                steps += 1;
                if leg.cost + arrivals[leg.best_arrival as usize] < dearest {
                    let links = self.legs.links(leg);
                    for link in links {
                        let departure = &mut departures[link.departure as usize];
                        *departure = (leg.cost + arrivals[link.arrival as usize]).min(*departure);
                    }
                    dearest = departures[departures.len() - 1];
                    steps += 3 + links.len();
                }
            }
        }
        for site in sites {
            spread_to_subsets(simd, layer[self.legs.departures(site)].as_chunks_mut().0);
        }
        steps
    }
}

/// Makes each cost the least of those whose index is a superset of its own: a walk that suits a
/// departure also suits those that remember less.
#[inline(always)]
fn spread_to_subsets<S: Simd>(simd: S, costs: &mut [[i32; LANES]]) {
    for eight in costs.iter_mut() {
        let mut min = i32x8::load_array_ref(simd, eight);
        for bit in [1, 2, 4] {
            let lanes = min.to_array();
            min = min.min(i32x8::from_fn(
                simd,
                #[inline(always)]
                |lane| lanes[lane | bit],
            ));
        }
        *eight = min.to_array();
    }
    for bit in 0..costs.len().ilog2() {
        for pair in costs.chunks_exact_mut(2 << bit) {
            let (without, with) = pair.split_at_mut(1 << bit);
            keep_least(simd, without, with);
        }
    }
}

#[inline(always)]
fn keep_least<S: Simd>(simd: S, costs: &mut [[i32; LANES]], others: &[[i32; LANES]]) {
    for (costs, others) in costs.iter_mut().zip(others) {
        *costs =
            i32x8::load_array_ref(simd, costs).min(i32x8::load_array_ref(simd, others)).to_array();
    }
}

impl Bound<'_> {
    /// The relaxed walk whose cost [`Self::fill`] has returned.
    pub(crate) fn cheapest_walk(&self) -> Walk {
        let mut walk = Walk::new();
        let mut site = self.graph.start();
        let mut remembered = 0;
        let mut credits = self.graph.crate_count;
        while credits > 0
            && let Some((next, memory, credited)) = self.best_bomb(site, remembered, credits)
        {
            walk.push((next, unpack(credited, self.graph.blast[next])));
            site = next;
            remembered = memory;
            credits -= credited.count_ones() as usize;
        }
        walk
    }

    /// The next site of the cheapest walk, with its packed memory and credited crates.
    fn best_bomb(
        &self,
        site: usize,
        remembered: usize,
        credits: usize,
    ) -> Option<(usize, usize, usize)> {
        let cost_from = |site, remembered, credits| {
            self.departures
                [credits * self.layer_size + self.legs.departures(site).start + remembered]
        };
        let wanted = cost_from(site, remembered, credits);
        self.legs.from(site).iter().find_map(|leg| {
            let next = self.legs.site_of_arrival(leg.best_arrival as usize);
            if leg.cost + self.before_bomb(credits)[next] > wanted {
                return None;
            }
            let link = self
                .legs
                .links(leg)
                .iter()
                .rfind(|link| remembered & !link.departure as usize == 0)?;
            let index = link.arrival as usize - self.legs.arrivals(next).start;
            let size = self.legs.departures(next).len();
            let allowed = index / size + 1;
            let memory = index % size;
            subsets(allowed as u64).map(|credited| credited as usize).find_map(|credited| {
                let left = credits.checked_sub(credited.count_ones() as usize)?;
                let cost =
                    leg.cost + self.bomb_costs[next][credited] + cost_from(next, memory, left);
                (credited != 0 && cost == wanted).then_some((next, memory, credited))
            })
        })
    }
}
