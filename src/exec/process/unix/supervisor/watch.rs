//! Watches one run, and kills it once it has clearly broken a limit.
//!
//! A program is not killed at the time limit itself, because at that point one that was slowed by
//! other work looks just like one that loops for ever. It gets half as long again, not counting
//! its waits for a core. If it is still running then, it is too slow on any machine. If it ended
//! in between, the runner repeats it with the machine to itself. So endless programs are never
//! repeated, and never turn a parallel run into a serial one.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::process_tree::{LeaderState, ProcessTree};
use super::signals::Signals;
use crate::exec::process::unix::protocol::{
    Reply, ResourceUsage, RunFailure, StartRequest, TimeOut,
};
use crate::exec::process::unix::suspension::{SuspensionMeter, TICK};
use crate::exec::process::{Clock, ResourceLimits};

/// After this many time limits a program is killed, however little it got to run.
const STARVED_AFTER: u32 = 20;

/// A program that sleeps uses no CPU time, so the CPU clock needs a limit on wall time too. It is
/// this many time limits, and at least this long.
const IDLE_LIMITS: u32 = 5;
const SHORTEST_IDLE_LIMIT: Duration = Duration::from_secs(5);

pub(super) fn run(
    request: &StartRequest,
    streams: [OwnedFd; 3],
    socket: &UnixStream,
    signals: &Signals,
) -> Reply {
    let (start, mut meter) = (Instant::now(), SuspensionMeter::start());
    let mut tree = ProcessTree::start(&request.program, streams).map_err(|error| {
        RunFailure::CannotStart { os_error: error.raw_os_error(), message: error.to_string() }
    })?;
    let watched = watch(&mut tree, request.limits, start, &mut meter, socket, signals);
    let (wall, suspended) = (start.elapsed(), meter.tick(false));
    // The processes are killed even if watching them failed.
    let used = tree.end().map_err(|error| RunFailure::Other(error.to_string()))?;
    let watched = watched.map_err(|error| RunFailure::Other(error.to_string()))?;
    let memory = used.memory.max(watched.memory);
    Ok(ResourceUsage { crash: used.crash, cpu: used.cpu, wall, suspended, memory, ..watched })
}

/// Returns when the program has ended or must be killed, with what could only be seen while it ran.
fn watch(
    tree: &mut ProcessTree,
    limits: ResourceLimits,
    start: Instant,
    meter: &mut SuspensionMeter,
    socket: &UnixStream,
    signals: &Signals,
) -> io::Result<ResourceUsage> {
    let mut seen = ResourceUsage::default();
    while seen.time_out.is_none() {
        let gridmill_has_left = signals.wait(socket, Some(&TICK))?;
        let state = tree.leader_state()?;
        if gridmill_has_left || state == LeaderState::Ended {
            break;
        }
        meter.tick(state == LeaderState::Suspended);
        let snapshot = tree.inspect();
        if let Some(memory) = snapshot.memory_above(limits.memory) {
            return Ok(ResourceUsage {
                memory,
                memory_cause: snapshot.memory_cause(memory),
                ..seen
            });
        }
        let wall = start.elapsed();
        seen.waited = seen.waited.max(snapshot.time_waiting_for_a_core(wall));
        let cpu = || tree.cpu_of_reaped() + snapshot.cpu_time();
        seen.time_out = time_out(limits, wall, seen.waited, cpu);
    }
    Ok(seen)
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
        Clock::Cpu => limits.time.saturating_mul(IDLE_LIMITS).max(SHORTEST_IDLE_LIMIT),
    };
    if wall.saturating_sub(waited) > wall_allowance {
        return Some(TimeOut::TooSlow);
    }
    let longest = limits.time.saturating_mul(STARVED_AFTER).max(wall_allowance.saturating_mul(4));
    (wall > longest).then_some(TimeOut::Starved)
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
}
