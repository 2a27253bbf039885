//! The bounds on the answer that the rounds bring together.

use super::distances::SECOND;

/// What has been proved of the answer, in seconds.
pub(super) struct Progress {
    pub(super) lower: u32,
    /// The cost of `tour`.
    pub(super) upper: u32,
    /// The sites of the best tour so far, which is empty at first.
    pub(super) tour: Vec<u16>,
}

impl Progress {
    /// More seconds than any tour that the search can find: 63 legs across the largest grid.
    const NO_TOUR: u32 = 1 << 22;

    pub(super) fn new() -> Self {
        Self { lower: 0, upper: Self::NO_TOUR, tour: Vec::new() }
    }

    pub(super) fn has_tour(&self) -> bool {
        !self.tour.is_empty()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.has_tour() && self.lower == self.upper
    }

    /// The least estimate, in ticks, that rules out a tour better than the best so far.
    #[inline]
    pub(super) fn pruned_from(&self) -> i32 {
        (self.upper as i32 - 1) * SECOND + 1
    }

    /// Notes that no tour, other than the best so far, costs less than `ticks`.
    pub(super) fn raise_lower(&mut self, ticks: i32) {
        let seconds = ticks.max(0).cast_unsigned().div_ceil(SECOND.cast_unsigned());
        self.lower = self.lower.max(seconds.min(self.upper));
    }

    pub(super) fn take_tour(&mut self, seconds: u32, tour: Vec<u16>) {
        (self.upper, self.tour) = (seconds, tour);
    }
}
