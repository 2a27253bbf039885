//! The table itself: for each set of destroyed crates, the earliest time at each site.

use fearless_simd::Simd;

use super::row::{Lane, VECTOR_BYTES, min, relaxed, sum};
use crate::grid::{Bfs, Grid, set_bits};
use crate::problem::bomb_man::solvers::layout::{CrateLayout, Tour, subsets};
use crate::problem::bomb_man::solvers::work::BOMB_SECONDS;
use crate::support::deadline::{self, TimeUp};

/// The sets between two looks at the deadline.
const POLL_INTERVAL: usize = 4096;

/// The sets that differ only in this many low bits are filled together, without a loop.
const BLOCK_BITS: usize = 3;
const BLOCK: usize = 1 << BLOCK_BITS;

/// Fills `times` in rising order of the sets, so that every subset comes first.
///
/// `matrices[0]` holds the distances with all gates closed. The rest is a stack: taking the lowest
/// gate out of a set gives the latest earlier set with one gate fewer, whose matrix is still there.
#[inline(always)]
pub(super) fn fill<S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &CrateLayout,
    from_start: &[L; N],
    matrices: &mut [[[L; N]; N]],
    times: &mut [[L; N]],
) -> Result<(), TimeUp> {
    let lone = layout.lone_count;
    let gate_count = layout.gate_count();
    let never = [L::FAR; N];
    let mut sites_of = [[0; 4]; MAX_CRATES];
    for (lanes, target) in sites_of.iter_mut().zip(&layout.crates) {
        *lanes = target.sites.map(|site| site as u8);
    }
    let (lone_sites, gate_sites) = sites_of.split_at(lone);
    // Adding `only_beside[gate]` to a row keeps the lanes of that gate's sites and no others.
    let mut only_beside = [never; MAX_CRATES];
    // What a bomb adds to each lane. Nobody can stand on a closed gate, so its lane is infinite.
    let mut bomb_costs = [[BOMB_SECONDS.into(); N]; MAX_CRATES + 1];
    let mut opened_costs = [never; MAX_CRATES];
    for gate in 0..gate_count {
        gate_sites[gate].iter().for_each(|&lane| only_beside[gate][usize::from(lane)] = 0.into());
        bomb_costs[0][gate] = L::FAR;
        opened_costs[gate][gate] = BOMB_SECONDS.into();
    }

    let last_set = times.len() - 1;
    for gates in 0..1_usize << gate_count {
        let depth = gates.count_ones() as usize;
        let sets = gates << lone..(gates + 1) << lone;
        if gates != 0 {
            let gate = gates.trailing_zeros() as usize;
            let (below, above) = matrices.split_at_mut(depth);
            open_gate(simd, gate, &below[depth - 1], &mut above[0][..layout.sites.len()]);
            bomb_costs[depth] = min(simd, &bomb_costs[depth - 1], &opened_costs[gate]);
        }
        let distances = &matrices[depth];
        let costs = &bomb_costs[depth];
        // Without an open gate no bomb on one can be the last, and the rows only need clearing.
        if gates == 0 {
            for rows in times[sets.clone()].chunks_mut(POLL_INTERVAL) {
                rows.fill(never);
                if rows.len() == POLL_INTERVAL {
                    deadline::check()?;
                }
            }
            times[0] = *from_start;
            times[0][..gate_count].fill(L::FAR);
        }
        for set in sets.start.max(1 << lone)..sets.end {
            if set % POLL_INTERVAL == POLL_INTERVAL - 1 {
                deadline::check()?;
            }
            let mut placed = never;
            let mut best = never;
            for gate in set_bits(gates as u64) {
                let before = &times[set ^ 1 << (lone + gate)];
                placed = min(simd, &placed, &sum(simd, before, &only_beside[gate]));
                let lanes = in_range::<N>(gate_sites[gate]);
                best = min(simd, &best, &walk_on(simd, before, lanes, distances));
            }
            // No bomb follows the last set, so its row holds only the times after the last bomb.
            let placed = if set == last_set { &never } else { &placed };
            times[set] = min(simd, &sum(simd, &best, costs), placed);
        }
        bomb_lone_crates(simd, lone_sites, distances, costs, &mut times[sets])?;
    }
    Ok(())
}

/// Improves `rows`, one for each set of lone crates, by the tours whose last bomb takes one.
#[inline(always)]
fn bomb_lone_crates<S: Simd, L: Lane, const N: usize>(
    simd: S,
    sites_of: &[[u8; 4]],
    distances: &[[L; N]; N],
    costs: &[L; N],
    rows: &mut [[L; N]],
) -> Result<(), TimeUp> {
    let mut set = 0;
    while set < rows.len() {
        if set != 0 {
            if set % POLL_INTERVAL == 0 {
                deadline::check()?;
            }
            let bit = set.trailing_zeros() as usize;
            let pair_of_runs = &mut rows[set - (1 << bit)..set + (1 << bit)];
            bomb_run(simd, sites_of[bit], distances, costs, pair_of_runs);
        }
        // Beside the work on a row of several vectors, the loop costs little.
        if const { size_of::<[L; N]>() == VECTOR_BYTES }
            && let Some(&[a, b, c]) = sites_of.first_chunk::<BLOCK_BITS>()
            && let Some(block) = rows[set..].first_chunk_mut::<BLOCK>()
        {
            // The runs that this loop would make for the block, with lengths that are constants.
            bomb_run(simd, a, distances, costs, &mut block[0..2]);
            bomb_run(simd, b, distances, costs, &mut block[0..4]);
            bomb_run(simd, a, distances, costs, &mut block[2..4]);
            bomb_run(simd, c, distances, costs, &mut block[0..8]);
            bomb_run(simd, a, distances, costs, &mut block[4..6]);
            bomb_run(simd, b, distances, costs, &mut block[4..8]);
            bomb_run(simd, a, distances, costs, &mut block[6..8]);
            set += BLOCK;
        } else {
            set += 1;
        }
    }
    Ok(())
}

/// Improves the second half of `rows` by a bomb from one of `sites`. The first half has the same
/// sets without that bomb's crate.
#[inline(always)]
fn bomb_run<S: Simd, L: Lane, const N: usize>(
    simd: S,
    sites: [u8; 4],
    distances: &[[L; N]; N],
    costs: &[L; N],
    rows: &mut [[L; N]],
) {
    let (before, after) = rows.split_at_mut(rows.len() / 2);
    let lanes = in_range::<N>(sites);
    for (before, after) in before.iter().zip(after) {
        *after = min(simd, after, &sum(simd, &walk_on(simd, before, lanes, distances), costs));
    }
}

/// The earliest time at every site, for one who leaves any of four sites at its time in `row`.
#[inline(always)]
fn walk_on<S: Simd, L: Lane, const N: usize>(
    simd: S,
    row: &[L; N],
    [a, b, c, d]: [usize; 4],
    distances: &[[L; N]; N],
) -> [L; N] {
    // Two chains, so that the minimums need not wait for each other.
    let first = relaxed(simd, &sum(simd, &[row[a]; N], &distances[a]), row[b], &distances[b]);
    let second = relaxed(simd, &sum(simd, &[row[c]; N], &distances[c]), row[d], &distances[d]);
    min(simd, &first, &second)
}

/// The lanes of `sites`, in a form that lets the compiler drop the bounds checks.
#[inline(always)]
fn in_range<const N: usize>(sites: [u8; 4]) -> [usize; 4] {
    let lane = |index: usize| usize::from(sites[index]) % N.next_power_of_two();
    [lane(0), lane(1), lane(2), lane(3)]
}

/// One round of Floyd-Warshall: the routes of `opened` may also pass through `gate`.
#[inline(always)]
fn open_gate<S: Simd, L: Lane, const N: usize>(
    simd: S,
    gate: usize,
    closed: &[[L; N]; N],
    opened: &mut [[L; N]],
) {
    let onward = closed[gate];
    for (opened, row) in opened.iter_mut().zip(closed) {
        *opened = relaxed(simd, row, row[gate], &onward);
    }
}

/// `time(set, lane)` reads the table.
pub(super) fn trace(
    grid: &Grid,
    layout: &CrateLayout,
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

pub(crate) const MAX_CRATES: usize = 20;
