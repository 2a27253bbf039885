//! The formats of inputs, and the cases of one input in any of them.

use std::fmt;
use std::sync::Arc;

use crate::draw::{Picture, Viewport, symbol_picture};
use crate::grid::{Grid, Size, SymbolGrid};
use crate::input::corpus::Recognition;
use crate::input::parse::{Diagnostic, check_exact_form, check_own_exact_form};
use crate::problem::{Format, GridFormat, GridRules, Problem, SizeLimits};
use crate::support::bounds::Bounds;
use crate::support::units::counted;

#[derive(Clone)]
pub(crate) enum InputFormat {
    /// That of this built-in problem, or else of the one that each input is recognised as.
    BuiltIn(Option<Problem>),
    /// A grid below a header, as a problem file describes it.
    Grid(Arc<GridFormat>),
    /// Any bytes. An input counts as one case.
    Text,
}

/// Some cases of one problem, in the order in which an input would hold them.
#[derive(Clone)]
pub(crate) enum Cases {
    BuiltIn(Problem, Vec<Grid>),
    Grid(Arc<GridFormat>, Vec<SymbolGrid>),
    Text(Arc<Vec<u8>>),
}

#[derive(Clone, Copy)]
pub(crate) enum CaseSize {
    Grid(Size),
    Bytes(usize),
}

impl CaseSize {
    /// The cells of a grid, or the bytes of a text.
    pub(crate) fn amount(self) -> usize {
        match self {
            Self::Grid(size) => size.area(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl fmt::Display for CaseSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Grid(size) => size.fmt(f),
            Self::Bytes(bytes) => f.write_str(&counted(bytes as u64, "byte")),
        }
    }
}

/// No more of a built-in problem's input is validated, because no valid one comes near this size.
const MAX_CONTEST_BYTES: u64 = 8 << 20;

impl InputFormat {
    pub(crate) fn built_in(&self) -> Option<Problem> {
        if let Self::BuiltIn(problem) = self { *problem } else { None }
    }

    /// Whether gridmill's own solvers can answer its cases.
    pub(crate) fn is_solvable(&self) -> bool {
        matches!(self, Self::BuiltIn(_))
    }

    /// Whether an input can be divided into cases.
    pub(crate) fn has_cases(&self) -> bool {
        !matches!(self, Self::Text)
    }

    pub(crate) fn problem_name(&self) -> &str {
        match self {
            Self::BuiltIn(problem) => problem.map_or("", Problem::name),
            Self::Grid(format) => &format.name,
            Self::Text => "raw",
        }
    }

    /// How a search finds inputs. Only those of a built-in problem can be told by how they start.
    pub(crate) fn recognition(&self) -> Recognition {
        if self.is_solvable() { Recognition::ByNameOrStart } else { Recognition::ByName }
    }

    /// The grids that a program may be sent: those within the contest's or the file's limits.
    pub(crate) fn contest_rules(&self) -> Option<GridRules> {
        self.rules(|format| &format.contest)
    }

    /// The grids that gridmill takes. For a built-in problem they go beyond the contest's.
    pub(crate) fn widest_rules(&self) -> Option<GridRules> {
        self.rules(|format| &format.product)
    }

    /// How many cases a program may be sent in one input.
    pub(crate) fn cases_per_input(&self) -> Bounds<usize> {
        self.contest_rules().map_or(Bounds::exactly(1), |rules| rules.cases)
    }

    /// Appends what comes before the first of an input's `cases`.
    pub(crate) fn write_opening(&self, cases: u64, out: &mut Vec<u8>) {
        match self {
            Self::BuiltIn(Some(problem)) => problem.format().write_opening(cases, out),
            Self::Grid(format) => format.write_opening(cases, out),
            Self::BuiltIn(None) | Self::Text => {}
        }
    }

    /// `grids` as cases. They must keep this format's rules.
    pub(crate) fn of_symbols(&self, grids: &[SymbolGrid]) -> Cases {
        match self {
            Self::BuiltIn(Some(problem)) => {
                let symbols = problem.format().symbols;
                Cases::BuiltIn(*problem, grids.iter().map(|grid| symbols.to_grid(grid)).collect())
            }
            Self::Grid(format) => Cases::Grid(format.clone(), grids.to_vec()),
            Self::BuiltIn(None) | Self::Text => Cases::Text(Arc::default()),
        }
    }

    /// The most bytes that [`Self::check_exact_form`] needs.
    pub(crate) fn max_valid_bytes(&self) -> u64 {
        if self.is_solvable() { MAX_CONTEST_BYTES } else { 1 << 30 }
    }

    /// The number of cases in `text` if it keeps to the format byte for byte, or else its first
    /// error.
    pub(crate) fn check_exact_form(&self, text: &[u8]) -> Result<u64, Diagnostic> {
        match self {
            Self::BuiltIn(problem) => check_exact_form(text, *problem),
            Self::Grid(format) => check_own_exact_form(text, format),
            Self::Text => Ok(1),
        }
    }

    fn rules(&self, limits: fn(&Format) -> &SizeLimits) -> Option<GridRules> {
        match self {
            Self::BuiltIn(problem) => {
                problem.map(|it| GridRules::of(it.format(), limits(it.format())))
            }
            Self::Grid(format) => Some(format.rules.clone()),
            Self::Text => None,
        }
    }
}

impl Cases {
    pub(crate) fn format(&self) -> InputFormat {
        match self {
            Self::BuiltIn(problem, _) => InputFormat::BuiltIn(Some(*problem)),
            Self::Grid(format, _) => InputFormat::Grid(format.clone()),
            Self::Text(_) => InputFormat::Text,
        }
    }

    pub(crate) fn built_in(&self) -> Option<(Problem, &[Grid])> {
        if let Self::BuiltIn(problem, grids) = self { Some((*problem, grids)) } else { None }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::BuiltIn(_, grids) => grids.len(),
            Self::Grid(_, grids) => grids.len(),
            Self::Text(_) => 1,
        }
    }

    pub(crate) fn sizes(&self) -> impl Iterator<Item = CaseSize> {
        (0..self.len()).map(|case| match self {
            Self::BuiltIn(_, grids) => CaseSize::Grid(grids[case].size()),
            Self::Grid(_, grids) => CaseSize::Grid(grids[case].size()),
            Self::Text(text) => CaseSize::Bytes(text.len()),
        })
    }

    pub(crate) fn largest_size(&self) -> CaseSize {
        self.sizes().max_by_key(|size| size.amount()).unwrap_or(CaseSize::Bytes(0))
    }

    /// The cells of all the grids.
    pub(crate) fn cell_count(&self) -> usize {
        self.sizes().map(CaseSize::amount).sum()
    }

    /// The first `count` cases, or these over and over until there are as many.
    pub(crate) fn resized(&self, count: usize) -> Self {
        match self {
            Self::BuiltIn(problem, grids) => {
                Self::BuiltIn(*problem, grids.iter().cycle().take(count).cloned().collect())
            }
            Self::Grid(format, grids) => {
                Self::Grid(format.clone(), grids.iter().cycle().take(count).cloned().collect())
            }
            Self::Text(_) => self.clone(),
        }
    }

    /// Adds the cases that follow these in their input.
    pub(super) fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::BuiltIn(_, grids), Self::BuiltIn(_, more)) => grids.extend(more),
            (Self::Grid(_, grids), Self::Grid(_, more)) => grids.extend(more),
            _ => {}
        }
    }

    /// The cases as grids of symbols, which is the form in which grids are shrunk and mutated.
    pub(crate) fn to_symbols(&self) -> Vec<SymbolGrid> {
        match self {
            Self::BuiltIn(problem, grids) => {
                grids.iter().map(|grid| problem.format().symbols.of_grid(grid)).collect()
            }
            Self::Grid(_, grids) => grids.clone(),
            Self::Text(_) => Vec::new(),
        }
    }

    /// Appends the cases as an input holds them, without what comes before the first.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::BuiltIn(problem, grids) => {
                grids.iter().for_each(|grid| problem.format().write_case(grid, out))
            }
            Self::Grid(format, grids) => grids.iter().for_each(|grid| format.write_case(grid, out)),
            Self::Text(text) => out.extend_from_slice(text),
        }
    }

    /// The input that holds these cases, in the exact format.
    pub(crate) fn input(&self) -> Arc<Vec<u8>> {
        if let Self::Text(text) = self {
            return text.clone();
        }
        let mut text = Vec::new();
        self.format().write_opening(self.len() as u64, &mut text);
        self.write(&mut text);
        Arc::new(text)
    }

    /// The first of a problem file's rules that these cases break.
    pub(crate) fn violation(&self) -> Option<String> {
        let Self::Grid(format, grids) = self else { return None };
        let of_case = grids.iter().find_map(|grid| format.rules.check(grid).err());
        of_case
            .map(|violation| violation.text)
            .or_else(|| format.rules.check_case_count(grids.len()).err())
    }

    /// A picture in characters of the `case`th case, from 0, if it is a grid.
    pub(crate) fn picture(&self, case: usize, viewport: Viewport) -> Option<String> {
        match self {
            Self::BuiltIn(problem, grids) => {
                Picture::of(*problem, &grids[case]).ok().map(|it| it.text(viewport))
            }
            Self::Grid(format, grids) => Some(symbol_picture(format, &grids[case], viewport)),
            Self::Text(_) => None,
        }
    }
}
