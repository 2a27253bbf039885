//! The verdict on one run of a program.

use super::output::first_difference;
use crate::exec::process::{ExitReason, ResourceLimits, Run};
use crate::problem::Problem;
use crate::support::units::{bytes, duration};

/// An output may be this much longer than twice the expected one.
const SPARE_OUTPUT: usize = 8 << 20;
const QUOTED_CHARACTERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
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

    pub(crate) fn name(self) -> &'static str {
        ["AC", "WA", "TLE", "MLE", "OLE", "RE"][self as usize]
    }
}

pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    /// The reason, unless it is accepted.
    pub(crate) message: String,
    /// The first case with a wrong answer, from 1.
    pub(crate) case: Option<usize>,
}

/// The bytes at which an output is cut off.
pub(crate) fn output_limit(expected: &[u8]) -> usize {
    2 * expected.len() + SPARE_OUTPUT
}

impl Ruling {
    pub(crate) fn on(run: &Run, limits: ResourceLimits, problem: Problem, expected: &[u8]) -> Self {
        let mut case = None;
        let (verdict, message) = match &run.exit_reason {
            ExitReason::Finished => match first_difference(problem, expected, &run.stdout) {
                None => (Verdict::Accepted, String::new()),
                Some((wrong, complaint)) => {
                    case = Some(wrong);
                    (Verdict::WrongAnswer, complaint)
                }
            },
            ExitReason::TimeLimit => {
                (Verdict::TimeLimit, format!("past the time limit of {}", duration(limits.time)))
            }
            ExitReason::MemoryLimit => {
                (Verdict::MemoryLimit, format!("past the memory limit of {}", bytes(limits.memory)))
            }
            ExitReason::OutputLimit => {
                let limit = bytes(output_limit(expected) as u64);
                (Verdict::OutputLimit, format!("past the output limit of {limit}"))
            }
            ExitReason::Crashed(crash) => {
                (Verdict::RuntimeError, format!("{crash}{}", last_words(&run.stderr)))
            }
        };
        Self { verdict, message, case }
    }
}

/// The end of what a program said as it crashed, on one line.
fn last_words(stderr: &str) -> String {
    let text = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth_back(QUOTED_CHARACTERS) {
        _ if text.is_empty() => text,
        Some((start, _)) => format!("; it said: ...{}", &text[start..]),
        None => format!("; it said: {text}"),
    }
}
