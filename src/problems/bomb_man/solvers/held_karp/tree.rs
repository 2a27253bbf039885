//! The answer without a table, where exactly one way leads to each cell.
//!
//! A crate in a tree can be approached only from the start's side, so its site is fixed. The best
//! walk goes out and back along each branch that leads to a site, except that it ends at the
//! farthest one:
//!
//! ```text
//!     x.Y...x       the ways to the 3 sites cover 5 steps, and the farthest is 3 away:
//!     ###.###       2 * 5 - 3 steps and 3 bombs make 13 seconds
//!     ###x###
//! ```

use super::floor::Floor;
use super::table::BOMB_SECONDS;
use crate::grid::Grid;

#[derive(Clone, Copy, Default)]
pub(super) struct Height {
    /// The cells from this one to the farthest crate behind it, both included; 0 if there is none.
    cells: u16,
    is_crate: bool,
}

/// `None` unless the open cells of the surveyed `grid`, which has crates, are one tree.
/// `heights` is scratch memory.
pub(super) fn seconds(grid: &Grid, floor: &Floor, heights: &mut Vec<Height>) -> Option<u32> {
    let (open, stride) = (&floor.open[..], floor.stride);
    let pairs =
        |gap: usize| open.iter().zip(&open[gap..]).map(|(a, b)| u32::from(a & b)).sum::<u32>();
    let cells = floor.order.len();
    if cells != grid.open_bits().count() || (pairs(1) + pairs(stride)) as usize != cells - 1 {
        return None;
    }

    // From the far end, a cell's neighbours that have a height are all behind it.
    heights.clear();
    heights.resize(open.len(), Height::default());
    floor.crates.iter().for_each(|&cell| heights[cell].is_crate = true);
    let (mut on_the_way, mut sites) = (0, 0);
    for &cell in floor.order.iter().rev() {
        let cell = cell as usize;
        let (mut behind, mut is_site) = (0, false);
        for Height { cells, is_crate } in floor.neighbours(cell).map(|next| heights[next]) {
            behind = behind.max(cells);
            is_site |= is_crate & (cells > 0);
        }
        on_the_way += u32::from(behind > 0);
        sites += u32::from(is_site);
        heights[cell].cells = behind + u16::from((behind > 0) | heights[cell].is_crate);
    }
    let farthest = u32::from(heights[floor.start].cells) - 2;
    Some(2 * (on_the_way - 1) - farthest + u32::from(BOMB_SECONDS) * sites)
}
