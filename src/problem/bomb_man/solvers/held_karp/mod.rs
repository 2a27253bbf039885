//! Dynamic programming over the sets of destroyed crates, a vector of places at a time.
//!
//! # The idea
//!
//! Between bombs one walks a shortest way, so only the *sites* matter: the open cells beside a
//! crate. Each site has a lane, and one row of lanes says how soon each site can be reached once
//! the crates of a set `S` are gone:
//!
//! ```text
//!   lane           0   1   2   3   4   5  ...  31      one 256-bit vector of bytes
//!   time[S - c]  [ 9 | 7 | 8 |12 |14 |13 |    |255]    a bomb at site 1 takes crate c,
//!                      |
//!   time[S]   <-  min( 7 + 2 + distance[1] )           then one walks on to every site at once
//! ```
//!
//! So each way to set the last bomb is one broadcast, one saturating add and one minimum.
//!
//! # Why it is right
//!
//! Distances depend on which crates still stand, but for most crates that can be ignored. Call a
//! crate *lone* if no site touches both it and another crate. It needs a bomb of its own, and a
//! walk that crosses it while it stands could as well have spent that bomb on the step before. So
//! lone crates count as floor, at no loss.
//!
//! The other crates are *gates*, and block until they are destroyed. Opening a gate is one round
//! of Floyd-Warshall on the distances. Gates have the high bits of a set, so that happens rarely:
//!
//! ```text
//!   S =  1 0 1 | 0 1 1 0 1
//!        gates | lone crates
//! ```
//!
//! A bomb may be credited with any part of what it destroys: the rest being gone as well never
//! hurts. Lanes saturate, so a result below the largest value is exact. One that reaches it is
//! computed again in wider lanes.

mod distances;
mod floor;
mod layout;
mod row;
mod table;
mod tour;

use fearless_simd::{Level, Simd, dispatch};

use crate::grid::Grid;
use crate::problem::{Answer, BeyondLimits, Solver};
use crate::support::deadline::TimeUp;
use crate::support::memory;
use layout::Layout;
use row::{Arena, Lane};
pub(crate) use tour::Tour;

pub(crate) const MAX_CRATES: usize = 20;
pub(crate) const MAX_SIDE: usize = 256;

pub(crate) struct HeldKarp {
    level: Level,
    layout: Layout,
    /// The distances from each cell to the sites.
    cells: Arena,
    /// The distances between the sites, once for each number of open gates.
    matrices: Arena,
    /// A row for each set of crates.
    times: Arena,
}

/// The size of a row.
#[derive(Clone, Copy)]
struct Shape {
    lane_bytes: usize,
    lanes: usize,
}

impl Default for HeldKarp {
    fn default() -> Self {
        Self::on(Level::new())
    }
}

impl Solver for HeldKarp {
    fn solve(&mut self, grid: &Grid) -> Result<Answer, BeyondLimits> {
        if grid.target_count() == 0 {
            return Ok(Answer::of_cost(Some(0)));
        }
        let seconds = self.survey(grid)?.then(|| self.with_table(grid, |_, _, seconds| seconds));
        Ok(Answer::of_cost(seconds.transpose()?))
    }
}

impl HeldKarp {
    /// A solver that uses the vector instructions of `level`.
    pub(crate) fn on(level: Level) -> Self {
        let [cells, matrices, times] = [(); 3].map(|()| Arena::default());
        Self { level, layout: Layout::default(), cells, matrices, times }
    }

    /// The bomb sites of a best solution, if there is one.
    pub(crate) fn tour(&mut self, grid: &Grid) -> Result<Option<Tour>, BeyondLimits> {
        let trace = |solver: &Self, shape: Shape, _| {
            let time = |set, lane| solver.times.lane(shape.lane_bytes, set * shape.lanes + lane);
            tour::trace(grid, &solver.layout, time)
        };
        self.survey(grid)?.then(|| self.with_table(grid, trace)).transpose()
    }

    /// Whether every crate is in reach.
    fn survey(&mut self, grid: &Grid) -> Result<bool, BeyondLimits> {
        if grid.target_count() > MAX_CRATES || grid.width().max(grid.height()) > MAX_SIDE {
            return Err(BeyondLimits::new(format!("{MAX_CRATES} crates and sides of {MAX_SIDE}")));
        }
        Ok(self.layout.floor.survey(grid))
    }

    /// Fills the table in the narrowest lanes that hold the answer, and lets `read` look at it.
    fn with_table<T>(
        &mut self,
        grid: &Grid,
        read: impl Fn(&Self, Shape, u32) -> T,
    ) -> Result<T, BeyondLimits> {
        self.layout.choose_sites();
        for shape in self.shapes() {
            let rows = self.layout.floor.open.len() + (1 << grid.target_count());
            let lease = memory::lease(rows * shape.lanes * shape.lane_bytes)?;
            let result = self.fill(shape).map(|seconds| Some(read(self, shape, seconds?)));
            if lease.is_some() {
                (self.cells, self.times) = Default::default();
            }
            if let Some(result) = result? {
                return Ok(result);
            }
        }
        Err(BeyondLimits::new("2^32 seconds"))
    }

    /// The shapes to try, narrowest first.
    fn shapes(&self) -> impl Iterator<Item = Shape> + use<> {
        let sites = self.layout.sites.len();
        let lanes = if sites <= 16 { 16 } else { sites.next_multiple_of(32) };
        // A tour is seldom shorter than twice the way to the farthest crate.
        let try_bytes = lanes > 16 && self.layout.floor.radius < 128;
        let all = [(1, lanes), (2, lanes), (4, layout::MAX_SITES)];
        all.into_iter()
            .skip(usize::from(!try_bytes))
            .map(|(lane_bytes, lanes)| Shape { lane_bytes, lanes })
    }

    /// The answer, unless it is too large for the lanes.
    fn fill(&mut self, shape: Shape) -> Result<Option<u32>, TimeUp> {
        dispatch!(self.level, simd => match (shape.lane_bytes, shape.lanes) {
            (1, 32) => self.fill_as::<_, u8, 32>(simd),
            (1, 64) => self.fill_as::<_, u8, 64>(simd),
            (1, _) => self.fill_as::<_, u8, { layout::MAX_SITES }>(simd),
            (2, 16) => self.fill_as::<_, u16, 16>(simd),
            (2, 32) => self.fill_as::<_, u16, 32>(simd),
            (2, 64) => self.fill_as::<_, u16, 64>(simd),
            (2, _) => self.fill_as::<_, u16, { layout::MAX_SITES }>(simd),
            _ => self.fill_as::<_, u32, { layout::MAX_SITES }>(simd),
        })
    }

    fn fill_as<S: Simd, L: Lane, const N: usize>(
        &mut self,
        simd: S,
    ) -> Result<Option<u32>, TimeUp> {
        let Self { layout, cells, matrices, times, .. } = self;
        let cells = cells.rows::<L, N>(layout.floor.open.len());
        let (matrices, _) = matrices.rows::<L, N>((layout.gate_count() + 1) * N).as_chunks_mut();
        let times = times.rows::<L, N>(1 << layout.crates.len());
        simd.vectorize(
            #[inline(always)]
            || {
                distances::measure(simd, layout, cells, &mut matrices[0])?;
                table::fill(simd, layout, &cells[layout.floor.start], matrices, times)?;
                let best = times.last().and_then(|row| row.iter().copied().min());
                Ok(best.filter(|&best| best != L::FAR).map(Into::into))
            },
        )
    }
}
