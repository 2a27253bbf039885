//! The time for which a thread has really run, which other load on the machine does not stretch.

use std::time::{Duration, Instant};

/// The CPU time of this thread so far. `None` if the system does not tell it.
#[cfg(unix)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

#[cfg(not(unix))]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    None
}

/// Measures this thread's CPU time, or the wall time where the system tells only that.
pub(crate) struct CpuTimer(Instant, Option<Duration>);

impl CpuTimer {
    /// Without `uses_cpu_clock` it measures the wall time.
    pub(crate) fn start(uses_cpu_clock: bool) -> Self {
        Self(Instant::now(), thread_cpu_time().filter(|_| uses_cpu_clock))
    }

    pub(crate) fn elapsed(&self) -> Duration {
        let cpu = thread_cpu_time().zip(self.1).map(|(now, began)| now.saturating_sub(began));
        cpu.unwrap_or_else(|| self.0.elapsed())
    }
}
