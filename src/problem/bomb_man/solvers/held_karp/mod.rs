//! Dynamic programming over the sets of destroyed crates, a vector of sites at a time.
//!
//! # The idea
//!
//! Each [site](super::layout) has a lane, and one row of lanes says how soon each site can be
//! reached once the crates of a set `S` are gone:
//!
//! ```text
//!   lane           0   1   2   3   4   5  ...  31      one 256-bit vector of bytes
//!   time[S - c]  [ 9 | 7 | 8 |12 |14 |13 |    |255]    a bomb at site 1 takes crate c,
//!                      |
//!   time[S]   <-  min( 7 + 2 + distance[1] )           then one walks on to every site at once
//! ```
//!
//! So each choice of the last bomb is one broadcast, one saturating add and one minimum.
//!
//! Lone crates have the low bits of a set, and change no distance. A set that ends in `k` zero bits
//! begins a run of `2^k` sets that all hold lone crate `k`. That crate is bombed for the whole run
//! in one tight loop.
//!
//! ```text
//!   S =  1 0 1 | 0 1 1 0 0       crate 2 is bombed for the sets ...01100 to ...01111
//!        gates | lone crates
//! ```
//!
//! Opening a gate is one round of Floyd-Warshall on the distances. Gates have the high bits, so
//! that happens rarely. Where most of up to eight crates are gates, a [`flood`] is tried first.
//!
//! # Why it is right
//!
//! A bomb may be credited with any part of what it destroys: the rest being gone as well never
//! hurts. To credit one bomb with several gates, the row of `S` also keeps, in the lanes of the
//! gates' sites, the time at which a bomb that leads to `S` was placed there. The next gate beside
//! that site is then taken from the same time, so the bomb is paid for once.
//!
//! Lanes saturate, so a result below the largest value is exact. One that reaches it is computed
//! again in wider lanes.

mod flood;
mod row;
mod survey;
mod sweeps;
mod table;

use fearless_simd::{Level, Simd, dispatch};

use super::layout::{CrateLayout, Distances, NO_ROUTE, Tour, is_small};
use super::work::{WorkMeter, check_size};
use crate::grid::Grid;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline::TimeUp;
use crate::support::memory;
use flood::SetFlood;
use row::{Arena, Lane};
use survey::Survey;
pub(super) use table::MAX_CRATES;

/// Twenty crates have at most 80 sites beside them. A gate needs a lane too, but shares a site,
/// which saves half a lane. That makes 90, rounded up to whole vectors.
const MAX_LANES: usize = 96;

/// With fewer crates, searching from each is faster than sweeping for all of them at once.
const MIN_SWEPT_CRATES: usize = 2;

pub(super) struct HeldKarp {
    level: Level,
    layout: CrateLayout,
    /// Whether the distances come from sweeps, which need `survey` and `cells`.
    is_swept: bool,
    survey: Survey,
    /// The distances from each cell to the sites.
    cells: Arena,
    /// The distances of a grid that is not swept.
    distances: Distances,
    /// The distances between the sites, once for each number of open gates.
    matrices: Arena,
    /// A row for each set of crates.
    times: Arena,
    /// Whether only the answer is wanted, which `flood` may then find without the table.
    may_flood: bool,
    flood: SetFlood,
}

#[derive(Clone, Copy)]
struct RowShape {
    lane_bytes: usize,
    lanes: usize,
}

impl Solver for HeldKarp {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        if grid.target_count() == 0 {
            return Ok(Answer::of_cost(Some(0)));
        }
        self.may_flood = true;
        self.with_table(grid, |_, _, seconds| Ok(seconds)).map(Answer::of_cost)
    }
}

impl HeldKarp {
    /// A solver that uses the vector instructions of `level`.
    pub(super) fn on(level: Level) -> Self {
        Self {
            level,
            layout: Default::default(),
            is_swept: false,
            survey: Default::default(),
            cells: Default::default(),
            distances: Default::default(),
            matrices: Default::default(),
            times: Default::default(),
            may_flood: false,
            flood: Default::default(),
        }
    }

    /// The bomb sites of a best solution for a grid with crates, if there is one.
    pub(super) fn tour(&mut self, grid: &Grid) -> Result<Option<Tour>, BeyondLimits> {
        self.may_flood = false;
        self.with_table(grid, |solver, shape, _| {
            let time =
                |set, lane| solver.times.lane(shape.lane_bytes, set as usize * shape.lanes + lane);
            table::trace(grid, &solver.layout, time)
        })
    }

    /// Fills the table in the narrowest lanes that hold the answer, and lets `read` look at it.
    /// Returns `None` if some crate is out of reach.
    fn with_table<T>(
        &mut self,
        grid: &Grid,
        read: impl Fn(&Self, RowShape, u32) -> Result<T, TimeUp>,
    ) -> Result<Option<T>, BeyondLimits> {
        check_size(grid, MAX_CRATES)?;
        if !self.prepare(grid)? {
            return Ok(None);
        }
        for shape in self.shapes() {
            let lease = memory::lease((shape.lanes * shape.lane_bytes) << grid.target_count())?;
            let seconds = self.fill(shape);
            let result = seconds.and_then(|it| it.map(|it| read(self, shape, it)).transpose());
            if lease.is_some() {
                self.times = Arena::default();
            }
            if let Some(result) = result? {
                return Ok(Some(result));
            }
        }
        Err(BeyondLimits::new("2^32 seconds"))
    }

    /// Finds the sites, and the distances unless they will be swept. False if a crate is out of
    /// reach.
    fn prepare(&mut self, grid: &Grid) -> Result<bool, TimeUp> {
        let Self { layout, survey, distances, .. } = self;
        self.is_swept = is_small(grid) && grid.target_count() >= MIN_SWEPT_CRATES;
        Ok(if self.is_swept {
            survey.take(self.level, grid, &mut layout.floor) && layout.choose_sites()
        } else {
            layout.floor.load(grid);
            layout.choose_sites() && distances.measure(layout, &mut WorkMeter::default())?
        })
    }

    /// The shapes to try, narrowest first.
    fn shapes(&self) -> impl Iterator<Item = RowShape> + use<> {
        let sites = self.layout.sites.len();
        let lanes = if sites <= 16 { 16 } else { sites.next_multiple_of(32) };
        let radius = if self.is_swept {
            self.survey.radius
        } else {
            let reached = self.distances.row(sites).iter().filter(|&&length| length != NO_ROUTE);
            reached.copied().max().unwrap_or(0)
        };
        // A tour is seldom shorter than twice the route to the farthest crate.
        let try_bytes = (32..=64).contains(&lanes) && radius < 128;
        let all = [(1, lanes), (2, lanes), (4, MAX_LANES)];
        all.into_iter()
            .skip(usize::from(!try_bytes))
            .map(|(lane_bytes, lanes)| RowShape { lane_bytes, lanes })
    }

    /// The answer, unless it is too large for the lanes.
    fn fill(&mut self, shape: RowShape) -> Result<Option<u32>, TimeUp> {
        dispatch!(self.level, simd => match (shape.lane_bytes, shape.lanes) {
            (1, 32) => self.fill_as::<_, u8, 32>(simd),
            (1, _) => self.fill_as::<_, u8, 64>(simd),
            (2, 16) => self.fill_as::<_, u16, 16>(simd),
            (2, 32) => self.fill_as::<_, u16, 32>(simd),
            (2, 64) => self.fill_as::<_, u16, 64>(simd),
            (2, _) => self.fill_as::<_, u16, MAX_LANES>(simd),
            _ => self.fill_as::<_, u32, MAX_LANES>(simd),
        })
    }

    fn fill_as<S: Simd, L: Lane, const N: usize>(
        &mut self,
        simd: S,
    ) -> Result<Option<u32>, TimeUp> {
        let Self {
            layout,
            is_swept,
            survey,
            cells,
            distances,
            matrices,
            times,
            may_flood,
            flood,
            level,
        } = self;
        let (matrices, _) = matrices.rows::<L, N>((layout.gate_count() + 1) * N).as_chunks_mut();
        let times = times.rows::<L, N>(1 << layout.crates.len());
        simd.vectorize(
            #[inline(always)]
            || {
                let mut from_start = [L::FAR; N];
                // The answers of small grids fit into 16 bits.
                if const { size_of::<L>() <= 2 } && *is_swept {
                    let cells = cells.rows::<L, N>(layout.floor.open.len());
                    *is_swept = sweeps::measure(simd, layout, survey, cells, &mut matrices[0]);
                    from_start = cells[layout.floor.start];
                    if !*is_swept {
                        distances.measure(layout, &mut WorkMeter::default())?;
                    }
                }
                if !*is_swept {
                    let rows = matrices[0][..layout.sites.len()].iter_mut();
                    for (from, row) in rows.chain([&mut from_start]).enumerate() {
                        *row = row::narrowed(distances.row(from));
                    }
                }
                if const { size_of::<[L; N]>() <= 64 }
                    && *may_flood
                    && flood.prepare(simd, layout, &from_start, &matrices[0])
                    && let Some(seconds) = flood.seconds(*level, layout.crates.len())
                {
                    return Ok(Some(seconds));
                }
                table::fill(simd, layout, &from_start, matrices, times)?;
                let best = times.last().and_then(|row| row.iter().copied().min());
                Ok(best.filter(|&best| best != L::FAR).map(Into::into))
            },
        )
    }
}
