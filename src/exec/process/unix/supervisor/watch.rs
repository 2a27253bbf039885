//! Watches one run, and stops it once it has clearly broken a limit.
//!
//! A program is not stopped at the time limit itself, where one slowed by its neighbours looks
//! just like one that loops for ever. It gets half as long again, not counting its waits for a
//! core. If it is still going then, it is hopeless; if it ended, it deserves a second run alone.
//! So endless programs never make a parallel batch serial.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::Timespec;

use super::process_tree::ProcessTree;
use super::signals::Signals;
use crate::exec::process::execution::ResourceLimits;
use crate::exec::process::unix::protocol::{Job, Report};

/// The time between looks, in which a runaway can touch some tens of megabytes.
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// After this many time limits a program is stopped however little it got to run.
const STARVED_AFTER: u32 = 20;

/// Why the watch ended.
#[derive(Debug, PartialEq)]
enum Stop {
    Ended,
    HungUp,
    Memory(u64),
    Hopeless,
    Starved,
}

pub(super) fn run(
    job: &Job,
    streams: [OwnedFd; 3],
    socket: &UnixStream,
    signals: &Signals,
) -> Result<Report> {
    let start = Instant::now();
    let mut tree = ProcessTree::start(&job.program, streams)
        .with_context(|| format!("cannot start `{}`", job.program.name))?;
    let stop = watch(&mut tree, job.limits, start, socket, signals);
    let wall = start.elapsed();
    // The tree ends even if the watch failed.
    let report = Report { wall, ..tree.end()? };
    Ok(match stop? {
        Stop::Memory(together) => Report { memory: report.memory.max(together), ..report },
        Stop::Hopeless => Report { hopeless: true, ..report },
        Stop::Ended | Stop::HungUp | Stop::Starved => report,
    })
}

fn watch(
    tree: &mut ProcessTree,
    limits: ResourceLimits,
    start: Instant,
    socket: &UnixStream,
    signals: &Signals,
) -> io::Result<Stop> {
    loop {
        if signals.wait(socket, Some(&TICK))? {
            return Ok(Stop::HungUp);
        }
        if tree.leader_has_ended()? {
            return Ok(Stop::Ended);
        }
        let snapshot = tree.inspect();
        if let Some(bytes) = snapshot.memory_above(limits.memory) {
            return Ok(Stop::Memory(bytes));
        }
        let wall = start.elapsed();
        if let Some(stop) = overtime(limits.time, wall, || snapshot.unhindered_time(wall)) {
            return Ok(stop);
        }
    }
}

fn overtime(
    limit: Duration,
    wall: Duration,
    unhindered: impl FnOnce() -> Duration,
) -> Option<Stop> {
    let allowance = limit.saturating_add(limit / 2);
    if wall > allowance && unhindered() > allowance {
        Some(Stop::Hopeless)
    } else {
        (wall > limit.saturating_mul(STARVED_AFTER)).then_some(Stop::Starved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(wall: u64, unhindered: u64) -> Option<Stop> {
        let millis = Duration::from_millis;
        overtime(millis(100), millis(wall), || millis(unhindered))
    }

    #[test]
    fn stops_a_program_that_is_slow_by_itself() {
        assert_eq!(after(150, 150), None);
        assert_eq!(after(151, 151), Some(Stop::Hopeless));
        assert_eq!(after(900, 151), Some(Stop::Hopeless));
    }

    #[test]
    fn bears_with_a_busy_machine_but_not_for_ever() {
        assert_eq!(after(2000, 90), None);
        assert_eq!(after(2001, 90), Some(Stop::Starved));
    }

    #[test]
    fn the_largest_limit_does_not_overflow() {
        assert_eq!(overtime(Duration::MAX, Duration::MAX, || Duration::MAX), None);
    }
}
