//! Runs programs from any number of threads, and repeats a run whose result cannot be trusted.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};

use super::capture::Output;
use super::machine_lock::MachineLock;
use super::protocol::{Measurement, RunRequest, TimeOut};
use super::supervisor_handle::{SupervisorHandle, ensure_not_stopped};
use super::{os, start_failure};
use crate::exec::process::{Clock, Crash, Execution, ExitReason, Program, ResourceLimits};
use crate::support::sync::Locked;

/// How often one run is repeated because it was disturbed. Without a bound, a program that suspends
/// or kills itself would be repeated for ever.
const MOST_REPEATS: usize = 3;

/// A run that was suspended for this long is repeated even if it passed, to get its true time.
const NOTICEABLE_SUSPENSION: Duration = Duration::from_millis(750);

static MACHINE: MachineLock = MachineLock::new();

/// All runners share their supervisors, so a hundred programs need no more of them than one does.
/// The reference is weak so that the supervisors end with the last runner.
static SHARED_POOL: Locked<Weak<IdleSupervisors>> = Locked::new(Weak::new());

type IdleSupervisors = Locked<Vec<Arc<SupervisorHandle>>>;

pub(crate) struct Runner {
    idle: Arc<IdleSupervisors>,
}

impl Runner {
    /// Fails if `program` plainly cannot be started, so that this is known before any work is done.
    pub(crate) fn new(program: &Program) -> Result<Self> {
        start_failure::check(program)?;
        let mut shared = SHARED_POOL.lock();
        let idle = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&idle);
        Ok(Self { idle })
    }

    /// Runs `program` with `input` on its standard input.
    ///
    /// Whatever the program does is an [`ExitReason`]. An error means that it cannot be started,
    /// that our own input or output failed, or that gridmill was interrupted.
    pub(crate) fn run(
        &self,
        program: &Program,
        input: &[u8],
        limits: ResourceLimits,
        output_limit: usize,
    ) -> Result<Execution> {
        let request = RunRequest { program: program.clone(), limits };
        let undisturbed_attempt = || -> Result<Attempt> {
            let mut attempt = self.attempt(&request, input, output_limit)?;
            for _ in 0..MOST_REPEATS {
                if !attempt.was_suspended() && !attempt.was_told_to_end() {
                    break;
                }
                attempt = self.attempt(&request, input, output_limit)?;
            }
            Ok(attempt)
        };
        let (first, overlapped) = MACHINE.shared(undisturbed_attempt);
        let mut attempt = first?;
        if overlapped && attempt.is_borderline() {
            attempt = MACHINE.alone(undisturbed_attempt)?;
        }
        let exit_reason = attempt.exit_reason();
        let Measurement { wall, cpu, memory, waited, has_jvm, .. } = attempt.measured;
        let Output { stdout, stderr, .. } = attempt.output;
        let is_jvm = has_jvm || program.is_jvm();
        Ok(Execution { exit_reason, stdout, stderr, wall, cpu, memory, waited, is_jvm })
    }

    fn attempt(&self, request: &RunRequest, input: &[u8], output_limit: usize) -> Result<Attempt> {
        let stdin = as_file(input).context("cannot store the program's input")?;
        let idle = self.idle.lock().pop();
        let supervisor = idle.map_or_else(SupervisorHandle::start, Ok)?;
        let ran = supervisor.run(request, &stdin, output_limit);
        // An interruption kills the program, and that must not be taken for a crash.
        ensure_not_stopped()?;
        let (measured, output) = ran?;
        if !output.overflowed {
            self.idle.lock().push(supervisor);
        }
        Ok(Attempt { measured, output, limits: request.limits })
    }
}

/// One run of a program, which may yet be repeated.
struct Attempt {
    measured: Measurement,
    output: Output,
    limits: ResourceLimits,
}

impl Attempt {
    /// Limits come before crashes, because a program that broke one was usually killed for it.
    fn exit_reason(&self) -> ExitReason {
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

/// Unlike a pipe, a file needs no writer, so it does not matter when or whether the program reads.
fn as_file(bytes: &[u8]) -> Result<File> {
    let mut file = os::nameless_file()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests;
