//! A beam search over (site, standing crates), which is exact if its width cuts nothing off.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8};

use super::bound::Bound;
use super::distances::{BOMB, INFINITE, LANES, SECOND, SiteGraph};
use crate::grid::{low_bits, set_bits};
use crate::problem::bomb_man::solvers::work::MAX_CRATES;
use crate::problem::bomb_man::solvers::work::WorkMeter;
use crate::support::deadline::TimeUp;

/// A layer is trimmed to the width whenever it has grown to this many times that.
const SLACK: usize = 2;

/// The layer that is being expanded, and one for each number of crates that a bomb can take.
const LIVE_LAYERS: usize = 5;

const WORK_PER_STATE: usize = 150;
const WORK_PER_CANDIDATE: usize = 20;
const WORK_PER_SUCCESSOR: usize = 100;

pub(super) struct BeamSearch<'a> {
    graph: &'a SiteGraph,
    bound: &'a Bound<'a>,
    progress: &'a mut Progress,
    width: usize,
    /// By the number of standing crates.
    layers: Vec<Layer>,
    /// The parent and the site of every state that has been expanded, to read tours back.
    trail: (Vec<u32>, Vec<u16>),
    /// The cost of walking to each site from the state that is being expanded.
    walks: Vec<i32>,
}

impl<'a> BeamSearch<'a> {
    /// The most memory that a search of this width can take.
    pub(super) fn most_bytes(graph: &SiteGraph, width: usize) -> usize {
        width
            * (LIVE_LAYERS * SLACK * size_of::<State>()
                + graph.crate_count * (size_of::<u32>() + size_of::<u16>()))
    }

    pub(super) fn new(bound: &'a Bound<'a>, progress: &'a mut Progress, width: usize) -> Self {
        let graph = bound.graph;
        let layers = (0..=graph.crate_count).map(|_| Layer::default()).collect();
        let max = width * graph.crate_count;
        let trail = (Vec::with_capacity(max), Vec::with_capacity(max));
        Self { graph, bound, progress, width, layers, trail, walks: vec![0; graph.stride] }
    }

    /// Improves the progress as far as the width allows. It gives up once `work` passes
    /// `most_work`.
    pub(super) fn run(
        mut self,
        level: Level,
        work: &mut WorkMeter,
        most_work: u64,
    ) -> Result<(), TimeUp> {
        let standing = low_bits(self.graph.crate_count);
        let site = self.graph.start() as u16;
        let mut states = vec![State { standing, cost: 0, estimate: 0, parent: 0, site }];
        let mut cut_off = INFINITE;
        for count in (0..self.graph.crate_count).rev() {
            for state in states {
                if state.estimate < self.progress.pruned_from() {
                    work.add(dispatch!(level, simd => self.expand(simd, state)))?;
                }
                // The first, narrow search always ends, so that there is a tour to report.
                if work.done() > most_work && self.progress.has_tour() {
                    return Ok(());
                }
            }
            let mut layer = std::mem::take(&mut self.layers[count]);
            layer.trim(self.graph, self.width);
            states = layer.states;
            cut_off = cut_off.min(layer.cut_off);
        }
        self.progress.raise_lower(cut_off);
        Ok(())
    }

    /// Adds the states that the next bomb can lead to, and returns the work that it took.
    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S, state: State) -> usize {
        let graph = self.graph;
        let bound = self.bound;
        let parent = self.trail.0.len() as u32;
        self.trail.0.push(state.parent);
        self.trail.1.push(state.site);
        let mut work = WORK_PER_STATE + self.measure_walks(simd, state) * graph.stride / 16;

        let price = bound.price(state.standing);
        let budget = self.progress.pruned_from() - state.cost - price;
        let onward = bound.before_bomb(state.standing.count_ones() as usize);
        // The bound without memory rules out most sites, a vector at a time.
        for first in (0..graph.stride).step_by(64) {
            let candidates = sums_below(simd, &self.walks[first..], &onward[first..], budget);
            for site in set_bits(candidates).map(|bit| first + bit) {
                let hit = graph.blast[site] & state.standing;
                if hit == 0
                    || graph.own_crate[site] & state.standing != 0
                    || self.walks[site] >= INFINITE
                {
                    continue;
                }
                work += WORK_PER_CANDIDATE;
                let standing = state.standing ^ hit;
                let cost = state.cost + self.walks[site] + BOMB;
                let estimate = cost + bound.after_bomb(site, standing) + price - bound.price(hit);
                let layer = standing.count_ones() as usize;
                if estimate < self.progress.pruned_from().min(self.layers[layer].cut_off) {
                    work += WORK_PER_SUCCESSOR;
                    if !self.passes_forced_site(simd, site, state.standing) {
                        self.add(State { standing, cost, estimate, parent, site: site as u16 });
                    }
                }
            }
        }
        work
    }

    /// Sets `walks` by Bellman-Ford through the open gates. Returns how many rows it has combined.
    #[inline(always)]
    fn measure_walks<S: Simd>(&mut self, simd: S, state: State) -> usize {
        let graph = self.graph;
        let site = usize::from(state.site);
        self.walks.copy_from_slice(graph.closed(site));
        let mut open_gates = [0; MAX_CRATES + 1];
        let mut count = 0;
        for &gate in &graph.gates_by_distance[site] {
            open_gates[count] = gate;
            count += (!state.standing >> graph.lone_count >> gate & 1) as usize;
        }
        // Nearer gates come first, so the second pass seldom finds anything to do.
        let mut left_at = [INFINITE; MAX_CRATES];
        let mut rows = 0;
        loop {
            let rows_before = rows;
            for gate in open_gates[..count].iter().map(|&gate| usize::from(gate)) {
                let to_gate = self.walks[gate];
                if to_gate < left_at[gate] {
                    left_at[gate] = to_gate;
                    rows += 1;
                    for (walks, on) in self
                        .walks
                        .as_chunks_mut()
                        .0
                        .iter_mut()
                        .zip(graph.closed(gate).as_chunks().0)
                    {
                        let through = i32x8::load_array_ref(simd, on) + to_gate;
                        *walks = through.min(i32x8::load_array_ref(simd, walks)).to_array();
                    }
                }
            }
            if rows == rows_before {
                return rows;
            }
        }
    }

    /// Whether a shortest walk to `site` leads past another site at which a bomb is forced.
    #[inline(always)]
    fn passes_forced_site<S: Simd>(&self, simd: S, site: usize, standing: u64) -> bool {
        let graph = self.graph;
        for first in (0..graph.stride).step_by(64) {
            let on_route = sums_below(
                simd,
                &self.walks[first..],
                &graph.closed(site)[first..],
                self.walks[site] + 1,
            );
            for via in set_bits(on_route).map(|bit| first + bit) {
                if via != site
                    && graph.own_crate[via] & standing == 0
                    && graph.forcing(via, standing) != 0
                {
                    return true;
                }
            }
        }
        false
    }

    fn add(&mut self, state: State) {
        if state.standing == 0 {
            let (parents, sites) = &self.trail;
            let places = std::iter::successors(Some(state.parent as usize), |&place| {
                Some(parents[place] as usize)
            });
            let earlier = places.take_while(|&place| place != 0).map(|place| sites[place]);
            let mut tour: Vec<u16> = [state.site].into_iter().chain(earlier).collect();
            tour.reverse();
            return self.progress.take_tour((state.cost / SECOND) as u32, tour);
        }
        let layer = &mut self.layers[state.standing.count_ones() as usize];
        layer.states.push(state);
        if layer.states.len() >= SLACK * self.width {
            layer.trim(self.graph, self.width);
        }
    }
}

/// A bit for each of the first 64 places at which the sum of `a` and `b` is below `limit`.
#[inline(always)]
fn sums_below<S: Simd>(simd: S, a: &[i32], b: &[i32], limit: i32) -> u64 {
    let mut places = 0;
    for (index, (a, b)) in a.as_chunks().0.iter().zip(b.as_chunks().0).take(64 / LANES).enumerate()
    {
        let sums = i32x8::load_array_ref(simd, a) + i32x8::load_array_ref(simd, b);
        places |= sums.simd_lt(limit).to_bitmask() << (index * LANES);
    }
    places
}

/// The moment after a bomb.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub(super) standing: u64,
    /// In ticks, from the start.
    pub(super) cost: i32,
    /// The cost plus the bound on what remains.
    pub(super) estimate: i32,
    /// The previous state's place in the search's trail.
    pub(super) parent: u32,
    pub(super) site: u16,
}

pub(super) struct Layer {
    pub(super) states: Vec<State>,
    /// The least estimate of a state that was left out for lack of room.
    cut_off: i32,
}

impl Default for Layer {
    fn default() -> Self {
        Self { states: Vec::new(), cut_off: INFINITE }
    }
}

impl Layer {
    /// Drops the states that another makes needless, and then all but the `width` most promising.
    pub(super) fn trim(&mut self, graph: &SiteGraph, width: usize) {
        let states = &mut self.states;
        states.sort_unstable_by_key(|state| (state.standing, state.cost, state.site));
        let mut kept = 0;
        let mut group = 0;
        for index in 0..states.len() {
            let state = states[index];
            if state.standing != states[group].standing {
                group = kept;
            }
            let walks = graph.closed(state.site.into());
            let is_as_good =
                |other: &State| other.cost + walks[usize::from(other.site)] <= state.cost;
            if kept == group || !states[group..kept].iter().any(is_as_good) {
                states[kept] = state;
                kept += 1;
            }
        }
        states.truncate(kept);
        if kept > width {
            let (_, first_cut, _) =
                states.select_nth_unstable_by_key(width, |it| (it.estimate, it.standing, it.site));
            self.cut_off = self.cut_off.min(first_cut.estimate);
            states.truncate(width);
        }
    }
}

/// What has been proved of the answer, in seconds.
pub(super) struct Progress {
    pub(super) lower: u32,
    /// The cost of `tour`.
    pub(super) upper: u32,
    /// The sites of the best tour so far, which is empty at first.
    pub(super) tour: Vec<u16>,
}

impl Progress {
    /// More seconds than any tour that the search can find: 63 legs across the largest grid.
    const NO_TOUR: u32 = 1 << 22;

    pub(super) fn new() -> Self {
        Self { lower: 0, upper: Self::NO_TOUR, tour: Vec::new() }
    }

    pub(super) fn has_tour(&self) -> bool {
        !self.tour.is_empty()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.has_tour() && self.lower == self.upper
    }

    /// The least estimate, in ticks, that rules out a tour better than the best so far.
    #[inline]
    fn pruned_from(&self) -> i32 {
        (self.upper as i32 - 1) * SECOND + 1
    }

    /// Notes that no tour, other than the best so far, costs less than `ticks`.
    pub(super) fn raise_lower(&mut self, ticks: i32) {
        let seconds = ticks.max(0).cast_unsigned().div_ceil(SECOND.cast_unsigned());
        self.lower = self.lower.max(seconds.min(self.upper));
    }

    fn take_tour(&mut self, seconds: u32, tour: Vec<u16>) {
        self.upper = seconds;
        self.tour = tour;
    }
}
