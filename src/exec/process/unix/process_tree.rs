//! A running program with all its descendants: starting it, killing them, and adding up what they
//! used.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::os::Snapshot;
use super::protocol::ResourceUsage;
use super::suspension::SuspensionMeter;
use super::sys::{self, Reaped};
use crate::exec::process::execution::Crash;
use crate::exec::program::Program;

/// How long to wait for killed processes to end. Only one that belongs to another user, or is stuck
/// in the kernel, takes longer.
const KILL_TIME_OUT: Duration = Duration::from_secs(10);

pub(super) struct ProcessTree {
    /// The id of the program and of its process group. The program is reaped only after the group
    /// is killed, so that the id cannot have been reused by an unrelated process.
    leader: Pid,
    pub(super) began: Instant,
    suspension: SuspensionMeter,
    /// Its CPU time is that of the processes that have been reaped so far.
    pub(super) used: ResourceUsage,
}

impl ProcessTree {
    pub(super) fn start(program: &Program, streams: [OwnedFd; 3]) -> io::Result<Self> {
        let began = Instant::now();
        let suspension = SuspensionMeter::start();
        let leader = launch(program, streams)?;
        Ok(Self { leader, began, suspension, used: ResourceUsage::default() })
    }

    /// Call it at every tick, since it also measures for how long the program is suspended.
    pub(super) fn has_leader_ended(&mut self) -> io::Result<bool> {
        let changes = WaitIdOptions::EXITED | WaitIdOptions::STOPPED;
        let peek = changes | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let change = waitid(WaitId::Pid(self.leader), peek)?;
        let is_suspended = change.as_ref().is_some_and(|status| status.stopped());
        self.suspension.tick(is_suspended);
        Ok(change.is_some() && !is_suspended)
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
    pub(super) fn end(mut self) -> io::Result<ResourceUsage> {
        self.used.wall = self.began.elapsed();
        self.used.suspended = self.suspension.tick(false);
        // A kill fails if its target is gone already; any other survivor is noticed below.
        let _ = kill_process_group(self.leader, Signal::KILL);
        let _ = kill_process(self.leader, Signal::KILL);
        // Reaping fails once there are no children, and without children there are no descendants.
        while let Ok(reaped) = sys::try_reap(None) {
            if let Some(reaped) = reaped {
                self.count(reaped);
                continue;
            }
            let suspended = self.suspension.tick(false) - self.used.suspended;
            if self.began.elapsed() > self.used.wall + suspended + KILL_TIME_OUT {
                return Err(io::Error::other("a process of the program cannot be killed"));
            }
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

/// Starts `program` as the leader of a new process group. The caller must reap it.
fn launch(program: &Program, [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
    let path = program.locate(&program.name).ok_or(io::ErrorKind::NotFound)?;
    let words = [&[OsString::from(&program.name)], &program.arguments[..]].concat();
    let mut variables: Vec<_> = env::vars_os().collect();
    for (name, value) in &program.variables {
        variables.retain(|(inherited, _)| inherited != name.as_str());
        variables.push((name.into(), value.clone()));
    }
    let variables: Vec<_> =
        variables.into_iter().map(|(name, value)| [name, value].join("=".as_ref())).collect();
    let mut command = sys::forking_command(&path, &words, &variables)?;
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    if !program.folder.is_empty() {
        command.current_dir(&program.folder);
    }
    Ok(Pid::from_child(&command.spawn()?))
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use rustix::process::{WaitOptions, waitpid};

    use super::*;

    fn output_of(line: &str) -> io::Result<String> {
        let (reader, writer) = io::pipe()?;
        let streams = [File::open("/dev/null")?.into(), writer.try_clone()?.into(), writer.into()];
        let pid = launch(&line.parse().unwrap(), streams)?;
        waitpid(Some(pid), WaitOptions::empty())?;
        io::read_to_string(reader)
    }

    #[test]
    fn passes_each_word_as_it_is() {
        let output = output_of(r#"sh -c 'printf "[%s]" "$0" "$@"' a 'b c' '' *"#).unwrap();
        assert_eq!(output, "[a][b c][][*]");
    }

    #[test]
    fn a_broken_pipe_kills_as_it_would_in_a_shell() {
        assert_eq!(output_of("sh -c 'kill -PIPE $$; echo survived'").unwrap(), "");
    }

    #[test]
    fn says_why_a_program_cannot_start() {
        let error = |line| output_of(line).unwrap_err();
        assert_eq!(error("no-such-program").kind(), io::ErrorKind::NotFound);
        assert_eq!(error("./no-such-program").kind(), io::ErrorKind::NotFound);
        assert_eq!(error("/dev/null").kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(error("sh a\0b").kind(), io::ErrorKind::InvalidInput);
    }
}
