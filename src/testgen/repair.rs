//! Makes a grid keep its problem's rules again after an edit, with as little change as it can.

use crate::grid::{Point, SymbolGrid, points};
use crate::problem::{GridRules, Piece};

/// A missing piece is put back at most this many steps from where it was, or else anywhere.
const NEARBY: isize = 3;

/// Where the pieces that `grid` cannot do without stand: the first of each, as many as `rules` demand.
pub(super) fn anchors(rules: &GridRules, grid: &SymbolGrid) -> Vec<(u8, Point)> {
    let needed =
        |&Piece { symbol, count }| grid.find(symbol).take(count.min).map(move |at| (symbol, at));
    rules.pieces.iter().flat_map(needed).collect()
}

/// Where `symbol` stands, though neither the border nor a corner demands it.
pub(super) fn loose(rules: &GridRules, grid: &SymbolGrid, symbol: u8) -> Vec<Point> {
    grid.find(symbol).filter(|&at| rules.fixed_symbol(grid.size(), at).is_none()).collect()
}

/// Restores the border, the corners and the counts of the pieces. A piece that is missing comes
/// back at or near its place among the `anchors`. `None` if the rules are still broken, as they
/// are by a size that is not allowed.
pub(super) fn repaired(
    rules: &GridRules,
    mut grid: SymbolGrid,
    anchors: &[(u8, Point)],
) -> Option<SymbolGrid> {
    let size = grid.size();
    for symbol in rules.fixed_only_symbols() {
        let places: Vec<Point> = grid.find(symbol).collect();
        places.into_iter().for_each(|at| grid.set(at, rules.floor));
    }
    rules.fixed_cells(size).for_each(|(at, symbol)| grid.set(at, symbol));

    let mut repair = Repair { rules, grid, spare: [usize::MAX; 256] };
    let mut shortages = Vec::new();
    for &Piece { symbol, count } in &rules.pieces {
        let found = repair.grid.count(symbol);
        if found > count.max {
            repair.remove(symbol, found - count.max, anchors);
        }
        repair.spare[usize::from(symbol)] = found.min(count.max).saturating_sub(count.min);
        shortages.push((symbol, count.min.saturating_sub(found)));
    }
    for (symbol, missing) in shortages {
        repair.add(symbol, missing, anchors)?;
    }
    rules.check(&repair.grid).is_ok().then_some(repair.grid)
}

struct Repair<'a> {
    rules: &'a GridRules,
    grid: SymbolGrid,
    /// By symbol, how many of its cells may still be given to another piece.
    spare: [usize; 256],
}

impl Repair<'_> {
    /// Turns `count` of the `symbol`s into floor. Those that stay are spread over the whole grid.
    fn remove(&mut self, symbol: u8, count: usize, anchors: &[(u8, Point)]) {
        let anchor = anchors.iter().find(|anchor| anchor.0 == symbol).map(|anchor| anchor.1);
        let mut loose = loose(self.rules, &self.grid, symbol);
        if loose.len() > count {
            loose.retain(|&at| Some(at) != anchor);
        }
        let count = count.min(loose.len());
        for index in (0..count as u64).map(|index| index * loose.len() as u64 / count as u64) {
            self.grid.set(loose[index as usize], self.rules.floor);
        }
    }

    /// `None` if there is no room.
    fn add(&mut self, symbol: u8, count: usize, anchors: &[(u8, Point)]) -> Option<()> {
        let size = self.grid.size();
        let mut anywhere = points(size.width, size.height);
        let mut anchors = anchors.iter();
        for _ in 0..count {
            let is_lost = |&&(piece, at): &&(u8, Point)| {
                piece == symbol && (!size.contains(at) || self.grid.get(at) != symbol)
            };
            let near = anchors.find(is_lost).into_iter().flat_map(|&(_, at)| around(at));
            let at = near.chain(&mut anywhere).find(|&at| self.is_available(at))?;
            self.spare[usize::from(self.grid.get(at))] -= 1;
            self.grid.set(at, symbol);
        }
        Some(())
    }

    fn is_available(&self, at: Point) -> bool {
        self.grid.size().contains(at)
            && self.spare[usize::from(self.grid.get(at))] > 0
            && self.rules.fixed_symbol(self.grid.size(), at).is_none()
    }
}

/// `centre` and the points near it, nearest first.
fn around(centre: Point) -> impl Iterator<Item = Point> {
    (0..=NEARBY).flat_map(move |steps| {
        (-steps..=steps).flat_map(move |dy| {
            let dx = steps - dy.abs();
            [centre.shifted(-dx, dy), centre.shifted(dx, dy)]
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::GridFormat;

    fn repair(keys: &str, sketch: &str, anchors: &[(u8, Point)]) -> Option<SymbolGrid> {
        let text =
            format!("header='{{rows}} {{columns}}'\nrows=[1,9]\ncolumns=[1,9]\nfloor='.'\n{keys}");
        let rules = GridFormat::of(&text).rules;
        repaired(&rules, SymbolGrid::sketch(sketch), anchors)
    }

    #[test]
    fn restores_the_border_and_moves_a_piece_off_it() {
        let keys = "border='+'\ncorners.top-left='C'\npieces.S=1";
        let fixed = repair(keys, "..S. .+.. .C.. ....", &[(b'S', Point::new(2, 0))]);
        assert_eq!(fixed, Some(SymbolGrid::sketch("C+++ +.S+ +..+ ++++")));
        assert_eq!(repair(keys, ".. S.", &[]), None);
    }

    #[test]
    fn keeps_the_anchored_piece_of_too_many() {
        let fixed = repair("pieces.S=1", "SSSS", &[(b'S', Point::new(2, 0))]);
        assert_eq!(fixed, Some(SymbolGrid::sketch("..S.")));
    }

    #[test]
    fn takes_room_only_from_pieces_that_can_spare_it() {
        assert_eq!(repair("pieces={A=1,B=[1,3],C=1}", "ABB", &[]), Some(SymbolGrid::sketch("ACB")));
    }
}
