//! Runs programs from any number of threads.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};

use super::attempt::{Attempt, trusted_attempt};
use super::capture::Output;
use super::machine_lock::MachineLock;
use super::protocol::{ResourceUsage, StartRequest};
use super::supervisor_handle::{SupervisorHandle, ensure_not_stopped};
use super::{os, start_failure};
use crate::exec::process::{Execution, Program, ResourceLimits};
use crate::support::sync::Locked;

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
    /// Whatever the program does is an `Execution`. An error means that it cannot be started,
    /// that our own input or output failed, or that gridmill was interrupted.
    pub(crate) fn run(
        &self,
        program: &Program,
        input: &[u8],
        limits: ResourceLimits,
        output_limit: usize,
    ) -> Result<Execution> {
        let request = StartRequest { program: program.clone(), limits };
        let attempt = trusted_attempt(&MACHINE, || self.attempt(&request, input, output_limit))?;
        let (exit_reason, memory_cause) = (attempt.exit_reason(), attempt.memory_cause(program));
        let ResourceUsage { wall, cpu, memory, waited, .. } = attempt.measured;
        let Output { stdout, stderr, .. } = attempt.output;
        Ok(Execution { exit_reason, stdout, stderr, wall, cpu, memory, waited, memory_cause })
    }

    fn attempt(
        &self,
        request: &StartRequest,
        input: &[u8],
        output_limit: usize,
    ) -> Result<Attempt> {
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

/// Unlike a pipe, a file needs no writer, so it does not matter when or whether the program reads.
fn as_file(bytes: &[u8]) -> Result<File> {
    let mut file = os::nameless_file()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_arrives_as_a_regular_file() {
        let file = as_file(b"1 2\n").unwrap();
        assert!(file.metadata().unwrap().is_file());
        assert_eq!(std::io::read_to_string(file).unwrap(), "1 2\n");
    }
}
