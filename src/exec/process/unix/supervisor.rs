//! The small process that stands between gridmill and a program. It watches one run at a time, and
//! kills it once it has clearly broken a limit.
//!
//! A program is not killed at the time limit itself, because at that point one that was slowed by
//! other work looks just like one that loops for ever. It gets half as long again, not counting
//! its waits for a core. If it is still running then, it is too slow on any machine. If it ended
//! in between, the runner repeats it with the machine to itself. So endless programs are never
//! repeated, and never turn a parallel run into a serial one.

use std::env;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;
use signal_hook::low_level::pipe;

use super::process_tree::ProcessTree;
use super::protocol::{self, Reply, RunFailure, StartRequest, TimeOut};
use super::suspension::TICK;
use super::{os, sys};
use crate::exec::process::{Clock, ResourceLimits};
use crate::support::units;

/// After this many time limits a program is killed, however little it got to run.
const STARVED_AFTER: u32 = 20;

/// A program that sleeps uses no CPU time, so the CPU clock needs a limit on wall time too. It is
/// this many time limits, and at least this long.
const IDLE_LIMITS: u32 = 5;
const MIN_IDLE_LIMIT: Duration = Duration::from_secs(5);

/// If this process was started as a supervisor, does that job and returns the status to exit with.
///
/// Call it first in `main`, before there are threads or data.
pub(crate) fn serve_if_asked() -> Option<ExitCode> {
    let asked = env::args_os().nth(1)? == protocol::SUPERVISOR_FLAG;
    // Gridmill notices a failure by the closed socket, and there is nobody else to tell.
    asked.then(|| serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve() -> io::Result<()> {
    let supervisor = Supervisor::new()?;
    os::adopt_orphans()?;
    // Programs inherit this limit. A thousand crashes should not leave a thousand core files. One
    // byte is too little for a file, and unlike 0 it also stops Linux from piping the dump to a
    // program.
    let core = Some(getrlimit(Resource::Core).maximum.unwrap_or(1).min(1));
    setrlimit(Resource::Core, Rlimit { current: core, maximum: core })?;
    let first_stack = getrlimit(Resource::Stack);

    let socket = &supervisor.socket;
    loop {
        while !supervisor.wait(None)? {}
        let Some((request, streams)) = protocol::receive_request(socket)? else { return Ok(()) };
        // If this fails, the program still runs, with the limit that it would have in a shell.
        let _ = setrlimit(Resource::Stack, raised(first_stack, stack_for(request.limits.memory)));
        protocol::send_reply(socket, &supervisor.run(&request, streams))?;
    }
}

struct Supervisor {
    socket: UnixStream,
    /// Gets a byte for each signal.
    wake_reader: UnixStream,
    terminated: Arc<AtomicBool>,
}

impl Supervisor {
    /// Catching a signal also resets it to its default action in the programs that we start, even
    /// if gridmill was started with the signal ignored.
    fn new() -> io::Result<Self> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let (wake_reader, wake_writer) = UnixStream::pair()?;
        let terminated = Arc::default();
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            flag::register(signal, Arc::clone(&terminated))?;
            pipe::register(signal, wake_writer.try_clone()?)?;
        }
        pipe::register(SIGCHLD, wake_writer)?;
        sys::unblock_signals();
        Ok(Self { socket, wake_reader, terminated })
    }

    fn run(&self, request: &StartRequest, streams: [OwnedFd; 3]) -> Reply {
        let mut tree = ProcessTree::start(&request.program, streams).map_err(|error| {
            RunFailure::CannotStart { os_error: error.raw_os_error(), message: error.to_string() }
        })?;
        let watched = self.watch(&mut tree, request.limits);
        // The processes are killed even if watching them failed.
        let used = tree.end();
        watched.and(used).map_err(|error| RunFailure::Other(error.to_string()))
    }

    /// Returns when the program has ended or must be killed. It notes in `tree` what can only be
    /// seen while the program runs.
    fn watch(&self, tree: &mut ProcessTree, limits: ResourceLimits) -> io::Result<()> {
        while tree.used.time_out.is_none() {
            let gridmill_has_left = self.wait(Some(&TICK))?;
            if gridmill_has_left || tree.has_leader_ended()? {
                break;
            }
            let snapshot = tree.inspect();
            let used = &mut tree.used;
            if let Some(memory) = snapshot.memory_above(limits.memory) {
                used.memory = used.memory.max(memory);
                used.memory_cause = snapshot.memory_cause(memory);
                break;
            }
            let wall = tree.began.elapsed();
            used.waited = used.waited.max(snapshot.time_waiting_for_a_core(wall));
            used.time_out = time_out(limits, wall, used.waited, || used.cpu + snapshot.cpu_time());
        }
        Ok(())
    }

    /// Sleeps until a child ends, `timeout` passes or the socket is readable, and tells whether it
    /// is readable. Fails if this process was told to end, so that it can clean up first.
    fn wait(&self, timeout: Option<&Timespec>) -> io::Result<bool> {
        let mut sources =
            [&self.wake_reader, &self.socket].map(|source| PollFd::new(source, PollFlags::IN));
        retry_on_intr(|| poll(&mut sources, timeout))?;
        let [was_signalled, readable] = sources.map(|source| !source.revents().is_empty());
        if was_signalled {
            // Bytes left over only make the next wait short.
            let _count = (&self.wake_reader).read(&mut [0; 256])?;
        }
        if self.terminated.load(Ordering::SeqCst) {
            return Err(io::Error::other("a signal ended the process that supervises the program"));
        }
        Ok(readable)
    }
}

fn time_out(
    limits: ResourceLimits,
    wall: Duration,
    waited: Duration,
    cpu: impl FnOnce() -> Duration,
) -> Option<TimeOut> {
    let allowance = limits.time.saturating_add(limits.time / 2);
    let wall_allowance = match limits.clock {
        Clock::Wall => allowance,
        Clock::Cpu if cpu() > allowance => return Some(TimeOut::TooSlow),
        Clock::Cpu => limits.time.saturating_mul(IDLE_LIMITS).max(MIN_IDLE_LIMIT),
    };
    if wall.saturating_sub(waited) > wall_allowance {
        return Some(TimeOut::TooSlow);
    }
    let longest = limits.time.saturating_mul(STARVED_AFTER).max(wall_allowance.saturating_mul(4));
    (wall > longest).then_some(TimeOut::Starved)
}

/// glibc gives every thread a stack as large as the limit, and a stack larger than the machine's
/// memory cannot be allocated. Removing the limit does not help: threads then get just 2 MiB.
const MAX_STACK: u64 = 1 << 30;

/// The size of the stack, if the system's hard limit keeps it smaller than `memory` calls for.
pub(crate) fn lowered_stack(memory: u64) -> Option<u64> {
    let wanted = stack_for(memory);
    raised(getrlimit(Resource::Stack), wanted).current.filter(|&size| size < wanted)
}

/// Says so, if there is a [`lowered_stack`].
pub(crate) fn stack_warning(memory: u64) -> Option<String> {
    Some(format!(
        "the system limits the stack to {} instead of {}, so deep recursion may crash",
        units::bytes(lowered_stack(memory)?),
        units::bytes(stack_for(memory)),
    ))
}

fn stack_for(memory: u64) -> u64 {
    // macOS wants whole pages.
    memory.min(MAX_STACK).next_multiple_of(64 << 10)
}

/// As near to `wanted` as the hard limit allows, but never lower than before. `None` is no limit.
fn raised(limit: Rlimit, wanted: u64) -> Rlimit {
    let allowed = wanted.min(limit.maximum.unwrap_or(u64::MAX));
    Rlimit { current: limit.current.map(|current| current.max(allowed)), ..limit }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a limit of 100 ms, and all times in milliseconds.
    fn after(clock: Clock, wall: u64, waited: u64, cpu: u64) -> Option<TimeOut> {
        let millis = Duration::from_millis;
        let limits = ResourceLimits { time: millis(100), memory: 0, clock };
        time_out(limits, millis(wall), millis(waited), || millis(cpu))
    }

    #[test]
    fn kills_a_program_that_is_slow_by_itself() {
        assert_eq!(after(Clock::Wall, 150, 0, 0), None);
        assert_eq!(after(Clock::Wall, 151, 0, 0), Some(TimeOut::TooSlow));
        assert_eq!(after(Clock::Wall, 900, 749, 0), Some(TimeOut::TooSlow));
    }

    #[test]
    fn allows_for_a_busy_machine_but_not_for_ever() {
        assert_eq!(after(Clock::Wall, 2000, 1910, 90), None);
        assert_eq!(after(Clock::Wall, 2001, 1911, 90), Some(TimeOut::Starved));
    }

    #[test]
    fn the_cpu_clock_lets_a_program_sleep_but_not_for_ever() {
        assert_eq!(after(Clock::Cpu, 5000, 0, 150), None);
        assert_eq!(after(Clock::Cpu, 80, 0, 151), Some(TimeOut::TooSlow));
        assert_eq!(after(Clock::Cpu, 5001, 0, 1), Some(TimeOut::TooSlow));
    }

    #[test]
    fn the_largest_limit_does_not_overflow() {
        for clock in [Clock::Wall, Clock::Cpu] {
            let limits = ResourceLimits { time: Duration::MAX, memory: 0, clock };
            assert_eq!(time_out(limits, Duration::MAX, Duration::ZERO, || Duration::MAX), None);
        }
    }

    #[test]
    fn follows_the_memory_limit_up_to_a_point() {
        assert_eq!(stack_for(256 << 20), 256 << 20);
        assert_eq!(stack_for((256 << 20) - 1), 256 << 20);
        assert_eq!(stack_for(u64::MAX), MAX_STACK);
    }

    #[test]
    fn stays_within_the_hard_limit_and_never_lowers() {
        let soft = |current, maximum| raised(Rlimit { current, maximum }, 256).current;
        assert_eq!(soft(Some(8), None), Some(256));
        assert_eq!(soft(Some(8), Some(64)), Some(64));
        assert_eq!(soft(Some(512), None), Some(512));
        assert_eq!(soft(None, None), None);
    }
}
