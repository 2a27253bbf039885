//! Which crates each site remembers, and how a set of them becomes an index.

use super::distances::{SiteGraph, Walk};
use crate::grid::set_bits;
use crate::problem::bomb_man::solvers::work::MAX_CRATES;

/// Each site begins by remembering this many of its nearest crates.
const FIRST_SIZE: usize = 4;
const MAX_SIZE: u32 = 9;

/// Memories stop growing when all sites together have this many entries.
const MAX_ENTRIES: usize = 1 << 16;

/// For each site, and then the start, the set of crates whose destruction it remembers.
pub(super) struct Memories(Vec<u64>);

/// A stretch of a relaxed walk between two bombs that are credited with the same crate.
struct Cycle<'a> {
    repeated: u64,
    between: &'a [(usize, u64)],
}

impl Memories {
    pub(super) fn nearest(graph: &SiteGraph) -> Self {
        let memory = |site| {
            // The bits of crates that do not exist come last. They fill up a memory harmlessly.
            let mut nearness: [(i32, usize); MAX_CRATES] =
                std::array::from_fn(|bit| (i32::MAX, bit));
            for (&blast, &cost) in graph.blast.iter().zip(graph.open(site)) {
                for bit in set_bits(blast) {
                    nearness[bit].0 = nearness[bit].0.min(cost);
                }
            }
            nearness.sort_unstable();
            let unknown = nearness
                .iter()
                .map(|(_, bit)| 1 << bit)
                .filter(|it| it & graph.gone_after(site) == 0);
            unknown.take(FIRST_SIZE).sum()
        };
        Self((0..=graph.site_count).map(memory).collect())
    }

    #[inline]
    pub(super) fn of(&self, site: usize) -> u64 {
        self.0[site]
    }

    /// How many subsets all memories have together. The bound has an entry for each.
    pub(super) fn entries(&self) -> usize {
        self.0.iter().map(|memory| 1 << memory.count_ones()).sum()
    }

    /// Forbids the shortest cycles of `walks`, by making the sites on a cycle remember its repeated
    /// crate, until the entries have about doubled. Returns whether anything changed.
    pub(super) fn grow(&mut self, graph: &SiteGraph, walks: &[Walk]) -> bool {
        let mut cycles: Vec<Cycle> = walks.iter().flat_map(|walk| cycles(graph, walk)).collect();
        cycles.sort_by_key(|cycle| cycle.between.len());
        let before = self.entries();
        let mut entries = before;
        for Cycle { repeated, between } in cycles {
            let has_room = |memory: u64| (memory | repeated).count_ones() <= MAX_SIZE;
            if entries > 2 * before {
                break;
            } else if !between.iter().all(|&(site, _)| has_room(self.0[site])) {
                continue;
            }
            for &(_, credited) in between {
                // The walk would otherwise just move to another site of the same crates.
                for site in (0..graph.site_count).filter(|&it| credited & !graph.blast[it] == 0) {
                    let memory = &mut self.0[site];
                    if (*memory | graph.gone_after(site)) & repeated == 0
                        && has_room(*memory)
                        && entries < MAX_ENTRIES
                    {
                        entries += 1 << memory.count_ones();
                        *memory |= repeated;
                    }
                }
            }
        }
        entries > before
    }
}

fn cycles<'a>(graph: &SiteGraph, walk: &'a Walk) -> Vec<Cycle<'a>> {
    let mut cycles = Vec::new();
    let mut last_seen = [None; MAX_CRATES];
    for (index, &(site, credited)) in walk.iter().enumerate() {
        cycles.extend(set_bits(credited).filter_map(|bit| {
            Some(Cycle { repeated: 1 << bit, between: &walk[last_seen[bit]? + 1..index] })
        }));
        set_bits(graph.gone_after(site)).for_each(|bit| last_seen[bit] = Some(index));
    }
    cycles
}

/// The bits of `set` that `mask` selects, moved together at the low end.
#[inline(always)]
pub(super) fn pack(set: u64, mask: u64) -> usize {
    set_bits(mask).enumerate().map(|(place, bit)| ((set >> bit & 1) as usize) << place).sum()
}

/// The subset of `mask` that [`pack`] turns into `packed`.
pub(super) fn unpack(packed: usize, mask: u64) -> u64 {
    set_bits(mask).enumerate().map(|(place, bit)| ((packed >> place & 1) as u64) << bit).sum()
}
