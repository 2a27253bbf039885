//! Decides how a run ended, and repeats one whose result was not the program's own doing.

#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGSEGV, SIGTERM};

use super::capture::Output;
use super::machine_lock::MachineLock;
use super::protocol::{ResourceUsage, TimeOut};
use crate::exec::process::{Clock, Crash, ExitReason, MemoryCause, Program, ResourceLimits};

/// How often one run is repeated because it was disturbed. Without a bound, a program that suspends
/// or kills itself would be repeated for ever.
const MOST_REPEATS: usize = 3;

/// A run that was suspended for this long is repeated even if it passed, to get its true time.
const NOTICEABLE_SUSPENSION: Duration = Duration::from_millis(750);

/// Calls `attempt` until it gives a result that neither a suspension, a signal from outside nor
/// gridmill's other programs can have caused.
pub(super) fn trusted_attempt(
    machine: &MachineLock,
    attempt: impl Fn() -> Result<Attempt>,
) -> Result<Attempt> {
    let undisturbed = || -> Result<Attempt> {
        let mut latest = attempt()?;
        for _ in 0..MOST_REPEATS {
            if !latest.was_suspended() && !latest.was_told_to_end() {
                break;
            }
            latest = attempt()?;
        }
        Ok(latest)
    };
    let (first, overlapped) = machine.shared(undisturbed);
    let first = first?;
    if overlapped && first.is_borderline() { machine.alone(undisturbed) } else { Ok(first) }
}

/// One run of a program, which may yet be repeated.
pub(super) struct Attempt {
    pub measured: ResourceUsage,
    pub output: Output,
    pub limits: ResourceLimits,
}

impl Attempt {
    /// Limits come before crashes, because a program that broke one was usually killed for it.
    pub(super) fn exit_reason(&self) -> ExitReason {
        if self.measured.memory > self.limits.memory {
            ExitReason::MemoryLimit
        } else if self.output.overflowed {
            ExitReason::OutputLimit
        } else if self.measured.time_out.is_some() || self.time() > self.limits.time {
            ExitReason::TimeLimit
        } else {
            self.measured.crash.clone().map_or(ExitReason::Finished, ExitReason::Crashed)
        }
    }

    pub(super) fn memory_cause(&self, program: &Program) -> Option<MemoryCause> {
        let guess = match self.measured.crash {
            _ if program.is_jvm() => Some(MemoryCause::Jvm),
            // The stack may grow to the memory limit, so overflowing it breaks that limit too.
            Some(Crash::Signal(SIGSEGV)) => Some(MemoryCause::Stack),
            _ => None,
        };
        self.measured
            .memory_cause
            .or(guess)
            .filter(|_| self.exit_reason() == ExitReason::MemoryLimit)
    }

    fn time(&self) -> Duration {
        self.limits.clock.choose(self.measured.wall, self.measured.cpu)
    }

    /// Whether it was too slow, but perhaps only because other programs ran beside it.
    fn is_borderline(&self) -> bool {
        self.exit_reason() == ExitReason::TimeLimit
            && self.measured.time_out != Some(TimeOut::TooSlow)
    }

    /// Whether a suspension of the job may have changed its verdict, or has spoilt its time.
    fn was_suspended(&self) -> bool {
        let suspended = self.measured.suspended + self.output.unattended;
        match (self.exit_reason(), self.limits.clock) {
            (ExitReason::TimeLimit, Clock::Wall) => {
                self.measured.wall.saturating_sub(suspended) <= self.limits.time
            }
            (ExitReason::TimeLimit, Clock::Cpu) => {
                self.measured.cpu <= self.limits.time && suspended > NOTICEABLE_SUSPENSION
            }
            _ => suspended > NOTICEABLE_SUSPENSION,
        }
    }

    /// Whether it ended by a signal that usually comes from outside. A scheduler that cancels a job
    /// may signal the program before gridmill. A repeat then either gives the true verdict, or is
    /// cut short when the signal reaches gridmill.
    fn was_told_to_end(&self) -> bool {
        let signal = match self.exit_reason() {
            ExitReason::Crashed(Crash::Signal(signal)) => signal,
            // This is how a shell or a JVM passes on an end by a signal.
            ExitReason::Crashed(Crash::Status(status)) => status - 128,
            _ => return false,
        };
        [SIGHUP, SIGINT, SIGKILL, SIGTERM].contains(&signal)
    }
}
