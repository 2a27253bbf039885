//! The sites as a graph, with what the bound and the search need to know of its routes.

use crate::grid::set_bits;
use crate::problem::bomb_man::solvers::layout::{CrateLayout, Distances, NO_ROUTE};
use crate::problem::bomb_man::solvers::work::{BOMB_SECONDS, MAX_CRATES, WorkMeter};
use crate::support::deadline::TimeUp;

/// Costs are whole numbers of ticks, this many to a second, so that multipliers can be fractions
/// of a second while every sum stays exact.
pub(super) const SECOND: i32 = 64;
pub(super) const BOMB: i32 = BOMB_SECONDS as i32 * SECOND;

/// The cost of what cannot be done. A best tour walks no cell more than twice, so it costs less
/// than 2^24 ticks. Three infinite costs can be added without overflow.
pub(super) const INFINITE: i32 = 1 << 29;

/// Rows are padded to whole vectors of this many costs.
pub(super) const LANES: usize = 8;

/// The sites have the indices of the layout, and the start comes after them.
pub(super) struct SiteGraph {
    pub(super) crate_count: usize,
    pub(super) site_count: usize,
    pub(super) lone_count: usize,
    /// For each site, the crates that a bomb there destroys.
    pub(super) blast: Vec<u64>,
    /// For each site, the crate on its own cell, as a set.
    pub(super) own_crate: Vec<u64>,
    /// For each site, the gates in the order of their distance with all gates open.
    pub(super) gates_by_distance: Vec<Vec<u8>>,
    /// For each crate, all crates that can share a bomb with it, itself included.
    companions: [u64; MAX_CRATES],
    /// The matrices below have rows of this length.
    pub(super) stride: usize,
    closed: Vec<i32>,
    open: Vec<i32>,
    passed: Vec<u64>,
}

impl SiteGraph {
    pub(super) fn new(
        layout: &CrateLayout,
        distances: &Distances,
        work: &mut WorkMeter,
    ) -> Result<Self, TimeUp> {
        let site_count = layout.sites.len();
        let stride = site_count.next_multiple_of(LANES);
        let mut closed = vec![INFINITE; (site_count + 1) * stride];
        for (from, row) in closed.chunks_exact_mut(stride).enumerate() {
            for (cost, &length) in row.iter_mut().zip(distances.row(from)) {
                *cost = if length == NO_ROUTE { INFINITE } else { length as i32 * SECOND };
            }
        }
        let blast: Vec<u64> = layout.sites.iter().map(|site| site.blast).chain([0]).collect();
        let mut own_crate = vec![0; site_count + 1];
        let mut companions = [0; MAX_CRATES];
        for (bit, target) in layout.crates.iter().enumerate() {
            if let Some(site) = layout.site_at(target.cell) {
                own_crate[site] = 1 << bit;
            }
            companions[bit] = target.sites.iter().fold(0, |all, &it| all | blast[usize::from(it)]);
        }
        let mut graph = Self {
            crate_count: layout.crates.len(),
            site_count,
            lone_count: layout.lone_count,
            blast,
            own_crate,
            gates_by_distance: Vec::new(),
            companions,
            stride,
            open: closed.clone(),
            passed: vec![0; closed.len()],
            closed,
        };
        graph.open_gates(work)?;
        graph.find_passed_crates(work)?;
        Ok(graph)
    }

    #[inline]
    pub(super) fn start(&self) -> usize {
        self.site_count
    }

    /// The gates are the first sites.
    #[inline]
    pub(super) fn gate_count(&self) -> usize {
        self.crate_count - self.lone_count
    }

    /// The cost of walking to each site through no gate.
    #[inline]
    pub(super) fn closed(&self, from: usize) -> &[i32] {
        &self.closed[from * self.stride..][..self.stride]
    }

    /// The cost of walking to each site if every gate is open.
    #[inline]
    pub(super) fn open(&self, from: usize) -> &[i32] {
        &self.open[from * self.stride..][..self.stride]
    }

    /// For each site, the crates that always force a bomb on some shortest closed route to it. The
    /// earliest tour takes that route only when they are gone.
    #[inline]
    pub(super) fn passed(&self, from: usize) -> &[u64] {
        &self.passed[from * self.stride..][..self.stride]
    }

    /// The crates that are certainly gone after a bomb at `site`.
    #[inline]
    pub(super) fn gone_after(&self, site: usize) -> u64 {
        self.blast[site] | self.own_crate[site]
    }

    /// The `standing` crates that force a bomb at `site`: any bomb that destroys one of them
    /// destroys nothing that a bomb here would not.
    #[inline]
    pub(super) fn forcing(&self, site: usize, standing: u64) -> u64 {
        let blast = self.blast[site];
        let is_forcing = |&bit: &usize| self.companions[bit] & standing & !blast == 0;
        set_bits(blast & standing).filter(is_forcing).fold(0, |set, bit| set | 1 << bit)
    }

    /// Floyd-Warshall through the gates.
    fn open_gates(&mut self, work: &mut WorkMeter) -> Result<(), TimeUp> {
        for gate in 0..self.gate_count() {
            let onward = self.open(gate).to_vec();
            for row in self.open.chunks_exact_mut(self.stride) {
                let to_gate = row[gate];
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(cost, on)| *cost = (to_gate + on).min(*cost));
            }
            work.add(self.open.len() / 2)?;
        }
        let by_distance = |from| {
            let mut gates: Vec<u8> = (0..self.gate_count() as u8).collect();
            gates.sort_by_key(|&gate| self.open(from)[usize::from(gate)]);
            gates
        };
        self.gates_by_distance = (0..=self.site_count).map(by_distance).collect();
        Ok(())
    }

    fn find_passed_crates(&mut self, work: &mut WorkMeter) -> Result<(), TimeUp> {
        let forcing: Vec<u64> = (0..self.site_count).map(|site| self.forcing(site, !0)).collect();
        let mut passed = std::mem::take(&mut self.passed);
        for (from, passed) in passed.chunks_exact_mut(self.stride).enumerate() {
            let direct = self.closed(from);
            for (via, &crates) in forcing.iter().enumerate() {
                let is_walkable = via >= self.gate_count() || via == from;
                if crates != 0 && is_walkable && direct[via] < INFINITE {
                    let to_via = direct[via];
                    let at_via = passed[via];
                    for ((passed, &direct), &on) in
                        passed.iter_mut().zip(direct).zip(self.closed(via))
                    {
                        *passed |= if to_via + on <= direct { crates } else { 0 };
                    }
                    // A route does not pass its own end.
                    passed[via] = at_via;
                }
            }
            work.add(self.site_count * self.stride / 2)?;
        }
        self.passed = passed;
        Ok(())
    }
}

/// The bombs of a relaxed walk: each site, and the crates that it is credited with.
pub(crate) type Walk = Vec<(usize, u64)>;
