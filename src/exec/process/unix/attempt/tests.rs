use std::cell::RefCell;
use std::thread;

use super::*;

const LIMITS: ResourceLimits =
    ResourceLimits { time: Duration::from_secs(2), memory: 1000, clock: Clock::Wall };

/// An attempt that took `seconds` of wall time and did nothing else.
fn attempt(seconds: u64) -> Attempt {
    let measured = ResourceUsage { wall: Duration::from_secs(seconds), ..ResourceUsage::default() };
    let output =
        Output { stdout: vec![], stderr: vec![], overflowed: false, unattended: Duration::ZERO };
    Attempt { measured, output, limits: LIMITS }
}

#[test]
fn a_limit_may_be_reached_but_not_passed() {
    let mut attempt = attempt(2);
    attempt.measured.memory = LIMITS.memory;
    assert_eq!(attempt.exit_reason(), ExitReason::Finished);
    attempt.measured.wall += Duration::from_nanos(1);
    assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
    attempt.measured.memory += 1;
    assert_eq!(attempt.exit_reason(), ExitReason::MemoryLimit);
}

#[test]
fn only_the_chosen_clock_counts() {
    let mut attempt = attempt(3);
    attempt.limits.clock = Clock::Cpu;
    assert_eq!(attempt.exit_reason(), ExitReason::Finished);
    (attempt.measured.wall, attempt.measured.cpu) = (Duration::ZERO, Duration::from_secs(3));
    assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
}

#[test]
fn a_broken_limit_comes_before_the_kill_that_followed() {
    let mut attempt = attempt(0);
    attempt.measured.crash = Some(Crash::Signal(SIGKILL));
    assert_eq!(attempt.exit_reason(), ExitReason::Crashed(Crash::Signal(SIGKILL)));
    attempt.measured.time_out = Some(TimeOut::TooSlow);
    assert_eq!(attempt.exit_reason(), ExitReason::TimeLimit);
    assert!(!attempt.was_told_to_end());
    attempt.output.overflowed = true;
    assert_eq!(attempt.exit_reason(), ExitReason::OutputLimit);
}

#[test]
fn only_a_time_that_load_could_explain_is_borderline() {
    assert!(!attempt(2).is_borderline());
    let mut late = attempt(3);
    assert!(late.is_borderline());
    late.measured.time_out = Some(TimeOut::Starved);
    assert!(late.is_borderline());
    late.measured.time_out = Some(TimeOut::TooSlow);
    assert!(!late.is_borderline());
}

#[test]
fn a_time_out_is_repeated_only_if_a_suspension_could_explain_it() {
    let mut late = attempt(5);
    late.output.unattended = Duration::from_secs(2);
    assert!(!late.was_suspended());
    late.measured.suspended = Duration::from_secs(1);
    assert!(late.was_suspended());
}

#[test]
fn a_signal_from_outside_is_told_apart_from_a_crash() {
    let was_told_to_end = |crash| {
        let mut attempt = attempt(0);
        attempt.measured.crash = Some(crash);
        attempt.was_told_to_end()
    };
    assert!(was_told_to_end(Crash::Signal(SIGTERM)) && was_told_to_end(Crash::Status(143)));
    assert!(!was_told_to_end(Crash::Signal(11)) && !was_told_to_end(Crash::Status(15)));
}

/// The wall time of the attempt that counts, and how many were not needed. If `is_busy`,
/// another run overlaps the first of the `attempts`.
fn choose(attempts: Vec<Attempt>, is_busy: bool) -> (u64, usize) {
    let (machine, count) = (MachineLock::new(), attempts.len());
    let attempts = RefCell::new(attempts.into_iter());
    let chosen = trusted_attempt(&machine, || {
        if is_busy && attempts.borrow().len() == count {
            thread::scope(|scope| scope.spawn(|| machine.shared(|| ())).join().unwrap());
        }
        Ok(attempts.borrow_mut().next().unwrap())
    });
    (chosen.unwrap().measured.wall.as_secs(), attempts.into_inner().len())
}

#[test]
fn a_borderline_time_is_measured_again_only_if_other_programs_ran() {
    assert_eq!(choose(vec![attempt(3), attempt(1), attempt(0)], true), (1, 1));
    assert_eq!(choose(vec![attempt(3), attempt(1), attempt(0)], false), (3, 2));
    assert_eq!(choose(vec![attempt(2), attempt(1), attempt(0)], true), (2, 2));
}

#[test]
fn a_program_that_always_suspends_itself_is_not_repeated_for_ever() {
    let suspended = |seconds| {
        let mut attempt = attempt(seconds);
        attempt.measured.suspended = attempt.measured.wall;
        attempt
    };
    assert_eq!(choose((11..=20).map(suspended).collect(), false), (14, 6));
}
