//! One timing of one contestant.

use std::time::Duration;

/// The times are for all its cases together.
pub(crate) struct Sample {
    pub(super) cases: u64,
    /// `None` for an outside program, whose parsing cannot be told from its solving.
    pub(super) parse: Option<Duration>,
    pub(super) solve: Duration,
}

impl Sample {
    /// Nanoseconds a case, like [`Self::solving`] and [`Self::total`].
    pub(crate) fn parsing(&self) -> Option<f64> {
        self.parse.map(|time| self.per_case(time))
    }

    pub(crate) fn solving(&self) -> f64 {
        self.per_case(self.solve)
    }

    pub(super) fn total(&self) -> f64 {
        self.solving() + self.parsing().unwrap_or_default()
    }

    fn per_case(&self, time: Duration) -> f64 {
        time.as_nanos().max(1) as f64 / self.cases as f64
    }
}
