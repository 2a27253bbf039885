//! A running program with all its descendants: killing them, and adding up what they used.

use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Result, ensure};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::launch::launch;
use crate::exec::process::execution::Crash;
use crate::exec::process::program::Program;
use crate::exec::process::unix::os::Snapshot;
use crate::exec::process::unix::protocol::ResourceUsage;
use crate::exec::process::unix::suspension::SuspensionMeter;
use crate::exec::process::unix::sys::{self, Reaped};

/// How long to wait for killed processes to end. Only one that belongs to another user, or is stuck
/// in the kernel, takes longer.
const KILL_TIME_OUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LeaderState {
    Running,
    Suspended,
    Ended,
}

pub(super) struct ProcessTree {
    /// The id of the program and of its process group. The program is reaped only after the group
    /// is killed, so that the id cannot have been reused by an unrelated process.
    leader: Pid,
    /// What the processes that have been reaped so far have used.
    used: ResourceUsage,
}

impl ProcessTree {
    pub(super) fn start(program: &Program, streams: [OwnedFd; 3]) -> io::Result<Self> {
        Ok(Self { leader: launch(program, streams)?, used: ResourceUsage::default() })
    }

    pub(super) fn leader_state(&self) -> io::Result<LeaderState> {
        let changes = WaitIdOptions::EXITED | WaitIdOptions::STOPPED;
        let peek = changes | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(match waitid(WaitId::Pid(self.leader), peek)? {
            None => LeaderState::Running,
            Some(status) if status.stopped() => LeaderState::Suspended,
            Some(_) => LeaderState::Ended,
        })
    }

    /// The CPU time of the descendants that were orphaned and have ended.
    pub(super) fn cpu_of_reaped(&self) -> Duration {
        self.used.cpu
    }

    /// Looks at every process, and reaps the adopted ones that have ended, as `init` would.
    pub(super) fn inspect(&mut self) -> Snapshot {
        let snapshot = Snapshot::take(self.leader);
        for pid in snapshot.pids() {
            if pid != self.leader
                && let Ok(Some(orphan)) = sys::try_reap(Some(pid))
            {
                self.count(orphan);
            }
        }
        snapshot
    }

    /// Kills whoever is left, and reports the leader's crash and everyone's CPU time and memory.
    pub(super) fn end(mut self) -> Result<ResourceUsage> {
        // A kill fails if its target is gone already; any other survivor is noticed below.
        let _ = kill_process_group(self.leader, Signal::KILL);
        let _ = kill_process(self.leader, Signal::KILL);
        let (start, mut meter) = (Instant::now(), SuspensionMeter::start());
        // Reaping fails once there are no children, and without children there are no descendants.
        while let Ok(reaped) = sys::try_reap(None) {
            if let Some(reaped) = reaped {
                self.count(reaped);
                continue;
            }
            let waited = start.elapsed().saturating_sub(meter.tick(false));
            ensure!(waited < KILL_TIME_OUT, "a process of the program cannot be killed");
            for pid in Snapshot::take(self.leader).pids() {
                let _ = kill_process(pid, Signal::KILL);
            }
            thread::sleep(Duration::from_micros(500));
        }
        Ok(self.used)
    }

    fn count(&mut self, Reaped { pid, status, cpu, peak_memory }: Reaped) {
        self.used.cpu += cpu;
        self.used.memory = self.used.memory.max(peak_memory);
        if pid == Some(self.leader) {
            let failure = status.code().filter(|&code| code != 0).map(Crash::Status);
            self.used.crash = failure.or(status.signal().map(Crash::Signal));
        }
    }
}
