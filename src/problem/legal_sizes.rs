//! The sizes that a problem's rules allow, and the way from any size to one of them.

use super::grid_rules::GridRules;
use crate::grid::Size;
use crate::support::bounds::Bounds;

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
        let heights = rules.rows.least..=rules.rows.most;
        let heights: Vec<_> =
            heights.filter_map(|height| Some((height, widths(rules, height)?))).collect();
        let at_width = |end: fn(Bounds<usize>) -> usize| {
            heights.iter().map(move |&(height, widths)| Size::new(end(widths), height))
        };
        let smallest = at_width(|widths| widths.least).min_by_key(|size| size.area())?;
        let largest =
            at_width(|widths| widths.most).max_by_key(|size| (size.area(), size.short_side()))?;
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
        let sides = self.heights.iter().map(|&(height, widths)| height.max(widths.most));
        sides.max().unwrap_or(1)
    }

    /// A legal size that is much like `wanted`, with no more than `most_cells` if any is that small.
    pub(crate) fn nearest(&self, wanted: Size, most_cells: usize) -> Size {
        let most_cells = most_cells.min(self.largest.area());
        let tallest = self.heights[self.heights.len() - 1].0;
        let (width, mut height) = (wanted.width.max(1), wanted.height.clamp(1, tallest));
        if width * height > most_cells {
            // Both sides shrink by the same factor. Whole numbers keep seeds the same everywhere.
            height = (most_cells as u128 * height as u128 / width as u128).isqrt() as usize;
        }
        let fitting =
            self.heights.iter().filter(|(height, widths)| height * widths.least <= most_cells);
        match fitting.min_by_key(|(legal, _)| legal.abs_diff(height)) {
            Some(&(height, widths)) => {
                Size::new(widths.nearest(width.min(most_cells / height)), height)
            }
            None => self.smallest,
        }
    }

    /// The size with the fewest rows and about `width` columns.
    pub(crate) fn flattest(&self, width: usize, most_cells: usize) -> Size {
        let (height, widths) = self.heights[0];
        Size::new(widths.nearest(width.min(most_cells / height)), height)
    }

    /// The size with the fewest columns and about `height` rows.
    pub(crate) fn narrowest(&self, height: usize, most_cells: usize) -> Size {
        let sizes = self.heights.iter().map(|&(height, widths)| Size::new(widths.least, height));
        let rank =
            |size: &Size| (size.width, size.height.abs_diff(height.min(most_cells / size.width)));
        sizes.min_by_key(rank).unwrap_or(self.smallest)
    }
}

/// The widths that go with `height`, if there are any.
fn widths(rules: &GridRules, height: usize) -> Option<Bounds<usize>> {
    let by_cells = Bounds::new(rules.cells.least.div_ceil(height), rules.cells.most / height);
    let mut widths = rules.columns.intersection(by_cells);
    if rules.is_square {
        widths = widths.intersection(Bounds::exactly(height));
    }
    let has_room = |width| rules.has_room(Size::new(width, height));
    if widths.is_empty() || !has_room(widths.most) {
        return None;
    }
    // A wider grid has more room, so a binary search finds the narrowest that has enough.
    let mut unknown = widths;
    while unknown.least < unknown.most {
        let middle = unknown.least.midpoint(unknown.most);
        match has_room(middle) {
            true => unknown.most = middle,
            false => unknown.least = middle + 1,
        }
    }
    Some(Bounds::new(unknown.least, widths.most))
}
