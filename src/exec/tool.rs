//! Runs a program that is trusted to work: a reference solution, a generator, a validator or a
//! checker.

use std::ffi::OsString;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;

use super::compiler::BuildError;
use super::error_output::ErrorOutput;
use super::executable::{Executable, Identity, Use};
use super::process::{Clock, Crash, Execution, ExitReason, ResourceLimits};
use super::program::Program;
use crate::support::units::{bytes, duration};

/// These limits are only there so that a tool that runs away cannot take the machine down.
const MEMORY_LIMIT: u64 = 8 << 30;
const OUTPUT_LIMIT: usize = 1 << 30;

/// The exit status by which the tools of an ICPC problem package accept.
pub(super) const ICPC_ACCEPTED: i32 = 42;

/// A shell exits with this status or a higher one if it cannot run a command, or a signal ended it.
const SHELL_FAILURE: i32 = 126;
const SIGABRT: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolRole {
    /// Prints the right output for an input.
    Reference,
    /// Says whether an input is a legal test.
    Validator,
    /// Says whether an output is right.
    Checker,
    /// Prints an input.
    Generator,
}

impl ToolRole {
    fn name(self) -> &'static str {
        ["reference", "validator", "checker", "generator"][self as usize]
    }
}

/// How a validator or a checker is called, and how it gives its answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convention {
    /// Nobody has said, so each of the usual answers is understood.
    Unknown,
    /// It is given its test's flags, and accepts only by exit status 42.
    Icpc,
    /// It is given its test's flags. A validator accepts only by exit status 0.
    Testlib,
    /// A validator accepts by exit status 0, and rejects by 1. Any other is a fault in its script.
    Checktestdata,
}

/// A tool has failed. The message names it by its role, so that nobody blames the tested program.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ToolError {
    message: String,
    is_time_out: bool,
    is_start_failure: bool,
    /// The input on which it failed.
    pub(crate) input: Option<Arc<Vec<u8>>>,
    /// What the compiler said, if it did not compile.
    pub(crate) details: Vec<String>,
}

impl ToolError {
    /// Whether the tool was only too slow, and so might succeed on a smaller input.
    pub(crate) fn is_time_out(&self) -> bool {
        self.is_time_out
    }

    /// No input is to blame if the tool could not even be started.
    pub(crate) fn on_input(self, input: &Arc<Vec<u8>>) -> Self {
        Self { input: (!self.is_start_failure).then(|| input.clone()), ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Tool {
    role: ToolRole,
    program: Program,
    pub(super) convention: Convention,
    /// Something doubtful that it has done. Only the first is kept.
    warning: Arc<OnceLock<String>>,
    /// It is made when the tool is first needed.
    executable: Arc<OnceLock<Result<Executable, ToolError>>>,
}

impl Tool {
    /// A time limit that no working tool should reach.
    pub(crate) const DEFAULT_TIME: Duration = Duration::from_secs(30);

    pub(crate) fn new(role: ToolRole, program: Program) -> Self {
        let convention = Convention::Unknown;
        Self { role, program, convention, warning: Arc::default(), executable: Arc::default() }
    }

    pub(crate) fn following(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    /// The same tool with other `arguments`. It is not built a second time.
    pub(crate) fn with_arguments(&self, arguments: impl IntoIterator<Item = String>) -> Self {
        Self { program: self.program.with_arguments(arguments), ..self.clone() }
    }

    /// Fails if the tool plainly cannot be started, so that this is known before any work is done.
    pub(crate) fn prepare(&self) -> Result<(), ToolError> {
        self.executable().map(drop)
    }

    /// It has a build only once the tool has been prepared or run.
    pub(crate) fn identity(&self) -> Identity {
        match self.executable.get() {
            Some(Ok(executable)) => executable.identity.clone(),
            _ => Identity::before_build(&self.program),
        }
    }

    fn executable(&self) -> Result<&Executable, ToolError> {
        let failure = |error: anyhow::Error| ToolError {
            message: format!("the {} failed: {error:#}", self.role.name()),
            is_start_failure: true,
            details: error.downcast().map_or(Vec::new(), |error: BuildError| error.details),
            ..ToolError::default()
        };
        let build = || Executable::new(&self.program, MEMORY_LIMIT, Use::Trusted).map_err(failure);
        self.executable.get_or_init(build).as_ref().map_err(ToolError::clone)
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn warning(&self) -> Option<&str> {
        self.warning.get().map(String::as_str)
    }

    pub(crate) fn warn(&self, what_it_did: impl fmt::Display) {
        self.warning.get_or_init(|| self.error(what_it_did).message);
    }

    /// What the tool prints for `input`. It must exit with status 0 within `time`.
    pub(crate) fn output(&self, input: &[u8], time: Duration) -> Result<Vec<u8>, ToolError> {
        let execution = self.run(&self.program.arguments, input, time)?;
        match execution.exit_reason {
            ExitReason::Finished => Ok(execution.stdout),
            _ => Err(self.crashed(&execution)),
        }
    }

    /// Whether the tool accepts `input` from a test with these `flags`, and if not, why.
    ///
    /// Without a convention, it accepts by exit status 0 or 42. Many validators reject by a failed
    /// assertion or by `abort`, and any other uncaught error is then a crash.
    pub(crate) fn validate(
        &self,
        input: &[u8],
        flags: &[String],
    ) -> Result<Result<(), String>, ToolError> {
        let flags =
            flags.iter().filter(|_| self.convention != Convention::Unknown).map(OsString::from);
        let arguments: Vec<_> = self.program.arguments.iter().cloned().chain(flags).collect();
        let execution = self.run(&arguments, input, Self::DEFAULT_TIME)?;
        let ending = execution.ending();
        let is_accepted = match self.convention {
            Convention::Unknown => matches!(ending, Crash::Status(0 | ICPC_ACCEPTED)),
            Convention::Icpc => ending == Crash::Status(ICPC_ACCEPTED),
            Convention::Testlib | Convention::Checktestdata => ending == Crash::Status(0),
        };
        if is_accepted {
            return Ok(Ok(()));
        }
        let said = ErrorOutput::read(&execution.stderr);
        let is_deliberate =
            matches!(ending, Crash::Status(..SHELL_FAILURE)) || ending.signal() == Some(SIGABRT);
        let has_crashed = match self.convention {
            Convention::Unknown => !is_deliberate || said.shows_accident(),
            Convention::Checktestdata => ending != Crash::Status(1),
            Convention::Icpc | Convention::Testlib => false,
        };
        if has_crashed {
            return Err(self.crashed(&execution));
        }
        let reason = said.summary().or_else(|| ErrorOutput::read(&execution.stdout).summary());
        let wanted = if self.convention == Convention::Icpc { ", and not 42" } else { "" };
        Ok(Err(reason.unwrap_or_else(|| format!("{ending}{wanted}"))))
    }

    /// Runs the tool with these `arguments` in place of its own. Breaking a limit is an error.
    pub(super) fn run(
        &self,
        arguments: &[OsString],
        input: &[u8],
        time: Duration,
    ) -> Result<Execution, ToolError> {
        let limits = ResourceLimits { time, memory: MEMORY_LIMIT, clock: Clock::Wall };
        let execution = (self.executable()?.run(arguments, input, limits, OUTPUT_LIMIT))
            .map_err(|error| self.error(format_args!("failed: {error:#}")))?;
        let what_it_did = match execution.exit_reason {
            ExitReason::Finished | ExitReason::Crashed(_) => return Ok(execution),
            ExitReason::TimeLimit => format!("did not finish within {}", duration(time)),
            ExitReason::MemoryLimit => format!("used more than {} of memory", bytes(MEMORY_LIMIT)),
            ExitReason::OutputLimit => format!("printed more than {}", bytes(OUTPUT_LIMIT as u64)),
        };
        let is_time_out = execution.exit_reason == ExitReason::TimeLimit;
        Err(ToolError { is_time_out, ..self.error(what_it_did) })
    }

    fn crashed(&self, execution: &Execution) -> ToolError {
        let said = ErrorOutput::read(&execution.stderr).quotation();
        self.error(format_args!("failed with {}{said}", execution.ending()))
    }

    pub(crate) fn error(&self, what_it_did: impl fmt::Display) -> ToolError {
        let message = format!("the {} `{}` {what_it_did}", self.role.name(), self.program);
        ToolError { message, ..ToolError::default() }
    }
}
