//! The vocabulary of the result CSVs: which command wrote one, and how a row ended.

use serde::{Deserialize, Serialize};

use crate::exec::verdict::Verdict;

const SOLVE_COLUMNS: [&str; 16] = [
    "file", "case", "problem", "solver", "status", "answer", "x", "y", "width", "height",
    "targets", "parse_ns", "solve_ns", "check", "message", "family",
];
const JUDGE_COLUMNS: [&str; 8] =
    ["file", "verdict", "wall_ns", "cpu_ns", "memory_bytes", "message", "program", "case"];

/// The command that wrote a CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CsvKind {
    Solve,
    Judge,
    Bench,
}

impl CsvKind {
    /// The kind of a whole CSV that `has` certain columns. It goes by pairs of them, since a user
    /// may have added a `status` or `verdict` of their own.
    pub(crate) fn of(has: &dyn Fn(&str) -> bool) -> Option<Self> {
        let pairs = [
            (["workload", "contestant"], Self::Bench),
            (["verdict", "wall_ns"], Self::Judge),
            (["status", "solver"], Self::Solve),
        ];
        pairs.into_iter().find(|(pair, _)| pair.iter().all(|name| has(name))).map(|(_, kind)| kind)
    }

    /// The same for a CSV from which a query may have removed columns.
    pub(crate) fn likely(has: &dyn Fn(&str) -> bool) -> Option<Self> {
        let hints = [
            ("wall_ns", Self::Judge),
            ("solve_ns", Self::Solve),
            ("verdict", Self::Judge),
            ("status", Self::Solve),
        ];
        let hint = || hints.into_iter().find(|(name, _)| has("file") && has(name));
        Self::of(has).or_else(|| hint().map(|(_, kind)| kind))
    }

    /// The columns that `judge` writes or, for any other kind, `solve`.
    pub(crate) fn columns(self) -> &'static [&'static str] {
        if self == Self::Judge { &JUDGE_COLUMNS } else { &SOLVE_COLUMNS }
    }

    /// The place of the column `name` among [`Self::columns`].
    pub(crate) fn column(self, name: &str) -> Option<usize> {
        self.columns().iter().position(|&column| column == name)
    }

    /// The first line of a CSV of `solve` or `judge`.
    pub(crate) fn header(self) -> String {
        self.columns().join(",") + "\n"
    }

    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Solve => "solve",
            Self::Judge => "judge",
            Self::Bench => "bench",
        }
    }
}

/// What a row's `status` and `check`, or its `verdict`, amount to.
///
/// The failures come first, with the most serious at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Status {
    WrongAnswer,
    SolverError,
    InvalidInput,
    /// The run of a package's submission could not be ruled on, as when the checker crashed.
    Unjudged,
    RuntimeError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Solved,
    Unreachable,
    Accepted,
    /// A package's submission was not run, because it had failed in that group as expected.
    Skipped,
}

impl Status {
    /// The words in the `status` column of `solve`.
    pub(crate) const OF_SOLVE: [(&str, Self); 4] = [
        ("solved", Self::Solved),
        ("unreachable", Self::Unreachable),
        ("invalid", Self::InvalidInput),
        ("error", Self::SolverError),
    ];

    pub(super) const SKIPPED: &str = "skipped";
    /// A row that is [`Self::Unjudged`] has no verdict, and a message that begins with this.
    pub(super) const UNJUDGED: &str = "not judged: ";
    /// The words in the `verdict` column of `judge`. A file that cannot be read has no verdict.
    pub(super) const OF_JUDGE: [(&str, Self); 8] = [
        (Verdict::Accepted.name(), Self::Accepted),
        (Verdict::WrongAnswer.name(), Self::WrongAnswer),
        (Verdict::TimeLimit.name(), Self::TimeLimit),
        (Verdict::MemoryLimit.name(), Self::MemoryLimit),
        (Verdict::OutputLimit.name(), Self::OutputLimit),
        (Verdict::RuntimeError.name(), Self::RuntimeError),
        ("", Self::InvalidInput),
        (Self::SKIPPED, Self::Skipped),
    ];

    /// The one definition of a failure. An unreachable goal is an answer, not a failure.
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Solved | Self::Unreachable | Self::Accepted | Self::Skipped)
    }

    pub(crate) fn verdict(self) -> Option<Verdict> {
        Verdict::ALL.into_iter().find(|verdict| Self::OF_JUDGE.contains(&(verdict.name(), self)))
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::WrongAnswer => "wrong answer",
            Self::SolverError => "solver error",
            Self::InvalidInput => "invalid input",
            Self::Unjudged => "not judged",
            Self::RuntimeError => "runtime error",
            Self::TimeLimit => "time limit",
            Self::MemoryLimit => "memory limit",
            Self::OutputLimit => "output limit",
            Self::Solved => "solved",
            Self::Unreachable => "unreachable",
            Self::Accepted => "accepted",
            Self::Skipped => Self::SKIPPED,
        }
    }
}
