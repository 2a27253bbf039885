//! Measures how much of a run's work only one thread can do at a time.
//!
//! By Amdahl's law, that share limits what more cores can gain. Measure it on an idle machine,
//! with one large input and at least two jobs.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// Taking the next chunk from an input.
    Reading,
    /// All that a worker does with a chunk by itself.
    Parallel,
    /// Writing the results in order.
    Writing,
}

/// The nanoseconds that all threads together have spent in each [`Phase`].
#[derive(Default)]
pub(crate) struct Profile([AtomicU64; 3]);

impl Profile {
    /// The time spent in reading, in parallel work and in writing.
    pub(crate) fn times(&self) -> [Duration; 3] {
        self.0.each_ref().map(|nanoseconds| Duration::from_nanos(nanoseconds.load(Relaxed)))
    }
}

/// Does `work`, and counts its time if there is a `profile`.
pub(super) fn measure<T>(profile: Option<&Profile>, phase: Phase, work: impl FnOnce() -> T) -> T {
    let began = profile.map(|profile| (profile, Instant::now()));
    let result = work();
    if let Some((profile, began)) = began {
        profile.0[phase as usize].fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
    }
    result
}
