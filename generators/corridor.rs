//! Terrain with one long route through it, for families that line their pieces up.

use super::maze::maze;
use super::rng::StableRng;
use super::terrain::{serpentine, spiral};
use crate::grid::{Bfs, Bitmap, Point, Route, Size};

/// Terrain without loops, and its longest route, which has at least `length` cells.
/// That is at most [`corridor_guarantee`].
pub(crate) fn corridor(rng: &mut StableRng, size: Size, length: usize) -> (Bitmap, Vec<Point>) {
    let open = if rng.one_in(4) { spiral(size) } else { maze(rng, size) };
    let (open, route) = match with_longest_route(open) {
        (open, route) if route.cell_count() >= length => (open, route),
        _ => with_longest_route(serpentine(size)),
    };
    (open, route.points().collect())
}

/// The length that a corridor of this size can always have.
pub(crate) fn corridor_guarantee(size: Size) -> usize {
    size.area().div_ceil(2)
}

/// A corridor and nothing else, as long as we know how to make it.
///
/// Diagonal staircases with one wall between them cover two thirds of a large grid, which is the
/// most that a route without shortcuts can. In a thin grid a serpentine is longer.
pub(crate) fn longest_corridor(size: Size) -> (Bitmap, Route) {
    let (_, winding) = with_longest_route(serpentine(size));
    let (_, climbing) = with_longest_route(staircases(size));
    let route = if climbing.cell_count() > winding.cell_count() { climbing } else { winding };
    let mut open = size.empty();
    route.points().for_each(|point| open.set(point, true));
    (open, route)
}

/// Every third diagonal is a wall, with a gap at one end and then at the other.
fn staircases(size: Size) -> Bitmap {
    Bitmap::from_fn(size.width, size.height, |Point { x, y }| match (x + y) % 6 {
        2 => y == 0 || x + 1 == size.width,
        5 => x == 0 || y + 1 == size.height,
        _ => true,
    })
}

/// The top left cell is open in every terrain here.
fn with_longest_route(open: Bitmap) -> (Bitmap, Route) {
    let end = Bfs::route_to_farthest(&open, Point::default()).points().last().unwrap_or_default();
    let route = Bfs::route_to_farthest(&open, end);
    (open, route)
}
