//! The families that every problem has.

use super::builder::GridBuilder;
use super::family::{Family, Sizing};
use super::maze::{braided, maze};
use super::rng::Probability;
use super::terrain::{caves, rooms, serpentine, spiral, turned};
use crate::grid::{Cell, Grid};

/// On a square grid, open cells no longer connect its sides once their share is below 0.593.
const PERCOLATION_WALLS: Probability = Probability::per_mille(407);

pub(crate) const SHARED_FAMILIES: &[Family] = &[
    Family::new("open", "no walls", |builder| builder.on_terrain(|builder| builder.size.full())),
    Family::new("noise", "walls at random, 5% to 35% of the cells", on_noise).with_random_walls(),
    Family::new("percolation", "noise at the density where routes wind the most", |builder| {
        builder.on_terrain(|builder| builder.noise_at(PERCOLATION_WALLS))
    }),
    Family::new("maze", "exactly one route between any two cells", |builder| {
        builder.on_terrain(|builder| maze(&mut builder.rng, builder.size))
    }),
    Family::new("braided", "a maze with loops and no dead ends", |builder| {
        builder.on_terrain(|builder| braided(&mut builder.rng, builder.size))
    }),
    Family::new("caves", "smooth caverns between thick walls", |builder| builder.on_terrain(caves)),
    Family::new("rooms", "a lattice of rooms with narrow doorways", |builder| {
        builder.on_terrain(|builder| rooms(&mut builder.rng, builder.size))
    }),
    Family::new("spiral", "one corridor that winds to the middle", |builder| {
        builder.on_terrain(|builder| turned(&mut builder.rng, builder.size, spiral))
    }),
    Family::new("serpentine", "one corridor that goes to and fro", |builder| {
        builder.on_terrain(|builder| turned(&mut builder.rng, builder.size, serpentine))
    }),
    Family::new("one-row", "a single row", line).sized(Sizing::OneRow),
    Family::new("one-column", "a single column", line).sized(Sizing::OneColumn),
    Family::new("one-cell", "the start and nothing else", line).sized(Sizing::OneCell),
    Family::new("largest", "noise at the contest's largest size", on_noise)
        .sized(Sizing::Largest)
        .with_random_walls(),
    Family::new("no-targets", "noise with nothing to go for", on_noise)
        .with_targets(|_| 0..=0)
        .with_random_walls(),
];

fn on_noise(builder: &mut GridBuilder) -> Grid {
    builder.on_terrain(GridBuilder::noise)
}

/// Random walls would cut a single row into tiny parts, so it gets at most one, and only now and
/// then.
fn line(builder: &mut GridBuilder) -> Grid {
    let mut grid = builder.on_terrain(|builder| builder.size.full());
    if builder.rng.one_in(4) {
        grid.set(builder.rng.cell(&grid.floor_bits()), Cell::Wall);
    }
    grid
}
