//! A started program and all that descends from it: their end, and what they used.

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
use crate::exec::process::unix::protocol::Report;
use crate::exec::process::unix::sys::{self, Reaped};

/// How long killed processes get to go. Only another user's, or one stuck in the kernel, stays.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct ProcessTree {
    /// The program, and its process group. It is reaped only after the group is killed, so that
    /// the number cannot have passed to a stranger.
    leader: Pid,
    /// The sum of those reaped so far.
    report: Report,
}

impl ProcessTree {
    pub(super) fn start(program: &Program, streams: [OwnedFd; 3]) -> io::Result<Self> {
        Ok(Self { leader: launch(program, streams)?, report: Report::default() })
    }

    pub(super) fn leader_has_ended(&self) -> io::Result<bool> {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.leader), peek)?;
        // A stopped child has not ended, whatever the system makes of these options.
        Ok(status.is_some_and(|status| !status.stopped()))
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
    pub(super) fn end(mut self) -> Result<Report> {
        // A kill fails if its target is gone already; any other survivor is noticed below.
        let _ = kill_process_group(self.leader, Signal::KILL);
        let _ = kill_process(self.leader, Signal::KILL);
        let start = Instant::now();
        // Reaping fails once there are no children, and without children there are no descendants.
        while let Ok(reaped) = sys::try_reap(None) {
            if let Some(reaped) = reaped {
                self.count(reaped);
                continue;
            }
            ensure!(start.elapsed() < PATIENCE, "a process of the program cannot be killed");
            for pid in Snapshot::take(self.leader).pids() {
                let _ = kill_process(pid, Signal::KILL);
            }
            thread::sleep(Duration::from_micros(500));
        }
        Ok(self.report)
    }

    fn count(&mut self, Reaped { pid, status, cpu, peak_memory }: Reaped) {
        self.report.cpu += cpu;
        self.report.memory = self.report.memory.max(peak_memory);
        if pid == Some(self.leader) {
            let failure = status.code().filter(|&code| code != 0).map(Crash::Status);
            self.report.crash = failure.or(status.signal().map(Crash::Signal));
        }
    }
}
