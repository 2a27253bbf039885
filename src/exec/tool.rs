//! Runs a program that is trusted to work: a reference solution, a validator or a checker.

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::error_output::ErrorOutput;
use super::process::{Clock, Crash, Execution, ExitReason, ResourceLimits, Runner};
use super::program::Program;
use crate::support::units::{bytes, duration};

/// These limits are only there so that a tool that runs away cannot take the machine down.
const MEMORY_LIMIT: u64 = 8 << 30;
const OUTPUT_LIMIT: usize = 1 << 30;

/// The exit status by which the tools of an ICPC problem package accept.
pub(super) const ICPC_ACCEPTED: i32 = 42;

/// A shell exits with this status or a higher one if it cannot run a command, or a signal ended it.
const SHELL_FAILURE: i32 = 126;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolRole {
    /// Prints the right output for an input.
    Reference,
    /// Says whether an input is a legal test.
    Validator,
    /// Says whether an output is right.
    Checker,
}

impl fmt::Display for ToolRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reference => "reference",
            Self::Validator => "validator",
            Self::Checker => "checker",
        })
    }
}

/// A tool has failed. The message names it by its role, so that nobody blames the tested program.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ToolError {
    message: String,
    is_time_out: bool,
}

impl ToolError {
    /// Whether the tool was only too slow, and so might succeed on a smaller input.
    pub(crate) fn is_time_out(&self) -> bool {
        self.is_time_out
    }
}

pub(crate) struct Tool {
    role: ToolRole,
    program: Program,
    /// It is made when the tool is first needed.
    runner: OnceLock<Result<Runner, String>>,
}

impl Tool {
    /// A time limit that no working tool should reach.
    pub(crate) const DEFAULT_TIME: Duration = Duration::from_secs(30);

    pub(crate) fn new(role: ToolRole, program: Program) -> Self {
        Self { role, program, runner: OnceLock::new() }
    }

    /// Fails if the tool plainly cannot be started, so that this is known before any work is done.
    pub(crate) fn prepare(&self) -> Result<(), ToolError> {
        self.runner().map(drop)
    }

    fn runner(&self) -> Result<&Runner, ToolError> {
        let failure = |error| format!("the {} failed: {error:#}", self.role);
        let runner = self.runner.get_or_init(|| Runner::new(&self.program).map_err(failure));
        runner
            .as_ref()
            .map_err(|message| ToolError { message: message.clone(), is_time_out: false })
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// What the tool prints for `input`. It must exit with status 0 within `time`.
    pub(crate) fn output(&self, input: &[u8], time: Duration) -> Result<Vec<u8>, ToolError> {
        match self.run(&self.program, input, time)? {
            (0, execution) => Ok(execution.stdout),
            (status, execution) => Err(self.crashed(&Crash::Status(status), &execution)),
        }
    }

    /// Whether the tool accepts `input`, which it does by exit status 0 or 42, and if not, why.
    ///
    /// Many validators reject by a failed assertion. Any other uncaught error is a crash.
    pub(crate) fn validate(
        &self,
        input: &[u8],
        time: Duration,
    ) -> Result<Result<(), String>, ToolError> {
        let (status, execution) = self.run(&self.program, input, time)?;
        if status == 0 || status == ICPC_ACCEPTED {
            return Ok(Ok(()));
        }
        let (crash, said) = (Crash::Status(status), ErrorOutput::read(&execution.stderr));
        if status >= SHELL_FAILURE || said.shows_crash() && !said.shows_failed_assertion() {
            return Err(self.crashed(&crash, &execution));
        }
        let reason = said.summary().or_else(|| ErrorOutput::read(&execution.stdout).summary());
        Ok(Err(reason.unwrap_or_else(|| crash.to_string())))
    }

    /// Runs `command`, which is this tool with perhaps other arguments, and returns its exit
    /// status. Ending by a signal or breaking a limit is an error.
    pub(super) fn run(
        &self,
        command: &Program,
        input: &[u8],
        time: Duration,
    ) -> Result<(i32, Execution), ToolError> {
        let limits = ResourceLimits { time, memory: MEMORY_LIMIT, clock: Clock::Wall };
        let execution = (self.runner()?.run(command, input, limits, OUTPUT_LIMIT))
            .map_err(|error| self.error(format_args!("failed: {error:#}")))?;
        match &execution.exit_reason {
            ExitReason::Finished => Ok((0, execution)),
            &ExitReason::Crashed(Crash::Status(status)) => Ok((status, execution)),
            ExitReason::Crashed(signal) => Err(self.crashed(signal, &execution)),
            ExitReason::TimeLimit => {
                let error = self.error(format_args!("did not finish within {}", duration(time)));
                Err(ToolError { is_time_out: true, ..error })
            }
            ExitReason::MemoryLimit => {
                Err(self.error(format_args!("used more than {} of memory", bytes(MEMORY_LIMIT))))
            }
            ExitReason::OutputLimit => {
                Err(self.error(format_args!("printed more than {}", bytes(OUTPUT_LIMIT as u64))))
            }
        }
    }

    pub(super) fn crashed(&self, crash: &Crash, execution: &Execution) -> ToolError {
        let said = ErrorOutput::read(&execution.stderr);
        self.error(format_args!("failed with {crash}{}", said.quotation()))
    }

    pub(super) fn error(&self, what_it_did: fmt::Arguments<'_>) -> ToolError {
        let message = format!("the {} `{}` {what_it_did}", self.role, self.program);
        ToolError { message, is_time_out: false }
    }
}
