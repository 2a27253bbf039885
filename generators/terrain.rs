//! Caves, rooms, spirals and serpentines, each as its open cells.

use super::builder::GridBuilder;
use super::rng::{Probability, StableRng};
use crate::grid::{Bitmap, Direction, Point, Size, Symmetry};

/// Noise, smoothed three times: a cell becomes what most of the nine around it are.
pub(super) fn caves(builder: &mut GridBuilder) -> Bitmap {
    let walls = builder.noise_at(Probability::per_mille(470)).inverted();
    smoothed(&smoothed(&smoothed(&walls))).inverted()
}

fn smoothed(walls: &Bitmap) -> Bitmap {
    let stride = walls.stride();
    let word = |y: usize, index: usize| match y < walls.height() && index < stride {
        true => walls.row(y)[index],
        false => 0,
    };
    let mut places = (0..).map(|place| (place / stride, place % stride));
    Bitmap::from_words(walls.width(), walls.height(), || {
        let (y, index): (usize, usize) = places.next().unwrap_or_default();
        // `more_than[n]` has the cells with more than n walls around them so far.
        let mut more_than = [0; 5];
        for y in [y.wrapping_sub(1), y, y + 1] {
            let [before, own, after] =
                [index.wrapping_sub(1), index, index + 1].map(|at| word(y, at));
            for neighbour in [own << 1 | before >> 63, own, own >> 1 | after << 63] {
                (1..5).rev().for_each(|count| more_than[count] |= more_than[count - 1] & neighbour);
                more_than[0] |= neighbour;
            }
        }
        more_than[4]
    })
}

/// A lattice of equal rooms. Three in four of the walls between them have a door.
pub(super) fn rooms(rng: &mut StableRng, size: Size) -> Bitmap {
    let [across, down] = [(); 2].map(|()| rng.between(3, (size.long_side() / 3).min(32)));
    let mut open = size.full();
    for left in (0..size.width).step_by(across) {
        for top in (0..size.height).step_by(down) {
            let right = left + across - 1;
            let bottom = top + down - 1;
            open.fill(right..right + 1, top..bottom + 1, false);
            open.fill(left..right, bottom..bottom + 1, false);
            let x = rng.between(left, right.min(size.width) - 1);
            let y = rng.between(top, bottom.min(size.height) - 1);
            for door in [Point::new(right, y), Point::new(x, bottom)] {
                open.set(door, !rng.one_in(4));
            }
        }
    }
    open
}

/// One corridor that winds from a corner to the middle.
pub(super) fn spiral(size: Size) -> Bitmap {
    use Direction::{Down, Left, Right, Up};
    let mut open = size.empty();
    let mut at = Point::default();
    open.set(at, true);
    for (turn, direction) in [Right, Down, Left, Up].into_iter().cycle().enumerate() {
        let corner = at;
        while is_clear(&open, at, at.step(direction)) {
            at = at.step(direction);
            open.set(at, true);
        }
        if at == corner && turn > 0 {
            break;
        }
    }
    open
}

/// Whether a corridor that ends at `from` can go on to `to` without touching itself.
fn is_clear(open: &Bitmap, from: Point, to: Point) -> bool {
    let touches = |next: Point| next != from && open.get(next);
    open.contains(to) && !open.get(to) && !to.neighbours().into_iter().any(touches)
}

/// One corridor that goes to and fro along every other row.
pub(super) fn serpentine(size: Size) -> Bitmap {
    let mut open = size.empty();
    for y in 0..size.height {
        let columns = [0..size.width, size.width - 1..size.width, 0..size.width, 0..1];
        open.fill(columns[y % 4].clone(), y..y + 1, true);
    }
    open
}

/// A `terrain` in a random orientation.
pub(super) fn turned(rng: &mut StableRng, size: Size, terrain: fn(Size) -> Bitmap) -> Bitmap {
    let symmetry = rng.pick(&Symmetry::ALL);
    symmetry.of_bitmap(&terrain(size.swapped_if(symmetry.swaps_sides())))
}
