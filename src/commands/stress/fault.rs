//! What can go wrong in a stress run.

use crate::exec::{Cases, FailureKind, TestResult, Verdict};

/// A kind of failure, with the contestants that it involves. Shrinking keeps it the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Panic(usize),
    Disagreement(usize, usize),
    /// The best plan breaks a rule, or does not achieve this solver's answer.
    Plan(usize),
    /// Turning or mirroring the grid changes this solver's cost.
    Turning(usize),
    /// Removing a wall raises this solver's cost.
    WallRemoval(usize),
    /// A program gets a verdict other than `AC`.
    Program(usize, FailureKind),
}

impl Fault {
    pub(super) fn involves(&self, contestant: usize) -> bool {
        match *self {
            Self::Disagreement(first, second) => contestant == first || contestant == second,
            Self::Panic(one)
            | Self::Plan(one)
            | Self::Turning(one)
            | Self::WallRemoval(one)
            | Self::Program(one, _) => contestant == one,
        }
    }

    /// The verdict, if it is a program that fails.
    pub(super) fn verdict(&self) -> Option<Verdict> {
        if let Self::Program(_, kind) = self { Some(kind.verdict) } else { None }
    }
}

/// An input on which something went wrong.
pub(crate) struct Failure {
    pub(super) fault: Fault,
    pub(crate) cases: Cases,
    /// The index of the case on which it shows, as far as that is known.
    pub(crate) culprit: usize,
    /// What happened, in a line.
    pub(crate) message: String,
    /// The run, if it is a program that fails.
    pub(super) run: Option<ProgramRun>,
}

/// What a program did with a batch.
pub(crate) struct ProgramRun {
    /// `None` if its output was not checked.
    pub(crate) expected: Option<Vec<u8>>,
    pub(crate) result: TestResult,
}

impl Failure {
    /// The first two solvers disagreed on `cases` or one panicked, and new ones of their kind do not.
    pub(crate) fn unrepeated(cases: &Cases) -> Self {
        let message =
            "a solver that had seen earlier inputs panicked or disagreed with the other".to_owned();
        Self {
            fault: Fault::Disagreement(0, 1),
            cases: cases.clone(),
            culprit: 0,
            message,
            run: None,
        }
    }

    /// The lines of a program's standard error that show why it crashed.
    pub(crate) fn details(&self) -> &[String] {
        self.run.as_ref().map_or(&[], |run| &run.result.ruling.details)
    }

    pub(crate) fn is_time_out(&self) -> bool {
        self.fault.verdict() == Some(Verdict::TimeLimit)
    }
}
