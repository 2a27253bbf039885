//! The legs of the relaxed walks: from a bomb at one site to the next bomb at another.
//!
//! Everything that does not depend on the multipliers is worked out here, once for each choice of
//! memories, as indices into two arrays:
//!
//! ```text
//!   a departure   [site][remembered crates]                        just after a bomb
//!   an arrival    [site][crates it may credit][remembered crates]  just before one
//! ```

use std::ops::Range;

use super::distances::{INFINITE, SiteGraph};
use super::memories::{Memories, pack};
use crate::problem::bomb_man::solvers::layout::subsets;
use crate::problem::bomb_man::solvers::work::WorkMeter;
use crate::support::deadline::TimeUp;

/// The most legs between two sites. Further ones are merged, which only weakens the bound.
const MAX_ALTERNATIVES: usize = 4;

/// Once there are this many links for each departure, further legs forget what the departure
/// remembers. That too only weakens the bound, and it limits the memory.
const MAX_LINKS_PER_DEPARTURE: usize = 48;

pub(super) struct Legs {
    /// Where each site's departures begin, and then where the last site's end.
    departures: Vec<usize>,
    arrivals: Vec<usize>,
    /// The legs from each site, shortest first.
    from: Vec<Vec<Leg>>,
    links: Vec<Link>,
}

pub(super) struct Leg {
    pub(super) cost: i32,
    /// Its arrival if the departure remembers nothing. No other arrival is cheaper.
    pub(super) best_arrival: u32,
    links: Range<u32>,
}

/// The arrival that a leg leads to from one of its site's departures, and from all that remember
/// less. Departures are counted within their site.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) departure: u32,
    pub(super) arrival: u32,
}

/// A route, with the crates that must be gone for the earliest tour to take it.
#[derive(Clone, Copy)]
struct Route {
    cost: i32,
    gone: u64,
}

impl Legs {
    /// The most memory that the legs of `graph` can take.
    pub(super) fn most_bytes(graph: &SiteGraph, memories: &Memories) -> usize {
        let legs = graph.site_count.pow(2) * MAX_ALTERNATIVES.min(1 + graph.gate_count());
        let links = legs + MAX_LINKS_PER_DEPARTURE * memories.entries();
        legs * size_of::<Leg>() + links * size_of::<Link>()
    }

    pub(super) fn new(
        graph: &SiteGraph,
        memories: &Memories,
        work: &mut WorkMeter,
    ) -> Result<Self, TimeUp> {
        let mut departures = vec![0];
        let mut arrivals = vec![0];
        for site in 0..=graph.site_count {
            let entries = 1 << memories.of(site).count_ones();
            departures.push(departures[site] + entries);
            arrivals.push(arrivals[site] + entries * ((1 << graph.blast[site].count_ones()) - 1));
        }
        let mut legs = Self { departures, arrivals, from: Vec::new(), links: Vec::new() };
        let mut routes = Vec::new();
        let mut alternatives = Vec::new();
        for from in 0..=graph.site_count {
            for to in
                (0..graph.site_count).filter(|&to| graph.blast[to] & !graph.gone_after(from) != 0)
            {
                list_routes(graph, from, to, &mut alternatives);
                keep_useful(
                    &mut alternatives,
                    graph.blast[to],
                    memories.of(to),
                    graph.gone_after(from),
                );
                routes.extend(alternatives.drain(..).map(|route| (to, route)));
            }
            routes.sort_by_key(|(_, route)| route.cost);
            let links_before = legs.links.len();
            let linked =
                routes.drain(..).map(|(to, route)| legs.link(graph, memories, from, to, route));
            let linked = linked.collect();
            legs.from.push(linked);
            work.add(
                20 * (legs.links.len() - links_before)
                    + graph.site_count * (30 + graph.gate_count()),
            )?;
        }
        Ok(legs)
    }

    #[inline]
    pub(super) fn departures(&self, site: usize) -> Range<usize> {
        self.departures[site]..self.departures[site + 1]
    }

    #[inline]
    pub(super) fn arrivals(&self, site: usize) -> Range<usize> {
        self.arrivals[site]..self.arrivals[site + 1]
    }

    pub(super) fn site_of_arrival(&self, arrival: usize) -> usize {
        self.arrivals.partition_point(|&first| first <= arrival) - 1
    }

    #[inline]
    pub(super) fn from(&self, site: usize) -> &[Leg] {
        &self.from[site]
    }

    #[inline]
    pub(super) fn links(&self, leg: &Leg) -> &[Link] {
        &self.links[leg.links.start as usize..leg.links.end as usize]
    }

    /// Adds a link for each combination of the crates that matter at both ends.
    fn link(
        &mut self,
        graph: &SiteGraph,
        memories: &Memories,
        from: usize,
        to: usize,
        route: Route,
    ) -> Leg {
        let blast = graph.blast[to];
        let memory = memories.of(to);
        let arrival = |gone: u64| {
            let block = pack(!gone, blast) - 1;
            (self.arrivals[to] + (block << memory.count_ones()) + pack(gone, memory)) as u32
        };
        let has_room =
            self.links.len() < MAX_LINKS_PER_DEPARTURE * self.departures(graph.start()).end;
        let carried = if has_room { memories.of(from) & (memory | blast) & !route.gone } else { 0 };
        let first = self.links.len() as u32;
        for remembered in
            subsets(carried).filter(|remembered| blast & !(route.gone | remembered) != 0)
        {
            let departure = pack(remembered | !carried, memories.of(from)) as u32;
            self.links.push(Link { departure, arrival: arrival(route.gone | remembered) });
        }
        Leg {
            cost: route.cost,
            best_arrival: arrival(route.gone),
            links: first..self.links.len() as u32,
        }
    }
}

/// Lists the closed route, and for each gate the shorter route on which it is the last gate.
fn list_routes(graph: &SiteGraph, from: usize, to: usize, routes: &mut Vec<Route>) {
    let direct = Route { cost: graph.closed(from)[to], gone: graph.passed(from)[to] };
    if from == graph.start() {
        // Nothing is gone before the first bomb.
        routes.extend(
            (direct.cost < INFINITE && direct.gone | graph.own_crate[to] == 0).then_some(direct),
        );
        return;
    }
    if graph.open(from)[to] < direct.cost {
        let costs = graph.open(from).iter().zip(graph.closed(to)).map(|(to_gate, on)| to_gate + on);
        for (gate, cost) in costs.enumerate().take(graph.gate_count()) {
            if cost < direct.cost && gate != to {
                routes.push(Route { cost, gone: graph.own_crate[gate] | graph.passed(gate)[to] });
            }
        }
        routes.sort_by_key(|route| route.cost);
    }
    routes.extend((direct.cost < INFINITE).then_some(direct));
}

/// Drops the routes that leave nothing of `blast` to credit, and those that an earlier one beats.
/// The rest then say which crates of `blast` and `memory` are gone, those `known` among them.
fn keep_useful(routes: &mut Vec<Route>, blast: u64, memory: u64, known: u64) {
    let mut kept = 0;
    for index in 0..routes.len() {
        let gone = (routes[index].gone | known) & (blast | memory);
        if blast & !gone == 0 || routes[..kept].iter().any(|earlier| earlier.gone & !gone == 0) {
            continue;
        } else if kept == MAX_ALTERNATIVES {
            routes[kept - 1].gone &= gone;
        } else {
            routes[kept] = Route { gone, ..routes[index] };
            kept += 1;
        }
    }
    routes.truncate(kept);
}
