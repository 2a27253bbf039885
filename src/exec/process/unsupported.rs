//! The same interface for systems other than Linux and macOS, where it only says no.

use std::env;
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};

use super::execution::{ResourceLimits, Run};
use super::program::Program;

/// Cannot be made: [`new`](Self::new) always fails.
pub(crate) struct Runner(Program, ResourceLimits);

impl Runner {
    pub(crate) fn new(_: Program, _: ResourceLimits) -> Result<Self> {
        Err(unsupported())
    }

    pub(crate) fn program(&self) -> &Program {
        &self.0
    }

    pub(crate) fn limits(&self) -> ResourceLimits {
        self.1
    }

    pub(crate) fn warning(&self) -> Option<String> {
        None
    }

    pub(crate) fn run(&self, _: &[u8], _: usize) -> Result<Run> {
        Err(unsupported())
    }
}

fn unsupported() -> Error {
    anyhow!("running programs is unsupported on {}: it needs Linux or macOS", env::consts::OS)
}

/// Nothing here asks for a supervisor.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    None
}

/// Nothing here can be running.
pub(crate) fn stop_all() {}
