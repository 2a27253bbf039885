//! The parts that are specific to Linux. A run's processes are all the descendants of the
//! supervisor.
//!
//! A process may vanish while `/proc` is being read, so whatever cannot be read counts as nothing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{io, thread};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid, set_child_subreaper};

use crate::exec::process::MemoryCause;

static CORES: LazyLock<u64> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, |cores| cores.get() as u64));

/// This path holds even if the executable has been replaced since it started.
pub(super) fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub(super) fn nameless_file() -> io::Result<File> {
    Ok(memfd_create("input", MemfdFlags::CLOEXEC)?.into())
}

/// Makes this process the new parent of any descendant whose own parent dies.
pub(super) fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// The processes of a run, at one moment.
pub(super) struct Snapshot(Vec<Process>);

impl Snapshot {
    pub(super) fn take(program: Pid) -> Self {
        let mut roots = Process::read(getpid()).children();
        // A kernel may be built without the lists of children.
        if roots.is_empty() {
            roots.push(program);
        }
        Self::of_trees(roots)
    }

    fn of_trees(roots: Vec<Pid>) -> Self {
        let mut pending: Vec<_> = roots.into_iter().map(Process::read).collect();
        let mut processes = Vec::new();
        while let Some(parent) = pending.pop() {
            for mut child in parent.children().into_iter().map(Process::read) {
                // Between `vfork` and `exec` a child shows its parent's memory as its own.
                child.memory = child.memory.filter(|own| Some(own) != parent.memory.as_ref());
                pending.push(child);
            }
            processes.push(parent);
        }
        Self(processes)
    }

    pub(super) fn pids(&self) -> impl Iterator<Item = Pid> {
        self.0.iter().map(|process| process.pid)
    }

    /// The bytes that they hold together, if that is more than `limit`.
    pub(super) fn memory_above(&self, limit: u64) -> Option<u64> {
        let resident = || self.0.iter().map(Process::resident);
        if resident().sum::<u64>() <= limit {
            return None;
        }
        // That sum counts a shared page once for each process. The exact sum is slow to read, so
        // it is only read now.
        let exact = || Some(self.0.iter().map(Process::proportional).sum());
        let above = |bytes: &u64| *bytes > limit;
        resident().max().filter(above).or_else(exact).filter(above)
    }

    /// The CPU time that these processes, and the children that they have waited for, have used.
    pub(super) fn cpu_time(&self) -> Duration {
        let ticks: u64 = self.0.iter().filter_map(Process::cpu_ticks).sum();
        Duration::from_millis(ticks * 1000 / clock_ticks_per_second())
    }

    /// What accounts for the `memory` that these processes hold, if it is something well known.
    pub(super) fn memory_cause(&self, memory: u64) -> Option<MemoryCause> {
        let largest = self.0.iter().max_by_key(|process| process.resident())?;
        let status = fs::read_to_string(format!("/proc/{}/status", largest.pid)).ok()?;
        if status.starts_with("Name:\tjava\n") {
            return Some(MemoryCause::Jvm);
        }
        (bytes_after("\nVmStk:", &status)? > memory / 2).then_some(MemoryCause::Stack)
    }

    /// How much of the `wall` time so far the run has lost to other work on the machine.
    pub(super) fn time_waiting_for_a_core(&self, wall: Duration) -> Duration {
        let mut total_running = 0;
        let mut longest_wait = 0;
        for thread in self.0.iter().flat_map(|process| &process.threads) {
            if let [running, waiting, ..] = numbers(&thread.join("schedstat"))[..] {
                total_running += running;
                longest_wait = longest_wait.max(waiting);
            }
        }
        // With more threads than cores, a program waits for its own threads. That does not count.
        let least_wall = Duration::from_nanos(total_running / *CORES);
        Duration::from_nanos(longest_wait).min(wall.saturating_sub(least_wall))
    }
}

struct Process {
    pid: Pid,
    /// Each thread's directory in `/proc`.
    threads: Vec<PathBuf>,
    /// The numbers of `statm`, unless the process has no memory of its own.
    memory: Option<Vec<u64>>,
}

impl Process {
    fn read(pid: Pid) -> Self {
        let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let threads: Vec<_> = entries.map(|entry| entry.path()).collect();
        // The first thread may have ended before the rest, and then it shows only zeros.
        let memory = (threads.iter().map(|thread| numbers(&thread.join("statm"))))
            .find(|pages| pages.iter().any(|&count| count > 0));
        Self { pid, threads, memory }
    }

    fn children(&self) -> Vec<Pid> {
        let pids = self.threads.iter().flat_map(|thread| numbers(&thread.join("children")));
        pids.filter_map(|pid| Pid::from_raw(pid.try_into().ok()?)).collect()
    }

    /// The sum of `utime`, `stime`, `cutime` and `cstime`, which are fields 14 to 17 of `stat`.
    fn cpu_ticks(&self) -> Option<u64> {
        let stat = fs::read(format!("/proc/{}/stat", self.pid)).ok()?;
        // Field 2 is the name, in parentheses. It may hold any bytes.
        let from_third = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        from_third.split_whitespace().skip(11).take(4).map(|ticks| ticks.parse::<u64>().ok()).sum()
    }

    fn resident(&self) -> u64 {
        match self.memory.as_deref() {
            Some([_, resident, ..]) => resident * page_size() as u64,
            _ => 0,
        }
    }

    /// Resident bytes, with each shared page divided among those who share it.
    fn proportional(&self) -> u64 {
        let proportional = self.threads.iter().find_map(|thread| {
            bytes_after("\nPss:", &fs::read_to_string(thread.join("smaps_rollup")).ok()?)
        });
        self.resident().min(proportional.unwrap_or(0))
    }
}

/// The size on a line such as `Pss:  1024 kB`.
fn bytes_after(label: &str, text: &str) -> Option<u64> {
    Some(text.split_once(label)?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn numbers(path: &Path) -> Vec<u64> {
    let text = fs::read_to_string(path).unwrap_or_default();
    text.split_whitespace().map_while(|word| word.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn sees_a_grandchild_and_its_memory() {
        let script = "sh -c 'held=$(printf %8000000s .); echo $$; read _'; exit";
        let mut shell = (Command::new("sh").args(["-c", script]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(shell.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let tree = [Pid::from_child(&shell), Pid::from_raw(line.parse().unwrap()).unwrap()];

        let snapshot = Snapshot::of_trees(vec![tree[0]]);
        assert_eq!(snapshot.pids().collect::<Vec<_>>(), tree);
        assert!(snapshot.memory_above(7_000_000).is_some());
        assert_eq!(snapshot.memory_above(1 << 30), None);
        shell.wait().unwrap();
    }
}
