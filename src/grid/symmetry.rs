//! The eight ways to turn and mirror a grid.

use super::{Bitmap, Grid, Point};

/// Mirrors first, and then swaps rows with columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symmetry(u8);

impl Symmetry {
    /// The one that changes nothing comes first.
    pub(crate) const ALL: [Self; 8] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    pub(crate) fn swaps_sides(self) -> bool {
        self.0 & 4 != 0
    }

    /// Completes "when the grid is".
    pub(crate) fn name(self) -> &'static str {
        [
            "left as it is",
            "mirrored left to right",
            "mirrored top to bottom",
            "turned half way round",
            "transposed",
            "turned to the left",
            "turned to the right",
            "mirrored in its rising diagonal",
        ][usize::from(self.0)]
    }

    pub(crate) fn of_grid(self, grid: &Grid) -> Grid {
        Grid {
            open: self.of_bitmap(&grid.open),
            targets: self.of_bitmap(&grid.targets),
            target_count: grid.target_count,
            start: self.of_point(grid.start, &grid.open),
        }
    }

    pub(crate) fn of_bitmap(self, bitmap: &Bitmap) -> Bitmap {
        let mut image = match self.swaps_sides() {
            true => Bitmap::empty(bitmap.height(), bitmap.width()),
            false => Bitmap::empty(bitmap.width(), bitmap.height()),
        };
        bitmap.ones().for_each(|point| image.set(self.of_point(point, bitmap), true));
        image
    }

    fn of_point(self, point: Point, within: &Bitmap) -> Point {
        let x = if self.0 & 1 != 0 { within.width() - 1 - point.x } else { point.x };
        let y = if self.0 & 2 != 0 { within.height() - 1 - point.y } else { point.y };
        if self.swaps_sides() { Point::new(y, x) } else { Point::new(x, y) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_does_what_its_name_says() {
        let images = ["@.x #..", "x.@ ..#", "#.. @.x", "..# x.@"]
            .into_iter()
            .chain(["@# .. x.", "x. .. @#", "#@ .. .x", ".x .. #@"]);
        for (symmetry, image) in Symmetry::ALL.into_iter().zip(images) {
            let turned = symmetry.of_grid(&Grid::sketch("@.x #.."));
            assert_eq!(turned, Grid::sketch(image), "{}", symmetry.name());
        }
    }
}
