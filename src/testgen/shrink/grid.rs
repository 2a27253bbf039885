//! Delta debugging: makes a failing input smaller, a step at a time, for as long as it still fails.
//!
//! Every candidate keeps the problem's rules. Each step lowers the first of these that it changes:
//! the cases, the cells, the symbols other than floor, the numbers of the header, and the pieces'
//! distance from the top left corner. So shrinking always ends.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;

use crate::grid::{Direction, Point, Size, SymbolGrid, points};
use crate::problem::GridRules;
use crate::support::deadline;
use crate::support::order::Order;
use crate::testgen::repair::{anchors, loose, repaired};

/// Only grids up to this many cells get the steps whose number grows with the cells.
const SMALL_AREA: usize = 400;

/// At most this many cases are tried alone, before runs of cases are dropped instead.
const CASES_TRIED_ALONE: usize = 64;

/// A grid with more bands than this has too many pairs of them to try.
const MAX_BANDS: usize = 24;

/// Calls `fails` with ever smaller inputs; the last one that it confirms is the smallest. The
/// failure showed on the `failing_case`th of `grids`. It fails at the thread's deadline.
pub(crate) fn shrink_grids(
    rules: &GridRules,
    grids: Vec<SymbolGrid>,
    failing_case: usize,
    fails: &mut dyn FnMut(&[SymbolGrid]) -> Result<bool>,
) -> Result<()> {
    Shrinker { rules, grids, fails }.run(failing_case)
}

struct Shrinker<'a> {
    rules: &'a GridRules,
    /// The smallest input that is known to fail.
    grids: Vec<SymbolGrid>,
    fails: &'a mut dyn FnMut(&[SymbolGrid]) -> Result<bool>,
}

/// Counts some things of an input, and makes a candidate that lacks a run of them, if that is legal.
type Count<'a> = &'a dyn Fn(&[SymbolGrid]) -> usize;
type Without<'a> = &'a dyn Fn(&[SymbolGrid], Range<usize>) -> Option<Vec<SymbolGrid>>;

/// Makes candidates to take a grid's place.
type Step = for<'a> fn(&'a GridRules, &'a SymbolGrid) -> Candidates<'a>;
type Candidates<'a> = Box<dyn Iterator<Item = SymbolGrid> + 'a>;

impl Shrinker<'_> {
    fn run(&mut self, failing_case: usize) -> Result<()> {
        self.try_cases_alone(failing_case)?;
        let fewest_cases = self.rules.cases.min;
        loop {
            let before = self.grids.clone();
            self.drop_runs(&<[SymbolGrid]>::len, &|grids, run| {
                let is_enough = grids.len() - run.len() >= fewest_cases;
                is_enough.then(|| [&grids[..run.start], &grids[run.end..]].concat())
            })?;
            for case in (0..self.grids.len()).rev() {
                while self.try_step(case, halved)? {}
                self.drop_lines(case)?;
                self.clear_cells(case)?;
                self.lower_numbers(case)?;
            }
            if self.grids == before && !self.try_last_resorts()? {
                return Ok(());
            }
        }
    }

    /// Most failures need only one case, and a try that passes is cheap.
    fn try_cases_alone(&mut self, failing_case: usize) -> Result<()> {
        let count = self.grids.len();
        if count > 1 && self.rules.cases.contains(1) {
            for case in (failing_case..count).chain(0..failing_case).take(CASES_TRIED_ALONE) {
                if self.try_input(vec![self.grids[case].clone()])? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn drop_lines(&mut self, case: usize) -> Result<()> {
        let rules = self.rules;
        // Rows, columns, and then both at once, which is the only way for a square to get smaller.
        for (drops_columns, drops_rows) in [(false, true), (true, false), (true, true)] {
            let count = |grids: &[SymbolGrid]| match grids[case].size() {
                size if !drops_columns => size.height,
                size if drops_rows && size.width != size.height => 0,
                size => size.width,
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
    fn clear_cells(&mut self, case: usize) -> Result<()> {
        let rules = self.rules;
        for symbol in rules.pieces.iter().map(|piece| piece.symbol).chain(rules.wall) {
            self.drop_runs(&|grids| loose(rules, &grids[case], symbol).len(), &|grids, run| {
                let mut grid = grids[case].clone();
                loose(rules, &grid, symbol)[run].iter().for_each(|&at| grid.set(at, rules.floor));
                rules.check(&grid).is_ok().then(|| replaced(grids, case, grid))
            })?;
        }
        Ok(())
    }

    /// Moves each number toward 0: first by doubling from there, and then by a binary search.
    fn lower_numbers(&mut self, case: usize) -> Result<()> {
        for (index, rule) in self.rules.numbers.iter().enumerate() {
            let goal = rule.range.clamp(0);
            let value = self.grids[case].numbers[index];
            // Both are distances from the goal. Every distance below `untried` is taken to pass.
            let mut untried = 0;
            let mut failing = value.abs_diff(goal);
            while untried < failing {
                let doubled = untried.saturating_mul(2).saturating_sub(1);
                let distance = doubled.clamp(untried, untried.midpoint(failing - 1));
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

    /// Tries the steps that may help when no row, column or cell can go alone.
    fn try_last_resorts(&mut self) -> Result<bool> {
        let mut has_helped = false;
        for case in 0..self.grids.len() {
            while self.try_step(case, shortened_twice)? {
                has_helped = true;
            }
        }
        for case in 0..self.grids.len() {
            has_helped = has_helped || self.try_step(case, rearranged)?;
        }
        Ok(has_helped)
    }

    /// Adopts the first candidate of `step` that fails, and returns whether there is one.
    fn try_step(&mut self, case: usize, step: Step) -> Result<bool> {
        let grid = self.grids[case].clone();
        for candidate in step(self.rules, &grid) {
            if self.try_case(case, candidate)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tries to do `without` runs of the things that `count` counts: all, halves, quarters and on.
    fn drop_runs(&mut self, count: Count, without: Without) -> Result<()> {
        let mut length = count(&self.grids);
        while length > 0 {
            // From the end, so that what is dropped does not move what is still to be tried.
            let mut end = count(&self.grids);
            while end > 0 {
                let run = end.saturating_sub(length)..end;
                end = run.start;
                deadline::check()?;
                if let Some(candidate) = without(&self.grids, run) {
                    self.try_input(candidate)?;
                }
            }
            length = if length == 1 { 0 } else { length.div_ceil(2) };
        }
        Ok(())
    }

    fn try_case(&mut self, case: usize, grid: SymbolGrid) -> Result<bool> {
        self.try_input(replaced(&self.grids, case, grid))
    }

    fn try_input(&mut self, candidate: Vec<SymbolGrid>) -> Result<bool> {
        deadline::check()?;
        let fails = (self.fails)(&candidate)?;
        if fails {
            self.grids = candidate;
        }
        Ok(fails)
    }
}

fn replaced(grids: &[SymbolGrid], case: usize, grid: SymbolGrid) -> Vec<SymbolGrid> {
    [&grids[..case], &[grid], &grids[case + 1..]].concat()
}

/// Neighbouring rows, or neighbouring columns, that are all alike.
#[derive(Clone)]
struct Band {
    is_columns: bool,
    lines: Range<usize>,
}

/// `grid` less some columns and rows, if that is smaller and can be legal. A piece among them
/// that the grid must have moves aside.
fn without(
    rules: &GridRules,
    grid: &SymbolGrid,
    columns: Range<usize>,
    rows: Range<usize>,
) -> Option<SymbolGrid> {
    let size = Size::new(grid.size().width - columns.len(), grid.size().height - rows.len());
    let is_legal = rules.columns.contains(size.width) && rules.rows.contains(size.height);
    if size == grid.size() || !is_legal {
        return None;
    }
    let old = |new: usize, gap: &Range<usize>| if new < gap.start { new } else { new + gap.len() };
    let new =
        |old: usize, gap: &Range<usize>| old.min(gap.start.max(old.saturating_sub(gap.len())));
    let mut anchors = anchors(rules, grid);
    for (_, Point { x, y }) in &mut anchors {
        *x = new(*x, &columns).min(size.width - 1);
        *y = new(*y, &rows).min(size.height - 1);
    }
    let smaller =
        grid.redrawn(size, |at| grid.get(Point::new(old(at.x, &columns), old(at.y, &rows))));
    repaired(rules, smaller, &anchors)
}

/// A large `grid` without half of its rows, its columns or both. It then becomes small before any
/// of the finer steps, which are many, is tried on it.
fn halved<'a>(rules: &'a GridRules, grid: &'a SymbolGrid) -> Candidates<'a> {
    let size = grid.size();
    let parts = |side: usize| [side.div_ceil(2)..side, 0..side / 2, 0..0].into_iter();
    let rows = parts(size.height).filter(move |_| size.area() > SMALL_AREA);
    Box::new(rows.flat_map(move |rows| {
        parts(size.width).filter_map(move |columns| without(rules, grid, columns, rows.clone()))
    }))
}

/// A small `grid` without a row and a column together, or with a piece slid up or to the left.
fn rearranged<'a>(rules: &'a GridRules, grid: &'a SymbolGrid) -> Candidates<'a> {
    let size = grid.size();
    if size.area() > SMALL_AREA {
        return Box::new(std::iter::empty());
    }
    let crossed = |Point { x, y }| without(rules, grid, x..x + 1, y..y + 1);
    let slid = move |at: Point, direction| {
        let to = Some(at.step(direction))
            .filter(|&to| size.contains(to) && grid.get(to) == rules.floor)?;
        let mut moved = grid.clone();
        moved.set(to, grid.get(at));
        moved.set(at, rules.floor);
        rules.check(&moved).is_ok().then_some(moved)
    };
    let pieces = rules.pieces.iter().flat_map(|piece| grid.find(piece.symbol));
    let slid = pieces.flat_map(move |at| [slid(at, Direction::Up), slid(at, Direction::Left)]);
    Box::new(points(size.width, size.height).map(crossed).chain(slid).flatten())
}

/// The grids that lack lines in two places at once. A failure that needs two routes of equal
/// length survives only a step that shortens both.
fn shortened_twice<'a>(rules: &'a GridRules, grid: &'a SymbolGrid) -> Candidates<'a> {
    let mut bands = [true, false].map(|is_columns| bands(rules, grid, is_columns)).concat();
    if bands.len() > MAX_BANDS {
        bands.clear();
    }
    let mut cuts = Vec::new();
    for (index, first) in bands.iter().enumerate() {
        for second in &bands[index + 1..] {
            let max = first.lines.len().min(second.lines.len());
            let halves = std::iter::successors(Some(max), |&n| (n > 1).then_some(n / 2));
            // A route that crosses a band both ways loses two steps with each of its lines.
            for (a, b) in halves.map(|count| (count, count)).chain([(1, 2), (2, 1)]) {
                cuts.extend(first.part(a).zip(second.part(b)));
            }
        }
    }
    cuts.order_by_key(|(first, second)| Reverse(first.lines.len() + second.lines.len()));
    Box::new(cuts.into_iter().filter_map(move |(first, second)| {
        let cut = |grid, columns, rows| without(rules, grid, columns, rows);
        match (first.is_columns, second.is_columns) {
            (true, false) => cut(grid, first.lines, second.lines),
            // The later lines go first, so that the earlier ones stay where they are.
            (true, true) => without(rules, &cut(grid, second.lines, 0..0)?, first.lines, 0..0),
            (false, _) => without(rules, &cut(grid, 0..0, second.lines)?, 0..0, first.lines),
        }
    }))
}

/// The bands that only add distance: those of several lines, and those of nothing but floor.
fn bands(rules: &GridRules, grid: &SymbolGrid, is_columns: bool) -> Vec<Band> {
    let Size { width: length, height: count } = grid.size().swapped_if(is_columns);
    let line = |index: usize| {
        let at =
            move |step| if is_columns { Point::new(index, step) } else { Point::new(step, index) };
        (0..length).map(move |step| grid.get(at(step)))
    };
    let indices: Vec<usize> = (0..count).collect();
    let runs = indices.chunk_by(|&a, &b| line(a).eq(line(b)));
    runs.filter(|run| run.len() > 1 || line(run[0]).all(|symbol| symbol == rules.floor))
        .map(|run| Band { is_columns, lines: run[0]..run[0] + run.len() })
        .collect()
}

impl Band {
    /// Its first `count` lines, if it has as many.
    fn part(&self, count: usize) -> Option<Self> {
        let lines = self.lines.start..self.lines.start + count;
        (count <= self.lines.len()).then_some(Self { lines, ..*self })
    }
}
