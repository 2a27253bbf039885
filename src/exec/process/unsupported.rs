//! The same interface for systems other than Linux and macOS, where no program can be run.

use std::env;
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};

use super::{Execution, ResourceLimits, WorkFolders};
use crate::exec::program::Program;

/// No value of this type exists, because [`Self::new`] always fails.
pub(crate) struct Runner;

impl Runner {
    pub(crate) fn new(_: &Program, _: Option<WorkFolders>) -> Result<Self> {
        Err(unsupported())
    }

    pub(crate) fn run(
        &self,
        _: &Program,
        _: &[u8],
        _: ResourceLimits,
        _: usize,
    ) -> Result<Execution> {
        Err(unsupported())
    }
}

fn unsupported() -> Error {
    anyhow!("running programs is unsupported on {}: it needs Linux or macOS", env::consts::OS)
}

pub(crate) fn lowered_stack(_: u64) -> Option<u64> {
    None
}

pub(crate) fn stack_warning(_: u64) -> Option<String> {
    None
}

pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    None
}

pub(super) fn stop_supervisors() {}
