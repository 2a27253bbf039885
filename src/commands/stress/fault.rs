//! What can go wrong in a stress run.

use crate::exec::{FailureKind, Verdict};
use crate::grid::Grid;

/// A kind of failure, with the contestants that it involves. Shrinking keeps it the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Panic(usize),
    Disagreement(usize, usize),
    /// The best plan breaks a rule, or does not achieve this solver's answer.
    Plan(usize),
    Turning(usize),
    WallRemoval(usize),
    /// A program has got a verdict other than `AC`.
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
}

pub(crate) struct Failure {
    pub(super) fault: Fault,
    pub(crate) grids: Vec<Grid>,
    /// The index of the grid on which it shows, as far as that is known.
    pub(crate) culprit: usize,
    /// What happened, in a line.
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn is_time_out(&self) -> bool {
        matches!(self.fault, Fault::Program(_, FailureKind { verdict: Verdict::TimeLimit, .. }))
    }
}
