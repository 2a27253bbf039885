//! Puts a problem's pieces on a terrain, and chooses the numbers of its header.

use super::families::Emphasis;
use crate::generators::StableRng;
use crate::grid::{Bfs, Bitmap, Point, Size, SymbolGrid};
use crate::problem::{GridRules, Piece};
use crate::support::bounds::Bounds;
use crate::support::order::Order;
use crate::testgen::repair::repaired;

/// One case in this many lets its pieces land anywhere, and as many have one of them walled in.
const OUT_OF_REACH_ONE_IN: usize = 10;

/// One case in this many has two pieces as far apart as its terrain allows.
const FAR_APART_ONE_IN: usize = 4;

/// What the pieces of one case are to be like.
pub(super) struct Placement<'a> {
    pub(super) rules: &'a GridRules,
    pub(super) rng: StableRng,
    pub(super) emphasis: Emphasis,
    /// `--targets`: how many there are of each piece whose count may vary.
    pub(super) counts: Option<Bounds<usize>>,
}

impl Placement<'_> {
    /// A case on the terrain whose cells without a wall are `open`. Its size must be a legal one.
    pub(super) fn on(mut self, mut open: Bitmap) -> Option<SymbolGrid> {
        let rules = self.rules;
        let size = Size::new(open.width(), open.height());
        let mut vacant = size.full();
        for (at, symbol) in rules.fixed_cells(size) {
            vacant.set(at, false);
            open.set(at, rules.border.is_none() && Some(symbol) != rules.wall);
        }
        let is_connected = !self.rng.one_in(OUT_OF_REACH_ONE_IN);
        if is_connected {
            self.connect_corners(&mut open);
        }
        let mut grid = self.painted(&open);
        let reachable = if is_connected { open.largest_region() } else { open };
        let mut places = reachable.clone().without(&vacant.inverted());

        let is_far = self.emphasis == Emphasis::FarApart || self.rng.one_in(FAR_APART_ONE_IN);
        let mut far_ends =
            if is_far && !rules.pieces.is_empty() { self.far_ends(&reachable) } else { Vec::new() };
        let mut placed = Vec::new();
        for (symbol, count) in self.piece_counts(&grid, places.count(), vacant.count()) {
            let far_end = far_ends.pop_if(|_| count > 0).filter(|&at| vacant.get(at));
            let mut missing = count;
            // The far end comes first, then the cells in reach, and only then any others.
            for round in 0..3 {
                let chosen: Vec<_> = match round {
                    _ if missing == 0 => break,
                    0 => Vec::from_iter(far_end),
                    1 => self.rng.cells(&places, missing).collect(),
                    _ => self.rng.cells(&vacant, missing).collect(),
                };
                placed.extend(chosen.first().copied());
                missing -= chosen.len();
                for at in chosen {
                    grid.set(at, symbol);
                    places.set(at, false);
                    vacant.set(at, false);
                }
            }
        }
        if let Some(wall) =
            rules.wall.filter(|_| !placed.is_empty() && self.emphasis == Emphasis::None)
            && self.rng.one_in(OUT_OF_REACH_ONE_IN)
        {
            let around = self.rng.pick(&placed).neighbours();
            around.into_iter().filter(|&at| vacant.get(at)).for_each(|at| grid.set(at, wall));
        }
        repaired(rules, grid, &[])
    }

    /// Digs from each corner that is not a wall toward the largest region, until it gets there.
    fn connect_corners(&mut self, open: &mut Bitmap) {
        let size = Size::new(open.width(), open.height());
        for (mut at, symbol) in size.corners().into_iter().zip(self.rules.corners) {
            if symbol.is_none() || !open.get(at) {
                continue;
            }
            let region = open.largest_region();
            let goal = self.rng.cell(&region);
            while !region.get(at) {
                open.set(at, true);
                let toward = |from: usize, to: usize| if from < to { from + 1 } else { from - 1 };
                match at.y == goal.y || at.x != goal.x && self.rng.one_in(2) {
                    true => at.x = toward(at.x, goal.x),
                    false => at.y = toward(at.y, goal.y),
                }
            }
        }
    }

    /// The floor, the walls, the border and the corners, with the header's numbers.
    fn painted(&mut self, open: &Bitmap) -> SymbolGrid {
        let rules = self.rules;
        let size = Size::new(open.width(), open.height());
        // Without a wall, the terrain is drawn with a piece of which there may be any number.
        let plentiful = rules.pieces.iter().filter(|piece| piece.count.max >= size.area());
        let plentiful: Vec<u8> = plentiful.map(|piece| piece.symbol).collect();
        let may_stand_in =
            !plentiful.is_empty() && self.counts.is_none() && self.emphasis != Emphasis::Least;
        let wall = rules.wall.or_else(|| may_stand_in.then(|| self.rng.pick(&plentiful)));

        let numbers = rules.numbers.iter().map(|number| match self.emphasis {
            Emphasis::Least => number.range.min,
            Emphasis::Most => number.range.max,
            _ => interesting_number(&mut self.rng, number.range, size),
        });
        let cells = vec![wall.unwrap_or(rules.floor); size.area()];
        let mut grid = SymbolGrid::new(size, cells, numbers.collect());
        open.ones().for_each(|at| grid.set(at, rules.floor));
        rules.fixed_cells(size).for_each(|(at, symbol)| grid.set(at, symbol));
        grid
    }

    /// Two cells of `reachable` with a long route between them.
    fn far_ends(&mut self, reachable: &Bitmap) -> Vec<Point> {
        let farthest = |from| Bfs::route_to_farthest(reachable, from).points().last();
        let first = farthest(self.rng.cell(reachable));
        first.into_iter().chain(first.and_then(farthest)).collect()
    }

    /// How many of each piece to add to `grid`, those with a fixed count first. There are `places`
    /// cells in reach, and `vacant` cells in all.
    fn piece_counts(
        &mut self,
        grid: &SymbolGrid,
        places: usize,
        vacant: usize,
    ) -> Vec<(u8, usize)> {
        let mut pieces = self.rules.pieces.clone();
        let turn = self.rng.below(pieces.len());
        pieces.rotate_left(turn);
        pieces.order_by_key(|piece| piece.count.only().is_none());
        let allowed = |&Piece { symbol, count }: &Piece| {
            let asked = self.counts.filter(|_| count.only().is_none());
            let present = grid.count(symbol);
            count.intersection(asked.unwrap_or(count)).map(|end| end.saturating_sub(present))
        };
        let ranges: Vec<Bounds<usize>> = pieces.iter().map(allowed).collect();
        let mut room = vacant.saturating_sub(ranges.iter().map(|range| range.min).sum());
        let varying = ranges.iter().filter(|range| range.only().is_none()).count();
        // The floor gets as large a share of the cells as each piece.
        let share = (places / (varying + 1)).max(1);
        let is_packed = self.rng.one_in(2);

        let counts = ranges.into_iter().map(|Bounds { min, max }| {
            let possible = max.min(min + room);
            let count = match self.emphasis {
                Emphasis::Least => min,
                Emphasis::Most => possible.min(min.max(places / varying.max(1))),
                _ if is_packed && max >= vacant => self.rng.between(min, possible.min(2 * share)),
                _ => {
                    let max =
                        if self.rng.one_in(4) { possible } else { possible.min(share).max(min) };
                    let range = Bounds::new(min as i64, max as i64);
                    interesting_number(&mut self.rng, range, grid.size()) as usize
                }
            };
            room -= count - min;
            count
        });
        pieces.iter().map(|piece| piece.symbol).zip(counts).collect()
    }
}

/// One of `range`. Solutions go wrong at small values, at values near the grid's `size` and at the
/// ends of a range, so those are the likeliest.
pub(crate) fn interesting_number(rng: &mut StableRng, range: Bounds<i64>, size: Size) -> i64 {
    let sign = if range.max <= 0 || range.min < 0 && rng.one_in(2) { -1 } else { 1 };
    let smallest = range.clamp(0);
    range.clamp(match rng.below(10) {
        0 => range.min,
        1 => range.max,
        2..5 => smallest.saturating_add(sign * rng.below(5) as i64),
        5..8 => {
            let Size { width, height } = size;
            let below_a_side = rng.between(1, size.long_side());
            let near =
                rng.pick(&[width, height, width + height, size.area(), below_a_side, below_a_side]);
            sign * (near + rng.below(3) - 1) as i64
        }
        8 => {
            let bits = range.max.abs_diff(range.min).max(1).ilog2().min(62) as usize;
            let max = 1 << rng.between(0, bits);
            smallest.saturating_add(sign * rng.within(Bounds::new(0, max)))
        }
        _ => rng.within(range),
    })
}
