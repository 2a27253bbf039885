//! The registry of the built-in problems.

use std::fmt;

use super::rules::Rules;
use super::{Answer, BeyondLimits, Format, Solver, SolverInfo, bomb_man, crafting_mines};
use crate::generators::{Family, SHARED_FAMILIES};
use crate::grid::{Grid, Point};
use crate::support::error::Error;

const REGISTRY: [Problem; 2] =
    [Problem(&bomb_man::BombMan), Problem(&crafting_mines::CraftingMines)];

/// One of the contest problems.
///
/// ```
/// use gridmill::{Problem, Reader};
///
/// let problem = Problem::named("bomb-man")?;
/// let grid = Reader::new("1  1 3  Yxx".as_bytes()).next().unwrap()?;
/// let answer = problem.solver("auto")?.solve(&grid)?;
/// assert_eq!(problem.output(1, answer), "Case #1: 5\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Problem(&'static dyn Rules);

impl Problem {
    /// Every problem.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        REGISTRY.into_iter()
    }

    /// The problem called `name`: `bomb-man` or `crafting-mines`.
    ///
    /// # Errors
    ///
    /// If there is none; the message lists the names.
    pub fn named(name: &str) -> Result<Self, Error> {
        let found = Self::all().find(|problem| problem.name() == name);
        found
            .ok_or_else(|| Error::unknown("there is no problem", name, Self::all().map(Self::name)))
    }

    /// Its name on the command line and in CSVs.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The names of its solvers, starting with `auto`, the fastest.
    pub fn solvers(self) -> impl Iterator<Item = &'static str> {
        self.0.solvers().iter().map(|solver| solver.name)
    }

    /// Builds the solver called `name`. Keep it for many cases, since it reuses its memory.
    ///
    /// # Errors
    ///
    /// If this problem has no such solver; the message lists the names.
    pub fn solver(self, name: &str) -> Result<Box<dyn Solver>, Error> {
        Ok(self.solver_info(name)?.build())
    }

    /// An input file that holds `grids`, exactly as the contest writes it.
    pub fn input(self, grids: &[Grid]) -> String {
        let mut text = Vec::new();
        self.format().write_file(grids, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// What the contest's judge expects for the `case`th case of a file, counting from 1.
    pub fn output(self, case: u64, answer: Answer) -> String {
        let mut text = Vec::new();
        self.0.write_answer(case, answer, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    pub(crate) fn solver_info(self, name: &str) -> Result<&'static SolverInfo, Error> {
        let found = self.0.solvers().iter().find(|solver| solver.name == name);
        found.ok_or_else(|| Error::unknown(&format!("{self} has no solver"), name, self.solvers()))
    }

    /// What the contest's judge expects for a whole file.
    pub(crate) fn outputs(self, answers: &[Answer]) -> Vec<u8> {
        let mut text = Vec::new();
        (1..).zip(answers).for_each(|(case, &answer)| self.0.write_answer(case, answer, &mut text));
        text
    }

    /// The answer that `output` gives to the only case of a file, whether it is right or wrong.
    /// `None` unless it has the words that the contest's judge expects for some answer.
    pub(crate) fn read_answer(self, output: &[u8]) -> Option<Answer> {
        let words = || str::from_utf8(output).unwrap_or("").split_ascii_whitespace();
        let numbers: Vec<u32> = words().filter_map(|word| word.parse().ok()).take(4).collect();
        let answer = match numbers[..] {
            [cost] => Answer::of_cost(Some(cost)),
            [x, y, cost] => Answer::at(Point::new(x as usize, y as usize), cost as usize),
            _ => Answer::Unreachable,
        };
        words().eq(self.output(1, answer).split_ascii_whitespace()).then_some(answer)
    }

    /// The fastest solver's answers.
    pub(crate) fn answers(self, grids: &[Grid]) -> Result<Vec<Answer>, BeyondLimits> {
        let mut solver = self.auto().build();
        grids.iter().map(|grid| solver.solve(grid)).collect()
    }

    /// The answer of the plainest solver that is likely to have it within `estimated_ns`
    /// nanoseconds.
    pub(crate) fn trusted_answer(
        self,
        grid: &Grid,
        estimated_ns: u64,
    ) -> Result<Answer, BeyondLimits> {
        let mut affordable =
            self.0.solvers()[1..].iter().filter(|info| (info.estimated_ns)(grid) <= estimated_ns);
        let answer = affordable.find_map(|info| info.build().solve(grid).ok());
        answer.map_or_else(|| self.auto().build().solve(grid), Ok)
    }

    pub(crate) fn families(self) -> impl Iterator<Item = &'static Family> {
        SHARED_FAMILIES.iter().chain(self.0.catalogue().families)
    }

    pub(crate) fn family(self, name: &str) -> Result<&'static Family, Error> {
        let names = self.families().map(|family| family.name);
        let found = self.families().find(|family| family.name == name);
        found.ok_or_else(|| Error::unknown(&format!("{self} has no family"), name, names))
    }

    pub(crate) fn auto(self) -> &'static SolverInfo {
        &self.0.solvers()[0]
    }

    pub(crate) fn rules(self) -> &'static dyn Rules {
        self.0
    }

    pub(crate) fn format(self) -> &'static Format {
        self.0.format()
    }

    /// Its place in [`Self::all`].
    pub(crate) fn index(self) -> usize {
        Self::all().take_while(|&problem| problem != self).count()
    }
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Problem {}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
