//! Runs a program on one input after another, from any number of threads, and says how each ended.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::machine_lock::MachineLock;
use super::os;
use super::protocol::{Job, Report};
use super::supervisor_handle::{Link, ensure_not_stopped};
use crate::exec::process::execution::{ExitReason, ResourceLimits, Run};
use crate::exec::process::program::Program;
use crate::support::sync::Locked;

/// One for all runners, as they load the same machine.
static MACHINE: MachineLock = MachineLock::new();

/// A program and its limits.
pub(crate) struct Runner {
    job: Job,
    warning: Option<String>,
    idle: Locked<Vec<Arc<Link>>>,
}

struct Attempt {
    run: Run,
    /// Too slow, but perhaps only because the machine was busy.
    borderline: bool,
}

impl Runner {
    pub(crate) fn new(program: Program, limits: ResourceLimits) -> Result<Self> {
        let job = Job { program, limits };
        let (link, ready) = Link::start(&job)?;
        Ok(Self { job, warning: ready.warning, idle: Locked::new(vec![link]) })
    }

    pub(crate) fn program(&self) -> &Program {
        &self.job.program
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        self.job.limits
    }

    /// Says so if the system forbids raising the stack limit.
    pub(crate) fn warning(&self) -> Option<String> {
        self.warning.clone()
    }

    /// Runs the program with `input` as a file on its standard input, and again alone if its time was borderline while others ran.
    ///
    /// Whatever the program does is an [`ExitReason`]. An error means that it cannot be started, that
    /// our own input or output failed, or that [`stop_all`](super::stop_all) was called.
    pub(crate) fn run(&self, input: &[u8], output_limit: usize) -> Result<Run> {
        let attempt = || {
            let attempt = self.attempt(input, output_limit);
            // What `stop_all` did to a run says nothing about the program.
            ensure_not_stopped().and(attempt)
        };
        let (first, overlapped) = MACHINE.shared(attempt);
        match first? {
            Attempt { borderline: true, .. } if overlapped => Ok(MACHINE.alone(attempt)?.run),
            Attempt { run, .. } => Ok(run),
        }
    }

    fn attempt(&self, input: &[u8], output_limit: usize) -> Result<Attempt> {
        let stdin = stage(input).context("cannot store the program's input")?;
        let idle = self.idle.lock().pop();
        let link = match idle {
            Some(link) => link,
            None => Link::start(&self.job)?.0,
        };
        let (report, output) = link.run(&stdin, output_limit)?;
        if !output.overflowed {
            self.idle.lock().push(link);
        }
        let exit_reason = exit_reason(&report, output.overflowed, self.job.limits);
        let Report { wall, cpu, memory, hopeless, .. } = report;
        Ok(Attempt {
            borderline: exit_reason == ExitReason::TimeLimit && !hopeless,
            run: Run {
                exit_reason,
                stdout: output.stdout,
                stderr: output.stderr,
                wall,
                cpu,
                memory,
            },
        })
    }
}

/// Limits come first: a program that broke one was usually killed for it.
fn exit_reason(report: &Report, overflowed: bool, limits: ResourceLimits) -> ExitReason {
    if report.memory > limits.memory {
        ExitReason::MemoryLimit
    } else if overflowed {
        ExitReason::OutputLimit
    } else if report.wall > limits.time {
        ExitReason::TimeLimit
    } else {
        report.crash.clone().map_or(ExitReason::Finished, ExitReason::Crashed)
    }
}

/// A file, unlike a pipe, needs no feeding, so it cannot matter when or whether it is read.
fn stage(bytes: &[u8]) -> Result<File> {
    let mut file = os::nameless_file()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::time::Duration;

    use super::*;
    use crate::exec::process::execution::Crash;

    const LIMITS: ResourceLimits = ResourceLimits { time: Duration::from_secs(2), memory: 1000 };

    #[test]
    fn a_limit_may_be_reached_but_not_passed() {
        let full = || Report { wall: LIMITS.time, memory: LIMITS.memory, ..Report::default() };
        assert_eq!(exit_reason(&full(), false, LIMITS), ExitReason::Finished);
        let late = Report { wall: LIMITS.time + Duration::from_nanos(1), ..full() };
        assert_eq!(exit_reason(&late, false, LIMITS), ExitReason::TimeLimit);
        let large = Report { memory: LIMITS.memory + 1, ..full() };
        assert_eq!(exit_reason(&large, false, LIMITS), ExitReason::MemoryLimit);
    }

    #[test]
    fn a_broken_limit_outranks_the_kill_that_followed() {
        let mut report = Report { crash: Some(Crash::Signal(9)), ..Report::default() };
        assert_eq!(exit_reason(&report, false, LIMITS), ExitReason::Crashed(Crash::Signal(9)));
        report.wall = Duration::MAX;
        assert_eq!(exit_reason(&report, false, LIMITS), ExitReason::TimeLimit);
        assert_eq!(exit_reason(&report, true, LIMITS), ExitReason::OutputLimit);
        report.memory = u64::MAX;
        assert_eq!(exit_reason(&report, true, LIMITS), ExitReason::MemoryLimit);
    }

    #[test]
    fn bytes_arrive_as_a_regular_file() {
        let file = stage(b"1 2\n").unwrap();
        assert!(file.metadata().unwrap().is_file());
        assert_eq!(io::read_to_string(file).unwrap(), "1 2\n");
    }
}
