//! Runs a program that is trusted to work: a reference solution, a validator or a checker.

use std::fmt;
use std::sync::{Arc, OnceLock};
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
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ToolError {
    message: String,
    is_time_out: bool,
    /// The input on which it failed.
    pub(crate) input: Option<Arc<Vec<u8>>>,
}

impl ToolError {
    /// Whether the tool was only too slow, and so might succeed on a smaller input.
    pub(crate) fn is_time_out(&self) -> bool {
        self.is_time_out
    }

    pub(crate) fn on_input(self, input: &Arc<Vec<u8>>) -> Self {
        Self { input: Some(input.clone()), ..self }
    }
}

pub(crate) struct Tool {
    role: ToolRole,
    program: Program,
    /// Something doubtful that it has done. Only the first is kept.
    warning: OnceLock<String>,
    /// It is made when the tool is first needed.
    runner: OnceLock<Result<Runner, String>>,
}

impl Tool {
    /// A time limit that no working tool should reach.
    pub(crate) const DEFAULT_TIME: Duration = Duration::from_secs(30);

    pub(crate) fn new(role: ToolRole, program: Program) -> Self {
        Self { role, program, warning: OnceLock::new(), runner: OnceLock::new() }
    }

    /// Fails if the tool plainly cannot be started, so that this is known before any work is done.
    pub(crate) fn prepare(&self) -> Result<(), ToolError> {
        self.runner().map(drop)
    }

    fn runner(&self) -> Result<&Runner, ToolError> {
        let failure = |error| format!("the {} failed: {error:#}", self.role);
        let runner = self.runner.get_or_init(|| Runner::new(&self.program).map_err(failure));
        runner.as_ref().map_err(|message| ToolError {
            message: message.clone(),
            is_time_out: false,
            input: None,
        })
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn warning(&self) -> Option<&str> {
        self.warning.get().map(String::as_str)
    }

    pub(crate) fn warn(&self, what_it_did: fmt::Arguments<'_>) {
        self.warning.get_or_init(|| self.error(what_it_did).message);
    }

    /// What the tool prints for `input`. It must exit with status 0 within `time`.
    pub(crate) fn output(&self, input: &[u8], time: Duration) -> Result<Vec<u8>, ToolError> {
        let execution = self.run(&self.program, input, time)?;
        match &execution.exit_reason {
            ExitReason::Crashed(crash) => Err(self.crashed(crash, &execution)),
            _ => Ok(execution.stdout),
        }
    }

    /// Whether the tool accepts `input`, which it does by exit status 0 or 42, and if not, why.
    ///
    /// Many validators reject by a failed assertion or by `abort`. Any other uncaught error is a crash.
    pub(crate) fn validate(
        &self,
        input: &[u8],
        time: Duration,
    ) -> Result<Result<(), String>, ToolError> {
        let execution = self.run(&self.program, input, time)?;
        let crash = match &execution.exit_reason {
            ExitReason::Crashed(crash) if *crash != Crash::Status(ICPC_ACCEPTED) => crash,
            _ => return Ok(Ok(())),
        };
        let said = ErrorOutput::read(&execution.stderr);
        let is_deliberate = matches!(*crash, Crash::Status(..SHELL_FAILURE)) || crash.is_abort();
        if !is_deliberate || said.shows_crash() && !said.shows_failed_assertion() {
            return Err(self.crashed(crash, &execution));
        }
        let reason = said.summary().or_else(|| ErrorOutput::read(&execution.stdout).summary());
        Ok(Err(reason.unwrap_or_else(|| crash.to_string())))
    }

    /// Runs `command`, which is this tool with perhaps other arguments. Breaking a limit is an error.
    pub(super) fn run(
        &self,
        command: &Program,
        input: &[u8],
        time: Duration,
    ) -> Result<Execution, ToolError> {
        let limits = ResourceLimits { time, memory: MEMORY_LIMIT, clock: Clock::Wall };
        let execution = (self.runner()?.run(command, input, limits, OUTPUT_LIMIT))
            .map_err(|error| self.error(format_args!("failed: {error:#}")))?;
        match &execution.exit_reason {
            ExitReason::Finished | ExitReason::Crashed(_) => Ok(execution),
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

    pub(crate) fn error(&self, what_it_did: fmt::Arguments<'_>) -> ToolError {
        let message = format!("the {} `{}` {what_it_did}", self.role, self.program);
        ToolError { message, is_time_out: false, input: None }
    }
}
