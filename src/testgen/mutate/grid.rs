//! Random changes to a case, small and large, that keep its problem's rules.
//!
//! A search for slow inputs climbs by these. Changing single cells finds the last few percent, but
//! would take very long to spread a costly pattern over a large grid. So other changes repeat a
//! small pattern, move whole blocks, or grow the grid.

use std::ops::Range;

use super::{Mutant, Mutator};
use crate::generators::StableRng;
use crate::grid::{Point, Size, SymbolGrid};
use crate::problem::{GridRules, LegalSizes};
use crate::task::Cases;
use crate::testgen::own::interesting_number;
use crate::testgen::repair::{anchors, repaired};

/// A repeated pattern usually has sides of up to this many cells.
const DEFAULT_PERIOD: usize = 4;

pub(crate) struct GridMutator {
    rules: GridRules,
    sizes: LegalSizes,
}

impl GridMutator {
    /// `None` if no grid keeps the `rules`.
    pub(crate) fn new(rules: GridRules) -> Option<Self> {
        Some(Self { sizes: LegalSizes::of(&rules)?, rules })
    }
}

/// It changes one case of the parent, which is then the only one unless the rules demand more.
impl Mutator for GridMutator {
    fn mutated(
        &self,
        parent: &Cases,
        other: &Cases,
        max_size: usize,
        rng: &mut StableRng,
    ) -> Option<Mutant> {
        let mut any_case = |cases: &Cases| {
            let mut grids = cases.to_symbols();
            grids.swap_remove(rng.below(grids.len()))
        };
        let grid = any_case(parent);
        let other = any_case(other);
        let mut editor = Editor { rules: &self.rules, sizes: &self.sizes, rng };
        let child = editor.mutated(&grid, &other).filter(|it| it.size().area() <= max_size)?;
        let cases = parent.format().of_symbols(&[child]).resized(self.rules.cases.min.max(1));
        Some(Mutant { cases, choices: Vec::new() })
    }
}

struct Editor<'a> {
    rules: &'a GridRules,
    sizes: &'a LegalSizes,
    rng: &'a mut StableRng,
}

struct Block {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Editor<'_> {
    /// `parent` with one random change, which may copy a part of `other`. `None` if the change
    /// made no difference, or cannot be made legal.
    fn mutated(&mut self, parent: &SymbolGrid, other: &SymbolGrid) -> Option<SymbolGrid> {
        let mut grid = parent.clone();
        let mut anchors = anchors(self.rules, parent);
        match self.rng.below(20) {
            0..4 => self.change_cells(&mut grid),
            4..6 => self.fill_block(&mut grid),
            6..8 => {
                let source = self.rng.pick(&[parent, parent, other]);
                self.copy_block(&mut grid, source);
            }
            8..12 => self.tile(&mut grid),
            12..14 => self.change_lattice(&mut grid),
            14..16 if !anchors.is_empty() => {
                let moved = self.rng.below(anchors.len());
                let (symbol, at) = anchors[moved];
                anchors[moved].1 = self.move_piece(&mut grid, at);
                grid.set(anchors[moved].1, symbol);
            }
            16 if !grid.numbers.is_empty() => {
                let index = self.rng.below(grid.numbers.len());
                let range = self.rules.numbers[index].range;
                grid.numbers[index] = match self.rng.below(4) {
                    0 => range.clamp(grid.numbers[index] / 2),
                    1 => range.clamp(grid.numbers[index].saturating_mul(2)),
                    _ => interesting_number(self.rng, range, grid.size()),
                };
            }
            14..18 => self.change_pieces(&mut grid),
            _ => grid = self.resized(&grid),
        }
        repaired(self.rules, grid, &anchors).filter(|grid| grid != parent)
    }

    fn change_cells(&mut self, grid: &mut SymbolGrid) {
        let max = if self.rng.one_in(2) { 2 } else { grid.size().area() / 8 };
        for _ in 0..self.rng.magnitude(max) {
            let at = self.point(grid.size());
            let symbol = self.symbol();
            grid.set(at, if symbol == grid.get(at) { self.symbol() } else { symbol });
        }
    }

    /// Fills a block with one symbol, or with two at random.
    fn fill_block(&mut self, grid: &mut SymbolGrid) {
        let block = self.block(grid.size());
        let usual = self.symbol();
        let rare = self.symbol();
        let is_plain = self.rng.one_in(2);
        let odds = 1 + self.rng.magnitude(16);
        block.paint(grid, |_| if is_plain || !self.rng.one_in(odds) { usual } else { rare });
    }

    fn copy_block(&mut self, grid: &mut SymbolGrid, source: &SymbolGrid) {
        let block = self.block(grid.size());
        let shift = if self.rng.one_in(3) { Point::default() } else { self.point(source.size()) };
        block.paint(grid, |Point { x, y }| repeated(source, x + shift.x, y + shift.y));
    }

    /// Repeats a small pattern, which is a part of the grid or a random one. Each row of copies may
    /// be shifted against the one above, which makes diagonals and brickwork.
    fn tile(&mut self, grid: &mut SymbolGrid) {
        let size = grid.size();
        let period = self.period();
        let corner = self.point(grid.size());
        let is_random = self.rng.one_in(2);
        let pattern = grid.redrawn(period, |Point { x, y }| match is_random {
            true => self.symbol(),
            false => repeated(grid, corner.x + x, corner.y + y),
        });
        let shift = if self.rng.one_in(2) { 0 } else { self.rng.below(period.width) };
        let block = if self.rng.one_in(3) { self.block(size) } else { Block::whole(size) };
        block.paint(grid, |Point { x, y }| repeated(&pattern, x + shift * (y / period.height), y));
    }

    /// Changes the same cell in every copy of a pattern, so that a tiled grid can go on improving.
    fn change_lattice(&mut self, grid: &mut SymbolGrid) {
        let size = grid.size();
        let period = self.period();
        let symbol = self.symbol();
        let first = self.point(period);
        for y in (first.y..size.height).step_by(period.height) {
            for x in (first.x..size.width).step_by(period.width) {
                grid.set(Point::new(x, y), symbol);
            }
        }
    }

    /// Takes the piece `at` away, and returns where it is to go.
    fn move_piece(&mut self, grid: &mut SymbolGrid, at: Point) -> Point {
        let size = grid.size();
        grid.set(at, self.rules.floor);
        match self.rng.below(6) {
            0 => self.rng.pick(&size.corners()),
            1 => Point::new(size.width / 2, size.height / 2),
            2 | 3 => {
                Some(self.rng.pick(&at.neighbours())).filter(|&to| size.contains(to)).unwrap_or(at)
            }
            _ => self.point(size),
        }
    }

    /// Moves one piece whose count may vary, or clears a block of it, or scatters more over a
    /// block.
    fn change_pieces(&mut self, grid: &mut SymbolGrid) {
        let symbol = self.varying_piece();
        let block = self.block(grid.size());
        let found: Vec<Point> = grid.find(symbol).collect();
        match self.rng.below(3) {
            0 if !found.is_empty() => {
                let at = self.rng.pick(&found);
                let to = self.move_piece(grid, at);
                grid.set(to, symbol);
            }
            1 => {
                let is_inside =
                    |at: &Point| block.columns.contains(&at.x) && block.rows.contains(&at.y);
                found.into_iter().filter(is_inside).for_each(|at| grid.set(at, self.rules.floor));
            }
            _ => {
                let size = Size::new(block.columns.len(), block.rows.len());
                for _ in 0..self.rng.magnitude(size.area()) {
                    let Point { x, y } = self.point(size);
                    let at = Point::new(block.columns.start + x, block.rows.start + y);
                    if grid.get(at) == self.rules.floor {
                        grid.set(at, symbol);
                    }
                }
            }
        }
    }

    /// The grid at another size: stretched, or else cut or repeated.
    fn resized(&mut self, grid: &SymbolGrid) -> SymbolGrid {
        let old = grid.size();
        let longest = self.sizes.longest_side();
        let mut side = |side: usize| {
            self.rng.pick(&[side, side + 1, side - 1, 2 * side, side / 2, longest, longest])
        };
        let size = self.sizes.nearest(Size::new(side(old.width), side(old.height)), usize::MAX);
        let is_stretched = self.rng.one_in(2);
        grid.redrawn(size, |Point { x, y }| match is_stretched {
            true => grid.get(Point::new(x * old.width / size.width, y * old.height / size.height)),
            false => repeated(grid, x, y),
        })
    }

    /// Mostly the floor or the wall, which give a grid its structure.
    fn symbol(&mut self) -> u8 {
        match (self.rng.below(5), self.rules.wall) {
            (0 | 1, _) => self.rules.floor,
            (2 | 3, Some(wall)) => wall,
            _ => self.varying_piece(),
        }
    }

    /// A piece whose count may vary. If there is none, it is the wall or the floor.
    fn varying_piece(&mut self) -> u8 {
        let varying = || self.rules.pieces.iter().filter(|piece| piece.count.only().is_none());
        let chosen = varying().nth(self.rng.below(varying().count())).map(|piece| piece.symbol);
        chosen.or(self.rules.wall).unwrap_or(self.rules.floor)
    }

    fn period(&mut self) -> Size {
        let max = if self.rng.one_in(4) { 4 * DEFAULT_PERIOD } else { DEFAULT_PERIOD };
        Size::new(self.rng.between(1, max), self.rng.between(1, max))
    }

    fn point(&mut self, size: Size) -> Point {
        Point::new(self.rng.below(size.width), self.rng.below(size.height))
    }

    /// A block of any scale, from a cell or a line to the whole grid.
    fn block(&mut self, size: Size) -> Block {
        let mut span = |side: usize| {
            let length = if self.rng.one_in(5) { side } else { self.rng.magnitude(side) };
            let start = self.rng.between(0, side - length);
            start..start + length
        };
        Block { columns: span(size.width), rows: span(size.height) }
    }
}

/// The symbol at this place, if `grid` repeats without end.
fn repeated(grid: &SymbolGrid, x: usize, y: usize) -> u8 {
    grid.get(Point::new(x % grid.size().width, y % grid.size().height))
}

impl Block {
    fn whole(size: Size) -> Self {
        Self { columns: 0..size.width, rows: 0..size.height }
    }

    fn paint(&self, grid: &mut SymbolGrid, mut symbol: impl FnMut(Point) -> u8) {
        for y in self.rows.clone() {
            self.columns.clone().map(|x| Point::new(x, y)).for_each(|at| grid.set(at, symbol(at)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::problem::GridFormat;

    #[test]
    fn a_long_walk_keeps_the_rules_and_reaches_their_ends() {
        let text = "header = '{rows} {columns} {K}'\nrows = [1, 12]\ncolumns = [1, 30]\ncells = [1, \
             200]\nfloor = '.'\nwall = '#'\nborder = '+'\nnumbers.K = [2, 99]\npieces = { S = 1, \
             o = [1, 5] }";
        let rules = GridFormat::of(text).rules;
        let sizes = LegalSizes::of(&rules).unwrap();
        let mut rng = StableRng::new(1, 2);
        let mut mutator = Editor { rules: &rules, sizes: &sizes, rng: &mut rng };
        let mut grid = SymbolGrid::sketch("++++ +So+ ++++");
        grid.numbers.push(7);
        let mut changes = 0;
        let mut seen = HashSet::new();
        for _ in 0..3000 {
            if let Some(child) = mutator.mutated(&grid, &grid) {
                assert!(rules.check(&child).is_ok());
                seen.extend([
                    ("rows", child.size().height),
                    ("o", child.count(b'o')),
                    ("K", child.numbers[0] as usize),
                ]);
                grid = child;
                changes += 1;
            }
        }
        assert!(changes > 1500, "{changes}");
        assert!(
            [("rows", 3), ("rows", 12), ("o", 1), ("o", 5), ("K", 2), ("K", 99)]
                .iter()
                .all(|end| seen.contains(end))
        );
    }
}
