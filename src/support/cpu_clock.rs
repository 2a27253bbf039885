//! The time for which a thread has really run, which other load on the machine does not stretch.

use std::time::{Duration, Instant};

/// The CPU time of this thread so far. `None` if the system does not tell it.
#[cfg(unix)]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    let mut time = libc::timespec::default();
    #[expect(unsafe_code, reason = "the standard library has no CPU clock")]
    // SAFETY: the call only writes to `time`, which is a valid `timespec`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(unix))]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    None
}

/// Measures this thread's CPU time, or the wall time where the system tells only that.
pub(crate) struct CpuTimer(Instant, Option<Duration>);

impl CpuTimer {
    pub(crate) fn start() -> Self {
        Self(Instant::now(), thread_cpu_time())
    }

    pub(crate) fn elapsed(&self) -> Duration {
        let cpu = thread_cpu_time().zip(self.1).map(|(now, began)| now.saturating_sub(began));
        cpu.unwrap_or_else(|| self.0.elapsed())
    }
}
