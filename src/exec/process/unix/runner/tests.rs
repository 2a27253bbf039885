use std::io;

use super::*;

const LIMITS: ResourceLimits =
    ResourceLimits { time: Duration::from_secs(2), memory: 1000, clock: Clock::Wall };

/// An attempt that took `seconds` of wall time and did nothing else.
fn attempt(seconds: u64) -> Attempt {
    let measured = Measurement { wall: Duration::from_secs(seconds), ..Measurement::default() };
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

#[test]
fn input_arrives_as_a_regular_file() {
    let file = as_file(b"1 2\n").unwrap();
    assert!(file.metadata().unwrap().is_file());
    assert_eq!(io::read_to_string(file).unwrap(), "1 2\n");
}
