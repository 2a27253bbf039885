//! Shares the work between improving the bound and searching under it.

use fearless_simd::Level;

use super::bound::Bound;
use super::distances::{SECOND, SiteGraph, Walk};
use super::memories::Memories;
use super::multipliers::Multipliers;
use super::search::{BeamSearch, Progress};
use crate::problem::bomb_man::solvers::work::WorkMeter;
use crate::support::deadline::TimeUp;
use crate::support::memory;

/// With this width and the largest memories, a case stays below 256 MB.
const MAX_WIDTH: usize = 1 << 18;

/// The width of the first search, which only has to find some tour.
const FIRST_WIDTH: usize = 8;

pub(super) struct Rounds<'a> {
    level: Level,
    graph: &'a SiteGraph,
    multipliers: Multipliers,
    progress: &'a mut Progress,
    work: WorkMeter,
    most_work: u64,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        level: Level,
        graph: &'a SiteGraph,
        progress: &'a mut Progress,
        work: WorkMeter,
        most_work: u64,
    ) -> Self {
        Self { level, graph, multipliers: Multipliers::estimate(graph), progress, work, most_work }
    }

    /// Goes on until the answer is settled, or the work or the memory is used up.
    pub(super) fn run(&mut self) -> Result<(), TimeUp> {
        let mut memories = Memories::nearest(self.graph);
        let mut width = 8 * self.graph.crate_count;
        loop {
            let bytes = Bound::most_bytes(self.graph, &memories)
                + BeamSearch::most_bytes(self.graph, width);
            let _lease = memory::lease(bytes)?;
            let mut bound = Bound::new(self.graph, &memories, &mut self.work)?;
            if !self.progress.has_tour() {
                let value = bound.fill(self.level, self.multipliers.best(), &mut self.work)?;
                self.progress.raise_lower(value);
                self.search(&bound, FIRST_WIDTH)?;
            }
            let walks = self.improve_multipliers(&mut bound)?;
            // A narrow search often finds a better tour, which spares the wide one much work.
            self.search(&bound, width / 8)?;
            self.search(&bound, width)?;
            if self.is_over() {
                return Ok(());
            }
            let has_grown = memories.grow(self.graph, &walks[walks.len() / 3..]);
            if !has_grown && width == MAX_WIDTH {
                return Ok(());
            }
            width = (width * 5 / 2).min(MAX_WIDTH);
            self.multipliers.restart();
        }
    }

    fn is_over(&self) -> bool {
        self.progress.is_settled() || self.work.done() > self.most_work && self.progress.has_tour()
    }

    /// Leaves `bound` filled for the best multipliers, and returns the relaxed walks that it saw.
    fn improve_multipliers(&mut self, bound: &mut Bound) -> Result<Vec<Walk>, TimeUp> {
        let steps = self.graph.crate_count.saturating_sub(12).clamp(4, 35);
        let mut walks = Vec::new();
        while walks.len() < steps && !self.is_over() {
            let value = bound.fill(self.level, self.multipliers.trial(), &mut self.work)?;
            self.progress.raise_lower(value);
            let walk = bound.cheapest_walk();
            self.multipliers.step(value, &walk, self.progress.upper as i32 * SECOND);
            walks.push(walk);
        }
        if !self.is_over() {
            bound.fill(self.level, self.multipliers.best(), &mut self.work)?;
        }
        Ok(walks)
    }

    fn search(&mut self, bound: &Bound, width: usize) -> Result<(), TimeUp> {
        if self.is_over() {
            return Ok(());
        }
        BeamSearch::new(bound, self.progress, width).run(self.level, &mut self.work, self.most_work)
    }
}
