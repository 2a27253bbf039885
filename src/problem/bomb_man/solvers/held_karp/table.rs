//! The table itself: for each set of destroyed crates, the earliest time at each site.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::super::BOMB_SECONDS;
use super::MAX_CRATES;
use super::layout::Layout;
use super::row::{Lane, least, relaxed, sum};
use crate::grid::set_bits;
use crate::support::deadline::{self, TimeUp};

/// Fills `times` in rising order of the sets, so that every subset comes first.
///
/// `matrices[0]` holds the distances with all gates closed. The rest is a stack: taking the lowest
/// gate out of a set gives the latest earlier set with one gate fewer, whose matrix is still there.
#[inline(always)]
pub(super) fn fill<S: Simd, L: Lane, const N: usize>(
    simd: S,
    layout: &Layout,
    from_start: &[L; N],
    matrices: &mut [[[L; N]; N]],
    times: &mut [[L; N]],
) -> Result<(), TimeUp> {
    let lone = layout.lone_count;
    let mut sites_of = [[0; 4]; 32];
    for (lanes, target) in sites_of.iter_mut().zip(&layout.crates) {
        *lanes = target.lanes.map(usize::from);
    }
    // Nobody can stand on a closed gate, so its lane costs for ever.
    let mut bomb_costs = [[BOMB_SECONDS.into(); N]; MAX_CRATES + 1];
    bomb_costs[0][..layout.gate_count()].fill(L::FAR);
    times[0] = *from_start;
    times[0][..layout.gate_count()].fill(L::FAR);
    let mut opened_costs = [[L::FAR; N]; MAX_CRATES];
    (0..layout.gate_count()).for_each(|gate| opened_costs[gate][gate] = BOMB_SECONDS.into());
    let never = [L::FAR; N];

    for gates in 0..1_usize << layout.gate_count() {
        let depth = gates.count_ones() as usize;
        if gates != 0 {
            let gate = gates.trailing_zeros() as usize;
            let (below, above) = matrices.split_at_mut(depth);
            open_gate(simd, gate, &below[depth - 1], &mut above[0][..layout.sites.len()]);
            bomb_costs[depth] = least(simd, &bomb_costs[depth - 1], &opened_costs[gate]);
        }
        let distances = &matrices[depth];
        for set in (gates << lone).max(1)..(gates + 1) << lone {
            if set % 4096 == 0 {
                deadline::check()?;
            }
            let mut best = never;
            for bomb in &layout.shared_bombs {
                let crates = bomb.crates as usize;
                let before =
                    select_unpredictable(crates & !set == 0, &times[set & !crates], &never);
                best = after_bomb(simd, &best, before, distances, bomb.lane.into());
            }
            for last in set_bits(set as u64) {
                let before = &times[set ^ 1 << last];
                let [a, b, c, d] = sites_of[last % 32];
                // Two chains, so that the minimums need not wait for each other.
                let first = after_bomb(simd, &never, before, distances, a);
                let first = after_bomb(simd, &first, before, distances, b);
                let second = after_bomb(simd, &never, before, distances, c);
                let second = after_bomb(simd, &second, before, distances, d);
                best = least(simd, &best, &least(simd, &first, &second));
            }
            times[set] = sum(simd, &best, &bomb_costs[depth]);
        }
    }
    Ok(())
}

/// `best`, improved by reaching the site of `lane` as `before` says and walking on from there.
#[inline(always)]
fn after_bomb<S: Simd, L: Lane, const N: usize>(
    simd: S,
    best: &[L; N],
    before: &[L; N],
    distances: &[[L; N]; N],
    lane: usize,
) -> [L; N] {
    // The mask changes no lane, and spares the bounds checks.
    let lane = lane & (N.next_power_of_two() - 1);
    relaxed(simd, best, before[lane], &distances[lane])
}

/// One round of Floyd-Warshall: `opened` may also pass through `gate`.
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
