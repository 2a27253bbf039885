//! How a case of `solve` or a file of `judge` ended.

/// The failures come first, the gravest at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    WrongAnswer,
    SolverError,
    InvalidInput,
    RuntimeError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Solved,
    Unreachable,
    Accepted,
}

impl Outcome {
    pub(super) fn is_failure(self) -> bool {
        !matches!(self, Self::Solved | Self::Unreachable | Self::Accepted)
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::WrongAnswer => "wrong answer",
            Self::SolverError => "solver error",
            Self::InvalidInput => "invalid input",
            Self::RuntimeError => "runtime error",
            Self::TimeLimit => "time limit",
            Self::MemoryLimit => "memory limit",
            Self::OutputLimit => "output limit",
            Self::Solved => "solved",
            Self::Unreachable => "unreachable",
            Self::Accepted => "accepted",
        }
    }
}
