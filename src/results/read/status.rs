//! How a case of `solve` or a file of `judge` ended, and which endings are failures.

use serde::{Deserialize, Serialize};

/// What a row's `status` and `check`, or its `verdict`, amount to.
///
/// The failures come first, with the most serious at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Status {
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

impl Status {
    /// The words in the `status` column of `solve`.
    pub(super) const OF_SOLVE: [(&str, Self); 4] = [
        ("solved", Self::Solved),
        ("unreachable", Self::Unreachable),
        ("invalid", Self::InvalidInput),
        ("error", Self::SolverError),
    ];

    /// The words in the `verdict` column of `judge`. A file that cannot be read has no verdict.
    pub(super) const OF_JUDGE: [(&str, Self); 7] = [
        ("AC", Self::Accepted),
        ("WA", Self::WrongAnswer),
        ("TLE", Self::TimeLimit),
        ("MLE", Self::MemoryLimit),
        ("OLE", Self::OutputLimit),
        ("RE", Self::RuntimeError),
        ("", Self::InvalidInput),
    ];

    /// The one definition of a failure. An unreachable goal is an answer, not a failure.
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Solved | Self::Unreachable | Self::Accepted)
    }

    /// The verdict as `judge` abbreviates it.
    pub(crate) fn verdict(self) -> Option<&'static str> {
        let found = Self::OF_JUDGE.iter().find(|&&(_, status)| status == self);
        found.map(|&(word, _)| word).filter(|word| !word.is_empty())
    }

    pub(crate) fn label(self) -> &'static str {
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
