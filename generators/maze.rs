//! Mazes. Their junctions lie on the cells whose column and row are both even.

use super::rng::StableRng;
use crate::grid::{Bitmap, Direction, Point, Size};

/// A perfect maze, dug depth first: exactly one way leads between any two cells.
pub(crate) fn maze(rng: &mut StableRng, size: Size) -> Bitmap {
    let mut open = size.empty();
    let mut at = Point::new(rng.below(size.width) & !1, rng.below(size.height) & !1);
    let mut way_back: Vec<Direction> = Vec::new();
    open.set(at, true);
    loop {
        if let Some(way) = pick_way(rng, |way| is_closed(&open, at.step(way).step(way))) {
            open.set(at.step(way), true);
            at = at.step(way).step(way);
            open.set(at, true);
            way_back.push(way.opposite());
        } else if let Some(way) = way_back.pop() {
            at = at.step(way).step(way);
        } else {
            return open;
        }
    }
}

/// The open cells of every perfect maze of this size.
pub(crate) fn maze_cells(size: Size) -> usize {
    2 * size.width.div_ceil(2) * size.height.div_ceil(2) - 1
}

/// A maze whose dead ends are dug through, so that it is full of loops.
pub(super) fn braided(rng: &mut StableRng, size: Size) -> Bitmap {
    let mut open = maze(rng, size);
    for y in (0..size.height).step_by(2) {
        for at in (0..size.width).step_by(2).map(|x| Point::new(x, y)) {
            let exits = at.neighbours().into_iter().filter(|&next| open.get(next)).count();
            let can_dig = |way| !open.get(at.step(way)) && open.get(at.step(way).step(way));
            if exits == 1
                && let Some(way) = pick_way(rng, can_dig)
            {
                open.set(at.step(way), true);
            }
        }
    }
    open
}

fn is_closed(open: &Bitmap, point: Point) -> bool {
    open.contains(point) && !open.get(point)
}

fn pick_way(rng: &mut StableRng, is_possible: impl Fn(Direction) -> bool) -> Option<Direction> {
    let (mut ways, mut count) = (Direction::ALL, 0);
    for way in Direction::ALL {
        ways[count] = way;
        count += usize::from(is_possible(way));
    }
    (count > 0).then(|| rng.pick(&ways[..count]))
}
