//! The parts that are specific to macOS. A run's processes are those in the program's process
//! group.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use rustix::process::Pid;

use super::sys;
use crate::exec::process::MemoryCause;

pub(super) fn own_executable() -> io::Result<PathBuf> {
    env::current_exe()
}

pub(super) fn nameless_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Does nothing: here orphans always go to `launchd`.
pub(super) fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// The processes of a run, at one moment.
pub(super) struct Snapshot(Vec<Pid>);

impl Snapshot {
    pub(super) fn take(program: Pid) -> Self {
        Self(sys::group_members(program))
    }

    pub(super) fn pids(&self) -> impl Iterator<Item = Pid> {
        self.0.iter().copied()
    }

    /// The bytes that they hold together, if that is more than `limit`.
    pub(super) fn memory_above(&self, limit: u64) -> Option<u64> {
        Some(self.pids().map(sys::resident_size).sum()).filter(|&total| total > limit)
    }

    /// CPU time is only known here once the run has ended, so wall time decides when to kill it.
    pub(super) fn cpu_time(&self) -> Duration {
        Duration::ZERO
    }

    /// The names and the stacks of processes are not read here.
    pub(super) fn memory_cause(&self, _memory: u64) -> Option<MemoryCause> {
        None
    }

    /// This is not measured here, so all of the wall time counts against the program.
    pub(super) fn time_waiting_for_a_core(&self, _wall: Duration) -> Duration {
        Duration::ZERO
    }
}
