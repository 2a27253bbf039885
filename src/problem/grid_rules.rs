//! Which grids are legal cases of a problem.
//!
//! A user's problem file states these rules, and a built-in problem derives them from its format.
//! Shrinking and mutation know nothing else of a problem, so they serve both kinds.

use super::format::{Format, SizeLimits, Symbols};
use crate::grid::{Point, Size, SymbolGrid};
use crate::support::bounds::Bounds;
use crate::support::units::{counted, grouped};

#[derive(Clone, Debug)]
pub(crate) struct GridRules {
    pub(crate) rows: Bounds<usize>,
    pub(crate) columns: Bounds<usize>,
    /// Rows times columns.
    pub(crate) cells: Bounds<usize>,
    pub(crate) is_square: bool,
    /// How many cases a file holds.
    pub(crate) cases: Bounds<usize>,
    /// The plainest symbol.
    pub(crate) floor: u8,
    pub(crate) wall: Option<u8>,
    /// The symbol of the outermost rows and columns.
    pub(crate) border: Option<u8>,
    /// Top left, top right, bottom left and bottom right. They take the place of the border.
    pub(crate) corners: [Option<u8>; 4],
    pub(crate) pieces: Vec<Piece>,
    /// The numbers of the header that say nothing about the cells.
    pub(crate) numbers: Vec<NumberRule>,
}

/// A symbol other than the floor and the wall, with how often it may occur.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(crate) symbol: u8,
    pub(crate) count: Bounds<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct NumberRule {
    pub(crate) name: String,
    pub(crate) range: Bounds<i64>,
}

/// A rule that a grid breaks.
pub(crate) struct Violation {
    /// The cell that breaks it, if it is about one cell.
    pub(crate) at: Option<Point>,
    pub(crate) text: String,
}

impl GridRules {
    /// The rules of a built-in problem, within `limits`.
    pub(crate) fn of(format: &Format, limits: &SizeLimits) -> Self {
        let Symbols { wall, floor, target, start } = format.symbols;
        let side = Bounds::new(1, limits.side);
        Self {
            rows: side,
            columns: side,
            cells: Bounds::new(1, usize::MAX),
            is_square: false,
            cases: Bounds::new(1, limits.cases.try_into().unwrap_or(usize::MAX)),
            floor,
            wall: Some(wall),
            border: None,
            corners: [None; 4],
            pieces: vec![
                Piece { symbol: start, count: Bounds::exactly(1) },
                Piece { symbol: target, count: Bounds::new(0, limits.targets) },
            ],
            numbers: Vec::new(),
        }
    }

    /// The same rules, for only those of their sizes that are among `sizes`.
    pub(crate) fn narrowed_to(&self, sizes: Bounds<Size>) -> Self {
        let rows = self.rows.intersection(sizes.map(|size| size.height));
        let columns = self.columns.intersection(sizes.map(|size| size.width));
        Self { rows, columns, ..self.clone() }
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = u8> {
        self.free_symbols().chain(self.fixed_only_symbols())
    }

    /// The symbols that may stand anywhere: the floor, the wall and the pieces.
    fn free_symbols(&self) -> impl Iterator<Item = u8> {
        let pieces = self.pieces.iter().map(|piece| piece.symbol);
        std::iter::once(self.floor).chain(self.wall).chain(pieces)
    }

    /// The symbols that may stand only on the border or in a corner.
    pub(crate) fn fixed_only_symbols(&self) -> impl Iterator<Item = u8> {
        let fixed = self.corners.into_iter().chain([self.border]).flatten();
        fixed.filter(|&symbol| self.free_symbols().all(|free| free != symbol))
    }

    /// The symbol that the border or a corner demands at `point`.
    pub(crate) fn fixed_symbol(&self, size: Size, point: Point) -> Option<u8> {
        let corner = self.fixed_corners(size).find(|&(corner, _)| corner == point);
        corner.map(|(_, symbol)| symbol).or(self.border.filter(|_| size.is_on_rim(point)))
    }

    /// Every cell whose symbol the border or a corner demands, with that symbol.
    pub(crate) fn fixed_cells(&self, size: Size) -> impl Iterator<Item = (Point, u8)> {
        let has_any = self.border.is_some() || self.corners.iter().any(Option::is_some);
        let rim = has_any.then(|| size.rim()).into_iter().flatten();
        rim.filter_map(move |point| Some((point, self.fixed_symbol(size, point)?)))
    }

    /// Whether a grid of this size can hold its corners and the fewest pieces that it must have.
    pub(super) fn has_room(&self, size: Size) -> bool {
        let mut corners: Vec<_> = self.fixed_corners(size).collect();
        corners.sort_unstable();
        corners.dedup();
        if corners.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return false;
        }
        let inner = size.width.saturating_sub(2) * size.height.saturating_sub(2);
        let border = self.border.map_or(0, |_| size.area() - inner - corners.len());
        let mut needed = corners.len() + border;
        for piece in &self.pieces {
            let fixed = corners.iter().filter(|&&(_, symbol)| symbol == piece.symbol).count()
                + if self.border == Some(piece.symbol) { border } else { 0 };
            if fixed > piece.count.max {
                return false;
            }
            needed = needed.saturating_add(piece.count.min.saturating_sub(fixed));
        }
        needed <= size.area()
    }

    /// Finds the first rule that `grid` breaks. It must hold only this problem's symbols.
    pub(crate) fn check(&self, grid: &SymbolGrid) -> Result<(), Violation> {
        let size = grid.size();
        let of_case = |text| Err(Violation { at: None, text });
        for (found, allowed, noun) in [
            (size.height, self.rows, "row"),
            (size.width, self.columns, "column"),
            (size.area(), self.cells, "cell"),
        ] {
            if !allowed.contains(found) {
                let found = counted(found as u64, noun);
                return of_case(format!("this case has {found}, expected {}", described(allowed)));
            }
        }
        if self.is_square && size.width != size.height {
            return of_case(format!("this case is {size}, expected a square"));
        }
        for (NumberRule { name, range }, &value) in self.numbers.iter().zip(&grid.numbers) {
            if !range.contains(value) {
                let Bounds { min, max } = range;
                return of_case(format!("{name} is {value}, expected {min} to {max}"));
            }
        }
        self.check_fixed_cells(grid)?;
        for &Piece { symbol, count } in &self.pieces {
            let found = grid.count(symbol);
            if !count.contains(found) {
                let expected = described(count);
                let shown = char::from(symbol);
                let text = format!("this case has {found} of '{shown}', expected {expected}");
                return Err(Violation { at: grid.find(symbol).nth(count.max), text });
            }
        }
        Ok(())
    }

    /// Fails, with the reason, unless an input may hold `count` cases.
    pub(crate) fn check_case_count(&self, count: usize) -> Result<(), String> {
        if self.cases.contains(count) {
            return Ok(());
        }
        let found = counted(count as u64, "case");
        Err(format!("the input has {found}, expected {}", described(self.cases)))
    }

    fn check_fixed_cells(&self, grid: &SymbolGrid) -> Result<(), Violation> {
        let size = grid.size();
        for (at, symbol) in self.fixed_corners(size).chain(self.fixed_cells(size)) {
            if grid.get(at) != symbol {
                let [symbol, found] = [symbol, grid.get(at)].map(char::from);
                let is_corner = self.fixed_corners(size).any(|(corner, _)| corner == at);
                let place = if is_corner { "in this corner" } else { "on the border" };
                let text = format!("expected '{symbol}' {place}, found '{found}'");
                return Err(Violation { at: Some(at), text });
            }
        }
        for symbol in self.fixed_only_symbols() {
            let stray = grid.find(symbol).find(|&at| self.fixed_symbol(size, at).is_none());
            if stray.is_some() {
                let symbol = char::from(symbol);
                let text =
                    format!("found '{symbol}', which belongs only on the border or a corner");
                return Err(Violation { at: stray, text });
            }
        }
        Ok(())
    }

    fn fixed_corners(&self, size: Size) -> impl Iterator<Item = (Point, u8)> {
        let corners = size.corners().into_iter().zip(self.corners);
        corners.filter_map(|(point, symbol)| Some((point, symbol?)))
    }
}

/// `3`, `1 to 1,000` or `2 or more`.
fn described(range: Bounds<usize>) -> String {
    let Bounds { min, max } = range.map(|end| grouped(end as u64));
    match range.max {
        usize::MAX => format!("{min} or more"),
        _ if min == max => min,
        _ => format!("{min} to {max}"),
    }
}

/// It holds at least one size.
pub(crate) struct LegalSizes {
    /// Each height that is possible, in rising order, with its widths.
    heights: Vec<(usize, Bounds<usize>)>,
    smallest: Size,
    largest: Size,
}

impl LegalSizes {
    /// `None` if no grid can meet `rules`.
    pub(crate) fn of(rules: &GridRules) -> Option<Self> {
        let heights = rules.rows.min..=rules.rows.max;
        let heights: Vec<_> =
            heights.filter_map(|height| Some((height, widths(rules, height)?))).collect();
        let at_width = |end: fn(Bounds<usize>) -> usize| {
            heights.iter().map(move |&(height, widths)| Size::new(end(widths), height))
        };
        let smallest = at_width(|widths| widths.min).min_by_key(|size| size.area())?;
        let largest =
            at_width(|widths| widths.max).max_by_key(|size| (size.area(), size.short_side()))?;
        Some(Self { heights, smallest, largest })
    }

    /// The size with the fewest cells.
    pub(crate) fn smallest(&self) -> Size {
        self.smallest
    }

    /// The size with the most cells; of several, the nearest to a square.
    pub(crate) fn largest(&self) -> Size {
        self.largest
    }

    /// The most rows or columns that any size has.
    pub(crate) fn longest_side(&self) -> usize {
        let sides = self.heights.iter().map(|&(height, widths)| height.max(widths.max));
        sides.max().unwrap_or(1)
    }

    /// A legal size that is much like `wanted`, with no more than `max_cells` if any is that small.
    pub(crate) fn nearest(&self, wanted: Size, max_cells: usize) -> Size {
        let max_cells = max_cells.min(self.largest.area());
        let tallest = self.heights[self.heights.len() - 1].0;
        let width = wanted.width.max(1);
        let mut height = wanted.height.clamp(1, tallest);
        if width * height > max_cells {
            // Both sides shrink by the same factor. Whole numbers keep seeds the same everywhere.
            height = (max_cells as u128 * height as u128 / width as u128).isqrt() as usize;
        }
        let fitting =
            self.heights.iter().filter(|(height, widths)| height * widths.min <= max_cells);
        match fitting.min_by_key(|(legal, _)| legal.abs_diff(height)) {
            Some(&(height, widths)) => {
                Size::new(widths.clamp(width.min(max_cells / height)), height)
            }
            None => self.smallest,
        }
    }

    /// The size with the fewest rows and about `width` columns.
    pub(crate) fn flattest(&self, width: usize, max_cells: usize) -> Size {
        let (height, widths) = self.heights[0];
        Size::new(widths.clamp(width.min(max_cells / height)), height)
    }

    /// The size with the fewest columns and about `height` rows.
    pub(crate) fn narrowest(&self, height: usize, max_cells: usize) -> Size {
        let sizes = self.heights.iter().map(|&(height, widths)| Size::new(widths.min, height));
        let rank =
            |size: &Size| (size.width, size.height.abs_diff(height.min(max_cells / size.width)));
        sizes.min_by_key(rank).unwrap_or(self.smallest)
    }
}

/// The widths that go with `height`, if there are any.
fn widths(rules: &GridRules, height: usize) -> Option<Bounds<usize>> {
    let by_cells = Bounds::new(rules.cells.min.div_ceil(height), rules.cells.max / height);
    let mut widths = rules.columns.intersection(by_cells);
    if rules.is_square {
        widths = widths.intersection(Bounds::exactly(height));
    }
    let has_room = |width| rules.has_room(Size::new(width, height));
    if widths.is_empty() || !has_room(widths.max) {
        return None;
    }
    // A wider grid has more room, so a binary search finds the narrowest that has enough.
    let mut unknown = widths;
    while unknown.min < unknown.max {
        let middle = unknown.min.midpoint(unknown.max);
        match has_room(middle) {
            true => unknown.max = middle,
            false => unknown.min = middle + 1,
        }
    }
    Some(Bounds::new(unknown.min, widths.max))
}
