//! Reads the bomb sites of a best solution back out of the table.

use super::layout::{Layout, subsets};
use crate::grid::{Bfs, Bitmap, Grid, Point};

/// Where to bomb, in order. The ways between the sites may cross lone crates.
pub(crate) struct Tour {
    pub(crate) sites: Vec<Point>,
    /// Floor and lone crates: what can be crossed before any gate is open.
    pub(crate) passable: Bitmap,
}

/// `time(set, lane)` reads the table.
pub(super) fn trace(grid: &Grid, layout: &Layout, time: impl Fn(usize, usize) -> u32) -> Tour {
    let mut set = (1 << layout.crates.len()) - 1;
    let mut passable = grid.open_bits().clone();
    let mut sites = Vec::new();
    let mut distances = vec![0; layout.floor.open.len()];
    // The last bomb's site is the one that is reached soonest after it.
    let mut lane = (0..layout.sites.len()).min_by_key(|&lane| time(set, lane));
    while let Some(here) = lane.filter(|_| set != 0) {
        distances.fill(u32::MAX);
        Bfs::visit_all(
            &passable,
            layout.floor.point(layout.sites[here].cell),
            |point, distance| {
                distances[layout.floor.cell(point)] = distance as u32;
            },
        );
        let bombs = layout.sites.iter().enumerate().flat_map(|(lane, site)| {
            subsets(site.blast & set as u32)
                .map(move |crates| (lane, site.cell, set ^ crates as usize))
        });
        let best = bombs
            .min_by_key(|&(lane, cell, before)| time(before, lane).saturating_add(distances[cell]));
        lane = best.map(|(lane, cell, before)| {
            sites.push(layout.floor.point(cell));
            set = before;
            lane
        });
        for (bit, gate) in layout.crates.iter().enumerate().skip(layout.lone_count) {
            passable.set(layout.floor.point(gate.cell), set >> bit & 1 == 1);
        }
    }
    sites.reverse();
    Tour { sites, passable }
}
