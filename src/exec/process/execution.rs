//! What goes into one run of a program, and what comes out.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
#[cfg(unix)]
use signal_hook::low_level::signal_name;

/// Which time the time limit applies to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Clock {
    #[default]
    Wall,
    /// User and system time of the program and its descendants.
    Cpu,
}

impl Clock {
    /// Which of a run's two times this clock shows.
    pub(crate) fn choose(self, wall: Duration, cpu: Duration) -> Duration {
        match self {
            Self::Wall => wall,
            Self::Cpu => cpu,
        }
    }

    /// Its name on the command line.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Wall => "wall",
            Self::Cpu => "cpu",
        }
    }
}

/// What one run may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ResourceLimits {
    pub time: Duration,
    /// Bytes of resident memory. Address space that is never touched does not count.
    pub memory: u64,
    pub clock: Clock,
}

/// What a program did with one input.
#[derive(Clone, Debug)]
pub(crate) struct Execution {
    pub exit_reason: ExitReason,
    /// Standard output, up to the output limit.
    pub stdout: Vec<u8>,
    /// Standard error. If it was long, a line stands in for its middle.
    pub stderr: Vec<u8>,
    pub wall: Duration,
    /// User and system time, descendants included.
    pub cpu: Duration,
    /// The peak bytes of the largest process, or of all at once if together they broke the limit.
    pub memory: u64,
    /// The part of the wall time for which it was ready to run but had no core.
    pub waited: Duration,
    /// What took the memory, if it broke the limit and the cause is known.
    pub memory_cause: Option<MemoryCause>,
}

/// A reason for breaking the memory limit that deserves its own advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MemoryCause {
    /// A Java virtual machine, which lets its heap grow without regard to our limit.
    Jvm,
    Stack,
}

impl Execution {
    pub(crate) fn time(&self, clock: Clock) -> Duration {
        clock.choose(self.wall, self.cpu)
    }

    /// Its exit status or its signal, given that it broke no limit.
    pub(crate) fn ending(&self) -> Crash {
        if let ExitReason::Crashed(crash) = self.exit_reason { crash } else { Crash::Status(0) }
    }

    /// Whether it was killed within its time, because the machine gave it too little of a core.
    pub(crate) fn was_starved(&self, limits: ResourceLimits) -> bool {
        let own_time = limits.clock.choose(self.wall.saturating_sub(self.waited), self.cpu);
        let is_within = own_time <= limits.time;
        self.exit_reason == ExitReason::TimeLimit && is_within && self.waited > self.wall / 2
    }

    /// Whether it may have crashed because its stack could not grow past `size`.
    pub(crate) fn may_have_overflowed(&self, size: u64) -> bool {
        const SIGSEGV: i32 = 11;
        self.exit_reason == ExitReason::Crashed(Crash::Signal(SIGSEGV)) && self.memory >= size
    }

    /// Whether it was still running when a program is killed, at one and a half times the limit. A
    /// run that is only just over the limit would pass on another day.
    pub(crate) fn is_clearly_too_slow(&self, limits: ResourceLimits) -> bool {
        let own_time = self.time(limits.clock).min(self.wall.saturating_sub(self.waited));
        // By the CPU clock, a time-out within the limit is that of a program that hangs asleep.
        let is_blocked = limits.clock == Clock::Cpu && self.cpu <= limits.time;
        is_blocked && self.exit_reason == ExitReason::TimeLimit
            || own_time.max(self.cpu).as_secs_f64() >= 1.49 * limits.time.as_secs_f64()
    }
}

/// How a run ended. Where several apply, it is the first of these, except that a package may have
/// the output limit checked last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExitReason {
    MemoryLimit,
    OutputLimit,
    TimeLimit,
    Crashed(Crash),
    /// Exit status 0, within the limits.
    Finished,
}

/// How a program ended, if it broke no limit and did not exit with status 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Crash {
    Status(i32),
    Signal(i32),
}

impl Crash {
    /// The signal that ended it, directly or as a shell or a JVM passes it on in its exit status.
    pub(crate) fn signal(self) -> Option<i32> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::Status(status) => (status > 128).then(|| status - 128),
        }
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::Signal(signal) => match signal_name(signal) {
                Some(name) => write!(f, "signal {signal} ({name})"),
                None => write!(f, "signal {signal}"),
            },
        }
    }
}

#[cfg(not(unix))]
fn signal_name(_: i32) -> Option<&'static str> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn describes_a_crash() {
        assert_eq!(Crash::Status(3).to_string(), "exit status 3");
        assert_eq!(Crash::Signal(11).to_string(), "signal 11 (SIGSEGV)");
        assert_eq!(Crash::Signal(50).to_string(), "signal 50");
    }
}
