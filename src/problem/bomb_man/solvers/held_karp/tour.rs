//! Reads the bomb sites of a best solution back out of the table.

use crate::grid::{Bfs, Grid};
use crate::problem::bomb_man::solvers::layout::{Layout, Tour, subsets};
use crate::support::deadline::{self, TimeUp};

/// `time(set, lane)` reads the table.
pub(super) fn trace(
    grid: &Grid,
    layout: &Layout,
    time: impl Fn(u64, usize) -> u32,
) -> Result<Tour, TimeUp> {
    let mut set = layout.all_crates();
    let mut passable = grid.open_bits().clone();
    let mut sites = Vec::new();
    let mut distances = vec![0; layout.floor.open.len()];
    // The last bomb's site is the one that is reached soonest after it.
    let mut lane = (0..layout.sites.len()).min_by_key(|&lane| time(set, lane));
    while let Some(here) = lane.filter(|_| set != 0) {
        deadline::check()?;
        distances.fill(u32::MAX);
        let origin = layout.floor.point(layout.sites[here].cell);
        Bfs::visit_all(&passable, origin, |point, distance| {
            distances[layout.floor.cell(point)] = distance as u32;
        });
        // Of equally good bombs at a site, the first takes the most crates. That matters, because
        // the row of a set also holds the times of bombs that have been placed to reach that set.
        let bombs = layout.sites.iter().enumerate().flat_map(|(lane, site)| {
            let taken = subsets(site.blast & set).filter(|&crates| crates != 0);
            taken.map(move |crates| (lane, site.cell, set ^ crates))
        });
        let best = bombs
            .min_by_key(|&(lane, cell, before)| time(before, lane).saturating_add(distances[cell]));
        lane = best.map(|(lane, _, before)| {
            sites.push(lane);
            set = before;
            lane
        });
        for (bit, gate) in layout.crates.iter().enumerate().skip(layout.lone_count) {
            passable.set(layout.floor.point(gate.cell), set >> bit & 1 == 1);
        }
    }
    Ok(layout.tour(grid, sites.into_iter().rev()))
}
