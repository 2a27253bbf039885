//! Delta debugging: makes a failing input smaller, a step at a time, for as long as it still fails.
//!
//! Every candidate keeps the problem's rules. Each step lowers the first of these that it changes:
//! the cases, the cells, the symbols other than floor, the numbers of the header, and the pieces'
//! distance from the top left corner. So shrinking always ends.

mod edits;

use std::ops::Range;
use std::time::Instant;

use anyhow::Result;

use self::edits::{shortened_twice, slid, without};
use crate::grid::{Direction, Point, Size, SymbolGrid, points};
use crate::problem::GridRules;

/// Only grids up to this many cells get the steps whose number grows with the cells.
const SMALL_AREA: usize = 400;

/// At most this many cases are tried alone, before runs of cases are dropped instead.
const CASES_TRIED_ALONE: usize = 64;

/// Calls `fails` with ever smaller inputs; the last one that it confirms is the smallest. The
/// failure showed on the `culprit`th of `grids`. Returns false if `deadline` came before the end.
pub(crate) fn shrink(
    rules: &GridRules,
    grids: Vec<SymbolGrid>,
    culprit: usize,
    deadline: Option<Instant>,
    fails: &mut dyn FnMut(&[SymbolGrid]) -> Result<bool>,
) -> Result<bool> {
    match (Shrinker { rules, grids, deadline, fails }).run(culprit) {
        Ok(()) => Ok(true),
        Err(Stop::OutOfTime) => Ok(false),
        Err(Stop::Trouble(error)) => Err(error),
    }
}

struct Shrinker<'a> {
    rules: &'a GridRules,
    /// The smallest input that is known to fail.
    grids: Vec<SymbolGrid>,
    deadline: Option<Instant>,
    fails: &'a mut dyn FnMut(&[SymbolGrid]) -> Result<bool>,
}

enum Stop {
    OutOfTime,
    Trouble(anyhow::Error),
}

/// Makes a candidate that lacks a run of some things, if there is a legal one.
type Without<'a> = &'a dyn Fn(&[SymbolGrid], Range<usize>) -> Option<Vec<SymbolGrid>>;

impl Shrinker<'_> {
    fn run(&mut self, culprit: usize) -> Result<(), Stop> {
        self.try_cases_alone(culprit)?;
        let fewest_cases = self.rules.cases.least;
        loop {
            let before = self.grids.clone();
            self.drop_runs(&<[SymbolGrid]>::len, &|grids, run| {
                let is_enough = grids.len() - run.len() >= fewest_cases;
                is_enough.then(|| [&grids[..run.start], &grids[run.end..]].concat())
            })?;
            for case in (0..self.grids.len()).rev() {
                self.halve(case)?;
                self.drop_lines(case)?;
                self.clear_cells(case)?;
                self.lower_numbers(case)?;
            }
            if self.grids == before && !self.drop_lines_in_pairs()? && !self.rearrange()? {
                return Ok(());
            }
        }
    }

    /// Most failures need only one case, and a try that passes is cheap.
    fn try_cases_alone(&mut self, culprit: usize) -> Result<(), Stop> {
        let count = self.grids.len();
        if count > 1 && self.rules.cases.contains(1) {
            for case in (culprit..count).chain(0..culprit).take(CASES_TRIED_ALONE) {
                if self.try_input(vec![self.grids[case].clone()])? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Cuts off half of the rows, the columns or both, for as long as that works. A large grid
    /// then becomes small before any of the finer steps, which are many, is tried on it.
    fn halve(&mut self, case: usize) -> Result<(), Stop> {
        'halving: while self.grids[case].size().area() > SMALL_AREA {
            let Size { width, height } = self.grids[case].size();
            let parts = |side: usize| [side.div_ceil(2)..side, 0..side / 2, 0..0];
            for rows in parts(height) {
                for columns in parts(width) {
                    if let Some(grid) =
                        without(self.rules, &self.grids[case], columns, rows.clone())
                        && self.try_case(case, grid)?
                    {
                        continue 'halving;
                    }
                }
            }
            break;
        }
        Ok(())
    }

    fn drop_lines(&mut self, case: usize) -> Result<(), Stop> {
        let rules = self.rules;
        // Rows, columns, and then both at once, which is the only way for a square to get smaller.
        for (drops_columns, drops_rows) in [(false, true), (true, false), (true, true)] {
            let count = |grids: &[SymbolGrid]| match (drops_columns, drops_rows, grids[case].size())
            {
                (true, true, size) if size.width != size.height => 0,
                (true, _, size) => size.width,
                (false, _, size) => size.height,
            };
            self.drop_runs(&count, &|grids, run| {
                let [columns, rows] =
                    [drops_columns, drops_rows].map(|drops| if drops { run.clone() } else { 0..0 });
                Some(replaced(grids, case, without(rules, &grids[case], columns, rows)?))
            })?;
        }
        Ok(())
    }

    /// Turns the pieces, and then the walls, into floor.
    fn clear_cells(&mut self, case: usize) -> Result<(), Stop> {
        let rules = self.rules;
        for symbol in rules.pieces.iter().map(|piece| piece.symbol).chain(rules.wall) {
            let loose = |grid: &SymbolGrid| -> Vec<Point> {
                grid.find(symbol)
                    .filter(|&at| rules.fixed_symbol(grid.size(), at).is_none())
                    .collect()
            };
            self.drop_runs(&|grids| loose(&grids[case]).len(), &|grids, run| {
                let mut grid = grids[case].clone();
                loose(&grid)[run].iter().for_each(|&at| grid.set(at, rules.floor));
                rules.check(&grid).is_ok().then(|| replaced(grids, case, grid))
            })?;
        }
        Ok(())
    }

    /// Moves each number toward 0: first by doubling from there, and then by a binary search.
    fn lower_numbers(&mut self, case: usize) -> Result<(), Stop> {
        for (index, rule) in self.rules.numbers.iter().enumerate() {
            let (goal, value) = (rule.range.nearest(0), self.grids[case].numbers[index]);
            // Both are distances from the goal. Every distance below `untried` is taken to pass.
            let (mut untried, mut failing) = (0, value.abs_diff(goal));
            while untried < failing {
                let distance = untried
                    .saturating_mul(2)
                    .saturating_sub(1)
                    .min(untried.midpoint(failing - 1))
                    .max(untried);
                let mut grid = self.grids[case].clone();
                grid.numbers[index] = match value > goal {
                    true => goal.saturating_add_unsigned(distance),
                    false => goal.saturating_sub_unsigned(distance),
                };
                match self.try_case(case, grid)? {
                    true => failing = distance,
                    false => untried = distance + 1,
                }
            }
        }
        Ok(())
    }

    /// Returns whether some grid became smaller.
    fn drop_lines_in_pairs(&mut self) -> Result<bool, Stop> {
        let (rules, mut has_shrunk) = (self.rules, false);
        for case in 0..self.grids.len() {
            'dropping: loop {
                let grid = self.grids[case].clone();
                for candidate in shortened_twice(rules, &grid) {
                    if self.try_case(case, candidate)? {
                        has_shrunk = true;
                        continue 'dropping;
                    }
                }
                break;
            }
        }
        Ok(has_shrunk)
    }

    /// Tries the steps that help when no row, column or cell can go alone: a row and a column
    /// together, and a piece slid up or to the left.
    fn rearrange(&mut self) -> Result<bool, Stop> {
        let rules = self.rules;
        for case in 0..self.grids.len() {
            let grid = self.grids[case].clone();
            let Size { width, height } = grid.size();
            if width * height > SMALL_AREA {
                continue;
            }
            let crossed = points(width, height)
                .filter_map(|Point { x, y }| without(rules, &grid, x..x + 1, y..y + 1));
            let pieces = rules.pieces.iter().flat_map(|piece| grid.find(piece.symbol));
            let slid = pieces.flat_map(|at| {
                [Direction::Up, Direction::Left].map(|direction| slid(rules, &grid, at, direction))
            });
            for candidate in crossed.chain(slid.flatten()) {
                if self.try_case(case, candidate)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Tries to do `without` runs of the things that `count` counts: all, halves, quarters and on.
    fn drop_runs(
        &mut self,
        count: &dyn Fn(&[SymbolGrid]) -> usize,
        without: Without,
    ) -> Result<(), Stop> {
        let mut length = count(&self.grids);
        while length > 0 {
            // From the end, so that what is dropped does not move what is still to be tried.
            let mut end = count(&self.grids);
            while end > 0 {
                let run = end.saturating_sub(length)..end;
                end = run.start;
                self.keep_time()?;
                if let Some(candidate) = without(&self.grids, run) {
                    self.try_input(candidate)?;
                }
            }
            length = if length == 1 { 0 } else { length.div_ceil(2) };
        }
        Ok(())
    }

    fn keep_time(&self) -> Result<(), Stop> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late { Err(Stop::OutOfTime) } else { Ok(()) }
    }

    fn try_case(&mut self, case: usize, grid: SymbolGrid) -> Result<bool, Stop> {
        self.try_input(replaced(&self.grids, case, grid))
    }

    fn try_input(&mut self, candidate: Vec<SymbolGrid>) -> Result<bool, Stop> {
        self.keep_time()?;
        let fails = (self.fails)(&candidate).map_err(Stop::Trouble)?;
        if fails {
            self.grids = candidate;
        }
        Ok(fails)
    }
}

fn replaced(grids: &[SymbolGrid], case: usize, grid: SymbolGrid) -> Vec<SymbolGrid> {
    [&grids[..case], &[grid], &grids[case + 1..]].concat()
}

#[cfg(test)]
mod tests;
