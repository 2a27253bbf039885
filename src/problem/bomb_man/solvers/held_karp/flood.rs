//! A breadth-first search of all sets at once, for up to eight crates that lie close together.
//!
//! # The idea
//!
//! Gates make the table slow, since each set of them has its own distances. But where there are
//! many gates, the tour among them is often short, and it is cheaper to go second by second. For
//! each site and second, one vector of 256 bits says with which sets of destroyed crates one can be
//! there:
//!
//! ```text
//!   set        ... 111 110 101 100 011 010 001 000
//!   before       [  0   0   0   1   0   0   1   1 ]    a bomb on crate 1 adds 010 to each set,
//!   after        [  0   1   0   1   1   1   1   1 ]    which is a shift by two bits
//! ```
//!
//! A walk ORs one site's vector into another's, and a gate's cell keeps only the sets that hold
//! that gate. The answer is the first second in which the set of all crates appears.
//!
//! # Why it is right
//!
//! It is the textbook search on the sites, where a bomb may be credited with any part of what it
//! destroys. A route is left out only if another that is as short leads past a third site. A step
//! changes the colour of one's cell on a chessboard and a bomb takes two seconds, so each second
//! concerns only the sites of one colour.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};

use super::row::{Lane, lanes_below, relaxed};
use crate::grid::{low_bits, set_bits};
use crate::problem::bomb_man::solvers::layout::CrateLayout;
use crate::problem::bomb_man::solvers::work::BOMB_SECONDS;
use crate::support::memory;

const MAX_CRATES: usize = 8;

/// With fewer gates, the table is as fast.
const MIN_GATES: usize = 4;

/// The crates are close together if no site is this much farther from the start than the nearest.
const MAX_SPREAD: u32 = 16;

/// A longer tour is left to the table. Seconds count from just before the nearest site is reached.
const MAX_SECONDS: usize = 64;

/// A route may take up to this many seconds. As many empty rows come before the first second.
const MAX_ROUTE: usize = 32;

/// The vectors of one second: one for each site, and the last for the start.
const ROW: usize = 64;
const START: usize = ROW - 1;

/// A bit for each set of crates.
type Sets = [u64; 4];

/// For each crate, the sets that hold it.
const HOLDING: [Sets; MAX_CRATES] = [
    [0xAAAA_AAAA_AAAA_AAAA; 4],
    [0xCCCC_CCCC_CCCC_CCCC; 4],
    [0xF0F0_F0F0_F0F0_F0F0; 4],
    [0xFF00_FF00_FF00_FF00; 4],
    [0xFFFF_0000_FFFF_0000; 4],
    [0xFFFF_FFFF_0000_0000; 4],
    [0, !0, 0, !0],
    [0, 0, !0, !0],
];

#[derive(Default)]
pub(super) struct SetFlood {
    /// The real time of second 1.
    first_arrival: u32,
    /// What happens in the even seconds, and in the odd ones.
    colours: [Colour; 2],
    /// A row for each second.
    history: Vec<Sets>,
}

#[derive(Default)]
struct Colour {
    /// Each site of this colour, with the sets with which one may stand on it.
    sites: Vec<(u8, Sets)>,
    /// The routes to those sites: a place among the `MAX_ROUTE` previous rows, and the site.
    routes: Vec<(u16, u8)>,
    /// The sites beside each crate, if they have this colour.
    bombs: [Option<[u8; 4]>; MAX_CRATES],
}

impl SetFlood {
    /// Takes in the distances with all gates closed, in rows of up to 64 lanes. Returns false if
    /// the case does not suit.
    #[inline(always)]
    pub(super) fn prepare<S: Simd, L: Lane, const N: usize>(
        &mut self,
        simd: S,
        layout: &CrateLayout,
        from_start: &[L; N],
        distances: &[[L; N]; N],
    ) -> bool {
        let gates = layout.gate_count();
        let sites = layout.sites.len();
        if layout.crates.len() > MAX_CRATES || gates < MIN_GATES {
            return false;
        }
        let arrivals = from_start[gates..sites].iter().filter(|&&time| time != L::FAR);
        let (first, last) = arrivals.fold((u32::MAX, 0), |(first, last), &time| {
            (first.min(time.into()), last.max(time.into()))
        });
        // An arrival that is too late for the lanes must also be too late to matter.
        if first > L::FAR.into() - MAX_SECONDS as u32 || last - first >= MAX_SPREAD {
            return false;
        }
        let colour_of = self.sort_sites(layout, first);
        // Without their own lanes, rows lead only to other sites.
        let mut onward = *distances;
        (0..sites).for_each(|site| onward[site][site] = L::FAR);
        for (from, direct) in onward[..sites].iter().enumerate().chain([(START, from_start)]) {
            let mut indirect = [L::FAR; N];
            for (&to_third, onward) in direct[gates..sites].iter().zip(&onward[gates..sites]) {
                indirect = relaxed(simd, &indirect, to_third, onward);
            }
            let is_direct = lanes_below(simd, direct, &indirect) & low_bits(sites);
            for to in set_bits(is_direct).filter(|&to| to != from && (from != START || to >= gates))
            {
                let length: u32 = direct[to].into();
                let seconds = if from == START { length + 1 - first } else { length } as usize;
                let Some(row) = MAX_ROUTE.checked_sub(seconds) else { return false };
                let routes = &mut self.colours[(colour_of >> to & 1) as usize].routes;
                routes.push(((row * ROW + from) as u16, to as u8));
            }
        }
        true
    }

    /// Sorts the sites and the crates by colour, and returns a bit for each site that is odd.
    fn sort_sites(&mut self, layout: &CrateLayout, first_arrival: u32) -> u64 {
        self.first_arrival = first_arrival;
        for colour in &mut self.colours {
            colour.sites.clear();
            colour.routes.clear();
            colour.bombs = [None; MAX_CRATES];
        }
        // A division in 32 bits is the faster.
        let stride = layout.floor.stride as u32;
        let diagonal = |cell: usize| (cell as u32 % stride + cell as u32 / stride) as usize;
        let offset = diagonal(layout.floor.start) + first_arrival as usize + 1;
        let mut odd_sites = 0;
        for (index, site) in layout.sites.iter().enumerate() {
            let colour = (diagonal(site.cell) + offset) % 2;
            let is_gate = index < layout.gate_count();
            let allowed = if is_gate { HOLDING[layout.lone_count + index] } else { [!0; 4] };
            self.colours[colour].sites.push((index as u8, allowed));
            odd_sites |= (colour as u64) << index;
        }
        for (bit, target) in layout.crates.iter().enumerate() {
            let colour = &mut self.colours[(odd_sites >> target.sites[0] & 1) as usize];
            colour.bombs[bit] = Some(target.sites.map(|site| site as u8));
        }
        odd_sites
    }

    /// The answer for the prepared case with so many `crates`, unless its tour is long.
    pub(super) fn seconds(&mut self, level: Level, crates: usize) -> Option<u32> {
        memory::zeroed_at_least(&mut self.history, (MAX_ROUTE + MAX_SECONDS) * ROW);
        let all = (1 << crates) - 1;
        dispatch!(level, simd => {
            for second in 0..MAX_SECONDS {
                let (earlier, later) = self.history[second * ROW..].split_first_chunk_mut()?;
                let found = self.colours[second % 2].advance(simd, earlier, later.first_chunk_mut()?);
                if found[all / 64] >> (all % 64) & 1 == 1 {
                    return Some(self.first_arrival + second as u32 - 1);
                }
            }
            None
        })
    }
}

impl Colour {
    /// Fills `row` from the rows before it, and returns every set that it holds.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        earlier: &[Sets; MAX_ROUTE * ROW],
        row: &mut [Sets; ROW],
    ) -> Sets {
        row[START] = [1, 0, 0, 0];
        for &(site, _) in &self.sites {
            let site = usize::from(site) % ROW;
            row[site] = earlier[(MAX_ROUTE - usize::from(BOMB_SECONDS)) * ROW + site];
        }
        self.bomb::<S, 0>(simd, row);
        self.bomb::<S, 1>(simd, row);
        self.bomb::<S, 2>(simd, row);
        self.bomb::<S, 3>(simd, row);
        self.bomb::<S, 4>(simd, row);
        self.bomb::<S, 5>(simd, row);
        self.bomb::<S, 6>(simd, row);
        self.bomb::<S, 7>(simd, row);
        for &(from, to) in &self.routes {
            let from = &earlier[usize::from(from) % earlier.len()];
            let to = &mut row[usize::from(to) % ROW];
            *to = (u64x4::load_array_ref(simd, from) | u64x4::load_array_ref(simd, to)).to_array();
        }
        let mut found = u64x4::splat(simd, 0);
        for (site, allowed) in &self.sites {
            let sets = &mut row[usize::from(*site) % ROW];
            let kept = u64x4::load_array_ref(simd, sets) & u64x4::load_array_ref(simd, allowed);
            *sets = kept.to_array();
            found |= kept;
        }
        found.to_array()
    }

    /// Adds crate `BIT` to the sets at the sites beside it, and keeps the old sets too.
    #[inline(always)]
    fn bomb<S: Simd, const BIT: usize>(&self, simd: S, row: &mut [Sets; ROW]) {
        let Some(sites) = &self.bombs[BIT] else { return };
        for &site in sites {
            let sets = &mut row[usize::from(site) % ROW];
            let before = u64x4::load_array_ref(simd, sets);
            let none = u64x4::splat(simd, 0);
            let added = match BIT {
                7 => none.slide::<2>(before),
                6 => none.slide_within_blocks::<1>(before),
                _ => before << (1_u32 << BIT) & u64x4::load_array(simd, HOLDING[BIT]),
            };
            *sets = (before | added).to_array();
        }
    }
}
