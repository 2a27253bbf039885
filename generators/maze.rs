//! Mazes. Their junctions lie on the cells whose column and row are both even.

use super::rng::StableRng;
use crate::grid::{Bitmap, Direction, Point, Size};

/// A perfect maze, dug depth first: exactly one route leads between any two cells.
pub(crate) fn maze(rng: &mut StableRng, size: Size) -> Bitmap {
    let mut open = size.empty();
    let mut at = Point::new(rng.below(size.width) & !1, rng.below(size.height) & !1);
    let mut steps_back: Vec<Direction> = Vec::new();
    open.set(at, true);
    loop {
        if let Some(direction) =
            pick_direction(rng, |direction| is_closed(&open, at.step(direction).step(direction)))
        {
            open.set(at.step(direction), true);
            at = at.step(direction).step(direction);
            open.set(at, true);
            steps_back.push(direction.opposite());
        } else if let Some(direction) = steps_back.pop() {
            at = at.step(direction).step(direction);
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
            let can_dig = |direction| {
                !open.get(at.step(direction)) && open.get(at.step(direction).step(direction))
            };
            if exits == 1
                && let Some(direction) = pick_direction(rng, can_dig)
            {
                open.set(at.step(direction), true);
            }
        }
    }
    open
}

fn is_closed(open: &Bitmap, point: Point) -> bool {
    open.contains(point) && !open.get(point)
}

fn pick_direction(
    rng: &mut StableRng,
    is_possible: impl Fn(Direction) -> bool,
) -> Option<Direction> {
    let mut possible = Direction::ALL;
    let mut count = 0;
    for direction in Direction::ALL {
        possible[count] = direction;
        count += usize::from(is_possible(direction));
    }
    (count > 0).then(|| rng.pick(&possible[..count]))
}
