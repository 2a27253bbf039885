//! A plain breadth-first search, for code that needs routes and not the greatest speed.

use super::{Bitmap, Direction, Point};

/// Spreads from one point, a ring of equally distant cells at a time, and remembers how it
/// got to each.
pub(crate) struct Bfs {
    origin: Point,
    unvisited: Bitmap,
    /// The two bits of the direction in which each visited cell was entered.
    entered: [Bitmap; 2],
    ring: Vec<Point>,
    spare: Vec<Point>,
    distance: usize,
    order: [Direction; 4],
}

/// A route across a grid. It takes one byte for each step.
pub(crate) struct Route {
    origin: Point,
    steps: Vec<Direction>,
}

impl Route {
    /// Its cells, both ends included.
    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        let mut steps = self.steps.iter();
        std::iter::successors(Some(self.origin), move |at| Some(at.step(*steps.next()?)))
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.steps.len() + 1
    }
}

impl Bfs {
    /// A search from `origin` over the `passable` cells, before its first step.
    pub(crate) fn new(passable: &Bitmap, origin: Point) -> Self {
        let mut unvisited = passable.clone();
        unvisited.set(origin, false);
        let entered = [(); 2].map(|()| Bitmap::empty(passable.width(), passable.height()));
        let ring = vec![origin];
        let spare = Vec::new();
        Self { origin, unvisited, entered, ring, spare, distance: 0, order: Direction::ALL }
    }

    /// Tries the directions in this order, so that its rings are those of a queue that does.
    pub(crate) fn in_order(self, order: [Direction; 4]) -> Self {
        Self { order, ..self }
    }

    /// Calls `visit` with each reachable cell and its distance, nearest first.
    pub(crate) fn visit_all(passable: &Bitmap, origin: Point, mut visit: impl FnMut(Point, usize)) {
        let mut bfs = Self::new(passable, origin);
        loop {
            bfs.ring.iter().for_each(|&point| visit(point, bfs.distance));
            if !bfs.advance() {
                return;
            }
        }
    }

    /// A shortest route from `origin` to a farthest cell.
    pub(crate) fn route_to_farthest(passable: &Bitmap, origin: Point) -> Route {
        let mut bfs = Self::new(passable, origin);
        while bfs.advance() {}
        Route { origin, steps: bfs.route(bfs.spare[0]) }
    }

    /// Goes on until a ring holds `wanted` cells, and returns those. It is empty if none is in
    /// reach.
    pub(crate) fn nearest(&mut self, wanted: impl Fn(Point) -> bool) -> Vec<Point> {
        while !self.ring.iter().any(|&point| wanted(point)) && self.advance() {}
        self.ring.iter().copied().filter(|&point| wanted(point)).collect()
    }

    /// How far the current ring is from the origin.
    pub(crate) fn distance(&self) -> usize {
        self.distance
    }

    /// The steps of a shortest route to `end`, which the search has visited.
    pub(crate) fn route(&self, end: Point) -> Vec<Direction> {
        let mut steps = Vec::new();
        let mut at = end;
        while at != self.origin {
            let [low, high] = self.entered.each_ref().map(|bits| usize::from(bits.get(at)));
            let step = Direction::ALL[low + 2 * high];
            steps.push(step);
            at = at.step(step.opposite());
        }
        steps.reverse();
        steps
    }

    /// Moves on to the next ring; false if it is empty.
    fn advance(&mut self) -> bool {
        std::mem::swap(&mut self.ring, &mut self.spare);
        self.ring.clear();
        for &from in &self.spare {
            for direction in self.order {
                let to = from.step(direction);
                if self.unvisited.get(to) {
                    self.unvisited.set(to, false);
                    self.entered[0].set(to, direction as u8 & 1 != 0);
                    self.entered[1].set(to, direction as u8 & 2 != 0);
                    self.ring.push(to);
                }
            }
        }
        self.distance += 1;
        !self.ring.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Grid;

    #[test]
    fn finds_the_route_round_a_wall() {
        use Direction::{Down, Right, Up};
        let grid = Grid::sketch("@#x#x ...##");
        let mut bfs = Bfs::new(grid.open_bits(), grid.start());
        assert_eq!(bfs.nearest(|point| grid.is_target(point)), [Point::new(2, 0)]);
        assert_eq!(bfs.distance(), 4);
        assert_eq!(bfs.route(Point::new(2, 0)), [Down, Right, Right, Up]);
        assert_eq!(bfs.nearest(|point| point.x == 4), []);
        assert_eq!(Bfs::route_to_farthest(grid.open_bits(), grid.start()).points().count(), 5);
    }
}
