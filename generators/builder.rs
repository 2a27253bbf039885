//! Builds one grid: it holds what was asked for, and has the steps that families share.

use super::rng::{Probability, StableRng};
use crate::grid::{Bitmap, Cell, Grid, Size, Symmetry};

pub(crate) struct GridBuilder {
    pub(crate) rng: StableRng,
    pub(crate) size: Size,
    pub(crate) targets: usize,
    /// The share of walls in noise, if one was asked for.
    pub(crate) density: Option<Probability>,
    /// The problem's way to put its pieces on a terrain.
    pub(crate) place_pieces: fn(&mut Self, Bitmap) -> Grid,
}

impl GridBuilder {
    /// Makes a `terrain`, and lets the problem put its pieces on it.
    pub(crate) fn on_terrain(&mut self, terrain: impl FnOnce(&mut Self) -> Bitmap) -> Grid {
        let open = terrain(self);
        (self.place_pieces)(self, open)
    }

    /// Open cells, with walls at the density that was asked for, or else at 5% to 35%.
    pub(crate) fn noise(&mut self) -> Bitmap {
        let usual = Probability::per_mille(self.rng.between(50, 350));
        self.noise_at(self.density.unwrap_or(usual))
    }

    pub(crate) fn noise_at(&mut self, walls: Probability) -> Bitmap {
        Bitmap::from_words(self.size.width, self.size.height, || !self.rng.bits(walls))
    }

    /// Lets `build` work in one orientation, and gives its grid a random one.
    pub(crate) fn turned(&mut self, build: impl FnOnce(&mut Self) -> Grid) -> Grid {
        let symmetry = self.rng.pick(&Symmetry::ALL);
        let size = self.size;
        self.size = size.swapped_if(symmetry.swaps_sides());
        let grid = build(self);
        self.size = size;
        symmetry.of_grid(&grid)
    }

    /// Adds targets on cells of `places`, until `grid` has `total` or the places are used up.
    pub(crate) fn scatter_up_to(&mut self, total: usize, grid: &mut Grid, places: Bitmap) {
        if grid.target_count() < total {
            let mut places = places.without(grid.target_bits());
            places.set(grid.start(), false);
            let chosen = self.rng.cells(&places, total - grid.target_count());
            chosen.for_each(|point| grid.set(point, Cell::Target));
        }
    }

    /// Adds the targets that `grid` still lacks: on `places`, and only then anywhere else.
    pub(crate) fn scatter(&mut self, mut grid: Grid, places: Bitmap) -> Grid {
        self.scatter_up_to(self.targets, &mut grid, places);
        if grid.target_count() < self.targets {
            self.scatter_up_to(self.targets, &mut grid, self.size.full());
        }
        grid
    }

    /// A grid without targets that starts in the largest region of `open`, and that region.
    pub(crate) fn start_in_largest_region(&mut self, open: Bitmap) -> (Grid, Bitmap) {
        let region = open.largest_region();
        (Grid::new(open, self.rng.cell(&region)), region)
    }
}
