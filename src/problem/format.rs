//! How a problem's cases are written down, and how large they may be.

use crate::grid::{Cell, Grid, SymbolGrid, set_bits};

/// Everything that reading and writing inputs needs to know of a problem.
pub(crate) struct Format {
    /// The numbers above each case's rows.
    pub(crate) header: &'static [Field],
    /// Whether the contest's files begin with their number of cases.
    pub(crate) counted: bool,
    pub(crate) symbols: Symbols,
    /// What a target is called.
    pub(crate) target_noun: &'static str,
    /// What an answer counts.
    pub(crate) cost_noun: &'static str,
    pub(crate) contest: SizeLimits,
    /// The most that is read and solved.
    pub(crate) product: SizeLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Width,
    Height,
    StartX,
    StartY,
}

impl Field {
    pub(crate) fn name(self) -> &'static str {
        ["width", "height", "start's column", "start's row"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Symbols {
    pub(crate) wall: u8,
    pub(crate) floor: u8,
    pub(crate) target: u8,
    pub(crate) start: u8,
}

impl Symbols {
    pub(crate) fn all(self) -> [u8; 4] {
        [self.wall, self.floor, self.target, self.start]
    }

    /// `grid` as its file shows it.
    pub(crate) fn of_grid(self, grid: &Grid) -> SymbolGrid {
        let mut cells = Vec::with_capacity(grid.area() + 64);
        (0..grid.height()).for_each(|y| self.write_row(grid, y, &mut cells));
        SymbolGrid::new(grid.size(), cells, Vec::new())
    }

    /// The reverse of [`Self::of_grid`].
    pub(crate) fn to_grid(self, symbols: &SymbolGrid) -> Grid {
        let start = symbols.find(self.start).next().unwrap_or_default();
        let mut grid = Grid::new(symbols.bitmap_of(self.wall).inverted(), start);
        symbols.find(self.target).for_each(|at| grid.set(at, Cell::Target));
        grid
    }

    /// Appends the cells of row `y`, 64 at a time.
    fn write_row(self, grid: &Grid, y: usize, out: &mut Vec<u8>) {
        let Self { wall, floor, target, start } = self;
        let row = out.len();
        for (&open, &targets) in grid.open_bits().row(y).iter().zip(grid.target_bits().row(y)) {
            let mut cells: [u8; 64] =
                std::array::from_fn(|bit| if open >> bit & 1 == 1 { floor } else { wall });
            set_bits(targets).for_each(|bit| cells[bit] = target);
            out.extend_from_slice(&cells);
        }
        out.truncate(row + grid.width());
        if y == grid.start().y {
            out[row + grid.start().x] = start;
        }
    }

    /// The symbol that `byte` is, in either letter case.
    pub(crate) fn recognise(self, byte: u8) -> Option<u8> {
        self.all().into_iter().find(|symbol| symbol.eq_ignore_ascii_case(&byte))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeLimits {
    /// Whose limits these are, as in "the contest's".
    pub(crate) owner: &'static str,
    pub(crate) side: usize,
    pub(crate) targets: usize,
    /// In one file.
    pub(crate) cases: u64,
}

impl SizeLimits {
    pub(crate) const fn contest(side: usize, targets: usize, cases: u64) -> Self {
        Self { owner: "the contest's", side, targets, cases }
    }

    pub(crate) const fn product(side: usize, targets: usize) -> Self {
        Self { owner: "gridmill's", side, targets, cases: u64::MAX }
    }
}

impl Format {
    /// Appends a whole input file, exactly as the contest writes it.
    pub(crate) fn write_file(&self, grids: &[Grid], out: &mut Vec<u8>) {
        self.write_opening(grids.len() as u64, out);
        grids.iter().for_each(|grid| self.write_case(grid, out));
    }

    /// Appends what comes before the first of a file's `cases`.
    pub(crate) fn write_opening(&self, cases: u64, out: &mut Vec<u8>) {
        if self.counted {
            write_number(cases, b'\n', out);
        }
    }

    pub(crate) fn write_case(&self, grid: &Grid, out: &mut Vec<u8>) {
        let start = grid.start();
        for (index, &field) in self.header.iter().enumerate() {
            let value = [grid.width(), grid.height(), start.x, start.y][field as usize];
            write_number(value, if index + 1 == self.header.len() { b'\n' } else { b' ' }, out);
        }
        for y in 0..grid.height() {
            self.symbols.write_row(grid, y, out);
            out.push(b'\n');
        }
    }
}

/// Appends `number` in decimal, and then `end`.
pub(crate) fn write_number(number: impl itoa::Integer, end: u8, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    out.push(end);
}
