//! The changes that make one grid smaller or simpler, and keep it legal.

use std::ops::Range;

use crate::grid::{Direction, Point, Size, SymbolGrid};
use crate::problem::GridRules;
use crate::testgen::repair::{anchors, repaired};

/// A grid with more bands than this has too many pairs of them to try.
const MOST_BANDS: usize = 24;

/// Neighbouring rows, or neighbouring columns, that are all alike.
#[derive(Clone)]
struct Band {
    is_columns: bool,
    lines: Range<usize>,
}

/// `grid` less some columns and rows, if that is smaller and can be legal. A piece among them
/// that the grid must have moves aside.
pub(super) fn without(
    rules: &GridRules,
    grid: &SymbolGrid,
    columns: Range<usize>,
    rows: Range<usize>,
) -> Option<SymbolGrid> {
    let size = Size::new(grid.size().width - columns.len(), grid.size().height - rows.len());
    if size == grid.size()
        || !rules.columns.contains(size.width)
        || !rules.rows.contains(size.height)
    {
        return None;
    }
    let old = |new: usize, gap: &Range<usize>| if new < gap.start { new } else { new + gap.len() };
    let new =
        |old: usize, gap: &Range<usize>| old.min(gap.start.max(old.saturating_sub(gap.len())));
    let mut anchors = anchors(rules, grid);
    for (_, Point { x, y }) in &mut anchors {
        (*x, *y) = (new(*x, &columns).min(size.width - 1), new(*y, &rows).min(size.height - 1));
    }
    let smaller =
        grid.redrawn(size, |at| grid.get(Point::new(old(at.x, &columns), old(at.y, &rows))));
    repaired(rules, smaller, &anchors)
}

/// `grid` with the piece `at` moved onto the floor next to it, if that is legal.
pub(super) fn slid(
    rules: &GridRules,
    grid: &SymbolGrid,
    at: Point,
    direction: Direction,
) -> Option<SymbolGrid> {
    let to = Some(at.step(direction))
        .filter(|&to| grid.size().contains(to) && grid.get(to) == rules.floor)?;
    let mut moved = grid.clone();
    moved.set(to, grid.get(at));
    moved.set(at, rules.floor);
    rules.check(&moved).is_ok().then_some(moved)
}

/// The grids that lack lines in two places at once. A failure that needs two routes of equal
/// length survives only a step that shortens both.
pub(super) fn shortened_twice<'a>(
    rules: &'a GridRules,
    grid: &'a SymbolGrid,
) -> impl Iterator<Item = SymbolGrid> + 'a {
    let mut bands = [true, false].map(|is_columns| bands(rules, grid, is_columns)).concat();
    if bands.len() > MOST_BANDS {
        bands.clear();
    }
    let mut cuts = Vec::new();
    for (index, first) in bands.iter().enumerate() {
        for second in &bands[index + 1..] {
            let most = first.lines.len().min(second.lines.len());
            let halves = std::iter::successors(Some(most), |&n| (n > 1).then_some(n / 2));
            // A route that crosses a band both ways loses two steps with each of its lines.
            for (a, b) in halves.map(|count| (count, count)).chain([(1, 2), (2, 1)]) {
                cuts.extend(first.part(a).zip(second.part(b)));
            }
        }
    }
    cuts.sort_by_key(|(first, second)| usize::MAX - first.lines.len() - second.lines.len());
    cuts.into_iter().filter_map(move |(first, second)| {
        match (first.is_columns, second.is_columns) {
            (true, false) => without(rules, grid, first.lines, second.lines),
            // The later lines go first, so that the earlier ones stay where they are.
            (true, true) => {
                without(rules, &without(rules, grid, second.lines, 0..0)?, first.lines, 0..0)
            }
            (false, _) => {
                without(rules, &without(rules, grid, 0..0, second.lines)?, 0..0, first.lines)
            }
        }
    })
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
