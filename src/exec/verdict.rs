//! The verdict on one run of a program, with its reason.

use serde::{Deserialize, Serialize};

use super::comparison::Decision;
use super::error_output::ErrorOutput;
use super::process::{Clock, Crash, Execution, ExitReason, MemoryCause, ResourceLimits};
use crate::support::units::{bytes, duration};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    #[serde(rename = "AC")]
    Accepted,
    #[serde(rename = "WA")]
    WrongAnswer,
    #[serde(rename = "TLE")]
    TimeLimit,
    #[serde(rename = "MLE")]
    MemoryLimit,
    #[serde(rename = "OLE")]
    OutputLimit,
    #[serde(rename = "RE")]
    RuntimeError,
}

impl Verdict {
    pub(crate) const ALL: [Self; 6] = [
        Self::Accepted,
        Self::WrongAnswer,
        Self::TimeLimit,
        Self::MemoryLimit,
        Self::OutputLimit,
        Self::RuntimeError,
    ];

    pub(crate) const fn name(self) -> &'static str {
        ["AC", "WA", "TLE", "MLE", "OLE", "RE"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    /// The reason, on one line. It is empty if the run is accepted.
    pub(crate) message: String,
    /// The first case with a wrong answer, from 1.
    pub(crate) case: Option<usize>,
    /// The lines of standard error that show the fault, if they say more than the message does.
    pub(crate) details: Vec<String>,
    pub(crate) crash: Option<CrashSignature>,
    /// What an ICPC checker wrote to `score.txt` as it accepted the output.
    pub(crate) score: Option<f64>,
    /// The same for `score_multiplier.txt`.
    pub(crate) score_multiplier: Option<f64>,
}

/// Identifies a crash. It is equal for the same fault on another input, and differs between faults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CrashSignature {
    ending: Crash,
    fault: String,
}

/// What must stay the same while a failing input is shrunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RunOutcome {
    pub(crate) verdict: Verdict,
    pub(crate) crash: Option<CrashSignature>,
}

impl Ruling {
    pub(crate) fn new(verdict: Verdict, message: String, case: Option<usize>) -> Self {
        let details = Vec::new();
        Self { verdict, message, case, details, crash: None, score: None, score_multiplier: None }
    }

    /// The `decision` about the output counts only if the program finished.
    pub(super) fn on(
        execution: &Execution,
        limits: ResourceLimits,
        output_limit: usize,
        decision: Decision,
    ) -> Self {
        let Decision { mismatch, score, score_multiplier } = decision;
        let case = mismatch.as_ref().and_then(|mismatch| mismatch.case);
        let (verdict, message) = match (execution.exit_reason, mismatch) {
            (ExitReason::Finished, None) => {
                let accepted = Self::new(Verdict::Accepted, String::new(), None);
                return Self { score, score_multiplier, ..accepted };
            }
            (ExitReason::Finished, Some(mismatch)) => (Verdict::WrongAnswer, mismatch.message),
            (ExitReason::TimeLimit, _) => (Verdict::TimeLimit, time_out_reason(execution, limits)),
            (ExitReason::MemoryLimit, _) => {
                (Verdict::MemoryLimit, format!("past the memory limit of {}", bytes(limits.memory)))
            }
            (ExitReason::OutputLimit, _) => {
                let limit = bytes(output_limit as u64);
                (Verdict::OutputLimit, format!("past the output limit of {limit}"))
            }
            (ExitReason::Crashed(crash), _) => (Verdict::RuntimeError, crash.to_string()),
        };
        let mut ruling = Self::new(verdict, message, case);
        let said = ErrorOutput::read(&execution.stderr);
        // A JVM is never killed for a full heap: it throws this, and ends the thread or the program.
        let has_ended = matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
        if has_ended && said.has_crash_report() && said.contains("java.lang.OutOfMemoryError") {
            ruling = Self::new(Verdict::MemoryLimit, "the JVM's heap is full".to_owned(), None);
        }
        if let ExitReason::Crashed(ending) = execution.exit_reason {
            ruling.crash = Some(CrashSignature { ending, fault: said.signature() });
        }
        // A fault can explain other verdicts too: an exception in a thread leaves exit status 0.
        if ruling.crash.is_some() || said.has_crash_report() {
            ruling.message += &said.quotation();
            ruling.details = said.excerpt();
        }
        if let Some(advice) = advice(execution, &said, limits.memory) {
            ruling.message += &format!("; {advice}");
        }
        ruling
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    pub(crate) fn kind(&self) -> RunOutcome {
        RunOutcome { verdict: self.verdict, crash: self.crash.clone() }
    }
}

fn time_out_reason(execution: &Execution, limits: ResourceLimits) -> String {
    let Execution { wall, cpu, waited, .. } = *execution;
    let limit = duration(limits.time);
    match limits.clock {
        Clock::Cpu if cpu > limits.time => format!("past the CPU time limit of {limit}"),
        Clock::Cpu => format!(
            "killed after {} of wall time, mostly asleep or blocked (the CPU time limit is \
             {limit})",
            duration(wall)
        ),
        Clock::Wall if waited > wall / 2 => {
            format!("past the time limit of {limit}, even without the {}", waiting(execution))
        }
        Clock::Wall => format!("past the time limit of {limit}"),
    }
}

/// `6.00 s of its 9.00 s waiting for a core`.
pub(super) fn waiting(run: &Execution) -> String {
    format!("{} of its {} waiting for a core", duration(run.waited), duration(run.wall))
}

/// What to do about running out of stack or memory. A JVM sizes both by its own options, whatever
/// limits it runs under.
fn advice(execution: &Execution, said: &ErrorOutput, memory_limit: u64) -> Option<String> {
    let mebibytes = (memory_limit >> 20).max(1);
    // The rest is left for the JVM's own code and stacks.
    let heap = (mebibytes * 3 / 4).max(2);
    if said.contains("java.lang.StackOverflowError") {
        let stack = (mebibytes / 4).clamp(1, 1024);
        Some(format!("a JVM ignores the stack limit, so give java an option such as -Xss{stack}m"))
    } else if execution.memory_cause == Some(MemoryCause::Jvm) {
        Some(format!(
            "a JVM does not know the memory limit, so give java an option such as -Xmx{heap}m"
        ))
    } else if execution.memory_cause == Some(MemoryCause::Stack) {
        Some("its stack seems to have taken the memory, as in endless recursion".to_owned())
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn timed_out(wall: Duration, waited: Duration) -> Execution {
        Execution {
            exit_reason: ExitReason::TimeLimit,
            stdout: Vec::new(),
            stderr: Vec::new(),
            wall,
            cpu: wall - waited,
            memory: 0,
            waited,
            memory_cause: None,
        }
    }

    /// The message for a time-out under a limit of 2 s of wall time.
    fn time_out(wall: u64, waited: u64) -> String {
        let [time, wall, waited] = [2, wall, waited].map(Duration::from_secs);
        let limits = ResourceLimits { time, memory: 1, clock: Clock::Wall };
        Ruling::on(&timed_out(wall, waited), limits, 0, Decision::default()).message
    }

    #[test]
    fn a_time_out_says_when_the_machine_was_busy() {
        assert_eq!(time_out(4, 1), "past the time limit of 2.00 s");
        assert!(time_out(9, 6).contains("without the 6.00 s of its 9.00 s waiting for a core"));
    }

    #[test]
    fn only_waiting_for_a_core_within_the_time_limit_is_starvation() {
        let [time, wall] = [2, 40].map(Duration::from_secs);
        let starved = |clock, cpu, waited| {
            let [cpu, waited] = [cpu, waited].map(Duration::from_secs);
            let limits = ResourceLimits { time, memory: 1, clock };
            Execution { cpu, ..timed_out(wall, waited) }.was_starved(limits)
        };
        assert!(starved(Clock::Cpu, 1, 39) && starved(Clock::Wall, 1, 39));
        assert!(!starved(Clock::Cpu, 3, 37) && !starved(Clock::Wall, 3, 37));
        assert!(!starved(Clock::Cpu, 1, 0));
    }
}
