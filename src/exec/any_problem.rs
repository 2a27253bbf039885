//! A built-in problem or a user's own, and the cases of one input of either.
//!
//! Every command that makes or runs tests works on these two types, so that there is one engine
//! for both kinds of problem. What only a built-in problem has is reached through `built_in`.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{OwnProblem, RunDefaults, Test};
use crate::grid::{Grid, Size, SymbolGrid};
use crate::problem::{GridRules, Problem};

#[derive(Clone)]
pub(crate) enum AnyProblem {
    BuiltIn(Problem),
    Own(Arc<OwnProblem>),
}

/// Some cases of one problem, in the order in which an input would hold them.
#[derive(Clone)]
pub(crate) enum Cases {
    BuiltIn(Problem, Vec<Grid>),
    Own(Arc<OwnProblem>, Vec<SymbolGrid>),
}

impl AnyProblem {
    /// Its name in file names and CSVs.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::BuiltIn(problem) => problem.name(),
            Self::Own(problem) => &problem.file.name,
        }
    }

    pub(crate) fn built_in(&self) -> Option<Problem> {
        match self {
            Self::BuiltIn(problem) => Some(*problem),
            Self::Own(_) => None,
        }
    }

    /// The inputs that a program may be sent: those within the contest's or the file's limits.
    pub(crate) fn contest_rules(&self) -> GridRules {
        match self {
            Self::BuiltIn(problem) => GridRules::of(problem.format(), &problem.format().contest),
            Self::Own(problem) => problem.file.rules.clone(),
        }
    }

    /// The inputs that gridmill takes. For a built-in problem they go beyond the contest's.
    pub(crate) fn widest_rules(&self) -> GridRules {
        match self {
            Self::BuiltIn(problem) => GridRules::of(problem.format(), &problem.format().product),
            Self::Own(_) => self.contest_rules(),
        }
    }

    /// Whether there is a way to get the right output of an input.
    pub(crate) fn can_answer(&self) -> bool {
        !matches!(self, Self::Own(problem) if problem.reference().is_err())
    }

    pub(crate) fn has_validator(&self) -> bool {
        matches!(self, Self::Own(problem) if problem.has_validator())
    }

    pub(crate) fn run_defaults(&self) -> RunDefaults {
        match self {
            Self::BuiltIn(_) => RunDefaults::default(),
            Self::Own(problem) => problem.defaults.clone(),
        }
    }

    /// The files that define it, which no output may replace.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::BuiltIn(_) => Vec::new(),
            Self::Own(problem) => problem.files(),
        }
    }

    /// `grids` as cases. They must keep this problem's rules.
    pub(crate) fn cases_of(&self, grids: &[SymbolGrid]) -> Cases {
        match self {
            Self::BuiltIn(problem) => {
                let symbols = problem.format().symbols;
                Cases::BuiltIn(*problem, grids.iter().map(|grid| symbols.to_grid(grid)).collect())
            }
            Self::Own(problem) => Cases::Own(problem.clone(), grids.to_vec()),
        }
    }

    /// Appends what comes before the first of an input's `cases`.
    pub(crate) fn write_opening(&self, cases: u64, out: &mut Vec<u8>) {
        match self {
            Self::BuiltIn(problem) => problem.format().write_opening(cases, out),
            Self::Own(problem) => problem.file.write_opening(cases, out),
        }
    }
}

/// It displays as it is given on the command line: a name, or the path of a problem file.
impl fmt::Display for AnyProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(problem) => problem.fmt(f),
            Self::Own(problem) => problem.path.display().fmt(f),
        }
    }
}

impl Cases {
    pub(crate) fn problem(&self) -> AnyProblem {
        match self {
            Self::BuiltIn(problem, _) => AnyProblem::BuiltIn(*problem),
            Self::Own(problem, _) => AnyProblem::Own(problem.clone()),
        }
    }

    pub(crate) fn built_in(&self) -> Option<(Problem, &[Grid])> {
        match self {
            Self::BuiltIn(problem, grids) => Some((*problem, grids)),
            Self::Own(..) => None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::BuiltIn(_, grids) => grids.len(),
            Self::Own(_, grids) => grids.len(),
        }
    }

    pub(crate) fn sizes(&self) -> impl Iterator<Item = Size> {
        (0..self.len()).map(|case| match self {
            Self::BuiltIn(_, grids) => grids[case].size(),
            Self::Own(_, grids) => grids[case].size(),
        })
    }

    /// The size of the case with the most cells.
    pub(crate) fn largest_size(&self) -> Size {
        self.sizes().max_by_key(|size| size.area()).unwrap_or(Size::new(0, 0))
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.sizes().map(Size::area).sum()
    }

    /// Keeps only the first `count` cases.
    pub(crate) fn truncate(&mut self, count: usize) {
        match self {
            Self::BuiltIn(_, grids) => grids.truncate(count),
            Self::Own(_, grids) => grids.truncate(count),
        }
    }

    /// These cases over and over, until there are `count`.
    pub(crate) fn repeated(self, count: usize) -> Self {
        match self {
            Self::BuiltIn(problem, grids) => {
                Self::BuiltIn(problem, grids.into_iter().cycle().take(count).collect())
            }
            Self::Own(problem, grids) => {
                Self::Own(problem, grids.into_iter().cycle().take(count).collect())
            }
        }
    }

    pub(crate) fn to_symbols(&self) -> Vec<SymbolGrid> {
        match self {
            Self::BuiltIn(problem, grids) => {
                grids.iter().map(|grid| problem.format().symbols.of_grid(grid)).collect()
            }
            Self::Own(_, grids) => grids.clone(),
        }
    }

    /// Appends the `case`th case, from 0, as an input holds it.
    pub(crate) fn write_case(&self, case: usize, out: &mut Vec<u8>) {
        match self {
            Self::BuiltIn(problem, grids) => problem.format().write_case(&grids[case], out),
            Self::Own(problem, grids) => problem.file.write_case(&grids[case], out),
        }
    }

    /// The input that holds these cases, in the exact format.
    pub(crate) fn input(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.problem().write_opening(self.len() as u64, &mut text);
        (0..self.len()).for_each(|case| self.write_case(case, &mut text));
        text
    }

    /// The input with its right output. A user's reference may take `reference_time` to give it.
    pub(crate) fn test(&self, reference_time: Duration) -> Result<Test> {
        match self {
            Self::BuiltIn(problem, grids) => {
                Ok(Test::of(*problem, grids, &problem.answers(grids)?))
            }
            Self::Own(problem, _) => {
                let input = self.input();
                let expected = problem.expected_output(&input, reference_time)?;
                Ok(Test::raw(input, expected))
            }
        }
    }

    /// The first of a problem file's rules that these cases break, or else its validator's verdict.
    pub(crate) fn violation(&self) -> Result<Option<String>> {
        let Self::Own(problem, grids) = self else { return Ok(None) };
        let rules = &problem.file.rules;
        let of_case =
            grids.iter().find_map(|grid| rules.check(grid).err().map(|violation| violation.text));
        of_case
            .or_else(|| rules.check_case_count(grids.len()).err())
            .map_or_else(|| self.rejection(), |cause| Ok(Some(cause)))
    }

    /// Why the problem's validator rejects these cases, if it has one and it does.
    pub(crate) fn rejection(&self) -> Result<Option<String>> {
        match self {
            Self::Own(problem, _) if problem.has_validator() => problem.rejection(&self.input()),
            _ => Ok(None),
        }
    }
}
